//! `sroa`: splits a stack slot of a struct or array into one slot for each part that is used.

mod aggregates;
mod partition;
mod rewrite;

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::slots::{self, Access, Slot};
use crate::Result;
use crate::analysis::code_regions;
use crate::dialects::llvm::key;
use crate::ir::{Alloca, Body, DataLayout, Module, Op};
use crate::pass::Constants;
use crate::pass::{Options, Pass, Session};

/// Splitting a slot splits the copies to and from it, and so perhaps the slots at their other ends, which can go on to
/// multiply the code. A body gets this many steps for each of its ops, and the slots that are left then stay whole.
const STEPS_PER_OP: usize = 64;

struct Sroa;

pub(super) fn build(_: &mut Options<'_>) -> Result<Box<dyn Pass>> {
    Ok(Box::new(Sroa))
}

impl Pass for Sroa {
    fn name(&self) -> &str {
        "sroa"
    }

    fn run(&self, module: &mut Module, session: &mut Session) -> Result<()> {
        session.for_each_code(module, |body, layout| Splitter::new(body, layout).run());
        Ok(())
    }
}

struct Splitter<'a> {
    body: &'a mut Body,
    layout: &'a DataLayout,
    constants: Constants,
    steps_left: usize,
    queue: VecDeque<Op>,
    queued: FxHashSet<Op>,
}

impl<'a> Splitter<'a> {
    fn new(body: &'a mut Body, layout: &'a DataLayout) -> Self {
        let steps_left = STEPS_PER_OP * body.op_count();
        let (constants, queue, queued) = Default::default();
        Self { body, layout, constants, steps_left, queue, queued }
    }

    fn run(mut self) {
        for region in code_regions(self.body) {
            for alloca in slots::allocas(self.body, region) {
                self.enqueue(alloca);
            }
        }
        while let Some(alloca) = self.queue.pop_front() {
            self.queued.remove(&alloca);
            self.try_to_split(alloca);
        }
    }

    fn enqueue(&mut self, op: Op) {
        let is_aggregate = |alloca: Alloca<'_>| slots::is_aggregate(alloca.context(), alloca.element_type());
        if Alloca::of(self.body.op(op)).is_some_and(is_aggregate) && self.queued.insert(op) {
            self.queue.push_back(op);
        }
    }

    fn spend(&mut self, steps: usize) -> Option<()> {
        self.steps_left = self.steps_left.checked_sub(steps)?;
        Some(())
    }

    fn try_to_split(&mut self, alloca: Op) -> Option<()> {
        self.spend(self.body.users(self.body.op(alloca).result()?).take(self.steps_left + 1).count())?;
        let mut slot = Slot::of(self.body, alloca, self.layout)?;
        let size = self.layout.size(slot.element)?.checked_mul(slot.count?)?;
        self.spend(slot.accesses.len())?;
        if !slot.accesses.iter().all(|access| self.can_move(access, &slot, size)) {
            return None;
        }
        if self.take_aggregates_apart(&slot) {
            slot = Slot::of(self.body, alloca, self.layout)?;
        }
        let pieces = partition::pieces(self.body.context(), self.layout, &slot)?;
        self.spend(slot.accesses.iter().map(|access| partition::overlapped(&pieces, access).len()).sum())?;
        self.spend(slot.lifetimes.len() * pieces.len())?;
        self.split(&slot, &pieces);
        Some(())
    }

    /// An access must lie inside the slot, and a volatile one must stay in its address space.
    fn can_move(&self, access: &Access, slot: &Slot, size: u64) -> bool {
        let op = self.body.op(access.op);
        let is_cast = op.operand_type(access.kind.operand()) != self.body.value_type(slot.address);
        access.bytes().is_some_and(|bytes| !bytes.is_empty() && bytes.end <= size)
            && !(is_cast && op.has_attr(key::VOLATILE))
    }
}
