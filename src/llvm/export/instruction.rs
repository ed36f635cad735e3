//! Instructions other than phis. Calls have a file of their own.

use smallvec::SmallVec;

use super::form::Form;
use super::function::FunctionExporter;
use super::{Exporter, Made};
use crate::dialects::llvm::key;
use crate::ir::{AttrData, Int, OpRef, Opcode, Type};
use crate::llvm::sys::{self, Marks, Parts, Slice};
use crate::llvm::tables::instruction_of;

pub(super) type Operands<'c> = SmallVec<[sys::Value<'c>; 8]>;

impl<'c> Exporter<'c> {
    /// Turns the values of an op's operands into the operands of LLVM's instruction or constant expression.
    #[inline]
    pub(super) fn llvm_operands(
        &mut self,
        op: OpRef<'_>,
        form: &Form<'c>,
        mut values: Operands<'c>,
    ) -> Made<Operands<'c>> {
        match op.opcode() {
            Opcode::Gep | Opcode::RtGep => self.add_static_indices(op, form, &mut values)?,
            Opcode::Switch => self.add_cases(op, &mut values)?,
            _ => {}
        }
        Ok(values)
    }

    fn add_static_indices(&mut self, op: OpRef<'_>, form: &Form<'c>, values: &mut Operands<'c>) -> Made<()> {
        for (position, &index) in form.indices.iter().enumerate() {
            let Some(mut index) = index else { continue };
            let is_listed = |&listed| self.cx.as_u64(listed) == Some(position as u64);
            if form.has_splat_indices && op.items_attr(key::RT_SPLAT_INDICES).iter().any(is_listed) {
                index = self.ty(self.cx.with_scalar_type(op.result_type(), Type::I32))?.splat(index).unwrap_or(index);
            }
            if position >= values.len() {
                return Err("it has fewer operands than dynamic indices".into());
            }
            values.insert(position + 1, index);
        }
        Ok(())
    }

    fn add_cases(&mut self, op: OpRef<'_>, values: &mut Operands<'c>) -> Made<()> {
        let cx = self.cx;
        let Some(AttrData::Dense(list, bytes)) = op.attr(key::CASE_VALUES).map(|cases| cx.attr_data(cases)) else {
            return Ok(());
        };
        let stated = cx.scalar_type(*list);
        let width = cx.int_width(stated).unwrap_or(0).max(1);
        for case in bytes.chunks(width.div_ceil(8) as usize).cycle().take(op.edges().len() - 1) {
            values.push(self.number(&Int::from_bytes(width, case), stated, op.operand_type(0))?);
        }
        Ok(())
    }
}

impl<'c> FunctionExporter<'_, 'c> {
    pub(super) fn instruction(&mut self, block: sys::Block<'c>, op: OpRef<'_>) -> Made<sys::Value<'c>> {
        let (form, kind) = (self.exporter.form(op)?, instruction_of(op.opcode()));
        let mut parts = form.parts(self.exporter.ty(op.result_type())?, op.flags());
        let mut location = self.exporter.location(op.loc())?;
        let operands = match kind {
            Opcode::Call | Opcode::Invoke | Opcode::CallBr => {
                if location.is_none() && form.call.needs_location {
                    location = self.unknown_location()?;
                }
                self.call_operands(op, &form.call, &mut parts.details)?
            }
            Opcode::CatchPad | Opcode::CleanupPad => {
                let mut operands = self.arguments(op.operands(), &form.call)?;
                operands.rotate_left(1);
                operands
            }
            Opcode::LandingPad => op.operands().iter().map(|&clause| self.constant(clause)).collect::<Made<_>>()?,
            _ => {
                let values = self.values(op.operands())?;
                self.exporter.llvm_operands(op, &form, values)?
            }
        };
        let successors = if op.edges().is_empty() { SmallVec::new() } else { self.successors(op, &form)? };
        let parts = Parts { operands: Slice::new(&operands), successors: Slice::new(&successors), ..parts };
        let instruction = self.exporter.target.append(block, &parts, location);
        let instruction = instruction.ok_or("LLVM has no such instruction for these operands and this type")?;

        // MLIR gives `llvm.coro.end` a result of no type.
        if let Some(result) = op.result().filter(|_| op.result_type() != Type::VOID) {
            self.define(result, instruction);
        }
        if !form.attachments.is_empty() {
            self.exporter.attach_at(instruction, &form.attachments, op.loc())?;
        }
        Ok(instruction)
    }

    fn successors(&self, op: OpRef<'_>, form: &Form<'c>) -> Made<SmallVec<[sys::Block<'c>; 2]>> {
        let mut successors = SmallVec::new();
        for &edge in op.edges() {
            successors.push(self.route(edge)?.block);
        }
        // LLVM lists a catchswitch's unwind target first, and the dialect last.
        if instruction_of(op.opcode()) == Opcode::CatchSwitch && form.details.marks.contains(Marks::UNWINDS) {
            successors.rotate_right(1);
        }
        Ok(successors)
    }

    /// The value of `rt.metadata`.
    pub(super) fn local_metadata(&mut self, op: OpRef<'_>) -> Made<sys::Value<'c>> {
        let (context, values) = (self.exporter.context, self.values(op.operands())?);
        let metadata = match (op.has_attr(key::ARG_LIST), &values[..]) {
            (true, _) => context.arg_list(Slice::new(&values)),
            (false, [value]) => Some(value.as_metadata()),
            _ => None,
        };
        Ok(context.wrap(metadata.ok_or("it needs one value, or values and 'arg_list'")?))
    }
}
