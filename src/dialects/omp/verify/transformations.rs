//! Canonical loops, their handles, and what transforms them.

use super::super::Omp;
use super::super::clauses::{operands, region_arguments};
use super::super::structure::{ancestors, members};
use crate::ir::{OpRef, Value};
use crate::verify::{Check, Verifier, ensure};

fn generated(op: OpRef<'_>) -> &[Value] {
    operands(op, if op.opcode() == Omp::Tile { "generatees" } else { "cli" })
}

pub(crate) fn handle(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    let handle = op.results()[0];
    let (mut generators, mut consumers) = (0, 0);
    for user in op.body().users(handle) {
        *if generated(user).contains(&handle) { &mut generators } else { &mut consumers } += 1;
    }
    ensure!(generators <= 1, op, "CLI must have at most one generator");
    ensure!(consumers <= 1, op, "CLI must have at most one consumer");
    ensure!(consumers <= generators, op, "CLI has no generator");
    Ok(())
}

pub(crate) fn canonical_loop(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    let has_counter = op.types_of(region_arguments(op)).eq([op.operand_type(0)]);
    ensure!(has_counter || op.blocks().next().is_none(), op, "region must have one argument, of the trip count's type");
    Ok(())
}

pub(crate) fn tile(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    let (generatees, applyees) = (op.group("generatees"), op.group("applyees"));
    ensure!(!applyees.is_empty(), op, "must apply to at least one loop");
    ensure!(op.group("sizes").len() == applyees.len(), op, "there must be one tile size for each applyee");
    ensure!(
        generatees.is_empty() || generatees.len() == 2 * applyees.len(),
        op,
        "expecting two times the number of generatees than applyees"
    );
    let written = |handle| op.body().users(handle).find(|user| user.opcode() == Omp::CanonicalLoop);
    let Some(loops) = applyees.iter().map(|&handle| written(handle)).collect::<Option<Vec<_>>>() else {
        return Ok(());
    };
    for pair in loops.windows(2) {
        let nested: Vec<_> = members(pair[0]).filter(|member| member.opcode() != Omp::Terminator).collect();
        ensure!(
            matches!(nested[..], [only] if only.id() == pair[1].id()),
            op,
            "tiled loop nest must be perfectly nested"
        );
        let count = op.body().defining_block(pair[1].operands()[0]);
        let is_counter =
            |outer: OpRef<'_>| outer.blocks().next() == count && loops.iter().any(|it| it.id() == outer.id());
        ensure!(!ancestors(pair[1]).any(is_counter), op, "tiled loop nest must be rectangular");
    }
    Ok(())
}
