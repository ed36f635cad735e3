//! Identities that hold bit for bit.

use crate::analysis::Literal;
use crate::ir::{OpRef, Opcode, key};
use crate::pass::{Fold, Folded};

pub(super) const FOLD: Fold = Fold(|op, _| fold(op));

fn fold(op: OpRef<'_>) -> Option<Folded> {
    let source = op.body().defining_op(*op.operands().first()?)?;
    let part = usize::from(op.opcode() == Opcode::ComplexIm);
    match (op.opcode(), source.opcode()) {
        (Opcode::ComplexRe | Opcode::ComplexIm, Opcode::ComplexCreate) => Some(source.operands()[part].into()),
        (Opcode::ComplexRe | Opcode::ComplexIm, Opcode::ComplexConstant) => {
            Some(Literal::Value(source.items_attr(key::VALUE)[part]).into())
        }
        (Opcode::ComplexCreate, Opcode::ComplexRe) => {
            let other = op.body().defining_op(op.operands()[1]).filter(|it| it.opcode() == Opcode::ComplexIm)?;
            (other.operands() == source.operands()).then(|| source.operands()[0].into())
        }
        (Opcode::ComplexNeg | Opcode::ComplexConj | Opcode::ComplexBitcast, inner) if inner == op.opcode() => {
            (source.operand_type(0) == op.result_type()).then(|| source.operands()[0].into())
        }
        _ => None,
    }
}
