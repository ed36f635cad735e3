//! Copying ops, regions and functions.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::debug::Copier;
use super::def::Traits;
use super::target::{LAYOUT, TRIPLE};
use super::{Attr, Block, Body, Context, DataLayout, Module, NewOp, Op, OpRef, Region, Value, key};

/// What the values and blocks of some code are in its copy.
///
/// Copying fills it in. What it holds beforehand says what stands for the values and blocks that the code uses but
/// does not define. In a copy within one body, any others stand for themselves.
#[derive(Clone, Debug, Default)]
pub struct Mapping {
    values: FxHashMap<Value, Value>,
    blocks: FxHashMap<Block, Block>,
    /// Whether a value from outside that nothing stands for gets a copy with no definition.
    is_open: bool,
}

impl Mapping {
    /// An empty mapping.
    pub fn new() -> Self {
        Self::default()
    }

    fn open() -> Self {
        Self { is_open: true, ..Self::default() }
    }

    /// Lets `copy` stand for `original`. A block argument that is mapped before it is copied is left out of the copy.
    pub fn map_value(&mut self, original: Value, copy: Value) -> &mut Self {
        self.values.insert(original, copy);
        self
    }

    /// Lets `copy` stand for `original` as a successor.
    pub fn map_block(&mut self, original: Block, copy: Block) -> &mut Self {
        self.blocks.insert(original, copy);
        self
    }

    /// What stands for a value.
    pub fn value(&self, original: Value) -> Option<Value> {
        self.values.get(&original).copied()
    }

    /// What stands for a block.
    pub fn block(&self, original: Block) -> Option<Block> {
        self.blocks.get(&original).copied()
    }
}

/// The hook of a function whose copy needs more than a new name. It gets the copy and the original.
#[derive(Clone, Copy, Debug)]
pub struct Renamed(pub fn(&mut Body, OpRef<'_>));

/// One copy. It makes every op and block first, and then their inputs, since a use may come before its definition.
struct Copying<'a> {
    /// `None` if it is the target.
    source: Option<&'a Body>,
    target: &'a mut Body,
    mapping: &'a mut Mapping,
    /// Each original with its copy. Their regions are filled in that order.
    ops: Vec<(Op, Op)>,
}

impl<'a> Copying<'a> {
    fn new(source: Option<&'a Body>, target: &'a mut Body, mapping: &'a mut Mapping) -> Self {
        assert!(source.is_none_or(|source| source.cx.is(&target.cx)), "the bodies belong to different modules");
        Self { source, target, mapping, ops: Vec::new() }
    }

    fn source(&self) -> &Body {
        self.source.unwrap_or(self.target)
    }

    fn value(&mut self, original: Value) -> Value {
        let (ty, name) = (self.source().value_type(original), self.source().value_name(original));
        let copy = self.target.create_value(ty);
        self.target.set_value_name(copy, name);
        self.mapping.map_value(original, copy);
        copy
    }

    /// Makes an op that is in no block yet.
    fn op(&mut self, original: Op) -> Op {
        let view = self.source().op(original);
        let new =
            NewOp::new(view.opcode()).flags(view.flags()).attrs(view.attrs()).loc(view.loc()).offset(view.offset());
        let results: SmallVec<[Value; 2]> = view.results().into();
        let copy = self.target.create_op(new);
        for result in results {
            let result = self.value(result);
            self.target.attach_result(copy, result);
        }
        self.ops.push((original, copy));
        copy
    }

    /// Makes blocks that are in no region yet, with their ops.
    fn blocks(&mut self, region: Region) -> Vec<Block> {
        let mut blocks: Vec<_> = self.source().blocks(region).collect();
        for block in &mut blocks {
            let (original, copy) = (*block, self.target.create_block());
            self.mapping.map_block(original, copy);
            self.target.set_block_name(copy, self.source().block_name(original));
            for arg in self.source().block_args(original).to_vec() {
                if self.mapping.value(arg).is_none() {
                    self.argument(arg, copy);
                }
            }
            let mut next = self.source().first_op(original);
            while let Some(op) = next {
                next = self.source().next_op(op);
                let op = self.op(op);
                self.target.move_op(op, copy, None);
            }
            *block = copy;
        }
        blocks
    }

    fn argument(&mut self, original: Value, block: Block) {
        let source = self.source();
        let (loc, flags, attrs) = (source.arg_loc(original), source.arg_flags(original), source.arg_attrs(original));
        let copy = self.value(original);
        self.target.attach_block_arg(block, copy);
        self.target.set_arg_loc(copy, loc);
        self.target.set_arg_flags(copy, flags);
        self.target.set_arg_attrs(copy, attrs);
    }

    fn finish(mut self) {
        let mut filled = 0;
        while let Some(&(original, copy)) = self.ops.get(filled) {
            filled += 1;
            for region in self.source().op(original).regions().to_vec() {
                let home = self.target.add_region(copy);
                for block in self.blocks(region) {
                    self.target.move_block(block, home, None);
                }
            }
        }
        for (original, copy) in std::mem::take(&mut self.ops) {
            let operands = self.mapped(self.source().op(original).operands().into());
            self.target.set_operands(copy, &operands);
            for at in 0..self.source().op(original).edges().len() {
                let edge = self.source().op(original).edges()[at];
                let (block, args) =
                    (self.source().edge_target(edge), self.mapped(self.source().edge_args(edge).into()));
                let block = self.mapping.block(block).unwrap_or_else(|| self.unmapped(block));
                self.target.add_edge(copy, block, &args);
            }
        }
    }

    fn mapped(&mut self, mut values: SmallVec<[Value; 4]>) -> SmallVec<[Value; 4]> {
        for value in &mut values {
            *value = match self.mapping.value(*value) {
                Some(copy) => copy,
                // A debug record may name such a value, and so names one that nothing defines in the copy.
                None if self.mapping.is_open || self.source().is_erased(*value) => self.value(*value),
                None => self.unmapped(*value),
            };
        }
        values
    }

    fn unmapped<T: std::fmt::Debug>(&self, handle: T) -> T {
        assert!(self.source.is_none(), "the copied code uses {handle:?} of its own body, which the mapping lacks");
        handle
    }
}

/// Copying code. Each copy gets the loop IDs, alias scopes and debug info that it needs; see [`Copier`].
impl Body {
    /// Copies an op, with all that is in it, into `block`: before `next` or, for `None`, to the end.
    pub fn clone_op(&mut self, op: Op, block: Block, next: Option<Op>, mapping: &mut Mapping) -> Op {
        let mut copier = Copier::for_duplicate(&self.cx, [self.op(op)]);
        let copy = self.copy_op(None, op, block, next, mapping);
        copier.adapt_op(self, copy);
        copy
    }

    /// Copies the blocks of a region into `into`: before `next` or, for `None`, to the end. Returns the copies.
    pub fn clone_region(
        &mut self,
        region: Region,
        into: Region,
        next: Option<Block>,
        mapping: &mut Mapping,
    ) -> Vec<Block> {
        let mut copier = Copier::for_duplicate(&self.cx, self.blocks(region).flat_map(|block| self.ops(block)));
        self.copy_region(None, region, (into, next), mapping, &mut copier)
    }

    /// As [`Body::clone_op`], for an op in another body of the module.
    ///
    /// # Panics
    ///
    /// If the op uses a value or a block from outside itself that `mapping` lacks.
    pub fn clone_op_from(
        &mut self,
        op: OpRef<'_>,
        block: Block,
        next: Option<Op>,
        mapping: &mut Mapping,
        copier: &mut Copier,
    ) -> Op {
        let copy = self.copy_op(Some(op.body()), op.id(), block, next, mapping);
        copier.adapt_op(self, copy);
        copy
    }

    /// As [`Body::clone_region`], for a region in another body of the module. `place` is `(into, next)`.
    ///
    /// # Panics
    ///
    /// If the region uses a value from outside itself that `mapping` lacks.
    pub fn clone_region_from(
        &mut self,
        source: &Body,
        region: Region,
        place: (Region, Option<Block>),
        mapping: &mut Mapping,
        copier: &mut Copier,
    ) -> Vec<Block> {
        self.copy_region(Some(source), region, place, mapping, copier)
    }

    /// A copy of this function under another name, with a subprogram of its own and in no comdat.
    /// [`Module::push`] adds it to the module.
    pub fn clone_function(&self, name: impl AsRef<[u8]>, mapping: &mut Mapping) -> Self {
        let (cx, mut copy) = (&self.cx, Self::new(&self.cx));
        let root = copy.copy_op(Some(self), self.root().id(), Self::TOP, None, mapping);
        Copier::for_function(self.root()).adapt_op(&mut copy, root);
        copy.set_attr(root, key::SYM_NAME, Some(cx.string_attr(&name)));
        if let Some(hook) = self.root().opcode().hook::<Renamed>() {
            hook.0(&mut copy, self.root());
        }
        copy
    }

    fn copy_op(&mut self, source: Option<&Body>, op: Op, block: Block, next: Option<Op>, mapping: &mut Mapping) -> Op {
        let mut copying = Copying::new(source, self, mapping);
        let copy = copying.op(op);
        copying.finish();
        self.move_op(copy, block, next);
        copy
    }

    fn copy_region(
        &mut self,
        source: Option<&Body>,
        region: Region,
        (into, next): (Region, Option<Block>),
        mapping: &mut Mapping,
        copier: &mut Copier,
    ) -> Vec<Block> {
        let mut copying = Copying::new(source, self, mapping);
        let blocks = copying.blocks(region);
        copying.finish();
        for &block in &blocks {
            self.move_block(block, into, next);
            for arg in self.block_args(block).to_vec() {
                copier.adapt_arg(self, arg);
            }
            let mut next = self.first_op(block);
            while let Some(op) = next {
                next = self.next_op(op);
                copier.adapt_op(self, op);
            }
        }
        blocks
    }
}

/// Copying code that stands in for its original, and so keeps its metadata.
impl Body {
    /// A body whose root is a copy of `op`.
    pub(crate) fn detached(op: OpRef<'_>) -> Self {
        let mut body = Self::new(op.context());
        body.append_copy(op, Self::TOP);
        body
    }

    pub(crate) fn append_copy(&mut self, op: OpRef<'_>, block: Block) -> Op {
        self.copy_op(Some(op.body()), op.id(), block, None, &mut Mapping::open())
    }

    /// Copies the blocks of a region of `source` to the end of `into`.
    pub(crate) fn append_copies(&mut self, source: &Body, region: Region, into: Region) -> Vec<Block> {
        let mut mapping = Mapping::open();
        let mut copying = Copying::new(Some(source), self, &mut mapping);
        let blocks = copying.blocks(region);
        copying.finish();
        for &block in &blocks {
            self.move_block(block, into, None);
        }
        blocks
    }
}

/// Moving bodies.
impl Module {
    /// Adds a body of this module's context at the end.
    pub fn push(&mut self, body: Body) -> &mut Body {
        assert!(body.cx.is(self.context()), "the body belongs to another module");
        self.bodies.push_mut(body)
    }

    /// Removes every body, and returns them.
    pub fn take_bodies(&mut self) -> Vec<Body> {
        std::mem::take(&mut self.bodies)
    }

    /// Lets `work` treat the ops in a nested module, or in another top-level symbol table, as the bodies of this
    /// module, which for that time has no others and has the nested one's target.
    pub fn within_nested<T>(&mut self, position: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        let (mut outer, outer_attrs) = (self.take_bodies(), self.attrs);
        let table = &mut outer[position];
        assert!(table.root().is(Traits::SYMBOL_TABLE), "the body is no symbol table");
        let block = table.root().blocks().next();
        self.attrs = inherited(self.context(), outer_attrs, table.root().attrs());
        while let Some(op) = block.and_then(|block| table.first_op(block)) {
            self.bodies.push(Body::detached(table.op(op)));
            table.erase_op(op);
        }
        let outcome = work(self);
        for body in self.take_bodies() {
            let region = table.root().regions()[0];
            let block = table.entry_block(region).unwrap_or_else(|| table.append_block(region));
            table.append_copy(body.root(), block);
        }
        (self.bodies, self.attrs) = (outer, outer_attrs);
        outcome
    }
}

/// The attributes of a nested module, with the target of the outer one unless it has its own.
fn inherited(cx: &Context, outer: Attr, mut inner: Attr) -> Attr {
    if DataLayout::stated_in(cx, inner).is_none() {
        for name in [TRIPLE, LAYOUT, "dlti.dl_spec"] {
            inner = cx.with_entry(inner, name, cx.entry(outer, name));
        }
    }
    cx.with_entry(inner, key::RT_IMPORTED, cx.entry(outer, key::RT_IMPORTED))
}
