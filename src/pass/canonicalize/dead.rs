//! Removing the ops and block arguments that nothing needs, cycles of them included.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;

use super::{Iteration, Regions};
use crate::analysis::{Effect, EffectTable, Effects, Flow, Literal};
use crate::ir::def::Traits;
use crate::ir::{Block, Body, Definition, Flags, Op, OpRef, Region, Value};
use crate::pass::regions::{Incoming, has_known_edges, incoming_edges};

/// How many views are followed from an address to its allocation, so that long chains stay linear.
const MAX_VIEWS: usize = 16;

#[derive(Clone, Copy, Default)]
struct Permission {
    erase_ops: bool,
    erase_args: bool,
}

struct Liveness<'a> {
    incoming: &'a Incoming,
    permissions: SecondaryMap<Block, Permission>,
    arg_positions: SecondaryMap<Value, u32>,
    ops: EntitySet<Op>,
    values: EntitySet<Value>,
    /// For each allocation, the ops that only write or free it. They are needed only if it is.
    dependents: FxHashMap<Op, Vec<Op>>,
    pending_ops: Vec<Op>,
    pending_values: Vec<Value>,
}

impl<'a> Liveness<'a> {
    fn of(body: &Body, regions: &[Region], level: Regions, incoming: &'a Incoming) -> Self {
        let mut this = Self {
            incoming,
            permissions: SecondaryMap::new(),
            arg_positions: SecondaryMap::new(),
            ops: EntitySet::with_capacity(body.op_count()),
            values: EntitySet::with_capacity(body.value_count()),
            dependents: FxHashMap::default(),
            pending_ops: Vec::new(),
            pending_values: Vec::new(),
        };
        for &region in regions {
            let erase_args = level != Regions::Disabled && has_known_edges(body, region);
            for block in body.blocks(region) {
                this.permissions[block] = Permission { erase_ops: true, erase_args };
                for (&arg, position) in body.block_args(block).iter().zip(0..) {
                    this.arg_positions[arg] = position;
                }
            }
            this.mark_values(body.entry_block(region).into_iter().flat_map(|entry| body.block_args(entry)).copied());
        }
        this.mark_roots(body);
        this.propagate(body);
        this
    }

    fn mark_values(&mut self, values: impl IntoIterator<Item = Value>) {
        for value in values {
            if self.values.insert(value) {
                self.pending_values.push(value);
            }
        }
    }

    fn mark_op(&mut self, op: Op) {
        if self.ops.insert(op) {
            self.pending_ops.push(op);
        }
    }

    fn permission(&self, op: OpRef<'_>) -> Permission {
        op.block().map(|block| self.permissions[block]).unwrap_or_default()
    }

    /// A terminator is needed if the op around it is.
    fn mark_roots(&mut self, body: &Body) {
        let effects = EffectTable::new(body);
        for op in body.walk() {
            if op.is(Traits::DEBUG) {
                // Debug info must not change the code, but a constant is no code.
                let is_constant = |op: OpRef<'_>| op.is(Traits::CONSTANT) || op.flags().contains(Flags::CONSTANT);
                self.mark_values(op.inputs().filter(|&value| body.defining_op(value).is_some_and(is_constant)));
            } else if !self.permission(op).erase_ops || op.is(Traits::SYMBOL) {
                self.mark_op(op.id());
            } else if !op.is(Traits::TERMINATOR) && !effects.get(op.id()).is_removable() {
                match only_allocation_changed(op, effects.get(op.id())) {
                    Some(allocation) => self.dependents.entry(allocation).or_default().push(op.id()),
                    None => self.mark_op(op.id()),
                }
            }
        }
    }

    fn propagate(&mut self, body: &Body) {
        loop {
            if let Some(op) = self.pending_ops.pop() {
                self.mark_needs_of(body.op(op));
                continue;
            }
            let Some(value) = self.pending_values.pop() else { return };
            match body.definition(value) {
                Definition::Result(op) => self.mark_op(op),
                Definition::Argument(block) if self.permissions[block].erase_args => {
                    let (incoming, position) = (self.incoming, self.arg_positions[value] as usize);
                    self.mark_values(incoming[block].iter().map(|&edge| body.edge_args(edge)[position]));
                }
                _ => {}
            }
        }
    }

    fn mark_needs_of(&mut self, op: OpRef<'_>) {
        let body = op.body();
        self.mark_values(op.results().iter().chain(op.operands()).copied());
        if !self.permission(op).erase_args {
            self.mark_values(op.inputs());
        }
        if let Some(parent) = op.parent() {
            self.mark_op(parent.id());
        }
        for block in op.regions().iter().flat_map(|&region| body.blocks(region)) {
            if let Some(last) = body.last_op(block).filter(|&last| body.op(last).is(Traits::TERMINATOR)) {
                self.mark_op(last);
            }
        }
        for dependent in self.dependents.remove(&op.id()).unwrap_or_default() {
            self.mark_op(dependent);
        }
    }

    fn is_dead(&self, body: &Body, value: Value) -> bool {
        !self.values.contains(value)
            && match body.definition(value) {
                Definition::Argument(block) => self.permissions[block].erase_args,
                _ => true,
            }
    }

    fn erase_args(&self, body: &mut Body, block: Block) {
        if !body.block_args(block).iter().any(|&arg| self.is_dead(body, arg)) {
            return;
        }
        let args = body.block_args(block).to_vec();
        let kept = |values: &[Value]| -> Vec<_> {
            values.iter().zip(&args).filter(|&(_, &arg)| self.values.contains(arg)).map(|(&value, _)| value).collect()
        };
        for &edge in &self.incoming[block] {
            body.set_edge_args(edge, &kept(body.edge_args(edge)));
        }
        body.set_block_args(block, &kept(&args));
    }
}

/// The allocation whose memory an op writes or frees, if the op has no other reason to stay.
fn only_allocation_changed(op: OpRef<'_>, effect: Effect) -> Option<Op> {
    if effect.contains(Effect::OTHER) || !op.regions().is_empty() {
        return None;
    }
    let mut targets = Effects::of(op).targets(op, Effect::WRITE | Effect::FREE)?;
    let (Some(mut address), None) = (targets.next(), targets.next()) else { return None };
    for _ in 0..MAX_VIEWS {
        let source = op.body().defining_op(address)?;
        match Flow::viewed(source, address) {
            Some(viewed) => address = viewed,
            None => return (Effects::of(source).kinds() == Effect::ALLOCATE).then(|| source.id()),
        }
    }
    None
}

impl Iteration<'_> {
    /// Returns whether any op went.
    pub(super) fn erase_dead(&mut self, body: &mut Body, regions: &[Region]) -> bool {
        let incoming = incoming_edges(body, regions);
        let liveness = Liveness::of(body, regions, self.regions, &incoming);

        let (mut dead, mut orphans) = (Vec::new(), Vec::new());
        for op in body.walk() {
            if op.is(Traits::DEBUG) {
                let lost = op.operands().iter().enumerate().filter(|&(_, &value)| liveness.is_dead(body, value));
                orphans.extend(lost.map(|(at, _)| (op.id(), at)));
            } else if !liveness.ops.contains(op.id()) && !op.is(Traits::TERMINATOR) {
                dead.push(op.id());
            }
        }
        let has_erased = !dead.is_empty();
        for op in dead {
            body.erase_op(op);
        }
        let blocks: Vec<_> = regions.iter().flat_map(|&region| body.blocks(region)).collect();
        for block in blocks {
            let arg_count = body.block_args(block).len();
            liveness.erase_args(body, block);
            // Two edges of one branch may have differed only in those arguments.
            let is_doubled = |pair: &[_]| body.edge_owner(pair[0]) == body.edge_owner(pair[1]);
            self.is_unfinished |=
                body.block_args(block).len() < arg_count && incoming[block].windows(2).any(is_doubled);
        }
        self.orphan(body, &orphans);
        has_erased
    }

    /// Gives these operands of debug records poison, so that no debugger shows an earlier value.
    fn orphan(&mut self, body: &mut Body, operands: &[(Op, usize)]) {
        self.constants.forget_erased(body);
        for &(record, at) in operands {
            if body.op(record).block().is_none() {
                continue;
            }
            let ty = body.op(record).operand_type(at);
            match self.constants.materialize(body, record, Literal::Poison, ty) {
                Some(poison) => body.set_operand(record, at, poison),
                None => body.erase_op(record),
            }
        }
    }
}
