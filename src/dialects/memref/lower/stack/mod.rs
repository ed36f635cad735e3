//! Keeping the stack from growing with the iterations of a loop.
//!
//! An `alloca` takes new room each time it runs. One whose buffer ends with its iteration moves to the start of the
//! function or, if its size is dynamic, gets the stack pointer put back after each iteration.

mod control;
mod descriptors;
mod reach;

use std::iter::successors;

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::convert::{Old, Rewriter, Scope, Values};
use crate::ir::def::Traits;
use crate::ir::{Block, Body, Builder, NewOp, Op, OpRef, Opcode, Str, Type, Value};
use control::{Control, enclosing_loop, frame_entry};
use descriptors::is_descriptor;

/// The functions' names, and the positions of the parameters that they neither free nor let out of sight.
#[derive(Default)]
pub(crate) struct Borrowed(pub FxHashSet<(Str, usize)>);

struct StoresDescriptors(bool);

pub(crate) fn survey(scope: &mut Scope<'_>, bodies: &[Body]) {
    let config = scope.config;
    scope.learn(|_| StoresDescriptors(bodies.par_iter().any(|body| descriptors::stores_descriptors(body, config))));
}

fn descriptors_are_stored(scope: &Scope<'_>) -> bool {
    scope.fact::<StoresDescriptors>().is_some_and(|fact| fact.0)
}

fn is_alloca(op: &OpRef<'_>) -> bool {
    matches!(op.opcode(), Opcode::MemRefAlloca | Opcode::Alloca)
}

/// Whether a function has a buffer on the stack that a loop may allocate again.
pub(crate) fn may_repeat_alloca(body: &Body) -> bool {
    let entry = body.root().blocks().next();
    body.walk().any(|op| op.opcode() == Opcode::MemRefAlloca && op.block() != entry)
}

/// Bounds the room that the program's own `alloca` ops take. Lowering hides what this needs to know, so each pass that
/// lowers loops, calls or buffers asks, and the first finds work.
pub(crate) fn bound(body: &mut Body, scope: &Scope<'_>) {
    let allocas: Vec<_> = body.walk().filter(is_alloca).map(OpRef::id).collect();
    let mut control = Control::default();
    let (mut to_restore, mut short_lived) = (Vec::new(), FxHashSet::default());
    for alloca in allocas {
        let op = body.op(alloca);
        if !control.may_repeat(op) {
            continue;
        }
        let nearest = enclosing_loop(op);
        let is_scoped = nearest.is_some_and(|(owner, _)| ends_allocas(owner, op, scope)) && !control.is_in_cycle(op);
        let holders = if is_scoped { Some(Vec::new()) } else { reach::holders_of_buffer(op, scope) };
        let is_replaced = holders.as_ref().is_some_and(|all| !all.iter().any(|&holder| control.is_visible(holder, op)));
        let can_share_room = is_scoped && nearest.is_some_and(|(owner, _)| !lets_descriptor_out(owner, scope));
        if is_replaced && !(can_share_room && is_large(op)) && hoist(body, alloca) {
            continue;
        }
        let op = body.op(alloca);
        if holders.is_some_and(|holders| holders.is_empty()) {
            short_lived.insert(alloca);
            to_restore.extend(enclosing_loop(op).map(|(_, block)| block));
        }
        let mut loops = successors(enclosing_loop(op), |&(inner, _)| enclosing_loop(inner));
        to_restore.extend(loops.find(|&(owner, _)| ends_allocas(owner, op, scope)).map(|(_, block)| block));
    }
    to_restore.sort_unstable();
    to_restore.dedup();
    for block in to_restore {
        if can_restore(body, block, &short_lived, scope) {
            restore_after(body, block);
        }
    }
}

fn is_scope(op: OpRef<'_>) -> bool {
    matches!(op.opcode(), Opcode::ScfFor | Opcode::MemRefAllocaScope)
}

/// Whether a buffer is better given back after each use, so that several of them do not add up in the frame.
fn is_large(alloca: OpRef<'_>) -> bool {
    const MOST_ELEMENTS: u64 = 1 << 14;
    alloca.context().element_count(alloca.result_type()).is_some_and(|count| count > MOST_ELEMENTS)
}

impl Rewriter<'_> {
    /// Stack room for one value of the lowered type `ty`, which is the same each time that the op `site` runs.
    pub fn frame_slot(&mut self, site: Op, ty: Type) -> Value {
        let entry = frame_entry(self.read().op(site)).unwrap_or(self.block());
        let mut start = self.at_start(entry, site);
        let one = start.splat(Type::I32, 1);
        start.alloca(ty, one)
    }
}

/// Lowers an `alloca_scope`, for which [`bound`] has done the work.
pub(super) fn inline_scope(r: &mut Rewriter<'_>, old: &Old) -> Values {
    let block = r.original(old).blocks().next().expect("the op has its block");
    r.inline_block(block, &[]).operands
}

/// Whether the op's definition ends this `alloca` with each iteration. A lowered one may hold a descriptor, though.
fn ends_allocas(owner: OpRef<'_>, alloca: OpRef<'_>, scope: &Scope<'_>) -> bool {
    is_scope(owner) && (alloca.opcode() != Opcode::Alloca || !lets_descriptor_out(owner, scope))
}

/// An unranked memref is a value, so its descriptor must last as long as anything can use it.
fn lets_descriptor_out(owner: OpRef<'_>, scope: &Scope<'_>) -> bool {
    let mut carried = owner.operands().iter().chain(owner.results());
    descriptors_are_stored(scope) || carried.any(|&value| is_descriptor(scope.config, owner.body().value_type(value)))
}

fn can_restore(body: &Body, block: Block, short_lived: &FxHashSet<Op>, scope: &Scope<'_>) -> bool {
    let Some(first) = body.ops(block).next().filter(|first| first.opcode() != Opcode::StackSave) else { return false };
    let Some(owner) = first.parent().filter(|&owner| !lets_descriptor_out(owner, scope)) else { return false };
    let mut allocas = body.ops(block).flat_map(OpRef::walk).filter(is_alloca);
    is_scope(owner) || allocas.all(|alloca| short_lived.contains(&alloca.id()))
}

/// Moves an `alloca` to the start of its frame, if its size is static.
fn hoist(body: &mut Body, alloca: Op) -> bool {
    let op = body.op(alloca);
    let mut moved = vec![alloca];
    for &size in op.operands() {
        match body.defining_op(size) {
            Some(constant) if constant.is(Traits::LITERAL) => moved.push(constant.id()),
            _ => return false,
        }
    }
    let Some(entry) = frame_entry(op) else { return false };
    let region = body.block_region(entry);
    for op in moved {
        // A constant from outside the frame is in sight already.
        if frame_entry(body.op(op)).and_then(|home| body.block_region(home)) == region {
            body.move_op(op, entry, body.first_op(entry));
        }
    }
    true
}

fn restore_after(body: &mut Body, block: Block) {
    let (Some(first), Some(last)) = (body.first_op(block), body.last_op(block)) else { return };
    let saved = Builder::before(body, first).value(NewOp::new(Opcode::StackSave), Type::PTR);
    Builder::before(body, last).insert(NewOp::new(Opcode::StackRestore).operands(&[saved]));
}
