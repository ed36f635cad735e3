//! Identities that hold when some operands are not constant.

use std::cmp::Ordering;

use super::integer::Comparison;
use super::{Like, is_poison, lanes, producer};
use crate::analysis::bits::{self, Sign};
use crate::analysis::{Lanes, Literal, scalar};
use crate::ir::def::Traits;
use crate::ir::{Flags, Int, OpRef, Opcode, Type, Value};
use crate::pass::{Folded, Rewrite};

pub(super) fn binary(op: Like<'_>) -> Option<Folded> {
    let (body, &[lhs, rhs]) = (op.body(), op.operands()) else { return None };
    let (left, right) = (scalar(body, lhs), scalar(body, rhs));
    if left.is_some() && right.is_none() && is_commutative(op) {
        return Some(Rewrite::of(*op).operands(&[rhs, lhs]).into());
    }
    right
        .and_then(|constant| with_right_constant(op, &constant))
        .or_else(|| with_left_constant(op, &left?))
        .or_else(|| with_itself(op).filter(|_| lhs == rhs))
        .or_else(|| undoing(op, lhs, rhs))
        .or_else(|| undoing(op, rhs, lhs).filter(|_| is_commutative(op)))
}

fn is_commutative(op: Like<'_>) -> bool {
    op.is(Traits::COMMUTATIVE) || matches!(op.opcode(), Opcode::SMax | Opcode::SMin | Opcode::UMax | Opcode::UMin)
}

fn int(op: Like<'_>, value: i64) -> Folded {
    Literal::int(op.context(), op.result_type(), value).into()
}

fn with_right_constant(op: Like<'_>, constant: &Int) -> Option<Folded> {
    use Opcode as O;
    let (lhs, rhs) = (op.operands()[0].into(), op.operands()[1].into());
    let (zero, one, ones) = (constant.is_zero(), constant.to_u64() == Some(1), constant.to_i64() == Some(-1));
    let is = |bound: fn(u32, Sign) -> Int| *constant == bound(constant.width(), Sign::Signed);
    Some(match op.opcode() {
        O::UDiv | O::SDiv | O::URem | O::SRem if zero => Literal::Poison.into(),
        O::Shl | O::LShr | O::AShr if bits::shift_amount(constant).is_none() => Literal::Poison.into(),
        O::Add | O::Sub | O::Or | O::Xor | O::Shl | O::LShr | O::AShr | O::UMax if zero => lhs,
        O::Mul | O::And | O::UMin if zero => rhs,
        O::Mul | O::UDiv | O::SDiv if one => lhs,
        O::URem | O::SRem if one => int(op, 0),
        O::SRem if ones => int(op, 0),
        O::And | O::UMin if ones => lhs,
        O::Or | O::UMax if ones => rhs,
        O::SMax if is(bits::minimum) => lhs,
        O::SMax if is(bits::maximum) => rhs,
        O::SMin if is(bits::maximum) => lhs,
        O::SMin if is(bits::minimum) => rhs,
        _ => return None,
    })
}

fn with_left_constant(op: Like<'_>, constant: &Int) -> Option<Folded> {
    use Opcode as O;
    let stays = match op.opcode() {
        O::AShr => constant.is_zero() || constant.to_i64() == Some(-1),
        O::Shl | O::LShr | O::UDiv | O::SDiv | O::URem | O::SRem => constant.is_zero(),
        _ => false,
    };
    stays.then(|| op.operands()[0].into())
}

fn with_itself(op: Like<'_>) -> Option<Folded> {
    use Opcode as O;
    match op.opcode() {
        O::And | O::Or | O::SMax | O::SMin | O::UMax | O::UMin => Some(op.operands()[0].into()),
        O::Sub | O::Xor | O::URem | O::SRem => Some(int(op, 0)),
        O::UDiv | O::SDiv => Some(int(op, 1)),
        _ => None,
    }
}

/// `(x inner y) op other`, where `other` is `x` or `y`.
fn undoing(op: Like<'_>, first: Value, other: Value) -> Option<Folded> {
    use Opcode as O;
    let inner = op.producer(first)?;
    let (x, y) = match *inner.operands() {
        [x, y] if y == other => (x, y),
        [y, x] if y == other && is_commutative(inner) => (x, y),
        _ => return None,
    };
    let has = |flag| inner.flags().contains(flag);
    let is_not = || scalar(op.body(), x).is_some_and(|constant| constant.to_i64() == Some(-1));
    Some(match (inner.opcode(), op.opcode()) {
        (O::Add, O::Sub) | (O::Sub, O::Add) | (O::Xor, O::Xor) => x.into(),
        (O::And, O::Or) | (O::Or, O::And) => y.into(),
        (O::And, O::And) | (O::Or, O::Or) | (O::URem, O::URem) | (O::SRem, O::SRem) => first.into(),
        (O::Xor, O::And) if is_not() => int(op, 0),
        (O::Xor, O::Or | O::Add) if is_not() => int(op, -1),
        (O::Shl, O::LShr) | (O::Mul, O::UDiv) if has(Flags::NUW) => x.into(),
        (O::Shl, O::AShr) | (O::Mul, O::SDiv) if has(Flags::NSW) => x.into(),
        (O::LShr | O::AShr, O::Shl) | (O::UDiv | O::SDiv, O::Mul) if has(Flags::EXACT) => x.into(),
        _ => return None,
    })
}

pub(super) fn comparison(op: Like<'_>) -> Option<Folded> {
    let (body, &[lhs, rhs]) = (op.body(), op.operands()) else { return None };
    let comparison = Comparison::of(*op);
    if lhs == rhs {
        return Some(int(op, comparison.holds(Ordering::Equal).into()));
    }
    let (unknown, constant) =
        scalar(body, rhs).map(|right| (lhs, right)).or_else(|| Some((rhs, scalar(body, lhs)?)))?;
    let holds = |ordering: Ordering| comparison.holds(if unknown == lhs { ordering } else { ordering.reverse() });
    let against = |value: &Int| bits::compare(value, &constant, comparison.sign);
    let width = constant.width();
    if let Some((boolean, sign)) = widened_boolean(op, unknown) {
        let [if_false, if_true] = [0, 1].map(|bit| holds(against(&bits::resize(&Int::new(1, bit), width, sign))));
        return if if_false == if_true { Some(int(op, if_true.into())) } else { if_true.then(|| boolean.into()) };
    }
    let possible = against(&bits::minimum(width, comparison.sign))..=against(&bits::maximum(width, comparison.sign));
    let at_equal = holds(Ordering::Equal);
    (holds(*possible.start()) == at_equal && holds(*possible.end()) == at_equal).then(|| int(op, at_equal.into()))
}

/// The `i1` that a value is, or is an extension of.
fn widened_boolean(user: Like<'_>, value: Value) -> Option<(Value, Sign)> {
    let (narrow, sign) = match user.producer(value) {
        Some(op) if op.opcode() == Opcode::ZExt => (op.operands()[0], Sign::Unsigned),
        Some(op) if op.opcode() == Opcode::SExt => (op.operands()[0], Sign::Signed),
        _ => (value, Sign::Unsigned),
    };
    (user.context().scalar_type(user.body().value_type(narrow)) == Type::I1).then_some((narrow, sign))
}

pub(super) fn select(op: OpRef<'_>) -> Option<Folded> {
    let (body, &[condition, if_true, if_false]) = (op.body(), op.operands()) else { return None };
    if is_poison(body, condition) {
        return Some(Literal::Poison.into());
    }
    if let Some(bit) = scalar(body, condition) {
        return Some(if bit.is_zero() { if_false } else { if_true }.into());
    }
    if if_true == if_false || is_poison(body, if_false) {
        return Some(if_true.into());
    }
    if is_poison(body, if_true) {
        return Some(if_false.into());
    }
    let is = |value, bit| scalar(body, value) == Some(Int::new(1, bit));
    if body.value_type(condition) == op.result_type() && is(if_true, 1) && is(if_false, 0) {
        return Some(condition.into());
    }
    let (mask, if_true, if_false) =
        (lanes::of(body, condition)?, lanes::of(body, if_true)?, lanes::of(body, if_false)?);
    let pick = |at| if mask.get(at).as_ref()?.is_zero() { &if_false } else { &if_true }.get(at).clone();
    Lanes((0..mask.0.len()).map(pick).collect()).into_literal(op.context(), op.result_type()).map(Folded::from)
}

pub(super) fn freeze(op: OpRef<'_>) -> Option<Folded> {
    let operand = op.operands()[0];
    let is_number = op.context().scalar_width(op.context().scalar_type(op.result_type())).is_some();
    match Literal::of(op.body(), operand) {
        Some(Literal::Value(_)) if is_number => Some(operand.into()),
        Some(Literal::Zero) => Some(operand.into()),
        Some(Literal::Undef) if is_number => Some(Literal::zero(op.context(), op.result_type()).into()),
        _ => (producer(op.body(), operand)?.opcode() == Opcode::Freeze).then(|| operand.into()),
    }
}

/// An op that is its own inverse, applied twice.
pub(crate) fn involution(op: OpRef<'_>) -> Option<Folded> {
    let inner = producer(op.body(), op.operands()[0]).filter(|inner| inner.opcode() == op.opcode())?;
    Some(inner.operands()[0].into())
}
