//! Debug locations and debug records.

use rustc_hash::FxHashMap;

use super::function::BodyImporter;
use super::instruction::Operands;
use super::{Attrs, Importer};
use crate::dialects::llvm::key;
use crate::ir::debug::{Assignment, RecordFields, RecordKind};
use crate::ir::metadata::{Class, Field, Node};
use crate::ir::{Attr, Block, DebugLoc, FilePosition, Loc, LocData, NewOp, Opcode, Str, Type};
use crate::llvm::sys::{self, MetadataKind};

#[derive(Default)]
pub(super) struct Cache<'c> {
    /// Each scope's node and file name.
    scopes: FxHashMap<sys::Metadata<'c>, (Node, Str)>,
    /// Neighbouring instructions often share a location.
    last: Option<(sys::Metadata<'c>, Loc)>,
    /// Many records share their fields.
    records: FxHashMap<RecordFields, Attr>,
}

impl<'c> Importer<'c> {
    #[inline]
    pub(super) fn location(&mut self, location: Option<sys::Metadata<'c>>) -> Loc {
        match (location, self.debug.last) {
            (None, _) => Loc::NONE,
            (Some(node), Some((last, loc))) if node == last => loc,
            (Some(node), _) => {
                let loc = self.new_location(node);
                self.debug.last = Some((node, loc));
                loc
            }
        }
    }

    fn new_location(&mut self, location: sys::Metadata<'c>) -> Loc {
        let at = location.location();
        let Some(scope) = at.scope else { return Loc::NONE };
        self.has_locations = true;
        let (scope, file) = self.debug.scopes.get(&scope).copied().unwrap_or_else(|| {
            let node = self.node(scope);
            let file = self.file_name(node);
            *self.debug.scopes.entry(scope).or_insert((node, file))
        });
        let inlined_at = at.inlined_at.map(|node| self.node(node));
        let mut fields = Attrs::new(self.cx);
        fields.flag_if(key::IMPLICIT, at.implicit);
        fields.number(key::ATOM_GROUP, Type::I64, at.atom_group);
        fields.number(key::ATOM_RANK, Type::I64, at.atom_rank.into());
        fields.set_some(key::NODE, at.distinct.then(|| self.node_attr(location)));
        let position = FilePosition { file, line: at.line, column: at.column };
        self.cx.loc(LocData::Debug(DebugLoc { position, scope, inlined_at, extra: fields.finish() }))
    }

    fn file_name(&self, scope: Node) -> Str {
        let table = &self.metadata.table;
        let file = table.contains(scope).then(|| table.get(scope, "file").as_node()).flatten();
        match file.map(|file| table.get(file, "filename")) {
            Some(Field::String(name)) => name,
            _ => Str::EMPTY,
        }
    }
}

impl<'c> BodyImporter<'_, 'c> {
    /// Gives a function the file and line of its subprogram, for people and messages. Export does not read them.
    pub(super) fn locate_function(&mut self) {
        let (cx, root, table) = (self.cx, self.body.root(), &self.importer.metadata.table);
        let subprogram = cx.attachment_in(root.attrs(), "dbg");
        if let Some(subprogram) = subprogram.filter(|&node| table.class(node) == Class::Subprogram) {
            let line = table.get(subprogram, "line").as_scalar(cx).unwrap_or(0) as u32;
            let loc =
                cx.loc(LocData::File(FilePosition { file: self.importer.file_name(subprogram), line, column: 0 }));
            self.body.set_loc(root.id(), loc);
        }
    }

    pub(super) fn record(&mut self, block: Block, record: &sys::Record<'c>) {
        let mut operands = Operands::new();
        let Some(fields) = self.record_fields(record, &mut operands) else {
            return self.importer.refuse("a debug record that lacks one of its nodes");
        };
        let attrs = *self.importer.debug.records.entry(fields).or_insert_with(|| fields.attrs(self.cx));
        let loc = self.importer.location(record.location);
        self.append(block, NewOp::new(Opcode::DebugRecord).operands(&operands).attrs(attrs).loc(loc));
    }

    fn record_fields(&mut self, record: &sys::Record<'c>, operands: &mut Operands) -> Option<RecordFields> {
        let mut fields = RecordFields::new(RecordKind::Label, self.importer.node(record.subject?));
        if record.kind == sys::RecordKind::Label {
            return Some(fields);
        }
        fields.expression = Some(self.importer.node(record.expression?));
        fields.kind = match record.kind {
            sys::RecordKind::Declare => RecordKind::Declare,
            sys::RecordKind::DeclareValue => RecordKind::DeclareValue,
            sys::RecordKind::Assign => RecordKind::Assign(Assignment {
                id: self.importer.node(record.id?),
                address_expression: self.importer.node(record.address_expression?),
                empty_address: None,
            }),
            _ => RecordKind::Value,
        };
        let parts = record.value?.parts();
        fields.is_list = parts.kind == MetadataKind::ArgList;
        if fields.is_list {
            for &value in parts.operands.get() {
                operands.push(self.value(value?.parts().value?));
            }
        } else {
            fields.empty = self.record_operand(record.value?, operands);
        }
        if let RecordKind::Assign(assignment) = &mut fields.kind {
            assignment.empty_address = self.record_operand(record.address?, operands);
        }
        Some(fields)
    }

    /// Adds a value to `operands`, or returns the node that stands for none.
    fn record_operand(&mut self, operand: sys::Metadata<'c>, operands: &mut Operands) -> Option<Node> {
        let Some(value) = operand.parts().value else { return Some(self.importer.node(operand)) };
        operands.push(self.value(value));
        None
    }
}
