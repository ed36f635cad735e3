//! The ops of the higher dialects whose syntax no format string can state.

mod memref;
mod scf;
mod spirv;

use super::Printer;
use super::op::{Fits, Pending};
use crate::ir::{OpRef, Opcode, Type, TypeData, Value};

/// Goes on only if the parser would infer these types for these values.
fn have_types(op: OpRef<'_>, values: &[Value], types: impl IntoIterator<Item = Type>) -> Fits {
    values.iter().map(|&value| op.body().value_type(value)).eq(types).then_some(())
}

impl Printer<'_> {
    pub(super) fn high_op(&mut self, pending: &mut Pending<'_>) -> Fits {
        match pending.op.opcode() {
            Opcode::FuncCallIndirect => self.indirect_call(pending),
            Opcode::ArithSelect => self.arith_select(pending),
            Opcode::CfSwitch => self.cf_switch(pending),
            Opcode::ScfFor => self.scf_for(pending),
            Opcode::ScfIf => self.scf_if(pending),
            Opcode::ScfWhile => self.scf_while(pending),
            Opcode::ScfCondition => self.scf_condition(pending),
            Opcode::MemRefAlloc | Opcode::MemRefAlloca => self.memref_allocation(pending),
            Opcode::MemRefLoad | Opcode::MemRefStore => self.memref_access(pending),
            Opcode::MemRefSubView | Opcode::MemRefReinterpretCast => self.memref_view(pending),
            Opcode::MemRefGlobal => self.memref_global(pending),
            Opcode::SpirvModule => self.spirv_module(pending),
            Opcode::SpirvFunc => self.spirv_function(pending),
            Opcode::SpirvConstant => self.spirv_constant(pending),
            _ => None,
        }
    }

    /// `%callee(%a, %b) {attrs} : (i32, i32) -> i1`
    fn indirect_call(&mut self, pending: &mut Pending<'_>) -> Fits {
        let op = pending.op;
        let TypeData::Function { inputs, results } = self.cx.type_data(op.operand_type(0)) else { return None };
        have_types(op, &op.operands()[1..], inputs.iter().copied())?;
        have_types(op, op.results(), results.iter().copied())?;
        self.text(" ");
        self.operand(op, 0);
        self.enclosed(b"()", 1..op.operands().len(), |printer, index| printer.operand(op, index));
        self.attrs_and_colon(pending);
        self.ty(op.operand_type(0));
        Some(())
    }

    /// `%condition, %a, %b {attrs} : vector<2xi1>, vector<2xi32>`, without the first type if that is `i1`.
    fn arith_select(&mut self, pending: &mut Pending<'_>) -> Fits {
        let op = pending.op;
        have_types(op, &op.operands()[1..], [op.result_type(); 2])?;
        self.text(" ");
        self.operands(op, 0..3);
        self.attrs_and_colon(pending);
        self.operand_types(op, usize::from(op.operand_type(0) == Type::I1)..2);
        Some(())
    }

    /// `%value : i32, [default: ^other, 1: ^one(%x : i32)] {attrs}`, with a line for each case.
    fn cf_switch(&mut self, pending: &mut Pending<'_>) -> Fits {
        let (op, values) = (pending.op, self.case_values(pending)?);
        self.templates.stop_recording();
        self.text(" ");
        self.typed_operands(op, 0..1);
        self.text(", [");
        self.line_at(self.depth + 1);
        self.text("default: ");
        self.successor(op, 0);
        self.text(if values.is_empty() { "" } else { "," });
        self.cases(pending, &values)
    }
}
