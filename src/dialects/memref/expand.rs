//! Rewriting memref ops as simpler ones of the same dialect.

use smallvec::smallvec;

use super::key;
use super::lower::descriptor::Descriptor;
use super::lower::{Index, derive, fill};
use super::ops::{DYNAMIC, VIEW_LISTS};
use super::strided::{MemRef, View};
use crate::convert::{Attempt, Old, Rewriter, Types, Values};
use crate::dialects::llvm::Predicate;
use crate::ir::{Attr, NewOp, Opcode, Type, TypeData, Value};

fn parts(r: &Rewriter<'_>, ty: Type) -> MemRef {
    MemRef::of(r.cx, ty).expect("the signature requires a memref")
}

/// A row-major memref of the same elements, in the same memory space.
fn with_shape(r: &Rewriter<'_>, like: &MemRef, shape: &[Option<u64>]) -> Type {
    r.cx.ty(TypeData::MemRef { shape: Some(shape.into()), element: like.element, layout: None, space: like.space })
}

/// `memref.extract_strided_metadata`. Both pointers of the result are the base buffer.
fn take_apart(r: &mut Rewriter<'_>, memref: Value) -> Descriptor {
    let source = parts(r, r.type_of(memref));
    let mut types = Types::from_elem(Type::INDEX, 2 + 2 * source.rank());
    types[0] = with_shape(r, &source, &[]);
    let op = r.insert(NewOp::new(Opcode::MemRefMetadata).operands(&[memref]).results(&types));
    let (&base, numbers) = r.read().op(op).results().split_first().expect("the op has its results");
    let numbers: Vec<_> = numbers.iter().copied().map(Index::Dynamic).collect();
    let (sizes, strides) = numbers[1..].split_at(source.rank());
    let mut descriptor =
        Descriptor { allocated: base, aligned: base, offset: numbers[0], sizes: sizes.into(), strides: strides.into() };
    descriptor.settle(&source);
    descriptor
}

/// `memref.reinterpret_cast`
fn put_together(r: &mut Rewriter<'_>, view: &Descriptor, ty: Type) -> Value {
    let (cx, mut operands, mut group_sizes) = (r.cx, vec![view.aligned], vec![1]);
    let mut attrs = Attr::EMPTY_DICT;
    for (name, list) in VIEW_LISTS.into_iter().zip([&[view.offset][..], &view.sizes, &view.strides]) {
        let (before, mut numbers) = (operands.len(), Vec::new());
        for &index in list {
            match index {
                Index::Static(number) => numbers.push(number),
                Index::Dynamic(value) => {
                    numbers.push(DYNAMIC);
                    operands.push(value);
                }
            }
        }
        group_sizes.push(operands.len() - before);
        attrs = cx.with_entry(attrs, name, Some(cx.dense_array_attr(Type::I64, numbers)));
    }
    let attrs = cx.with_group_sizes(attrs, group_sizes);
    r.value(NewOp::new(Opcode::MemRefReinterpretCast).operands(&operands).attrs(attrs), ty)
}

/// The first elements of a row-major memref, in a shape of their own.
fn contiguous(r: &mut Rewriter<'_>, memref: Value, sizes: Vec<Index>, ty: Type) -> Value {
    let (strides, _) = r.row_major(&sizes);
    let mut view = Descriptor { allocated: memref, aligned: memref, offset: Index::Static(0), sizes, strides };
    view.settle(&parts(r, ty));
    put_together(r, &view, ty)
}

/// A subview or another change of shape, as arithmetic on its source's sizes and strides.
pub(super) fn strided_view(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let source = take_apart(r, old.operands[0]);
    let view = derive(r, old, source, &old.operands[1..]);
    let result = put_together(r, &view, old.result_types[0]);
    r.replace(old, &[result]);
    Ok(())
}

/// `memref.reshape` from one known rank to another.
pub(super) fn reshape(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (result, size_type) = (parts(r, old.result_types[0]), parts(r, old.operand_types[1]).element);
    if !result.is_ranked || !parts(r, old.operand_types[0]).is_ranked {
        return Ok(());
    }
    let mut loaded = Values::new();
    for (_, at) in result.sizes.iter().zip(0..).filter(|(size, _)| size.is_none()) {
        let operands = [old.operands[1], r.arith_int(Type::INDEX, at)];
        let size = r.value(NewOp::new(Opcode::MemRefLoad).operands(&operands), size_type);
        loaded.push(if size_type == Type::INDEX { size } else { r.cast(Opcode::ArithIndexCast, size, Type::INDEX) });
    }
    let view = contiguous(r, old.operands[0], fill(&result.sizes, &mut loaded.into_iter()), old.result_types[0]);
    r.replace(old, &[view]);
    Ok(())
}

/// Says that the old buffer is left for a later pass to free.
pub(super) const KEEPS_OLD_BUFFER: &str = "keeps-old-buffer";

/// The buffer stays where it is if it has the room and the alignment.
pub(super) fn reallocation(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (cx, source, ty) = (r.cx, old.operands[0], old.result_types[0]);
    let (result, zero) = (parts(r, ty), r.arith_int(Type::INDEX, 0));
    let wanted = fill(&result.sizes, &mut old.operands[1..].iter().copied());
    let old_size = r.value(NewOp::new(Opcode::MemRefDim).operands(&[source, zero]), Type::INDEX);
    let new_size = r.index_as(wanted[0], Type::INDEX);
    let mut must_move = r.arith_compare(Predicate::Ult, old_size, new_size);
    if let Some(bytes) = r.original(old).int_attr(key::ALIGNMENT) {
        let (address, mask) =
            (r.cast(Opcode::MemRefAlignedPointer, source, Type::INDEX), r.arith_int(Type::INDEX, bytes - 1));
        let low_bits = r.op(Opcode::ArithAndI, address, mask);
        let is_misaligned = r.arith_compare(Predicate::Ne, low_bits, zero);
        must_move = r.op(Opcode::ArithOrI, must_move, is_misaligned);
    }
    let moved = |r: &mut Rewriter<'_>| {
        let attrs = cx.with_group_sizes(old.attrs, [old.operands.len() - 1, 0]);
        let target = r.value(NewOp::new(Opcode::MemRefAlloc).operands(&old.operands[1..]).attrs(attrs), ty);
        let (kept, list) =
            (Index::Dynamic(r.op(Opcode::ArithMinUI, old_size, new_size)), with_shape(r, &result, &[None]));
        let ends = [source, target].map(|memref| contiguous(r, memref, vec![kept], list));
        r.insert(NewOp::new(Opcode::MemRefCopy).operands(&ends));
        if !r.config.is_on(KEEPS_OLD_BUFFER) {
            r.insert(NewOp::new(Opcode::MemRefDealloc).operands(&[source]));
        }
        Attempt::Ok(smallvec![target])
    };
    let results = r.conditional(must_move, &[ty], moved, |r| Ok(smallvec![contiguous(r, source, wanted, ty)]))?;
    r.replace(old, &results);
    Ok(())
}

/// Makes a load or a store through subviews reach the buffer under them.
pub(super) fn bypass_subviews(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let position = r.original(old).operand_range("memref").start;
    let (mut memref, mut indices) = (old.operands[position], Values::from(&old.operands[position + 1..]));
    let mut bypassed = Vec::new();
    while let Some(op) = r.read().defining_op(memref).filter(|op| op.opcode() == Opcode::MemRefSubView) {
        let (subview, lists) = (Old::of(op), View::of(r.cx, op.attrs()));
        let layout = parts(r, subview.operand_types[0]).layout.expect("the verifier requires strides");
        let kept = lists.kept_dimensions(&lists.sliced(&layout), &parts(r, subview.result_types[0]));
        let mut operands = subview.operands[1..].iter().copied();
        let [mut places, _, steps] =
            [&lists.offsets, &lists.sizes, &lists.strides].map(|list| fill(list, &mut operands));
        for (at, &index) in kept.into_iter().flatten().zip(&indices) {
            let distance = r.index_mul(Index::Dynamic(index), steps[at]);
            places[at] = r.index_add(places[at], distance);
        }
        (memref, indices) =
            (subview.operands[0], places.into_iter().map(|place| r.index_as(place, Type::INDEX)).collect());
        bypassed.push(subview.results[0]);
    }
    // Scaffolding is listed as it was made, so the users of each come after it.
    for subview in bypassed.into_iter().rev() {
        r.scaffold(subview);
    }
    r.body().set_operands(old.id, &[&old.operands[..position], &[memref], &indices].concat());
    Ok(())
}
