//! Products, reductions, and the op that masks them.

use crate::dialects::vector::combine::Combine;
use crate::dialects::vector::expand::masked_op;
use crate::dialects::vector::expand::nest::{lengths, loops_of};
use crate::dialects::vector::key;
use crate::dialects::vector::ops::ITERATOR;
use crate::dialects::vector::shape::{dims, is_vector, vector};
use crate::dialects::vector::transfer::Transfer;
use crate::ir::{OpRef, Opcode, Type};
use crate::verify::{Check, Verifier, ensure, op_error, single_block};

fn kind_applies(op: OpRef<'_>) -> Check {
    ensure!(Combine::of(op).is_some(), op, "has a kind that does not apply to its elements");
    Ok(())
}

pub(crate) fn fma<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let cx = verifier.context();
    ensure!(cx.float_kind(cx.scalar_type(op.result_type())).is_some(), op, "requires vectors of floating-point values");
    Ok(())
}

pub(crate) fn reduction<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let rank = dims(verifier.context(), op.operand_type(0)).len();
    ensure!(rank <= 1, op, "unsupported reduction rank: {rank}");
    kind_applies(op)
}

pub(crate) fn scan<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let (cx, along) = (verifier.context(), op.int_attr(key::REDUCTION_DIM).unwrap_or(0));
    let mut shape = dims(cx, op.operand_type(0)).to_vec();
    ensure!(
        (0..shape.len() as i64).contains(&along),
        op,
        "reduction dimension {along} has to be less than {}",
        shape.len()
    );
    shape.remove(along as usize);
    let expected = vector(cx, &shape, cx.scalar_type(op.operand_type(0)));
    ensure!(op.operand_type(1) == expected, op, "requires an initial value of type {}", verifier.show(expected));
    kind_applies(op)
}

/// Contractions, outer products and reductions over several dimensions.
pub(crate) fn nest<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let (cx, inputs) = (verifier.context(), if op.opcode() == Opcode::VecMultiReduction { 1 } else { 2 });
    let loops = loops_of(op).filter(|loops| loops.len() == inputs + 1);
    let loops = loops.ok_or_else(|| op_error(op, "expected three indexing maps that are projected permutations"))?;
    let lengths =
        lengths(op, &loops).ok_or_else(|| op_error(op, "has operands and a result whose dimensions do not agree"))?;
    let element = cx.scalar_type(op.result_type());
    for own in op.types_of(&op.operands()[..inputs]).map(|ty| cx.scalar_type(ty)) {
        let is_narrower = cx.float_kind(own).is_some() == cx.float_kind(element).is_some()
            && cx.scalar_width(own).zip(cx.scalar_width(element)).is_some_and(|(own, result)| own < result);
        ensure!(
            own == element || is_narrower && op.opcode() == Opcode::VecContract,
            op,
            "has elements that do not fit its result's"
        );
        let is_signless = cx.int_width(own).is_none_or(|width| own == cx.int_type(width));
        ensure!(inputs == 1 || is_signless, op, "only supports signless integer types");
    }
    for &along in op.numbers_attr(key::REDUCTION_DIMS) {
        ensure!((0..lengths.len() as i64).contains(&along), op, "has no dimension {along} to reduce");
    }
    if op.opcode() == Opcode::VecContract {
        let stated = op
            .items_attr(key::ITERATOR_TYPES)
            .iter()
            .map(|&case| ITERATOR.read(cx, case) == ITERATOR.value(b"parallel"));
        let found = (0..lengths.len()).map(|at| loops[inputs].contains(&at));
        ensure!(
            stated.eq(found),
            op,
            "requires a parallel iterator for each dimension of the result, and a reduction for each other"
        );
    }
    kind_applies(op)
}

/// The type of the mask that an op takes from `vector.mask`, if it takes one.
fn mask_type(op: OpRef<'_>) -> Option<Type> {
    let cx = op.context();
    let of = |shape: &[_]| vector(cx, shape, Type::I1);
    match op.opcode() {
        Opcode::VecTransferRead | Opcode::VecTransferWrite => {
            let has_scalars = !is_vector(cx, cx.element_type(op.body().value_type(op.group("base")[0])));
            Some(Transfer::of(op).ok().filter(|_| has_scalars)?.mask_type(cx))
        }
        Opcode::VecContract | Opcode::VecOuterProduct | Opcode::VecMultiReduction => {
            Some(of(&lengths(op, &loops_of(op)?)?))
        }
        Opcode::VecReduction => Some(of(dims(cx, op.operand_type(0)))),
        Opcode::VecGather => Some(of(dims(cx, op.result_type()))),
        _ => None,
    }
}

/// Runs after the op inside has been verified.
pub(crate) fn mask<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    single_block(op)?;
    let end = op.region_end(0).filter(|end| end.opcode() == Opcode::VecYield && op.region_args(0).is_empty());
    let end = end.ok_or_else(|| op_error(op, "expects a region with no arguments that ends in 'vector.yield'"))?;
    verifier.flows(op, (end.operands(), "the yield"), (op.results(), "the results"))?;
    if let Some(inner) = masked_op(op) {
        let is_alone = op.body().next_op(inner.id()) == Some(end.id()) && inner.results() == end.operands();
        ensure!(is_alone, op, "expects only one operation to mask, whose results it yields");
        let expected =
            mask_type(inner).ok_or_else(|| op_error(op, format_args!("cannot mask this '{}'", inner.name())))?;
        ensure!(
            op.operand_type(0) == expected,
            op,
            "expects a {} mask for the maskable operation",
            verifier.show(expected)
        );
    }
    if let Some(&passthru) = op.operands().get(1) {
        let (cx, ty) = (verifier.context(), op.body().value_type(passthru));
        let fits = op.types_of(op.results()).eq([ty]) && cx.with_scalar_type(ty, Type::I1) == op.operand_type(0);
        ensure!(fits, op, "expects a passthru with the type of its one result, and the shape of its mask");
    }
    Ok(())
}

pub(crate) fn terminator<'m>(_: &Verifier<'m>, op: OpRef<'m>) -> Check {
    ensure!(
        op.parent().is_some_and(|parent| parent.opcode() == Opcode::VecMask),
        op,
        "expects parent op 'vector.mask'"
    );
    Ok(())
}
