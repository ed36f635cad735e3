//! Integer operations on one lane of constants.

use std::cmp::Ordering;

use awint::Bits;

use super::Scalar;
use crate::analysis::Lane;
use crate::analysis::bits::Sign::{self, Signed, Unsigned};
use crate::analysis::bits::{self, changed, combined};
use crate::dialects::llvm::enums;
use crate::dialects::llvm::key;
use crate::ir::{Attr, Flags, Int, OpRef, Opcode};

/// Computes a lane of an op's result from that lane of each operand.
type Evaluator = fn(Scalar<'_>, &[Int]) -> Lane;

pub(super) fn evaluator(opcode: Opcode) -> Option<Evaluator> {
    Some(match opcode {
        Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Shl => wrapping,
        Opcode::UDiv | Opcode::SDiv | Opcode::URem | Opcode::SRem => division,
        Opcode::LShr | Opcode::AShr => right_shift,
        Opcode::And | Opcode::Or | Opcode::Xor => |op, args| {
            let overlaps = op.flags().contains(Flags::DISJOINT) && !plain(Opcode::And, &args[0], &args[1])?.is_zero();
            plain(op.opcode(), &args[0], &args[1]).filter(|_| !overlaps)
        },
        Opcode::ICmp => comparison,
        Opcode::Trunc | Opcode::ZExt | Opcode::SExt => conversion,
        Opcode::SMax | Opcode::SMin | Opcode::UMax | Opcode::UMin => |op, args| plain(op.opcode(), &args[0], &args[1]),
        Opcode::SAddSat | Opcode::SSubSat | Opcode::SShlSat | Opcode::UAddSat | Opcode::USubSat | Opcode::UShlSat => {
            saturating
        }
        Opcode::SCmp => |op, args| Some(Int::new(op.width, bits::compare(&args[0], &args[1], Signed) as i64)),
        Opcode::UCmp => |op, args| Some(Int::new(op.width, bits::compare(&args[0], &args[1], Unsigned) as i64)),
        Opcode::Fshl | Opcode::Fshr => funnel_shift,
        Opcode::Abs | Opcode::Ctlz | Opcode::Cttz | Opcode::CtPop | Opcode::BitReverse | Opcode::ByteSwap => unary,
        _ => return None,
    })
}

/// A binary operation without flags.
pub(crate) fn plain(opcode: Opcode, lhs: &Int, rhs: &Int) -> Lane {
    let extreme = |sign, wanted| if bits::compare(lhs, rhs, sign) == wanted { lhs.clone() } else { rhs.clone() };
    Some(match opcode {
        Opcode::Add => bits::add(lhs, rhs),
        Opcode::Sub => bits::subtract(lhs, rhs),
        Opcode::Mul => bits::multiply(lhs, rhs),
        Opcode::And => combined(lhs, rhs, Bits::and_),
        Opcode::Or => combined(lhs, rhs, Bits::or_),
        Opcode::Xor => combined(lhs, rhs, Bits::xor_),
        Opcode::Shl => bits::shift_amount(rhs).map(|amount| changed(lhs, |bits| bits.shl_(amount)))?,
        Opcode::SMax => extreme(Signed, Ordering::Greater),
        Opcode::SMin => extreme(Signed, Ordering::Less),
        Opcode::UMax => extreme(Unsigned, Ordering::Greater),
        Opcode::UMin => extreme(Unsigned, Ordering::Less),
        _ => unreachable!("{opcode:?} is not a plain binary operation"),
    })
}

/// The mathematical result, as a signed number that is wide enough for it.
fn unbounded(opcode: Opcode, lhs: &Int, rhs: &Int, sign: Sign) -> Lane {
    let width = 2 * lhs.width() + 1;
    let rhs = match opcode {
        Opcode::Shl => Int::new(width, bits::shift_amount(rhs)? as i64),
        _ => bits::resize(rhs, width, sign),
    };
    plain(opcode, &bits::resize(lhs, width, sign), &rhs)
}

pub(crate) fn overflows(opcode: Opcode, lhs: &Int, rhs: &Int, sign: Sign) -> bool {
    unbounded(opcode, lhs, rhs, sign).is_none_or(|exact| !bits::fits(&exact, lhs.width(), sign))
}

/// The readings under which an op's flags forbid wrapping.
fn unwrapped_signs(op: Scalar<'_>) -> impl Iterator<Item = Sign> {
    let signs = [(Flags::NSW, Signed), (Flags::NUW, Unsigned)].into_iter();
    signs.filter(move |(flag, _)| op.flags().contains(*flag)).map(|(_, sign)| sign)
}

fn wrapping(op: Scalar<'_>, args: &[Int]) -> Lane {
    let wraps = unwrapped_signs(op).any(|sign| overflows(op.opcode(), &args[0], &args[1], sign));
    plain(op.opcode(), &args[0], &args[1]).filter(|_| !wraps)
}

fn saturating(op: Scalar<'_>, args: &[Int]) -> Lane {
    let (opcode, sign) = match op.opcode() {
        Opcode::SAddSat => (Opcode::Add, Signed),
        Opcode::UAddSat => (Opcode::Add, Unsigned),
        Opcode::SSubSat => (Opcode::Sub, Signed),
        Opcode::USubSat => (Opcode::Sub, Unsigned),
        Opcode::SShlSat => (Opcode::Shl, Signed),
        _ => (Opcode::Shl, Unsigned),
    };
    let (exact, width) = (unbounded(opcode, &args[0], &args[1], sign)?, args[0].width());
    let nearest = if exact.is_negative() { bits::minimum } else { bits::maximum };
    Some(if bits::fits(&exact, width, sign) { bits::resize(&exact, width, sign) } else { nearest(width, sign) })
}

fn division(op: Scalar<'_>, args: &[Int]) -> Lane {
    let sign = if matches!(op.opcode(), Opcode::SDiv | Opcode::SRem) { Signed } else { Unsigned };
    let (quotient, remainder) = bits::divide(&args[0], &args[1], sign)?;
    match op.opcode() {
        Opcode::SRem | Opcode::URem => Some(remainder),
        _ => (remainder.is_zero() || !op.flags().contains(Flags::EXACT)).then_some(quotient),
    }
}

fn right_shift(op: Scalar<'_>, args: &[Int]) -> Lane {
    let amount = bits::shift_amount(&args[1])?;
    let shift = if op.opcode() == Opcode::AShr { Bits::ashr_ } else { Bits::lshr_ };
    let loses_bits = op.flags().contains(Flags::EXACT) && args[0].to_awi().tz() < amount;
    (!loses_bits).then(|| changed(&args[0], |bits| shift(bits, amount)))
}

fn funnel_shift(op: Scalar<'_>, args: &[Int]) -> Lane {
    let width = args[0].width();
    let wide = |value: &Int| bits::resize(value, 2 * width + 32, Unsigned);
    let (_, amount) = bits::divide(&wide(&args[2]), &wide(&Int::new(32, width.into())), Unsigned)?;
    let amount = amount.to_u64()? as usize;
    let both = combined(&changed(&wide(&args[0]), |high| high.shl_(width as usize)), &wide(&args[1]), Bits::or_);
    let dropped = if op.opcode() == Opcode::Fshl { width as usize - amount } else { amount };
    Some(bits::resize(&changed(&both, |bits| bits.lshr_(dropped)), width, Unsigned))
}

fn unary(op: Scalar<'_>, args: &[Int]) -> Lane {
    let (value, bits) = (&args[0], args[0].to_awi());
    let count = |count: usize| Int::new(value.width(), count as i64);
    let is_set = |name| op.attr(name) == Some(Attr::TRUE);
    if (bits.is_zero() && is_set(key::IS_ZERO_POISON)) || (bits.is_imin() && is_set(key::IS_INT_MIN_POISON)) {
        return None;
    }
    Some(match op.opcode() {
        Opcode::Abs => changed(value, Bits::abs_),
        Opcode::Ctlz => count(bits.lz()),
        Opcode::Cttz => count(bits.tz()),
        Opcode::CtPop => count(bits.count_ones()),
        Opcode::BitReverse => changed(value, Bits::rev_),
        _ => {
            let mut bytes: Vec<_> = value.bytes().collect();
            bytes.reverse();
            Int::from_bytes(value.width(), &bytes)
        }
    })
}

fn conversion(op: Scalar<'_>, args: &[Int]) -> Lane {
    let (value, width) = (&args[0], op.width);
    let is_poison = (op.flags().contains(Flags::NNEG) && value.is_negative())
        || unwrapped_signs(op).any(|sign| !bits::fits(value, width, sign));
    (!is_poison).then(|| bits::resize(value, width, if op.opcode() == Opcode::SExt { Signed } else { Unsigned }))
}

/// An `icmp`'s predicate: how it reads its operands, and the orderings for which it holds.
#[derive(Clone, Copy)]
pub(super) struct Comparison {
    pub sign: Sign,
    holds: fn(Ordering) -> bool,
}

impl Comparison {
    pub(super) fn of(op: OpRef<'_>) -> Self {
        let name = enums::ICMP.keyword(enums::ICMP.of(op, key::PREDICATE)).unwrap_or_default();
        let holds = match name.trim_start_matches(['s', 'u']) {
            "eq" => Ordering::is_eq,
            "ne" => Ordering::is_ne,
            "lt" => Ordering::is_lt,
            "le" => Ordering::is_le,
            "gt" => Ordering::is_gt,
            _ => Ordering::is_ge,
        };
        Self { sign: if name.starts_with('s') { Signed } else { Unsigned }, holds }
    }

    pub(super) fn holds(self, ordering: Ordering) -> bool {
        (self.holds)(ordering)
    }
}

fn comparison(op: Scalar<'_>, args: &[Int]) -> Lane {
    let comparison = Comparison::of(*op);
    let holds = comparison.holds(bits::compare(&args[0], &args[1], comparison.sign));
    let is_poison = op.flags().contains(Flags::SAMESIGN) && args[0].is_negative() != args[1].is_negative();
    (!is_poison).then(|| Int::new(1, holds.into()))
}
