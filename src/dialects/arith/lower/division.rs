//! The divisions that round up or down, as simpler arith ops.

use crate::convert::{Attempt, Old, Rewriter};
use crate::dialects::llvm::Predicate;
use crate::ir::Opcode;

/// Division rounds toward zero, which is one off if it is inexact and zero lies the other way.
pub(crate) fn expand(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (lhs, rhs, ty) = (old.operands[0], old.operands[1], old.result_types[0]);
    let (divide, wrong_side, correction) = match old.opcode {
        Opcode::ArithCeilDivSI => (Opcode::ArithDivSI, Some(Predicate::Sge), 1),
        Opcode::ArithFloorDivSI => (Opcode::ArithDivSI, Some(Predicate::Slt), -1),
        _ => (Opcode::ArithDivUI, None, 1),
    };
    let quotient = r.op(divide, lhs, rhs);
    let product = r.op(Opcode::ArithMulI, quotient, rhs);
    let mut is_off = r.arith_compare(Predicate::Ne, product, lhs);
    if let Some(wrong_side) = wrong_side {
        let (signs, zero) = (r.op(Opcode::ArithXOrI, lhs, rhs), r.arith_int(ty, 0));
        let is_on_wrong_side = r.arith_compare(wrong_side, signs, zero);
        is_off = r.op(Opcode::ArithAndI, is_off, is_on_wrong_side);
    }
    let correction = r.arith_int(ty, correction);
    let corrected = r.op(Opcode::ArithAddI, quotient, correction);
    let result = r.arith_select(is_off, corrected, quotient);
    r.replace(old, &[result]);
    Ok(())
}
