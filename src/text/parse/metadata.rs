//! The module's `rt.metadata`, read straight into the table of nodes.

use std::borrow::Cow;

use super::tokens::{skip, take_number};
use super::{Parsed, Parser, error, fail, hints, shown};
use crate::ir::metadata::dwarf;
use crate::ir::metadata::{Class, Field, Identity, Node, Rest, Slot, Table};
use crate::ir::{Attr, AttrData, Type};

/// A value whose meaning is not known yet, since MLIR sorts `kind` in among the other entries.
enum Raw<'a> {
    Unit,
    Number(u64),
    String(Cow<'a, [u8]>),
    Field(Field),
    /// The items are in [`Scratch::items`].
    List,
}

/// Lists that are used again for each node.
#[derive(Default)]
struct Scratch<'a> {
    entries: Vec<(&'a [u8], Raw<'a>)>,
    items: Vec<(usize, Raw<'a>)>,
    fields: Vec<Field>,
}

/// The start of what looks like a node, after the one before it.
fn next_node(text: &[u8]) -> Option<usize> {
    memchr::memmem::find_iter(text, b"},").find_map(|at| {
        let mut rest = text[at + 2..].trim_ascii_start();
        if rest.starts_with(b"//") {
            rest = rest[memchr::memchr(b'\n', rest)?..].trim_ascii_start();
        }
        let is_operand = [&b"{node "[..], b"{type ", b"{value "].iter().any(|start| rest.starts_with(start));
        (rest.starts_with(b"{") && !is_operand).then_some(text.len() - rest.len())
    })
}

impl<'a> Parser<'a> {
    pub(super) fn metadata_table(&mut self) -> Parsed<Table> {
        self.expect(b'[')?;
        let mut ahead = self.read_ahead(next_node, |parser| {
            let (mut table, mut scratch) = (Table::default(), Scratch::default());
            while parser.peek() == b'{' {
                parser.node(&mut table, &mut scratch)?;
            }
            Ok(table)
        });
        let (mut table, mut scratch) = (Table::default(), Scratch::default());
        while !self.eat(b']') {
            match ahead.take(self) {
                Some(nodes) => table.append(nodes),
                None => self.node(&mut table, &mut scratch)?,
            }
        }
        Ok(table)
    }

    /// A node, and the comma after it.
    fn node(&mut self, table: &mut Table, scratch: &mut Scratch<'a>) -> Parsed<()> {
        let start = self.at;
        let (mut class, mut identity) = (None, Identity::Uniqued);
        scratch.items.clear();
        self.enclosed(b"{}", |parser| {
            let key = parser.word("the name of a field")?;
            let value = if parser.eat(b'=') { parser.raw_entry(&mut scratch.items)? } else { Raw::Unit };
            match (key, value) {
                (b"kind", Raw::String(name)) if class.is_none() => {
                    let found = Class::ALL.iter().find(|class| class.name().as_bytes() == &*name);
                    class = Some(*found.ok_or_else(|| hints::unknown_class(parser.offset_of(key), &name))?);
                }
                (b"distinct", Raw::Unit) => identity = Identity::Distinct,
                entry => scratch.entries.push(entry),
            }
            Ok(())
        })?;
        let class = class.ok_or_else(|| error(start, "a metadata node needs a 'kind'"))?;
        self.arrange(class, scratch)?;
        table.push(class, identity, scratch.fields.drain(..));
        if self.peek() == b']' { Ok(()) } else { self.expect(b',') }
    }

    fn raw_entry(&mut self, items: &mut Vec<(usize, Raw<'a>)>) -> Parsed<Raw<'a>> {
        if self.peek() != b'[' {
            return self.raw();
        }
        self.enclosed(b"[]", |parser| {
            items.push((parser.at, parser.raw()?));
            Ok(())
        })?;
        Ok(Raw::List)
    }

    fn raw(&mut self) -> Parsed<Raw<'a>> {
        let (start, mut rest) = (self.at, self.rest());
        if skip(&mut rest, b"{node = ")
            && let Some(node) = take_number(&mut rest).and_then(Node::numbered)
            && skip(&mut rest, b"}")
        {
            self.seek(self.offset_of(rest));
            return Ok(Raw::Field(Field::Node(node)));
        }
        if self.peek() == b'"' {
            return self.string().map(Raw::String);
        }
        if let Some(number) = self.eat_decimal() {
            if !self.eat(b':') || self.eat_word("i64") {
                return Ok(Raw::Number(number));
            }
        } else if self.eat(b'{') && self.eat_word("node") && self.eat(b'=') {
            let node = self.node_number()?;
            return self.expect(b'}').map(|()| Raw::Field(Field::Node(node)));
        }
        self.seek(start);
        let attr = self.attr()?;
        let node = self.cx.entry(attr, "node").and_then(|number| self.cx.as_node_or_number(number));
        Ok(match *self.cx.attr_data(attr) {
            AttrData::Unit => Raw::Unit,
            AttrData::String(string) => Raw::String(self.cx.bytes(string).into()),
            _ => Raw::Field(node.map_or(Field::Constant(attr), Field::Node)),
        })
    }

    /// Turns the entries of a node into its fields, in the order of its class.
    fn arrange(&self, class: Class, scratch: &mut Scratch<'a>) -> Parsed<()> {
        let Scratch { entries, items, fields } = scratch;
        fields.resize(class.fields().len(), Field::Null);
        let (mut seen, mut next) = (0u64, 0);
        for (key, raw) in entries.drain(..) {
            let problem =
                |what| error(self.offset_of(key), format!("{what} field '{}' of {}", shown(key), class.name()));
            // Fields come in their class's order, unless MLIR has sorted them.
            let later = class.fields()[next..].iter().position(|field| field.0.as_bytes() == key);
            let position = later.map(|later| next + later).or_else(|| class.position(key));
            next = position.map_or(next, |position| position + 1);
            let bit = 1 << position.unwrap_or(class.fields().len());
            match (position, key, class.rest(), raw) {
                (Some(position), .., raw) => {
                    let field = self.field(class.fields()[position].1, raw);
                    fields[position] = field.ok_or_else(|| problem("invalid value for"))?;
                }
                (_, b"operands", Some(rest @ Rest::Operands), Raw::List)
                | (_, b"elements", Some(rest @ Rest::Elements), Raw::List) => {
                    for (offset, item) in items.drain(..) {
                        let Some(item) = self.item(rest, item) else {
                            return fail(offset, "invalid item in a metadata node");
                        };
                        fields.push(item);
                    }
                }
                _ => return Err(problem("unknown")),
            }
            if seen & bit != 0 {
                return Err(problem("duplicate"));
            }
            seen |= bit;
        }
        Ok(())
    }

    fn item(&self, rest: Rest, raw: Raw<'_>) -> Option<Field> {
        match (rest, raw) {
            (Rest::Operands, raw) => self.field(Slot::Operand(0), raw),
            (Rest::Elements, Raw::String(name)) => {
                let number = dwarf::OPERATION.value(&name).or_else(|| dwarf::ENCODING.value(&name))?;
                Some(Field::some_scalar(self.cx, number as u64))
            }
            (Rest::Elements, raw) => self.field(Slot::Optional, raw),
        }
    }

    fn field(&self, slot: Slot, raw: Raw<'_>) -> Option<Field> {
        let cx = self.cx;
        let number = match (slot, raw) {
            (Slot::Operand(_) | Slot::Text(_), Raw::Unit) => return Some(Field::Null),
            (Slot::Operand(_) | Slot::Text(_), Raw::String(text)) => return Some(Field::String(cx.str(text))),
            (Slot::Operand(_), Raw::Field(field)) => return Some(field),
            (Slot::Operand(_) | Slot::Wide, Raw::Number(number)) => {
                return Some(Field::Constant(cx.int_attr(Type::I64, number as i64)));
            }
            (Slot::Wide, Raw::Field(Field::Constant(attr))) => return cx.as_int(attr).map(|_| Field::Constant(attr)),
            (Slot::Text(_), _) => return None,
            (Slot::Flag, Raw::Unit) => 1,
            (Slot::Named(cases), Raw::String(name)) => cases.value(&name)? as u64,
            (Slot::Bits(cases), Raw::String(names)) => cases.bits(&names)? as u64,
            (_, Raw::Number(number)) => number,
            (_, Raw::Field(Field::Constant(Attr::TRUE))) => 1,
            (Slot::Signed, Raw::Field(Field::Constant(attr))) => cx.as_i64(attr)? as u64,
            (_, Raw::Field(Field::Constant(attr))) => cx.as_u64(attr)?,
            _ => return None,
        };
        Some(if matches!(slot, Slot::Optional) { Field::some_scalar(cx, number) } else { Field::scalar(cx, number) })
    }
}
