//! Constants and integer arithmetic, on scalars and on vectors of one dimension.

use std::cmp::Ordering;

use crate::convert::{Attempt, Old, Rewriter};
use crate::dialects::llvm::{Predicate, key};
use crate::ir::{Attr, Flags, Int, NewOp, Opcode, Type, Value};

/// How the bits of an integer are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    /// In two's complement.
    Signed,
    /// As a number that is not negative.
    Unsigned,
}

/// Constants. Those that nothing comes to use are removed.
impl Rewriter<'_> {
    /// The `llvm.mlir.constant` for an op whose number or elements are in `value`.
    pub fn lower_literal(&mut self, old: &Old) -> Attempt<Value> {
        let value = self.cx.entry(old.attrs, key::VALUE).map(|value| self.config.lower_constant(value)).transpose()?;
        let (attrs, ty) =
            (self.cx.with_entry(old.attrs, key::VALUE, value), self.config.lower_type(old.result_types[0])?);
        Ok(self.value(NewOp::new(Opcode::Constant).attrs(attrs), ty))
    }

    /// An integer constant, or a vector of equal ones.
    pub fn splat(&mut self, ty: Type, number: i64) -> Value {
        self.splat_int(ty, Int::new(self.width(ty), number))
    }

    /// The same from unsigned bits, also for a type of floats.
    pub fn splat_bits(&mut self, ty: Type, bits: u128) -> Value {
        self.splat_int(ty, Int::from_words(self.width(ty), &[bits as u64, (bits >> 64) as u64]))
    }

    fn splat_int(&mut self, ty: Type, number: Int) -> Value {
        let cx = self.cx;
        let constant = if cx.scalar_type(ty) != ty {
            let bytes: Vec<_> = number.bytes().collect();
            self.constant(ty, cx.dense_attr(ty, bytes.len(), &bytes))
        } else if cx.float_kind(ty).is_some() {
            self.float(ty, number)
        } else {
            self.constant(ty, cx.wide_int_attr(number))
        };
        self.scaffold(constant)
    }
}

/// Arithmetic.
impl Rewriter<'_> {
    /// The number of bits in a scalar, or in each lane of a vector.
    pub fn width(&self, ty: Type) -> u32 {
        self.cx.scalar_width(self.cx.scalar_type(ty)).unwrap_or(0)
    }

    /// A binary op with no flags.
    pub fn op(&mut self, opcode: Opcode, lhs: Value, rhs: Value) -> Value {
        self.binary(opcode, lhs, rhs, Flags::empty())
    }

    /// A binary op whose second operand is a constant.
    pub fn op_with(&mut self, opcode: Opcode, lhs: Value, number: i64) -> Value {
        let rhs = self.splat(self.type_of(lhs), number);
        self.op(opcode, lhs, rhs)
    }

    /// The same from unsigned bits.
    pub fn op_with_bits(&mut self, opcode: Opcode, lhs: Value, bits: u128) -> Value {
        let rhs = self.splat_bits(self.type_of(lhs), bits);
        self.op(opcode, lhs, rhs)
    }

    /// Compares with a constant.
    pub fn compare(&mut self, predicate: Predicate, lhs: Value, number: i64) -> Value {
        let rhs = self.splat(self.type_of(lhs), number);
        self.icmp(predicate, lhs, rhs)
    }

    /// The same from unsigned bits.
    pub fn compare_bits(&mut self, predicate: Predicate, lhs: Value, bits: u128) -> Value {
        let rhs = self.splat_bits(self.type_of(lhs), bits);
        self.icmp(predicate, lhs, rhs)
    }

    /// An integer, truncated or extended to `ty`.
    pub fn resize(&mut self, value: Value, ty: Type, sign: Sign) -> Value {
        match (self.width(ty).cmp(&self.width(self.type_of(value))), sign) {
            (Ordering::Less, _) => self.cast(Opcode::Trunc, value, ty),
            (Ordering::Equal, _) => value,
            (Ordering::Greater, Sign::Signed) => self.cast(Opcode::SExt, value, ty),
            (Ordering::Greater, Sign::Unsigned) => self.cast(Opcode::ZExt, value, ty),
        }
    }

    /// `llvm.intr.ctlz`, which gives the width for zero.
    pub fn leading_zeros(&mut self, value: Value) -> Value {
        let (ty, attrs) = (self.type_of(value), self.cx.dict_attr([(key::IS_ZERO_POISON, Attr::FALSE)]));
        self.value(NewOp::new(Opcode::Ctlz).operands(&[value]).attrs(attrs), ty)
    }
}
