//! Loop nests, and the constructs that wrap them.

use super::super::attributes::REDUCTION_MODIFIER;
use super::super::clauses::region_arguments;
use super::super::structure::{enclosing, is_loop_wrapper, is_omp, members};
use super::super::{Omp, key};
use crate::ir::def::Traits;
use crate::ir::{OpRef, Opcode};
use crate::verify::{Check, Verifier, ensure, fail};

pub(crate) fn nest(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    let (counters, depth) = (region_arguments(op), op.group("loop_steps").len());
    ensure!(depth > 0, op, "must represent at least one loop");
    ensure!(counters.len() == depth, op, "number of range arguments and IVs do not match");
    let has_types = |range: std::ops::Range<usize>| op.types_of(&op.operands()[range]).eq(op.types_of(counters));
    ensure!(op.operand_ranges().all(has_types), op, "range argument type does not match corresponding IV type");
    let collapsed = op.int_attr(key::COLLAPSE_NUM_LOOPS).unwrap_or(1);
    ensure!(collapsed >= 1, op, "collapse value must be at least 1");
    ensure!(collapsed as usize <= depth, op, "collapse value is larger than the number of loops");
    ensure!(op.numbers_attr(key::TILE_SIZES).len() <= depth, op, "too few canonical loops for tile dimensions");
    let is_wrapped = op.parent().is_some_and(|parent| is_loop_wrapper(parent.opcode()));
    ensure!(is_wrapped, op, "expects parent op to be a loop wrapper");
    Ok(())
}

/// Whether two wrappers make a composite construct.
fn may_wrap(outer: Opcode, inner: Opcode) -> bool {
    matches!(
        (outer, inner),
        (Omp::Wsloop | Omp::Distribute | Omp::Taskloop, Omp::Simd) | (Omp::Distribute, Omp::Wsloop)
    )
}

pub(crate) fn wrapper(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    let (Some(inner), None, 1) = (members(op).next(), members(op).nth(1), op.blocks().count()) else {
        fail!(op, "loop wrapper does not contain exactly one nested op");
    };
    let wraps_wrapper = is_loop_wrapper(inner.opcode());
    ensure!(
        wraps_wrapper || inner.opcode() == Omp::LoopNest,
        op,
        "nested in loop wrapper is not another loop wrapper or `omp.loop_nest`"
    );
    ensure!(!wraps_wrapper || may_wrap(op.opcode(), inner.opcode()), op, "cannot wrap '{}'", inner.name());
    let parent = op.parent();
    let is_wrapped = parent.is_some_and(|parent| is_loop_wrapper(parent.opcode()));
    match (op.has_attr(key::COMPOSITE), wraps_wrapper || is_wrapped) {
        (false, true) => fail!(op, "'omp.composite' attribute missing from composite wrapper"),
        (true, false) => fail!(op, "'omp.composite' attribute present in non-composite wrapper"),
        _ => {}
    }
    if inner.opcode() == Omp::Wsloop {
        ensure!(
            parent.is_some_and(|parent| parent.opcode() == Omp::Parallel && parent.has_attr(key::COMPOSITE)),
            op,
            "an 'omp.wsloop' nested wrapper is only allowed when a composite 'omp.parallel' is the direct parent"
        );
    }
    if op.opcode() == Omp::WorkshareLoop {
        let is_in_workshare = enclosing(op).any(|outer| outer.opcode() == Omp::Workshare);
        ensure!(is_in_workshare, op, "must be nested in an omp.workshare");
    }
    Ok(())
}

pub(crate) fn parallel(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    let distributes = members(op).filter(|member| member.opcode() == Omp::Distribute).count();
    ensure!(distributes <= 1, op, "multiple 'omp.distribute' nested inside of 'omp.parallel'");
    match (op.has_attr(key::COMPOSITE), distributes) {
        (false, 0) => return Ok(()),
        (true, 0) => fail!(op, "'omp.composite' attribute present in non-composite operation"),
        (false, _) => fail!(op, "'omp.composite' attribute missing from composite operation"),
        (true, _) => {}
    }
    let is_stray = |&it: &OpRef<'_>| is_omp(it) && it.opcode() != Omp::Distribute && !it.is(Traits::TERMINATOR);
    if let Some(stray) = members(op).find(is_stray) {
        fail!(op, "unexpected OpenMP operation inside of composite 'omp.parallel': {}", stray.name());
    }
    Ok(())
}

pub(crate) fn scan(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    let has_one = op.group("inclusive_vars").is_empty() != op.group("exclusive_vars").is_empty();
    ensure!(has_one, op, "Exactly one of EXCLUSIVE or INCLUSIVE clause is expected");
    let is_scanning = |outer: OpRef<'_>| {
        matches!(outer.opcode(), Omp::Wsloop | Omp::Simd)
            && REDUCTION_MODIFIER.keyword_of(outer, key::REDUCTION_MOD) == "inscan"
    };
    ensure!(enclosing(op).any(is_scanning), op, "must be inside a worksharing or SIMD loop with an `inscan` reduction");
    Ok(())
}
