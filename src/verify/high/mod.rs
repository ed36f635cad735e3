//! The rules of the arith, cf, scf, memref and spirv dialects, and of the attributes that say how an argument is used.

mod access;
mod arith;
mod memref;
mod scf;
mod spirv;
mod views;

pub(crate) use access::write_to_readonly;

use super::{Check, Verifier, control};
use crate::dialect::signature::Class;
use crate::ir::{OpRef, Opcode, Str, Type, TypeData, Value};

fn types<'a>(op: OpRef<'a>, values: &'a [Value]) -> impl Iterator<Item = Type> + 'a {
    values.iter().map(move |&value| op.body().value_type(value))
}

impl<'m> Verifier<'m> {
    /// The rules of an op outside the LLVM dialect. The ops in its regions are not checked yet.
    pub(super) fn high_op(&mut self, op: OpRef<'m>) -> Check {
        match (op.opcode(), op.opcode().dialect()) {
            (Opcode::FuncCallIndirect, _) => self.indirect_call(op),
            (Opcode::FuncConstant, _) => self.function_constant(op),
            (Opcode::CfCondBr, _) => control::branch_weights(op),
            (Opcode::CfSwitch, _) => {
                let (ty, is_int) = (op.operand_type(0), |ty| matches!(self.cx.type_data(ty), TypeData::Int(..)));
                ensure!(is_int(ty), op, "operand #0 must be integer, but got {}", self.show(ty));
                control::switch(op)
            }
            (_, "arith") => self.arith_op(op),
            (_, "scf") => self.scf_op(op),
            (_, "memref") => self.memref_op(op),
            (_, "spirv") => self.spirv_op(op),
            _ => Ok(()),
        }
    }

    fn indirect_call(&self, op: OpRef<'m>) -> Check {
        let TypeData::Function { inputs, results } = self.cx.type_data(op.operand_type(0)) else {
            fail!(op, "operand #0 must be function type, but got {}", self.show(op.operand_type(0)));
        };
        for (role, stated, values) in [("input", inputs, &op.operands()[1..]), ("result", results, op.results())] {
            let agree = types(op, values).eq(stated.iter().copied());
            ensure!(agree, op, "failed to verify that callee {role} types match {role} types");
        }
        Ok(())
    }

    fn function_constant(&self, op: OpRef<'m>) -> Check {
        let name = op.symbol_attr("value").unwrap_or(Str::EMPTY);
        let Some(function) = self.lookup(name).filter(|symbol| symbol.op.opcode() == Opcode::FuncFunc) else {
            fail!(op, "reference to undefined function '{}'", self.cx.text(name));
        };
        ensure!(function.callee_type == Some(op.result_type()), op, "reference to function with mismatched type");
        Ok(())
    }

    fn is_signless_int(&self, ty: Type) -> bool {
        self.is(ty, Class::IntOrIndex) && ty != Type::INDEX
    }
}
