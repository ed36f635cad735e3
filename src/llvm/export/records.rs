//! Debug records. They are added once the whole function exists, because one may name a value that comes later.

use super::function::FunctionExporter;
use super::instruction::Operands;
use super::{Exporter, Made};
use crate::Diagnostic;
use crate::ir::debug::{Record, RecordKind};
use crate::ir::metadata::{Class, Identity, Node};
use crate::ir::{OpRef, Value};
use crate::llvm::sys::{self, NodeParts, Slice, ValueKind};

#[derive(Default)]
pub(super) struct Records<'a, 'c> {
    /// Each with the instruction that follows it.
    placed: Vec<(OpRef<'a>, sys::Value<'c>)>,
    waiting: Vec<OpRef<'a>>,
}

impl<'a, 'c> Records<'a, 'c> {
    pub(super) fn note(&mut self, record: OpRef<'a>) {
        self.waiting.push(record);
    }

    #[inline]
    pub(super) fn place_before(&mut self, instruction: sys::Value<'c>) {
        if !self.waiting.is_empty() {
            self.placed.extend(self.waiting.drain(..).map(|op| (op, instruction)));
        }
    }
}

impl<'c> Exporter<'c> {
    fn expression(&mut self, node: Option<Node>) -> Made<Option<sys::Metadata<'c>>> {
        match node {
            Some(node) => self.node(node).map(Some),
            None => Ok(self.context.node(&NodeParts::bare(Class::Expression, Identity::Uniqued))),
        }
    }
}

impl<'c> FunctionExporter<'_, 'c> {
    pub(super) fn add_records(&mut self) -> Result<(), Diagnostic> {
        for (op, instruction) in std::mem::take(&mut self.records.placed) {
            let added = self.add_record(op, instruction);
            self.exporter.placed(op, added)?;
        }
        Ok(())
    }

    fn add_record(&mut self, op: OpRef<'_>, before: sys::Value<'c>) -> Made<()> {
        let record = Record::of(op).ok_or("the fields in its location are not those of a debug record")?;
        // The code was inlined at a call with no location, so it has no place in the debug info.
        let Some(location) = self.exporter.location(op.loc())? else { return Ok(()) };
        let fields = record.fields();
        let subject = Some(self.exporter.node(fields.subject)?);
        let mut made = sys::Record { location: Some(location), subject, ..sys::Record::default() };
        made.kind = match fields.kind {
            RecordKind::Value => sys::RecordKind::Value,
            RecordKind::Declare => sys::RecordKind::Declare,
            RecordKind::DeclareValue => sys::RecordKind::DeclareValue,
            RecordKind::Label => sys::RecordKind::Label,
            RecordKind::Assign(assignment) => {
                let id = self.exporter.node(assignment.id)?;
                made.id = Some(match self.exporter.inlining_site(op.loc())? {
                    Some(site) => self.exporter.inlined_copy(id, site)?,
                    None => id,
                });
                made.address_expression = self.exporter.expression(Some(assignment.address_expression))?;
                made.address = self.record_operand(record.address(), assignment.empty_address)?;
                sys::RecordKind::Assign
            }
        };
        if fields.kind != RecordKind::Label {
            made.expression = self.exporter.expression(fields.expression)?;
            made.value = match fields.is_list {
                true => self.record_list(record.values())?,
                false => self.record_operand(record.values().first().copied(), fields.empty)?,
            };
        }
        if before.add_record(&made) { Ok(()) } else { Err("one of its nodes is of the wrong class".into()) }
    }

    fn record_value(&mut self, value: Value) -> Made<sys::Value<'c>> {
        match self.body.is_erased(value) {
            true => self.exporter.filler(ValueKind::Poison, self.body.value_type(value)),
            false => self.folded(value),
        }
    }

    fn record_list(&mut self, values: &[Value]) -> Made<Option<sys::Metadata<'c>>> {
        let mut made = Operands::new();
        for &value in values {
            made.push(self.record_value(value)?);
        }
        Ok(self.exporter.context.arg_list(Slice::new(&made)))
    }

    fn record_operand(&mut self, value: Option<Value>, empty: Option<Node>) -> Made<Option<sys::Metadata<'c>>> {
        match value {
            Some(value) => Ok(Some(self.record_value(value)?.as_metadata())),
            None => empty.map(|node| self.exporter.node(node)).transpose(),
        }
    }
}
