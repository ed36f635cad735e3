//! Integer constants of any width.

use std::num::NonZeroUsize;

use awint::{Awi, Bits};
use smallvec::{SmallVec, smallvec};

/// The bits of an integer of some width. Like LLVM's integers it has no sign of its own.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Int {
    width: u32,
    /// Least significant first, with the bits above `width` clear.
    words: SmallVec<[u64; 1]>,
}

impl Int {
    /// `value`, sign-extended or truncated to `width` bits.
    pub fn new(width: u32, value: i64) -> Self {
        let mut words = smallvec![(value >> 63) as u64; word_count(width)];
        words[0] = value as u64;
        Self::masked(width, words)
    }

    /// 64-bit words, least significant first, zero-extended or truncated to `width` bits.
    pub fn from_words(width: u32, words: &[u64]) -> Self {
        Self::masked(width, words.iter().copied().chain(std::iter::repeat(0)).take(word_count(width)).collect())
    }

    /// Little-endian bytes, zero-extended or truncated to `width` bits.
    pub(crate) fn from_bytes(width: u32, bytes: &[u8]) -> Self {
        let word = |chunk: &[u8]| chunk.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        Self::masked(width, bytes.chunks(8).map(word).chain(std::iter::repeat(0)).take(word_count(width)).collect())
    }

    fn masked(width: u32, mut words: SmallVec<[u64; 1]>) -> Self {
        let spare = words.len() as u32 * 64 - width;
        if let Some(top) = words.last_mut() {
            *top &= u64::MAX.checked_shr(spare).unwrap_or(0);
        }
        Self { width, words }
    }

    /// The number of bits.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The bits as 64-bit words, least significant first.
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// As many little-endian bytes as the width needs.
    pub(crate) fn bytes(&self) -> impl Iterator<Item = u8> {
        self.words.iter().flat_map(|word| word.to_le_bytes()).take(self.width.div_ceil(8) as usize)
    }

    /// Whether every bit is clear.
    pub fn is_zero(&self) -> bool {
        self.words.iter().all(|&word| word == 0)
    }

    /// Whether the top bit is set.
    pub fn is_negative(&self) -> bool {
        self.width.checked_sub(1).is_some_and(|top| self.words[top as usize / 64] >> (top % 64) & 1 == 1)
    }

    /// The value read as unsigned, if it fits.
    pub fn to_u64(&self) -> Option<u64> {
        self.words[1..].iter().all(|&word| word == 0).then_some(self.words[0])
    }

    /// The value read as signed, if it fits.
    pub fn to_i64(&self) -> Option<i64> {
        let low = self.words[0] as i64;
        match self.width {
            0 => Some(0),
            width @ ..=64 => Some(low << (64 - width) >> (64 - width)),
            width => (*self == Self::new(width, low)).then_some(low),
        }
    }

    /// The two's complement.
    pub(crate) fn negated(&self) -> Self {
        let mut borrow = false;
        let subtract = |&word: &u64| {
            let difference;
            (difference, borrow) = 0u64.borrowing_sub(word, borrow);
            difference
        };
        Self::masked(self.width, self.words.iter().map(subtract).collect())
    }

    /// The same bits, for arithmetic. A width of 0 becomes 1.
    pub(crate) fn to_awi(&self) -> Awi {
        let mut bits = Awi::zero(NonZeroUsize::new(self.width as usize).unwrap_or(NonZeroUsize::MIN));
        bits.u8_slice_(&self.bytes().collect::<SmallVec<[u8; 16]>>());
        bits
    }

    pub(crate) fn from_awi(bits: &Bits) -> Self {
        let mut bytes: SmallVec<[u8; 16]> = smallvec![0; bits.bw().div_ceil(8)];
        bits.to_u8_slice(&mut bytes);
        Self::from_bytes(bits.bw() as u32, &bytes)
    }
}

fn word_count(width: u32) -> usize {
    width.div_ceil(64).max(1) as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sign_depends_on_the_reading() {
        let all_ones = Int::new(40, -1);
        assert_eq!((all_ones.to_i64(), all_ones.to_u64()), (Some(-1), Some((1 << 40) - 1)));
        let wide = Int::new(130, -2);
        assert_eq!((wide.to_i64(), wide.to_u64()), (Some(-2), None));
        assert_eq!(Int::from_words(128, &[u64::MAX]).to_i64(), None);
        assert_eq!(Int::from_awi(&wide.to_awi()), wide);
    }
}
