//! From structured control flow to the branches of the cf dialect.

pub(super) mod openmp;
pub(super) mod parallel;

use super::key;
use crate::convert::{Attempt, Old, Rewriter, Values, constant_int};
use crate::dialects::llvm::{self, Predicate};
use crate::ir::{Attr, Block, Body, Flags, NewOp, Op, Opcode, Successor, Type, Value};

fn branch(r: &mut Rewriter<'_>, target: Block, args: &[Value]) -> Op {
    r.terminator(NewOp::new(Opcode::CfBr), &[(target, args)])
}

fn fork(r: &mut Rewriter<'_>, condition: Value, if_true: Successor<'_>, if_false: Successor<'_>) -> Op {
    r.terminator(NewOp::new(Opcode::CfCondBr).operands(&[condition]), &[if_true, if_false])
}

/// Replaces a terminator with a branch.
fn jump(r: &mut Rewriter<'_>, terminator: &Old, target: Block, args: &[Value]) -> Op {
    let branch = branch(&mut r.before(terminator.id), target, args);
    r.body().erase_op(terminator.id);
    branch
}

/// Moves the one block of a region in front of `exit`, and returns it with its terminator.
fn inline_only_block(r: &mut Rewriter<'_>, old: &Old, region: usize, exit: Block) -> (Block, Old) {
    let block = r.inline_region(r.original(old).regions()[region], exit)[0];
    (block, r.terminator_of(block))
}

/// Moves a region in front of `exit`, to which each `scf.yield` then branches. Returns where it starts.
fn inline_arm(r: &mut Rewriter<'_>, old: &Old, region: usize, exit: Block) -> Block {
    let blocks = r.inline_region(r.original(old).regions()[region], exit);
    for &block in &blocks {
        let last = r.terminator_of(block);
        if last.opcode == Opcode::ScfYield {
            jump(r, &last, exit, &last.operands);
        }
    }
    blocks.first().copied().unwrap_or(exit)
}

/// LLVM reads a loop's hints from the branch that closes it.
fn annotate(r: &mut Rewriter<'_>, latch: Op, attrs: Attr) {
    let mut values = r.cx.entries(attrs).iter().map(|entry| entry.1);
    let hints = values.find(|&value| r.cx.dialect_attr_name(value) == Some("llvm.loop_annotation"));
    r.body().set_attr(latch, llvm::key::LOOP_ANNOTATION, hints);
}

/// Whether a step from below `end` may pass the largest value of the type.
fn counter_may_wrap(body: &Body, end: Value, step: Value) -> bool {
    /// An `index` is not known to be wider than this.
    const NARROWEST_INDEX: u32 = 16;
    let ty = body.value_type(end);
    let width = if ty == Type::INDEX { NARROWEST_INDEX } else { body.context().int_width(ty).unwrap_or(1).min(64) };
    match (constant_int(body, end), constant_int(body, step)) {
        (_, Some(1)) => false,
        (Some(end @ 0..), Some(step @ 1..)) => i128::from(end) + i128::from(step) > 1 << (width.max(1) - 1),
        _ => true,
    }
}

/// The comparison of a loop's counter with its end, and the flag of a step that does not wrap.
fn signedness(r: &Rewriter<'_>, old: &Old) -> (Predicate, Flags) {
    match r.cx.entry(old.attrs, key::UNSIGNED_CMP) {
        Some(_) => (Predicate::Ult, Flags::NUW),
        None => (Predicate::Slt, Flags::NSW),
    }
}

/// Whether there is a step after `counter`, which is below `end`. The distance between them cannot wrap.
fn has_next(r: &mut Rewriter<'_>, counter: Value, end: Value, step: Value) -> Value {
    let distance = r.op(Opcode::ArithSubI, end, counter);
    r.arith_compare(Predicate::Ugt, distance, step)
}

pub(super) fn counted_loop(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (&[start, end, step], initial) = old.operands.split_first_chunk().expect("the op has its bounds");
    let ((is_below, no_wrap), exit) = (signedness(r, old), r.split_after(old.id));
    let (inner, last) = inline_only_block(r, old, 0, exit);
    let (args, first) = (Values::from(r.read().block_args(inner)), [&[start], initial].concat());
    let next = r.before(last.id).binary(Opcode::ArithAddI, args[0], step, no_wrap);
    let again = [&[next], &last.operands[..]].concat();

    if counter_may_wrap(r.read(), end, step) {
        let runs = r.arith_compare(is_below, start, end);
        fork(r, runs, (inner, &first), (exit, initial));
        let mut tail = r.before(last.id);
        let goes_on = has_next(&mut tail, args[0], end, step);
        let latch = fork(&mut tail, goes_on, (inner, &again), (exit, &last.operands));
        r.body().erase_op(last.id);
        annotate(r, latch, old.attrs);
        r.replace_with_args(old, exit);
        return Ok(());
    }

    let header = r.block_before(inner, &[]);
    r.body().set_block_args(inner, &[]);
    r.body().set_block_args(header, &args);
    branch(r, header, &first);
    let mut test = r.at_end(header, old.id);
    let goes_on = test.arith_compare(is_below, args[0], end);
    fork(&mut test, goes_on, (inner, &[]), (exit, &[]));
    let latch = jump(r, &last, header, &again);
    annotate(r, latch, old.attrs);
    r.replace(old, &args[1..]);
    Ok(())
}

pub(super) fn conditional(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let exit = r.split_after(old.id);
    let (if_true, if_false) = (inline_arm(r, old, 0, exit), inline_arm(r, old, 1, exit));
    fork(r, old.operands[0], (if_true, &[]), (if_false, &[]));
    r.replace_with_args(old, exit);
    Ok(())
}

pub(super) fn general_loop(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let exit = r.split_after(old.id);
    let ((before, test), (after, last)) = (inline_only_block(r, old, 0, exit), inline_only_block(r, old, 1, exit));
    branch(r, before, &old.operands);
    let passed = &test.operands[1..];
    fork(&mut r.before(test.id), test.operands[0], (after, passed), (exit, &[]));
    r.body().erase_op(test.id);
    let latch = jump(r, &last, before, &last.operands);
    annotate(r, latch, old.attrs);
    r.replace(old, passed);
    Ok(())
}

pub(super) fn execute_region(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let exit = r.split_after(old.id);
    let entry = inline_arm(r, old, 0, exit);
    branch(r, entry, &[]);
    r.replace_with_args(old, exit);
    Ok(())
}

pub(super) fn index_switch(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (cx, exit) = (r.cx, r.split_after(old.id));
    let cases = cx.entry(old.attrs, key::CASES).map_or(&[][..], |cases| cx.numbers(cases));
    let arms: Vec<Successor<'_>> =
        (0..=cases.len()).map(|region| (inline_arm(r, old, region, exit), &[][..])).collect();
    if cases.is_empty() {
        branch(r, arms[0].0, &[]);
    } else {
        let bytes: Vec<_> = cases.iter().flat_map(|case| case.to_le_bytes()).collect();
        let values = cx.dense_attr(cx.vector_type(cases.len() as u64, Type::I64), size_of::<i64>(), &bytes);
        let chooser = [r.cast(Opcode::ArithIndexCast, old.operands[0], Type::I64)];
        r.terminator(
            NewOp::new(Opcode::CfSwitch).operands(&chooser).attrs(cx.dict_attr([(key::CASE_VALUES, values)])),
            &arms,
        );
    }
    r.replace_with_args(old, exit);
    Ok(())
}

/// `scf.for` as an `scf.while` that carries the counter. Where a step could wrap, the counter goes to the end instead.
pub(super) fn for_to_while(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (&[start, end, step], initial) = old.operands.split_first_chunk().expect("the op has its bounds");
    let (is_below, block) = (signedness(r, old).0, r.original(old).blocks().next().expect("the op has its block"));
    let (first, types) = ([&[start], initial].concat(), &old.operand_types[2..]);
    let attrs = r.cx.with_entry(old.attrs, key::UNSIGNED_CMP, None);
    let op = r.insert(NewOp::new(Opcode::ScfWhile).operands(&first).results(types).attrs(attrs));
    r.build_region(op, types, |r, args| {
        let goes_on = r.arith_compare(is_below, args[0], end);
        r.insert(NewOp::new(Opcode::ScfCondition).operands(&[&[goes_on], args].concat()));
    });
    r.build_region(op, types, |r, args| {
        let carried = r.inline_block(block, args).operands;
        let mut next = r.op(Opcode::ArithAddI, args[0], step);
        if counter_may_wrap(r.read(), end, step) {
            let goes_on = has_next(r, args[0], end, step);
            next = r.arith_select(goes_on, next, end);
        }
        r.scf_yield(&[&[next], &carried[..]].concat());
    });
    let results = Values::from(&r.read().op(op).results()[1..]);
    r.replace(old, &results);
    Ok(())
}
