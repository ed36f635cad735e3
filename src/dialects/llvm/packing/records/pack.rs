//! From a record to the ops of a file.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::super::{Poisons, declarations, key, late};
use super::{field, stand_ins};
use crate::ir::debug::{Record, RecordFields, RecordKind};
use crate::ir::metadata::{NewNode, Node, spelled};
use crate::ir::{Attr, AttrName, Body, Context, Entries, Key, Loc, NewOp, Op, Opcode, Type, Value};

/// The first op of a record.
#[derive(Clone, Copy)]
struct Spelling {
    opcode: Opcode,
    attrs: Attr,
    /// What its location carries.
    fields: Attr,
}

/// What decides a spelling, beside the record's attributes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Operands {
    values: usize,
    is_pointer: bool,
}

/// Many records share their attributes.
#[derive(Default)]
pub(in super::super) struct Spellings {
    known: FxHashMap<(Attr, Operands), Spelling>,
    stand_ins: Option<[Attr; 2]>,
}

impl Spellings {
    fn stand_ins(&mut self, cx: &Context) -> [Attr; 2] {
        *self.stand_ins.get_or_insert_with(|| stand_ins(cx))
    }

    fn of(&mut self, record: Record<'_>) -> Spelling {
        let (cx, values) = (record.context(), record.values());
        let is_pointer = values.first().is_none_or(|&first| cx.is_pointer(record.body().value_type(first)));
        let (operands, stand_ins) = (Operands { values: values.len(), is_pointer }, self.stand_ins(cx));
        *self.known.entry((record.attrs(), operands)).or_insert_with(|| {
            let Spelling { opcode, attrs, fields } = native(cx, &record.fields(), operands)
                .unwrap_or_else(|| general(cx, &record.fields(), operands, stand_ins));
            let mut all = RecordFields::others(cx, record.attrs());
            all.extend_from_slice(cx.entries(attrs));
            Spelling { opcode, attrs: cx.dict(all), fields }
        })
    }
}

fn native(cx: &Context, fields: &RecordFields, operands: Operands) -> Option<Spelling> {
    let subject = fields.subject.spelling().filter(|_| !fields.is_list && fields.empty.is_none())?;
    let (opcode, name) = match fields.kind {
        RecordKind::Value => (Opcode::DbgValue, key::VAR_INFO),
        RecordKind::Declare if operands.is_pointer => (Opcode::DbgDeclare, key::VAR_INFO),
        RecordKind::Label => (Opcode::DbgLabel, key::LABEL),
        _ => return None,
    };
    let expression = match fields.expression {
        Some(node) => Some(spelled::expression_attr(cx, node)?).filter(|&attr| !cx.entries(attr).is_empty()),
        None => None,
    };
    let attrs = cx.with_entry(cx.dict_attr([(name, subject)]), key::LOCATION_EXPR, expression);
    Some(Spelling { opcode, attrs, fields: Attr::EMPTY_DICT })
}

fn general(cx: &Context, record: &RecordFields, operands: Operands, [variable, label]: [Attr; 2]) -> Spelling {
    if record.kind == RecordKind::Label {
        let fields = cx.dict_attr([(field::LABEL, cx.node_attr(record.subject))]);
        return Spelling { opcode: Opcode::DbgLabel, attrs: label, fields };
    }
    let mut fields = Entries::new();
    let mut set = |key: Key, value| fields.push((key.interned(cx), value));
    set(field::VAR, cx.node_attr(record.subject));
    set(field::EXPR, cx.node_attr(record.expression.unwrap_or_else(|| NewNode::expression(cx, &[]).add())));
    if let Some(empty) = record.empty {
        set(field::EMPTY, cx.node_attr(empty));
    }
    if record.is_list {
        set(field::ARGS, cx.int_attr(Type::I64, operands.values as i64));
    }
    let mut opcode = Opcode::DbgValue;
    match record.kind {
        RecordKind::Declare if operands.is_pointer => opcode = Opcode::DbgDeclare,
        RecordKind::Declare => set(field::KIND, cx.string_attr("declare")),
        RecordKind::DeclareValue => set(field::KIND, cx.string_attr("declare_value")),
        RecordKind::Assign(assignment) => {
            set(field::KIND, cx.string_attr("assign"));
            set(field::ID, cx.node_attr(assignment.id));
            set(field::ADDRESS_EXPR, cx.node_attr(assignment.address_expression));
        }
        RecordKind::Value | RecordKind::Label => {}
    }
    Spelling { opcode, attrs: variable, fields: cx.dict(fields) }
}

/// Whether a location now carries anything.
pub(in super::super) fn pack(body: &mut Body, records: &[Op], spellings: &mut Spellings) -> bool {
    if records.is_empty() {
        return false;
    }
    let stand_in = spellings.stand_ins(body.context())[0];
    let mut packer = Packer { body, stand_in, poisons: Poisons::default(), ops: Vec::with_capacity(records.len()) };
    let (mut has_fields, mut has_declarations) = (false, false);
    for &op in records {
        let Some(record) = Record::of(packer.body.op(op)) else { continue };
        let spelling = spellings.of(record);
        has_fields |= spelling.fields != Attr::EMPTY_DICT;
        has_declarations |= spelling.fields != Attr::EMPTY_DICT && spelling.opcode == Opcode::DbgDeclare;
        packer.record(op, record.fields(), spelling);
    }
    let Packer { body, mut poisons, ops, .. } = packer;
    has_fields |= late::defer(body, &ops, stand_in, &mut poisons);
    if has_declarations {
        declarations::generalize_fragile(body);
    }
    has_fields
}

struct Packer<'a> {
    body: &'a mut Body,
    stand_in: Attr,
    poisons: Poisons,
    /// Those that have an operand.
    ops: Vec<Op>,
}

impl Packer<'_> {
    fn record(&mut self, op: Op, fields: RecordFields, spelling: Spelling) {
        for index in 0..self.body.op(op).operands().len() {
            if self.body.is_erased(self.body.op(op).operands()[index]) {
                let poison = self.poisons.get(self.body, op, self.body.op(op).operand_type(index));
                self.body.set_operand(op, index, poison);
            }
        }
        let (cx, loc) = (self.body.context(), self.body.op(op).loc());
        if spelling.fields != Attr::EMPTY_DICT {
            let loc = cx.with_more_loc_fields(loc, spelling.fields);
            self.body.set_loc(op, loc);
        }
        self.body.set_opcode(op, spelling.opcode);
        self.body.set_attrs(op, spelling.attrs);
        match (fields.kind, self.body.op(op).operands().len()) {
            (RecordKind::Label, _) => {}
            (RecordKind::Assign(_), _) | (_, 0 | 2..) => self.spread_operands(op, fields),
            _ => self.ops.push(op),
        }
    }

    /// Leaves the op its first value, and gives each other operand an op of its own.
    fn spread_operands(&mut self, op: Op, fields: RecordFields) {
        let cx = self.body.context().clone();
        let mut values: SmallVec<[Value; 4]> = self.body.op(op).operands().into();
        let address = if fields.has_address() { values.pop() } else { None };
        let first = values.first().copied().unwrap_or_else(|| self.poisons.get(self.body, op, Type::PTR));
        self.body.set_operands(op, &[first]);
        self.ops.push(op);

        let mut last = op;
        for (position, &value) in (0..).zip(&values).skip(1) {
            last = self.part(last, value, cx.dict_attr([(field::ARG, cx.int_attr(Type::I64, position))]));
        }
        if let RecordKind::Assign(assignment) = fields.kind {
            let empty = assignment.empty_address.map(|node: Node| cx.node_attr(node));
            let role = cx.with_entry(cx.dict_attr([(field::ADDRESS, Attr::UNIT)]), field::EMPTY, empty);
            let address = address.unwrap_or_else(|| self.poisons.get(self.body, op, Type::PTR));
            self.part(last, address, role);
        }
    }

    fn part(&mut self, previous: Op, value: Value, role: Attr) -> Op {
        let loc = self.body.context().with_loc_fields(Loc::NONE, role);
        let part = self.body.create_op(NewOp::new(Opcode::DbgValue).operands(&[value]).attrs(self.stand_in).loc(loc));
        let block = self.body.op(previous).block().expect("the record is in a block");
        self.body.move_op(part, block, self.body.next_op(previous));
        self.ops.push(part);
        part
    }
}
