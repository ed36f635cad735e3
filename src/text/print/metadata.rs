//! The nodes of the module's `rt.metadata`, written straight from their table.

use rayon::prelude::*;

use super::{Printer, without_aliases};
use crate::ir::def::Enumeration;
use crate::ir::metadata::dwarf;
use crate::ir::metadata::{Field, Identity, Node, Rest, Slot, Table};
use crate::ir::{Context, Key, Loc};

const SUBJECTS: [Key; 2] = [Key::new("var"), Key::new("label")];

impl Printer<'_> {
    /// The name of the variable or label that a record has only by its number.
    pub(super) fn subject_comment(&mut self, loc: Loc) {
        let (cx, fields) = (self.cx, self.cx.loc_fields(loc));
        let subject = SUBJECTS.iter().find_map(|&name| cx.as_node(cx.entry(fields, name)?));
        if let Some((table, subject)) = self.table.zip(subject).filter(|(table, subject)| table.contains(*subject))
            && let Field::String(name) = table.get(subject, "name")
            && self.options.locations
        {
            self.text(" // ");
            self.key(name);
        }
    }

    /// A node on a line of its own, with its number in a comment.
    pub(super) fn node(&mut self, table: &Table, node: Node) {
        let (class, fields) = (table.class(node), table.fields(node));
        self.text("\n  {kind = \"");
        self.text(class.name());
        self.text("\"");
        if table.identity(node) == Identity::Distinct {
            self.text(", distinct");
        }
        for (&(name, slot), &field) in class.fields().iter().zip(fields).filter(|(_, field)| **field != Field::Null) {
            self.text(", ");
            self.text(name);
            if !matches!(slot, Slot::Flag) {
                self.text(" = ");
                self.field(slot, field);
            }
        }
        match (class.rest(), fields.get(class.fields().len()..).unwrap_or_default()) {
            (None, _) | (_, []) => {}
            (Some(Rest::Operands), operands) => {
                self.text(", operands = ");
                self.enclosed(b"[]", operands.iter().copied(), Self::node_operand);
            }
            (Some(Rest::Elements), elements) => {
                self.text(", elements = ");
                self.expression_elements(elements);
            }
        }
        self.text(if node.0 as usize + 1 == table.len() { "} // " } else { "}, // " });
        self.unsigned(node.0);
    }

    fn field(&mut self, slot: Slot, field: Field) {
        let number = || field.as_scalar(self.cx).unwrap_or(0);
        match slot {
            Slot::Operand(_) | Slot::Text(_) | Slot::Wide => self.node_operand(field),
            Slot::Signed => self.signed(number() as i64),
            Slot::Named(cases) => self.named_number(number(), cases),
            Slot::Bits(cases) => self.named_bits(number(), cases),
            Slot::Number | Slot::Optional | Slot::Flag => self.unsigned(number()),
        }
    }

    fn node_operand(&mut self, field: Field) {
        match field {
            Field::Null => self.text("unit"),
            Field::Node(node) => {
                self.text("{node = ");
                self.unsigned(node.0);
                self.text("}");
            }
            Field::String(string) => self.string(string),
            Field::Constant(attr) => self.short_attr(attr),
            Field::Small(number) => self.unsigned(number),
        }
    }

    fn named_number(&mut self, number: u64, cases: &Enumeration) {
        match cases.keyword(number as i64) {
            Some(name) => self.quoted(name),
            None => self.unsigned(number),
        }
    }

    fn named_bits(&mut self, bits: u64, cases: &Enumeration) {
        let Some(names) = cases.split(bits as i64).filter(|names| !names.is_empty()) else {
            return self.unsigned(bits);
        };
        for (index, name) in names.into_iter().enumerate() {
            self.text(if index == 0 { "\"" } else { "|" });
            self.text(name);
        }
        self.text("\"");
    }

    /// `["DW_OP_plus_uconst", 8]`
    fn expression_elements(&mut self, elements: &[Field]) {
        let (cx, mut arguments) = (self.cx, 0);
        self.enclosed(b"[]", elements.iter().map(|element| element.as_scalar(cx).unwrap_or(0)), |printer, number| {
            if arguments > 0 {
                arguments -= 1;
                return printer.unsigned(number);
            }
            arguments = dwarf::OPERATION.keyword(number as i64).map_or(0, dwarf::argument_count);
            printer.named_number(number, &dwarf::OPERATION);
        });
    }
}

impl Table {
    /// The value of `rt.metadata`, with no aliases, in pieces.
    pub(crate) fn text(&self, cx: &Context) -> Vec<Vec<u8>> {
        const PIECE: usize = 4096;
        let piece = |start: usize| {
            let nodes = (start..self.len().min(start + PIECE)).map(|index| Node(index as u32));
            without_aliases(cx, usize::MAX, |printer| nodes.for_each(|node| printer.node(self, node)))
        };
        let mut pieces = vec![b"[".to_vec()];
        pieces.par_extend((0..self.len()).into_par_iter().step_by(PIECE).map(piece));
        pieces.push(b"\n]".to_vec());
        pieces
    }
}
