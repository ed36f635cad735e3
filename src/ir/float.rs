//! How the floating-point types are encoded.

use super::FloatKind;

/// What a format does about infinity and NaN.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Specials {
    Ieee,
    /// There is no infinity, and all ones is the NaN.
    AllOnes,
    /// There is no infinity, and negative zero is the NaN.
    NegativeZero,
    None,
}

/// A sign bit, then the exponent, then the fraction. For `f80` it leaves out the explicit leading bit.
#[derive(Clone, Copy)]
pub(crate) struct Format {
    pub exponent_bits: i64,
    pub fraction_bits: i64,
    pub bias: i64,
    pub specials: Specials,
}

impl Format {
    /// `None` for the pair of doubles, which is not of this form.
    pub(crate) fn of(kind: FloatKind) -> Option<Self> {
        let (exponent_bits, fraction_bits, bias, specials) = match kind {
            FloatKind::F128 => (15, 112, 16383, Specials::Ieee),
            FloatKind::F80 => (15, 63, 16383, Specials::Ieee),
            FloatKind::F64 => (11, 52, 1023, Specials::Ieee),
            FloatKind::F32 => (8, 23, 127, Specials::Ieee),
            FloatKind::TF32 => (8, 10, 127, Specials::Ieee),
            FloatKind::BF16 => (8, 7, 127, Specials::Ieee),
            FloatKind::F16 => (5, 10, 15, Specials::Ieee),
            FloatKind::F8E5M2 => (5, 2, 15, Specials::Ieee),
            FloatKind::F8E4M3 => (4, 3, 7, Specials::Ieee),
            FloatKind::F8E3M4 => (3, 4, 3, Specials::Ieee),
            FloatKind::F8E4M3FN => (4, 3, 7, Specials::AllOnes),
            FloatKind::F8E8M0FNU => (8, 0, 127, Specials::AllOnes),
            FloatKind::F8E5M2FNUZ => (5, 2, 16, Specials::NegativeZero),
            FloatKind::F8E4M3FNUZ => (4, 3, 8, Specials::NegativeZero),
            FloatKind::F8E4M3B11FNUZ => (4, 3, 11, Specials::NegativeZero),
            FloatKind::F6E2M3FN => (2, 3, 1, Specials::None),
            FloatKind::F6E3M2FN => (3, 2, 3, Specials::None),
            FloatKind::F4E2M1FN => (2, 1, 1, Specials::None),
            FloatKind::PpcF128 => return None,
        };
        Some(Self { exponent_bits, fraction_bits, bias, specials })
    }

    /// Whether it holds only powers of two, with no sign and no zero.
    pub(crate) fn is_scale(self) -> bool {
        self.fraction_bits == 0
    }

    pub(crate) fn sign_position(self) -> i64 {
        self.exponent_bits + self.fraction_bits
    }

    pub(crate) fn sign(self) -> u128 {
        1 << self.sign_position()
    }

    /// The implied leading bit of the significand.
    pub(crate) fn unit(self) -> u128 {
        1 << self.fraction_bits
    }

    /// The bits of the largest finite number.
    pub(crate) fn largest(self) -> u128 {
        match self.specials {
            Specials::Ieee => self.sign() - self.unit() - 1,
            Specials::AllOnes => self.sign() - 2,
            Specials::NegativeZero | Specials::None => self.sign() - 1,
        }
    }

    /// What stands for a number that is too large: infinity, or else the NaN, or else the largest number.
    pub(crate) fn overflow(self) -> u128 {
        self.largest() + u128::from(self.specials != Specials::None)
    }
}
