//! The rules of clauses, and of constructs that are not loops.

use rustc_hash::FxHashSet;

use super::super::clauses::{Binding, operand, operands, region_arguments};
use super::super::structure::{enclosing, members};
use super::super::{Omp, key};
use crate::ir::{Function, Key, OpRef};
use crate::verify::{Check, Verifier, ensure, fail};

/// The rules of every clause that an op has.
pub(crate) fn clauses<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let count = |group| operands(op, group).len();
    ensure!(
        count("allocate_vars") == count("allocator_vars"),
        op,
        "expected equal sizes for allocate and allocator variables"
    );
    ensure!(count("linear_vars") == count("linear_step_vars"), op, "expected one step for each linear variable");
    ensure!(
        count("grainsize") == 0 || count("num_tasks") == 0,
        op,
        "the grainsize clause and num_tasks clause are mutually exclusive"
    );
    ensure!(
        count("reduction_vars") == 0 || !op.has_attr(key::NOGROUP),
        op,
        "a taskloop with a reduction clause must not have a nogroup clause"
    );
    ensure!(
        count("dist_schedule_chunk_size") == 0 || op.has_attr(key::DIST_SCHEDULE_STATIC),
        op,
        "chunk size set without dist_schedule_static being present"
    );
    ensure!(op.int_attr(key::ORDERED).is_none_or(|depth| depth >= 0), op, "the ordered depth must not be negative");
    one_each(op, "depend_vars", key::DEPEND_KINDS)?;
    linear_types(op)?;
    vector_lengths(op)?;
    aligned(op)?;
    distinct(op, "nontemporal_vars", "nontemporal variable")?;
    copyprivate(verifier, op)?;
    bindings(verifier, op)
}

/// An array property has one element for each operand of a group.
fn one_each(op: OpRef<'_>, group: &str, property: Key) -> Check {
    let (values, items) = (operands(op, group).len(), op.items_attr(property).len());
    ensure!(values == items, op, "expected as many {property} as {group}, but found {items} and {values}");
    Ok(())
}

fn distinct(op: OpRef<'_>, group: &str, what: &str) -> Check {
    let mut seen = FxHashSet::default();
    ensure!(operands(op, group).iter().all(|value| seen.insert(value)), op, "{what} used more than once");
    Ok(())
}

fn linear_types(op: OpRef<'_>) -> Check {
    if op.has_attr(key::LINEAR_VAR_TYPES) && !operands(op, "linear_vars").is_empty() {
        one_each(op, "linear_vars", key::LINEAR_VAR_TYPES)?;
    }
    Ok(())
}

fn vector_lengths(op: OpRef<'_>) -> Check {
    let (safelen, simdlen) = (op.int_attr(key::SAFELEN), op.int_attr(key::SIMDLEN));
    ensure!(safelen.into_iter().chain(simdlen).all(|length| length > 0), op, "safelen and simdlen must be positive");
    ensure!(
        safelen.zip(simdlen).is_none_or(|(safelen, simdlen)| simdlen <= safelen),
        op,
        "simdlen clause and safelen clause are both present, but the simdlen value is not less than or equal to safelen value"
    );
    Ok(())
}

fn aligned(op: OpRef<'_>) -> Check {
    one_each(op, "aligned_vars", key::ALIGNMENTS)?;
    distinct(op, "aligned_vars", "aligned variable")?;
    let is_positive = |&alignment| op.context().as_i64(alignment).is_some_and(|bytes| bytes > 0);
    ensure!(op.items_attr(key::ALIGNMENTS).iter().all(is_positive), op, "alignment should be greater than 0");
    Ok(())
}

fn copyprivate<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    one_each(op, "copyprivate_vars", key::COPYPRIVATE_SYMS)?;
    for (ty, &symbol) in op.types_of(operands(op, "copyprivate_vars")).zip(op.items_attr(key::COPYPRIVATE_SYMS)) {
        let Some(function) = verifier.resolve(symbol).and_then(Function::of) else {
            fail!(op, "expected symbol reference {} to point to a copy function", op.context().attr_text(symbol));
        };
        ensure!(
            function.param_types() == [ty, ty],
            op,
            "expected copy function {} to have 2 operands of type {}",
            op.context().attr_text(symbol),
            verifier.show(ty)
        );
    }
    Ok(())
}

fn bindings<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    if op.regions().is_empty() {
        return Ok(());
    }
    let expected: usize = Binding::of(op.opcode()).map(|binding| op.group(binding.group).len()).sum();
    ensure!(region_arguments(op).len() >= expected, op, "expected at least {expected} entry block argument(s)");
    for binding in Binding::of(op.opcode()) {
        let Some(symbols) = binding.symbols else { continue };
        one_each(op, binding.group, symbols)?;
        let (recipe, what) = match binding {
            Binding::PRIVATE => (Omp::Private, "privatizer"),
            _ => (Omp::DeclareReduction, "reduction declaration"),
        };
        for &symbol in op.items_attr(symbols) {
            let is_found = verifier.resolve(symbol).is_some_and(|found| found.opcode() == recipe);
            ensure!(is_found, op, "expected symbol reference {} to point to a {what}", op.context().attr_text(symbol));
        }
        if let Some(key) = binding.by_reference {
            distinct(op, binding.group, "accumulator variable")?;
            let has_one_each = !op.has_attr(key) || op.numbers_attr(key).len() == op.group(binding.group).len();
            ensure!(has_one_each, op, "expected as many {key} as {}", binding.group);
        }
    }
    Ok(())
}

pub(crate) fn teams(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    ensure!(
        enclosing(op).next().is_none_or(|outer| outer.opcode() == Omp::Target),
        op,
        "expected to be nested inside of omp.target or not nested in any OpenMP dialect operations"
    );
    if let Some(lower) = operand(op, "num_teams_lower") {
        let Some(upper) = operand(op, "num_teams_upper") else {
            fail!(op, "expected num_teams upper bound to be defined if the lower bound is defined");
        };
        let is_alike = op.body().value_type(lower) == op.body().value_type(upper);
        ensure!(is_alike, op, "expected num_teams upper bound and lower bound to be the same type");
    }
    Ok(())
}

pub(crate) fn sections(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    ensure!(op.blocks().count() == 1, op, "region #0 ('region') failed to verify constraint: region with 1 blocks");
    ensure!(
        members(op).all(|member| matches!(member.opcode(), Omp::Section | Omp::Terminator)),
        op,
        "expected omp.section op or terminator op inside region"
    );
    Ok(())
}

pub(crate) fn section(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    let Some(parent) = op.parent().filter(|parent| parent.opcode() == Omp::Sections) else {
        fail!(op, "expects parent op 'omp.sections'");
    };
    let expected = region_arguments(parent).len();
    ensure!(region_arguments(op).len() >= expected, op, "expected at least {expected} entry block argument(s)");
    Ok(())
}

pub(crate) fn workdistribute(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    let count = |opcode| members(op).filter(|member| member.opcode() == opcode).count();
    ensure!(count(Omp::Terminator) == 1, op, "region must have exactly one terminator");
    ensure!(
        op.walk().all(|inner| inner.opcode() != Omp::Barrier),
        op,
        "explicit barriers are not allowed in its region"
    );
    let is_team = |inner: OpRef<'_>| matches!(inner.opcode(), Omp::Parallel | Omp::Teams);
    ensure!(!op.walk().any(is_team), op, "nested parallel and teams constructs are not allowed in its region");
    let is_in_teams = op.parent().is_some_and(|parent| parent.opcode() == Omp::Teams);
    ensure!(is_in_teams, op, "workdistribute must be nested under teams");
    Ok(())
}

pub(crate) fn allocate_directive(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    if let Some(bytes) = op.int_attr(key::ALIGN) {
        ensure!(bytes > 0 && bytes.count_ones() == 1, op, "ALIGN value : {bytes} must be power of 2");
    }
    Ok(())
}
