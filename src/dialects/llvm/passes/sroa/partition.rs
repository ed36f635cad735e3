//! Deciding where to cut a slot.
//!
//! A load or store cannot be cut, so those that overlap share a piece. Bytes that only copies and fills touch need a
//! piece only if they are copied out. Padding counts, since a union may keep data there, and so do bytes that nothing
//! writes, since their `undef` may replace poison.

use std::ops::Range;

use crate::dialects::llvm::passes::slots::{self, Access, Kind, Slot};
use crate::ir::{Context, DataLayout, Type, TypeData};

pub(super) struct Piece {
    pub bytes: Range<u64>,
    pub ty: Type,
}

/// The bytes of an access that is known to lie in its slot.
pub(super) fn bytes(access: &Access) -> Range<u64> {
    access.bytes().unwrap_or_default()
}

/// A slot's loads and stores, in sets that overlap, each with the bytes that it covers.
pub(super) fn clusters(slot: &Slot) -> Vec<(Range<u64>, Vec<Access>)> {
    let mut accesses: Vec<_> =
        slot.accesses.iter().copied().filter(|access| access.kind.value_type().is_some()).collect();
    accesses.sort_by_key(|access| access.offset);
    let mut clusters: Vec<(Range<u64>, Vec<Access>)> = Vec::new();
    for access in accesses {
        match clusters.last_mut().filter(|(covered, _)| access.offset < covered.end) {
            Some((covered, members)) => {
                covered.end = covered.end.max(bytes(&access).end);
                members.push(access);
            }
            None => clusters.push((bytes(&access), vec![access])),
        }
    }
    clusters
}

/// The indices of the pieces that an access touches.
pub(super) fn overlapped(pieces: &[Piece], access: &Access) -> Range<usize> {
    let bytes = bytes(access);
    pieces.partition_point(|piece| piece.bytes.end <= bytes.start)
        ..pieces.partition_point(|piece| piece.bytes.start < bytes.end)
}

/// The pieces in order, or `None` if they would be no simpler than the slot.
pub(super) fn pieces(cx: &Context, layout: &DataLayout, slot: &Slot) -> Option<Vec<Piece>> {
    let mut pieces = Vec::new();
    for (covered, accesses) in clusters(slot) {
        let types =
            accesses.iter().filter(|access| bytes(access) == covered).filter_map(|access| access.kind.value_type());
        // A pointer that passes through an integer is harder for LLVM to follow.
        let ty = types.min_by_key(|&ty| (!slots::is_dense(cx, ty, layout), !cx.is_pointer(ty)));
        pieces.push(Piece {
            ty: ty.unwrap_or_else(|| cx.array_type(covered.end - covered.start, Type::I8)),
            bytes: covered,
        });
    }
    for bytes in passed_through(slot, &pieces) {
        pieces.push(Piece { ty: carrier_type(cx, layout, slot.element, &bytes), bytes });
    }
    pieces.sort_by_key(|piece| piece.bytes.start);
    let is_no_simpler = |piece: &Piece| {
        let is_bytes = matches!(cx.type_data(piece.ty), TypeData::Array { element: Type::I8, .. });
        slot.count == Some(1)
            && (piece.ty == slot.element || is_bytes && layout.size(piece.ty) == layout.size(slot.element))
    };
    (!pieces.iter().any(is_no_simpler)).then_some(pieces)
}

/// The runs of bytes outside `taken` that are copied out, cut at the ends of every transfer.
fn passed_through(slot: &Slot, taken: &[Piece]) -> Vec<Range<u64>> {
    const TAKEN: usize = 0;
    const WRITTEN: usize = 1;
    const READ: usize = 2;
    let transfers = slot.accesses.iter().filter(|access| access.kind.value_type().is_none());
    let transfers = transfers.map(|access| (bytes(access), if access.kind == Kind::CopyOut { READ } else { WRITTEN }));
    let ranges = transfers.chain(taken.iter().map(|piece| (piece.bytes.clone(), TAKEN)));
    let mut ends: Vec<_> = ranges.flat_map(|(bytes, role)| [(bytes.start, role, 1), (bytes.end, role, -1)]).collect();
    ends.sort_unstable();
    let (mut depths, mut runs) = ([0i64; 3], Vec::new());
    for (&(start, role, step), &(end, ..)) in ends.iter().zip(ends.iter().skip(1)) {
        depths[role] += step;
        if start < end && depths[TAKEN] == 0 && depths[READ] > 0 {
            runs.push(start..end);
        }
    }
    runs
}

/// A type for bytes that are only copied: that of the member which they are, or else a number or an array.
fn carrier_type(cx: &Context, layout: &DataLayout, element: Type, bytes: &Range<u64>) -> Type {
    let len = bytes.end - bytes.start;
    let (mut ty, mut offset) = (element, bytes.start);
    while let Some((inner, rest)) = layout.member_at(ty, offset) {
        (ty, offset) = (inner, rest);
    }
    let is_member = offset == 0 && layout.store_size(ty) == Some(len) && slots::is_dense(cx, ty, layout);
    match len {
        // LLVM would move the bytes of a float's slot as a float, which on some targets changes a NaN.
        _ if is_member && (len > 8 || cx.float_kind(cx.scalar_type(ty)).is_none()) => ty,
        1..=8 => cx.int_type(len as u32 * 8),
        _ => cx.array_type(len, Type::I8),
    }
}
