//! Rounding a float to a narrower format with integer ops, which are exact in every mode and on every CPU.
//!
//! LLVM's constrained intrinsics cannot do this: their mode only states what the hardware is set to.

use super::Rounding;
use crate::convert::Rewriter;
use crate::dialects::llvm::{Predicate, Sign};
use crate::ir::float::{Format, Specials};
use crate::ir::{Opcode, Value};

/// A float in pieces. Each is an integer, or a vector of them, as wide as the float.
struct Pieces {
    format: Format,
    is_negative: Value,
    /// The bits without the sign.
    magnitude: Value,
    /// With its leading bit.
    significand: Value,
    /// With the format's bias.
    exponent: Value,
}

/// The encoding in `to`, still as wide as `bits`, of the float that `bits` encodes, divided by two to the `scale`.
pub(super) fn round(
    r: &mut Rewriter<'_>,
    bits: Value,
    (from, to): (Format, Format),
    rounding: Rounding,
    scale: Option<Value>,
) -> Value {
    let mut source = Pieces::of(r, bits, from);
    if scale.is_some() || to.is_scale() {
        source.normalize(r);
    }
    if let Some(scale) = scale {
        let ty = r.type_of(bits);
        let scale = r.resize(scale, ty, Sign::Signed);
        source.exponent = r.op(Opcode::Sub, source.exponent, scale);
    }
    let unbounded = source.rounded(r, to, rounding);
    let finite = source.bounded(r, unbounded, to, rounding);
    let magnitude = source.with_specials(r, finite, to);
    source.with_sign(r, magnitude, to)
}

/// The same to the nearest, for formats with the same exponents, where a carry out of the fraction does the rest.
pub(super) fn drop_low_bits(r: &mut Rewriter<'_>, bits: Value, (from, to): (Format, Format)) -> Value {
    let dropped = from.fraction_bits - to.fraction_bits;
    let high = r.op_with(Opcode::LShr, bits, dropped);
    let is_odd = r.op_with(Opcode::And, high, 1);
    let increment = r.op_with(Opcode::Add, is_odd, (1 << (dropped - 1)) - 1);
    let sum = r.op(Opcode::Add, bits, increment);
    let nearest = r.op_with(Opcode::LShr, sum, dropped);
    let magnitude = r.op_with_bits(Opcode::And, bits, from.sign() - 1);
    let is_nan = r.compare_bits(Predicate::Ugt, magnitude, from.overflow());
    let quiet = r.op_with_bits(Opcode::Or, high, to.unit() / 2);
    r.select(is_nan, quiet, nearest)
}

impl Pieces {
    fn of(r: &mut Rewriter<'_>, bits: Value, format: Format) -> Self {
        let is_negative = r.compare(Predicate::Slt, bits, 0);
        let magnitude = r.op_with_bits(Opcode::And, bits, format.sign() - 1);
        let field = r.op_with(Opcode::LShr, magnitude, format.fraction_bits);
        let fraction = r.op_with_bits(Opcode::And, bits, format.unit() - 1);
        let normal = r.op_with_bits(Opcode::Or, fraction, format.unit());
        let is_subnormal = r.compare(Predicate::Eq, field, 0);
        let significand = r.select(is_subnormal, fraction, normal);
        Self { format, is_negative, magnitude, significand, exponent: r.op_with(Opcode::UMax, field, 1) }
    }

    /// Gives a subnormal number its leading bit, since it may be a normal one in the result.
    fn normalize(&mut self, r: &mut Rewriter<'_>) {
        const FAR_BELOW_ANY: i64 = -(1 << 20);
        let zeros = r.leading_zeros(self.significand);
        let distance = r.op_with(Opcode::Sub, zeros, self.format.exponent_bits);
        self.significand = r.op(Opcode::Shl, self.significand, distance);
        let exponent = r.op(Opcode::Sub, self.exponent, distance);
        let (is_zero, ty) = (r.compare(Predicate::Eq, self.magnitude, 0), r.type_of(exponent));
        let lowest = r.splat(ty, FAR_BELOW_ANY);
        self.exponent = r.select(is_zero, lowest, exponent);
    }

    /// The magnitude in `to`, as if that had more exponents at the top.
    fn rounded(&self, r: &mut Rewriter<'_>, to: Format, rounding: Rounding) -> Value {
        let (from, ty) = (self.format, r.type_of(self.magnitude));
        // A scale has no subnormals, so its fields count from one further down.
        let own_field = i64::from(to.is_scale());
        let above_lowest = r.op_with(Opcode::Add, self.exponent, to.bias + own_field - from.bias - 1);
        let below_lowest = r.op_with(Opcode::SMin, above_lowest, 0);
        let usual = r.splat(ty, from.fraction_bits - to.fraction_bits);
        let dropped = r.op(Opcode::Sub, usual, below_lowest);
        // From here on the whole significand is less than half of the last place.
        let dropped = r.op_with(Opcode::SMin, dropped, from.fraction_bits + 2);

        let increment = self.increment(r, dropped, rounding);
        let sum = r.op(Opcode::Add, self.significand, increment);
        let kept = r.op(Opcode::LShr, sum, dropped);

        // The leading bit, and any carry into it, add themselves to the exponent.
        let field = r.op_with(Opcode::SMax, above_lowest, 0);
        let field = r.op_with(Opcode::SMin, field, 1 << to.exponent_bits);
        let field = r.op_with(Opcode::Shl, field, to.fraction_bits);
        let magnitude = r.op(Opcode::Add, field, kept);
        if to.is_scale() { r.op_with(Opcode::USubSat, magnitude, own_field) } else { magnitude }
    }

    /// What to add to the significand so that dropping its low bits rounds it.
    fn increment(&self, r: &mut Rewriter<'_>, dropped: Value, rounding: Rounding) -> Value {
        let ty = r.type_of(dropped);
        let (zero, one) = (r.splat(ty, 0), r.splat(ty, 1));
        if rounding == Rounding::TowardZero {
            return zero;
        }
        let last_place = r.op(Opcode::Shl, one, dropped);
        if let Rounding::Upward | Rounding::Downward = rounding {
            let nearly_one = r.op(Opcode::Sub, last_place, one);
            return self.by_direction(r, rounding, nearly_one, zero);
        }
        let half = r.op(Opcode::LShr, last_place, one);
        if rounding == Rounding::NearestAway {
            return half;
        }
        let kept = r.op(Opcode::LShr, self.significand, dropped);
        let is_odd = r.op(Opcode::And, kept, one);
        let nearly_half = r.op(Opcode::Sub, half, one);
        r.op(Opcode::Add, nearly_half, is_odd)
    }

    /// `outward` where the mode may make the magnitude larger, and `inward` where it never does.
    fn by_direction(&self, r: &mut Rewriter<'_>, rounding: Rounding, outward: Value, inward: Value) -> Value {
        match rounding {
            Rounding::NearestEven | Rounding::NearestAway => outward,
            Rounding::TowardZero => inward,
            Rounding::Upward => r.select(self.is_negative, inward, outward),
            Rounding::Downward => r.select(self.is_negative, outward, inward),
        }
    }

    fn bounded(&self, r: &mut Rewriter<'_>, magnitude: Value, to: Format, rounding: Rounding) -> Value {
        let ty = r.type_of(magnitude);
        let (overflow, largest) = (r.splat_bits(ty, to.overflow()), r.splat_bits(ty, to.largest()));
        let limit = self.by_direction(r, rounding, overflow, largest);
        r.op(Opcode::UMin, magnitude, limit)
    }

    fn with_specials(&self, r: &mut Rewriter<'_>, finite: Value, to: Format) -> Value {
        let (from, ty) = (self.format, r.type_of(finite));
        let mut special = r.splat_bits(ty, to.overflow());
        if to.specials == Specials::Ieee {
            let payload = r.op_with(Opcode::LShr, self.magnitude, from.fraction_bits - to.fraction_bits);
            let payload = r.op_with_bits(Opcode::And, payload, to.unit() - 1);
            let nan = r.op_with_bits(Opcode::Or, payload, to.overflow() | (to.unit() / 2));
            let is_nan = r.compare_bits(Predicate::Ugt, self.magnitude, from.overflow());
            special = r.select(is_nan, nan, special);
        }
        let is_special = r.compare_bits(Predicate::Ugt, self.magnitude, from.largest());
        r.select(is_special, special, finite)
    }

    fn with_sign(&self, r: &mut Rewriter<'_>, magnitude: Value, to: Format) -> Value {
        if to.is_scale() {
            return magnitude;
        }
        let mut has_sign = self.is_negative;
        if to.specials == Specials::NegativeZero {
            let is_not_zero = r.compare(Predicate::Ne, magnitude, 0);
            has_sign = r.op(Opcode::And, has_sign, is_not_zero);
        }
        let negative = r.op_with_bits(Opcode::Or, magnitude, to.sign());
        r.select(has_sign, negative, magnitude)
    }
}
