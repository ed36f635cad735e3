//! Making constants: each once, at the start of its function.

use rustc_hash::FxHashMap;

use crate::analysis::Literal;
use crate::ir::def::Traits;
use crate::ir::{Attr, Block, Body, Context, NewOp, Op, OpRef, Opcode, Type, TypeData, Value, key};

/// The hook by which a dialect makes the constants that its ops fold to. It may name another dialect's op.
#[derive(Clone, Copy, Debug)]
pub enum Materialize {
    /// This [`LITERAL`](Traits::LITERAL) op, which has no way to state poison or `undef`.
    Literal(Opcode),
    /// The op and the attributes that this function gives for a constant of a type, if any.
    By(fn(&Context, Literal, Type) -> Option<(Opcode, Attr)>),
}

/// A constant op, apart from its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Leaf {
    pub opcode: Opcode,
    pub attrs: Attr,
    pub ty: Type,
}

impl Leaf {
    fn of(op: OpRef<'_>) -> Self {
        Self { opcode: op.opcode(), attrs: op.attrs(), ty: op.result_type() }
    }

    fn like(cx: &Context, user: Opcode, literal: Literal, ty: Type) -> Option<Self> {
        if let TypeData::Tensor { shape, .. } = cx.type_data(ty)
            && shape.as_ref().is_none_or(|sizes| sizes.contains(&None))
        {
            return None;
        }
        let (opcode, attrs) = match (*user.hook()?, literal) {
            (Materialize::By(make), _) => make(cx, literal, ty)?,
            (Materialize::Literal(opcode), Literal::Value(value)) => (opcode, cx.dict_attr([(key::VALUE, value)])),
            (Materialize::Literal(_), _) => return None,
        };
        Some(Self { opcode, attrs, ty })
    }
}

/// The constants that a pass has met or made in one body. Erasing one of them ends the pool's use.
#[derive(Debug, Default)]
pub struct Constants {
    known: FxHashMap<(Block, Leaf), Value>,
    /// The last of the constants that start each entry block.
    last: FxHashMap<Block, Op>,
}

impl Constants {
    /// A constant that `user` can use, if the dialect of `user` can [materialise](Materialize) it.
    pub fn materialize(&mut self, body: &mut Body, user: Op, literal: Literal, ty: Type) -> Option<Value> {
        self.materialize_as(body, body.op(user).block()?, body.op(user).opcode(), literal, ty)
    }

    /// A constant that any op in `near` can use, made as it would be for an op of the kind `like`.
    pub fn materialize_as(
        &mut self,
        body: &mut Body,
        near: Block,
        like: Opcode,
        literal: Literal,
        ty: Type,
    ) -> Option<Value> {
        let leaf = Leaf::like(body.context(), like, literal, ty)?;
        Some(self.get(body, near, leaf))
    }

    /// A constant that any op in `near` can use.
    pub(crate) fn get(&mut self, body: &mut Body, near: Block, leaf: Leaf) -> Value {
        let home = home_of(body, near);
        if let Some(&known) = self.known.get(&(home, leaf)) {
            return known;
        }
        let op = body.create_op(NewOp::new(leaf.opcode).attrs(leaf.attrs).results(&[leaf.ty]));
        self.place(body, home, op)
    }

    /// Returns the pool's constant that equals `op`. If there is none, `op` becomes it.
    pub(super) fn adopt(&mut self, body: &mut Body, near: Block, op: Op) -> Value {
        let home = home_of(body, near);
        match self.known.get(&(home, Leaf::of(body.op(op)))) {
            Some(&known) => known,
            None => self.place(body, home, op),
        }
    }

    /// Makes the pool usable again after some of its constants were erased.
    pub(super) fn forget_erased(&mut self, body: &Body) {
        self.known.retain(|_, &mut value| body.defining_op(value).is_some());
        self.last.retain(|_, &mut op| body.op(op).block().is_some());
    }

    fn place(&mut self, body: &mut Body, home: Block, op: Op) -> Value {
        let next = self.last.insert(home, op).map_or(body.first_op(home), |last| body.next_op(last));
        body.move_op(op, home, next);
        let value = body.op(op).results()[0];
        self.known.insert((home, Leaf::of(body.op(op))), value);
        value
    }
}

/// The outermost entry block whose values are sure to be visible in `block`.
fn home_of(body: &Body, mut block: Block) -> Block {
    while let Some(region) = body.block_region(block) {
        let owner = body.op(body.region_owner(region));
        let is_open = !owner.is(Traits::ISOLATED) && owner.opcode() != Opcode::Foreign;
        match owner.block() {
            Some(outer) if is_open && owner.parent().is_some_and(|parent| !parent.is(Traits::SYMBOL_TABLE)) => {
                block = outer;
            }
            _ => return body.entry_block(region).unwrap_or(block),
        }
    }
    block
}
