//! Removing the conversion casts that cancel out.

use std::iter::successors;

use super::{Types, Values, show};
use crate::Diagnostic;
use crate::ir::{Body, OpRef, Opcode, Value};

/// How many casts in a row may lead back to a type. It also ends the search in a cycle, which dead code can have.
const CHAIN: usize = 64;

fn is_cast(op: &OpRef<'_>) -> bool {
    op.opcode() == Opcode::UnrealizedCast
}

pub(super) fn reconcile(body: &mut Body) {
    let mut casts: Vec<_> = body.walk().filter(is_cast).map(OpRef::id).collect();
    for &cast in &casts {
        let results = Values::from(body.op(cast).results());
        for (result, original) in results.into_iter().zip(originals(body.op(cast)).unwrap_or_default()) {
            body.replace_uses(result, original);
        }
    }
    while let Some(cast) = casts.pop() {
        let op = body.op(cast);
        if op.block().is_some() && !op.results().iter().any(|&result| body.is_used(result)) {
            casts.extend(
                op.operands().iter().filter_map(|&input| body.defining_op(input)).filter(is_cast).map(OpRef::id),
            );
            body.erase_op(cast);
        }
    }
}

/// The earlier values that a chain of casts, ending in this one, gives back with their own types.
fn originals(cast: OpRef<'_>) -> Option<Values> {
    let body = cast.body();
    let types = |values: &'_ [Value]| values.iter().map(|&value| body.value_type(value)).collect::<Types>();
    let chain = successors(Some(cast), |op| {
        body.defining_op(*op.operands().first()?).filter(|source| is_cast(source) && source.results() == op.operands())
    });
    let wanted = types(cast.results());
    chain.take(CHAIN).map(OpRef::operands).find(|inputs| types(inputs) == wanted).map(Values::from)
}

/// A cast between two spellings of one of LLVM's types needs no other to undo it.
pub(super) fn keep_idle(body: &mut Body) {
    let is_idle = |cast: &OpRef<'_>| {
        let cx = cast.context();
        matches!((cast.operands(), cast.results()), ([_], [_]))
            && cx.as_llvm_type(cast.operand_type(0)) == cx.as_llvm_type(cast.result_type())
    };
    for cast in body.walk().filter(is_cast).filter(is_idle).map(OpRef::id).collect::<Vec<_>>() {
        body.set_opcode(cast, Opcode::RtBitcast);
    }
}

pub(super) fn leftover(cast: OpRef<'_>) -> Diagnostic {
    let list = |values: &[Value]| match values {
        [] => "nothing".to_owned(),
        _ => values
            .iter()
            .map(|&value| show(cast.context(), cast.body().value_type(value)))
            .collect::<Vec<_>>()
            .join(", "),
    };
    let (from, to) = (list(cast.operands()), list(cast.results()));
    Diagnostic::error(format!("cannot lower '{}' from {from} to {to}: no other cast undoes it", cast.name()))
}
