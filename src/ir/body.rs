//! The storage of one top-level op and everything inside it, and the ways to read it.

use std::iter::successors;
use std::sync::OnceLock;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityList, ListPool};
use rustc_hash::FxHashMap;

use super::op::{OpData, Slots};
use super::stamp::{Stamp, Table};
use super::uses::Uses;
use super::{Attr, Block, Context, Edge, Flags, Loc, Op, OpRef, Region, Str, Type, Value};

/// Where a value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Definition {
    /// It is a result of this op.
    Result(Op),
    /// It is an argument of this block.
    Argument(Block),
    /// Nothing defines it yet, or any longer.
    Missing,
}

#[derive(Clone)]
pub(super) struct ValueData {
    pub ty: Type,
    pub name: Str,
    pub definition: Definition,
}

#[derive(Clone)]
pub(super) struct BlockData {
    pub name: Str,
    pub args: EntityList<Value>,
    pub first: PackedOption<Op>,
    pub last: PackedOption<Op>,
    pub region: PackedOption<Region>,
    pub previous: PackedOption<Block>,
    pub next: PackedOption<Block>,
}

#[derive(Clone)]
pub(super) struct RegionData {
    pub owner: Op,
    pub first: PackedOption<Block>,
    pub last: PackedOption<Block>,
}

#[derive(Clone)]
pub(super) struct EdgeData {
    pub owner: Op,
    pub target: Block,
    pub args: Slots,
}

/// A function, a global or another top-level op, with all the ops inside it.
///
/// Bodies share nothing that changes, so they are parsed, verified, transformed and printed in parallel. A handle
/// from another body is a bug in the caller, and a panic in debug builds.
#[derive(Clone)]
pub struct Body {
    pub(super) cx: Context,
    pub(super) ops: Table<Op, OpData>,
    pub(super) values: Table<Value, ValueData>,
    pub(super) blocks: Table<Block, BlockData>,
    pub(super) regions: Table<Region, RegionData>,
    pub(super) edges: Table<Edge, EdgeData>,
    /// The operands of ops and the arguments of edges.
    pub(super) slots: Vec<Value>,
    pub(super) value_lists: ListPool<Value>,
    pub(super) edge_lists: ListPool<Edge>,
    pub(super) region_lists: ListPool<Region>,
    pub(super) arg_locs: FxHashMap<Value, Loc>,
    /// The flags and attributes of the few arguments of blocks that have any.
    pub(super) arg_notes: FxHashMap<Value, (Flags, Attr)>,
    /// Built when first asked for, and kept up to date from then on, so that plain translation never pays for it.
    pub(super) uses: OnceLock<Box<Uses>>,
}

impl Body {
    /// The block, in no region, that holds the root op.
    pub(crate) const TOP: Block = Block(0, Stamp::NONE);

    /// An empty body. The first op appended to [`Body::TOP`] is its root.
    pub(crate) fn new(cx: &Context) -> Self {
        let stamp = Stamp::fresh();
        let mut body = Self {
            cx: cx.clone(),
            ops: Table::new(stamp, 1),
            values: Table::new(stamp, 0),
            blocks: Table::new(stamp, 1),
            regions: Table::new(stamp, 0),
            edges: Table::new(stamp, 0),
            slots: Vec::new(),
            value_lists: ListPool::new(),
            edge_lists: ListPool::new(),
            region_lists: ListPool::new(),
            arg_locs: FxHashMap::default(),
            arg_notes: FxHashMap::default(),
            uses: OnceLock::new(),
        };
        body.create_block();
        body
    }

    /// The body, in no more memory than it needs. This one is left empty, with its memory ready for the next.
    pub(crate) fn take_compact(&mut self) -> Self {
        // A copy of a huge body would cost more than its spare room, which is never touched.
        if self.op_count() > 1 << 16 {
            return std::mem::replace(self, Self::new(&self.cx));
        }
        let compact = self.clone();
        let Self {
            cx: _,
            ops,
            values,
            blocks,
            regions,
            edges,
            slots,
            value_lists,
            edge_lists,
            region_lists,
            arg_locs,
            arg_notes,
            uses,
        } = self;
        let stamp = Stamp::fresh();
        ops.reset(stamp);
        values.reset(stamp);
        blocks.reset(stamp);
        regions.reset(stamp);
        edges.reset(stamp);
        slots.clear();
        value_lists.clear();
        edge_lists.clear();
        region_lists.clear();
        (*arg_locs, *arg_notes, *uses) = Default::default();
        self.create_block();
        compact
    }

    /// The module's types, attributes and strings.
    #[inline]
    pub fn context(&self) -> &Context {
        &self.cx
    }

    /// The top-level op: the function or global itself.
    pub fn root(&self) -> OpRef<'_> {
        self.op(self.first_op(Self::TOP).expect("a body has a root op"))
    }

    /// Reads an op.
    #[inline]
    pub fn op(&self, op: Op) -> OpRef<'_> {
        OpRef::new(self, op)
    }

    /// Every op, the root included, each before the ops in its regions.
    pub fn walk(&self) -> impl Iterator<Item = OpRef<'_>> {
        successors(self.first_op(Self::TOP), |&op| self.next_in_walk(op, None)).map(|op| self.op(op))
    }

    /// Every op that was ever made, erased ones too, in the order of their making.
    pub(crate) fn stored_ops(&self) -> impl Iterator<Item = OpRef<'_>> {
        self.ops.keys().map(|op| self.op(op))
    }

    /// The op after `op` in a walk that stays inside `limit`.
    pub(super) fn next_in_walk(&self, mut op: Op, limit: Option<Op>) -> Option<Op> {
        let first_in = |regions: &[Region]| {
            regions.iter().flat_map(|&region| self.blocks(region)).find_map(|block| self.first_op(block))
        };
        if let Some(inner) = first_in(self.op(op).regions()) {
            return Some(inner);
        }
        while Some(op) != limit {
            if let Some(next) = self.next_op(op) {
                return Some(next);
            }
            let block = self.op(op).block()?;
            let mut later_blocks = successors(self.next_block(block), |&block| self.next_block(block));
            if let Some(next) = later_blocks.find_map(|block| self.first_op(block)) {
                return Some(next);
            }
            let region = self.block_region(block)?;
            op = self.region_owner(region);
            let siblings = self.op(op).regions();
            if let Some(next) = first_in(&siblings[siblings.iter().position(|&other| other == region)? + 1..]) {
                return Some(next);
            }
        }
        None
    }

    /// The ops of a block, in order.
    pub fn ops(&self, block: Block) -> impl Iterator<Item = OpRef<'_>> + Clone {
        successors(self.first_op(block), |&op| self.next_op(op)).map(|op| self.op(op))
    }

    /// The first op of a block.
    #[inline]
    pub fn first_op(&self, block: Block) -> Option<Op> {
        self.blocks[block].first.expand()
    }

    /// The last op of a block, which in a valid function is its terminator.
    #[inline]
    pub fn last_op(&self, block: Block) -> Option<Op> {
        self.blocks[block].last.expand()
    }

    /// The op after `op` in its block.
    #[inline]
    pub fn next_op(&self, op: Op) -> Option<Op> {
        self.ops[op].next.expand()
    }

    /// The op before `op` in its block.
    #[inline]
    pub fn previous_op(&self, op: Op) -> Option<Op> {
        self.ops[op].previous.expand()
    }

    /// The blocks of a region, in order.
    pub fn blocks(&self, region: Region) -> impl Iterator<Item = Block> + Clone {
        successors(self.entry_block(region), |&block| self.next_block(block))
    }

    /// The first block of a region. A declaration's region has none.
    pub fn entry_block(&self, region: Region) -> Option<Block> {
        self.regions[region].first.expand()
    }

    /// The block after `block` in its region.
    pub fn next_block(&self, block: Block) -> Option<Block> {
        self.blocks[block].next.expand()
    }

    /// The region that a block is in.
    pub fn block_region(&self, block: Block) -> Option<Region> {
        self.blocks[block].region.expand()
    }

    /// The op that holds a region.
    pub fn region_owner(&self, region: Region) -> Op {
        self.regions[region].owner
    }

    /// The arguments of a block. They stand for LLVM's phis or, in an entry block, for the function's parameters.
    #[inline]
    pub fn block_args(&self, block: Block) -> &[Value] {
        self.blocks[block].args.as_slice(&self.value_lists)
    }

    /// A block's name, which is empty if it has none.
    pub fn block_name(&self, block: Block) -> Str {
        self.blocks[block].name
    }

    /// The edges that leave a block.
    pub fn block_edges(&self, block: Block) -> &[Edge] {
        self.last_op(block).map_or(&[], |last| self.op(last).edges())
    }

    /// The block that an edge leads to.
    #[inline]
    pub fn edge_target(&self, edge: Edge) -> Block {
        self.edges[edge].target
    }

    /// The values that an edge passes to its target's arguments.
    #[inline]
    pub fn edge_args(&self, edge: Edge) -> &[Value] {
        &self.slots[self.edges[edge].args.range()]
    }

    /// The terminator that an edge belongs to.
    pub fn edge_owner(&self, edge: Edge) -> Op {
        self.edges[edge].owner
    }

    /// The type of a value.
    #[inline]
    pub fn value_type(&self, value: Value) -> Type {
        self.values[value].ty
    }

    /// A value's name, which is empty if it has none.
    #[inline]
    pub fn value_name(&self, value: Value) -> Str {
        self.values[value].name
    }

    /// Where a value comes from.
    #[inline]
    pub fn definition(&self, value: Value) -> Definition {
        self.values[value].definition
    }

    /// The op that a value is a result of.
    #[inline]
    pub fn defining_op(&self, value: Value) -> Option<OpRef<'_>> {
        match self.definition(value) {
            Definition::Result(op) => Some(self.op(op)),
            _ => None,
        }
    }

    /// The block in which a value is defined.
    pub fn defining_block(&self, value: Value) -> Option<Block> {
        match self.definition(value) {
            Definition::Result(op) => self.op(op).block(),
            Definition::Argument(block) => Some(block),
            Definition::Missing => None,
        }
    }

    /// The location of a block argument.
    pub fn arg_loc(&self, arg: Value) -> Loc {
        self.arg_locs.get(&arg).copied().unwrap_or(Loc::NONE)
    }

    /// One more than the largest value handle, for sizing side tables.
    pub(crate) fn value_count(&self) -> usize {
        self.values.len()
    }

    /// One more than the largest op handle.
    pub(crate) fn op_count(&self) -> usize {
        self.ops.len()
    }

    /// One more than the largest region handle.
    pub(crate) fn region_count(&self) -> usize {
        self.regions.len()
    }

    /// One more than the largest block handle.
    pub(crate) fn block_count(&self) -> usize {
        self.blocks.len()
    }
}

impl std::fmt::Debug for Body {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.ops(Self::TOP)).finish()
    }
}
