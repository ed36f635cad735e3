//! `loop-invariant-code-motion`: moves what is the same in every iteration in front of its loop.

use crate::Result;
use crate::analysis::{Branch, Dominance, Flow, Loop, Loops, Speculate, code_regions};
use crate::ir::def::Traits;
use crate::ir::{Block, Body, Module, Op, OpRef, Region};
use crate::pass::{Options, Pass, Session};

struct Hoist;

pub(super) fn build(_: &mut Options<'_>) -> Result<Box<dyn Pass>> {
    Ok(Box::new(Hoist))
}

impl Pass for Hoist {
    fn name(&self) -> &str {
        "loop-invariant-code-motion"
    }

    fn run(&self, module: &mut Module, session: &mut Session) -> Result<()> {
        session.for_each_code(module, |body, _| {
            for region in code_regions(body).into_iter().rev() {
                leave_cycles(body, region);
                leave_loop_op(body, region);
            }
        });
        Ok(())
    }
}

/// The blocks that define what an op, or any op in it, uses.
fn sources(op: OpRef<'_>) -> impl Iterator<Item = Block> {
    op.walk().flat_map(OpRef::inputs).filter_map(move |value| op.body().defining_block(value))
}

fn ops_of(body: &Body, block: Block) -> Vec<Op> {
    body.ops(block).map(OpRef::id).collect()
}

/// Hoists out of the op that a region belongs to, if that is a loop.
fn leave_loop_op(body: &mut Body, region: Region) {
    let owner = body.op(body.region_owner(region));
    let (Some(Flow::Loop(_)), Some(outside)) = (owner.opcode().hook(), owner.block()) else { return };
    // The parent of some loops may hold nothing else.
    let is_wrapped = body.last_op(outside).is_some_and(|last| !body.op(last).is(Traits::TERMINATOR));
    if owner.is(Traits::ISOLATED) || is_wrapped {
        return;
    }
    let owner = owner.id();
    for op in Dominance::new(body, region).reverse_postorder().flat_map(|block| ops_of(body, block)).collect::<Vec<_>>()
    {
        if Speculate::allows(body.op(op)) && sources(body.op(op)).all(|block| body.block_region(block) != Some(region))
        {
            body.move_op(op, outside, Some(owner));
        }
    }
}

/// Hoists out of the loops that the blocks of a region form.
fn leave_cycles(body: &mut Body, region: Region) {
    if body.blocks(region).nth(1).is_none() {
        return;
    }
    let dominance = Dominance::new(body, region);
    let loops = Loops::new(&dominance);
    for block in dominance.reverse_postorder() {
        let Some(innermost) = loops.innermost(block) else { continue };
        for op in ops_of(body, block) {
            if !Speculate::allows(body.op(op)) {
                continue;
            }
            let is_invariant = |&of: &Loop| sources(body.op(op)).all(|source| !loops.contains(of, source));
            let left = std::iter::successors(Some(innermost), |&inner| loops.parent(inner)).take_while(is_invariant);
            if let Some(home) = left.filter_map(|of| doorstep(body, &dominance, &loops, of)).last() {
                body.move_op(op, home, body.last_op(home));
            }
        }
    }
}

/// The last block that is sure to run before a loop, if it is in no other loop and can take more ops.
fn doorstep(body: &Body, dominance: &Dominance, loops: &Loops, of: Loop) -> Option<Block> {
    let block = dominance.idom(loops.header(of)).filter(|&block| loops.innermost(block) == loops.parent(of))?;
    body.op(body.last_op(block)?).opcode().hook::<Branch>().map(|_| block)
}
