//! Lowering ops that have regions: building them, and inlining them as blocks.

use super::{Attempt, Old, Rewriter, Values};
use crate::ir::{Block, Op, Region, Type, Value};
use crate::threads::with_stack;

impl Rewriter<'_> {
    /// Gives `op` one more region, of one block with arguments of `types`, which `fill` fills and terminates.
    pub fn build_region<T>(
        &mut self,
        op: Op,
        types: &[Type],
        fill: impl FnOnce(&mut Rewriter<'_>, &[Value]) -> T,
    ) -> T {
        let body = self.body();
        let region = body.add_region(op);
        let block = body.append_block(region);
        let args: Values = types.iter().map(|&ty| body.add_block_arg(block, ty)).collect();
        with_stack(|| fill(&mut self.at_end(block, op), &args))
    }

    /// Moves the ops after `op` to a new block, so that a branch inserted before `op` ends the old one once `op` goes.
    pub fn split_after(&mut self, op: Op) -> Block {
        match self.read().next_op(op) {
            Some(next) => self.body().split_block(next),
            None => self.before(op).add_block(&[]),
        }
    }

    /// Makes an empty block, with arguments of `types`, in front of `next`.
    pub fn block_before(&mut self, next: Block, types: &[Type]) -> Block {
        let body = self.body();
        let block = body.create_block();
        body.move_block(block, body.block_region(next).expect("the block is in a region"), Some(next));
        for &ty in types {
            body.add_block_arg(block, ty);
        }
        block
    }

    /// Moves the blocks of `region` in front of `next`, and returns them in order.
    pub fn inline_region(&mut self, region: Region, next: Block) -> Vec<Block> {
        let body = self.body();
        let (blocks, home) = (body.blocks(region).collect::<Vec<_>>(), body.block_region(next));
        for &block in &blocks {
            body.move_block(block, home.expect("the block is in a region"), Some(next));
        }
        blocks
    }

    /// Moves the ops of `block` to where the rewriter stands, with `args` for its arguments. The terminator is erased,
    /// and what it had is returned.
    pub fn inline_block(&mut self, block: Block, args: &[Value]) -> Old {
        let last = self.inline_ops(block, args);
        let terminator = Old::of(self.read().op(last));
        self.body().erase_op(last);
        terminator
    }

    /// The same, but the terminator stays behind, and is returned.
    pub fn inline_ops(&mut self, block: Block, args: &[Value]) -> Op {
        for (arg, &value) in Values::from(self.read().block_args(block)).into_iter().zip(args) {
            self.substitute(arg, value);
        }
        let last = self.read().last_op(block).expect("a block has a terminator");
        while let Some(op) = self.read().first_op(block).filter(|&op| op != last) {
            self.adopt(op);
        }
        last
    }

    /// The last op of a block.
    pub fn terminator_of(&self, block: Block) -> Old {
        Old::of(self.read().op(self.read().last_op(block).expect("a block has a terminator")))
    }

    /// Erases `old`, whose results are now new arguments of `exit`.
    pub fn replace_with_args(&mut self, old: &Old, exit: Block) {
        let args: Values = old.result_types.iter().map(|&ty| self.body().add_block_arg(exit, ty)).collect();
        self.replace(old, &args);
    }

    /// Gives the arguments of a block their lowered types. Whatever enters it must then pass lowered values.
    pub fn lower_block_args(&mut self, block: Block) -> Attempt<()> {
        let Some(first) = self.read().first_op(block) else { return Ok(()) };
        let mut args = Values::from(self.read().block_args(block));
        let mut start = self.before(first);
        for arg in &mut args {
            *arg = start.lower_arg(*arg)?;
        }
        self.body().set_block_args(block, &args);
        Ok(())
    }

    /// The value that is to replace an argument of the block at whose start we are.
    pub(crate) fn lower_arg(&mut self, arg: Value) -> Attempt<Value> {
        let ty = self.config.lower_type(self.type_of(arg))?;
        if ty == self.type_of(arg) {
            return Ok(arg);
        }
        let body = self.body();
        let new = body.create_value(ty);
        body.set_arg_loc(new, body.arg_loc(arg));
        self.substitute(arg, new);
        Ok(new)
    }
}
