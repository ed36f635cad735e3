//! Loading and storing one type at the start of a slot that holds another.

use super::Promoter;
use crate::ir::{Builder, Flags, FloatKind, Int, NewOp, Op, Opcode, Type, TypeData, Value};
use crate::pass::constants::Leaf;
use crate::pass::slots;

impl Promoter<'_> {
    /// The width of a type that can be read as an integer of whole bytes.
    pub(super) fn plain_bits(&self, ty: Type) -> Option<u32> {
        let cx = self.body.context();
        let is_plain = match *cx.type_data(cx.scalar_type(ty)) {
            TypeData::Int(..) => true,
            // The two doubles of this type are not in the order of an integer's halves.
            TypeData::Float(kind) => kind != FloatKind::PpcF128,
            TypeData::Ptr(space) => self.layout.is_integral(space),
            _ => false,
        };
        let bits = u32::try_from(self.layout.bits(ty).filter(|_| is_plain)?).ok()?;
        ((1..=crate::ir::limits::INTEGER_WIDTH).contains(&bits) && slots::is_dense(cx, ty, self.layout)).then_some(bits)
    }

    pub(super) fn can_access(&self, held: Type, accessed: Type) -> bool {
        held == accessed
            || self
                .plain_bits(held)
                .zip(self.plain_bits(accessed))
                .is_some_and(|(whole, part)| if self.is_vector(held) { whole % part == 0 } else { part <= whole })
    }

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

    fn is_indeterminate(&self, value: Value) -> bool {
        self.body
            .defining_op(value)
            .is_some_and(|op| matches!(op.opcode(), Opcode::Undef | Opcode::Poison) && !op.has_attr("rt.zero"))
    }

    /// A vector cut into lanes as wide as `part`. Unlike an integer, it keeps the poison of one lane from the others.
    fn as_lanes(&mut self, at: Op, vector: Value, part: Type) -> (Value, Type, Value) {
        let cx = self.body.context();
        let lane = if self.is_vector(part) { cx.int_type(self.bits(part)) } else { part };
        let ty = cx.vector_type((self.bits(self.body.value_type(vector)) / self.bits(part)).into(), lane);
        let first = self.constant(at, Leaf::int(cx, Type::I32, 0));
        (self.reinterpret(at, vector, ty), lane, first)
    }

    /// What a load of `ty` gives when the slot holds `held`.
    pub(super) fn read(&mut self, at: Op, held: Value, ty: Type) -> Value {
        let (cx, held_type) = (self.body.context().clone(), self.body.value_type(held));
        if held_type == ty {
            return held;
        }
        let (whole, part) = (self.bits(held_type), self.bits(ty));
        let value = if self.is_indeterminate(held) {
            self.constant(at, Leaf::plain(Opcode::Undef, ty))
        } else if whole == part {
            held
        } else if self.is_vector(held_type) {
            let (lanes, lane, first) = self.as_lanes(at, held, ty);
            Builder::before(self.body, at).value(NewOp::new(Opcode::ExtractElement).operands(&[lanes, first]), lane)
        } else {
            let mut bits = self.reinterpret(at, held, cx.int_type(whole));
            if self.layout.is_big_endian() {
                bits = self.with_number(at, Opcode::LShr, bits, Int::new(whole, (whole - part).into()));
            }
            self.cast(at, Opcode::Trunc, bits, cx.int_type(part))
        };
        self.reinterpret(at, value, ty)
    }

    /// What a slot of type `ty` holds after a store of `value`. `held` is asked for only if some of it remains.
    pub(super) fn write(&mut self, at: Op, ty: Type, value: Value, held: impl FnOnce(&mut Self) -> Value) -> Value {
        let (cx, value_type) = (self.body.context().clone(), self.body.value_type(value));
        if value_type == ty {
            return value;
        }
        let (whole, part) = (self.bits(ty), self.bits(value_type));
        let bits = if whole == part {
            value
        } else if self.is_vector(ty) {
            let held = held(self);
            let (lanes, lane, first) = self.as_lanes(at, held, value_type);
            let (operands, ty) = ([lanes, self.reinterpret(at, value, lane), first], self.body.value_type(lanes));
            Builder::before(self.body, at).value(NewOp::new(Opcode::InsertElement).operands(&operands), ty)
        } else {
            let (held, narrow) = (held(self), self.reinterpret(at, value, cx.int_type(part)));
            let wide = self.cast(at, Opcode::ZExt, narrow, cx.int_type(whole));
            self.overlay(at, held, wide, part)
        };
        self.reinterpret(at, bits, ty)
    }

    /// The low `part` bits of the integer `wide`, written over the first bytes of `held`.
    fn overlay(&mut self, at: Op, held: Value, mut wide: Value, part: u32) -> Value {
        let (ty, whole) = (self.body.value_type(wide), self.bits(self.body.value_type(wide)));
        let shift = if self.layout.is_big_endian() { whole - part } else { 0 };
        if shift != 0 {
            wide = self.with_number(at, Opcode::Shl, wide, Int::new(whole, shift.into()));
        }
        if self.is_indeterminate(held) {
            return wide;
        }
        let mask: Vec<_> =
            (0..whole).step_by(8).map(|bit| if (shift..shift + part).contains(&bit) { 0 } else { 0xFF }).collect();
        let held = self.reinterpret(at, held, ty);
        let rest = self.with_number(at, Opcode::And, held, Int::from_bytes(whole, &mask));
        Builder::before(self.body, at).binary(Opcode::Or, rest, wide, Flags::empty())
    }
}
