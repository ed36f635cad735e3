//! The rules that the table cannot state.

use super::key;
use super::maps::{LOWER, UPPER, arity, map_of};
use crate::dialects::arith::Combiner;
use crate::dialects::memref::key::LOCALITY_HINT;
use crate::dialects::memref::ops::DYNAMIC;
use crate::dialects::memref::strided::MemRef;
use crate::dialects::scf::verify::region_args;
use crate::ir::def::Class;
use crate::ir::{Key, OpRef, Opcode, Type, Value};
use crate::verify::{Check, Verifier, ensure, fail, noting};

fn has_operands(op: OpRef<'_>, property: Key, operands: &[Value]) -> Check {
    let (expected, found) = (arity(map_of(op, property)), operands.len());
    ensure!(
        found == expected,
        op,
        "has {found} operands for '{property}', which takes {expected} dimensions and symbols"
    );
    Ok(())
}

pub(super) fn application(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    let results = map_of(op, key::MAP).results.len();
    ensure!(results == 1 || op.opcode() != Opcode::AffineApply, op, "mapping must produce one value");
    ensure!(results > 0, op, "affine map expect at least one result");
    has_operands(op, key::MAP, op.operands())
}

pub(super) fn basis(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    let basis = op.numbers_attr(key::STATIC_BASIS);
    let indices = if op.opcode() == Opcode::AffineLinearize { op.group("multi_index") } else { op.results() };
    let fits = !indices.is_empty() && (indices.len() - 1..=indices.len()).contains(&basis.len());
    ensure!(fits, op, "should have one basis element for each index, or for each but the first");
    let dynamic = basis.iter().filter(|&&size| size == DYNAMIC).count();
    ensure!(dynamic == op.group("dynamic_basis").len(), op, "mismatch between dynamic and static basis");
    ensure!(
        basis.iter().all(|&size| size > 0 || size == DYNAMIC),
        op,
        "no basis element may be statically non-positive"
    );
    Ok(())
}

pub(super) fn access<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let (cx, ty) = (verifier.context(), op.body().value_type(op.group("memref")[0]));
    let rank = MemRef::of(cx, ty).map(|memref| memref.rank());
    ensure!(rank == Some(map_of(op, key::MAP).results.len()), op, "affine map num results must equal memref rank");
    if let Opcode::AffineVectorLoad | Opcode::AffineVectorStore = op.opcode() {
        let vector = if op.result().is_some() { op.result_type() } else { op.operand_type(0) };
        ensure!(
            cx.element_type(vector) == cx.element_type(ty),
            op,
            "requires memref and vector types of the same elemental type"
        );
    }
    let has_locality = op.int_attr(LOCALITY_HINT).is_none_or(|hint| (0..=3).contains(&hint));
    ensure!(has_locality, op, "attribute 'localityHint' must be from 0 to 3");
    has_operands(op, key::MAP, op.group("indices"))
}

pub(super) fn counted_loop<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let args = region_args(op, 0, Opcode::AffineYield)?;
    let has_counter = op.types_of(args).next() == Some(Type::INDEX);
    ensure!(has_counter, op, "expected body to have a single index argument for the induction variable");
    ensure!(op.int_attr(key::STEP) > Some(0), op, "expected step to be a positive signed integer");
    for (group, property) in [key::LOWER_BOUND_MAP, key::UPPER_BOUND_MAP].into_iter().enumerate() {
        ensure!(!map_of(op, property).results.is_empty(), op, "expected '{property}' to have at least one result");
        has_operands(op, property, op.group(group))?;
    }
    verifier.flows(op, (op.group("inits"), "loop-carried values"), (op.results(), "results"))?;
    verifier.flows(op, (&args[1..], "region iter_args"), (op.results(), "results"))
}

pub(super) fn parallel<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let (cx, counters, steps) =
        (verifier.context(), region_args(op, 0, Opcode::AffineYield)?, op.items_attr(key::STEPS));
    let (Some((lower, starts)), Some((upper, ends))) = (LOWER.of(op), UPPER.of(op)) else {
        fail!(op, "has groups of bounds that do not divide the results of their map");
    };
    let agree = [starts.len(), ends.len(), steps.len()] == [counters.len(); 3];
    ensure!(agree, op, "needs one lower bound, upper bound and step for each argument of its region");
    ensure!(op.types_of(counters).all(|ty| ty == Type::INDEX), op, "expects induction variables of index type");
    ensure!(steps.iter().all(|&step| cx.as_i64(step) > Some(0)), op, "expected steps to be positive");
    ensure!(op.operands().len() == arity(lower) + arity(upper), op, "needs the operands of both its maps");
    let reductions = op.items_attr(key::REDUCTIONS);
    ensure!(reductions.len() == op.results().len(), op, "a reduction must be specified for each output");
    for (&reduction, ty) in reductions.iter().zip(op.types_of(op.results())) {
        let class = |it: Combiner| if it.is_for_floats() { Class::FloatLike } else { Class::IntLike };
        let fits = Combiner::of(cx, reduction).is_some_and(|it| it.opcode.is_some() && verifier.is(ty, class(it)));
        ensure!(fits, op, "result type cannot match reduction attribute");
    }
    Ok(())
}

pub(super) fn conditional(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    let has_else = op.body().entry_block(op.regions()[1]).is_some();
    ensure!(has_else || op.results().is_empty(), op, "must have an else block if defining values");
    for position in 0..=usize::from(has_else) {
        ensure!(
            region_args(op, position, Opcode::AffineYield)?.is_empty(),
            op,
            "region #{position} should have no arguments"
        );
    }
    has_operands(op, key::CONDITION, op.operands())
}

pub(super) fn terminator<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let is_ours = |parent: &OpRef<'_>| parent.opcode().def().implicit_terminator == Some(Opcode::AffineYield);
    let Some(parent) = verifier.parent().filter(is_ours) else {
        fail!(op, "only terminates affine.if/for/parallel regions");
    };
    verifier
        .flows(parent, (op.operands(), "yielded values"), (parent.results(), "results"))
        .map_err(noting("terminator here", op))
}
