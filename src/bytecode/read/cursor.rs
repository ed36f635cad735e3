//! The format's primitives: bytes, numbers of varying length, and sections.

use crate::Diagnostic;
use crate::bytecode::codes::{PADDING, section};
use crate::ir::Int;
use crate::text::Parsed;

#[cold]
pub(super) fn error(offset: usize, message: impl std::fmt::Display) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(format!("in MLIR bytecode at byte {offset}: {message}")))
}

/// A part of the file that is still to be read.
#[derive(Clone, Copy, Default)]
pub(super) struct Cursor<'a> {
    rest: &'a [u8],
    /// The offset in the file at which `rest` ends.
    end: usize,
}

impl<'a> Cursor<'a> {
    pub(super) fn new(file: &'a [u8]) -> Self {
        Self { rest: file, end: file.len() }
    }

    #[inline]
    pub(super) fn within(file: &'a [u8], range: std::ops::Range<usize>) -> Self {
        Self { end: range.end, rest: &file[range] }
    }

    pub(super) fn offset(&self) -> usize {
        self.end - self.rest.len()
    }

    pub(super) fn rest(&self) -> &'a [u8] {
        self.rest
    }

    pub(super) fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    pub(super) fn fail<T>(&self, message: impl std::fmt::Display) -> Parsed<T> {
        Err(error(self.offset(), message))
    }

    pub(super) fn finish(&self, what: &str) -> Parsed<()> {
        if self.is_empty() { Ok(()) } else { self.fail(format!("unexpected bytes after {what}")) }
    }

    #[inline]
    pub(super) fn bytes(&mut self, len: u64) -> Parsed<&'a [u8]> {
        match usize::try_from(len).ok().and_then(|len| self.rest.split_off(..len)) {
            Some(bytes) => Ok(bytes),
            None => self.fail(format!("expected {len} more bytes, but only {} are left", self.rest.len())),
        }
    }

    /// The next `len` bytes, to be read on their own.
    pub(super) fn part(&mut self, len: u64) -> Parsed<Self> {
        Ok(Self { rest: self.bytes(len)?, end: self.offset() })
    }

    /// A length, and that many bytes.
    pub(super) fn sized(&mut self) -> Parsed<Self> {
        let len = self.number()?;
        self.part(len)
    }

    #[inline]
    pub(super) fn byte(&mut self) -> Parsed<u8> {
        self.bytes(1).map(|bytes| bytes[0])
    }

    /// The zeros at the low end of the first byte count the bytes that follow it.
    #[inline]
    pub(super) fn number(&mut self) -> Parsed<u64> {
        let (number, rest) = match *self.rest {
            [a, ref rest @ ..] if a & 1 != 0 => (u32::from(a) >> 1, rest),
            [a, b, ref rest @ ..] if a & 2 != 0 => (u32::from_le_bytes([a, b, 0, 0]) >> 2, rest),
            [a, b, c, ref rest @ ..] if a & 4 != 0 => (u32::from_le_bytes([a, b, c, 0]) >> 3, rest),
            _ => return self.long_number(),
        };
        self.rest = rest;
        Ok(number.into())
    }

    #[inline(never)]
    fn long_number(&mut self) -> Parsed<u64> {
        let first = self.byte()?;
        let more = first.trailing_zeros();
        let high = self.bytes(more.into())?.iter().rev().fold(0, |high, &byte| high << 8 | u64::from(byte));
        Ok(if more == 8 { high } else { (high << 8 | u64::from(first)) >> (more + 1) })
    }

    pub(super) fn number32(&mut self) -> Parsed<u32> {
        u32::try_from(self.number()?).or_else(|_| self.fail("expected a number of at most 32 bits"))
    }

    pub(super) fn signed(&mut self) -> Parsed<i64> {
        self.number().map(|zigzag| (zigzag >> 1) as i64 ^ -((zigzag & 1) as i64))
    }

    /// A number, and the flag in its lowest bit.
    #[inline]
    pub(super) fn flagged(&mut self) -> Parsed<(u64, bool)> {
        self.number().map(|both| (both >> 1, both & 1 == 1))
    }

    /// Refuses a number of items that the remaining bytes cannot hold.
    #[inline]
    pub(super) fn checked_count(&self, count: u64) -> Parsed<usize> {
        match usize::try_from(count) {
            Ok(count) if count <= self.rest.len() => Ok(count),
            _ => self.fail(format!("expected {count} items, but only {} bytes are left", self.rest.len())),
        }
    }

    #[inline]
    pub(super) fn count(&mut self) -> Parsed<usize> {
        let count = self.number()?;
        self.checked_count(count)
    }

    /// A count, and that many items.
    #[inline]
    pub(super) fn list<T, L: FromIterator<T>>(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<L> {
        (0..self.count()?).map(|_| item(self)).collect()
    }

    /// The item of a table at an index that was just read.
    #[inline]
    pub(super) fn look_up<'t, T>(&self, table: &'t [T], index: u64, what: &str) -> Parsed<&'t T> {
        let item = usize::try_from(index).ok().and_then(|index| table.get(index));
        item.ok_or_else(|| error(self.offset(), format!("there is no {what} {index}")))
    }

    /// The item of a table whose index comes next.
    #[inline]
    pub(super) fn pick<T: Copy>(&mut self, table: &[T], what: &str) -> Parsed<T> {
        let index = self.number()?;
        self.look_up(table, index, what).copied()
    }

    /// The bits of a number whose width is known.
    pub(super) fn bits(&mut self, width: u32) -> Parsed<Int> {
        Ok(match width {
            ..=8 => Int::new(width, self.byte()?.into()),
            9..=64 => Int::new(width, self.signed()?),
            _ => Int::from_words(width, &self.list::<_, Vec<_>>(|it| it.signed().map(|word| word as u64))?),
        })
    }

    pub(super) fn align(&mut self, alignment: u64) -> Parsed<()> {
        if !alignment.is_power_of_two() {
            return self.fail(format!("the alignment {alignment} is not a power of 2"));
        }
        let padding = self.bytes((self.offset() as u64).wrapping_neg() % alignment)?;
        if padding.iter().all(|&byte| byte == PADDING) { Ok(()) } else { self.fail("invalid padding") }
    }

    /// The kind of a section, and its contents.
    pub(super) fn section(&mut self) -> Parsed<(u8, Self)> {
        let (kind, len) = (self.byte()?, self.number()?);
        if kind & section::ALIGNED != 0 {
            let alignment = self.number()?;
            self.align(alignment)?;
        }
        Ok((kind & !section::ALIGNED, self.part(len)?))
    }

    pub(super) fn section_of(&mut self, expected: u8) -> Parsed<Self> {
        match (self.offset(), self.section()?) {
            (_, (kind, contents)) if kind == expected => Ok(contents),
            (start, (kind, _)) => Err(error(start, format!("expected section {expected}, but found section {kind}"))),
        }
    }
}
