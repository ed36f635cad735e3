//! The integer subset of the spirv dialect.

use super::types;
use crate::dialect::spirv::{self, Setting};
use crate::ir::{Attr, OpRef, Opcode, Type, TypeData};
use crate::verify::{Check, Verifier, globals};

fn has_setting(op: OpRef<'_>, setting: &Setting) -> Check {
    ensure!(setting.of(op).is_some(), op, "attribute '{0}' failed to satisfy constraint: #spirv.{0}", setting.property);
    Ok(())
}

impl<'m> Verifier<'m> {
    pub(super) fn spirv_op(&mut self, op: OpRef<'m>) -> Check {
        match op.opcode() {
            Opcode::SpirvModule => {
                globals::single_block(op)?;
                has_setting(op, &spirv::ADDRESSING_MODEL)?;
                has_setting(op, &spirv::MEMORY_MODEL)?;
                let mut members = op.blocks().flat_map(|block| op.body().ops(block));
                let stranger = members.find(|member| !member.name().starts_with("spirv."));
                stranger.map_or(Ok(()), |stranger| {
                    fail!(stranger, "is in a 'spirv.module', which can only contain spirv.* ops")
                })
            }
            Opcode::SpirvFunc => {
                self.function_type(op, "function type")?;
                ensure!(self.spirv_results(op).len() <= 1, op, "cannot have more than one result");
                has_setting(op, &spirv::FUNCTION_CONTROL)
            }
            Opcode::SpirvConstant => {
                let (ty, stated) = (op.result_type(), self.cx.attr_type(op.attr("value").unwrap_or(Attr::UNIT)));
                ensure!(stated == Some(ty), op, "result type ({}) does not match value type", self.show(ty));
                ensure!(
                    self.is_spirv_value(ty),
                    op,
                    "result #0 must be a SPIR-V scalar or vector, but got {}",
                    self.show(ty)
                );
                Ok(())
            }
            Opcode::SpirvReturn | Opcode::SpirvReturnValue => self.spirv_return(op),
            Opcode::SpirvShiftLeftLogical | Opcode::SpirvShiftRightLogical | Opcode::SpirvShiftRightArithmetic => {
                let [base, amount] = [0, 1].map(|at| self.cx.with_scalar_type(op.operand_type(at), Type::I1));
                ensure!(base == amount, op, "requires the same shape for all operands and results");
                Ok(())
            }
            Opcode::SpirvBitFieldInsert | Opcode::SpirvBitFieldSExtract | Opcode::SpirvBitFieldUExtract => {
                let are_scalars = types(op, &op.operands()[op.operands().len() - 2..]).all(|ty| self.is_scalar(ty));
                ensure!(are_scalars, op, "requires its offset and its count to be 8/16/32/64-bit integers");
                Ok(())
            }
            _ => Ok(()),
        }
    }

    fn is_scalar(&self, ty: Type) -> bool {
        self.cx.scalar_type(ty) == ty
    }

    fn is_spirv_value(&self, ty: Type) -> bool {
        let has_shape = match self.cx.type_data(ty) {
            TypeData::Vector { shape, .. } => matches!(**shape, [(2 | 3 | 4 | 8 | 16, false)]),
            _ => self.is_scalar(ty),
        };
        let scalar = self.cx.scalar_type(ty);
        has_shape && scalar != Type::INDEX && matches!(self.cx.scalar_width(scalar), Some(1 | 8 | 16 | 32 | 64))
    }

    fn spirv_results(&self, function: OpRef<'m>) -> &'m [Type] {
        match function.type_attr("function_type").map(|ty| self.cx.type_data(ty)) {
            Some(TypeData::Function { results, .. }) => results,
            _ => &[],
        }
    }

    fn spirv_return(&self, op: OpRef<'m>) -> Check {
        let Some(function) = self.function.as_ref().map(|function| function.op) else {
            fail!(op, "must appear in a function-like op's block");
        };
        match (types(op, op.operands()).next(), self.spirv_results(function)) {
            _ if function.opcode() != Opcode::SpirvFunc => Ok(()),
            (None, []) => Ok(()),
            (None, _) => fail!(op, "cannot be used in functions returning value"),
            (Some(_), []) => fail!(op, "returns 1 value but enclosing function requires 0 results"),
            (Some(found), &[expected, ..]) if found == expected => Ok(()),
            (Some(found), &[expected, ..]) => fail!(
                op,
                "return value's type ({}) mismatch with function's result type ({})",
                self.show(found),
                self.show(expected)
            ),
        }
    }
}
