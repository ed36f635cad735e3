//! Loading and storing one type at the start of a slot that holds another.

use super::Promoter;
use super::held::gcd;
use crate::analysis::Literal;
use crate::dialects::llvm::key;
use crate::ir::{Builder, Flags, Int, NewOp, Op, Opcode, Type, Value};
use crate::pass::Leaf;

impl Promoter<'_> {
    fn is_vector(&self, ty: Type) -> bool {
        self.body.context().scalar_type(ty) != ty
    }

    fn bits(&self, ty: Type) -> u32 {
        self.plain_bits(ty).unwrap_or(0)
    }

    pub(super) fn constant(&mut self, user: Op, leaf: Leaf) -> Value {
        let block = self.body.op(user).block().expect("the op is in a block");
        self.constants.get(self.body, block, leaf)
    }

    /// `value` and the number `rhs`, combined just before `at`.
    pub(super) fn with_number(&mut self, at: Op, opcode: Opcode, value: Value, rhs: Int) -> Value {
        let rhs = self.constant(at, Leaf::number(self.body.context(), self.body.value_type(value), rhs));
        Builder::before(self.body, at).binary(opcode, value, rhs, Flags::empty())
    }

    fn cast(&mut self, at: Op, opcode: Opcode, value: Value, to: Type) -> Value {
        if self.body.value_type(value) == to { value } else { Builder::before(self.body, at).cast(opcode, value, to) }
    }

    /// The same bits in another type of the same size.
    pub(super) fn reinterpret(&mut self, at: Op, mut value: Value, to: Type) -> Value {
        let (cx, from) = (self.body.context(), self.body.value_type(value));
        if from == to {
            return value;
        }
        let as_integers = |ty| {
            let pointer = Some(cx.scalar_type(ty)).filter(|&scalar| cx.is_pointer(scalar))?;
            Some(cx.with_scalar_type(ty, cx.int_type(self.bits(pointer))))
        };
        let (first, last) = (as_integers(from), as_integers(to));
        if let Some(integers) = first {
            value = self.cast(at, Opcode::PtrToInt, value, integers);
        }
        value = self.cast(at, Opcode::Bitcast, value, last.unwrap_or(to));
        self.cast(at, Opcode::IntToPtr, value, to)
    }

    pub(super) fn is_indeterminate(&self, value: Value) -> bool {
        matches!(Literal::of(self.body, value), Some(Literal::Undef | Literal::Poison))
    }

    fn shuffle(&mut self, at: Op, sides: [Value; 2], mask: impl Iterator<Item = i64>) -> Value {
        let (cx, mask) = (self.body.context(), mask.collect::<Vec<_>>());
        let ty = cx.vector_type(mask.len() as u64, cx.scalar_type(self.body.value_type(sides[0])));
        let attrs = cx.dict_attr([(key::MASK, cx.dense_array_attr(Type::I32, mask))]);
        Builder::before(self.body, at).value(NewOp::new(Opcode::ShuffleVector).operands(&sides).attrs(attrs), ty)
    }

    /// What a load of `ty` gives when the slot holds `held`.
    pub(super) fn read(&mut self, at: Op, held: Value, ty: Type) -> Value {
        let (cx, held_type) = (self.body.context().clone(), self.body.value_type(held));
        if held_type == ty {
            return held;
        }
        let (whole, part) = (self.bits(held_type), self.bits(ty));
        let value = if self.is_indeterminate(held) {
            self.constant(at, Leaf::undef(ty))
        } else if whole == part {
            held
        } else if self.is_vector(held_type) {
            self.first_lanes(at, held, ty)
        } else {
            let mut bits = self.reinterpret(at, held, cx.int_type(whole));
            if self.layout.is_big_endian() {
                bits = self.with_number(at, Opcode::LShr, bits, Int::new(whole, (whole - part).into()));
            }
            self.cast(at, Opcode::Trunc, bits, cx.int_type(part))
        };
        self.reinterpret(at, value, ty)
    }

    /// As many bits as `ty` has from the start of a vector. They pass through no cell that is wider than those of `ty`.
    fn first_lanes(&mut self, at: Op, vector: Value, ty: Type) -> Value {
        let cx = self.body.context().clone();
        let (whole, cell) = (self.bits(self.body.value_type(vector)), cx.scalar_type(ty));
        let width = gcd(whole, self.bits(cell));
        let lane = if width == self.bits(cell) { cell } else { cx.int_type(width) };
        let lanes = self.reinterpret(at, vector, cx.vector_type((whole / width).into(), lane));
        match self.bits(ty) / width {
            1 => {
                let operands = [lanes, self.constant(at, Leaf::int(&cx, Type::I32, 0))];
                Builder::before(self.body, at).value(NewOp::new(Opcode::ExtractElement).operands(&operands), lane)
            }
            count => self.shuffle(at, [lanes, lanes], 0..count.into()),
        }
    }

    /// What a slot of type `ty` holds after a store of `value`. `held` is asked for only if some of it remains, and
    /// then `ty` is a vector of which the store covers whole lanes.
    pub(super) fn write(&mut self, at: Op, ty: Type, value: Value, held: impl FnOnce(&mut Self) -> Value) -> Value {
        let (cx, value_type) = (self.body.context().clone(), self.body.value_type(value));
        if value_type == ty || self.bits(value_type) == self.bits(ty) {
            return self.reinterpret(at, value, ty);
        }
        let (held, lane) = (held(self), cx.scalar_type(ty));
        let [total, count] = [ty, value_type].map(|ty| i64::from(self.bits(ty) / self.bits(lane)));
        if count == 1 {
            let operands = [held, self.reinterpret(at, value, lane), self.constant(at, Leaf::int(&cx, Type::I32, 0))];
            return Builder::before(self.body, at).value(NewOp::new(Opcode::InsertElement).operands(&operands), ty);
        }
        let lanes = self.reinterpret(at, value, cx.vector_type(count as u64, lane));
        let widened = self.shuffle(at, [lanes, lanes], (0..total).map(|lane| if lane < count { lane } else { -1 }));
        self.shuffle(at, [widened, held], (0..count).chain(total + count..2 * total))
    }
}
