//! Atomic reads, writes, updates and captures.

use super::super::attributes::MEMORY_ORDER;
use super::super::clauses::region_arguments;
use super::super::structure::members;
use super::super::{Omp, key};
use super::synchronization::hint;
use crate::ir::{OpRef, Type, TypeData};
use crate::verify::{Check, Verifier, ensure, fail};

fn clauses(op: OpRef<'_>, forbidden_order: &str) -> Check {
    let order = MEMORY_ORDER.keyword_of(op, key::MEMORY_ORDER);
    ensure!(
        order != "acq_rel" && order != forbidden_order,
        op,
        "memory-order must not be acq_rel or {forbidden_order}"
    );
    hint(op)
}

/// Whether the op's address can hold a type. A pointer does not say what it holds.
fn can_hold(op: OpRef<'_>, ty: Type) -> bool {
    !matches!(*op.context().type_data(op.operand_type(0)), TypeData::MemRef { element, .. } if element != ty)
}

pub(crate) fn read(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    ensure!(op.group("x") != op.group("v"), op, "read and write must not be to the same location for atomic reads");
    clauses(op, "release")
}

pub(crate) fn write(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    ensure!(can_hold(op, op.operand_type(1)), op, "address must dereference to value type");
    clauses(op, "acquire")
}

pub(crate) fn update(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    ensure!(op.blocks().count() == 1, op, "region #0 ('region') failed to verify constraint: region with 1 blocks");
    let &[old] = region_arguments(op) else { fail!(op, "the region must accept exactly one argument") };
    let ty = op.body().value_type(old);
    ensure!(can_hold(op, ty), op, "address must dereference to the type of the region argument");
    let last = members(op).last().filter(|last| last.opcode() == Omp::Yield && last.operands().len() == 1);
    let Some(last) = last else { fail!(op, "only updated value must be returned") };
    ensure!(last.operand_type(0) == ty, op, "input and yielded value must have the same type");
    clauses(op, "acquire")
}

pub(crate) fn capture(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    let [first, second, _] = members(op).collect::<Vec<_>>()[..] else {
        fail!(op, "expected three operations in atomic.capture region (one terminator, and two atomic ops)");
    };
    let is_sequence = matches!(
        (first.opcode(), second.opcode()),
        (Omp::AtomicUpdate, Omp::AtomicRead) | (Omp::AtomicRead, Omp::AtomicUpdate | Omp::AtomicWrite)
    );
    ensure!(is_sequence, op, "invalid sequence of operations in the capture region");
    ensure!(first.group("x") == second.group("x"), op, "captured and updated variables must be the same");
    for clause in [key::HINT, key::MEMORY_ORDER] {
        let has_clause = first.has_attr(clause) || second.has_attr(clause);
        ensure!(!has_clause, op, "operations inside capture region must not have {clause} clause");
    }
    hint(op)
}
