//! The ops of the arith dialect that take or give floats, on scalars or on vectors of one dimension.

use crate::convert::{Attempt, Old, Rewriter};
use crate::dialects::arith::key;
use crate::dialects::arith::ops::ROUNDING;
use crate::dialects::llvm::{FloatCast, Predicate, Rounding, Sign};
use crate::ir::{FloatKind, Opcode, Type, TypeData, Value};

/// In the order of [`ROUNDING`].
const MODES: [Rounding; 5] =
    [Rounding::NearestEven, Rounding::Downward, Rounding::Upward, Rounding::TowardZero, Rounding::NearestAway];

const SCALE_BIAS: i64 = 127;
const SCALE_NAN: i64 = 0xFF;

fn kind_of(r: &Rewriter<'_>, ty: Type) -> FloatKind {
    r.cx.float_kind(r.cx.scalar_type(ty)).expect("the verifier requires a float")
}

fn conversion(r: &Rewriter<'_>, old: &Old) -> FloatCast {
    let mode = r.cx.entry(old.attrs, key::ROUNDINGMODE).and_then(|mode| ROUNDING.read(r.cx, mode));
    let plain = FloatCast::new(kind_of(r, old.operand_types[0]), kind_of(r, old.result_types[0]));
    FloatCast { rounding: MODES[mode.unwrap_or(0) as usize], flags: old.flags, ..plain }
}

/// `extf` and `truncf`.
pub(super) fn convert(r: &mut Rewriter<'_>, old: &Old, value: Value) -> Attempt<Value> {
    r.convert_float(value, conversion(r, old))
}

pub(super) fn from_int(r: &mut Rewriter<'_>, old: &Old, value: Value, sign: Sign) -> Attempt<Value> {
    r.int_to_float(value, sign, kind_of(r, old.result_types[0]))
}

/// An op that LLVM has as `opcode`, though perhaps only for a wider format.
pub(super) fn compute(r: &mut Rewriter<'_>, old: &Old, opcode: Opcode, operands: &[Value], ty: Type) -> Attempt<Value> {
    let kind = kind_of(r, old.operand_types[0]);
    if opcode == Opcode::FNeg && kind.is_llvm() {
        return Ok(r.value(old.renamed(opcode).operands(operands), ty));
    }
    let widened = r.widened(kind, operands)?;
    let wide_type = r.type_of(widened[0]);
    let result = match opcode {
        Opcode::FCmp => return Ok(r.value(old.renamed(opcode).operands(&widened), ty)),
        Opcode::FpToSi => return Ok(r.float_to_int(widened[0], Sign::Signed, ty)),
        Opcode::FpToUi => return Ok(r.float_to_int(widened[0], Sign::Unsigned, ty)),
        Opcode::Maximum | Opcode::Minimum | Opcode::MaxNum | Opcode::MinNum => {
            r.float_extreme(opcode, widened[0], widened[1], old.flags)
        }
        _ => r.value(old.renamed(opcode).operands(&widened), wide_type),
    };
    r.narrowed(kind, result)
}

/// The product is exact in `f32` or anything wider, unless the result is too small or too large as well.
pub(super) fn scale_up(r: &mut Rewriter<'_>, old: &Old, value: Value, scale: Value) -> Attempt<Value> {
    let FloatCast { from, to, .. } = conversion(r, old);
    let working = if to.width() > 32 { to } else { FloatKind::F32 };
    let value = r.convert_float(value, FloatCast::new(from, working))?;
    let scale = scale_byte(r, old, scale)?;
    let factor = r.convert_float(scale, FloatCast::new(FloatKind::F8E8M0FNU, working))?;
    let product = r.binary(Opcode::FMul, value, factor, old.flags);
    r.convert_float(product, FloatCast::new(working, to))
}

/// A division could overflow or round, so the scale goes into the exponent as the number is narrowed.
pub(super) fn scale_down(r: &mut Rewriter<'_>, old: &Old, value: Value, scale: Value) -> Attempt<Value> {
    let conversion = conversion(r, old);
    let working = if conversion.from.width() > 32 { conversion.from } else { FloatKind::F32 };
    let value = r.convert_float(value, FloatCast::new(conversion.from, working))?;
    let byte = scale_byte(r, old, scale)?;

    let bits = r.float_bits(value);
    let (floats, ints) = (r.type_of(value), r.type_of(bits));
    let (is_nan, all_ones) = (r.compare(Predicate::Eq, byte, SCALE_NAN), r.splat(ints, -1));
    let nan = r.cast(Opcode::Bitcast, all_ones, floats);
    let value = r.select(is_nan, nan, value);

    let words = r.cx.with_scalar_type(ints, Type::I32);
    let biased = r.cast(Opcode::ZExt, byte, words);
    let scale = Some(r.op_with(Opcode::Sub, biased, SCALE_BIAS));
    r.convert_float(value, FloatCast { from: working, scale, ..conversion })
}

/// A scale as an `f8E8M0FNU`. Of any other type only the exponent counts.
fn scale_byte(r: &mut Rewriter<'_>, old: &Old, scale: Value) -> Attempt<Value> {
    let plain = FloatCast::new(kind_of(r, old.operand_types[1]), FloatKind::F8E8M0FNU);
    r.convert_float(scale, FloatCast { rounding: Rounding::TowardZero, ..plain })
}

/// Whether an op's first operand is made of floats.
pub(super) fn takes_floats(r: &Rewriter<'_>, old: &Old) -> bool {
    matches!(r.cx.type_data(r.cx.scalar_type(old.operand_types[0])), TypeData::Float(_))
}
