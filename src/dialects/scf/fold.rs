//! How values flow through the structured ops, and how those simplify.

use super::key;
use rustc_hash::FxHashMap;

use crate::analysis::bits::{self, Sign};
use crate::analysis::{Effects, Flow, scalar};
use crate::ir::{Body, Builder, NewOp, Op, OpRef, Opcode, Value};
use crate::pass::{Simplifier, Simplify};

/// A loop's operands start with its bounds and its step.
const BOUNDS: usize = 3;

pub(super) const FOR_FLOW: Flow = Flow::Loop(|op, paths| {
    for sources in [&op.operands()[BOUNDS..], op.yielded(0)] {
        paths.add(sources, &op.region_args(0)[1..]);
        paths.add(sources, op.results());
    }
});

pub(super) const IF_FLOW: Flow = Flow::Choice(|op, paths| {
    for (condition, region) in [(true, 0), (false, 1)] {
        if paths.may_be(op.operands()[0], condition) {
            paths.add(op.yielded(region), op.results());
        }
    }
});

pub(super) const WHILE_FLOW: Flow = Flow::Loop(|op, paths| {
    let Some((&condition, passed)) = op.yielded(0).split_first() else { return };
    paths.add(op.operands(), op.region_args(0));
    paths.add(passed, op.region_args(1));
    paths.add(passed, op.results());
    if paths.may_be(condition, true) {
        paths.add(op.yielded(1), op.region_args(0));
    }
});

/// For an op whose results are what any of its blocks yields.
pub(super) const YIELD_FLOW: Flow = Flow::Choice(|op, paths| {
    let body = op.body();
    let ends = op.regions().iter().flat_map(|&region| body.blocks(region)).filter_map(|block| body.last_op(block));
    for end in ends.map(|end| body.op(end)).filter(|end| end.opcode() == Opcode::ScfYield) {
        paths.add(end.operands(), op.results());
    }
});

/// A reduction may combine its terms and its partial results in any order.
pub(super) const PARALLEL_FLOW: Flow = Flow::Loop(|op, paths| {
    let Some(reduce) = op.region_end(0) else { return };
    for (at, (&initial, &term)) in op.group("initVals").iter().zip(reduce.operands()).enumerate() {
        for &source in [initial, term].iter().chain(reduce.yielded(at)) {
            paths.add(&[source; 2], reduce.region_args(at));
            paths.add(&[source], &op.results()[at..]);
        }
    }
});

pub(super) const FORALL_FLOW: Flow = Flow::Loop(|_, _| {});

pub(super) const EXECUTE: Simplify = Simplify(inline_only_block);
pub(super) const SWITCH: Simplify = Simplify(take_known_case);
pub(super) const FOR: Simplify = Simplify(|code, op| unroll_short_loop(code, op) || drop_idle_state(code, op));
pub(super) const IF: Simplify =
    Simplify(|code, op| take_known_branch(code, op) || drop_idle_results(code, op) || drop_empty_else(code, op));
pub(super) const WHILE: Simplify = Simplify(run_test_once);

fn kept(values: &[Value], is_kept: &[bool]) -> Vec<Value> {
    values.iter().zip(is_kept).filter(|pair| *pair.1).map(|pair| *pair.0).collect()
}

/// Leaves the terminator of a region with the operands for which `is_kept` holds.
fn keep_yielded(body: &mut Body, op: Op, region: usize, is_kept: &[bool]) {
    if let Some(end) = body.op(op).region_end(region) {
        body.set_operands(end.id(), &kept(end.operands(), is_kept));
    }
}

/// A loop frees what its body puts on the stack, so such a body cannot simply take its place.
fn allocates(op: OpRef<'_>) -> bool {
    op.walk().any(|inner| Effects::of(inner).is_on_stack())
}

/// How often a loop runs, if it is known to be never or once.
fn short_trip_count(op: OpRef<'_>) -> Option<u32> {
    let [start, end, step] = *op.operands().first_chunk()?;
    if start == end {
        return Some(0);
    }
    let sign = if op.has_attr(key::UNSIGNED_CMP) { Sign::Unsigned } else { Sign::Signed };
    let wide = |value| scalar(op.body(), value).map(|number| bits::resize(&number, number.width() + 2, sign));
    let (start, end) = (wide(start)?, wide(end)?);
    if bits::compare(&start, &end, Sign::Signed).is_ge() {
        return Some(0);
    }
    bits::compare(&bits::add(&start, &wide(step)?), &end, Sign::Signed).is_ge().then_some(1)
}

fn unroll_short_loop(code: &mut Simplifier<'_>, op: Op) -> bool {
    let view = code.op(op);
    let results = match short_trip_count(view) {
        Some(0) => view.operands()[BOUNDS..].to_vec(),
        Some(_) if !allocates(view) => {
            let args = [&view.operands()[..1], &view.operands()[BOUNDS..]].concat();
            code.inline_region(op, 0, &args)
        }
        _ => return false,
    };
    code.replace_op(op, &results);
    true
}

/// Replaces what a loop carries by its first value, if it never changes.
fn replace_fixed_state(code: &mut Simplifier<'_>, op: Op) {
    // Those that are handed another's value are looked at again once that is replaced.
    let mut receivers = FxHashMap::<Value, Vec<usize>>::default();
    for (at, &next) in code.op(op).yielded(0).iter().enumerate() {
        receivers.entry(next).or_default().push(at);
    }
    let mut pending: Vec<_> = (0..code.op(op).results().len()).collect();
    while let Some(at) = pending.pop() {
        let view = code.op(op);
        let (initial, arg) = (view.operands()[BOUNDS + at], view.region_args(0)[1 + at]);
        let (next, result) = (view.yielded(0)[at], view.results()[at]);
        if next == arg || next == initial {
            code.replace_uses(arg, initial);
            code.replace_uses(result, initial);
            pending.extend(receivers.remove(&arg).unwrap_or_default());
        }
    }
}

/// For each value that a loop carries, whether anything looks at it, or at one that it is handed to.
fn needed_state(op: OpRef<'_>) -> Vec<bool> {
    let (body, args, end) = (op.body(), &op.region_args(0)[1..], op.region_end(0).map(OpRef::id));
    let positions: FxHashMap<_, _> = args.iter().copied().zip(0..).collect();
    let is_seen =
        |&at: &usize| body.is_used(op.results()[at]) || body.users(args[at]).any(|user| Some(user.id()) != end);
    let (mut pending, mut is_needed): (Vec<_>, _) =
        ((0..args.len()).filter(is_seen).collect(), vec![false; args.len()]);
    while let Some(at) = pending.pop() {
        if !std::mem::replace(&mut is_needed[at], true) {
            pending.extend(positions.get(&op.yielded(0)[at]));
        }
    }
    is_needed
}

/// Drops what a loop carries if that never changes, or if nothing looks at it.
fn drop_idle_state(code: &mut Simplifier<'_>, op: Op) -> bool {
    replace_fixed_state(code, op);
    let is_kept = needed_state(code.op(op));
    if !is_kept.contains(&false) {
        return false;
    }
    let view = code.op(op);
    let (bounds, initial) = view.operands().split_at(BOUNDS);
    let (counter, carried) = view.region_args(0).split_at(1);
    let (operands, args) = ([bounds, &kept(initial, &is_kept)].concat(), [counter, &kept(carried, &is_kept)].concat());
    let block = view.blocks().next().expect("the loop has a body");
    keep_yielded(code, op, 0, &is_kept);
    code.set_operands(op, &operands);
    code.set_block_args(block, &args);
    code.keep_results(op, &is_kept);
    true
}

fn take_known_branch(code: &mut Simplifier<'_>, op: Op) -> bool {
    let Some(condition) = scalar(code, code.op(op).operands()[0]) else { return false };
    let results = code.inline_region(op, usize::from(condition.is_zero()), &[]);
    code.replace_op(op, &results);
    true
}

/// Drops the results that are unused, or that need nothing from the regions.
fn drop_idle_results(code: &mut Simplifier<'_>, op: Op) -> bool {
    let mut is_kept = Vec::new();
    for at in 0..code.op(op).results().len() {
        let view = code.op(op);
        let (result, operands) = (view.results()[at], [view.operands()[0], view.yielded(0)[at], view.yielded(1)[at]]);
        let is_inside = |value| code.defining_op(value).and_then(OpRef::parent).is_some_and(|owner| owner.id() == op);
        let ty = code.value_type(result);
        let is_number = code.context().scalar_width(ty).is_some();
        if operands[1] == operands[2] {
            code.replace_uses(result, operands[1]);
        } else if is_number && code.is_used(result) && !operands.into_iter().any(is_inside) {
            let chosen = Builder::before(code, op).value(NewOp::new(Opcode::ArithSelect).operands(&operands), ty);
            code.replace_uses(result, chosen);
        }
        is_kept.push(code.is_used(result));
    }
    if !is_kept.contains(&false) {
        return false;
    }
    for region in 0..2 {
        keep_yielded(code, op, region, &is_kept);
    }
    code.keep_results(op, &is_kept);
    true
}

fn drop_empty_else(code: &mut Simplifier<'_>, op: Op) -> bool {
    let is_alone = |end: &OpRef<'_>| end.operands().is_empty() && code.previous_op(end.id()).is_none();
    let Some(block) = code.op(op).region_end(1).filter(is_alone).and_then(OpRef::block) else { return false };
    code.erase_block(block);
    true
}

/// A `while` whose test fails is its first region.
fn run_test_once(code: &mut Simplifier<'_>, op: Op) -> bool {
    let view = code.op(op);
    if !scalar(code, view.yielded(0)[0]).is_some_and(|condition| condition.is_zero()) || allocates(view) {
        return false;
    }
    let args = view.operands().to_vec();
    let passed = code.inline_region(op, 0, &args);
    code.replace_op(op, &passed[1..]);
    true
}

fn inline_only_block(code: &mut Simplifier<'_>, op: Op) -> bool {
    let view = code.op(op);
    let yields_at_once = view.region_end(0).is_some_and(|end| end.opcode() == Opcode::ScfYield);
    if view.has_attr(key::NO_INLINE) || !yields_at_once || view.blocks().nth(1).is_some() {
        return false;
    }
    let results = code.inline_region(op, 0, &[]);
    code.replace_op(op, &results);
    true
}

fn take_known_case(code: &mut Simplifier<'_>, op: Op) -> bool {
    let Some(chooser) = scalar(code, code.op(op).operands()[0]).and_then(|number| number.to_i64()) else {
        return false;
    };
    let case = code.op(op).numbers_attr(key::CASES).iter().position(|&case| case == chooser);
    let results = code.inline_region(op, case.map_or(0, |case| case + 1), &[]);
    code.replace_op(op, &results);
    true
}
