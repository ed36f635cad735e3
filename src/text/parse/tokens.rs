//! Reading tokens. Whatever takes a token also skips the space and comments after it.

use std::borrow::Cow;

use smallvec::SmallVec;

use super::{Parsed, Parser, error, fail};
use crate::Diagnostic;
use crate::ir::Str;
use crate::text::syntax::words;

/// What `//` is: in the brackets of another dialect's type or attribute, it starts no comment.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Slashes {
    Comment,
    Text,
}

impl<'a> Parser<'a> {
    /// The next byte, or zero at the end.
    #[inline]
    pub fn peek(&self) -> u8 {
        self.byte(self.at)
    }

    #[inline]
    pub(crate) fn byte(&self, offset: usize) -> u8 {
        self.text.get(offset).copied().unwrap_or(0)
    }

    #[inline]
    pub(crate) fn rest(&self) -> &'a [u8] {
        &self.text[self.at..]
    }

    /// Whether all the text is read.
    pub(crate) fn at_end(&self) -> bool {
        self.at >= self.text.len()
    }

    /// Where a slice of the text starts.
    pub(crate) fn offset_of(&self, slice: &[u8]) -> usize {
        offset_in(self.text, slice)
    }

    /// Goes to the first token at or after `offset`.
    #[inline]
    pub(crate) fn seek(&mut self, offset: usize) {
        self.end = offset;
        self.at = offset + usize::from(self.byte(offset) == b' ');
        if matches!(self.peek(), 0..=b' ' | b'/') {
            self.skip_space();
        }
    }

    fn skip_space(&mut self) {
        loop {
            match self.rest() {
                [b' ' | b'\n' | b'\t' | b'\r' | 0, ..] => self.at += 1,
                rest @ [b'/', b'/', ..] => self.at += memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()),
                _ => return,
            }
        }
    }

    /// Takes the next `len` bytes as one token.
    #[inline]
    pub(crate) fn take(&mut self, len: usize) -> &'a [u8] {
        let token = &self.rest()[..len];
        self.seek(self.at + len);
        token
    }

    /// The error for a missing token, which points just after the last one.
    #[cold]
    pub fn expected(&self, what: &str) -> Box<Diagnostic> {
        error(self.end, format!("expected {what}"))
    }

    /// Takes a byte of punctuation, if it comes next.
    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        if found {
            self.seek(self.at + 1);
        }
        found
    }

    /// The same, where it must.
    #[inline]
    pub fn expect(&mut self, byte: u8) -> Parsed<()> {
        if self.eat(byte) { Ok(()) } else { Err(self.expected_byte(byte)) }
    }

    #[cold]
    fn expected_byte(&self, byte: u8) -> Box<Diagnostic> {
        self.expected(&format!("'{}'", byte as char))
    }

    /// Takes punctuation of any length, such as `->`.
    #[inline]
    pub fn eat_text(&mut self, text: &str) -> bool {
        let found = self.rest().starts_with(text.as_bytes());
        if found {
            self.seek(self.at + text.len());
        }
        found
    }

    /// The same, where it must come next.
    #[inline]
    pub fn expect_text(&mut self, text: &str) -> Parsed<()> {
        if self.eat_text(text) { Ok(()) } else { Err(self.expected(&format!("'{text}'"))) }
    }

    /// The bare word that comes next, which is empty if none does.
    #[inline]
    pub fn peek_word(&self) -> &'a [u8] {
        &self.rest()[..words::word_len(self.rest())]
    }

    /// Takes any bare word. `what` says what it is for.
    #[inline]
    pub fn word(&mut self, what: &str) -> Parsed<&'a [u8]> {
        match words::word_len(self.rest()) {
            0 => Err(self.expected(what)),
            len => Ok(self.take(len)),
        }
    }

    /// Whether this word comes next.
    #[inline]
    pub fn at_word(&self, word: &str) -> bool {
        word.as_bytes().first() == Some(&self.peek())
            && self.rest().starts_with(word.as_bytes())
            && !words::continues_word(self.byte(self.at + word.len()))
    }

    /// Takes a word, if it comes next.
    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let found = self.at_word(word);
        if found {
            self.seek(self.at + word.len());
        }
        found
    }

    /// The same, where it must.
    pub fn expect_word(&mut self, word: &str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("'{word}'"))) }
    }

    /// `%name`, `^name`, `#name` or `!name`, with its first byte.
    #[inline]
    pub(crate) fn name(&mut self, sigil: u8, what: &str) -> Parsed<&'a [u8]> {
        match self.rest() {
            [first, rest @ ..] if *first == sigil => match words::name_len(rest) {
                0 => fail(self.at, format!("expected a name after '{}'", sigil as char)),
                len => Ok(self.take(1 + len)),
            },
            _ => Err(self.expected(what)),
        }
    }

    /// A string, with its escapes decoded.
    pub fn string(&mut self) -> Parsed<Cow<'a, [u8]>> {
        if self.peek() != b'"' {
            return Err(self.expected("string"));
        }
        let (mut start, mut decoded) = (self.at + 1, Vec::new());
        loop {
            let rest = &self.text[start..];
            let len = memchr::memchr3(b'"', b'\\', b'\n', rest).unwrap_or(rest.len());
            let (byte, escape_len) = match rest[len..] {
                [b'"', ..] => {
                    self.seek(start + len + 1);
                    if decoded.is_empty() {
                        return Ok(Cow::Borrowed(&rest[..len]));
                    }
                    decoded.extend_from_slice(&rest[..len]);
                    return Ok(Cow::Owned(decoded));
                }
                [b'\\', byte @ (b'"' | b'\\'), ..] => (byte, 2),
                [b'\\', b'n', ..] => (b'\n', 2),
                [b'\\', b't', ..] => (b'\t', 2),
                [b'\\', high, low, ..] if let Some(byte) = hex_byte(high, low) => (byte, 3),
                [b'\\', ..] => return fail(start + len, "unknown escape in string literal"),
                _ => return fail(start + len, "expected '\"' in string literal"),
            };
            decoded.extend_from_slice(&rest[..len]);
            decoded.push(byte);
            start += len + escape_len;
        }
    }

    pub(crate) fn interned_string(&mut self) -> Parsed<Str> {
        Ok(self.cx.str(self.string()?))
    }

    /// A bare word or a string.
    #[inline]
    pub fn key(&mut self, what: &str) -> Parsed<Cow<'a, [u8]>> {
        if self.peek() == b'"' { self.string() } else { self.word(what).map(Cow::Borrowed) }
    }

    /// `@name` or `@"any name"`
    pub fn symbol(&mut self) -> Parsed<Str> {
        let name = self.rest().strip_prefix(b"@").ok_or_else(|| self.expected("symbol reference"))?;
        if !name.starts_with(b"\"") && words::word_len(name) == 0 {
            return fail(self.at, "@ identifier expected to start with letter or '_'");
        }
        self.at += 1;
        Ok(self.cx.str(self.key("symbol name")?))
    }

    /// One or more items with commas between them.
    #[inline]
    pub fn separated(&mut self, mut item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        loop {
            item(self)?;
            if !self.eat(b',') {
                return Ok(());
            }
        }
    }

    /// Any number of items in a pair of brackets, such as `b"()"`.
    #[inline]
    pub fn enclosed(&mut self, pair: &[u8; 2], item: impl FnMut(&mut Self) -> Parsed<()>) -> Parsed<()> {
        self.expect(pair[0])?;
        if self.peek() != pair[1] {
            self.separated(item)?;
        }
        self.expect(pair[1])
    }

    /// The same, collected.
    #[inline]
    pub fn list<T, L: Default + Extend<T>>(
        &mut self,
        pair: &[u8; 2],
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<L> {
        let mut items = L::default();
        self.enclosed(pair, |parser| item(parser).map(|item| items.extend([item])))?;
        Ok(items)
    }

    /// One item in a pair of brackets.
    #[inline]
    pub fn within<T>(&mut self, pair: &[u8; 2], item: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.expect(pair[0])?;
        let item = item(self)?;
        self.expect(pair[1])?;
        Ok(item)
    }

    /// The end of the brackets that open at `start`, found without parsing what is inside.
    #[inline]
    pub(crate) fn closing(&self, start: usize) -> Option<usize> {
        self.closing_of(start, Slashes::Comment)
    }

    fn closing_of(&self, start: usize, slashes: Slashes) -> Option<usize> {
        let (mut open, mut at) = (SmallVec::<[u8; 32]>::new(), start);
        loop {
            match *self.text.get(at)? {
                b'"' => at = self.closing_quote(at)?,
                b'(' => open.push(b')'),
                b'[' => open.push(b']'),
                b'{' => open.push(b'}'),
                b'<' if self.byte(at + 1) != b'=' => open.push(b'>'),
                b'-' if self.byte(at + 1) == b'>' => at += 1,
                b'/' if self.byte(at + 1) == b'/' && slashes == Slashes::Comment => {
                    at += memchr::memchr(b'\n', &self.text[at..])?
                }
                b'>' if open.last() != Some(&b'>') => {}
                byte @ (b')' | b']' | b'}' | b'>') if open.pop() != Some(byte) => return None,
                _ => {}
            }
            at += 1;
            if open.is_empty() {
                return Some(at);
            }
        }
    }

    pub(crate) fn closing_quote(&self, mut at: usize) -> Option<usize> {
        loop {
            at += 1 + memchr::memchr2(b'"', b'\\', self.text.get(at + 1..)?)?;
            if self.text[at] == b'"' {
                return Some(at);
            }
            at += 1;
        }
    }

    /// Takes the brackets that come next, and all that is inside.
    pub(super) fn skip_brackets(&mut self, slashes: Slashes) -> Parsed<()> {
        let unbalanced = || error(self.at, format!("unbalanced '{}' character", self.peek() as char));
        self.seek(self.closing_of(self.at, slashes).ok_or_else(unbalanced)?);
        Ok(())
    }
}

/// Takes exactly these bytes from the start of `text`, if they are there.
#[inline]
pub(super) fn skip<const N: usize>(text: &mut &[u8], expected: &[u8; N]) -> bool {
    text.split_first_chunk().filter(|(first, _)| *first == expected).map(|(_, rest)| *text = rest).is_some()
}

/// Takes a decimal number of at most nine digits from the start of `text`.
#[inline]
pub(super) fn take_number(text: &mut &[u8]) -> Option<u32> {
    let (mut number, mut len) = (0u32, 0);
    while let Some(digit @ b'0'..=b'9') = text.get(len) {
        (number, len) = (number.wrapping_mul(10).wrapping_add(u32::from(digit - b'0')), len + 1);
    }
    *text = &text[len..];
    (1..=9).contains(&len).then_some(number)
}

#[inline]
pub(super) fn hex_byte(high: u8, low: u8) -> Option<u8> {
    Some(((high as char).to_digit(16)? << 4 | (low as char).to_digit(16)?) as u8)
}

pub(super) fn offset_in(text: &[u8], slice: &[u8]) -> usize {
    slice.as_ptr().addr() - text.as_ptr().addr()
}
