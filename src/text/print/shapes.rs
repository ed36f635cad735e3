//! The types and attributes that dialects define, written by their [`Shape`]s.

use super::Printer;
use super::survey::Item;
use crate::ir::def::Shape;
use crate::ir::def::shape::{Holds, Layout};
use crate::ir::{Attr, AttrData, Str};
use crate::text::{ShapeSyntax, with_stack};

impl Printer<'_> {
    /// `dialect.name<…>` or `dialect<name …>`, after the sigil.
    pub(super) fn shaped(&mut self, name: Str, shape: Option<&Shape>, parameters: &[(Str, Attr)]) {
        let start = self.out.len();
        self.raw(name);
        let Some(shape) = shape else { return self.enclosed(b"<>", parameters.iter().copied(), Self::short_entry) };
        let end = self.out.len();
        self.parameters(shape, parameters);
        // Only angle brackets or a type may follow a dotted name.
        if let (Some(dot), false) =
            (shape.name.find('.'), matches!(self.out[end..], [] | [b'<', ..] | [b' ', b':', ..]))
        {
            self.out[start + dot] = b'<';
            self.text(">");
        }
    }

    /// An attribute where the syntax already says that it is the one called `name`.
    pub fn stripped_attr(&mut self, attr: Attr, name: &str) {
        let is_it = self.cx.dialect_attr_name(attr) == Some(name);
        let shape = self.cx.registry().attribute(name.as_bytes()).filter(|_| is_it);
        let Some(shape) = shape.filter(|shape| !matches!(shape.style.layout, Layout::NamedOrBare)) else {
            return self.attr(attr);
        };
        if self.use_alias(Item::Attr(attr)) || self.out.len() > self.limit {
            return;
        }
        let start = self.out.len();
        with_stack(|| self.parameters(shape, self.cx.entries(attr)));
        if self.out.get(start) == Some(&b' ') {
            self.out.remove(start);
        }
    }

    /// What follows the name.
    fn parameters(&mut self, shape: &Shape, given: &[(Str, Attr)]) {
        let cx = self.cx;
        let holds = |key| {
            let parameter = shape.parameters.iter().find(|parameter| parameter.name.as_bytes() == cx.bytes(key));
            parameter.map_or(Holds::Any, |parameter| parameter.holds)
        };
        match shape.style.layout {
            Layout::NamedOrBare if given.is_empty() => {}
            Layout::Named | Layout::NamedOrBare => self.enclosed(b"<>", given, |printer, &(key, value)| {
                printer.raw(key);
                printer.text(" = ");
                printer.parameter(holds(key), value);
            }),
            Layout::Between(texts) => {
                for (index, text) in texts.iter().enumerate() {
                    self.text(text);
                    if let Some(&(key, value)) = given.get(index) {
                        self.parameter(holds(key), value);
                    }
                }
            }
            Layout::FlagList => {
                self.flag_list(given.first().and_then(|words| cx.as_bytes(words.1)).unwrap_or_default())
            }
            Layout::Custom(syntax) => (ShapeSyntax::of(syntax).print)(self, given),
        }
    }

    /// The value of one parameter of a type or an attribute.
    pub fn parameter(&mut self, holds: Holds, value: Attr) {
        match (holds, self.cx.attr_data(value)) {
            (Holds::Unsigned(_), AttrData::Int(bits, _)) => self.unsigned(bits.words()[0]),
            (Holds::Signed, AttrData::Int(bits, _)) => self.signed_int(bits),
            (Holds::String, AttrData::String(text)) => self.string(*text),
            (Holds::Of(name), _) => self.stripped_attr(value, name),
            (Holds::List(&item), AttrData::Array(items)) => {
                self.separated(items, |printer, &value| printer.parameter(item, value));
            }
            (Holds::Braced(&item), AttrData::Array(items)) => {
                self.enclosed(b"{}", items, |printer, &value| printer.parameter(item, value));
            }
            (Holds::Bracketed(&item), AttrData::Array(items)) => {
                self.enclosed(b"[]", items, |printer, &value| printer.parameter(item, value));
            }
            _ => self.attr(value),
        }
    }

    /// `<nsw, nuw>` or `<none>`, from words that `|` joins.
    pub fn flag_list(&mut self, words: &[u8]) {
        let words = if words.is_empty() { b"none" } else { words };
        self.enclosed(b"<>", words.split(|&byte| byte == b'|'), |printer, word| printer.out.extend_from_slice(word));
    }
}
