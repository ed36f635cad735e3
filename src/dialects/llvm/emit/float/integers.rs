//! Between floats and integers of any width.

use super::FloatCast;
use crate::convert::{Attempt, Rewriter};
use crate::dialects::llvm::{Predicate, Sign};
use crate::ir::float::Format;
use crate::ir::{FloatKind, Opcode, Type, Value};

/// Most code generators convert no wider integer than this.
const WIDEST: u32 = 128;

/// The format of a float type whose bits are just its sign, exponent and fraction.
fn plain_format(r: &Rewriter<'_>, ty: Type) -> Option<Format> {
    r.cx.float_kind(r.cx.scalar_type(ty)).filter(|&kind| kind != FloatKind::F80).and_then(Format::of)
}

impl Rewriter<'_> {
    /// The float that is nearest to an integer.
    pub fn int_to_float(&mut self, value: Value, sign: Sign, to: FloatKind) -> Attempt<Value> {
        const SINGLE_PRECISION: u32 = 24;
        // LLVM goes to bf16 by way of f32, and so rounds twice.
        if to.is_llvm() && to != FloatKind::BF16 {
            return Ok(self.int_to_native(value, sign, to));
        }
        let is_exact = self.width(self.type_of(value)) <= SINGLE_PRECISION;
        let exact = if is_exact { value } else { self.round_to_odd(value, sign, SINGLE_PRECISION).0 };
        let single = self.int_to_native(exact, sign, FloatKind::F32);
        self.convert_float(single, FloatCast::new(FloatKind::F32, to))
    }

    fn int_to_native(&mut self, value: Value, sign: Sign, to: FloatKind) -> Value {
        let (opcode, shift) = match sign {
            Sign::Signed => (Opcode::SiToFp, Opcode::AShr),
            Sign::Unsigned => (Opcode::UiToFp, Opcode::LShr),
        };
        let (ints, floats) = (self.type_of(value), self.float_like(value, to));
        let Some(format) = plain_format(self, floats).filter(|_| self.width(ints) > WIDEST) else {
            return self.cast(opcode, value, floats);
        };
        let (rounded, dropped) = self.round_to_odd(value, sign, WIDEST - 1);
        let (high, narrow) =
            (self.op(shift, rounded, dropped), self.cx.with_scalar_type(ints, self.cx.int_type(WIDEST)));
        let high = self.cast(Opcode::Trunc, high, narrow);
        let unscaled = self.cast(opcode, high, floats);

        // A power of two that is too large becomes infinity.
        let field = self.op_with(Opcode::Add, dropped, format.bias);
        let field = self.op_with(Opcode::UMin, field, (1 << format.exponent_bits) - 1);
        let field = self.resize(field, self.cx.with_scalar_type(ints, self.cx.int_type(to.width())), Sign::Unsigned);
        let power = self.op_with(Opcode::Shl, field, format.fraction_bits);
        let power = self.cast(Opcode::Bitcast, power, floats);
        self.op(Opcode::FMul, unscaled, power)
    }

    /// Clears all but the first `precision` significant bits, and sets the last of those if any other was set. That
    /// leaves the number on the same side of every value and midpoint of a less precise format. Also gives how many
    /// bits were cleared.
    fn round_to_odd(&mut self, value: Value, sign: Sign, precision: u32) -> (Value, Value) {
        let ty = self.type_of(value);
        let mut significant = value;
        if sign == Sign::Signed {
            let sign_copies = self.op_with(Opcode::AShr, value, i64::from(self.width(ty)) - 1);
            significant = self.op(Opcode::Xor, value, sign_copies);
        }
        let (spare, zeros) = (self.splat(ty, (self.width(ty) - precision).into()), self.leading_zeros(significant));
        let (dropped, ones) = (self.op(Opcode::USubSat, spare, zeros), self.splat(ty, -1));
        let kept = self.op(Opcode::Shl, ones, dropped);
        let low = self.op(Opcode::Xor, kept, ones);
        let lost = self.op(Opcode::And, value, low);
        let carry = self.op(Opcode::Add, lost, low);
        let marked = self.op(Opcode::Or, value, carry);
        (self.op(Opcode::And, marked, kept), dropped)
    }

    /// A float of a type that LLVM has, rounded toward zero, as an integer of type `ty`.
    pub fn float_to_int(&mut self, value: Value, sign: Sign, ty: Type) -> Value {
        let opcode = if sign == Sign::Signed { Opcode::FpToSi } else { Opcode::FpToUi };
        let Some(format) = plain_format(self, self.type_of(value)).filter(|_| self.width(ty) > WIDEST) else {
            return self.cast(opcode, value, ty);
        };
        let narrow = self.cx.with_scalar_type(ty, self.cx.int_type(WIDEST));
        let small = self.cast(Opcode::FpToSi, value, narrow);
        let small = self.cast(Opcode::SExt, small, ty);

        // A number too large for that is whole, so it is its significand moved to the left.
        let bits = self.float_bits(value);
        let (is_negative, bits) = (self.compare(Predicate::Slt, bits, 0), self.cast(Opcode::ZExt, bits, ty));
        let magnitude = self.op_with_bits(Opcode::And, bits, format.sign() - 1);
        let field = self.op_with(Opcode::LShr, magnitude, format.fraction_bits);
        let fraction = self.op_with_bits(Opcode::And, bits, format.unit() - 1);
        let significand = self.op_with_bits(Opcode::Or, fraction, format.unit());
        let distance = self.op_with(Opcode::Sub, field, format.bias + format.fraction_bits);
        let (large, zero) = (self.op(Opcode::Shl, significand, distance), self.splat(ty, 0));
        let negated = self.op(Opcode::Sub, zero, large);
        let large = self.select(is_negative, negated, large);
        let is_small = self.compare(Predicate::Ult, field, format.bias + i64::from(WIDEST) - 1);
        self.select(is_small, small, large)
    }
}
