//! Replacing one op with others.

use std::any::Any;
use std::ops::{Deref, DerefMut};

use smallvec::SmallVec;

use super::symbols::NewSymbols;
use super::{Attempt, Config, Scope};
use crate::ir::def::Traits;
use crate::ir::{Attr, Block, Body, Builder, Context, Flags, NewOp, Op, OpRef, Opcode, Str, Type, Value, key};

/// A short list of values.
pub type Values = SmallVec<[Value; 4]>;
/// A short list of types.
pub type Types = SmallVec<[Type; 4]>;

/// The op that is being lowered, read out so that its body can change. [`Rewriter::original`] gives the rest of it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Old {
    /// Its handle.
    pub id: Op,
    /// What kind of op it is.
    pub opcode: Opcode,
    /// Its poison and fast-math flags.
    pub flags: Flags,
    /// The dictionary of its attributes.
    pub attrs: Attr,
    /// Its operands, which [`Rewriter::lowered`] gives their LLVM types.
    pub operands: Values,
    /// Their types.
    pub operand_types: Types,
    /// Its results.
    pub results: Values,
    /// Their types.
    pub result_types: Types,
}

impl Old {
    /// Reads an op.
    pub fn of(op: OpRef<'_>) -> Self {
        Self {
            id: op.id(),
            opcode: op.opcode(),
            flags: op.flags(),
            attrs: op.attrs(),
            operands: op.operands().into(),
            operand_types: op.types_of(op.operands()).collect(),
            results: op.results().into(),
            result_types: op.types_of(op.results()).collect(),
        }
    }

    /// An op of another kind with the same flags and attributes.
    pub fn renamed<'a>(&self, opcode: Opcode) -> NewOp<'a> {
        NewOp::new(opcode).flags(self.flags).attrs(self.attrs)
    }
}

/// What the hooks keep while one body is lowered.
#[derive(Default)]
pub(super) struct Work {
    /// Ops made in case they are needed, such as casts and the parts of descriptors.
    scaffolding: Vec<Op>,
    states: Vec<Box<dyn Any>>,
    pub symbols: NewSymbols,
}

impl Work {
    pub(super) fn remove_unused_scaffolding(&mut self, body: &mut Body) {
        for op in std::mem::take(&mut self.scaffolding).into_iter().rev() {
            if body.op(op).result().is_some_and(|result| !body.is_used(result)) {
                body.erase_op(op);
            }
        }
    }
}

/// A [`Builder`] that stands before the op being lowered, and knows the lowered form of every value.
pub struct Rewriter<'a> {
    builder: Builder<'a>,
    /// The module's types, attributes and strings.
    pub cx: &'a Context,
    /// The target and the options.
    pub config: &'a Config,
    /// The other symbols.
    pub scope: &'a Scope<'a>,
    pub(super) work: &'a mut Work,
}

impl<'a> Deref for Rewriter<'a> {
    type Target = Builder<'a>;

    fn deref(&self) -> &Builder<'a> {
        &self.builder
    }
}

impl DerefMut for Rewriter<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
    }
}

/// Moving about and reading.
impl<'a> Rewriter<'a> {
    pub(super) fn new(body: &'a mut Body, op: Op, scope: &'a Scope<'a>, work: &'a mut Work) -> Self {
        Self { builder: Builder::before(body, op), cx: &scope.config.cx, config: scope.config, scope, work }
    }

    /// A rewriter that inserts before another op, with that op's location.
    pub fn before(&mut self, op: Op) -> Rewriter<'_> {
        Rewriter::new(self.builder.body(), op, self.scope, self.work)
    }

    /// A rewriter for the start of a block, which takes its location from `op` if the block is empty.
    pub fn at_start(&mut self, block: Block, op: Op) -> Rewriter<'_> {
        match self.read().first_op(block) {
            Some(first) => self.before(first),
            None => self.at_end(block, op),
        }
    }

    /// A rewriter for the end of a block, with the location of `op`.
    pub fn at_end(&mut self, block: Block, op: Op) -> Rewriter<'_> {
        let mut inner = self.before(op);
        inner.move_to_end(block);
        inner
    }

    /// The op that is being lowered, with its groups, regions and views.
    pub fn original(&self, old: &Old) -> OpRef<'_> {
        self.read().op(old.id)
    }

    /// The body, and a value that lasts while it is lowered, such as a cache. There is one of each type.
    pub fn state<T: Any + Default>(&mut self) -> (&Body, &mut T) {
        let states = &mut self.work.states;
        let at = states.iter().position(|state| state.is::<T>()).unwrap_or(states.len());
        if at == states.len() {
            states.push(Box::new(T::default()));
        }
        (self.builder.read(), states[at].downcast_mut().expect("the state was chosen by its type"))
    }
}

/// Between a value's own type and its lowered one.
impl Rewriter<'_> {
    /// Lets the op that defines `value` go if nothing comes to use it.
    pub fn scaffold(&mut self, value: Value) -> Value {
        let op = self.read().defining_op(value).map(OpRef::id);
        self.work.scaffolding.extend(op);
        value
    }

    /// `value` as a `ty`: itself, what it was cast from, or else a new cast of it. This gives a high op its operand
    /// from a lowered value.
    pub fn disguised(&mut self, value: Value, ty: Type) -> Value {
        if self.type_of(value) == ty {
            return value;
        }
        if let Some(source) = cast_source(self.read(), value).filter(|&source| self.type_of(source) == ty) {
            return source;
        }
        let cast = self.value(NewOp::new(Opcode::UnrealizedCast).operands(&[value]), ty);
        self.scaffold(cast)
    }

    /// `value` in its lowered type.
    pub fn lowered(&mut self, value: Value) -> Attempt<Value> {
        Ok(self.disguised(value, self.config.lower_type(self.type_of(value))?))
    }

    /// Each of `values` in its lowered type.
    pub fn all_lowered(&mut self, values: &[Value]) -> Attempt<Values> {
        values.iter().map(|&value| self.lowered(value)).collect()
    }

    /// The lowered form of each of `types`.
    pub fn lowered_types(&self, types: &[Type]) -> Attempt<Types> {
        types.iter().map(|&ty| self.config.lower_type(ty)).collect()
    }

    /// Makes the users of `old` use `new`, through a cast if their types differ.
    pub fn substitute(&mut self, old: Value, new: Value) {
        let stand_in = self.disguised(new, self.type_of(old));
        let body = self.body();
        if body.value_name(new) == Str::EMPTY && new > old {
            body.set_value_name(new, body.value_name(old));
        }
        body.replace_uses(old, stand_in);
    }

    /// Erases `old`, whose results are now `values`, lowered or not. Nothing may be inserted afterwards.
    pub fn replace(&mut self, old: &Old, values: &[Value]) {
        for (&result, &value) in old.results.iter().zip(values) {
            self.substitute(result, value);
        }
        self.body().erase_op(old.id);
    }

    /// Makes `old` an op of another kind where it stands, with its operands, results, regions and successors.
    pub fn rename(&mut self, old: &Old, opcode: Opcode, attrs: Attr) {
        self.body().set_opcode(old.id, opcode);
        self.body().set_attrs(old.id, attrs);
    }
}

fn cast_source(body: &Body, value: Value) -> Option<Value> {
    let op = body.defining_op(value).filter(|op| op.opcode() == Opcode::UnrealizedCast)?;
    matches!((op.operands(), op.results()), ([_], [_])).then(|| op.operands()[0])
}

/// The number or the elements that a value is known to be, before or after its lowering.
pub fn constant_attr(body: &Body, value: Value) -> Option<Attr> {
    let source = cast_source(body, value).unwrap_or(value);
    let source = cast_source(body, source).unwrap_or(source);
    body.defining_op(source).filter(|op| op.is(Traits::LITERAL))?.attr(key::VALUE)
}

/// The same for an integer, read as signed.
pub fn constant_int(body: &Body, value: Value) -> Option<i64> {
    body.context().as_i64(constant_attr(body, value)?)
}
