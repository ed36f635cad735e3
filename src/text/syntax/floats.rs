//! Exact conversion between decimal text and the bits of floating-point numbers.

use rustc_apfloat::ieee::{self, IeeeFloat, Semantics};
use rustc_apfloat::{Float, FloatConvert, ppc};

use crate::ir::FloatKind;
use crate::ir::float::{Format, Specials};

struct Tf32;

impl Semantics for Tf32 {
    const BITS: usize = 19;
    const EXP_BITS: usize = 8;
}

/// The bits of the number nearest to `text`.
pub(in crate::text) fn from_decimal(kind: FloatKind, text: &str) -> Option<u128> {
    fn exactly<F: Float>(text: &str) -> Option<u128> {
        text.parse::<F>().ok().map(F::to_bits)
    }
    match kind {
        FloatKind::F32 => text.parse::<f32>().ok().map(|value| value.to_bits().into()),
        FloatKind::F64 => text.parse::<f64>().ok().map(|value| value.to_bits().into()),
        FloatKind::F16 => exactly::<ieee::Half>(text),
        FloatKind::BF16 => exactly::<ieee::BFloat>(text),
        FloatKind::F80 => exactly::<ieee::X87DoubleExtended>(text),
        FloatKind::F128 => exactly::<ieee::Quad>(text),
        FloatKind::PpcF128 => exactly::<ppc::DoubleDouble>(text),
        FloatKind::TF32 => exactly::<IeeeFloat<Tf32>>(text),
        _ => Some(Tiny::of(kind)?.nearest(text.parse().ok()?).into()),
    }
}

/// Decimal text that gives these bits back, also when read through an `f64` as MLIR does. `None` calls for hexadecimal.
pub(in crate::text) fn to_decimal(kind: FloatKind, bits: u128) -> Option<String> {
    fn widen<F: Float + FloatConvert<ieee::Double>>(bits: u128) -> f64 {
        f64::from_bits(F::from_bits(bits).convert(&mut false).value.to_bits() as u64)
    }
    let value = match kind {
        FloatKind::F16 => widen::<ieee::Half>(bits),
        FloatKind::BF16 => widen::<ieee::BFloat>(bits),
        FloatKind::TF32 => widen::<IeeeFloat<Tf32>>(bits),
        FloatKind::F32 => f32::from_bits(bits as u32).into(),
        FloatKind::F64 => f64::from_bits(bits as u64),
        _ => Tiny::of(kind)?.value(bits as u32)?,
    };
    let short = scientific(value, 6)?;
    let reads_back = match kind {
        FloatKind::F32 => short.parse() == Ok(value as f32) && short.parse().map(|v: f64| v as f32) == Ok(value as f32),
        FloatKind::F64 => short.parse() == Ok(value),
        _ => true,
    };
    match kind {
        _ if reads_back => Some(short),
        FloatKind::F32 => scientific(value, 8),
        _ => Some(format!("{value:?}")),
    }
}

/// Like C's `%e`; `None` for an infinity or a NaN.
fn scientific(value: f64, decimals: usize) -> Option<String> {
    let text = format!("{value:.decimals$e}");
    let (digits, exponent) = text.split_once('e')?;
    Some(format!("{digits}e{:+03}", exponent.parse::<i32>().ok()?))
}

/// A format of at most eight bits, which has few enough values to try them all.
struct Tiny {
    exponent_bits: u32,
    fraction_bits: u32,
    bias: i32,
    specials: Specials,
}

impl Tiny {
    fn of(kind: FloatKind) -> Option<Self> {
        let Format { exponent_bits, fraction_bits, bias, specials } = Format::of(kind).filter(|_| kind.width() <= 8)?;
        Some(Self {
            exponent_bits: exponent_bits as u32,
            fraction_bits: fraction_bits as u32,
            bias: bias as i32,
            specials,
        })
    }

    fn sign(&self) -> u32 {
        1 << (self.exponent_bits + self.fraction_bits)
    }

    /// The pattern after the largest finite one.
    fn overflow(&self) -> u32 {
        match self.specials {
            Specials::Ieee => self.sign() - (1 << self.fraction_bits),
            Specials::AllOnes => self.sign() - 1,
            Specials::NegativeZero | Specials::None => self.sign(),
        }
    }

    /// The value of a pattern without its sign, as if there were no infinity or NaN.
    fn magnitude(&self, bits: u32) -> f64 {
        let one = 1 << self.fraction_bits;
        let (exponent, significand) = match bits / one {
            0 if self.fraction_bits > 0 => (1, bits),
            exponent => (exponent as i32, one + bits % one),
        };
        f64::from(significand) * 2f64.powi(exponent - self.bias - self.fraction_bits as i32)
    }

    fn value(&self, bits: u32) -> Option<f64> {
        let unsigned = bits % self.sign();
        let is_nan = self.specials == Specials::NegativeZero && bits == self.sign();
        let sign = if bits == unsigned { 1.0 } else { -1.0 };
        (unsigned < self.overflow() && !is_nan).then(|| sign * self.magnitude(unsigned))
    }

    fn nearest(&self, value: f64) -> u32 {
        let rounds_past = |&bits: &u32| {
            let halfway = self.magnitude(bits).midpoint(self.magnitude(bits + 1));
            value.abs() > halfway || value.abs() == halfway && bits % 2 == 1
        };
        let last = self.overflow() - u32::from(self.specials == Specials::None);
        let bits = (0..last).take_while(rounds_past).count() as u32;
        let has_sign = self.fraction_bits > 0 && (bits != 0 || self.specials != Specials::NegativeZero);
        if value.is_sign_negative() && has_sign { bits | self.sign() } else { bits }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_narrow_pattern_reads_back() {
        for &kind in FloatKind::ALL.iter().filter(|kind| kind.width() <= 16) {
            for bits in (0..1 << kind.width()).step_by(if kind.width() > 8 { 37 } else { 1 }) {
                if let Some(text) = to_decimal(kind, bits) {
                    assert_eq!(from_decimal(kind, &text), Some(bits), "{text} : {kind:?}");
                }
            }
        }
    }

    #[test]
    fn tiny_formats_round_to_even_and_overflow_their_own_way() {
        assert_eq!(from_decimal(FloatKind::F8E4M3FN, "448.0"), Some(0x7E));
        assert_eq!(from_decimal(FloatKind::F8E4M3FN, "1.0625"), Some(0x38));
        assert_eq!(from_decimal(FloatKind::F8E5M2, "-1.0e9"), Some(0xFC));
        assert_eq!(from_decimal(FloatKind::F4E2M1FN, "100.0"), Some(0x7));
    }
}
