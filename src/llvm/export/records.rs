//! Debug records. They are added once the whole function exists, because one may name a value that comes later.

use rustc_hash::FxHashMap;

use super::Made;
use super::function::FunctionExporter;
use super::locations::Site;
use crate::Diagnostic;
use crate::ir::{Attr, Context, OpRef, Opcode, Type, Value};
use crate::llvm::sys::{self, Record, RecordKind, Slice, ValueKind};
use crate::llvm::tables::RECORD_KINDS;

#[derive(Default)]
pub(super) struct Records<'c> {
    /// The debug ops, each with the instruction that follows it.
    placed: Vec<(OpRef<'c>, sys::Value<'c>)>,
    waiting: Vec<OpRef<'c>>,
    /// The values of late records.
    fills: FxHashMap<(Attr, Option<Site<'c>>), Value>,
}

impl<'c> Records<'c> {
    #[inline]
    pub(super) fn place_before(&mut self, instruction: sys::Value<'c>) {
        if !self.waiting.is_empty() {
            self.placed.extend(self.waiting.drain(..).map(|op| (op, instruction)));
        }
    }
}

macro_rules! fields {
    ($($name:ident),*) => {
        /// The fields in a debug op's location; `docs/format.md` explains each.
        #[derive(Default)]
        struct Fields { $($name: Option<Attr>,)* }

        impl Fields {
            fn of(op: OpRef<'_>) -> Self {
                let (cx, mut fields): (&Context, _) = (op.context(), Self::default());
                for &(name, value) in cx.entries(cx.loc_fields(op.loc())) {
                    match cx.bytes(name) {
                        $(name if name == stringify!($name).as_bytes() => fields.$name = Some(value),)*
                        _ => {}
                    }
                }
                fields
            }
        }
    };
}

fields!(var, expr, label, kind, args, arg, id, address_expr, address, empty, late);

impl<'c> FunctionExporter<'_, 'c> {
    pub(super) fn note_record(&mut self, op: OpRef<'c>) -> Made<()> {
        let cx = self.exporter.cx;
        match cx.entry(cx.loc_fields(op.loc()), "fills").zip(op.operands().first()) {
            Some((number, &value)) => {
                _ = self.records.fills.insert((number, self.exporter.inlining_site(op.loc())?), value)
            }
            None => self.records.waiting.push(op),
        }
        Ok(())
    }

    pub(super) fn add_records(&mut self) -> Result<(), Diagnostic> {
        let placed = std::mem::take(&mut self.records.placed);
        for (at, &(op, instruction)) in placed.iter().enumerate() {
            let following = placed[at + 1..].iter().map(|&(op, _)| (op, Fields::of(op)));
            let parts = following.take_while(|(_, fields)| fields.arg.is_some() || fields.address.is_some());
            let added = self.add_record(op, parts, instruction);
            self.exporter.placed(op, added)?;
        }
        Ok(())
    }

    /// `parts` are the ops that supply the record's other values.
    fn add_record(
        &mut self,
        op: OpRef<'c>,
        parts: impl Iterator<Item = (OpRef<'c>, Fields)>,
        before: sys::Value<'c>,
    ) -> Made<()> {
        let (cx, fields) = (self.exporter.cx, Fields::of(op));
        // The op is a part of another record, or the text has lost its locations.
        let Some(subject) = fields.var.or(fields.label) else { return Ok(()) };
        // The code was inlined at a call with no location, so it has no place in the debug info.
        let Some(location) = self.exporter.location(op.loc())? else { return Ok(()) };
        let mut node = |node: Option<Attr>| node.map(|node| self.exporter.node_attr(node)).transpose();
        let mut record = Record {
            location: Some(location),
            subject: node(Some(subject))?,
            expression: node(fields.expr)?,
            id: node(fields.id)?,
            address_expression: node(fields.address_expr)?,
            ..Record::default()
        };
        record.kind = match (op.opcode(), fields.kind) {
            (Opcode::DbgLabel, _) => RecordKind::Label,
            (Opcode::DbgDeclare, _) => RecordKind::Declare,
            (_, None) => RecordKind::Value,
            (_, Some(word)) => {
                let row = RECORD_KINDS.iter().find(|row| Some(row.1.as_bytes()) == cx.as_bytes(word));
                row.ok_or("its kind must be one of: assign, declare, declare_value")?.0
            }
        };
        if record.kind != RecordKind::Label {
            self.add_values(op, &fields, parts, &mut record)?;
        }
        if let Some(id) = record.id
            && let Some(site) = self.exporter.inlining_site(op.loc())?
        {
            record.id = Some(self.exporter.inlined_copy(id, site)?);
        }
        if before.add_record(&record) {
            Ok(())
        } else {
            Err("a node of its record is missing or of the wrong class".into())
        }
    }

    /// A value whose op a pass has removed becomes poison.
    fn add_values(
        &mut self,
        op: OpRef<'c>,
        fields: &Fields,
        parts: impl Iterator<Item = (OpRef<'c>, Fields)>,
        record: &mut Record<'c>,
    ) -> Made<()> {
        let cx = self.exporter.cx;
        let Some(count) = fields.args.map(|count| cx.as_u64(count).unwrap_or(0) as usize).or(fields.id.and(Some(0)))
        else {
            record.value = Some(self.record_operand(op, fields)?);
            return Ok(());
        };
        if count > self.body.op_count() {
            return Err("it has more 'args' than its function has ops".into());
        }
        let lost = self.exporter.filler(ValueKind::Poison, Type::PTR)?;
        let mut values = vec![lost; count];
        if let Some(first) = values.first_mut() {
            *first = self.record_value(op, fields)?;
        }
        record.address = fields.id.map(|_| lost.as_metadata());
        for (part, fields) in parts {
            match fields.arg.map(|position| values.get_mut(cx.as_u64(position)? as usize)) {
                Some(Some(value)) => *value = self.record_value(part, &fields)?,
                Some(None) => {}
                None => record.address = Some(self.record_operand(part, &fields)?),
            }
        }
        record.value = match fields.args {
            Some(_) => self.exporter.context.arg_list(Slice::new(&values)),
            None => Some(self.record_operand(op, fields)?),
        };
        Ok(())
    }

    fn record_operand(&mut self, op: OpRef<'c>, fields: &Fields) -> Made<sys::Metadata<'c>> {
        match fields.empty {
            Some(node) => self.exporter.node_attr(node),
            None => Ok(self.record_value(op, fields)?.as_metadata()),
        }
    }

    fn record_value(&mut self, op: OpRef<'c>, fields: &Fields) -> Made<sys::Value<'c>> {
        let late =
            fields.late.map(|number| self.exporter.inlining_site(op.loc()).map(|site| (number, site))).transpose()?;
        let value = late.and_then(|key| self.records.fills.get(&key)).or(op.operands().first());
        self.folded(*value.ok_or("it has no value")?)
    }
}
