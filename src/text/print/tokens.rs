//! Writing tokens.

use super::Printer;
use super::texts::append_start;
use crate::ir::Str;
use crate::text::syntax::words;

const HEX_DIGITS: &[u8; 16] = b"0123456789ABCDEF";

#[inline]
pub(super) fn hex_pair(byte: u8) -> [u8; 2] {
    [HEX_DIGITS[usize::from(byte >> 4)], HEX_DIGITS[usize::from(byte & 15)]]
}

/// Appends a number in decimal. The digits of a small one are gathered in a register.
#[inline]
pub(super) fn append_number(out: &mut Vec<u8>, number: u64) {
    if number >= 100_000_000 {
        return out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
    }
    let (mut rest, mut digits, mut len) = (number as u32, 0u64, 0);
    loop {
        (digits, rest, len) = (digits << 8 | u64::from(b'0' + (rest % 10) as u8), rest / 10, len + 1);
        if rest == 0 {
            return append_start(out, &digits.to_le_bytes(), len);
        }
    }
}

/// Appends a string in quotes, with escapes for all but printable ASCII.
pub(crate) fn append_string(out: &mut Vec<u8>, mut bytes: &[u8]) {
    out.push(b'"');
    while let Some(at) = bytes.iter().position(|&byte| !(b' '..=b'~').contains(&byte) || byte == b'"' || byte == b'\\')
    {
        if at > 0 {
            out.extend_from_slice(&bytes[..at]);
        }
        match (bytes[at], hex_pair(bytes[at])) {
            (b'\\', _) => out.extend_from_slice(b"\\\\"),
            (_, [high, low]) => out.extend_from_slice(&[b'\\', high, low]),
        }
        bytes = &bytes[at + 1..];
    }
    out.extend_from_slice(bytes);
    out.push(b'"');
}

impl Printer<'_> {
    /// Text as it is.
    #[inline]
    pub fn text(&mut self, text: &str) {
        self.out.extend_from_slice(text.as_bytes());
    }

    /// A space, then `word`.
    pub fn word(&mut self, word: &str) {
        self.text(" ");
        self.text(word);
    }

    /// An interned string as it is.
    pub(crate) fn raw(&mut self, text: Str) {
        self.out.extend_from_slice(self.cx.bytes(text));
    }

    #[inline]
    pub(crate) fn unsigned(&mut self, number: impl Into<u64>) {
        append_number(&mut self.out, number.into());
    }

    /// A number.
    pub fn signed(&mut self, number: i64) {
        if number < 0 {
            self.text("-");
        }
        self.unsigned(number.unsigned_abs());
    }

    /// A string, in quotes and with escapes.
    pub fn string(&mut self, string: Str) {
        append_string(&mut self.out, self.cx.bytes(string));
    }

    /// A word that needs no escapes, in quotes.
    pub fn quoted(&mut self, word: &str) {
        self.text("\"");
        self.text(word);
        self.text("\"");
    }

    /// A bare word if `key` is one, or else a string.
    pub fn key(&mut self, key: Str) {
        match self.cx.bytes(key) {
            word if words::is_word(word) => self.out.extend_from_slice(word),
            other => append_string(&mut self.out, other),
        }
    }

    /// `@name` or `@"any name"`
    pub fn symbol(&mut self, name: Str) {
        self.text("@");
        self.key(name);
    }

    /// Items with commas between them.
    #[inline]
    pub fn separated<T>(&mut self, items: impl IntoIterator<Item = T>, mut item: impl FnMut(&mut Self, T)) {
        for (index, next) in items.into_iter().enumerate() {
            if index > 0 {
                self.text(", ");
            }
            item(self, next);
        }
    }

    /// The same in a pair of brackets, such as `b"()"`.
    #[inline]
    pub fn enclosed<T>(&mut self, pair: &[u8; 2], items: impl IntoIterator<Item = T>, item: impl FnMut(&mut Self, T)) {
        self.out.push(pair[0]);
        self.separated(items, item);
        self.out.push(pair[1]);
    }

    /// Starts a line, indented for the open regions.
    #[inline]
    pub fn new_line(&mut self) {
        self.line_at(self.depth);
    }

    /// Indentation stops growing at some depth, so that the text stays linear in the number of ops.
    #[inline]
    pub(crate) fn line_at(&mut self, depth: usize) {
        const LINE: &[u8; 32] = b"\n                               ";
        append_start(&mut self.out, LINE, 1 + 2 * depth.min(15));
    }
}
