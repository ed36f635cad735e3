//! Arithmetic, comparisons, vectors and aggregates.

use super::{FloatPredicate, Predicate};
use crate::dialects::llvm::key;
use crate::ir::{Attr, Builder, Flags, NewOp, Opcode, Type, TypeData, Value};

/// Computing values.
impl Builder<'_> {
    /// An op such as [`Opcode::Add`], whose result has the type of its operands.
    pub fn binary(&mut self, opcode: Opcode, lhs: Value, rhs: Value, flags: Flags) -> Value {
        self.value(NewOp::new(opcode).operands(&[lhs, rhs]).flags(flags), self.type_of(lhs))
    }

    /// The same with one operand: [`Opcode::FNeg`] or [`Opcode::Freeze`].
    pub fn unary(&mut self, opcode: Opcode, value: Value, flags: Flags) -> Value {
        self.value(NewOp::new(opcode).operands(&[value]).flags(flags), self.type_of(value))
    }

    /// A conversion such as [`Opcode::ZExt`].
    pub fn cast(&mut self, opcode: Opcode, value: Value, to: Type) -> Value {
        self.value(NewOp::new(opcode).operands(&[value]), to)
    }

    /// `llvm.icmp`
    pub fn icmp(&mut self, predicate: Predicate, lhs: Value, rhs: Value) -> Value {
        self.comparison(Opcode::ICmp, predicate.attr(self.context()), lhs, rhs)
    }

    /// `llvm.fcmp`
    pub fn fcmp(&mut self, predicate: FloatPredicate, lhs: Value, rhs: Value) -> Value {
        self.comparison(Opcode::FCmp, predicate.attr(self.context()), lhs, rhs)
    }

    fn comparison(&mut self, opcode: Opcode, predicate: Attr, lhs: Value, rhs: Value) -> Value {
        let attrs = self.context().dict_attr([(key::PREDICATE, predicate)]);
        let ty = self.context().with_scalar_type(self.type_of(lhs), Type::I1);
        self.value(NewOp::new(opcode).operands(&[lhs, rhs]).attrs(attrs), ty)
    }

    /// `llvm.select`
    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.value(NewOp::new(Opcode::Select).operands(&[condition, if_true, if_false]), self.type_of(if_true))
    }
}

/// Vectors and aggregates.
impl Builder<'_> {
    /// `llvm.extractelement`
    pub fn extract_element(&mut self, vector: Value, index: Value) -> Value {
        let ty = self.context().scalar_type(self.type_of(vector));
        self.value(NewOp::new(Opcode::ExtractElement).operands(&[vector, index]), ty)
    }

    /// `llvm.insertelement`
    pub fn insert_element(&mut self, vector: Value, element: Value, index: Value) -> Value {
        self.value(NewOp::new(Opcode::InsertElement).operands(&[vector, element, index]), self.type_of(vector))
    }

    /// `llvm.shufflevector`. The mask counts the lanes of `first`, then those of `second`; -1 gives poison.
    pub fn shuffle_vector(&mut self, first: Value, second: Value, mask: &[i64]) -> Value {
        let (cx, input) = (self.context(), self.type_of(first));
        let shape = [(mask.len() as u64, cx.is_scalable(input))].into();
        let ty = cx.ty(TypeData::Vector { shape, element: cx.scalar_type(input) });
        let attrs = cx.dict_attr([(key::MASK, cx.dense_array_attr(Type::I32, mask.iter().copied()))]);
        self.value(NewOp::new(Opcode::ShuffleVector).operands(&[first, second]).attrs(attrs), ty)
    }

    /// `llvm.extractvalue`. A position that the aggregate lacks fails verification.
    pub fn extract_value(&mut self, aggregate: Value, position: &[i64]) -> Value {
        let outer = self.type_of(aggregate);
        let ty = position.iter().try_fold(outer, |ty, &at| self.context().member_type(ty, at)).unwrap_or(Type::VOID);
        self.value(NewOp::new(Opcode::ExtractValue).operands(&[aggregate]).attrs(self.position_attrs(position)), ty)
    }

    /// `llvm.insertvalue`
    pub fn insert_value(&mut self, aggregate: Value, member: Value, position: &[i64]) -> Value {
        let (attrs, ty) = (self.position_attrs(position), self.type_of(aggregate));
        self.value(NewOp::new(Opcode::InsertValue).operands(&[aggregate, member]).attrs(attrs), ty)
    }

    /// A struct or an array with these members, in order.
    pub fn compose(&mut self, ty: Type, members: &[Value]) -> Value {
        let mut aggregate = self.poison(ty);
        for (&member, position) in members.iter().zip(0..) {
            aggregate = self.insert_value(aggregate, member, &[position]);
        }
        aggregate
    }

    fn position_attrs(&self, position: &[i64]) -> Attr {
        let cx = self.context();
        cx.dict_attr([(key::POSITION, cx.dense_array_attr(Type::I64, position.iter().copied()))])
    }
}
