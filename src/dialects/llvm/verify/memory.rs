//! The rules of ops that compute addresses or access memory.

use crate::dialects::llvm::{DYNAMIC_INDEX, enums, key};
use crate::ir::def::Class;
use crate::ir::{Key, OpRef, Type, TypeData};
use crate::verify::{Check, TargetUse, Verifier, ensure, fail};

fn ordering(op: OpRef<'_>, name: Key) -> &'static str {
    enums::ORDERING.keyword_of(op, name)
}

fn is_at_least_monotonic(ordering: &str) -> bool {
    !matches!(ordering, "not_atomic" | "unordered")
}

/// Whether this is MLIR's own op, which takes fewer types than the `rt.*` op that stands for it.
fn is_native(op: OpRef<'_>) -> bool {
    op.opcode().def().stands_for.is_none()
}

pub(crate) fn alloca<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let is_allowed = op.type_attr(key::ELEM_TYPE).is_some_and(|ty| verifier.allows(ty, TargetUse::Memory));
    ensure!(is_allowed, op, "this target extension type cannot be used in alloca");
    Ok(())
}

pub(crate) fn gep<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let indices = op.numbers_attr(key::RAW_CONSTANT_INDICES);
    ensure!(
        indices.iter().filter(|&&index| index == DYNAMIC_INDEX).count() == op.operands().len() - 1,
        op,
        "expected as many dynamic indices as specified in 'rawConstantIndices'"
    );
    let mut ty = op.type_attr(key::ELEM_TYPE).unwrap_or(Type::VOID);
    // The first index steps over whole elements.
    for (place, &index) in indices.iter().enumerate().skip(1) {
        ty = match *verifier.cx.type_data(ty) {
            TypeData::Array { element, .. } | TypeData::Vector { element, .. } => element,
            TypeData::Struct { .. } => {
                ensure!(index != DYNAMIC_INDEX, op, "expected index {place} indexing a struct to be constant");
                let Some(field) = verifier.cx.member_type(ty, index) else {
                    fail!(op, "index {place} indexing a struct is out of bounds");
                };
                field
            }
            _ => fail!(op, "type {} cannot be indexed (index #{place})", verifier.show(ty)),
        };
    }
    Ok(())
}

pub(crate) fn load<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    dereferenceable(verifier, op)?;
    access(verifier, op, op.result_type(), "release")
}

pub(crate) fn store<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    access(verifier, op, op.operand_type(0), "acquire")
}

pub(crate) fn dereferenceable<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let is_fit = verifier.is(op.result_type(), Class::Ptr) || !op.has_attr(key::DEREFERENCEABLE);
    ensure!(is_fit, op, "expected op to return a single LLVM pointer type");
    Ok(())
}

fn access<'m>(verifier: &Verifier<'m>, op: OpRef<'m>, ty: Type, wrong_direction: &str) -> Check {
    let ordering = ordering(op, key::ORDERING);
    if ordering == "not_atomic" {
        ensure!(!op.has_attr(key::SYNCSCOPE), op, "expected syncscope to be null for non-atomic access");
        return Ok(());
    }
    ensure!(is_atomic(verifier, ty) || !is_native(op), op, "unsupported type {} for atomic access", verifier.show(ty));
    ensure!(ordering != wrong_direction && ordering != "acq_rel", op, "unsupported ordering '{ordering}'");
    ensure!(op.has_attr(key::ALIGNMENT), op, "expected alignment for atomic access");
    Ok(())
}

fn is_atomic(verifier: &Verifier<'_>, ty: Type) -> bool {
    verifier.cx.is_pointer(ty)
        || verifier.cx.scalar_width(ty).is_some_and(|width| width >= 8 && width.is_power_of_two())
}

pub(crate) fn atomic_rmw<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let ty = op.operand_type(1);
    match enums::ATOMIC_OP.keyword_of(op, key::BIN_OP) {
        _ if !is_native(op) => {}
        "xchg" => ensure!(is_atomic(verifier, ty), op, "unexpected LLVM IR type for 'xchg' bin_op"),
        float if float.starts_with('f') => {
            ensure!(!verifier.cx.is_scalable(ty), op, "expected LLVM IR fixed vector type");
            let part = if verifier.is(ty, Class::Vector) { " for vector element" } else { "" };
            ensure!(verifier.is(ty, Class::Floats), op, "expected LLVM IR floating point type{part}");
        }
        _ => ensure!(
            matches!(verifier.cx.int_width(ty), Some(8 | 16 | 32 | 64)),
            op,
            "expected LLVM IR integer type of 8, 16, 32 or 64 bits"
        ),
    }
    ensure!(is_at_least_monotonic(ordering(op, key::ORDERING)), op, "expected at least 'monotonic' ordering");
    Ok(())
}

pub(crate) fn cmpxchg<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let ty = op.operand_type(1);
    ensure!(
        op.result_type() == verifier.cx.struct_type(&[ty, Type::I1]),
        op,
        "failed to verify that result #0 has an LLVM struct type consisting of the type of operand #2 and a bool"
    );
    let is_supported = is_atomic(verifier, ty) && verifier.is(ty, Class::Comparable);
    ensure!(is_supported || !is_native(op), op, "unexpected LLVM IR type {}", verifier.show(ty));
    let (success, failure) = (ordering(op, key::SUCCESS_ORDERING), ordering(op, key::FAILURE_ORDERING));
    ensure!([success, failure].into_iter().all(is_at_least_monotonic), op, "ordering must be at least 'monotonic'");
    ensure!(!matches!(failure, "release" | "acq_rel"), op, "failure ordering cannot be 'release' or 'acq_rel'");
    Ok(())
}

pub(crate) fn fence(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    ensure!(
        matches!(ordering(op, key::ORDERING), "acquire" | "release" | "acq_rel" | "seq_cst"),
        op,
        "can be given only acquire, release, acq_rel, and seq_cst orderings"
    );
    Ok(())
}
