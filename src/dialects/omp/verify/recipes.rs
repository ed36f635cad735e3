//! The symbols that say how to privatise, reduce or map a variable.

use super::super::attributes::DATA_SHARING;
use super::super::ops::{private_region, reduction_region};
use super::super::structure::members;
use super::super::{Omp, key};
use crate::ir::{OpRef, Type};
use crate::verify::{Check, Verifier, ensure, fail};

pub(crate) fn yield_parent(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    ensure!(
        op.parent().is_some_and(|it| matches!(
            it.opcode(),
            Omp::AtomicUpdate | Omp::DeclareReduction | Omp::LoopNest | Omp::Private
        )),
        op,
        "expects parent op to be one of 'omp.atomic.update, omp.declare_reduction, omp.loop_nest, omp.private'"
    );
    Ok(())
}

/// The types of a region's arguments, unless it is empty.
fn argument_types(op: OpRef<'_>, region: usize) -> Option<Vec<Type>> {
    let entry = op.body().entry_block(op.regions()[region])?;
    Some(op.types_of(op.body().block_args(entry)).collect())
}

/// Each way out of a region yields these types.
fn yields(verifier: &Verifier<'_>, op: OpRef<'_>, (region, name): (usize, &str), types: &[Type]) -> Check {
    let body = op.body();
    let terminators = body.blocks(op.regions()[region]).filter_map(|block| body.last_op(block));
    for exit in terminators.map(|last| body.op(last)).filter(|last| last.opcode() == Omp::Yield) {
        if !op.types_of(exit.operands()).eq(types.iter().copied()) {
            let expected =
                types.first().map_or("nothing".into(), |&ty| format!("a value of type {}", verifier.show(ty)));
            fail!(op, "expects {name} region to yield {expected}");
        }
    }
    Ok(())
}

pub(crate) fn privatizer(verifier: &Verifier<'_>, op: OpRef<'_>) -> Check {
    use private_region::{COPY, DEALLOC, INIT};
    let mut common = None;
    for (region, name, count) in [(INIT, "`init`", 2), (COPY, "`copy`", 2), (DEALLOC, "`dealloc`", 1)] {
        let Some(types) = argument_types(op, region) else { continue };
        ensure!(types.len() == count, op, "{name}: expected {count} region arguments, got: {}", types.len());
        let ty = *common.get_or_insert(types[0]);
        ensure!(types.iter().all(|&other| other == ty), op, "{name}: expected arguments of type {}", verifier.show(ty));
        yields(verifier, op, (region, name), &types[1..])?;
    }
    match (DATA_SHARING.keyword_of(op, key::DATA_SHARING_TYPE), argument_types(op, COPY)) {
        ("private", Some(_)) => fail!(op, "`private` clauses do not require a `copy` region."),
        ("firstprivate", None) => fail!(op, "`firstprivate` clauses require at least a `copy` region."),
        _ => Ok(()),
    }
}

pub(crate) fn reduction(verifier: &Verifier<'_>, op: OpRef<'_>) -> Check {
    use reduction_region::{ALLOC, ATOMIC, CLEANUP, COMBINER, DATA_POINTER, INIT};
    let ty = op.type_attr(key::TYPE).unwrap_or(Type::VOID);
    for region in [ALLOC, DATA_POINTER] {
        ensure!(op.body().blocks(op.regions()[region]).count() <= 1, op, "region #{region} must have at most 1 block");
    }
    let initializer_count = if argument_types(op, ALLOC).is_some() { 2 } else { 1 };
    for (region, name, count) in [(INIT, "initializer", initializer_count), (COMBINER, "reduction", 2)] {
        let Some(types) = argument_types(op, region) else { fail!(op, "expects non-empty {name} region") };
        ensure!(types == vec![ty; count], op, "expects {name} region with {count} argument(s) of the reduction type");
        yields(verifier, op, (region, name), &[ty])?;
    }
    yields(verifier, op, (ALLOC, "alloc"), &[ty])?;
    ensure!(
        argument_types(op, ATOMIC).is_none_or(|types| matches!(types[..], [first, second] if first == second)),
        op,
        "expects atomic reduction region with two arguments of the same type"
    );
    ensure!(
        argument_types(op, CLEANUP).is_none_or(|types| types == [ty]),
        op,
        "expects cleanup region with one argument of the reduction type"
    );
    Ok(())
}

pub(crate) fn mapper(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    let is_closed = members(op).last().is_some_and(|last| last.opcode() == Omp::DeclareMapperInfo);
    ensure!(is_closed && op.blocks().count() == 1, op, "expects one block that ends in 'omp.declare_mapper.info'");
    Ok(())
}
