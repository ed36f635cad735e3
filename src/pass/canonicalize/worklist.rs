//! Folding one region until nothing changes.
//!
//! The first sweep visits everything in reverse postorder, which settles all that does not flow round a loop. Later
//! sweeps keep that order, but visit only what a change has touched. A value is only ever replaced by one that comes
//! earlier, so no op comes to depend on itself, not even in a block that has just become unreachable.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;

use super::{Iteration, Regions, branch};
use crate::dialect::Traits;
use crate::ir::{Block, Body, Dominance, Edge, Op, Region, Value};
use crate::pass::flow;
use crate::pass::fold::{self, Folded};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Item {
    Arguments(Block),
    Op(Op),
}

/// The items of a region, each known by its position.
#[derive(Default)]
struct Worklist {
    items: Vec<Item>,
    is_queued: Vec<bool>,
    /// The sweep and position of the item that is being visited.
    current: Option<(u32, u32)>,
    later: BinaryHeap<Reverse<(u32, u32)>>,
}

impl Worklist {
    fn add(&mut self, item: Item) -> u32 {
        self.items.push(item);
        self.is_queued.push(true);
        self.items.len() as u32 - 1
    }

    /// Queues `item` if it is at `position`; an item of another region is not.
    fn queue(&mut self, position: u32, item: Item) {
        let at = position as usize;
        if self.items.get(at) == Some(&item) && !std::mem::replace(&mut self.is_queued[at], true) {
            let (sweep, current) = self.current.unwrap_or_default();
            self.later.push(Reverse((sweep + u32::from(position <= current), position)));
        }
    }

    fn next(&mut self) -> Option<Item> {
        let (sweep, position) = match self.current {
            None => (0, 0),
            Some((0, position)) if position as usize + 1 < self.items.len() => (0, position + 1),
            _ => self.later.pop()?.0,
        };
        self.current = Some((sweep, position));
        self.is_queued[position as usize] = false;
        Some(self.items[position as usize])
    }
}

struct Folder<'a, 'i> {
    iteration: &'a mut Iteration<'i>,
    body: &'a mut Body,
    dominance: &'a Dominance,
    may_replace_args: bool,
    worklist: Worklist,
    dead_edges: FxHashSet<Edge>,
}

/// What the folder knows of each block and op. Regions share the tables, so that a small one stays cheap.
#[derive(Default)]
pub(super) struct Tables {
    op_positions: SecondaryMap<Op, u32>,
    block_positions: SecondaryMap<Block, u32>,
    /// How many live edges come from blocks that this one does not dominate. With none it never runs.
    entries: SecondaryMap<Block, u32>,
}

impl Iteration<'_> {
    pub(super) fn fold_region(&mut self, body: &mut Body, region: Region, dominance: &Dominance) {
        let (mut worklist, tables) = (Worklist::default(), &mut self.tables);
        for block in dominance.reverse_postorder() {
            let entries = dominance.predecessors(block).filter(|&(source, _)| !dominance.dominates(block, source));
            tables.entries[block] = entries.count().max(1) as u32;
            tables.block_positions[block] = worklist.add(Item::Arguments(block));
            body.ops(block).for_each(|op| tables.op_positions[op.id()] = worklist.add(Item::Op(op.id())));
        }
        if worklist.items.is_empty() {
            return;
        }
        let may_replace_args = self.regions != Regions::Disabled && flow::has_known_edges(body, region);
        let mut folder =
            Folder { iteration: self, body, dominance, may_replace_args, worklist, dead_edges: FxHashSet::default() };
        folder.run();
        if !folder.dead_edges.is_empty() && self.regions != Regions::Disabled {
            let now = Dominance::new(body, region);
            // A cycle with two entries keeps itself alive, so what follows it has not been folded in full.
            for block in
                dominance.reverse_postorder().filter(|&it| self.tables.entries[it] != 0 && !now.is_reachable(it))
            {
                self.disturbed.extend(body.block_edges(block).iter().map(|&edge| body.edge_target(edge)));
                self.is_unfinished = true;
            }
            flow::erase_unreachable(body, region, &now);
        }
    }
}

impl Folder<'_, '_> {
    fn run(&mut self) {
        while let Some(item) = self.worklist.next() {
            if self.iteration.rewrites_left == 0 {
                self.iteration.is_unfinished = true;
                return;
            }
            match item {
                Item::Arguments(block) if self.is_live(block) && self.may_replace_args => self.visit_arguments(block),
                Item::Arguments(_) => {}
                Item::Op(op) => self.visit_op(op),
            }
        }
    }

    fn is_live(&self, block: Block) -> bool {
        self.iteration.tables.entries[block] != 0
    }

    fn count_rewrite(&mut self) {
        self.iteration.rewrites_left = self.iteration.rewrites_left.saturating_sub(1);
    }

    fn visit_op(&mut self, op: Op) {
        let view = self.body.op(op);
        let Some(block) = view.block().filter(|&block| self.is_live(block)) else { return };
        if !view.edges().is_empty() {
            return self.visit_branch(block, op);
        }
        let &[result] = view.results() else { return };
        let replacement = if view.is(Traits::CONSTANT) {
            self.iteration.constants.adopt(self.body, block, op)
        } else {
            self.fold(block, op, result)
        };
        if replacement != result {
            self.replace(result, replacement);
            self.body.erase_op(op);
        }
    }

    /// Rewrites an op for as long as it simplifies, and returns the value that stands for its result.
    fn fold(&mut self, block: Block, op: Op, result: Value) -> Value {
        while let Some(folded) = fold::fold(self.body.op(op), self.iteration.layout) {
            self.count_rewrite();
            match folded {
                Folded::Value(value) => return value,
                Folded::Constant(leaf) => return self.iteration.constants.get(self.body, block, leaf),
                Folded::Rewrite(rewrite) => {
                    self.body.set_opcode(op, rewrite.opcode);
                    self.body.set_operands(op, &rewrite.operands);
                    self.body.set_flags(op, rewrite.flags);
                    self.body.set_attrs(op, rewrite.attrs);
                    self.queue_users(result);
                }
            }
        }
        // A user may look through this op at operands that have changed.
        if self.worklist.current.is_some_and(|(sweep, _)| sweep > 0) && fold::is_transparent(self.body.op(op)) {
            self.queue_users(result);
        }
        result
    }

    fn queue_users(&mut self, value: Value) {
        for user in self.body.users(value) {
            self.worklist.queue(self.iteration.tables.op_positions[user.id()], Item::Op(user.id()));
        }
    }

    fn queue_arguments(&mut self, block: Block) {
        self.worklist.queue(self.iteration.tables.block_positions[block], Item::Arguments(block));
    }

    fn replace(&mut self, old: Value, new: Value) {
        self.queue_users(old);
        self.body.replace_uses(old, new);
    }

    /// Replaces each argument that can have only one value.
    fn visit_arguments(&mut self, block: Block) {
        for index in 0..self.body.block_args(block).len() {
            let arg = self.body.block_args(block)[index];
            if let Some(only) = self.body.is_used(arg).then(|| self.only_input(block, index)).flatten() {
                self.count_rewrite();
                self.replace(arg, only);
            }
        }
    }

    fn only_input(&self, block: Block, index: usize) -> Option<Value> {
        let (arg, positions) = (self.body.block_args(block)[index], &self.iteration.tables.block_positions);
        let (mut only, mut is_earlier) = (None, false);
        for (source, edge) in self.dominance.predecessors(block).filter(|(_, edge)| !self.dead_edges.contains(edge)) {
            let input = self.body.edge_args(edge)[index];
            if input != arg && *only.get_or_insert(input) != input {
                return None;
            }
            is_earlier |= input != arg && positions[source] < positions[block];
        }
        only.filter(|_| is_earlier)
    }

    fn visit_branch(&mut self, block: Block, op: Op) {
        if let Some(taken) = branch::known_edge(self.body.op(op)) {
            let dropped: Vec<_> = self.body.op(op).edges().iter().copied().filter(|&edge| edge != taken).collect();
            branch::make_unconditional(self.body, taken, self.dominance);
            self.count_rewrite();
            self.iteration.disturbed.insert(self.body.edge_target(taken));
            self.kill(dropped.into_iter().map(|edge| (block, edge)).collect());
        }
        for index in 0..self.body.op(op).edges().len() {
            self.queue_arguments(self.body.edge_target(self.body.op(op).edges()[index]));
        }
    }

    /// Notes that these edges are never taken, nor those of the blocks that only they lead to.
    fn kill(&mut self, mut edges: Vec<(Block, Edge)>) {
        while let Some((source, edge)) = edges.pop() {
            let target = self.body.edge_target(edge);
            self.dead_edges.insert(edge);
            self.iteration.disturbed.insert(target);
            self.queue_arguments(target);
            if !self.dominance.dominates(target, source) {
                self.iteration.tables.entries[target] -= 1;
                if !self.is_live(target) {
                    edges.extend(self.body.block_edges(target).iter().map(|&edge| (target, edge)));
                }
            }
        }
    }
}
