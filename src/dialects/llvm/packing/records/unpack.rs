//! From the ops of a file to a record.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::super::{Poisons, key, late};
use super::field;
use crate::ir::debug::{Assignment, RecordFields, RecordKind};
use crate::ir::metadata::{Class, Node};
use crate::ir::{Attr, AttrName, Body, Context, Entries, Op, OpRef, Opcode, Type, Value};

/// What one `llvm.intr.dbg.*` op is.
#[derive(Clone, Copy)]
enum Role {
    /// The start of a record.
    First(First),
    /// The value at this position of the record before it.
    Value(usize),
    /// The address of the record before it, or what stands for that.
    Address(Option<Node>),
    Malformed,
}

#[derive(Clone, Copy)]
struct First {
    fields: RecordFields,
    values: usize,
    attrs: Attr,
    /// What is left for its location.
    kept: Attr,
}

/// The role of an op, by its opcode, its attributes and the fields in its location.
#[derive(Default)]
pub(in super::super) struct Known(FxHashMap<(Opcode, Attr, Attr), Role>);

impl Known {
    fn role(&mut self, op: OpRef<'_>) -> Role {
        let (cx, fields) = (op.context(), op.context().loc_fields(op.loc()));
        let has_its_operands = match (op.opcode(), op.operands()) {
            (Opcode::DbgLabel, operands) => operands.is_empty(),
            (Opcode::DbgDeclare, &[address]) => cx.is_pointer(op.body().value_type(address)),
            (_, operands) => operands.len() == 1,
        };
        if !has_its_operands || !op.results().is_empty() || !op.regions().is_empty() || !op.edges().is_empty() {
            return Role::Malformed;
        }
        *self.0.entry((op.opcode(), op.attrs(), fields)).or_insert_with(|| role(op, fields).unwrap_or(Role::Malformed))
    }
}

fn role(op: OpRef<'_>, fields: Attr) -> Option<Role> {
    let cx = op.context();
    let stated =
        |name, class| op.attr(name).map(|attr| cx.as_node(attr).filter(|&node| cx.node(node).class() == class));
    let (kind, subject) = match op.opcode() {
        Opcode::DbgLabel => (RecordKind::Label, stated(key::LABEL, Class::Label)??),
        Opcode::DbgDeclare => (RecordKind::Declare, stated(key::VAR_INFO, Class::LocalVariable)??),
        _ => (RecordKind::Value, stated(key::VAR_INFO, Class::LocalVariable)??),
    };
    let expression = optional(stated(key::LOCATION_EXPR, Class::Expression))?;
    let native = RecordFields { expression, ..RecordFields::new(kind, subject) };

    let node = |name| cx.entry(fields, name).map(|number| cx.as_node_or_number(number));
    let number = |name| cx.entry(fields, name).map(|number| usize::try_from(cx.as_u64(number)?).ok());
    let Some(subject) = optional(node(if kind == RecordKind::Label { field::LABEL } else { field::VAR }))? else {
        return Some(match optional(number(field::ARG))? {
            Some(position) => Role::Value(position),
            None if cx.entry(fields, field::ADDRESS).is_some() => Role::Address(optional(node(field::EMPTY))?),
            None => Role::First(first(op, native, 1, fields)),
        });
    };
    let kind = match (kind, cx.entry(fields, field::KIND).map(|word| cx.as_bytes(word))) {
        (RecordKind::Value, Some(Some(b"declare"))) => RecordKind::Declare,
        (RecordKind::Value, Some(Some(b"declare_value"))) => RecordKind::DeclareValue,
        (RecordKind::Value, Some(Some(b"assign"))) => {
            let (id, address_expression) = (node(field::ID)??, node(field::ADDRESS_EXPR)??);
            RecordKind::Assign(Assignment { id, address_expression, empty_address: None })
        }
        (RecordKind::Value, Some(_)) => return None,
        _ => kind,
    };
    let (count, empty) = (optional(number(field::ARGS))?, optional(node(field::EMPTY))?);
    let record =
        RecordFields { kind, subject, expression: optional(node(field::EXPR))?, is_list: count.is_some(), empty };
    Some(Role::First(first(op, record, count.unwrap_or(empty.is_none().into()), without_record(cx, fields))))
}

/// What may be absent, but not malformed.
#[allow(clippy::option_option)]
fn optional<T>(found: Option<Option<T>>) -> Option<Option<T>> {
    found.map_or(Some(None), |value| value.map(Some))
}

fn first(op: OpRef<'_>, fields: RecordFields, values: usize, kept: Attr) -> First {
    let cx = op.context();
    let is_other = |entry: &(_, _)| op.opcode().def().property(cx.bytes(entry.0)).is_none();
    let others = RecordFields::others(cx, op.attrs()).into_iter().filter(is_other).collect();
    let values = if fields.kind == RecordKind::Label { 0 } else { values };
    First { fields, values, attrs: fields.attrs_beside(cx, others), kept }
}

fn without_record(cx: &Context, fields: Attr) -> Attr {
    use field::{ADDRESS_EXPR, ARGS, EMPTY, EXPR, ID, KIND, LABEL, VAR};
    let is_ours =
        |name| [VAR, EXPR, LABEL, KIND, ARGS, ID, ADDRESS_EXPR, EMPTY].iter().any(|key| key.interned(cx) == name);
    cx.dict(cx.entries(fields).iter().copied().filter(|entry| !is_ours(entry.0)).collect::<Entries>())
}

/// For `llvm.intr.dbg.*` ops that no reader has made.
#[cfg(feature = "llvm")]
pub(crate) fn unpack(body: &mut Body, ops: &[Op]) {
    unpack_with(body, ops, &mut Known::default());
}

pub(in super::super) fn unpack_with(body: &mut Body, ops: &[Op], known: &mut Known) {
    let ops = late::fill(body, ops);
    let mut poisons = Poisons::default();
    let mut roles = ops.iter().map(|&op| (op, known.role(body.op(op)))).collect::<Vec<_>>().into_iter().peekable();
    let mut parts = Vec::new();
    while let Some((op, role)) = roles.next() {
        match role {
            Role::First(first) if first.values <= body.op_count() => {
                let is_part = |(part, role): &(Op, Role)| {
                    matches!(role, Role::Value(_) | Role::Address(_)) && body.op(*part).block() == body.op(op).block()
                };
                parts.clear();
                parts.extend(std::iter::from_fn(|| roles.next_if(is_part)));
                join(body, op, first, &parts, &mut poisons);
            }
            // A pass has removed the start of its record.
            Role::Value(_) | Role::Address(_) => body.erase_op(op),
            Role::First(_) | Role::Malformed => {}
        }
    }
}

fn join(body: &mut Body, op: Op, first: First, parts: &[(Op, Role)], poisons: &mut Poisons) {
    let First { mut fields, values, attrs, kept } = first;
    let loc = body.context().with_loc_fields(body.op(op).loc(), kept);
    body.set_loc(op, loc);
    body.set_opcode(op, Opcode::DebugRecord);
    body.set_attrs(op, attrs);
    if parts.is_empty() && !fields.has_address() && body.op(op).operands().len() == values {
        return;
    }

    let mut operands: SmallVec<[Option<Value>; 4]> = body.op(op).operands().iter().copied().map(Some).collect();
    operands.resize(values, None);
    let mut address = None;
    for &(part, role) in parts {
        let value = body.op(part).operands().first().copied();
        match (role, &mut fields.kind) {
            (Role::Value(position), _) if position < values => operands[position] = value,
            (Role::Address(empty @ Some(_)), RecordKind::Assign(assignment)) => assignment.empty_address = empty,
            (Role::Address(None), _) => address = value,
            _ => {}
        }
        body.erase_op(part);
    }
    operands.extend(fields.has_address().then_some(address));
    // A value whose op a pass has removed is poison.
    let mut known = SmallVec::<[Value; 4]>::new();
    for operand in operands {
        known.push(operand.unwrap_or_else(|| poisons.get(body, op, Type::PTR)));
    }
    body.set_operands(op, &known);
    if fields != first.fields {
        body.set_record_fields(op, &fields);
    }
}
