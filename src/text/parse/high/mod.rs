//! The ops of the higher dialects whose syntax no format string can state.

mod memref;
mod scf;
mod spirv;

use smallvec::SmallVec;

use super::op::Draft;
use super::regions::Use;
use super::{Parsed, Parser};
use crate::ir::{Opcode, Signedness, Type, TypeData};

impl<'a> Parser<'a> {
    pub(super) fn high_op(&mut self, op: &mut Draft) -> Parsed<()> {
        match op.opcode {
            Opcode::FuncCallIndirect => self.indirect_call(op),
            Opcode::ArithSelect => self.arith_select(op),
            Opcode::CfSwitch => self.cf_switch(op),
            Opcode::ScfFor => self.scf_for(op),
            Opcode::ScfIf => self.scf_if(op),
            Opcode::ScfWhile => self.scf_while(op),
            Opcode::ScfCondition => self.scf_condition(op),
            Opcode::MemRefAlloc | Opcode::MemRefAlloca => self.memref_allocation(op),
            Opcode::MemRefLoad | Opcode::MemRefStore => self.memref_access(op),
            Opcode::MemRefSubView | Opcode::MemRefReinterpretCast => self.memref_view(op),
            Opcode::MemRefGlobal => self.memref_global(op),
            Opcode::SpirvModule => self.spirv_module(op),
            Opcode::SpirvFunc => self.spirv_function(op),
            Opcode::SpirvConstant => self.spirv_constant(op),
            _ => Err(op.error(op.offset, "has no custom assembly form")),
        }
    }

    /// Adds operands that all have one type.
    fn operands_of_type(&mut self, op: &mut Draft, uses: &[Use<'a>], ty: Type) -> Parsed<()> {
        uses.iter().try_for_each(|&operand| self.resolve(operand, ty).map(|value| op.operands.push(value)))
    }

    /// `%callee(%a, %b) {attrs} : (i32, i32) -> i1`
    fn indirect_call(&mut self, op: &mut Draft) -> Parsed<()> {
        let (callee, args) = (self.operand()?, self.within(b"()", Self::operands)?);
        self.attrs_and_colon(op)?;
        let inputs;
        (inputs, op.results) = self.function_type()?;
        let ty = self.cx.ty(TypeData::Function { inputs: inputs[..].into(), results: op.results[..].into() });
        self.operands_of_type(op, &[callee], ty)?;
        self.resolve_all(&args, &inputs, &mut op.operands)
    }

    /// `%condition, %a, %b {attrs} : vector<2xi1>, vector<2xi32>`, without the first type if that is `i1`.
    fn arith_select(&mut self, op: &mut Draft) -> Parsed<()> {
        let uses = self.operands()?;
        if uses.len() != 3 {
            return Err(op.error(op.offset, "expected 3 operands"));
        }
        self.attrs_and_colon(op)?;
        let first = self.ty()?;
        let (condition, ty) = if self.eat(b',') { (first, self.ty()?) } else { (Type::I1, first) };
        op.results.push(ty);
        self.resolve_all(&uses, &[condition, ty, ty], &mut op.operands)
    }

    /// `%value : i32, [default: ^other, 1: ^one(%x : i32)] {attrs}`
    fn cf_switch(&mut self, op: &mut Draft) -> Parsed<()> {
        let (start, ty) = (self.at, self.typed_operand(op)?);
        let width = self.cx.int_width(ty).ok_or_else(|| self.wrong_type(start, "builtin.integer", ty))?;
        self.expect(b',')?;
        self.expect(b'[')?;
        self.expect_word("default")?;
        self.expect(b':')?;
        self.successor(op)?;
        let (mut count, mut bytes) = (0, SmallVec::<[u8; 64]>::new());
        while self.eat(b',') {
            if !self.at_number() {
                return Err(op.error(self.at, "expected integer value"));
            }
            bytes.extend(self.literal()?.to_int(width, Signedness::Signless)?.bytes());
            count += 1;
            self.expect(b':')?;
            self.successor(op)?;
        }
        self.expect(b']')?;
        if count > 0 {
            let size = width.div_ceil(8) as usize;
            op.set("case_values", self.cx.dense_attr(self.cx.vector_type(count, ty), size, &bytes));
        }
        self.optional_dict().map(|dict| op.dict = dict)
    }
}
