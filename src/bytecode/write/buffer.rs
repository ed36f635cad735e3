//! The format's primitives: numbers of varying length, and sections.

use crate::bytecode::codes::PADDING;
use crate::ir::Int;

#[derive(Default)]
pub(super) struct Buffer(pub Vec<u8>);

impl Buffer {
    /// A buffer that starts with a number, such as the code of an encoding.
    pub(super) fn of(first: u64) -> Self {
        let mut buffer = Self::default();
        buffer.number(first);
        buffer
    }

    /// The code of an encoding, and its numbers.
    #[inline]
    pub(super) fn coded(&mut self, code: u64, numbers: &[u64]) {
        self.number(code);
        numbers.iter().for_each(|&number| self.number(number));
    }

    #[inline]
    pub(super) fn byte(&mut self, byte: u8) {
        self.0.push(byte);
    }

    #[inline]
    pub(super) fn number(&mut self, number: u64) {
        match number.checked_ilog2().unwrap_or(0) / 7 {
            0 => self.byte((number as u8) << 1 | 1),
            more @ ..8 => {
                // A copy of a fixed size needs no call.
                let end = self.0.len() + more as usize + 1;
                self.0.extend_from_slice(&((number << 1 | 1) << more).to_le_bytes());
                self.0.truncate(end);
            }
            _ => self.0.extend([0].into_iter().chain(number.to_le_bytes())),
        }
    }

    #[inline]
    pub(super) fn count(&mut self, count: usize) {
        self.number(count as u64);
    }

    #[inline]
    pub(super) fn flagged(&mut self, number: u64, flag: bool) {
        self.number(number << 1 | u64::from(flag));
    }

    pub(super) fn optional(&mut self, number: Option<u64>) {
        self.flagged(number.unwrap_or(0), number.is_some());
    }

    fn signed(&mut self, number: i64) {
        self.number((number << 1 ^ number >> 63) as u64);
    }

    /// The bits of a number whose width the reader knows.
    pub(super) fn bits(&mut self, bits: &Int) {
        let words = bits.words();
        match bits.width() {
            ..=8 => self.byte(words[0] as u8),
            9..=64 => self.signed(words[0] as i64),
            _ => {
                let active = &words[..=words.iter().rposition(|&word| word != 0).unwrap_or(0)];
                self.count(active.len());
                active.iter().for_each(|&word| self.signed(word as i64));
            }
        }
    }

    pub(super) fn sized(&mut self, bytes: &[u8]) {
        self.count(bytes.len());
        self.0.extend_from_slice(bytes);
    }

    pub(super) fn section(&mut self, kind: u8, contents: &Self) {
        self.byte(kind);
        self.sized(&contents.0);
    }

    /// Pads a buffer that will stand at `offset`.
    pub(super) fn align(&mut self, offset: usize, alignment: u32) {
        self.0.resize((offset + self.0.len()).next_multiple_of(alignment as usize) - offset, PADDING);
    }
}
