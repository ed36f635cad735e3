//! What control flow says about an op: whether it may run again, and which block arguments it sees.

use std::iter::successors;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::analysis::Dominance;
use crate::dialects::omp::Omp;
use crate::ir::def::Traits;
use crate::ir::{Block, Body, OpRef, Opcode, Region, Value};

/// Whether the regions of an op run in the stack frame around it. Those of a parallel loop may come to have their own.
fn shares_frame(op: OpRef<'_>) -> bool {
    matches!(op.opcode(), Opcode::ScfIf | Opcode::ScfIndexSwitch | Opcode::ScfExecuteRegion)
        || is_loop_or_scope(op)
        || is_shared_loop(op)
}

/// An OpenMP loop whose iterations the threads run in their own frames.
fn is_shared_loop(op: OpRef<'_>) -> bool {
    op.opcode() == Omp::Wsloop && !op.parent().is_some_and(|wrapper| wrapper.is(Traits::NO_TERMINATOR))
}

fn is_loop_or_scope(op: OpRef<'_>) -> bool {
    matches!(op.opcode(), Opcode::ScfFor | Opcode::ScfWhile | Opcode::MemRefAllocaScope)
        || op.opcode() == Omp::LoopNest && op.parent().is_some_and(is_shared_loop)
}

/// The op and those around it, as far as they run in the same stack frame.
fn in_frame(op: OpRef<'_>) -> impl Iterator<Item = OpRef<'_>> {
    successors(Some(op), |inner| inner.parent().filter(|&outer| shares_frame(outer)))
}

/// The block that runs once, first, in the stack frame of `op`.
pub(super) fn frame_entry(op: OpRef<'_>) -> Option<Block> {
    op.body().entry_block(op.body().block_region(in_frame(op).last()?.block()?)?)
}

/// The innermost structured loop or `alloca_scope` around `op` in its frame, and its block that `op` is in.
pub(super) fn enclosing_loop(op: OpRef<'_>) -> Option<(OpRef<'_>, Block)> {
    in_frame(op).find_map(|inner| Some((inner.parent().filter(|&outer| is_loop_or_scope(outer))?, inner.block()?)))
}

/// The branches of one region.
struct Graph {
    blocks: FxHashSet<Block>,
    dominance: Dominance,
    /// Every block of a cycle, and perhaps some that a cycle leaves by.
    cyclic: FxHashSet<Block>,
}

impl Graph {
    fn new(body: &Body, region: Region) -> Self {
        let dominance = Dominance::new(body, region);
        let order: Vec<_> = dominance.reverse_postorder().collect();
        let places: FxHashMap<_, _> = order.iter().copied().zip(0_usize..).collect();
        let (mut cyclic, mut earliest_target) = (FxHashSet::default(), usize::MAX);
        for (place, &block) in order.iter().enumerate().rev() {
            for &edge in body.block_edges(block) {
                earliest_target = earliest_target.min(places[&body.edge_target(edge)]);
            }
            if earliest_target <= place {
                cyclic.insert(block);
            }
        }
        Self { blocks: body.blocks(region).collect(), dominance, cyclic }
    }
}

/// Answers for one body, worked out when first needed. Splitting a block changes nothing about the others, so they are
/// worked out again only for a block that is new to its region.
#[derive(Default)]
pub(super) struct Control(FxHashMap<Region, Graph>);

impl Control {
    fn graph(&mut self, body: &Body, region: Region, asked: &[Block]) -> &Graph {
        if !self.0.get(&region).is_some_and(|graph| asked.iter().all(|block| graph.blocks.contains(block))) {
            self.0.insert(region, Graph::new(body, region));
        }
        &self.0[&region]
    }

    /// Whether `op` may run more than once in its frame, or is in an `alloca_scope`.
    pub(super) fn may_repeat(&mut self, op: OpRef<'_>) -> bool {
        enclosing_loop(op).is_some() || self.is_in_cycle(op)
    }

    /// Whether branches may run `op` again inside its [`enclosing_loop`] or, if it has none, in its frame.
    pub(super) fn is_in_cycle(&mut self, op: OpRef<'_>) -> bool {
        let (body, limit) = (op.body(), enclosing_loop(op).map(|(_, block)| block));
        for block in in_frame(op).filter_map(OpRef::block).take_while(|&block| Some(block) != limit) {
            let Some(region) = body.block_region(block) else { continue };
            if body.entry_block(region) != Some(block) && self.graph(body, region, &[block]).cyclic.contains(&block) {
                return true;
            }
        }
        false
    }

    /// Whether `op` may use the block argument `arg`.
    pub(super) fn is_visible(&mut self, arg: Value, op: OpRef<'_>) -> bool {
        let body = op.body();
        let Some(home) = body.defining_block(arg) else { return false };
        let Some(region) = body.block_region(home) else { return false };
        let mut blocks = successors(Some(op), |inner| inner.parent()).filter_map(OpRef::block);
        let block = blocks.find(|&block| body.block_region(block) == Some(region));
        block.is_some_and(|block| {
            block == home || self.graph(body, region, &[home, block]).dominance.dominates(home, block)
        })
    }
}
