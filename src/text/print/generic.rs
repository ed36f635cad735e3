//! The generic form: `"name"(operands)[successors] <{properties}> (regions) {attributes} : type`.

use super::Printer;
use super::op::Pending;
use super::regions::Implied;
use crate::ir::def::{Segments, Traits};
use crate::ir::{FOREIGN_NAME, Key, Opcode, Str, key};
use crate::text::syntax::flags::Group;
use crate::text::syntax::{FOREIGN_PROPERTIES, default_value};

impl Printer<'_> {
    pub(super) fn generic_op(&mut self, pending: &mut Pending<'_>) {
        let (op, body, segments) = (pending.op, pending.op.body(), pending.op.opcode().def().segments);
        match pending.take_str(FOREIGN_NAME) {
            Some(name) => self.string(name),
            None => self.quoted(op.opcode().name()),
        }
        if op.edges().is_empty() {
            self.enclosed(b"()", 0..op.operands().len(), |printer, index| printer.operand(op, index));
        } else {
            self.templates.stop_recording();
            self.enclosed(b"()", segments.operands(op), Self::value);
            self.enclosed(b"[]", op.edges(), |printer, &edge| printer.block_label(body.edge_target(edge)));
        }
        pending.attrs = segments.state(op, pending.attrs);
        if segments == Segments::Sized {
            self.properties_with(pending, &[], Some(key::OPERAND_SEGMENT_SIZES));
        } else {
            self.properties(pending, &[]);
        }
        if !op.regions().is_empty() {
            self.text(" ");
            self.enclosed(b"()", op.regions(), |printer, &region| printer.region(body, region, Implied::empty()));
        }
        self.dict(pending);
        self.text(" : ");
        let type_of = |value| body.value_type(value);
        self.function_type(segments.operands(op).map(type_of), op.results().iter().copied().map(type_of));
    }

    /// ` <{…}>`, with the properties that are at their default too, but not those that are `placed`.
    pub(super) fn properties(&mut self, pending: &mut Pending<'_>, placed: &[Key]) {
        self.properties_with(pending, placed, None);
    }

    fn properties_with(&mut self, pending: &mut Pending<'_>, placed: &[Key], sizes: Option<Key>) {
        let (cx, opcode) = (self.cx, pending.op.opcode());
        if opcode == Opcode::Foreign {
            if let Some(properties) = pending.take(FOREIGN_PROPERTIES) {
                self.text(" <");
                self.attr(properties);
                self.text(">");
            }
            return;
        }
        if opcode.is(Traits::UNKNOWN_TO_MLIR) {
            return;
        }
        let mut entries: Vec<(Str, _)> = Vec::new();
        let mut add = |key: Key, value: Option<_>| entries.extend(value.map(|value| (cx.str(key.name()), value)));
        for property in opcode.def().properties.iter().filter(|property| !placed.contains(&property.key)) {
            add(property.key, pending.take(property.key).or_else(|| default_value(cx, property)));
        }
        for group in Group::of(opcode) {
            add(group.property(opcode), group.attr(cx, opcode, pending.flags));
        }
        pending.flags -= opcode.def().flags;
        for name in opcode.def().segments.attribute_names().chain(sizes) {
            add(name, pending.take(name));
        }
        if !entries.is_empty() {
            entries.sort_unstable_by_key(|entry| cx.bytes(entry.0));
            self.text(" <");
            self.enclosed(b"{}", entries, Self::entry);
            self.text(">");
        }
    }
}
