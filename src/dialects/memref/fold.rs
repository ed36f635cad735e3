//! Folds.

use super::key;
use super::strided::{MemRef, View};
use crate::analysis::{Compose, Known};
use crate::analysis::{Effects, Literal, Speculate, scalar};
use crate::ir::Attr;
use crate::ir::{Body, DataLayout, Op, OpRef, Opcode, Type, Value};
use crate::pass::{Fold, Folded, Rewrite, Simplifier, Simplify};

pub(super) const ALLOCATES: Effects = Effects::computed(|op| match op.opcode() {
    Opcode::MemRefAlloca => Effects::NONE.allocating_on_stack(),
    _ => Effects::NONE.allocating(),
});
pub(super) const INITIAL_VALUE: Compose = Compose(|op, _| match op.attr(key::INITIAL_VALUE)? {
    Attr::UNIT => Some(Known::Undef),
    value => Known::of_literal(op.context(), Literal::Value(value), op.type_attr(key::TYPE)?),
});
pub(super) const DIM: Fold = Fold(dim);
pub(super) const CAST: Fold = Fold(cast);
pub(super) const SUBVIEW: Fold = Fold(whole_view);
pub(super) const ACCESS: Simplify = Simplify(look_through_cast);
pub(super) const COPY: Simplify = Simplify(drop_copy_to_itself);

pub(super) const RANK: Fold = Fold(|op, _| {
    let memref =
        ranked(op.body(), op.operands()[0]).or_else(|| ranked(op.body(), uncast(op.body(), op.operands()[0])?))?;
    Some(index(op, memref.rank() as i64))
});

/// A dimension that the memref lacks is undefined.
pub(super) const DIM_IS_DEFINED: Speculate = Speculate(|op| dimension(op).is_some());

fn index(op: OpRef<'_>, value: i64) -> Folded {
    Literal::int(op.context(), Type::INDEX, value).into()
}

fn ranked(body: &Body, value: Value) -> Option<MemRef> {
    MemRef::of(body.context(), body.value_type(value)).filter(|memref| memref.is_ranked)
}

/// The ranked memref that a value is a cast of.
fn uncast(body: &Body, value: Value) -> Option<Value> {
    let cast = body.defining_op(value).filter(|op| op.opcode() == Opcode::MemRefCast)?;
    ranked(body, cast.operands()[0]).map(|_| cast.operands()[0])
}

/// The type that a `memref.dim` asks about, and the dimension.
fn dimension(op: OpRef<'_>) -> Option<(MemRef, usize)> {
    let memref = ranked(op.body(), op.operands()[0])?;
    let at = usize::try_from(scalar(op.body(), op.operands()[1])?.to_u64()?).ok()?;
    (at < memref.rank()).then_some((memref, at))
}

fn dim(op: OpRef<'_>, _: &DataLayout) -> Option<Folded> {
    let (body, &[value, position]) = (op.body(), op.operands()) else { return None };
    let known = dimension(op);
    if let Some(size) = known.as_ref().and_then(|(memref, at)| memref.sizes[*at]) {
        return Some(index(op, size));
    }
    if let Some(source) = uncast(body, value) {
        let rank = ranked(body, source)?.rank() as u64;
        let is_valid = scalar(body, position).map_or(Some(0), |at| at.to_u64()).is_some_and(|at| at < rank);
        return is_valid.then(|| Rewrite::of(op).operands(&[source, position]).into());
    }
    let ((memref, at), source) = (known?, body.defining_op(value)?);
    let dynamic_before = |sizes: &[Option<i64>]| sizes[..at].iter().filter(|size| size.is_none()).count();
    match source.opcode() {
        Opcode::MemRefAlloc | Opcode::MemRefAlloca => Some(source.operands()[dynamic_before(&memref.sizes)].into()),
        Opcode::MemRefSubView | Opcode::MemRefReinterpretCast => {
            let view = Some(View::of(op.context(), source.attrs())).filter(|view| view.sizes.len() == memref.rank())?;
            Some(match view.sizes[at] {
                Some(size) => index(op, size),
                None => source.operands()[1 + view.operand_counts()[0] + dynamic_before(&view.sizes)].into(),
            })
        }
        _ => None,
    }
}

/// A cast to the type that the memref has, or had before another cast.
fn cast(op: OpRef<'_>, _: &DataLayout) -> Option<Folded> {
    let (body, operand) = (op.body(), op.operands()[0]);
    let inner = body.defining_op(operand).filter(|inner| inner.opcode() == Opcode::MemRefCast);
    let mut candidates = [operand].into_iter().chain(inner.map(|inner| inner.operands()[0]));
    candidates.find(|&value| body.value_type(value) == op.result_type()).map(Folded::from)
}

/// A subview of everything.
fn whole_view(op: OpRef<'_>, _: &DataLayout) -> Option<Folded> {
    let (source, view) = (op.operands()[0], View::of(op.context(), op.attrs()));
    let is_whole = op.operand_type(0) == op.result_type()
        && ranked(op.body(), source)?.has_static_shape()
        && view.offsets.iter().all(|&offset| offset == Some(0))
        && view.strides.iter().all(|&stride| stride == Some(1));
    is_whole.then(|| source.into())
}

/// An access of a cast is one of its source, about which more may be known.
fn look_through_cast(code: &mut Simplifier<'_>, op: Op) -> bool {
    let at = usize::from(code.op(op).opcode() == Opcode::MemRefStore);
    let is_strided = |&source: &Value| ranked(code, source).is_some_and(|memref| memref.layout.is_some());
    let Some(source) = uncast(code, code.op(op).operands()[at]).filter(is_strided) else { return false };
    code.set_operand(op, at, source);
    true
}

fn drop_copy_to_itself(code: &mut Simplifier<'_>, op: Op) -> bool {
    let is_idle = code.op(op).operands()[0] == code.op(op).operands()[1];
    if is_idle {
        code.erase_op(op);
    }
    is_idle
}
