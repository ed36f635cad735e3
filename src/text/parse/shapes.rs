//! The types and attributes that dialects define, read by their [`Shape`]s.

use smallvec::{SmallVec, smallvec};

use super::{Parsed, Parser, error, fail, hints, shown};
use crate::ir::def::shape::{Holds, Layout, Parameter};
use crate::ir::def::{Enumeration, Presence, Registry, Shape};
use crate::ir::{Attr, AttrData, Entries, LocData, Type, TypeData};
use crate::text::ShapeSyntax;
use crate::text::syntax::words;

/// The value of each parameter of a shape, in order.
type Values = SmallVec<[Option<Attr>; 16]>;

impl<'a> Parser<'a> {
    pub(super) fn shape_of(&self, attr: Attr) -> Option<&'static Shape> {
        let AttrData::Dialect(name, _) = *self.cx.attr_data(attr) else { return None };
        self.cx.registry().attribute(self.cx.bytes(name))
    }

    /// `#alias`, `#dialect.name<…>` or `#dialect<name …>`
    pub(super) fn hash_attr(&mut self) -> Parsed<Attr> {
        let (start, name) = (self.at, self.name(b'#', "attribute")?);
        if self.is_alias(name) {
            return self.attr_alias(name);
        }
        match self.defined(name, Registry::attribute)? {
            Some((shape, parameters)) => Ok(self.cx.attr(AttrData::Dialect(self.cx.str(shape.name), parameters))),
            None => self.foreign_attr(start),
        }
    }

    /// What follows `!dialect` or `!dialect.name`, if a dialect defines that type.
    pub(super) fn defined_type(&mut self, name: &'a [u8]) -> Parsed<Option<Type>> {
        Ok(self.defined(name, Registry::ty)?.map(|(shape, parameters)| self.type_of_shape(shape, &parameters)))
    }

    /// A type's parameters, with no name before them.
    pub(super) fn shaped_type(&mut self, shape: &'static Shape) -> Parsed<Type> {
        let parameters = self.shaped(shape)?;
        Ok(self.type_of_shape(shape, &parameters))
    }

    fn type_of_shape(&self, shape: &Shape, parameters: &Entries) -> Type {
        self.cx.ty(TypeData::Dialect { name: self.cx.str(shape.name), parameters: parameters[..].into() })
    }

    /// What follows `name`, which still has its sigil. With `None`, nothing was read and the rest is to be kept as text.
    fn defined(
        &mut self,
        name: &'a [u8],
        find: fn(&Registry, &[u8]) -> Option<&'static Shape>,
    ) -> Parsed<Option<(&'static Shape, Entries)>> {
        let (registry, end) = (self.cx.registry(), self.end);
        let Some(dialect) = registry.dialect_of(&name[1..]) else { return Ok(None) };
        let is_enclosed = !name.contains(&b'.') && self.eat(b'<');
        let full = if is_enclosed { &[&name[1..], self.peek_word()].join(&b'.')[..] } else { &name[1..] };
        let Some(shape) = find(registry, full) else {
            self.seek(end);
            let unknown = || hints::unknown_shape(self.offset_of(name), name[0], full, dialect);
            return if dialect.is_partial { Ok(None) } else { Err(unknown()) };
        };
        if is_enclosed {
            self.take(self.peek_word().len());
        }
        let parameters = self.shaped(shape)?;
        if is_enclosed {
            self.expect(b'>')?;
        }
        Ok(Some((shape, parameters)))
    }

    /// The attribute called `name`, which may be written without that.
    pub fn stripped_attr(&mut self, name: &str) -> Parsed<Attr> {
        let is_plain = |shape: &Shape| matches!(shape.style.layout, Layout::Between([" ", ..])) && self.peek() != b'#';
        match self.cx.registry().attribute(name.as_bytes()) {
            Some(shape) if is_plain(shape) || self.at_stripped(name) || self.at_lone_case(shape) => {
                Ok(self.cx.attr(AttrData::Dialect(self.cx.str(name), self.shaped(shape)?)))
            }
            _ => self.attr_where(&format!("#{name}"), |parser, attr| parser.cx.dialect_attr_name(attr) == Some(name)),
        }
    }

    /// An attribute that `valid` accepts. `what` says which those are.
    pub fn attr_where(&mut self, what: &str, valid: impl FnOnce(&Self, Attr) -> bool) -> Parsed<Attr> {
        let (start, attr) = (self.at, self.attr()?);
        if valid(self, attr) {
            Ok(attr)
        } else {
            fail(start, format!("invalid kind of attribute specified: expected {what}"))
        }
    }

    /// The parameters, after the name.
    fn shaped(&mut self, shape: &'static Shape) -> Parsed<Entries> {
        let start = self.at;
        let values = self.nested(|parser| match shape.style.layout {
            Layout::NamedOrBare if parser.byte(parser.end) != b'<' && parser.peek() != b'<' => Ok(Values::new()),
            Layout::Named | Layout::NamedOrBare => parser.named_parameters(shape),
            Layout::Between(texts) => parser.ordered_parameters(shape, texts),
            Layout::FlagList => parser.flag_parameter(shape),
            Layout::Custom(syntax) => {
                let entries = (ShapeSyntax::of(syntax).parse)(parser)?;
                let value = |name: &str| entries.iter().find(|it| parser.cx.bytes(it.0) == name.as_bytes());
                Ok(shape.parameters.iter().map(|parameter| value(parameter.name).map(|entry| entry.1)).collect())
            }
        })?;
        let mut kept = Entries::new();
        for (position, parameter) in shape.parameters.iter().enumerate() {
            match (values.get(position).copied().flatten(), parameter.presence) {
                (None, Presence::Required) if let Some(value) = self.omitted(shape, parameter) => {
                    kept.push((self.cx.str(parameter.name), value));
                }
                (None, Presence::Required) => {
                    return fail(start, format!("struct is missing required parameter: {}", parameter.name));
                }
                (Some(value), Presence::Defaulted) if self.is_zero(value) => {}
                (Some(value), _) => kept.push((self.cx.str(parameter.name), value)),
                (None, _) => {}
            }
        }
        if let Some(rule) = shape.style.rule {
            rule(self.cx, &kept).map_err(|problem| error(start, problem))?;
        }
        Ok(kept)
    }

    fn is_zero(&self, value: Attr) -> bool {
        match self.cx.attr_data(value) {
            AttrData::Int(bits, _) => bits.is_zero(),
            AttrData::Array(items) => items.is_empty(),
            AttrData::Keyword(words) => self.cx.bytes(*words).is_empty(),
            _ => false,
        }
    }

    fn named_parameters(&mut self, shape: &'static Shape) -> Parsed<Values> {
        let mut values: Values = smallvec![None; shape.parameters.len()];
        self.enclosed(b"<>", |parser| {
            let (start, name) = (parser.at, parser.word("a parameter name in struct")?);
            let index = shape.parameters.iter().position(|parameter| parameter.name.as_bytes() == name);
            let Some(index) = index.filter(|&index| values[index].is_none()) else {
                return fail(start, format!("duplicate or unknown struct parameter name: {}", shown(name)));
            };
            parser.expect(b'=')?;
            values[index] = Some(parser.parameter(shape, &shape.parameters[index])?);
            Ok(())
        })?;
        Ok(values)
    }

    fn at_lone_case(&self, shape: &Shape) -> bool {
        matches!(shape.parameters, [Parameter { holds: Holds::Word(cases, _), .. }] if cases.value(self.peek_word()).is_some())
    }

    fn ordered_parameters(&mut self, shape: &'static Shape, texts: &[&str]) -> Parsed<Values> {
        // Releases of MLIR differ on which lone cases have brackets.
        let texts = match (texts, shape.parameters) {
            ([" ", ""], [Parameter { holds: Holds::Word(..), .. }]) if self.peek() == b'<' => &["<", ">"],
            (["<", ">"], _) if self.at_lone_case(shape) => &[" ", ""],
            _ => texts,
        };
        let mut values = Values::new();
        for (index, text) in texts.iter().enumerate() {
            for token in text.split_whitespace() {
                match words::is_word(token.as_bytes()) {
                    true => self.expect_word(token)?,
                    false => token.bytes().try_for_each(|byte| self.expect(byte))?,
                }
            }
            if let Some(parameter) = shape.parameters.get(index) {
                values.push(Some(self.parameter(shape, parameter)?));
            }
        }
        Ok(values)
    }

    fn parameter(&mut self, shape: &Shape, parameter: &Parameter) -> Parsed<Attr> {
        let start = self.at as u32;
        self.parameter_value(parameter.holds).map_err(|mut error| {
            if error.notes.is_empty() {
                let note = format!("failed to parse parameter '{}' of {}", parameter.name, shape.name);
                error.notes.push(crate::Diagnostic::note(note).at_offset(start));
            }
            error
        })
    }

    /// The value of one parameter of a type or an attribute.
    pub fn parameter_value(&mut self, holds: Holds) -> Parsed<Attr> {
        let cx = self.cx;
        let of_kind = |parser: &mut Self, what, valid: fn(&AttrData) -> bool| {
            parser.attr_where(what, |_, attr| valid(cx.attr_data(attr)))
        };
        match holds {
            Holds::Unsigned(width) => Ok(cx.int_attr(Type::I64, self.unsigned(width)? as i64)),
            Holds::Signed => Ok(cx.int_attr(Type::I64, self.integer(64)?)),
            Holds::Bool if self.at_number() => match self.number_attr().map(|number| self.is_zero(number))? {
                true => Ok(Attr::FALSE),
                false => Ok(Attr::TRUE),
            },
            Holds::Bool => self.attr_where("true or false", |_, attr| matches!(attr, Attr::TRUE | Attr::FALSE)),
            Holds::String if self.peek() == b'"' => Ok(cx.string_attr(self.string()?)),
            Holds::String => of_kind(self, "a string", |data| matches!(data, AttrData::String(_))),
            Holds::Integer => of_kind(self, "an integer", |data| matches!(data, AttrData::Int(..))),
            Holds::Float => of_kind(self, "a float", |data| matches!(data, AttrData::Float(..))),
            Holds::Type => of_kind(self, "a type", |data| matches!(data, AttrData::Type(_))),
            Holds::Symbol => self.attr_where("a symbol", |_, attr| cx.as_symbol(attr).is_some()),
            Holds::Distinct => of_kind(self, "distinct[…]<>", |data| matches!(data, AttrData::Distinct(..))),
            Holds::FusedLoc => self.attr_where("a fused location", |_, attr| match *cx.attr_data(attr) {
                AttrData::Loc(loc) => matches!(cx.loc_data(loc), LocData::Fused(..) | LocData::Debug(_)),
                _ => false,
            }),
            Holds::Any => self.attr(),
            Holds::Word(cases, what) => Ok(cx.keyword_attr(self.case(cases, what)?.0)),
            Holds::Bits(cases, what) => self.joined_cases(cases, what),
            Holds::Of(name) => self.stripped_attr(name),
            Holds::Member(family) => self.attr_where(family.description, |parser, attr| {
                parser.shape_of(attr).is_some_and(|shape| shape.style.families & family.bits == family.bits)
            }),
            Holds::List(item) => self.parameter_list(*item),
            Holds::Braced(item) => self.within(b"{}", |parser| parser.parameter_list(*item)),
            Holds::Bracketed(item) => Ok(cx.attr(AttrData::Array(self.list(b"[]", |it| it.parameter_value(*item))?))),
        }
    }

    /// A list with no brackets. It ends before the comma of the next named parameter.
    fn parameter_list(&mut self, item: Holds) -> Parsed<Attr> {
        let mut items = SmallVec::new();
        while !matches!(self.peek(), b'>' | b']' | b'}') {
            let end = self.end;
            let goes_on = items.is_empty() || self.eat(b',') && self.peek_word().is_empty();
            if !goes_on {
                self.seek(end);
                break;
            }
            items.push(self.parameter_value(item)?);
        }
        Ok(self.cx.attr(AttrData::Array(items)))
    }

    /// One case of an enumeration, bare or in quotes.
    pub fn case(&mut self, cases: &Enumeration, what: &str) -> Parsed<(&'static str, i64)> {
        let (start, word) = (self.at, self.key(&format!("keyword for {what}"))?);
        let case = cases.cases.iter().find(|case| case.0.as_bytes() == &*word);
        case.copied().ok_or_else(|| hints::unknown_case(start, &word, cases, what))
    }

    /// `Public` or `"Public|Artificial"`
    fn joined_cases(&mut self, cases: &Enumeration, what: &str) -> Parsed<Attr> {
        let (start, mut words) = (self.at, self.key("keyword")?.into_owned());
        while self.eat(b'|') {
            words = [&words, self.word("keyword")?].join(&b'|');
        }
        let mut bits = 0;
        for word in words.split(|&byte| byte == b'|').map(<[u8]>::trim_ascii) {
            bits |= match word {
                b"Zero" | b"" => 0,
                b"Bit0" => 1,
                b"Bit1" => 2,
                _ => cases.value(word).ok_or_else(|| hints::unknown_case(start, word, cases, what))?,
            };
        }
        Ok(self.cx.keyword_attr(&cases.keywords(bits).unwrap_or_default()))
    }

    /// `<nsw, nuw>` or `<none>`, as bits.
    pub fn flag_list(&mut self, cases: &Enumeration, what: &str) -> Parsed<i64> {
        let mut bits = 0;
        self.enclosed(b"<>", |parser| match parser.eat_word("none") {
            true => Ok(()),
            false => parser.case(cases, what).map(|case| bits |= case.1),
        })?;
        Ok(bits)
    }

    fn flag_parameter(&mut self, shape: &Shape) -> Parsed<Values> {
        let Holds::Bits(cases, what) = shape.parameters[0].holds else { unreachable!("a flag list holds bits") };
        let words = cases.keywords(self.flag_list(cases, what)?);
        Ok(smallvec![words.map(|words| self.cx.keyword_attr(&words))])
    }
}
