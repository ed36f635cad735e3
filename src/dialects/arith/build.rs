//! Emitting arith ops from a lowering hook. [`Rewriter::op`] makes the binary ones.

use super::key;
use crate::convert::Rewriter;
use crate::dialects::llvm::Predicate;
use crate::ir::{AttrData, FloatKind, Int, NewOp, Opcode, Type, Value};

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

    /// The float of type `ty` that is nearest to a number, or a vector of those, as ops of arith.
    pub fn arith_float(&mut self, ty: Type, number: f64) -> Value {
        let cx = self.cx;
        let kind = cx.float_kind(cx.scalar_type(ty)).expect("the type is a float's");
        let (scalar, bits) = match kind {
            FloatKind::F32 => (Type::F32, Int::new(32, (number as f32).to_bits().into())),
            _ => (Type::F64, Int::from_words(64, &[number.to_bits()])),
        };
        let stated = cx.with_scalar_type(ty, scalar);
        let value = match stated == scalar {
            true => AttrData::Float(bits, scalar),
            false => AttrData::Dense(stated, bits.bytes().collect()),
        };
        let attrs = cx.dict_attr([(key::VALUE, cx.attr(value))]);
        let constant = self.value(NewOp::new(Opcode::ArithConstant).attrs(attrs), stated);
        self.scaffold(constant);
        match kind.width() {
            _ if stated == ty => constant,
            ..64 => self.cast(Opcode::ArithTruncF, constant, ty),
            _ => self.cast(Opcode::ArithExtF, constant, ty),
        }
    }

    /// The value that a reduction by `opcode` starts from.
    pub(crate) fn arith_identity(&mut self, opcode: Opcode, ty: Type) -> Value {
        match opcode {
            Opcode::ArithAddF => self.arith_float(ty, 0.0),
            Opcode::ArithMulF => self.arith_float(ty, 1.0),
            Opcode::ArithMaximumF => self.arith_float(ty, f64::NEG_INFINITY),
            Opcode::ArithMinimumF => self.arith_float(ty, f64::INFINITY),
            Opcode::ArithMaxNumF | Opcode::ArithMinNumF => self.arith_float(ty, f64::NAN),
            Opcode::ArithMulI => self.arith_int(ty, 1),
            Opcode::ArithAndI | Opcode::ArithMinUI => self.arith_int(ty, -1),
            Opcode::ArithMinSI | Opcode::ArithMaxSI => {
                // Computed, since the width of `index` is not fixed yet.
                let (ones, two) = (self.arith_int(ty, -1), self.arith_int(ty, 2));
                let greatest = if self.width(ty) == 1 { two } else { self.op(Opcode::ArithDivUI, ones, two) };
                if opcode == Opcode::ArithMinSI { greatest } else { self.op(Opcode::ArithXOrI, greatest, ones) }
            }
            _ => self.arith_int(ty, 0),
        }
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
