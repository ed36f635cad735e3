//! Making, moving and erasing ops and blocks. Edits check nothing; the verifier does.

use cranelift_entity::EntityList;

use super::body::{BlockData, EdgeData, RegionData, ValueData};
use super::op::{IN_BINARY_FILE, NO_OFFSET, OpData, Results, Slots};
use super::{Attr, AttrName, Block, Body, Definition, Edge, Flags, Loc, Op, Opcode, Region, Str, Type, Value};

/// The parts of an op that is about to be made.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct NewOp<'a> {
    pub(super) opcode: Opcode,
    pub(super) flags: Flags,
    pub(super) operands: &'a [Value],
    pub(super) results: &'a [Type],
    pub(super) attrs: Attr,
    pub(super) loc: Loc,
    pub(super) offset: u32,
}

impl<'a> NewOp<'a> {
    /// An op with no operands, results, flags, attributes or location.
    #[inline]
    pub fn new(opcode: Opcode) -> Self {
        let (flags, attrs) = (Flags::empty(), Attr::EMPTY_DICT);
        Self { opcode, flags, operands: &[], results: &[], attrs, loc: Loc::NONE, offset: NO_OFFSET }
    }

    /// Sets the operands.
    #[inline]
    pub fn operands(self, operands: &'a [Value]) -> Self {
        Self { operands, ..self }
    }

    /// Sets the types of the results.
    #[inline]
    pub fn results(self, results: &'a [Type]) -> Self {
        Self { results, ..self }
    }

    /// Sets the poison and fast-math flags.
    #[inline]
    pub fn flags(self, flags: Flags) -> Self {
        Self { flags, ..self }
    }

    /// Sets the dictionary of attributes.
    #[inline]
    pub fn attrs(self, attrs: Attr) -> Self {
        Self { attrs, ..self }
    }

    /// Sets the location.
    #[inline]
    pub fn loc(self, loc: Loc) -> Self {
        Self { loc, ..self }
    }

    /// Sets the place in the parsed text that messages about the op point at.
    #[inline]
    pub(crate) fn offset(self, offset: Option<u32>) -> Self {
        Self { offset: offset.unwrap_or(NO_OFFSET), ..self }
    }

    /// Marks it as read from a file that has no text to point at.
    pub(crate) fn in_binary_file(self) -> Self {
        Self { offset: IN_BINARY_FILE, ..self }
    }
}

/// Editing ops.
impl Body {
    /// Makes an op that is in no block yet.
    #[inline]
    pub(crate) fn create_op(&mut self, new: NewOp<'_>) -> Op {
        let op = self.ops.next_key();
        let operands = self.store_slots(op, Slots::default(), new.operands);
        self.ops.push(OpData {
            opcode: new.opcode,
            flags: new.flags,
            operands,
            results: Results::new(),
            edges: EntityList::new(),
            regions: EntityList::new(),
            attrs: new.attrs,
            loc: new.loc,
            offset: new.offset,
            block: None.into(),
            previous: None.into(),
            next: None.into(),
        });
        for &ty in new.results {
            let result = self.create_value(ty);
            self.attach_result(op, result);
        }
        op
    }

    /// Makes an op at the end of a block.
    #[inline]
    pub(crate) fn append_op(&mut self, block: Block, new: NewOp<'_>) -> Op {
        let op = self.create_op(new);
        self.link_op(op, block, None);
        op
    }

    /// Makes a value that nothing defines yet, so that a reader can use it before it meets the definition.
    #[inline]
    pub(crate) fn create_value(&mut self, ty: Type) -> Value {
        self.values.push(ValueData { ty, name: Str::EMPTY, definition: Definition::Missing })
    }

    /// Makes `value` the next result of `op`.
    #[inline]
    pub(crate) fn attach_result(&mut self, op: Op, value: Value) {
        self.values[value].definition = Definition::Result(op);
        self.ops[op].results.push(value, &mut self.value_lists);
    }

    /// Adds a successor to a terminator.
    pub fn add_edge(&mut self, op: Op, target: Block, args: &[Value]) -> Edge {
        self.blocks.check(target);
        let args = self.store_slots(op, Slots::default(), args);
        let edge = self.edges.push(EdgeData { owner: op, target, args });
        self.ops[op].edges.push(edge, &mut self.edge_lists);
        edge
    }

    /// Removes each successor of a terminator but `kept`.
    pub(crate) fn keep_only_edge(&mut self, kept: Edge) {
        let op = self.edge_owner(kept);
        let dropped: Vec<_> = self.op(op).edges().iter().copied().filter(|&edge| edge != kept).collect();
        dropped.into_iter().for_each(|edge| self.set_edge_args(edge, &[]));
        self.ops[op].edges = EntityList::from_slice(&[kept], &mut self.edge_lists);
    }

    /// Adds an empty region to an op.
    pub fn add_region(&mut self, op: Op) -> Region {
        let region = self.regions.push(RegionData { owner: op, first: None.into(), last: None.into() });
        self.ops[op].regions.push(region, &mut self.region_lists);
        region
    }

    #[inline]
    fn link_op(&mut self, op: Op, block: Block, next: Option<Op>) {
        let previous = match next {
            Some(next) => std::mem::replace(&mut self.ops[next].previous, op.into()),
            None => std::mem::replace(&mut self.blocks[block].last, op.into()),
        };
        match previous.expand() {
            Some(previous) => self.ops[previous].next = op.into(),
            None => self.blocks[block].first = op.into(),
        }
        let data = &mut self.ops[op];
        (data.block, data.previous, data.next) = (block.into(), previous, next.into());
    }

    fn unlink_op(&mut self, op: Op) {
        let data = &mut self.ops[op];
        let Some(block) = data.block.take() else { return };
        let (previous, next) = (data.previous.take(), data.next.take());
        match previous {
            Some(previous) => self.ops[previous].next = next.into(),
            None => self.blocks[block].first = next.into(),
        }
        match next {
            Some(next) => self.ops[next].previous = previous.into(),
            None => self.blocks[block].last = previous.into(),
        }
    }

    /// Moves an op into `block`, before `next` or, for `None`, to the end.
    pub fn move_op(&mut self, op: Op, block: Block, next: Option<Op>) {
        if next != Some(op) {
            self.unlink_op(op);
            self.link_op(op, block, next);
        }
    }

    /// Removes an op and everything inside it. Whatever still uses its results fails verification.
    pub fn erase_op(&mut self, op: Op) {
        if self.op(op).regions().is_empty() {
            return self.retire(op);
        }
        let doomed: Vec<_> = self.op(op).walk().map(|inner| inner.id()).collect();
        doomed.into_iter().for_each(|inner| self.retire(inner));
    }

    /// Makes the users of an op's results use `values`, one for each result, and erases the op.
    pub fn replace_op(&mut self, op: Op, values: &[Value]) {
        assert_eq!(self.op(op).results().len(), values.len(), "each result needs one value");
        for (index, &value) in values.iter().enumerate() {
            self.replace_uses(self.op(op).results()[index], value);
        }
        self.erase_op(op);
    }

    fn retire(&mut self, op: Op) {
        self.unlink_op(op);
        self.set_operands(op, &[]);
        for index in 0..self.op(op).edges().len() {
            self.set_edge_args(self.op(op).edges()[index], &[]);
        }
        for &result in self.ops[op].results.as_slice(&self.value_lists) {
            self.values[result].definition = Definition::Missing;
        }
    }

    /// Replaces one operand.
    pub fn set_operand(&mut self, op: Op, index: usize, value: Value) {
        let slot = self.ops[op].operands.range().nth(index).expect("the op has that operand");
        self.set_slot(slot, value);
    }

    /// Replaces all operands.
    pub fn set_operands(&mut self, op: Op, operands: &[Value]) {
        self.ops[op].operands = self.store_slots(op, self.ops[op].operands, operands);
    }

    /// Replaces the values that an edge passes.
    pub fn set_edge_args(&mut self, edge: Edge, args: &[Value]) {
        let EdgeData { owner, args: old, .. } = self.edges[edge];
        self.edges[edge].args = self.store_slots(owner, old, args);
    }

    /// Points an edge at another block.
    pub fn set_edge_target(&mut self, edge: Edge, target: Block) {
        self.blocks.check(target);
        self.edges[edge].target = target;
    }

    /// Changes what an op is, and keeps the rest of it.
    pub fn set_opcode(&mut self, op: Op, opcode: Opcode) {
        self.ops[op].opcode = opcode;
    }

    /// Replaces an op's flags.
    pub fn set_flags(&mut self, op: Op, flags: Flags) {
        self.ops[op].flags = flags;
    }

    /// Replaces the dictionary of an op's attributes.
    pub fn set_attrs(&mut self, op: Op, attrs: Attr) {
        self.ops[op].attrs = attrs;
    }

    /// Sets one attribute, or removes it for `None`.
    pub fn set_attr(&mut self, op: Op, name: impl AttrName, value: Option<Attr>) {
        self.ops[op].attrs = self.cx.with_entry(self.ops[op].attrs, name, value);
    }

    /// Replaces an op's location.
    pub fn set_loc(&mut self, op: Op, loc: Loc) {
        self.ops[op].loc = loc;
    }

    /// Names a value; [`Str::EMPTY`] takes its name away.
    #[inline]
    pub fn set_value_name(&mut self, value: Value, name: Str) {
        self.values[value].name = name;
    }

    #[cfg_attr(not(feature = "llvm"), allow(dead_code))]
    pub(crate) fn set_value_type(&mut self, value: Value, ty: Type) {
        self.values[value].ty = ty;
    }
}

/// Editing blocks.
impl Body {
    /// Makes a block that is in no region yet.
    pub(crate) fn create_block(&mut self) -> Block {
        self.blocks.push(BlockData {
            name: Str::EMPTY,
            args: EntityList::new(),
            first: None.into(),
            last: None.into(),
            region: None.into(),
            previous: None.into(),
            next: None.into(),
        })
    }

    /// Makes an empty block at the end of a region.
    pub fn append_block(&mut self, region: Region) -> Block {
        let block = self.create_block();
        self.move_block(block, region, None);
        block
    }

    /// Moves a block into `region`, before `next` or, for `None`, to the end.
    pub fn move_block(&mut self, block: Block, region: Region, next: Option<Block>) {
        if next == Some(block) {
            return;
        }
        self.unlink_block(block);
        let previous = match next {
            Some(next) => std::mem::replace(&mut self.blocks[next].previous, block.into()),
            None => std::mem::replace(&mut self.regions[region].last, block.into()),
        };
        match previous.expand() {
            Some(previous) => self.blocks[previous].next = block.into(),
            None => self.regions[region].first = block.into(),
        }
        let data = &mut self.blocks[block];
        (data.region, data.previous, data.next) = (region.into(), previous, next.into());
    }

    fn unlink_block(&mut self, block: Block) {
        let data = &mut self.blocks[block];
        let Some(region) = data.region.take() else { return };
        let (previous, next) = (data.previous.take(), data.next.take());
        match previous {
            Some(previous) => self.blocks[previous].next = next.into(),
            None => self.regions[region].first = next.into(),
        }
        match next {
            Some(next) => self.blocks[next].previous = previous.into(),
            None => self.regions[region].last = previous.into(),
        }
    }

    /// Removes a block and its ops. Whatever still branches to it fails verification.
    pub fn erase_block(&mut self, block: Block) {
        while let Some(last) = self.last_op(block) {
            self.erase_op(last);
        }
        self.set_block_args(block, &[]);
        self.unlink_block(block);
    }

    /// Moves `op` and the ops after it to a new block, which follows the old one. The old one needs a terminator.
    pub fn split_block(&mut self, op: Op) -> Block {
        let old = self.op(op).block().expect("the op is in a block");
        let new = self.create_block();
        if let Some(region) = self.block_region(old) {
            self.move_block(new, region, self.next_block(old));
        }
        let mut rest = Some(op);
        while let Some(op) = rest {
            rest = self.next_op(op);
            self.move_op(op, new, None);
        }
        new
    }

    /// Adds an argument to a block. Each edge to the block must pass one more value.
    pub fn add_block_arg(&mut self, block: Block, ty: Type) -> Value {
        let arg = self.create_value(ty);
        self.attach_block_arg(block, arg);
        arg
    }

    /// Makes `value` the next argument of `block`.
    pub(crate) fn attach_block_arg(&mut self, block: Block, value: Value) {
        self.values[value].definition = Definition::Argument(block);
        self.blocks[block].args.push(value, &mut self.value_lists);
    }

    /// Replaces a block's arguments; those left out lose their definition.
    pub fn set_block_args(&mut self, block: Block, args: &[Value]) {
        for &old in self.blocks[block].args.as_slice(&self.value_lists) {
            self.values[old].definition = Definition::Missing;
        }
        self.blocks[block].args.clear(&mut self.value_lists);
        args.iter().for_each(|&arg| self.attach_block_arg(block, arg));
    }

    /// Sets the location of a block argument.
    pub fn set_arg_loc(&mut self, arg: Value, loc: Loc) {
        match loc {
            Loc::NONE => self.arg_locs.remove(&arg),
            _ => self.arg_locs.insert(arg, loc),
        };
    }

    /// Names a block; [`Str::EMPTY`] takes its name away.
    pub fn set_block_name(&mut self, block: Block, name: Str) {
        self.blocks[block].name = name;
    }
}
