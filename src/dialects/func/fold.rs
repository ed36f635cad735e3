//! Folds.

use crate::ir::{Opcode, key};
use crate::pass::Simplify;

/// A call of a constant becomes direct.
pub(super) const CALL_INDIRECT: Simplify = Simplify(|code, op| {
    let (callee, args) = code.op(op).operands().split_first().expect("the call has a callee");
    let constant = code.defining_op(*callee).filter(|source| source.opcode() == Opcode::FuncConstant);
    let Some(name) = constant.and_then(|constant| constant.attr(key::VALUE)) else { return false };
    let args = args.to_vec();
    code.set_opcode(op, Opcode::FuncCall);
    code.set_operands(op, &args);
    code.set_attr(op, key::CALLEE, Some(name));
    true
});
