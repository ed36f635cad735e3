//! Rules that ops of many dialects share.

use super::{Check, Verifier, ensure, ensure_plain};
use crate::ir::{OpRef, Value, key};

/// An op's `branch_weights`, if it has any, are one for each successor.
pub fn branch_weights(op: OpRef<'_>) -> Check {
    let (weights, successors) = (op.numbers_attr(key::BRANCH_WEIGHTS).len(), op.edges().len());
    ensure_plain!(
        weights == 0 || weights == successors,
        op,
        "expects number of branch weights to match number of successors: {weights} vs {successors}"
    );
    Ok(())
}

/// A switch has one of its `case_values` for each successor but the default.
pub fn switch_cases(op: OpRef<'_>) -> Check {
    let cx = op.context();
    let values = op.attr(key::CASE_VALUES).and_then(|values| cx.attr_type(values));
    let count = values.map_or(Some(0), |ty| cx.element_count(ty));
    ensure!(
        count == Some(op.edges().len() as u64 - 1),
        op,
        "expects number of case values to match number of case destinations"
    );
    let has_type = values.is_none_or(|ty| cx.scalar_type(ty) == op.operand_type(0));
    ensure_plain!(has_type, op, "expects case value type to match condition value type");
    branch_weights(op)
}

/// An op's first region has at most one block, and that has no arguments.
pub fn single_block(op: OpRef<'_>) -> Check {
    ensure!(op.blocks().nth(1).is_none(), op, "expects region #0 to have 0 or 1 blocks");
    ensure!(op.blocks().all(|block| op.body().block_args(block).is_empty()), op, "region should have no arguments");
    Ok(())
}

impl<'m> Verifier<'m> {
    /// Fails unless a cast's types are compatible.
    pub fn cast_compatible(&self, op: OpRef<'m>, is_compatible: bool) -> Check {
        let (from, to) = (op.operand_type(0), op.result_type());
        ensure!(
            is_compatible,
            op,
            "operand type {} and result type {} are cast incompatible",
            self.show(from),
            self.show(to)
        );
        Ok(())
    }

    /// Two lists of values, each with its name, whose types must agree.
    pub fn flows(&self, op: OpRef<'m>, (from, source): (&[Value], &str), (to, target): (&[Value], &str)) -> Check {
        ensure!(from.len() == to.len(), op, "has {} {source}, but {} {target}", from.len(), to.len());
        for (position, (from, to)) in op.types_of(from).zip(op.types_of(to)).enumerate() {
            ensure!(
                from == to,
                op,
                "type mismatch at #{position} between the {source} and the {target}: {} != {}",
                self.show(from),
                self.show(to)
            );
        }
        Ok(())
    }
}
