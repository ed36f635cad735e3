//! Inserting ops at a place in a body.

use super::{Block, Body, Context, Loc, NewOp, Op, Type, Value};

/// A successor, with the values for its arguments.
pub type Successor<'a> = (Block, &'a [Value]);

/// Inserts ops, in order, at one place. Each takes the location of that place unless it has its own.
///
/// ```
/// use rtranslate::ir::{Flags, Module, Opcode, Type};
///
/// let mut module = Module::new();
/// let mut code = module.define_function("next", module.context().func_type(Type::I32, &[Type::I32]));
/// let one = code.int(Type::I32, 1);
/// let sum = code.binary(Opcode::Add, code.arg(0), one, Flags::NSW);
/// code.ret(Some(sum));
/// rtranslate::verify(&module)?;
/// # Ok::<(), rtranslate::Error>(())
/// ```
pub struct Builder<'a> {
    pub(crate) body: &'a mut Body,
    block: Block,
    next: Option<Op>,
    pub(crate) loc: Loc,
    offset: Option<u32>,
}

impl<'a> Builder<'a> {
    /// Inserts before `op`.
    pub fn before(body: &'a mut Body, op: Op) -> Self {
        let place = body.op(op);
        let (block, offset) = (place.block().expect("the op is in a block"), place.offset());
        let loc = body.context().without_details(place.loc());
        Self { body, block, next: Some(op), loc, offset }
    }

    /// Inserts after `op`.
    pub fn after(body: &'a mut Body, op: Op) -> Self {
        let next = body.next_op(op);
        Self { next, ..Self::before(body, op) }
    }

    /// Inserts at the end of `block`.
    pub fn at_end(body: &'a mut Body, block: Block) -> Self {
        match body.last_op(block) {
            Some(last) => Self::after(body, last),
            None => Self { body, block, next: None, loc: Loc::NONE, offset: None },
        }
    }

    /// Goes on at the end of `block`, with the same location.
    pub fn move_to_end(&mut self, block: Block) {
        (self.block, self.next) = (block, None);
    }

    /// The body, for other edits.
    pub fn body(&mut self) -> &mut Body {
        self.body
    }

    /// The body, for reading.
    pub fn read(&self) -> &Body {
        self.body
    }

    /// Moves an op of the same body to the place.
    pub fn adopt(&mut self, op: Op) {
        self.body.move_op(op, self.block, self.next);
    }

    /// The module's types, attributes and strings.
    pub fn context(&self) -> &Context {
        self.body.context()
    }

    /// The block that ops go into.
    pub fn block(&self) -> Block {
        self.block
    }

    /// An argument of that block. In the entry block, it is a parameter of the function.
    pub fn arg(&self, index: usize) -> Value {
        self.body.block_args(self.block)[index]
    }

    /// Makes an empty block, with arguments of these types, at the end of the same region.
    pub fn add_block(&mut self, args: &[Type]) -> Block {
        let block = self.body.append_block(self.body.block_region(self.block).expect("the block is in a region"));
        for &ty in args {
            self.body.add_block_arg(block, ty);
        }
        block
    }

    /// Sets the location of the ops to come.
    pub fn set_loc(&mut self, loc: Loc) {
        self.loc = loc;
    }

    /// Inserts any op.
    pub fn insert(&mut self, new: NewOp<'_>) -> Op {
        let op = self.body.create_op(if new.loc == Loc::NONE { new.loc(self.loc) } else { new }.offset(self.offset));
        self.body.move_op(op, self.block, self.next);
        op
    }

    /// Inserts an op with one result, of type `ty`.
    pub fn value(&mut self, new: NewOp<'_>, ty: Type) -> Value {
        let op = self.insert(NewOp { results: &[ty], ..new });
        self.body.op(op).results()[0]
    }

    /// Inserts an op whose definition is [`sized`](super::def::OpDef::sized), with these groups of operands.
    pub fn insert_groups(&mut self, new: NewOp<'_>, groups: &[&[Value]]) -> Op {
        let attrs = self.context().with_group_sizes(new.attrs, groups.iter().map(|group| group.len()));
        self.insert(NewOp { operands: &groups.concat(), attrs, ..new })
    }

    /// Inserts any op that has successors.
    pub fn terminator(&mut self, new: NewOp<'_>, successors: &[Successor<'_>]) -> Op {
        let op = self.insert(new);
        for &(target, args) in successors {
            self.body.add_edge(op, target, args);
        }
        op
    }
}
