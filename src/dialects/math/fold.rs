//! The ops whose result is exact, and so the same on every machine. The others are left to the target's C library.

use super::ops::counterpart;
use crate::dialects::llvm::fold::{can_evaluate, evaluate_as};
use crate::pass::Evaluate;

pub(super) const EVALUATE: Evaluate = Evaluate::Table(|op| {
    can_evaluate(counterpart(op.opcode())?).then_some(|inputs| evaluate_as(counterpart(inputs.op.opcode())?, inputs))
});
