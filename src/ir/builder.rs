//! Inserting ops at a place in a body.

use super::{Attr, Block, Body, Flags, Loc, NewOp, Op, Opcode, Type, Value};
use crate::dialect::DYNAMIC_INDEX;

/// One index of a GEP.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GepIndex {
    /// A number in the op itself. An index that selects a struct field must be one.
    Static(i32),
    /// An operand.
    Dynamic(Value),
}

/// Inserts ops, in order, at one place. Each takes the location of that place unless it has its own.
pub struct Builder<'a> {
    body: &'a mut Body,
    block: Block,
    next: Option<Op>,
    loc: Loc,
    offset: Option<u32>,
}

impl<'a> Builder<'a> {
    /// Inserts before `op`.
    pub fn before(body: &'a mut Body, op: Op) -> Self {
        let place = body.op(op);
        let (block, offset) = (place.block().expect("the op is in a block"), place.offset());
        let loc = body.context().with_loc_fields(place.loc(), Attr::EMPTY_DICT);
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

    /// `llvm.mlir.constant`
    pub fn constant(&mut self, ty: Type, value: Attr) -> Value {
        let attrs = self.body.context().dict_attr([("value", value)]);
        self.value(NewOp::new(Opcode::Constant).attrs(attrs), ty)
    }

    /// A constant of the integer type `ty`.
    pub fn int(&mut self, ty: Type, value: i64) -> Value {
        self.constant(ty, self.body.context().int_attr(ty, value))
    }

    /// An op such as [`Opcode::Add`], whose result has the type of its operands.
    pub fn binary(&mut self, opcode: Opcode, lhs: Value, rhs: Value, flags: Flags) -> Value {
        self.value(NewOp::new(opcode).operands(&[lhs, rhs]).flags(flags), self.body.value_type(lhs))
    }

    /// A conversion such as [`Opcode::ZExt`].
    pub fn cast(&mut self, opcode: Opcode, value: Value, to: Type) -> Value {
        self.value(NewOp::new(opcode).operands(&[value]), to)
    }

    /// `llvm.getelementptr`, with flags among [`Flags::INBOUNDS`], [`Flags::NUSW`] and [`Flags::NUW`].
    pub fn gep(&mut self, element: Type, base: Value, indices: &[GepIndex], flags: Flags) -> Value {
        let mut operands = vec![base];
        let numbers = indices.iter().map(|&index| match index {
            GepIndex::Static(number) => number.into(),
            GepIndex::Dynamic(value) => {
                operands.push(value);
                DYNAMIC_INDEX
            }
        });
        let cx = self.body.context();
        let numbers = cx.dense_array_attr(Type::I32, numbers);
        let attrs = cx.dict_attr([("elem_type", cx.type_attr(element)), ("rawConstantIndices", numbers)]);
        self.value(NewOp::new(Opcode::Gep).operands(&operands).flags(flags).attrs(attrs), self.body.value_type(base))
    }
}
