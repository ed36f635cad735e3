//! How constructs nest.

use std::iter::successors;

use super::Omp;
use crate::ir::{OpRef, Opcode};

pub(super) fn is_omp(op: OpRef<'_>) -> bool {
    op.opcode().is_beside(super::ops::TABLE)
}

/// Whether the op's region holds only a loop nest, or another such op.
pub(super) fn is_loop_wrapper(opcode: Opcode) -> bool {
    matches!(opcode, Omp::Wsloop | Omp::Simd | Omp::Distribute | Omp::Loop | Omp::Taskloop | Omp::WorkshareLoop)
}

/// The ops around an op, innermost first.
pub(super) fn ancestors(op: OpRef<'_>) -> impl Iterator<Item = OpRef<'_>> {
    successors(op.parent(), |op| op.parent())
}

/// The constructs around an op, innermost first.
pub(super) fn enclosing(op: OpRef<'_>) -> impl Iterator<Item = OpRef<'_>> {
    ancestors(op).filter(|&op| is_omp(op))
}

/// The ops that stand directly in an op's first region.
pub(super) fn members(op: OpRef<'_>) -> impl Iterator<Item = OpRef<'_>> {
    op.blocks().flat_map(move |block| op.body().ops(block))
}

/// The wrappers of a loop nest, innermost first.
pub(super) fn wrappers(nest: OpRef<'_>) -> impl Iterator<Item = OpRef<'_>> {
    ancestors(nest).take_while(|op| is_loop_wrapper(op.opcode()))
}
