//! Putting a callee's code in place of one call.

use super::{InlineRules, Splice, Wish};
use crate::analysis::{BlockTag, Effects, Return};
use crate::ir::debug::Copier;
use crate::ir::def::Traits;
use crate::ir::{Block, Body, Builder, Call, DataLayout, Flags, Function, Mapping, NewOp, Op, OpRef, Opcode, Value};

/// What the inliner knows of a function that is finished.
#[derive(Clone, Copy)]
pub(super) struct Summary {
    /// How many of its ops become code.
    pub cost: u64,
    can_be_copied: bool,
    is_straight: bool,
    has_fixed_slots: bool,
    has_other_slots: bool,
}

/// Whether an op is a stack allocation that is made once in each call of its function, with constants for its size.
fn is_fixed_slot(op: OpRef<'_>, entry: Option<Block>) -> bool {
    let is_constant = |&value: &Value| op.body().defining_op(value).is_some_and(|source| source.is(Traits::CONSTANT));
    op.block() == entry && Effects::of(op).is_on_stack() && op.operands().iter().all(is_constant)
}

impl Summary {
    pub(super) fn of(function: Function<'_>) -> Self {
        let (entry, name) = (function.entry_block(), function.symbol_name());
        let is_straight = function.blocks().nth(1).is_none() && function.region_end(0).is_some_and(Return::is);
        let mut this =
            Self { cost: 0, can_be_copied: true, is_straight, has_fixed_slots: false, has_other_slots: false };
        for op in function.walk().skip(1) {
            let is_free = op.is(Traits::CONSTANT) || op.is(Traits::DEBUG) || op.flags().contains(Flags::CONSTANT);
            this.cost += u64::from(!is_free && !Return::is(op));
            this.can_be_copied &= op.opcode() != Opcode::Foreign
                && !op.is(Traits::SYMBOL)
                && op.opcode().hook::<BlockTag>().is_none()
                && Call::of(op).is_none_or(|call| call.callee() != name);
            if !is_free && !op.results().is_empty() && Effects::of(op).is_on_stack() {
                *if is_fixed_slot(op, entry) { &mut this.has_fixed_slots } else { &mut this.has_other_slots } = true;
            }
        }
        this
    }

    /// Whether the code can stand where a call is.
    pub(super) fn fits(self, call: Call<'_>, callee: Function<'_>, rules: &dyn InlineRules, wish: Wish) -> bool {
        let body = call.body();
        let region = call.block().and_then(|block| body.block_region(block));
        let takes_blocks = is_outermost(*call) || region.is_some_and(|region| body.blocks(region).nth(1).is_some());
        let runs_once = call.block() == body.root().blocks().next();
        let grows_stack = self.has_other_slots || (self.has_fixed_slots && !is_outermost(*call));
        self.can_be_copied
            && (self.is_straight || takes_blocks)
            && (!grows_stack || runs_once || rules.restores_stack())
            && std::iter::successors(call.parent(), |op| op.parent()).all(|op| op.opcode() != Opcode::Foreign)
            && rules.allows(call, callee, wish)
    }
}

/// Whether an op is directly in its function. A region may run on many threads, each of which needs its own slots.
fn is_outermost(op: OpRef<'_>) -> bool {
    op.parent().is_some_and(|parent| parent.id() == op.body().root().id())
}

pub(super) fn inline(body: &mut Body, call: Op, callee: Function<'_>, rules: &dyn InlineRules, layout: &DataLayout) {
    let view = Call::of(body.op(call)).expect("the op is a call");
    let (args, home) = (view.args().to_vec(), view.block().expect("the call is in a block"));
    let place = (body.block_region(home).expect("the block is in a region"), body.next_block(home));
    let mut copier = Copier::for_inlining(*view, *callee);
    let blocks = body.clone_region_from(callee.body(), callee.regions()[0], place, &mut Mapping::new(), &mut copier);
    let returns =
        blocks.iter().filter_map(|&block| body.last_op(block)).filter(|&end| Return::is(body.op(end))).collect();
    let slots = if is_outermost(body.op(call)) { hoist_slots(body, blocks[0]) } else { Vec::new() };

    let mut splice = Splice { body, call, callee, layout, blocks, args, returns, slots };
    rules.adapt(&mut splice);
    let Splice { blocks, args, returns, .. } = splice;
    for (param, arg) in body.block_args(blocks[0]).to_vec().into_iter().zip(args) {
        body.replace_uses(param, arg);
    }
    move_ops(body, body.first_op(blocks[0]), home, Some(call));
    body.erase_block(blocks[0]);
    rejoin(body, call, &returns, rules.jump(), place.1);
}

/// Moves the fixed slots to the start of the caller, where a loop around the call does not make them again.
fn hoist_slots(body: &mut Body, entry: Block) -> Vec<Op> {
    let slots: Vec<_> = body.ops(entry).filter(|&op| is_fixed_slot(op, Some(entry))).map(OpRef::id).collect();
    let start = body.root().blocks().next().expect("the caller has code");
    let first = body.first_op(start);
    for &slot in &slots {
        for size in body.op(slot).operands().to_vec() {
            if let Some(constant) = body.defining_op(size).filter(|constant| constant.block() == Some(entry)) {
                body.move_op(constant.id(), start, first);
            }
        }
        body.move_op(slot, start, first);
    }
    slots
}

/// Moves `first` and the ops after it in its block.
fn move_ops(body: &mut Body, mut first: Option<Op>, block: Block, next: Option<Op>) {
    while let Some(op) = first {
        first = body.next_op(op);
        body.move_op(op, block, next);
    }
}

/// Leads the returns to what followed the call, and erases the call. A new block goes before `next_block`.
fn rejoin(body: &mut Body, call: Op, returns: &[Op], jump: Opcode, next_block: Option<Block>) {
    let home = body.op(call).block().expect("the call is in a block");
    if let Some(&normal) = body.op(call).edges().first() {
        let (target, passed) = (body.edge_target(normal), body.edge_args(normal).to_vec());
        Builder::after(body, call).terminator(NewOp::new(jump), &[(target, &passed)]);
    }
    let results = if let [only] = *returns {
        let (results, block) =
            (body.op(only).operands().to_vec(), body.op(only).block().expect("the op is in a block"));
        body.erase_op(only);
        if block != home {
            move_ops(body, body.next_op(call), block, None);
        }
        results
    } else {
        let rest = body.split_block(body.next_op(call).expect("the call is no terminator any more"));
        body.move_block(rest, body.block_region(home).expect("the block is in a region"), next_block);
        for &end in returns {
            let passed = body.op(end).operands().to_vec();
            Builder::before(body, end).terminator(NewOp::new(jump), &[(rest, &passed)]);
            body.erase_op(end);
        }
        let mut args = Vec::new();
        for result in body.op(call).results().to_vec() {
            let arg = body.add_block_arg(rest, body.value_type(result));
            body.set_value_name(arg, body.value_name(result));
            args.push(arg);
        }
        args
    };
    body.replace_op(call, &results);
}
