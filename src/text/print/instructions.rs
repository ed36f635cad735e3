//! The instructions, other than calls, whose syntax no format string can state.

use super::Printer;
use super::op::{Fits, Pending};
use crate::dialect::DYNAMIC_INDEX;
use crate::ir::{AttrData, Int, TypeData};

impl Printer<'_> {
    /// `inbounds %base[%i, 1] {attrs} : (ptr, i64) -> ptr, element`
    pub(super) fn gep(&mut self, pending: &mut Pending<'_>) -> Fits {
        let (op, element) = (pending.op, pending.take_type("elem_type")?);
        // MLIR's syntax needs at least one index.
        let indices = Some(self.cx.numbers(pending.take("rawConstantIndices")?)).filter(|it| !it.is_empty())?;
        if 1 + indices.iter().filter(|&&index| index == DYNAMIC_INDEX).count() != op.operands().len() {
            return None;
        }
        self.flags(pending);
        self.text(" ");
        self.operand(op, 0);
        let mut operand = 0;
        self.enclosed(b"[]", indices, |printer, &index| {
            operand += usize::from(index == DYNAMIC_INDEX);
            if index == DYNAMIC_INDEX { printer.operand(op, operand) } else { printer.signed(index) }
        });
        self.attrs_and_colon(pending);
        self.op_type(op);
        self.text(", ");
        self.ty(element);
        Some(())
    }

    /// ` {attrs} : `
    pub(super) fn attrs_and_colon(&mut self, pending: &mut Pending<'_>) {
        self.dict(pending);
        self.text(" : ");
    }

    /// `inalloca %count x element {attrs} : (i32) -> ptr`
    pub(super) fn alloca(&mut self, pending: &mut Pending<'_>) -> Fits {
        self.unit_keyword(pending, "inalloca", "inalloca");
        self.text(" ");
        self.operand(pending.op, 0);
        self.text(" x ");
        self.ty(pending.take_type("elem_type")?);
        self.attrs_and_colon(pending);
        self.op_type(pending.op);
        Some(())
    }

    /// The values of a switch's cases, which MLIR's syntax can state only if they fit in 64 bits.
    pub(super) fn case_values(&self, pending: &mut Pending<'_>) -> Option<Vec<i64>> {
        let (cx, ty, count) = (self.cx, pending.op.operand_type(0), pending.op.edges().len() - 1);
        let width = cx.int_width(ty).filter(|&width| width > 0)?;
        match pending.take("case_values").map(|values| cx.attr_data(values)) {
            None if count == 0 => Some(Vec::new()),
            Some(AttrData::Dense(vector, bytes)) if *vector == cx.vector_type(count as u64, ty) => {
                let values = bytes.chunks(width.div_ceil(8) as usize).cycle().take(count);
                values.map(|bytes| Int::from_bytes(width, bytes).to_i64()).collect()
            }
            _ => None,
        }
    }

    /// `%value : i32, ^default [1: ^one, 2: ^two(%x : i32)] {attrs}`, with a line for each case.
    pub(super) fn switch(&mut self, pending: &mut Pending<'_>) -> Fits {
        let (op, values) = (pending.op, self.case_values(pending)?);
        // The text has line breaks, whose indentation is no part of a template's key.
        self.templates.stop_recording();
        self.text(" ");
        self.typed_operands(op, 0..1);
        self.text(", ");
        self.successor(op, 0);
        self.text(" [");
        self.cases(pending, &values)
    }

    /// The cases of a switch, its closing bracket and its attributes.
    pub(super) fn cases(&mut self, pending: &mut Pending<'_>, values: &[i64]) -> Fits {
        let op = pending.op;
        for (&value, index) in values.iter().zip(1..) {
            self.text(if index > 1 { "," } else { "" });
            self.line_at(self.depth + 1);
            self.signed(value);
            self.text(": ");
            self.successor(op, index);
        }
        self.new_line();
        self.text("]");
        self.dict(pending);
        Some(())
    }

    /// `%address : ptr, [^a, ^b(%x : i32)] {attrs}`
    pub(super) fn indirect_branch(&mut self, pending: &mut Pending<'_>) -> Fits {
        let op = pending.op;
        self.text(" ");
        self.typed_operands(op, 0..1);
        self.text(", ");
        self.enclosed(b"[]", 0..op.edges().len(), |printer, index| printer.successor(op, index));
        self.dict(pending);
        Some(())
    }

    /// `cleanup (catch %a : ptr) (filter %b : array) : type`
    pub(super) fn landing_pad(&mut self, pending: &mut Pending<'_>) -> Fits {
        let op = pending.op;
        self.unit_keyword(pending, "cleanup", "cleanup");
        for index in 0..op.operands().len() {
            let is_filter = matches!(self.cx.type_data(op.operand_type(index)), TypeData::Array { .. });
            self.text(if is_filter { " (filter " } else { " (catch " });
            self.typed_operands(op, index..index + 1);
            self.text(")");
        }
        self.attrs_and_colon(pending);
        self.ty(op.result_type());
        Some(())
    }

    /// `{attrs} 7 : i32`
    pub(super) fn arith_constant(&mut self, pending: &mut Pending<'_>) -> Fits {
        let value =
            pending.take("value").filter(|&value| self.cx.attr_type(value) == Some(pending.op.result_type()))?;
        self.dict(pending);
        self.text(" ");
        self.attr(value);
        Some(())
    }
}
