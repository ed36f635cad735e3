//! Reading and writing rows.

use super::rows::{Layout, rows_of};
use crate::Diagnostic;
use crate::convert::{Attempt, Old, Rewriter, Values, show};
use crate::dialects::llvm::{GepIndex, Sign};
use crate::dialects::memref::lower::{Buffer, Index};
use crate::dialects::vector::key;
use crate::dialects::vector::shape::is_vector;
use crate::dialects::vector::transfer::{Transfer, moved};
use crate::ir::{Attr, Flags, NewOp, Opcode, Type, Value};

/// Where the lanes of a row are.
struct Lanes {
    first: Value,
    /// The lowered type of an element.
    item: Type,
    /// How many elements apart they are.
    stride: Index,
    /// If given, lane `i` is `offsets[i]` strides from the first, and not `i` strides.
    offsets: Option<Value>,
    /// The alignment and the like.
    attrs: Attr,
}

impl Lanes {
    fn new(r: &mut Rewriter<'_>, base: Value, indices: &[Value], along: Option<usize>) -> Attempt<Self> {
        let ((buffer, descriptor), first) = (r.unpack(base)?, r.element_address(base, indices)?);
        let alignment = r.cx.int_attr(Type::I64, r.config.layout.alignment(buffer.item).unwrap_or(1) as i64);
        let stride = along.map_or(Index::Static(1), |along| descriptor.strides[along]);
        Ok(Self {
            first,
            item: buffer.item,
            stride,
            offsets: None,
            attrs: r.cx.dict_attr([(key::ALIGNMENT, alignment)]),
        })
    }

    /// The address of each lane, unless they lie as a row of type `row` does. A row packs its `i1`s, and a memref gives
    /// each a byte.
    fn scattered(&self, r: &mut Rewriter<'_>, row: Type) -> Option<Value> {
        let is_unpadded =
            r.config.layout.size(self.item).map(|bytes| 8 * bytes) == r.cx.scalar_width(self.item).map(u64::from);
        if self.offsets.is_none() && self.stride == Index::Static(1) && is_unpadded {
            return None;
        }
        let [numbers, pointers] = [r.config.index, r.type_of(self.first)].map(|lane| r.cx.with_scalar_type(row, lane));
        let mut offsets = self.offsets.unwrap_or_else(|| r.value(NewOp::new(Opcode::StepVector), numbers));
        if self.stride != Index::Static(1) {
            let (wide, stride) = (r.resize(offsets, numbers, Sign::Signed), r.index_value(self.stride));
            let strides = r.in_each_lane(stride, numbers);
            offsets = r.op(Opcode::Mul, wide, strides);
        }
        let firsts = r.in_each_lane(self.first, pointers);
        Some(r.gep(self.item, firsts, &[GepIndex::Dynamic(offsets)], Flags::empty()))
    }

    /// The intrinsics take an `i32` alignment and nothing else.
    fn intrinsic<'a>(&self, r: &Rewriter<'_>, opcode: Opcode) -> NewOp<'a> {
        let alignment = r.cx.entry(self.attrs, key::ALIGNMENT).and_then(|bytes| r.cx.as_i64(bytes)).unwrap_or(1);
        NewOp::new(opcode).attrs(r.cx.dict_attr([(key::ALIGNMENT, r.cx.int_attr(Type::I32, alignment.min(1 << 30)))]))
    }

    /// `masked` has a mask, and the row to take the other lanes from.
    fn read(&self, r: &mut Rewriter<'_>, row: Type, masked: Option<[Value; 2]>) -> Value {
        let (opcode, address) =
            self.scattered(r, row).map_or((Opcode::MaskedLoad, self.first), |each| (Opcode::MaskedGather, each));
        if opcode == Opcode::MaskedLoad && masked.is_none() {
            return r.value(NewOp::new(Opcode::Load).operands(&[address]).attrs(self.attrs), row);
        }
        let [mask, rest] = masked.unwrap_or_else(|| [all_on(r, row), r.poison(row)]);
        let new = self.intrinsic(r, opcode);
        r.value(new.operands(&[address, mask, rest]), row)
    }

    fn write(&self, r: &mut Rewriter<'_>, row: Value, mask: Option<Value>) {
        let ty = r.type_of(row);
        let (opcode, address) =
            self.scattered(r, ty).map_or((Opcode::MaskedStore, self.first), |each| (Opcode::MaskedScatter, each));
        if opcode == Opcode::MaskedStore && mask.is_none() {
            r.insert(NewOp::new(Opcode::Store).operands(&[row, address]).attrs(self.attrs));
            return;
        }
        let (mask, new) = (mask.unwrap_or_else(|| all_on(r, ty)), self.intrinsic(r, opcode));
        r.insert(new.operands(&[row, address, mask]));
    }
}

fn all_on(r: &mut Rewriter<'_>, row: Type) -> Value {
    r.splat(r.cx.with_scalar_type(row, Type::I1), 1)
}

/// A transfer of one row that is in bounds.
pub(super) fn transfer_row(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let op = r.original(old);
    let along = Transfer::of(op).ok().and_then(|transfer| transfer.axes.first()?.along);
    let (base, indices, mask, whole) =
        (op.group("base")[0], Values::from(op.group("indices")), op.group("mask").first().copied(), moved(op));
    let (lanes, row) = (Lanes::new(r, base, &indices, along)?, Layout::of(r, r.type_of(whole))?.row);
    if r.cx.scalar_type(row) != lanes.item {
        return Err(Diagnostic::error("cannot lower a transfer whose vector is not made of its buffer's elements"));
    }
    let mask = mask.map(|mask| r.lowered(mask)).transpose()?;
    if old.opcode == Opcode::VecTransferWrite {
        let row = r.lowered(whole)?;
        lanes.write(r, row, mask);
        r.replace(old, &[]);
        return Ok(());
    }
    let padding = r.lowered(r.original(old).group("padding")[0])?;
    let masked = mask.map(|mask| [mask, r.in_each_lane(padding, row)]);
    let result = lanes.read(r, row, masked);
    r.replace(old, &[result]);
    Ok(())
}

/// The lowered rows of a group of operands, if the op has such a group.
fn rows_in(r: &mut Rewriter<'_>, old: &Old, name: &str) -> Attempt<Option<Vec<Value>>> {
    let group = old.opcode.signature().operands.iter().position(|group| group.name == name);
    group.map(|group| rows_of(r, r.original(old).group(group)[0])).transpose()
}

/// Loads and stores with or without masks, gathers and scatters, and those that expand or compress.
pub(crate) fn access(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (cx, op) = (r.cx, r.original(old));
    let is_indexed = matches!(old.opcode, Opcode::VecGather | Opcode::VecScatter);
    let (base, start) = (op.group("base")[0], op.group(if is_indexed { "offsets" } else { "indices" }).to_vec());
    let ty = r.type_of(moved(op));
    if is_vector(cx, cx.element_type(r.type_of(base))) {
        r.rename(old, if old.results.is_empty() { Opcode::MemRefStore } else { Opcode::MemRefLoad }, old.attrs);
        return Ok(());
    }
    let layout = Layout::of(r, ty)?;
    let (masks, others, given) =
        (rows_in(r, old, "mask")?, rows_in(r, old, "pass_thru")?, rows_in(r, old, "valueToStore")?);
    let offsets = if is_indexed { rows_in(r, old, "indices")? } else { None };
    let mut rows = Vec::new();
    for (at, place) in layout.places.iter().enumerate() {
        let mut indices = start.clone();
        // The rows of a gather all count from one place.
        for (index, &distance) in indices.iter_mut().rev().skip(1).zip(place.iter().rev()) {
            if distance != 0 && !is_indexed {
                let distance = r.arith_int(Type::INDEX, distance);
                *index = r.op(Opcode::ArithAddI, *index, distance);
            }
        }
        let [mask, other, given, offsets] = [&masks, &others, &given, &offsets].map(|rows| Some(rows.as_ref()?[at]));
        let mut lanes = Lanes { offsets, ..Lanes::new(r, base, &indices, indices.len().checked_sub(1))? };
        // A stated alignment is that of the first element, or in a gather that of each.
        if let Some(stated) =
            cx.entry(old.attrs, key::ALIGNMENT).filter(|_| is_indexed || at == 0 && lanes.stride == Index::Static(1))
        {
            lanes.attrs = cx.with_entry(lanes.attrs, key::ALIGNMENT, Some(stated));
        }
        if cx.entry(old.attrs, key::NONTEMPORAL) == Some(Attr::TRUE) {
            lanes.attrs = cx.with_entry(lanes.attrs, key::NONTEMPORAL, Some(Attr::UNIT));
        }
        if let (Opcode::VecExpandLoad | Opcode::VecCompressStore, Some(mask)) = (old.opcode, mask) {
            if lanes.stride != Index::Static(1) || layout.places.len() > 1 {
                let name = old.opcode.name();
                return Err(Diagnostic::error(format!("cannot lower '{name}' but for one row and a last stride of 1")));
            }
            rows.extend(move_packed(r, lanes.first, mask, other, given));
            continue;
        }
        match given {
            Some(given) => lanes.write(r, given, mask),
            None => rows.push(lanes.read(r, layout.row, mask.zip(other).map(Into::into))),
        }
    }
    let results: Values = (!rows.is_empty()).then(|| layout.joined(r, rows)).into_iter().collect();
    r.replace(old, &results);
    Ok(())
}

fn move_packed(
    r: &mut Rewriter<'_>,
    first: Value,
    mask: Value,
    other: Option<Value>,
    given: Option<Value>,
) -> Option<Value> {
    if let Some(given) = given {
        r.insert(NewOp::new(Opcode::CompressStore).operands(&[given, first, mask]));
    }
    let (other, ty) = (other?, r.type_of(other?));
    Some(r.value(NewOp::new(Opcode::ExpandLoad).operands(&[first, mask, other]), ty))
}

pub(crate) fn type_cast(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let ((from, mut descriptor), to) = (r.unpack(old.operands[0])?, r.buffer(old.result_types[0])?);
    let bytes = |buffer: &Buffer| {
        buffer.sizes.iter().try_fold(r.config.layout.size(buffer.item)?, |bytes, &len| bytes.checked_mul(len? as u64))
    };
    if bytes(&from) != bytes(&to) {
        let (from, to) = (show(r.cx, old.operand_types[0]), show(r.cx, old.result_types[0]));
        return Err(Diagnostic::error(format!("cannot view {from} as {to}: one has padding that the other lacks")));
    }
    descriptor.aligned = r.start(&from, &descriptor);
    descriptor.offset = Index::Static(0);
    [descriptor.sizes, descriptor.strides] =
        [&to.sizes, &to.strides].map(|list| list.iter().flatten().map(|&it| Index::Static(it)).collect());
    let result = r.pack(&descriptor);
    r.replace(old, &[result]);
    Ok(())
}
