//! Loops and conditionals: their regions, and the values that flow between them.

use rustc_hash::FxHashSet;

use super::key;
use super::ops::FORALL_LISTS;
use crate::Diagnostic;
use crate::convert::constant_int;
use crate::dialects::memref::ops::DYNAMIC;
use crate::ir::{OpRef, Opcode, Type, Value};
use crate::verify::{Check, Verifier, ensure, fail, noting};

/// The arguments of one of an op's regions, which is to be a single block that ends in `terminator`.
pub(crate) fn region_args(op: OpRef<'_>, position: usize, terminator: Opcode) -> Result<&[Value], Diagnostic> {
    let (body, region) = (op.body(), op.regions()[position]);
    let Some(block) = body.entry_block(region).filter(|&block| body.next_block(block).is_none()) else {
        fail!(op, "region #{position} failed to verify constraint: region with 1 blocks");
    };
    let is_closed = body.last_op(block).is_some_and(|last| body.op(last).opcode() == terminator);
    ensure!(is_closed, op, "expects region #{position} to end with '{}'", terminator.name());
    Ok(body.block_args(block))
}

pub(super) fn counted_loop<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let (args, initial) = (region_args(op, 0, Opcode::ScfYield)?, &op.operands()[3..]);
    let has_counter = op.types_of(args).next() == Some(op.operand_type(0));
    ensure!(has_counter, op, "expected induction variable to be same type as bounds and step");
    ensure!(initial.len() == op.results().len(), op, "mismatch in number of loop-carried values and defined values");
    verifier.flows(op, (initial, "loop-carried values"), (op.results(), "results"))?;
    verifier.flows(op, (&args[1..], "region iter_args"), (op.results(), "results"))
}

pub(super) fn region_terminator<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let (body, is_yield) = (op.body(), op.opcode() == Opcode::ScfYield);
    let Some(parent) = verifier.parent().filter(|parent| match parent.opcode() {
        Opcode::ScfFor | Opcode::ScfIf | Opcode::ScfExecuteRegion | Opcode::ScfIndexSwitch => is_yield,
        opcode => opcode == Opcode::ScfWhile,
    }) else {
        let parents = if is_yield {
            "to be one of 'scf.execute_region, scf.for, scf.if, scf.index_switch, scf.while'"
        } else {
            "'scf.while'"
        };
        fail!(op, "expects parent op {parents}");
    };
    let passed = (&op.operands()[usize::from(!is_yield)..], "values passed on");
    let taken = match parent.opcode() {
        Opcode::ScfWhile if is_yield => {
            (parent.blocks().next().map_or(&[][..], |block| body.block_args(block)), "arguments of the 'before' region")
        }
        _ => (parent.results(), "results"),
    };
    verifier.flows(parent, passed, taken).map_err(noting("terminator here", op))
}

pub(super) fn conditional(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    let has_else = op.body().entry_block(op.regions()[1]).is_some();
    ensure!(has_else || op.results().is_empty(), op, "must have an else block if defining values");
    for position in 0..=usize::from(has_else) {
        ensure!(
            region_args(op, position, Opcode::ScfYield)?.is_empty(),
            op,
            "region #{position} should have no arguments"
        );
    }
    Ok(())
}

pub(super) fn while_loop<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let (before, after) = (region_args(op, 0, Opcode::ScfCondition)?, region_args(op, 1, Opcode::ScfYield)?);
    verifier.flows(op, (op.operands(), "operands"), (before, "arguments of the 'before' region"))?;
    verifier.flows(op, (op.results(), "results"), (after, "arguments of the 'after' region"))
}

pub(super) fn execute_region(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    ensure!(op.blocks().next().is_some(), op, "region needs to have at least one block");
    ensure!(op.region_args(0).is_empty(), op, "region cannot have any arguments");
    Ok(())
}

pub(super) fn index_switch(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    let (cases, regions) = (op.numbers_attr(key::CASES), op.regions().len() - 1);
    ensure!(cases.len() == regions, op, "has {regions} case regions but {} case values", cases.len());
    let mut seen = FxHashSet::default();
    for &case in cases {
        ensure!(seen.insert(case), op, "has duplicate case value: {case}");
    }
    for position in 0..=regions {
        ensure!(
            region_args(op, position, Opcode::ScfYield)?.is_empty(),
            op,
            "region #{position} should have no arguments"
        );
    }
    Ok(())
}

pub(super) fn parallel<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let (counters, steps) = (region_args(op, 0, Opcode::ScfReduce)?, op.group("step"));
    ensure!(!steps.is_empty(), op, "needs at least one tuple element for lowerBound, upperBound and step");
    let are_alike = op.group("lowerBound").len() == steps.len() && op.group("upperBound").len() == steps.len();
    ensure!(are_alike, op, "expects as many lower bounds and upper bounds as steps");
    for step in steps.iter().filter_map(|&step| constant_int(op.body(), step)) {
        ensure!(step > 0, op, "constant step operand must be positive");
    }
    let (found, expected) = (counters.len(), steps.len());
    ensure!(
        found == expected,
        op,
        "expects the same number of induction variables: {found} as bound and step values: {expected}"
    );
    let are_indices = op.types_of(counters).all(|ty| ty == Type::INDEX);
    ensure!(are_indices, op, "expects arguments for the induction variable to be of index type");
    let results = op.results().len();
    for (what, count) in [("reductions", op.yielded(0).len()), ("initial values", op.group("initVals").len())] {
        ensure!(
            count == results,
            op,
            "expects number of results: {results} to be the same as number of {what}: {count}"
        );
    }
    verifier.flows(op, (op.group("initVals"), "initial values"), (op.results(), "results"))?;
    verifier.flows(op, (op.yielded(0), "values to reduce"), (op.results(), "results"))
}

fn parent<'m>(verifier: &Verifier<'m>, op: OpRef<'m>, expected: Opcode) -> Result<OpRef<'m>, Diagnostic> {
    let Some(parent) = verifier.parent().filter(|parent| parent.opcode() == expected) else {
        fail!(op, "expects parent op '{}'", expected.name());
    };
    Ok(parent)
}

pub(super) fn reduce<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    parent(verifier, op, Opcode::ScfParallel)?;
    let (regions, operands) = (op.regions().len(), op.operands().len());
    ensure!(
        regions == operands,
        op,
        "expects number of reduction regions: {regions} to be the same as number of reduction operands: {operands}"
    );
    for (position, ty) in op.types_of(op.operands()).enumerate() {
        let has_pair = op.types_of(region_args(op, position, Opcode::ScfReduceReturn)?).eq([ty; 2]);
        ensure!(
            has_pair,
            op,
            "expected two block arguments with type {} in the {position}-th reduction region",
            verifier.show(ty)
        );
    }
    Ok(())
}

pub(super) fn reduce_return<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    parent(verifier, op, Opcode::ScfReduce)?;
    let expected = op.block().and_then(|block| op.types_of(op.body().block_args(block)).next()).unwrap_or(Type::VOID);
    ensure!(
        op.operand_type(0) == expected,
        op,
        "must have type {} (the type of the reduction inputs)",
        verifier.show(expected)
    );
    Ok(())
}

pub(super) fn forall<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let (args, rank) = (region_args(op, 0, Opcode::ScfInParallel)?, op.numbers_attr(key::STATIC_UPPER_BOUND).len());
    for (group, name) in ["lower bound", "upper bound", "step"].into_iter().enumerate() {
        let list = op.numbers_attr(FORALL_LISTS[group]);
        ensure!(list.len() == rank, op, "expected {rank} {name} values, got {}", list.len());
        let dynamic = list.iter().filter(|&&number| number == DYNAMIC).count();
        ensure!(dynamic == op.group(group).len(), op, "expected {dynamic} dynamic {name} values");
    }
    let expected = rank + op.results().len();
    ensure!(args.len() == expected, op, "region expects {expected} arguments");
    if let Some(position) = op.types_of(&args[..rank]).position(|ty| ty != Type::INDEX) {
        fail!(op, "expects {position}-th block argument to be an index");
    }
    verifier.flows(op, (op.group("outputs"), "outputs"), (op.results(), "results"))?;
    verifier.flows(op, (&args[rank..], "shared outputs"), (op.results(), "results"))
}

pub(super) fn in_parallel<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let forall = parent(verifier, op, Opcode::ScfForall)?;
    ensure!(op.blocks().count() == 1, op, "region #0 failed to verify constraint: region with 1 blocks");
    ensure!(
        op.walk().count() == 1 || !forall.results().is_empty(),
        op,
        "may only write to the shared outputs of its loop"
    );
    Ok(())
}
