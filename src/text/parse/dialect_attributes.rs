//! `#llvm.*` and `#dlti.*` attributes, read by their rows in the table of shapes.

use smallvec::{SmallVec, smallvec};

use super::{Parsed, Parser, error, fail, hints, shown};
use crate::dialect::attributes::{Holds, Layout, Parameter, Shape};
use crate::dialect::{Enumeration, Presence, dwarf};
use crate::ir::{Attr, AttrData, LocData, Type};
use crate::text::syntax::words;

/// The value of each parameter of a shape, in order.
type Values = SmallVec<[Option<Attr>; 16]>;

impl<'a> Parser<'a> {
    pub(super) fn shape_of(&self, attr: Attr) -> Option<&'static Shape> {
        let AttrData::Dialect(name, _) = *self.cx.attr_data(attr) else { return None };
        Shape::find(self.cx.bytes(name))
    }

    /// `#alias`, `#dialect.name<…>` or `#dialect<name …>`
    pub(super) fn hash_attr(&mut self) -> Parsed<Attr> {
        let (start, name) = (self.at, self.name(b'#', "attribute")?);
        if self.is_alias(name) {
            return self.attr_alias(name);
        }
        let find = |name: &[u8]| Shape::find(name).ok_or_else(|| hints::unknown_attribute(start, name));
        match &name[1..] {
            dialect @ (b"llvm" | b"dlti") => self.within(b"<>", |parser| {
                let shape = find(&[dialect, parser.word("attribute name")?].join(&b'.'))?;
                parser.shaped(shape)
            }),
            name if name.starts_with(b"llvm.") || name.starts_with(b"dlti.") => self.shaped(find(name)?),
            name if let Some(shape) = Shape::find(name) => self.shaped(shape),
            _ => self.foreign_attr(start),
        }
    }

    /// The attribute called `name`, which may be written without that.
    pub(super) fn stripped_attr(&mut self, name: &str) -> Parsed<Attr> {
        match Shape::find(name.as_bytes()) {
            Some(shape) if self.peek() == b'<' => self.shaped(shape),
            _ => self.attr_where(&format!("#{name}"), |parser, attr| parser.cx.dialect_attr_name(attr) == Some(name)),
        }
    }

    pub(super) fn attr_where(&mut self, what: &str, valid: impl FnOnce(&Self, Attr) -> bool) -> Parsed<Attr> {
        let (start, attr) = (self.at, self.attr()?);
        if valid(self, attr) {
            Ok(attr)
        } else {
            fail(start, format!("invalid kind of attribute specified: expected {what}"))
        }
    }

    /// The parameters, after the attribute's name.
    fn shaped(&mut self, shape: &'static Shape) -> Parsed<Attr> {
        let start = self.at;
        let values = self.nested(|parser| match shape.layout {
            Layout::NamedOrBare if parser.byte(parser.end) != b'<' => Ok(Values::new()),
            Layout::Named | Layout::NamedOrBare => parser.named_parameters(shape),
            Layout::Between(texts) => parser.ordered_parameters(shape, texts),
            Layout::FlagList => parser.flag_parameter(shape),
            Layout::Range => parser.within(b"<>", Self::range),
            Layout::Expression => parser.within(b"<>", Self::expression),
            Layout::Entries => {
                Ok(smallvec![Some(parser.cx.attr(AttrData::Array(parser.list(b"<>", Self::layout_entry)?)))])
            }
        })?;
        let given = shape.parameters.iter().zip(&values).map(|(parameter, &value)| (parameter, value));
        if let Some((missing, _)) =
            given.clone().find(|(it, value)| it.presence == Presence::Required && value.is_none())
        {
            return fail(start, format!("struct is missing required parameter: {}", missing.name));
        }
        let kept = given.filter_map(|(parameter, value)| {
            let is_default = |&value: &Attr| parameter.presence == Presence::Defaulted && self.is_zero(value);
            Some((parameter.name, value.filter(|value| !is_default(value))?))
        });
        Ok(self.cx.dialect_attr(shape.name, kept))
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

    fn ordered_parameters(&mut self, shape: &'static Shape, texts: &[&str]) -> Parsed<Values> {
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
                let note = format!("failed to parse parameter '{}' of #{}", parameter.name, shape.name);
                error.notes.push(crate::Diagnostic::note(note).at_offset(start));
            }
            error
        })
    }

    fn parameter_value(&mut self, holds: Holds) -> Parsed<Attr> {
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
            Holds::Member(family) => self.attr_where(hints::family(family), |parser, attr| {
                parser.shape_of(attr).is_some_and(|shape| shape.family.contains(family))
            }),
            Holds::List(item) => self.parameter_list(*item),
            Holds::Braced(item) => self.within(b"{}", |parser| parser.parameter_list(*item)),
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
    pub(super) fn case(&mut self, cases: &Enumeration, what: &str) -> Parsed<(&'static str, i64)> {
        let (start, word) = (self.at, self.key(&format!("keyword for {what}"))?);
        let case = cases.cases.iter().find(|case| case.0.as_bytes() == &*word);
        case.copied().ok_or_else(|| hints::unknown_case(start, &word, cases, what))
    }

    /// `Public` or `"Public|Artificial"`
    fn joined_cases(&mut self, cases: &Enumeration, what: &str) -> Parsed<Attr> {
        let (start, words) = (self.at, self.key("keyword")?);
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
    pub(super) fn flag_list(&mut self, cases: &Enumeration, what: &str) -> Parsed<i64> {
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

    /// `i32, 0, 10`
    fn range(&mut self) -> Parsed<Values> {
        let (start, ty) = (self.at, self.ty()?);
        let width = self.cx.int_width(ty).ok_or_else(|| self.wrong_type(start, "builtin.integer", ty))?;
        let mut bound = || {
            self.expect(b',')?;
            Ok(Some(self.cx.wide_int_attr(self.scalar(self.cx.int_type(width))?)))
        };
        [bound(), bound()].into_iter().collect()
    }

    /// `[DW_OP_deref, DW_OP_plus_uconst(8)]`, or nothing.
    fn expression(&mut self) -> Parsed<Values> {
        let cx = self.cx;
        let argument = |parser: &mut Self| match parser.at_number() {
            true => parser.parameter_value(Holds::Signed),
            false => parser.parameter_value(Holds::Word(&dwarf::ENCODING, "debug info encoding")),
        };
        let operation = |parser: &mut Self| {
            let opcode = parser.parameter_value(Holds::Word(&dwarf::OPERATION, "debug info operation encoding"))?;
            let arguments = (parser.peek() == b'(').then(|| parser.list(b"()", argument)).transpose()?;
            let arguments = arguments.map(|arguments| ("arguments", cx.attr(AttrData::Array(arguments))));
            Ok(cx.dialect_attr("llvm.di_expression_elem", [("opcode", opcode)].into_iter().chain(arguments)))
        };
        let operations = (self.peek() == b'[').then(|| self.list(b"[]", operation)).transpose()?;
        Ok(smallvec![operations.map(|operations| cx.attr(AttrData::Array(operations)))])
    }

    /// `key = value` or `#dlti.dl_entry<key, value>`
    fn layout_entry(&mut self) -> Parsed<Attr> {
        if self.peek() == b'#' {
            return self.stripped_attr("dlti.dl_entry");
        }
        if self.peek() != b'"' && !self.at_type() {
            return Err(error(self.at, "expected a type or a quoted string as the key of a DLTI entry"));
        }
        let key = self.attr()?;
        self.expect(b'=')?;
        Ok(self.cx.dialect_attr("dlti.dl_entry", [("key", key), ("value", self.attr()?)]))
    }
}
