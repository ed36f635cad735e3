//! Critical sections, ordered regions and cancellation.

use super::super::attributes::CANCELLED;
use super::super::structure::{enclosing, wrappers};
use super::super::{Omp, key};
use crate::ir::OpRef;
use crate::verify::{Check, Verifier, ensure, fail};

pub(crate) fn hint(op: OpRef<'_>) -> Check {
    let bits = op.int_attr(key::HINT).unwrap_or(0);
    ensure!(bits & 3 != 3, op, "the hints omp_sync_hint_uncontended and omp_sync_hint_contended cannot be combined");
    ensure!(
        bits & 12 != 12,
        op,
        "the hints omp_sync_hint_nonspeculative and omp_sync_hint_speculative cannot be combined"
    );
    Ok(())
}

pub(crate) fn critical<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let Some(name) = op.symbol_attr(key::NAME) else { return Ok(()) };
    let is_declared = verifier.symbol(name).is_some_and(|found| found.opcode() == Omp::CriticalDeclare);
    ensure!(
        is_declared,
        op,
        "expected symbol reference @{} to point to a critical declaration",
        op.context().text(name)
    );
    Ok(())
}

pub(crate) fn ordered(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    let is_region = op.opcode() == Omp::OrderedRegion;
    let Some(nest) = enclosing(op).find(|outer| outer.opcode() == Omp::LoopNest) else {
        // The loop may be in a caller.
        ensure!(is_region, op, "must be nested inside of a loop");
        return Ok(());
    };
    let Some(worksharing) = wrappers(nest).find(|wrapper| wrapper.opcode() == Omp::Wsloop) else {
        let is_simd = wrappers(nest).any(|wrapper| wrapper.opcode() == Omp::Simd);
        ensure!(is_region && is_simd, op, "must be nested inside of a worksharing, simd or worksharing simd loop");
        return Ok(());
    };
    match worksharing.int_attr(key::ORDERED) {
        None if op.has_attr(key::PAR_LEVEL_SIMD) => {}
        None => fail!(op, "the enclosing worksharing-loop region must have an ordered clause"),
        Some(0) => ensure!(is_region, op, "the enclosing loop's ordered clause must have a parameter present"),
        Some(_) if is_region => fail!(op, "the enclosing loop's ordered clause must not have a parameter present"),
        depth => ensure!(
            depth == op.int_attr(key::DOACROSS_NUM_LOOPS) && op.operands().len() as i64 % depth.unwrap_or(1) == 0,
            op,
            "number of variables in depend clause does not match number of iteration variables in the doacross loop"
        ),
    }
    Ok(())
}

pub(crate) fn cancellation(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    let Some(inner) = enclosing(op).next() else { fail!(op, "Orphaned cancel construct") };
    let wrapper = |opcode| wrappers(inner).find(|it| inner.opcode() == Omp::LoopNest && it.opcode() == opcode);
    let only = |opcode| Some(inner).filter(|inner| inner.opcode() == opcode);
    let kind = CANCELLED.keyword_of(op, key::CANCEL_DIRECTIVE);
    let (cancelled, what) = match kind {
        "parallel" => (only(Omp::Parallel), "parallel"),
        "loop" => (wrapper(Omp::Wsloop), "worksharing-loop"),
        "sections" => (only(Omp::Section).and_then(OpRef::parent), "sections"),
        _ => (only(Omp::Task).or_else(|| wrapper(Omp::Taskloop)), "task"),
    };
    let Some(cancelled) = cancelled else { fail!(op, "cancel {kind} must appear inside a {what} region") };
    if op.opcode() == Omp::Cancel {
        for clause in [key::NOWAIT, key::ORDERED] {
            ensure!(!cancelled.has_attr(clause), op, "a construct that is canceled must not have the {clause} clause");
        }
    }
    Ok(())
}
