//! Loops and conditionals: their regions, and the values that flow between them.

use crate::verify::{Check, Verifier, ensure, fail, noting};
use crate::ir::{Opcode, OpRef, Value};
use crate::{Diagnostic};

/// The arguments of one of an op's regions, which is to be a single block that ends in `terminator`.
fn region_args(op: OpRef<'_>, position: usize, terminator: Opcode) -> Result<&[Value], Diagnostic> {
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
    ensure!(
        initial.len() == op.results().len(),
        op,
        "mismatch in number of loop-carried values and defined values"
    );
    verifier.flows(op, (initial, "loop-carried values"), (op.results(), "results"))?;
    verifier.flows(op, (&args[1..], "region iter_args"), (op.results(), "results"))
}

pub(super) fn region_terminator<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let (body, is_yield) = (op.body(), op.opcode() == Opcode::ScfYield);
    let Some(parent) = verifier.parent().filter(|parent| match parent.opcode() {
        Opcode::ScfFor | Opcode::ScfIf => is_yield,
        // A region op of scf that we lack is read in generic form.
        opcode => opcode == Opcode::ScfWhile || opcode == Opcode::Foreign && parent.name().starts_with("scf."),
    }) else {
        let parents = if is_yield { "to be one of 'scf.for, scf.if, scf.while'" } else { "'scf.while'" };
        fail!(op, "expects parent op {parents}");
    };
    let passed = (&op.operands()[usize::from(!is_yield)..], "values passed on");
    let taken = match parent.opcode() {
        Opcode::Foreign => return Ok(()),
        Opcode::ScfWhile if is_yield => (
            parent.blocks().next().map_or(&[][..], |block| body.block_args(block)),
            "arguments of the 'before' region",
        ),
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
