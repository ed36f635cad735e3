//! Keeping MLIR's folds away from the constants whose meaning is in an `rt.*` mark.
//!
//! MLIR folds and merges constants without a look at their other attributes. It has no fold for `llvm.select`, and
//! `mlir-translate` makes a constant of one, so `select true, %x, %x` hides `%x` from the first and not the second.

use crate::ir::{Attr, Body, Flags, NewOp, Op, OpRef, Opcode, Type, Value};

const SHIELD: &str = "rt.shield";

/// What MLIR must not see of an op.
enum Exposed {
    /// The mark of a constant that is one op.
    Mark(&'static str),
    /// The operand that it would fold the op through.
    Operand(usize),
}

const LEAF_MARKS: [(Opcode, &str); 3] =
    [(Opcode::AddressOf, "rt.no_cfi"), (Opcode::AddressOf, "rt.dso_local_equivalent"), (Opcode::Poison, "rt.zero")];

fn leaf_mark(opcode: Opcode, marked: OpRef<'_>) -> Option<&'static str> {
    LEAF_MARKS.iter().find(|row| row.0 == opcode && marked.has_attr(row.1)).map(|row| row.1)
}

fn exposed(op: OpRef<'_>) -> Option<Exposed> {
    match (op.opcode(), op.operands().len(), op.result()?) {
        (opcode @ (Opcode::AddressOf | Opcode::Poison), ..) => leaf_mark(opcode, op).map(Exposed::Mark),
        (Opcode::ExtractValue, 1, _) if op.has_attr("rt.ptrauth") => Some(Exposed::Operand(0)),
        // A GEP whose only index is zero folds to its base.
        (Opcode::Gep, 2, _) if op.has_attr("rt.inrange") && op.numbers_attr("rawConstantIndices").len() == 1 => {
            Some(Exposed::Operand(1))
        }
        _ => None,
    }
}

pub(super) fn is_needed(op: OpRef<'_>) -> bool {
    exposed(op).is_some()
}

pub(super) fn add(body: &mut Body) {
    let ops: Vec<_> = body.walk().filter_map(|op| Some((op.id(), exposed(op)?))).collect();
    for (op, exposed) in ops {
        match exposed {
            Exposed::Mark(mark) => {
                let (cx, leaf) = (body.context().clone(), body.op(op));
                let unmarked = NewOp::new(leaf.opcode()).attrs(cx.with_entry(leaf.attrs(), mark, None));
                let plain = insert_before(body, op, unmarked, leaf.result_type());
                let condition = truth(body, op);
                body.set_opcode(op, Opcode::Select);
                body.set_operands(op, &[condition, plain, plain]);
                body.set_attrs(op, cx.dict_attr([(SHIELD, Attr::UNIT), (mark, Attr::UNIT)]));
            }
            Exposed::Operand(index) => {
                let hidden = body.op(op).operands()[index];
                let operands = [truth(body, op), hidden, hidden];
                let attrs = body.context().dict_attr([(SHIELD, Attr::UNIT)]);
                let select = NewOp::new(Opcode::Select).operands(&operands).attrs(attrs);
                let shielded = insert_before(body, op, select, body.value_type(hidden));
                body.set_operand(op, index, shielded);
            }
        }
    }
}

fn truth(body: &mut Body, before: Op) -> Value {
    let attrs = body.context().dict_attr([("value", Attr::TRUE)]);
    insert_before(body, before, NewOp::new(Opcode::Constant).attrs(attrs), Type::I1)
}

fn insert_before(body: &mut Body, next: Op, new: NewOp<'_>, ty: Type) -> Value {
    let (op, result) = (body.create_op(new), body.create_value(ty));
    body.attach_result(op, result);
    body.move_op(op, body.op(next).block().expect("the op is in a block"), Some(next));
    result
}

/// A shield that no longer hides what its mark is about stays, and export refuses it.
pub(super) fn remove(body: &mut Body) {
    let is_shield = |op: &OpRef<'_>| op.opcode() == Opcode::Select && op.has_attr(SHIELD);
    for shield in body.walk().filter(is_shield).map(OpRef::id).collect::<Vec<_>>() {
        let (cx, op) = (body.context().clone(), body.op(shield));
        let (&[condition, hidden, _], Some(_)) = (op.operands(), op.result()) else { continue };
        let leaf = body.defining_op(hidden).and_then(|leaf| Some((leaf, leaf_mark(leaf.opcode(), op)?)));
        match leaf {
            _ if body.value_type(hidden) != op.result_type() => continue,
            Some((leaf, mark)) => {
                let (opcode, attrs) = (leaf.opcode(), cx.with_entry(leaf.attrs(), mark, Some(Attr::UNIT)));
                body.set_opcode(shield, opcode);
                body.set_operands(shield, &[]);
                body.set_attrs(shield, attrs);
                body.set_flags(shield, Flags::empty());
            }
            None if LEAF_MARKS.iter().any(|row| op.has_attr(row.1)) => continue,
            None => body.replace_op(shield, &[hidden]),
        }
        erase_if_idle(body, condition);
        erase_if_idle(body, hidden);
    }
}

fn erase_if_idle(body: &mut Body, value: Value) {
    let is_leaf = |op: &OpRef<'_>| matches!(op.opcode(), Opcode::Constant | Opcode::AddressOf | Opcode::Poison);
    if let Some(op) = body.defining_op(value).filter(is_leaf).filter(|_| !body.is_used(value)) {
        body.erase_op(op.id());
    }
}
