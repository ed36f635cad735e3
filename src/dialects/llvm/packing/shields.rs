//! Keeping MLIR's folds away from the constants whose meaning is in an `rt.*` mark.
//!
//! MLIR folds and merges constants without a look at their other attributes. It has no fold for `llvm.select`, and
//! `mlir-translate` makes a constant of one, so `select true, %x, %x` hides `%x` from the first and not the second.

use super::{insert_before, key};
use crate::ir::{Attr, AttrData, Body, Flags, Key, NewOp, Op, OpRef, Opcode, Type, Value};

/// What MLIR must not see of an op.
enum Exposed {
    /// The mark of a constant that is one op.
    Mark(Key),
    /// The operand that it would fold the op through.
    Operand(usize),
}

/// The bits of a `ppc_fp128` that MLIR would round when it prints the number.
pub(crate) const RT_BITS: Key = Key::new("rt.bits");

const LEAF_MARKS: [(Opcode, Key); 4] = [
    (Opcode::Constant, RT_BITS),
    (Opcode::AddressOf, key::RT_NO_CFI),
    (Opcode::AddressOf, key::RT_DSO_LOCAL_EQUIVALENT),
    (Opcode::Poison, key::RT_ZERO),
];

fn leaf_mark(opcode: Opcode, marked: OpRef<'_>) -> Option<Key> {
    LEAF_MARKS.iter().find(|row| row.0 == opcode && marked.has_attr(row.1)).map(|row| row.1)
}

fn exposed(op: OpRef<'_>) -> Option<Exposed> {
    match (op.opcode(), op.operands().len(), op.result()?) {
        (opcode @ (Opcode::AddressOf | Opcode::Constant | Opcode::Poison), ..) => {
            leaf_mark(opcode, op).map(Exposed::Mark)
        }
        (Opcode::ExtractValue, 1, _) if op.has_attr(key::RT_PTRAUTH) => Some(Exposed::Operand(0)),
        // A GEP whose only index is zero folds to its base.
        (Opcode::Gep, 2, _) if op.has_attr(key::RT_INRANGE) && has_only_zero_index(op) => Some(Exposed::Operand(1)),
        _ => None,
    }
}

fn has_only_zero_index(gep: OpRef<'_>) -> bool {
    let index = gep.body().defining_op(gep.operands()[1]).and_then(|index| index.int_attr(key::VALUE));
    gep.numbers_attr(key::RAW_CONSTANT_INDICES).len() == 1 && index == Some(0)
}

pub(super) fn is_needed(op: OpRef<'_>) -> bool {
    exposed(op).is_some()
}

pub(super) fn is_shield(op: OpRef<'_>) -> bool {
    op.opcode() == Opcode::Select && op.has_attr(key::RT_SHIELD)
}

pub(super) fn add(body: &mut Body, ops: &[Op]) {
    for &op in ops {
        let Some(exposed) = exposed(body.op(op)) else { continue };
        match exposed {
            Exposed::Mark(mark) => {
                let (cx, leaf) = (body.context().clone(), body.op(op));
                let detail = leaf.attr(mark).unwrap_or(Attr::UNIT);
                let unmarked = NewOp::new(leaf.opcode()).attrs(cx.with_entry(leaf.attrs(), mark, None));
                let plain = insert_before(body, op, unmarked, leaf.result_type());
                let condition = truth(body, op);
                body.set_opcode(op, Opcode::Select);
                body.set_operands(op, &[condition, plain, plain]);
                body.set_attrs(op, cx.dict_attr([(key::RT_SHIELD, Attr::UNIT), (mark, detail)]));
            }
            Exposed::Operand(index) => {
                let hidden = body.op(op).operands()[index];
                let operands = [truth(body, op), hidden, hidden];
                let attrs = body.context().dict_attr([(key::RT_SHIELD, Attr::UNIT)]);
                let select = NewOp::new(Opcode::Select).operands(&operands).attrs(attrs);
                let shielded = insert_before(body, op, select, body.value_type(hidden));
                body.set_operand(op, index, shielded);
            }
        }
    }
}

fn truth(body: &mut Body, before: Op) -> Value {
    let attrs = body.context().dict_attr([(key::VALUE, Attr::TRUE)]);
    insert_before(body, before, NewOp::new(Opcode::Constant).attrs(attrs), Type::I1)
}

/// A shield that no longer hides what its mark is about stays, and export refuses it.
pub(super) fn remove(body: &mut Body, shields: &[Op]) {
    for &shield in shields {
        let (cx, op) = (body.context().clone(), body.op(shield));
        let (&[condition, hidden, _], Some(_)) = (op.operands(), op.result()) else { continue };
        let leaf = body.defining_op(hidden).and_then(|leaf| Some((leaf, leaf_mark(leaf.opcode(), op)?)));
        match leaf {
            _ if body.value_type(hidden) != op.result_type() => continue,
            Some((leaf, mark)) => {
                let (opcode, mut attrs) = (leaf.opcode(), cx.with_entry(leaf.attrs(), mark, op.attr(mark)));
                if mark == RT_BITS {
                    let Some(exact) = exact_value(op) else { continue };
                    attrs = cx.with_entry(attrs, key::VALUE, Some(exact));
                }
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

fn exact_value(shield: OpRef<'_>) -> Option<Attr> {
    let (cx, ty) = (shield.context(), shield.result_type());
    let (bits, width) = (cx.as_int(shield.attr(RT_BITS)?)?, cx.float_kind(cx.scalar_type(ty))?.width());
    if cx.scalar_type(ty) == ty {
        return (bits.width() == width).then(|| cx.attr(AttrData::Float(bits.clone(), ty)));
    }
    let fits = bits.width() == width || cx.element_count(ty)?.checked_mul(width.into()) == Some(bits.width().into());
    (fits && width.is_multiple_of(8)).then(|| cx.dense_attr(ty, width as usize / 8, &bits.bytes().collect::<Vec<_>>()))
}

fn erase_if_idle(body: &mut Body, value: Value) {
    let is_leaf = |op: &OpRef<'_>| matches!(op.opcode(), Opcode::Constant | Opcode::AddressOf | Opcode::Poison);
    if let Some(op) = body.defining_op(value).filter(is_leaf).filter(|_| !body.is_used(value)) {
        body.erase_op(op.id());
    }
}
