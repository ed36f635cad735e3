//! Folds, which are arith's.

use super::ops::{PRED, PREDICATE, counterpart};
use crate::analysis::Speculate;
use crate::analysis::bits::{self, Sign};
use crate::dialects::arith::fold as arith;
use crate::dialects::llvm::fold::Like;
use crate::ir::{Int, OpRef, Opcode};
use crate::pass::{Evaluate, Evaluator, Fold, Inputs};

pub(super) const EVALUATE: Evaluate = Evaluate::Table(evaluator);
pub(super) const FOLD: Fold = Fold(|op, _| Like::new(op, |opcode| arith::counterpart(counterpart(opcode)?))?.fold());
pub(super) const SPECULATE: Speculate =
    Speculate(|op| counterpart(op.opcode()).is_none_or(|opcode| arith::is_always_defined(opcode, op)));

fn evaluator(op: OpRef<'_>) -> Option<Evaluator> {
    Some(match op.opcode() {
        Opcode::IndexCastS => |it| Some(Some(bits::resize(&it.args[0], it.width, Sign::Signed))),
        Opcode::IndexCastU => |it| Some(Some(bits::resize(&it.args[0], it.width, Sign::Unsigned))),
        Opcode::IndexCmp => |it| Some(Some(Int::new(1, holds(it).into()))),
        _ if op.operands().is_empty() => return None,
        _ => |it| arith::evaluate_binary(counterpart(it.op.opcode())?, it),
    })
}

fn holds(Inputs { op, args, .. }: Inputs<'_>) -> bool {
    let predicate = PREDICATE.keyword_of(op, PRED);
    let order =
        bits::compare(&args[0], &args[1], if predicate.starts_with('u') { Sign::Unsigned } else { Sign::Signed });
    match predicate.trim_start_matches(['s', 'u']) {
        "eq" => order.is_eq(),
        "ne" => order.is_ne(),
        "lt" => order.is_lt(),
        "le" => order.is_le(),
        "gt" => order.is_gt(),
        _ => order.is_ge(),
    }
}
