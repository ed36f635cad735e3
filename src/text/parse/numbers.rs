//! Integer and floating-point literals.

use smallvec::{SmallVec, smallvec};

use super::{Parsed, Parser, error, fail, shown};
use crate::ir::{Attr, AttrData, FloatKind, Int, Signedness, Type, TypeData};
use crate::text::syntax::floats;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Notation {
    Decimal,
    Hexadecimal,
    Fraction,
}

/// A number whose type is not known yet.
#[derive(Clone, Copy)]
pub(crate) struct Literal<'a> {
    offset: usize,
    negative: bool,
    notation: Notation,
    digits: &'a [u8],
}

type Words = SmallVec<[u64; 2]>;

impl Literal<'_> {
    /// The digits as 64-bit words, least significant first; `None` if they need more than `width` bits.
    fn magnitude(&self, width: u32) -> Option<Words> {
        let value = |digits: &[u8], radix: u32| {
            let digit = |&byte: &u8| u64::from((byte as char).to_digit(radix).unwrap_or(0));
            digits.iter().map(digit).fold(0, |value, digit| value * u64::from(radix) + digit)
        };
        let digits = &self.digits[self.digits.iter().take_while(|&&digit| digit == b'0').count()..];
        // This bounds the quadratic work below by the type's width.
        if digits.len() > width as usize / 3 + 1 {
            return None;
        }
        let mut words: Words = smallvec![];
        if self.notation == Notation::Hexadecimal {
            words.extend(digits.rchunks(16).map(|chunk| value(chunk, 16)));
        } else {
            for chunk in digits.chunks(19) {
                let mut carry = value(chunk, 10);
                for word in &mut words {
                    (*word, carry) = word.carrying_mul(10u64.pow(chunk.len() as u32), carry);
                }
                words.extend((carry != 0).then_some(carry));
            }
        }
        let bits = words.last().map_or(0, |top| words.len() as u64 * 64 - u64::from(top.leading_zeros()));
        (bits <= width.into()).then_some(words)
    }

    /// The bits, if the number is in the range of such a type.
    pub(crate) fn to_int(self, width: u32, sign: Signedness) -> Parsed<Int> {
        if self.notation == Notation::Fraction {
            return fail(self.offset, "expected integer value");
        }
        if self.negative && sign == Signedness::Unsigned {
            return fail(self.offset, "negative integer literal not valid for unsigned integer type");
        }
        let out_of_range = || error(self.offset, "integer constant out of range for attribute");
        let value = Int::from_words(width, &self.magnitude(width).ok_or_else(out_of_range)?);
        let (value, in_range) = match self.negative && !value.is_zero() {
            true => (value.negated(), value.negated().is_negative()),
            false => (value.clone(), sign != Signedness::Signed || !value.is_negative()),
        };
        if in_range { Ok(value) } else { Err(out_of_range()) }
    }

    fn to_float(self, kind: FloatKind) -> Parsed<Int> {
        let words = match self.notation {
            Notation::Decimal => {
                let message = "unexpected decimal integer literal for a floating point value; add a trailing dot";
                return fail(self.offset, message);
            }
            Notation::Hexadecimal if self.negative => {
                return fail(self.offset, "hexadecimal float literal should not have a leading minus");
            }
            Notation::Hexadecimal => self.magnitude(kind.width()),
            Notation::Fraction => {
                let text = shown(self.digits);
                let bits = floats::from_decimal(kind, &if self.negative { format!("-{text}").into() } else { text });
                bits.map(|bits| smallvec![bits as u64, (bits >> 64) as u64])
            }
        };
        let words = words.ok_or_else(|| error(self.offset, "float constant out of range for type"))?;
        Ok(Int::from_words(kind.width(), &words))
    }
}

impl<'a> Parser<'a> {
    /// Whether a number comes next.
    pub fn at_number(&self) -> bool {
        matches!(self.peek(), b'0'..=b'9' | b'-')
    }

    fn run_from(&self, start: usize, accept: impl Fn(&u8) -> bool) -> usize {
        start + self.text[start..].iter().take_while(|byte| accept(byte)).count()
    }

    pub(crate) fn literal(&mut self) -> Parsed<Literal<'a>> {
        let (offset, negative) = (self.at, self.eat(b'-'));
        let (mut start, mut notation) = (self.at, Notation::Decimal);
        let mut end = self.run_from(start, u8::is_ascii_digit);
        match self.text[end..] {
            _ if end == start => return Err(self.expected("integer value")),
            [b'x', digit, ..] if self.text[start..end] == *b"0" && digit.is_ascii_hexdigit() => {
                (start, notation) = (end + 1, Notation::Hexadecimal);
                end = self.run_from(start, u8::is_ascii_hexdigit);
            }
            [b'.', ..] => {
                (end, notation) = (self.run_from(end + 1, u8::is_ascii_digit), Notation::Fraction);
                if let [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] = self.text[end..] {
                    end = self.run_from(end + 2, u8::is_ascii_digit);
                }
            }
            _ => {}
        }
        self.seek(end);
        Ok(Literal { offset, negative, notation, digits: &self.text[start..end] })
    }

    /// The value and the length of the decimal digits that come next, if there are few enough to fit an `i64`.
    #[inline]
    pub(crate) fn peek_digits(&self) -> Option<(u64, usize)> {
        let (mut value, mut len) = (0u64, 0);
        while let digit @ b'0'..=b'9' = self.byte(self.at + len) {
            value = value.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
            len += 1;
        }
        (1..=18).contains(&len).then_some((value, len))
    }

    /// Takes a plain decimal number, which is nearly every number, if one comes next.
    #[inline]
    pub(crate) fn eat_decimal(&mut self) -> Option<u64> {
        let (value, len) = self.peek_digits().filter(|&(_, len)| !matches!(self.byte(self.at + len), b'.' | b'x'))?;
        self.seek(self.at + len);
        Some(value)
    }

    /// A number of at most 64 bits, signed or not, sign-extended.
    #[inline]
    pub fn integer(&mut self, width: u32) -> Parsed<i64> {
        let start = self.at;
        match self.eat_decimal() {
            Some(value) if value >> (width - 1) == 0 => return Ok(value as i64),
            Some(_) => self.seek(start),
            None => {}
        }
        Ok(self.literal()?.to_int(width, Signedness::Signless)?.to_i64().unwrap_or_default())
    }

    #[inline]
    pub(crate) fn unsigned(&mut self, width: u32) -> Parsed<u64> {
        Ok(self.integer(width)? as u64 & u64::MAX >> (64 - width))
    }

    #[inline]
    pub(crate) fn unsigned32(&mut self) -> Parsed<u32> {
        self.integer(32).map(|value| value as u32)
    }

    pub(crate) fn eat_bool(&mut self) -> Option<Attr> {
        [("true", Attr::TRUE), ("false", Attr::FALSE)].into_iter().find(|(word, _)| self.eat_word(word)).map(|it| it.1)
    }

    /// The bits of a literal of type `ty`.
    pub(crate) fn bits_of(&self, literal: Literal<'_>, ty: Type) -> Parsed<Int> {
        match (self.cx.type_data(ty), literal.notation) {
            (&TypeData::Float(kind), _) => literal.to_float(kind),
            (_, Notation::Fraction) => fail(literal.offset, "floating point value not valid for specified type"),
            (&TypeData::Int(width, sign), _) => literal.to_int(width, sign),
            (TypeData::Index, _) => literal.to_int(64, Signedness::Signed),
            _ => fail(literal.offset, "integer literal not valid for specified type"),
        }
    }

    /// A number, `true` or `false` of a type that is already known.
    pub fn scalar(&mut self, ty: Type) -> Parsed<Int> {
        let start = self.at;
        match self.eat_bool() {
            Some(value) if self.cx.int_width(ty) == Some(1) => Ok(Int::new(1, (value == Attr::TRUE).into())),
            Some(_) => fail(start, "expected i1 type for 'true' or 'false' values"),
            None => self.literal().and_then(|literal| self.bits_of(literal, ty)),
        }
    }

    pub(crate) fn scalar_attr(&self, bits: Int, ty: Type) -> Attr {
        self.cx.attr(if self.cx.float_kind(ty).is_some() { AttrData::Float(bits, ty) } else { AttrData::Int(bits, ty) })
    }

    /// `7`, `7 : i32` or `1.5 : f32`
    pub(crate) fn number_attr(&mut self) -> Parsed<Attr> {
        let literal = self.literal()?;
        let default = if literal.notation == Notation::Fraction { Type::F64 } else { Type::I64 };
        let ty = if self.eat(b':') { self.ty()? } else { default };
        Ok(self.scalar_attr(self.bits_of(literal, ty)?, ty))
    }
}
