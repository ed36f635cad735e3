//! Folds.

use crate::analysis::{self, Branch};
use crate::dialects::llvm::effects::loop_hints;
use crate::ir::Opcode;
use crate::pass::Simplify;

pub(super) const BRANCH: Branch = Branch { jump: Opcode::CfBr, loop_hints };

/// One that is sure to hold goes.
pub(super) const ASSERT: Simplify = Simplify(|code, op| {
    let holds = analysis::scalar(code, code.op(op).operands()[0]).is_some_and(|bit| !bit.is_zero());
    if holds {
        code.erase_op(op);
    }
    holds
});
