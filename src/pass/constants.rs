//! Making constants: each once, at the start of its function.

use rustc_hash::FxHashMap;

use crate::dialect::Traits;
use crate::ir::{Attr, AttrData, Block, Body, Context, Int, NewOp, Op, OpRef, Opcode, Type, Value};

/// A constant op, apart from its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Leaf {
    opcode: Opcode,
    attrs: Attr,
    ty: Type,
}

impl Leaf {
    /// Poison, undef or zero.
    pub(super) fn plain(opcode: Opcode, ty: Type) -> Self {
        Self { opcode, attrs: Attr::EMPTY_DICT, ty }
    }

    pub(super) fn poison(ty: Type) -> Self {
        Self::plain(Opcode::Poison, ty)
    }

    pub(super) fn of_attr(cx: &Context, ty: Type, value: Attr) -> Self {
        Self { opcode: Opcode::Constant, attrs: cx.dict_attr([("value", value)]), ty }
    }

    /// An integer or a float with these bits, or a vector of them.
    pub(super) fn number(cx: &Context, ty: Type, bits: Int) -> Self {
        let data = if cx.scalar_type(ty) != ty {
            AttrData::Dense(ty, bits.bytes().collect())
        } else if cx.float_kind(ty).is_some() {
            AttrData::Float(bits, ty)
        } else {
            AttrData::Int(bits, ty)
        };
        Self::of_attr(cx, ty, cx.attr(data))
    }

    /// `value` in an integer type, or in a vector of one.
    pub(super) fn int(cx: &Context, ty: Type, value: i64) -> Self {
        Self::number(cx, ty, Int::new(cx.int_width(cx.scalar_type(ty)).unwrap_or(64), value))
    }

    /// The value of any type whose bits are all clear.
    pub(super) fn zero(cx: &Context, ty: Type) -> Self {
        cx.scalar_width(ty).map_or(Self::plain(Opcode::Zero, ty), |width| Self::number(cx, ty, Int::new(width, 0)))
    }

    fn of(op: OpRef<'_>) -> Self {
        Self { opcode: op.opcode(), attrs: op.attrs(), ty: op.result_type() }
    }
}

/// The constants that one pass has met or made. Erasing one of them ends the pool's use.
#[derive(Default)]
pub(super) struct Constants {
    known: FxHashMap<(Block, Leaf), Value>,
    /// The last of the constants that start each entry block.
    last: FxHashMap<Block, Op>,
}

impl Constants {
    /// A constant that any op in `near` can use.
    pub(super) fn get(&mut self, body: &mut Body, near: Block, leaf: Leaf) -> Value {
        let home = home_of(body, near);
        self.known.get(&(home, leaf)).copied().unwrap_or_else(|| {
            let op = body.create_op(NewOp::new(leaf.opcode).attrs(leaf.attrs).results(&[leaf.ty]));
            self.place(body, home, op)
        })
    }

    /// Returns the pool's constant that equals `op`. If there is none, `op` becomes it.
    pub(super) fn adopt(&mut self, body: &mut Body, near: Block, op: Op) -> Value {
        let home = home_of(body, near);
        self.known.get(&(home, Leaf::of(body.op(op)))).copied().unwrap_or_else(|| self.place(body, home, op))
    }

    /// Makes the users of a value that is about to go, which are debug records or never run, use poison.
    pub(super) fn poison_uses(&mut self, body: &mut Body, value: Value) {
        let Some(near) = body.users(value).next().and_then(OpRef::block) else { return };
        let poison = self.get(body, near, Leaf::poison(body.value_type(value)));
        body.replace_uses(value, poison);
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
