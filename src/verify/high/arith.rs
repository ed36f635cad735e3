//! The casts and the select of the arith dialect. The table states the rules of its other ops.

use crate::ir::{OpRef, Opcode, Type, TypeData};
use crate::verify::{Check, Verifier};

impl<'m> Verifier<'m> {
    pub(super) fn arith_op(&self, op: OpRef<'m>) -> Check {
        match op.opcode() {
            Opcode::ArithSelect => {
                let (found, expected) = (op.operand_type(0), self.cx.with_scalar_type(op.result_type(), Type::I1));
                ensure!(
                    found == Type::I1 || found == expected,
                    op,
                    "expected condition type to have the same shape as the result type, expected {}, but got {}",
                    self.show(expected),
                    self.show(found)
                );
                Ok(())
            }
            Opcode::ArithScalingExtF | Opcode::ArithScalingTruncF => {
                let has_shape = self.same_shape(op.operand_type(1), op.result_type());
                ensure!(has_shape, op, "requires the same shape for all operands and results");
                self.arith_cast(op)
            }
            opcode if opcode.is_arith_cast() => self.arith_cast(op),
            _ => Ok(()),
        }
    }

    /// Whether two types differ at most in their scalars.
    fn same_shape(&self, a: Type, b: Type) -> bool {
        match (self.cx.type_data(a), self.cx.type_data(b)) {
            (TypeData::MemRef { shape: a, .. }, TypeData::MemRef { shape: b, .. }) => a == b,
            (TypeData::MemRef { .. }, _) | (_, TypeData::MemRef { .. }) => false,
            _ => self.cx.with_scalar_type(a, Type::I1) == self.cx.with_scalar_type(b, Type::I1),
        }
    }

    fn arith_cast(&self, op: OpRef<'m>) -> Check {
        let (from, to) = (op.operand_type(0), op.result_type());
        ensure!(self.same_shape(from, to), op, "requires the same shape for all operands and results");
        let [old, new] = [from, to].map(|ty| self.cx.element_type(ty));
        let [old_width, new_width] = [old, new].map(|ty| self.cx.scalar_width(ty));
        let has_bits = |ty| self.is_signless_int(ty) || self.cx.float_kind(ty).is_some();
        let is_compatible = match op.opcode() {
            Opcode::ArithExtSI | Opcode::ArithExtUI | Opcode::ArithExtF | Opcode::ArithScalingExtF => {
                old_width < new_width
            }
            Opcode::ArithTruncI | Opcode::ArithTruncF | Opcode::ArithScalingTruncF => old_width > new_width,
            Opcode::ArithIndexCast | Opcode::ArithIndexCastUI => {
                old == Type::INDEX && self.is_signless_int(new) || new == Type::INDEX && self.is_signless_int(old)
            }
            Opcode::ArithBitcast => has_bits(old) && has_bits(new) && old_width == new_width,
            _ => true,
        };
        self.cast_compatible(op, is_compatible)
    }

    pub(super) fn cast_compatible(&self, op: OpRef<'m>, is_compatible: bool) -> Check {
        let (from, to) = (op.operand_type(0), op.result_type());
        ensure!(
            is_compatible,
            op,
            "operand type {} and result type {} are cast incompatible",
            self.show(from),
            self.show(to)
        );
        Ok(())
    }
}
