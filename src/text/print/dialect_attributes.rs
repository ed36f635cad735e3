//! `#llvm.*` and `#dlti.*` attributes, written by their rows in the table of shapes.

use super::Printer;
use super::survey::Item;
use crate::dialect::attributes::{Holds, Layout, Shape};
use crate::ir::{Attr, AttrData, Str};
use crate::text::with_stack;

impl Printer<'_> {
    pub(super) fn dialect_attr(&mut self, name: Str, parameters: &[(Str, Attr)]) {
        let bytes = self.cx.bytes(name);
        self.text("#");
        match Shape::find(bytes) {
            // `#llvm<comdat any>`: only brackets may follow `#llvm.comdat`.
            Some(shape @ Shape { layout: Layout::Between([" ", ..]), .. }) => {
                self.text(&shape.name.replacen('.', "<", 1));
                self.parameters(shape, parameters);
                self.text(">");
            }
            Some(shape) => {
                self.raw(name);
                self.parameters(shape, parameters);
            }
            None => {
                self.raw(name);
                self.enclosed(b"<>", parameters.iter().copied(), Self::short_entry);
            }
        }
    }

    /// An attribute where the syntax already says that it is the one called `name`.
    pub(super) fn stripped_attr(&mut self, attr: Attr, name: &str) {
        let shape = Shape::find(name.as_bytes()).filter(|_| self.cx.dialect_attr_name(attr) == Some(name));
        match shape.filter(|shape| !matches!(shape.layout, Layout::NamedOrBare | Layout::Between([" ", ..]))) {
            Some(_) if self.use_alias(Item::Attr(attr)) || self.out.len() > self.limit => {}
            Some(shape) => with_stack(|| self.parameters(shape, self.cx.entries(attr))),
            None => self.attr(attr),
        }
    }

    /// What follows the attribute's name.
    fn parameters(&mut self, shape: &Shape, given: &[(Str, Attr)]) {
        let cx = self.cx;
        let holds = |key| {
            let parameter = shape.parameters.iter().find(|parameter| parameter.name.as_bytes() == cx.bytes(key));
            parameter.map_or(Holds::Any, |parameter| parameter.holds)
        };
        let first = given.first().map(|entry| entry.1);
        let items = first.map_or(&[][..], |list| cx.items(list)).iter().copied();
        match shape.layout {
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
            Layout::FlagList => self.flag_list(first.and_then(|words| cx.as_bytes(words)).unwrap_or_default()),
            Layout::Range => {
                self.text("<");
                self.types(first.and_then(|lower| cx.attr_type(lower)));
                for bound in given.iter().filter_map(|entry| cx.as_int(entry.1)) {
                    self.text(", ");
                    self.signed_int(bound);
                }
                self.text(">");
            }
            Layout::Expression if first.is_none() => self.text("<>"),
            Layout::Expression => {
                self.text("<");
                self.enclosed(b"[]", items, Self::expression_operation);
                self.text(">");
            }
            Layout::Entries => self.enclosed(b"<>", items, Self::layout_entry),
        }
    }

    fn parameter(&mut self, holds: Holds, value: Attr) {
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
            _ => self.attr(value),
        }
    }

    /// `<nsw, nuw>` or `<none>`, from words that `|` joins.
    pub(super) fn flag_list(&mut self, words: &[u8]) {
        let words = if words.is_empty() { b"none" } else { words };
        self.enclosed(b"<>", words.split(|&byte| byte == b'|'), |printer, word| printer.out.extend_from_slice(word));
    }

    /// `DW_OP_plus_uconst(8)`
    fn expression_operation(&mut self, operation: Attr) {
        for &(_, part) in self.cx.entries(operation) {
            match self.cx.attr_data(part) {
                AttrData::Array(arguments) if arguments.is_empty() => {}
                AttrData::Array(arguments) => {
                    self.enclosed(b"()", arguments, |printer, &it| printer.parameter(Holds::Unsigned(64), it));
                }
                _ => self.attr(part),
            }
        }
    }

    /// `key = value`
    fn layout_entry(&mut self, entry: Attr) {
        let &[(_, key), (_, value)] = self.cx.entries(entry) else { return self.attr(entry) };
        self.spell_attr(key);
        self.text(" = ");
        self.attr(value);
    }
}
