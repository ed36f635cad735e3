//! Reading the formats that LLVM lacks. An `f32` holds each of their values exactly.

use crate::convert::Rewriter;
use crate::dialects::llvm::Predicate;
use crate::ir::float::{Format, Specials};
use crate::ir::{Opcode, Type, Value};

const FRACTION_BITS: i64 = 23;
const BIAS: i64 = 127;
const SIGN_POSITION: i64 = 31;
const INFINITY: i64 = 0x7F80_0000;
const NAN: i64 = 0x7FC0_0000;

/// The `f32` that the integer `encoded` stands for.
pub(super) fn to_single(r: &mut Rewriter<'_>, encoded: Value, format: Format) -> Value {
    let ty = r.type_of(encoded);
    let (ints, floats) = (r.cx.with_scalar_type(ty, Type::I32), r.cx.with_scalar_type(ty, Type::F32));
    let bits = r.cast(Opcode::ZExt, encoded, ints);
    let single = if format.is_scale() {
        scale(r, bits, format)
    } else if format.bias == BIAS {
        r.op_with(Opcode::Shl, bits, FRACTION_BITS - format.fraction_bits)
    } else {
        number(r, bits, format, floats)
    };
    r.cast(Opcode::Bitcast, single, floats)
}

/// The exponent is that of an `f32`, except that the smallest scale is subnormal there.
fn scale(r: &mut Rewriter<'_>, bits: Value, format: Format) -> Value {
    let ty = r.type_of(bits);
    let normal = r.op_with(Opcode::Shl, bits, FRACTION_BITS);
    let finite = r.op_with(Opcode::UMax, normal, 1 << (FRACTION_BITS - 1));
    let (is_nan, nan) = (r.compare_bits(Predicate::Eq, bits, format.overflow()), r.splat(ty, NAN));
    r.select(is_nan, nan, finite)
}

fn number(r: &mut Rewriter<'_>, bits: Value, format: Format, floats: Type) -> Value {
    let ty = r.type_of(bits);
    let magnitude = r.op_with_bits(Opcode::And, bits, format.sign() - 1);
    let aligned = r.op_with(Opcode::Shl, magnitude, FRACTION_BITS - format.fraction_bits);
    let normal = r.op_with(Opcode::Add, aligned, (BIAS - format.bias) << FRACTION_BITS);

    // A subnormal number counts steps of the smallest one.
    let smallest = r.splat(ty, (BIAS + 1 - format.bias - format.fraction_bits) << FRACTION_BITS);
    let (steps, smallest) = (r.cast(Opcode::SiToFp, magnitude, floats), r.cast(Opcode::Bitcast, smallest, floats));
    let subnormal = r.op(Opcode::FMul, steps, smallest);
    let subnormal = r.cast(Opcode::Bitcast, subnormal, ty);
    let is_subnormal = r.compare_bits(Predicate::Ult, magnitude, format.unit());
    let mut single = r.select(is_subnormal, subnormal, normal);

    if format.specials != Specials::None {
        let (tested, special) = match format.specials {
            Specials::Ieee => (magnitude, r.op_with(Opcode::Or, aligned, INFINITY)),
            Specials::NegativeZero => (bits, r.splat(ty, NAN)),
            _ => (magnitude, r.splat(ty, NAN)),
        };
        let predicate = if format.specials == Specials::Ieee { Predicate::Uge } else { Predicate::Eq };
        let is_special = r.compare_bits(predicate, tested, format.overflow());
        single = r.select(is_special, special, single);
    }
    let sign = r.op_with_bits(Opcode::And, bits, format.sign());
    let sign = r.op_with(Opcode::Shl, sign, SIGN_POSITION - format.sign_position());
    r.op(Opcode::Or, single, sign)
}
