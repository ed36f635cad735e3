//! Floating-point operations on one lane of constants, in the default rounding mode.
//!
//! What a target does with a NaN's payload or with a subnormal number is its own affair, so an operation that takes or
//! gives one is left for it.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Status};

use super::{Like, Scalar};
use crate::analysis::bits::{self, Sign};
use crate::analysis::{self, Lane};
use crate::dialects::llvm::enums;
use crate::dialects::llvm::key;
use crate::ir::{Flags, FloatKind, Int, Opcode, Type};
use crate::pass::Folded;

/// Calls a function that is generic over the float format, or else returns `None`.
macro_rules! in_format {
    ($kind:expr, $function:ident($($arg:expr),*)) => {
        match $kind? {
            FloatKind::F16 => $function::<Half>($($arg),*),
            FloatKind::BF16 => $function::<BFloat>($($arg),*),
            FloatKind::F32 => $function::<Single>($($arg),*),
            FloatKind::F64 => $function::<Double>($($arg),*),
            FloatKind::F80 => $function::<X87DoubleExtended>($($arg),*),
            FloatKind::F128 => $function::<Quad>($($arg),*),
            _ => None,
        }
    };
}

/// Computes a lane of an op's result from that lane of each operand, or declines to.
type Evaluator = fn(Scalar<'_>, &[Int]) -> Option<Lane>;

pub(super) fn evaluator(opcode: Opcode) -> Option<Evaluator> {
    Some(match opcode {
        Opcode::FAdd | Opcode::FSub | Opcode::FMul | Opcode::FDiv | Opcode::FRem | Opcode::FNeg => {
            |op, args| in_format!(kind(op, op.result_type()), arithmetic(op, args))
        }
        Opcode::Maximum | Opcode::Minimum | Opcode::MaxNum | Opcode::MinNum => extremum,
        Opcode::FCmp => comparison,
        Opcode::FpExt | Opcode::FpTrunc => {
            |op, args| in_format!(kind(op, op.result_type()), from_quad(op, operand(op, &args[0])?))
        }
        Opcode::SiToFp | Opcode::UiToFp => |op, args| in_format!(kind(op, op.result_type()), from_int(op, &args[0])),
        Opcode::FpToSi | Opcode::FpToUi => to_int,
        _ => return None,
    })
}

fn kind(op: Scalar<'_>, ty: Type) -> Option<FloatKind> {
    op.context().float_kind(op.context().scalar_type(ty))
}

fn to_u128(bits: &Int) -> u128 {
    bits.words().iter().take(2).rev().fold(0, |wide, &word| wide << 64 | u128::from(word))
}

fn from_u128(width: u32, bits: u128) -> Int {
    Int::from_bytes(width, &bits.to_le_bytes())
}

fn read<F: Float>(bits: &Int) -> Option<F> {
    Some(F::from_bits(to_u128(bits))).filter(|value| !value.is_denormal())
}

fn to_quad<F: FloatConvert<Quad>>(bits: &Int) -> Option<Quad> {
    Some(read::<F>(bits)?.convert(&mut false).value)
}

/// An operand in the widest format, which holds every other exactly.
fn operand(op: Scalar<'_>, bits: &Int) -> Option<Quad> {
    in_format!(kind(op, op.operand_type(0)), to_quad(bits))
}

fn is_forbidden<F: Float>(op: Scalar<'_>, value: F) -> bool {
    (op.flags().contains(Flags::NNAN) && value.is_nan()) || (op.flags().contains(Flags::NINF) && value.is_infinite())
}

fn write<F: Float>(op: Scalar<'_>, value: F) -> Option<Lane> {
    if is_forbidden(op, value) {
        return Some(None);
    }
    (!value.is_nan() && !value.is_denormal()).then(|| Some(from_u128(op.width, value.to_bits())))
}

fn arithmetic<F: Float>(op: Scalar<'_>, args: &[Int]) -> Option<Lane> {
    let (lhs, rhs) = (read::<F>(args.first()?)?, read::<F>(args.last()?)?);
    if is_forbidden(op, lhs) || is_forbidden(op, rhs) {
        return Some(None);
    }
    let result = match op.opcode() {
        Opcode::FAdd => (lhs + rhs).value,
        Opcode::FSub => (lhs - rhs).value,
        Opcode::FMul => (lhs * rhs).value,
        Opcode::FDiv => (lhs / rhs).value,
        Opcode::FRem => lhs.c_fmod(rhs).value,
        _ => -lhs,
    };
    write(op, result)
}

/// The four differ only in what they make of NaNs and of zeros with two signs.
fn extremum(op: Scalar<'_>, args: &[Int]) -> Option<Lane> {
    let ordering = operand(op, &args[0])?.partial_cmp(&operand(op, &args[1])?)?;
    let wants_greater = matches!(op.opcode(), Opcode::Maximum | Opcode::MaxNum);
    (ordering.is_ne() || args[0] == args[1]).then(|| Some(args[usize::from(ordering.is_gt() != wants_greater)].clone()))
}

/// `x + -0.0`, `x - 0.0`, `x * 1.0` and `x / 1.0`, which may leave even a NaN as it is.
pub(super) fn identity(op: Like<'_>) -> Option<Folded> {
    let &[lhs, rhs] = op.operands() else { return None };
    let is_neutral = |value| {
        let lane = Scalar { op: *op, opcode: op.opcode(), width: 0 };
        let Some(number) = analysis::scalar(op.body(), value).and_then(|bits| operand(lane, &bits)) else {
            return false;
        };
        match op.opcode() {
            Opcode::FAdd => number.is_neg_zero(),
            Opcode::FSub => number.is_pos_zero(),
            _ => number == Quad::from_u128(1).value,
        }
    };
    let commutes = matches!(op.opcode(), Opcode::FAdd | Opcode::FMul);
    if is_neutral(rhs) { Some(lhs.into()) } else { (commutes && is_neutral(lhs)).then(|| rhs.into()) }
}

fn comparison(op: Scalar<'_>, args: &[Int]) -> Option<Lane> {
    let (lhs, rhs) = (operand(op, &args[0])?, operand(op, &args[1])?);
    let name = enums::FCMP.keyword(enums::FCMP.of(*op, key::PREDICATE))?;
    let holds = match (name, lhs.partial_cmp(&rhs)) {
        ("_true" | "_false", _) => name == "_true",
        (_, None) => name.starts_with('u'),
        (_, Some(Ordering::Less)) => matches!(&name[1..], "lt" | "le" | "ne" | "rd"),
        (_, Some(Ordering::Equal)) => matches!(&name[1..], "eq" | "le" | "ge" | "rd"),
        (_, Some(Ordering::Greater)) => matches!(&name[1..], "gt" | "ge" | "ne" | "rd"),
    };
    Some((!is_forbidden(op, lhs) && !is_forbidden(op, rhs)).then(|| Int::new(1, holds.into())))
}

fn from_quad<F: Float>(op: Scalar<'_>, value: Quad) -> Option<Lane>
where
    Quad: FloatConvert<F>,
{
    write::<F>(op, value.convert(&mut false).value)
}

fn from_int<F: Float>(op: Scalar<'_>, value: &Int) -> Option<Lane> {
    if op.flags().contains(Flags::NNEG) && value.is_negative() {
        return Some(None);
    }
    let is_negative = op.opcode() == Opcode::SiToFp && value.is_negative();
    let mut magnitude = value.to_awi();
    magnitude.neg_(is_negative);
    // The top 128 bits round like the whole number, once their last bit says whether anything follows.
    let dropped = magnitude.sig().saturating_sub(128);
    let is_inexact = magnitude.tz() < dropped;
    magnitude.lshr_(dropped)?;
    let rounded = F::from_u128(magnitude.to_u128() | u128::from(is_inexact)).value.scalbn(dropped as i32);
    write(op, if is_negative { -rounded } else { rounded })
}

fn to_int(op: Scalar<'_>, args: &[Int]) -> Option<Lane> {
    let (value, width) = (operand(op, &args[0])?, op.width);
    if !value.is_finite() {
        return Some(None);
    }
    // Above 2^127 a float's low bits are all zero, so it is a smaller integer shifted left.
    let shift = value.ilogb().saturating_sub(127).max(0);
    let magnitude = value.abs().scalbn(-shift).to_u128(128);
    if magnitude.status.contains(Status::INVALID_OP) {
        return None;
    }
    let exact = bits::changed(&from_u128(width.max(shift as u32 + 128) + 1, magnitude.value), |bits| {
        bits.shl_(shift as usize).map(|()| bits.neg_(value.is_negative()))
    });
    let sign = if op.opcode() == Opcode::FpToSi { Sign::Signed } else { Sign::Unsigned };
    Some(bits::fits(&exact, width, sign).then(|| bits::resize(&exact, width, sign)))
}
