//! Locations, records, and what is attached to functions, globals and instructions.

use rustc_hash::FxHashMap;

use super::Speller;
use crate::dialects::llvm::key;
use crate::ir::debug::{FRAGMENT, Record, RecordFields, RecordKind};
use crate::ir::def::Traits;
use crate::ir::metadata::{NewNode, Node, NodeRef};
use crate::ir::{Attr, Body, Builder, Loc, LocData, NewOp, Op, OpRef, Opcode, Type, Value};

/// A variable in one copy of its function.
type Instance = (Node, Option<Node>);

fn instance(record: Record<'_>) -> Instance {
    let inlined_at = match record.context().loc_data(record.loc()) {
        LocData::Debug(debug) => debug.inlined_at,
        _ => None,
    };
    (record.fields().subject, inlined_at)
}

/// The slot in which an assignment says that the whole of its variable lives.
fn home(record: Record<'_>) -> Option<Value> {
    let RecordKind::Assign(assignment) = record.kind() else { return None };
    let slot = record.body().defining_op(record.address()?).filter(|slot| slot.opcode() == Opcode::Alloca)?;
    let is_its_own = slot.attachment("DIAssignID").map(NodeRef::id) == Some(assignment.id);
    let is_whole =
        record.expression().is_empty() && record.context().node(assignment.address_expression).numbers().is_empty();
    slot.result().filter(|_| is_its_own && is_whole)
}

impl Speller<'_> {
    pub(super) fn body(&mut self, body: &mut Body) {
        let (cx, root) = (self.cx, body.root());
        let attached: Vec<_> = root.attachments().filter(|it| it.0 == b"dbg").map(|it| it.1.id()).collect();
        let spelled: Vec<_> = attached.into_iter().filter_map(|node| self.attr(cx.node(node))).collect();
        let root = root.id();
        body.set_attachment(root, "dbg", None);
        match (body.root().opcode(), &spelled[..]) {
            (Opcode::Func, &[subprogram, ..]) => body.set_subprogram(Node::spelled(subprogram)),
            (Opcode::Global, [_, ..]) => body.set_attr(root, key::DBG_EXPRS, Some(cx.array_attr(spelled.clone()))),
            _ => {}
        }
        if body.root().opcode() == Opcode::Func {
            // MLIR gives an op with no location its place in the text.
            self.code(body, if spelled.is_empty() { Loc::NONE } else { Loc::UNKNOWN });
        }
    }

    fn code(&mut self, body: &mut Body, nowhere: Loc) {
        // For each variable that has a slot, the first record that says so.
        let mut homes = FxHashMap::default();
        for record in body.walk().filter_map(Record::of) {
            if let Some(slot) = home(record) {
                homes.entry(instance(record)).or_insert((record.id(), slot));
            }
        }
        for op in body.walk().skip(1).map(OpRef::id).collect::<Vec<_>>() {
            let (old, is_constant) = (body.op(op).loc(), body.op(op).is(Traits::CONSTANT));
            let loc = self.location(old).unwrap_or(if is_constant { old } else { nowhere });
            let Some(record) = Record::of(body.op(op)) else {
                body.set_loc(op, loc);
                self.attachments(body, op);
                continue;
            };
            // MLIR cannot track assignments, so a variable that has a slot is said to live there throughout.
            let (key, subject) = (instance(record), record.fields().subject);
            let is_kept = match homes.get(&key) {
                Some(&(first, slot)) if first == op => {
                    body.set_operands(op, &[slot]);
                    body.set_record_fields(op, &RecordFields::new(RecordKind::Declare, subject));
                    true
                }
                Some(_) => false,
                None => true,
            };
            body.set_loc(op, loc);
            if !is_kept || self.record(body, op).is_none() {
                self.lose("records", "");
                body.erase_op(op);
            }
        }
        for arg in body.root().blocks().skip(1).flat_map(|block| body.block_args(block)).copied().collect::<Vec<_>>() {
            let loc = self.location(body.arg_loc(arg)).unwrap_or(nowhere);
            body.set_arg_loc(arg, loc);
        }
    }

    fn record(&mut self, body: &mut Body, op: Op) -> Option<()> {
        let (cx, record) = (self.cx, Record::of(body.op(op))?);
        let (old, subject) = (record.fields(), Node::spelled(self.attr(cx.node(record.fields().subject))?));
        let (value, mut expression) = (<[Value; 1]>::try_from(record.values()).ok(), old.expression);
        let kind = match old.kind {
            RecordKind::Label => {
                body.set_record_fields(op, &RecordFields::new(RecordKind::Label, subject));
                return Some(());
            }
            RecordKind::Declare if cx.is_pointer(body.value_type(value?[0])) => RecordKind::Declare,
            RecordKind::Declare => return None,
            _ => RecordKind::Value,
        };
        // With no way to say what the variable is now, at least say that it is no longer what it was.
        if value.is_none() {
            if old.is_list {
                self.lose("values of records", "");
            }
            let numbers = record.expression();
            let fragment = numbers.last_chunk::<3>().filter(|last| last[0] == FRAGMENT);
            expression = fragment.map(|fragment| NewNode::expression(cx, fragment).add());
        }
        let expression = match expression {
            Some(node) => Some(Node::spelled(self.attr(cx.node(node))?)),
            None => None,
        };
        let value = value.unwrap_or_else(|| {
            let poison = Builder::before(body, op).insert(NewOp::new(Opcode::Poison).results(&[Type::PTR]));
            [body.op(poison).results()[0]]
        });
        body.set_operands(op, &value);
        body.set_record_fields(op, &RecordFields { expression, ..RecordFields::new(kind, subject) });
        Some(())
    }

    fn attachments(&mut self, body: &mut Body, op: Op) {
        if !body.op(op).has_attr(key::RT_MD) {
            return;
        }
        body.set_attachment(op, "DIAssignID", None);
        let opcode = body.op(op).opcode();
        let has = |property| opcode.def().has(property) && !opcode.is(Traits::UNKNOWN_TO_MLIR);
        let attached = |kind| body.op(op).attachment(kind).map(NodeRef::id);
        let (loop_id, groups) = (attached("llvm.loop"), attached("llvm.access.group"));
        if let Some(id) = loop_id {
            match has(key::LOOP_ANNOTATION) {
                true => body.set_attr(op, key::LOOP_ANNOTATION, self.loop_annotation(id)),
                false => self.lose("loops", ""),
            }
            body.set_attachment(op, "llvm.loop", None);
        }
        if let Some(groups) = groups {
            match has(key::ACCESS_GROUPS) {
                true => body.set_attr(op, key::ACCESS_GROUPS, Some(self.access_groups(groups))),
                false => self.lose("access groups", ""),
            }
            body.set_attachment(op, "llvm.access.group", None);
        }
    }

    fn location(&mut self, loc: Loc) -> Option<Loc> {
        let LocData::Debug(debug) = *self.cx.loc_data(loc) else { return None };
        if debug.extra != Attr::EMPTY_DICT {
            self.lose("marks of key instructions or implicit code", "");
        }
        self.frame(self.cx.node(debug.scope), (debug.position.line, debug.position.column), debug.inlined_at)
    }

    fn frame(&mut self, scope: NodeRef<'_>, (line, column): (u32, u32), inlined_at: Option<Node>) -> Option<Loc> {
        let callee = self.cx.debug_loc(Node::spelled(self.attr(scope)?), line, column);
        let Some(call) = inlined_at else { return Some(callee) };
        Some(self.cx.loc(LocData::CallSite { callee, caller: self.location_node(call)? }))
    }

    pub(super) fn location_node(&mut self, id: Node) -> Option<Loc> {
        if let Some(&known) = self.calls.get(&id) {
            return Some(known);
        }
        let node = self.cx.node(id);
        let (position, inlined_at) = ((node.line(), node.number("column") as u32), node.get("inlinedAt").as_node());
        let loc = crate::llvm::with_stack(|| self.frame(node.scope()?, position, inlined_at))?;
        Some(*self.calls.entry(id).or_insert(loc))
    }
}
