//! Debug locations and debug records.

use rustc_hash::FxHashMap;

use super::function::BodyImporter;
use super::{Attrs, Importer};
use crate::ir::metadata::{Class, Field, Node};
use crate::ir::{Attr, Block, Context, DebugLoc, Definition, Dominance, FilePosition, Loc, LocData, NewOp, Op, Opcode};
use crate::ir::{Str, Type, Value};
use crate::llvm::sys::{self, MetadataKind, Record, RecordKind};
use crate::llvm::tables::RECORD_KINDS;

pub(super) struct Cache<'c> {
    /// Each scope's node and file name.
    scopes: FxHashMap<sys::Metadata<'c>, (Node, Str)>,
    /// Neighbouring instructions often share a location.
    last: Option<(sys::Metadata<'c>, Loc)>,
    /// The attributes of every debug op, which MLIR needs and nothing reads.
    variable_attrs: Attr,
    label_attrs: Attr,
}

impl Cache<'_> {
    pub(super) fn new(cx: &Context) -> Self {
        let empty = cx.string_attr("");
        let scope = [("scope", cx.dialect_attr("llvm.di_file", [("name", empty), ("directory", empty)]))];
        Self {
            scopes: FxHashMap::default(),
            last: None,
            variable_attrs: cx.dict_attr([("varInfo", cx.dialect_attr("llvm.di_local_variable", scope))]),
            label_attrs: cx.dict_attr([("label", cx.dialect_attr("llvm.di_label", scope))]),
        }
    }
}

impl<'c> Importer<'c> {
    #[inline]
    pub(super) fn location(&mut self, location: Option<sys::Metadata<'c>>) -> Loc {
        match (location, self.debug.last) {
            (None, _) => Loc::NONE,
            (Some(node), Some((last, loc))) if node == last => loc,
            (Some(node), _) => {
                let loc = self.location_with(location, Attrs::new(self.cx));
                self.debug.last = Some((node, loc));
                loc
            }
        }
    }

    /// A location that also carries what its op has no attribute for.
    pub(super) fn location_with(&mut self, location: Option<sys::Metadata<'c>>, mut fields: Attrs<'_>) -> Loc {
        let at = location.map(sys::Metadata::location).unwrap_or_default();
        self.has_locations |= at.scope.is_some() || !fields.entries.is_empty();
        let Some(scope) = at.scope else { return self.cx.with_loc_fields(Loc::NONE, fields.finish()) };
        let (scope, file) = self.debug.scopes.get(&scope).copied().unwrap_or_else(|| {
            let node = self.node(scope);
            let file = self.file_name(node);
            *self.debug.scopes.entry(scope).or_insert((node, file))
        });
        let inlined_at = at.inlined_at.map(|node| self.node(node));
        fields.flag_if("implicit", at.implicit);
        fields.number("atom_group", Type::I64, at.atom_group);
        fields.number("atom_rank", Type::I64, at.atom_rank.into());
        fields.set_some("node", location.filter(|_| at.distinct).map(|node| self.node_attr(node)));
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
        let subprogram = root.attr("rt.md").and_then(|attachments| cx.as_node(cx.entry(attachments, "dbg")?));
        if let Some(subprogram) = subprogram.filter(|&node| table.class(node) == Class::Subprogram) {
            let line = table.get(subprogram, "line").as_scalar(cx).unwrap_or(0) as u32;
            let loc =
                cx.loc(LocData::File(FilePosition { file: self.importer.file_name(subprogram), line, column: 0 }));
            self.body.set_loc(root.id(), loc);
        }
    }

    fn set_nodes<const N: usize>(&mut self, fields: &mut Attrs<'_>, nodes: [(&str, Option<sys::Metadata<'c>>); N]) {
        for (name, node) in nodes {
            fields.set_some(name, node.map(|node| self.importer.node_attr(node)));
        }
    }

    pub(super) fn record(&mut self, block: Block, record: &Record<'c>) {
        let mut fields = Attrs::new(self.cx);
        if record.kind == RecordKind::Label {
            self.set_nodes(&mut fields, [("label", record.subject)]);
            let loc = self.importer.location_with(record.location, fields);
            self.append(block, NewOp::new(Opcode::DbgLabel).attrs(self.importer.debug.label_attrs).loc(loc));
            return;
        }
        self.set_nodes(&mut fields, [("var", record.subject), ("expr", record.expression)]);
        self.set_nodes(&mut fields, [("id", record.id), ("address_expr", record.address_expression)]);

        let list = record.value.map(sys::Metadata::parts).filter(|parts| parts.kind == MetadataKind::ArgList);
        let values = list.as_ref().map_or(std::slice::from_ref(&record.value), |list| list.operands.get());
        fields.set_some("args", list.as_ref().map(|_| self.cx.int_attr(Type::I64, values.len() as i64)));
        let first = self.record_operand(values.first().copied().flatten(), &mut fields);
        let is_declaration = record.kind == RecordKind::Declare && self.cx.is_pointer(self.body.value_type(first));
        self.has_declarations |= is_declaration;
        let kind = RECORD_KINDS.iter().find(|row| row.0 == record.kind && !is_declaration);
        fields.text("kind", kind.map_or("", |row| row.1));
        let loc = self.importer.location_with(record.location, fields);
        self.append_record(block, if is_declaration { Opcode::DbgDeclare } else { Opcode::DbgValue }, first, loc);

        for (position, &value) in values.iter().enumerate().skip(1) {
            self.continue_record(block, value, ("arg", self.cx.int_attr(Type::I64, position as i64)));
        }
        if record.kind == RecordKind::Assign {
            self.continue_record(block, record.address, ("address", Attr::UNIT));
        }
    }

    fn record_operand(&mut self, operand: Option<sys::Metadata<'c>>, fields: &mut Attrs<'_>) -> Value {
        match operand.and_then(|operand| operand.parts().value) {
            Some(value) => self.value(value),
            None => {
                self.set_nodes(fields, [("empty", operand)]);
                self.poison(Type::PTR)
            }
        }
    }

    fn continue_record(&mut self, block: Block, operand: Option<sys::Metadata<'c>>, (role, detail): (&str, Attr)) {
        let mut fields = Attrs::new(self.cx);
        fields.set(role, detail);
        let value = self.record_operand(operand, &mut fields);
        let loc = self.importer.location_with(None, fields);
        self.append_record(block, Opcode::DbgValue, value, loc);
    }

    fn append_record(&mut self, block: Block, opcode: Opcode, value: Value, loc: Loc) {
        let is_surely_defined = self.body.defining_block(value).is_some_and(|home| home == block || home == self.entry)
            && self.body.defining_op(value).is_none_or(|op| op.edges().is_empty());
        let op = self
            .append(block, NewOp::new(opcode).operands(&[value]).attrs(self.importer.debug.variable_attrs).loc(loc));
        if !is_surely_defined {
            self.doubtful_records.push(op);
        }
    }

    /// LLVM lets a record name a value that does not dominate it, and MLIR does not.
    pub(super) fn defer_late_records(&mut self) {
        if self.doubtful_records.is_empty() {
            return;
        }
        let dominance = Dominance::new(&self.body, self.region);
        let mut late = std::mem::take(&mut self.doubtful_records);
        late.retain(|&record| {
            let record = self.body.op(record);
            let (home, block) = (self.body.defining_block(record.operands()[0]), record.block());
            home.zip(block).is_some_and(|(home, block)| home == block || !dominance.dominates(home, block))
        });
        late.into_iter().enumerate().for_each(|(number, record)| self.defer(record, number));
    }

    fn defer(&mut self, record: Op, number: usize) {
        let (cx, value, loc) = (self.cx, self.body.op(record).operands()[0], self.body.op(record).loc());
        let number = cx.int_attr(Type::I64, number as i64);
        let poison = self.poison(self.body.value_type(value));
        self.body.set_operand(record, 0, poison);
        self.body.set_loc(record, cx.with_loc_fields(loc, cx.with_entry(cx.loc_fields(loc), "late", Some(number))));

        let loc = cx.with_loc_fields(Loc::NONE, cx.dict_attr([("fills", number)]));
        let attrs = self.importer.debug.variable_attrs;
        let fill = self.body.create_op(NewOp::new(Opcode::DbgValue).operands(&[value]).attrs(attrs).loc(loc));
        match (self.body.definition(value), self.body.defining_block(value)) {
            (Definition::Result(op), Some(block)) => match self.body.op(op).edges().first() {
                Some(&edge) => {
                    self.bridge(edge);
                    self.insert_at_start(self.body.edge_target(edge), fill);
                }
                None => self.body.move_op(fill, block, self.body.next_op(op)),
            },
            (_, block) => self.insert_at_start(block.unwrap_or(self.entry), fill),
        }
    }
}
