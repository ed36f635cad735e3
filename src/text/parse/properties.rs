//! An op's properties, where its syntax says what kind they are.

use super::{Draft, Parsed, Parser, shown};
use crate::ir::def::shape::{Holds, Layout};
use crate::ir::def::{Enumeration, Kind, Property, Storage};
use crate::ir::{Attr, AttrData, Key, key};

impl Parser<'_> {
    /// A property, without what its kind already says.
    pub fn property(&mut self, op: &Draft, property: &Property) -> Parsed<Attr> {
        let cx = self.cx;
        match property.kind {
            Kind::Int(width) if let Some(number) = self.named_number(op, property)? => {
                Ok(cx.int_attr(cx.int_type(width), number))
            }
            Kind::Int(width) => self.scalar(cx.int_type(width)).map(|bits| cx.wide_int_attr(bits)),
            Kind::Scalar(ty) => self.scalar(ty).map(|bits| self.scalar_attr(bits, ty)),
            Kind::String if property.key == key::SYM_NAME => self.symbol_name(op),
            Kind::String if self.peek() == b'"' => Ok(cx.string_attr(self.string()?)),
            Kind::Numbers(width) if self.peek() == b'[' => {
                let numbers = self.list(b"[]", |parser| parser.integer(width))?;
                Ok(cx.attr(AttrData::DenseArray(cx.int_type(width), numbers)))
            }
            _ => self.full_property(op, property),
        }
    }

    pub(super) fn full_property(&mut self, op: &Draft, property: &Property) -> Parsed<Attr> {
        match property.kind {
            Kind::Unit => Ok(Attr::UNIT),
            Kind::Symbol | Kind::SymbolPath if self.peek() != b'@' => Err(self.wrong_kind(op, "a symbol")),
            Kind::Dialect(name) | Kind::Enum(&Enumeration { storage: Storage::Dialect(name), .. }) => {
                self.stripped_attr(name)
            }
            Kind::Enum(cases @ &Enumeration { storage: Storage::Int(width), .. }) => {
                Ok(self.cx.int_attr(self.cx.int_type(width), self.case(cases, property.key.name())?.1))
            }
            _ => self.attr(),
        }
    }

    pub(super) fn quoted_case(&mut self, op: &Draft, property: &Property) -> Parsed<Attr> {
        let (start, Kind::Enum(cases), b'"') = (self.at, property.kind, self.peek()) else {
            return Err(self.wrong_kind(op, "a string"));
        };
        let word = self.string()?;
        let problem = || format!("'{}' is an incorrect value of the '{}' attribute", shown(&word), property.key);
        cases.value(&word).and_then(|value| cases.attr(self.cx, value)).ok_or_else(|| op.error(start, &problem()))
    }

    fn wrong_kind(&self, op: &Draft, expected: &str) -> Box<crate::Diagnostic> {
        op.error(self.at, &format!("invalid kind of attribute specified: expected {expected}"))
    }

    /// Whether what comes next could be this property, where that is optional.
    pub(super) fn at_property(&self, property: &Property) -> bool {
        match property.kind {
            Kind::Int(1) if self.at_word("true") || self.at_word("false") => true,
            Kind::Int(_) | Kind::AnyInt | Kind::Scalar(_) => self.at_number() && !self.rest().starts_with(b"->"),
            Kind::Symbol | Kind::SymbolPath => self.peek() == b'@',
            Kind::String => self.peek() == if property.key == key::SYM_NAME { b'@' } else { b'"' },
            Kind::Type => self.at_type(),
            Kind::Dict => self.at_dict(),
            Kind::Numbers(_) | Kind::ArrayOf(_) => self.peek() == b'[' || self.at_word("array"),
            Kind::Dialect(name) | Kind::Enum(&Enumeration { storage: Storage::Dialect(name), .. }) => {
                self.peek() == b'#' || self.at_stripped(name)
            }
            Kind::Enum(cases) => cases.value(self.peek_word()).is_some(),
            _ => matches!(self.peek(), b'#' | b'"' | b'[' | b'0'..=b'9') || self.at_builtin_attr(),
        }
    }

    /// Whether the attribute called `name` comes next, without that name.
    pub(super) fn at_stripped(&self, name: &str) -> bool {
        let Some(shape) = self.cx.registry().attribute(name.as_bytes()) else { return false };
        match (shape.style.layout, shape.parameters.first().map(|first| first.holds)) {
            (Layout::Between([" ", ..]), Some(Holds::Word(cases, _) | Holds::Bits(cases, _))) => {
                cases.value(self.peek_word()).is_some()
            }
            (Layout::Between([" ", ..]), _) => self.peek() != b'#',
            (Layout::Between([opening, ..]), _) => opening.as_bytes().first() == Some(&self.peek()),
            _ => self.peek() == b'<',
        }
    }

    /// Sets a unit property if its keyword comes next.
    pub fn unit_keyword(&mut self, op: &mut Draft, keyword: &str, property: Key) {
        if self.eat_word(keyword) {
            op.set(property, Attr::UNIT);
        }
    }

    /// Sets a property if one of its cases comes next, as a bare word.
    pub fn case_keyword(&mut self, op: &mut Draft, property: Key, cases: &Enumeration) {
        let word = self.peek_word();
        if let Some(value) = cases.value(word).filter(|_| !word.is_empty()) {
            self.take(word.len());
            op.properties.extend(cases.attr(self.cx, value).map(|attr| (property, attr)));
        }
    }

    /// `{attrs} :`
    #[inline]
    pub fn attrs_and_colon(&mut self, op: &mut Draft) -> Parsed<()> {
        op.dict = self.optional_dict()?;
        self.expect(b':')
    }

    /// `attributes {attrs}`, if that comes next.
    pub fn keyword_attrs(&mut self, op: &mut Draft) -> Parsed<()> {
        if self.eat_word("attributes") {
            op.dict = self.dict()?;
        }
        Ok(())
    }
}
