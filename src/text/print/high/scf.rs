//! Loops and conditionals.

use super::have_types;
use crate::ir::{Block, OpRef, Opcode, Type, Value};
use crate::text::print::Printer;
use crate::text::print::op::{Fits, Pending};
use crate::text::print::regions::Implied;

/// The block of a region, if it has just one and that ends in `terminator`.
fn only_block(op: OpRef<'_>, region: usize, terminator: Opcode) -> Option<Block> {
    let body = op.body();
    let block = body.entry_block(op.regions()[region]).filter(|&block| body.next_block(block).is_none())?;
    (body.op(body.last_op(block)?).opcode() == terminator).then_some(block)
}

fn types<'a>(op: OpRef<'a>, values: &'a [Value]) -> impl Iterator<Item = Type> + 'a {
    values.iter().map(move |&value| op.body().value_type(value))
}

impl Printer<'_> {
    /// `(%name = %initial, …)`
    fn assignments(&mut self, names: &[Value], initial: &[Value]) {
        self.enclosed(b"()", names.iter().zip(initial), |printer, (&name, &initial)| {
            printer.value(name);
            printer.text(" = ");
            printer.value(initial);
        });
    }

    /// ` -> (i32, f32)`, if the op has results.
    fn arrow_results(&mut self, op: OpRef<'_>) {
        if !op.results().is_empty() {
            self.text(" -> ");
            self.enclosed(b"()", types(op, op.results()), Self::ty);
        }
    }

    fn spaced_region(&mut self, op: OpRef<'_>, region: usize, implied: Implied) {
        self.text(" ");
        self.region(op.body(), op.regions()[region], implied);
    }

    /// `unsigned %i = %start to %end step %step iter_args(%sum = %zero) -> (f32) : i32 { ops } {attrs}`
    pub(super) fn scf_for(&mut self, pending: &mut Pending<'_>) -> Fits {
        let op = pending.op;
        let (args, counter) = (op.body().block_args(only_block(op, 0, Opcode::ScfYield)?), op.operand_type(0));
        have_types(op, op.operands(), [counter; 3].into_iter().chain(types(op, op.results())))?;
        have_types(op, args, types(op, &op.operands()[2..]))?;
        self.unit_keyword(pending, "unsigned", "unsignedCmp");
        for (text, &value) in [" ", " = ", " to ", " step "].into_iter().zip(args[..1].iter().chain(op.operands())) {
            self.text(text);
            self.value(value);
        }
        if args.len() > 1 {
            self.word("iter_args");
            self.assignments(&args[1..], &op.operands()[3..]);
        }
        self.arrow_results(op);
        if counter != Type::INDEX {
            self.colon_type(counter);
        }
        self.spaced_region(op, 0, Implied::all());
        self.dict(pending);
        Some(())
    }

    /// `%condition -> (i32) { ops } else { ops } {attrs}`
    pub(super) fn scf_if(&mut self, pending: &mut Pending<'_>) -> Fits {
        let op = pending.op;
        let has_else = op.body().entry_block(op.regions()[1]).is_some();
        have_types(op, op.operands(), [Type::I1])?;
        for region in 0..=usize::from(has_else) {
            have_types(op, op.body().block_args(only_block(op, region, Opcode::ScfYield)?), [])?;
        }
        self.text(" ");
        self.operand(op, 0);
        self.arrow_results(op);
        self.spaced_region(op, 0, Implied::all());
        if has_else {
            self.word("else");
            self.spaced_region(op, 1, Implied::all());
        }
        self.dict(pending);
        Some(())
    }

    /// `(%a = %initial) : (i32) -> i32 { ops } do { ops } attributes {attrs}`
    pub(super) fn scf_while(&mut self, pending: &mut Pending<'_>) -> Fits {
        let op = pending.op;
        let args = op.body().block_args(only_block(op, 0, Opcode::ScfCondition)?);
        have_types(op, args, types(op, op.operands()))?;
        if !args.is_empty() {
            self.text(" ");
            self.assignments(args, op.operands());
        }
        self.text(" : ");
        self.op_type(op);
        self.spaced_region(op, 0, Implied::ARGUMENTS);
        self.word("do");
        self.spaced_region(op, 1, Implied::empty());
        self.keyword_attrs(pending);
        Some(())
    }

    /// `(%condition) {attrs} %a, %b : i32, f32`
    pub(super) fn scf_condition(&mut self, pending: &mut Pending<'_>) -> Fits {
        let op = pending.op;
        have_types(op, &op.operands()[..1], [Type::I1])?;
        self.enclosed(b"()", [0], |printer, index| printer.operand(op, index));
        self.dict(pending);
        self.text(if op.operands().len() > 1 { " " } else { "" });
        self.typed_operands(op, 1..op.operands().len());
        Some(())
    }
}
