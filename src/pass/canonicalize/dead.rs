//! Removing the ops and block arguments that nothing needs, cycles of them included.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::{Iteration, Regions};
use crate::dialect::Traits;
use crate::ir::{Block, Body, Definition, Flags, OpRef, Region, Value};
use crate::pass::constants::Leaf;
use crate::pass::effects::Effect;
use crate::pass::flow::{self, Incoming};

#[derive(Clone, Copy, Default)]
struct Permission {
    erase_ops: bool,
    erase_args: bool,
}

struct Liveness {
    permissions: SecondaryMap<Block, Permission>,
    live: EntitySet<Value>,
    pending: Vec<Value>,
}

impl Liveness {
    fn mark(&mut self, values: impl IntoIterator<Item = Value>) {
        self.pending.extend(values.into_iter().filter(|&value| self.live.insert(value)));
    }

    fn permission(&self, op: OpRef<'_>) -> Permission {
        op.block().map(|block| self.permissions[block]).unwrap_or_default()
    }

    fn is_optional(&self, op: OpRef<'_>) -> bool {
        self.permission(op).erase_ops && Effect::of(op).is_removable()
    }

    fn mark_roots(&mut self, body: &Body) {
        for op in body.walk() {
            if op.is(Traits::DEBUG) {
                // Debug info must not change the code, but a constant is no code.
                let is_constant = |op: OpRef<'_>| op.is(Traits::CONSTANT) || op.flags().contains(Flags::CONSTANT);
                self.mark(op.inputs().filter(|&value| body.defining_op(value).is_some_and(is_constant)));
            } else if !self.is_optional(op) {
                self.mark(op.results().iter().chain(op.operands()).copied());
                if !self.permission(op).erase_args {
                    self.mark(op.inputs());
                }
            }
        }
    }

    fn propagate(&mut self, body: &Body, incoming: &Incoming, arg_positions: &SecondaryMap<Value, u32>) {
        let mut visited = EntitySet::with_capacity(body.op_count());
        while let Some(value) = self.pending.pop() {
            match body.definition(value) {
                Definition::Result(op) if visited.insert(op) => {
                    self.mark(body.op(op).results().iter().chain(body.op(op).operands()).copied())
                }
                Definition::Argument(block) if self.permissions[block].erase_args => {
                    self.mark(incoming[block].iter().map(|&edge| body.edge_args(edge)[arg_positions[value] as usize]));
                }
                _ => {}
            }
        }
    }

    fn of(body: &Body, regions: &[Region], level: Regions, incoming: &Incoming) -> Self {
        let live = EntitySet::with_capacity(body.value_count());
        let mut this = Self { permissions: SecondaryMap::new(), live, pending: Vec::new() };
        let mut arg_positions = SecondaryMap::new();
        for &region in regions {
            let erase_args = level != Regions::Disabled && flow::has_known_edges(body, region);
            for block in body.blocks(region) {
                this.permissions[block] = Permission { erase_ops: true, erase_args };
                body.block_args(block).iter().zip(0..).for_each(|(&arg, position)| arg_positions[arg] = position);
            }
            this.mark(body.entry_block(region).into_iter().flat_map(|entry| body.block_args(entry)).copied());
        }
        this.mark_roots(body);
        this.propagate(body, incoming, &arg_positions);
        this
    }

    fn is_dead(&self, body: &Body, value: Value) -> bool {
        !self.live.contains(value)
            && match body.definition(value) {
                Definition::Argument(block) => self.permissions[block].erase_args,
                _ => true,
            }
    }

    fn erase_args(&self, body: &mut Body, block: Block, incoming: &Incoming) {
        if !body.block_args(block).iter().any(|&arg| self.is_dead(body, arg)) {
            return;
        }
        let args = body.block_args(block).to_vec();
        let kept = |values: &[Value]| -> Vec<_> {
            values.iter().zip(&args).filter(|&(_, &arg)| self.live.contains(arg)).map(|(&value, _)| value).collect()
        };
        incoming[block].iter().for_each(|&edge| body.set_edge_args(edge, &kept(body.edge_args(edge))));
        body.set_block_args(block, &kept(&args));
    }
}

impl Iteration<'_> {
    pub(super) fn erase_dead(&mut self, body: &mut Body, regions: &[Region]) {
        let incoming = flow::incoming_edges(body, regions);
        let mut liveness = Liveness::of(body, regions, self.regions, &incoming);

        let is_orphan = |op: &OpRef<'_>| op.is(Traits::DEBUG) && op.inputs().any(|value| liveness.is_dead(body, value));
        let orphans: Vec<_> = body.walk().filter(is_orphan).filter_map(|op| Some((op.id(), op.block()?))).collect();
        for (record, block) in orphans {
            let poison = self.constants.get(body, block, Leaf::poison(body.op(record).operand_type(0)));
            liveness.live.insert(poison);
            body.set_operand(record, 0, poison);
        }

        let is_unused = |op: &OpRef<'_>| !op.results().iter().any(|&result| liveness.live.contains(result));
        let dead: Vec<_> = body.walk().filter(|op| is_unused(op) && liveness.is_optional(*op)).map(OpRef::id).collect();
        dead.into_iter().for_each(|op| body.erase_op(op));
        let blocks: Vec<_> = regions.iter().flat_map(|&region| body.blocks(region)).collect();
        for block in blocks {
            let arg_count = body.block_args(block).len();
            liveness.erase_args(body, block, &incoming);
            // Two edges of one branch may have differed only in those arguments.
            let is_doubled = |pair: &[_]| body.edge_owner(pair[0]) == body.edge_owner(pair[1]);
            self.is_unfinished |=
                body.block_args(block).len() < arg_count && incoming[block].windows(2).any(is_doubled);
        }
    }
}
