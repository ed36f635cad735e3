//! Copying ops from one body to another.

use rustc_hash::FxHashMap;

use crate::ir::{Block, Body, NewOp, Op, OpRef, Region, Value};

/// Copies ops out of one body, and remembers which copy stands for each of its values and blocks.
///
/// A value from outside what is copied gets a copy with no definition, unless [`Copier::map`] has named one.
#[derive(Debug, Default)]
pub struct Copier {
    values: FxHashMap<Value, Value>,
    blocks: FxHashMap<Block, Block>,
}

impl Copier {
    /// A body whose root is a copy of an op that uses no value from outside itself.
    pub fn detach(op: OpRef<'_>) -> Body {
        let mut body = Body::new(op.context());
        Self::default().copy_op(op, &mut body, Body::TOP, None);
        body
    }

    /// Makes the copies use `copy` where the originals use `original`.
    pub fn map(&mut self, original: Value, copy: Value) {
        self.values.insert(original, copy);
    }

    /// What stands for a value so far.
    pub fn copy_of(&self, original: Value) -> Option<Value> {
        self.values.get(&original).copied()
    }

    /// Copies an op, with everything in it, into `block` of `target`, before `next` or else at the end.
    pub fn copy_op(&mut self, original: OpRef<'_>, target: &mut Body, block: Block, next: Option<Op>) -> Op {
        let copy = self.copy_shell(original, target);
        target.move_op(copy, block, next);
        for inner in original.walk().skip(1) {
            let inner_copy = self.copy_shell(inner, target);
            target.move_op(inner_copy, inner.block().map_or(block, |home| self.blocks[&home]), None);
        }
        copy
    }

    /// Copies the blocks of a region of `source` into the region `into` of `target`, before `next` or else at the end.
    pub fn copy_region(
        &mut self,
        source: &Body,
        region: Region,
        target: &mut Body,
        into: Region,
        next: Option<Block>,
    ) -> Vec<Block> {
        let copies = self.copy_blocks(source, region, target, into, next);
        for (block, &copy) in source.blocks(region).zip(&copies) {
            for op in source.ops(block) {
                self.copy_op(op, target, copy, None);
            }
        }
        copies
    }

    /// The op with its blocks, which are still empty.
    fn copy_shell(&mut self, op: OpRef<'_>, target: &mut Body) -> Op {
        let source = op.body();
        let operands = self.copy_values(source, op.operands(), target);
        let new = NewOp::new(op.opcode()).operands(&operands).flags(op.flags()).attrs(op.attrs()).loc(op.loc());
        let copy = target.create_op(new.offset(op.offset()));
        for result in self.copy_values(source, op.results(), target) {
            target.attach_result(copy, result);
        }
        for &edge in op.edges() {
            let args = self.copy_values(source, source.edge_args(edge), target);
            target.add_edge(copy, self.blocks[&source.edge_target(edge)], &args);
        }
        for &region in op.regions() {
            let into = target.add_region(copy);
            self.copy_blocks(source, region, target, into, None);
        }
        copy
    }

    fn copy_blocks(
        &mut self,
        source: &Body,
        region: Region,
        target: &mut Body,
        into: Region,
        next: Option<Block>,
    ) -> Vec<Block> {
        let mut copies = Vec::new();
        for block in source.blocks(region) {
            let (copy, args) = (target.create_block(), self.copy_values(source, source.block_args(block), target));
            target.move_block(copy, into, next);
            target.set_block_name(copy, source.block_name(block));
            target.set_block_args(copy, &args);
            self.blocks.insert(block, copy);
            copies.push(copy);
        }
        copies
    }

    fn copy_values(&mut self, source: &Body, originals: &[Value], target: &mut Body) -> Vec<Value> {
        let mut copies = Vec::with_capacity(originals.len());
        for &original in originals {
            copies.push(*self.values.entry(original).or_insert_with(|| {
                let copy = target.create_value(source.value_type(original));
                target.set_value_name(copy, source.value_name(original));
                target.set_arg_loc(copy, source.arg_loc(original));
                copy
            }));
        }
        copies
    }
}
