//! Folding one region until nothing changes.
//!
//! The first sweep visits everything in reverse postorder, which settles all that does not flow round a loop. Later
//! sweeps keep that order, but visit only what a change has touched. A value is only ever replaced by one that comes
//! earlier, so no op comes to depend on itself, not even in a block that has just become unreachable.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::worklist::{Item, Worklist};
use super::{Iteration, Regions, branch};
use crate::analysis::{Effects, Literal};
use crate::ir::def::Traits;
use crate::ir::{Block, Body, Dominance, Edge, Op, OpRef, Region, Value};
use crate::pass::regions::{erase_unreachable, has_known_edges};
use crate::pass::{Evaluate, Fold, Folded, Simplify};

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
            for op in body.ops(block) {
                tables.op_positions[op.id()] = worklist.add(Item::Op(op.id()));
            }
        }
        let may_replace_args = self.regions != Regions::Disabled && has_known_edges(body, region);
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
            erase_unreachable(body, region, &now);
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
                Item::Op(op) => self.visit_with_outcome(op),
            }
        }
    }

    fn is_live(&self, block: Block) -> bool {
        self.iteration.tables.entries[block] != 0
    }

    fn count_rewrite(&mut self) {
        self.iteration.rewrites_left = self.iteration.rewrites_left.saturating_sub(1);
    }

    /// Visits an op, and then whatever it has rewritten itself to, so that one sweep settles a chain of such ops.
    fn visit_with_outcome(&mut self, op: Op) {
        let mut pending: SmallVec<[Op; 4]> = smallvec![op];
        while let Some(op) = pending.pop() {
            let Some(block) = self.body.op(op).block().filter(|&block| self.is_live(block)) else { continue };
            if !self.body.op(op).edges().is_empty() {
                self.visit_branch(block, op);
                continue;
            }
            if self.fold(block, op) || self.body.op(op).opcode().hook::<Simplify>().is_none() {
                continue;
            }
            let (previous, next) = (self.body.previous_op(op), self.body.next_op(op));
            if self.iteration.simplify(self.body, op) {
                let last = next.map_or(self.body.last_op(block), |next| self.body.previous_op(next));
                let backwards = std::iter::successors(last, |&op| self.body.previous_op(op));
                pending.extend(backwards.take_while(|&op| Some(op) != previous));
            }
        }
    }

    /// Rewrites an op for as long as it folds, and returns whether it is gone.
    fn fold(&mut self, block: Block, op: Op) -> bool {
        if self.body.op(op).is(Traits::CONSTANT) && self.body.op(op).results().len() == 1 {
            let pooled = self.iteration.constants.adopt(self.body, block, op);
            return self.body.op(op).results() != [pooled] && self.replace_op(op, &[pooled]);
        }
        while self.iteration.rewrites_left > 0 && !self.body.op(op).results().is_empty() {
            let view = self.body.op(op);
            let known = |value| Literal::of(self.body, value);
            if let Some(literals) = Evaluate::literals(view, known, self.iteration.layout)
                && self.replace_by_constants(op, &literals)
            {
                return true;
            }
            let view = self.body.op(op);
            let hook = view.opcode().hook::<Fold>().filter(|_| view.results().len() == 1);
            let folded = hook.and_then(|fold| fold.0(view, self.iteration.layout));
            match folded.filter(|_| Effects::of(view).kinds().is_removable()) {
                None => break,
                Some(Folded::Constant(literal)) => return self.replace_by_constants(op, &[literal]),
                Some(Folded::Value(value)) => {
                    self.count_rewrite();
                    return self.replace_op(op, &[value]);
                }
                Some(Folded::Rewrite(rewrite)) => {
                    self.count_rewrite();
                    self.body.set_opcode(op, rewrite.opcode);
                    self.body.set_operands(op, &rewrite.operands);
                    self.body.set_flags(op, rewrite.flags);
                    self.body.set_attrs(op, rewrite.attrs);
                    self.queue_users(self.body.op(op).results()[0]);
                }
            }
        }
        // A user may look through this op at operands that have changed.
        if !self.worklist.is_in_first_sweep() && is_transparent(self.body.op(op)) {
            self.queue_users(self.body.op(op).results()[0]);
        }
        false
    }

    /// Returns whether the op's dialect could make the constants.
    fn replace_by_constants(&mut self, op: Op, literals: &[Literal]) -> bool {
        let mut values: SmallVec<[Value; 2]> = SmallVec::new();
        for (at, &literal) in literals.iter().enumerate() {
            let ty = self.body.value_type(self.body.op(op).results()[at]);
            let Some(value) = self.iteration.constants.materialize(self.body, op, literal, ty) else { return false };
            values.push(value);
        }
        self.count_rewrite();
        self.replace_op(op, &values)
    }

    /// Returns `true`, which is what [`Self::fold`] says of an op that is gone.
    fn replace_op(&mut self, op: Op, values: &[Value]) -> bool {
        for (at, &value) in values.iter().enumerate() {
            self.replace(self.body.op(op).results()[at], value);
        }
        self.body.erase_op(op);
        true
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

/// Whether the op builds an aggregate or a vector, whose users' folds look through it at its operands.
fn is_transparent(op: OpRef<'_>) -> bool {
    let is_scalar = |ty| op.context().scalar_type(ty) == ty && op.context().member_type(ty, 0).is_none();
    op.is(Traits::PURE) && !is_scalar(op.result_type())
}
