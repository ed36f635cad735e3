//! Inserting ops at a place in a body.

use std::ops::{Deref, DerefMut};

use super::def::Traits;
use super::{Attr, Block, Body, Context, Loc, Module, NewOp, Op, OpMut, Region, Type, Value};
use crate::{Diagnostic, Result};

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
    pub(crate) body: Home<'a>,
    block: Block,
    next: Option<Op>,
    pub(crate) loc: Loc,
    offset: Option<u32>,
}

/// The body that a builder works in.
pub(crate) enum Home<'a> {
    Alone(&'a mut Body),
    /// By its position, since adding a symbol moves the bodies.
    InModule(&'a mut Module, usize),
}

impl Deref for Home<'_> {
    type Target = Body;

    #[inline]
    fn deref(&self) -> &Body {
        match self {
            Self::Alone(body) => body,
            Self::InModule(module, position) => &module.bodies[*position],
        }
    }
}

impl DerefMut for Home<'_> {
    #[inline]
    fn deref_mut(&mut self) -> &mut Body {
        match self {
            Self::Alone(body) => body,
            Self::InModule(module, position) => &mut module.bodies[*position],
        }
    }
}

impl<'a> Builder<'a> {
    /// Inserts before `op`.
    pub fn before(body: &'a mut Body, op: Op) -> Self {
        let place = body.op(op);
        let (block, offset) = (place.block().expect("the op is in a block"), place.offset());
        let loc = body.context().without_details(place.loc());
        Self { body: Home::Alone(body), block, next: Some(op), loc, offset }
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
            None => Self { body: Home::Alone(body), block, next: None, loc: Loc::NONE, offset: None },
        }
    }

    /// Inserts at the start of `block`.
    pub fn at_start(body: &'a mut Body, block: Block) -> Self {
        match body.first_op(block) {
            Some(first) => Self::before(body, first),
            None => Self::at_end(body, block),
        }
    }

    /// Inserts at the end of a block of the body at `position` among a module's, and [has that module](Self::module).
    pub fn in_module(module: &'a mut Module, position: usize, block: Block) -> Self {
        let Builder { loc, offset, .. } = Builder::at_end(&mut module.bodies[position], block);
        Self { body: Home::InModule(module, position), block, next: None, loc, offset }
    }

    /// The module, for adding globals, declarations and other functions on the way. Its bodies must stay in order.
    ///
    /// # Panics
    ///
    /// If the builder was made from a body alone, and not by [`Module::define_function`] or [`Builder::in_module`].
    #[track_caller]
    pub fn module(&mut self) -> &mut Module {
        match &mut self.body {
            Home::InModule(module, _) => module,
            Home::Alone(_) => panic!("the builder has only a body; `Builder::in_module` makes one that has the module"),
        }
    }

    /// The attributes of a symbol, if the builder has the module and that has the symbol.
    pub(crate) fn symbol_attrs(&mut self, name: &[u8]) -> Attr {
        let Home::InModule(module, _) = &mut self.body else { return Attr::EMPTY_DICT };
        module.symbol_mut(name).map_or(Attr::EMPTY_DICT, |symbol| symbol.root().attrs())
    }

    /// Goes on at the end of `block`, with the same location.
    pub fn move_to_end(&mut self, block: Block) {
        (self.block, self.next) = (block, None);
    }

    /// Goes on before `op`, with the same location.
    pub fn move_before(&mut self, op: Op) {
        (self.block, self.next) = (self.body.op(op).block().expect("the op is in a block"), Some(op));
    }

    /// The body, for other edits.
    pub fn body(&mut self) -> &mut Body {
        &mut self.body
    }

    /// The body, for reading.
    pub fn read(&self) -> &Body {
        &self.body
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

    /// The region of that block.
    pub fn region(&self) -> Region {
        self.body.block_region(self.block).expect("the block is in a region")
    }

    /// Whether that block ends in a terminator, as it does after a `return` in the source.
    pub fn is_terminated(&self) -> bool {
        self.body.last_op(self.block).is_some_and(|last| self.body.op(last).is(Traits::TERMINATOR))
    }

    /// The setters of the op just before the place, which is the one that was inserted last.
    ///
    /// # Panics
    ///
    /// If there is none.
    #[track_caller]
    pub fn edit_last(&mut self) -> OpMut<'_> {
        let last = self.next.map_or(self.body.last_op(self.block), |next| self.body.previous_op(next));
        self.body.edit(last.expect("an op was inserted"))
    }

    /// The type of a value.
    #[inline]
    pub fn type_of(&self, value: Value) -> Type {
        self.body.value_type(value)
    }

    /// An argument of the block that ops go into. In the entry block, it is a parameter of the function.
    pub fn arg(&self, index: usize) -> Value {
        self.body.block_args(self.block)[index]
    }

    /// Makes an empty block, with arguments of these types, at the end of the same region.
    pub fn add_block(&mut self, args: &[Type]) -> Block {
        let region = self.region();
        let block = self.body.append_block(region);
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

    /// Inserts an op of any dialect by its full name, with the fewest regions that it can have, which are empty.
    ///
    /// # Errors
    ///
    /// If no dialect of the module has such an op, or one of `attrs` is a misspelt property.
    pub fn insert_named(
        &mut self,
        name: &str,
        operands: &[Value],
        results: &[Type],
        attrs: &[(&str, Attr)],
    ) -> Result<Op> {
        let cx = self.context();
        let (opcode, attrs) = (cx.opcode(name)?, cx.dict_attr(attrs.iter().copied()));
        if let Some(message) = cx.misspelt_property(opcode, attrs) {
            return Err(Diagnostic::error(format!("'{name}' op {message}")).into());
        }
        let op = self.insert(NewOp::new(opcode).operands(operands).results(results).attrs(attrs));
        for _ in 0..opcode.def().regions.least() {
            self.body.add_region(op);
        }
        Ok(op)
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
