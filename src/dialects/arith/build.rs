//! Emitting arith ops from a lowering hook. [`Rewriter::op`] makes the binary ones.

use super::key;
use crate::convert::Rewriter;
use crate::dialects::llvm::Predicate;
use crate::ir::{Int, NewOp, Opcode, Type, Value};

impl Rewriter<'_> {
    /// `arith.constant` of an integer or `index` type, or of a vector of those with equal lanes.
    pub fn arith_int(&mut self, ty: Type, number: i64) -> Value {
        let cx = self.cx;
        let value = if cx.scalar_type(ty) == ty {
            cx.int_attr(ty, number)
        } else {
            let bytes: Vec<_> = Int::new(self.width(ty), number).bytes().collect();
            cx.dense_attr(ty, bytes.len(), &bytes)
        };
        let constant = self.value(NewOp::new(Opcode::ArithConstant).attrs(cx.dict_attr([(key::VALUE, value)])), ty);
        self.scaffold(constant)
    }

    /// `arith.cmpi`
    pub fn arith_compare(&mut self, predicate: Predicate, lhs: Value, rhs: Value) -> Value {
        let attrs = self.cx.dict_attr([(key::PREDICATE, self.cx.int_attr(Type::I64, predicate as i64))]);
        let ty = self.cx.with_scalar_type(self.type_of(lhs), Type::I1);
        self.value(NewOp::new(Opcode::ArithCmpI).operands(&[lhs, rhs]).attrs(attrs), ty)
    }

    /// `arith.select`
    pub fn arith_select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        let ty = self.type_of(if_true);
        self.value(NewOp::new(Opcode::ArithSelect).operands(&[condition, if_true, if_false]), ty)
    }
}
