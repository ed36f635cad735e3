//! Loops and conditionals.

use crate::dialect::Traits;
use crate::ir::{Loc, NewOp, Opcode, Type};
use crate::text::parse::locations::Trailing;
use crate::text::parse::op::Draft;
use crate::text::parse::regions::{Argument, Use, Uses};
use crate::text::parse::{Parsed, Parser};

fn arguments<'a>(names: &[Use<'a>], types: &[Type]) -> Vec<Argument<'a>> {
    names.iter().zip(types).map(|(&name, &ty)| Argument { name, ty, loc: Trailing::Known(Loc::NONE) }).collect()
}

impl<'a> Parser<'a> {
    /// `(%name = %initial, …)`
    fn assignments(&mut self, names: &mut Uses<'a>, initial: &mut Uses<'a>) -> Parsed<()> {
        self.enclosed(b"()", |parser| {
            names.push(parser.operand()?);
            parser.expect(b'=')?;
            parser.operand().map(|value| initial.push(value))
        })
    }

    /// A region whose `scf.yield` may be left out.
    fn yielding_region(&mut self, op: &Draft, arguments: &[Argument<'a>]) -> Parsed<()> {
        let region = self.region(op.id, arguments)?;
        let last = self.body.blocks(region).last();
        let block = last.unwrap_or_else(|| self.body.append_block(region));
        if !self.body.last_op(block).is_some_and(|last| self.body.op(last).is(Traits::TERMINATOR)) {
            self.body.append_op(block, NewOp::new(Opcode::ScfYield).offset(Some(op.offset as u32)));
        }
        Ok(())
    }

    /// `unsigned %i = %start to %end step %step iter_args(%sum = %zero) -> (f32) : i32 { ops } {attrs}`
    pub(super) fn scf_for(&mut self, op: &mut Draft) -> Parsed<()> {
        self.unit_keyword(op, "unsigned", "unsignedCmp");
        let (mut names, mut uses) = (Uses::from_elem(self.operand()?, 1), Uses::new());
        self.expect(b'=')?;
        uses.push(self.operand()?);
        for keyword in ["to", "step"] {
            self.expect_word(keyword)?;
            uses.push(self.operand()?);
        }
        if self.eat_word("iter_args") {
            self.assignments(&mut names, &mut uses)?;
            self.expect_text("->")?;
            op.results = self.result_types()?;
        }
        if names.len() != op.results.len() + 1 {
            return Err(op.error(op.offset, "mismatch in number of loop-carried values and defined values"));
        }
        let counter = if self.eat(b':') { self.ty()? } else { Type::INDEX };
        let types = [&[counter; 3], &op.results[..]].concat();
        self.resolve_all(&uses, &types, &mut op.operands)?;
        self.yielding_region(op, &arguments(&names, &types[2..]))?;
        self.optional_dict().map(|dict| op.dict = dict)
    }

    /// `%condition -> (i32) { ops } else { ops } {attrs}`
    pub(super) fn scf_if(&mut self, op: &mut Draft) -> Parsed<()> {
        let condition = self.operand()?;
        self.operands_of_type(op, &[condition], Type::I1)?;
        if self.eat_text("->") {
            op.results = self.result_types()?;
        }
        self.yielding_region(op, &[])?;
        if self.eat_word("else") {
            self.yielding_region(op, &[])?;
        } else {
            self.body.add_region(op.id);
        }
        self.optional_dict().map(|dict| op.dict = dict)
    }

    /// `(%a = %initial) : (i32) -> i32 { ops } do { ops } attributes {attrs}`
    pub(super) fn scf_while(&mut self, op: &mut Draft) -> Parsed<()> {
        let (mut names, mut uses) = (Uses::new(), Uses::new());
        if self.peek() == b'(' {
            self.assignments(&mut names, &mut uses)?;
        }
        self.expect(b':')?;
        let (start, inputs);
        (start, (inputs, op.results)) = (self.at, self.function_type()?);
        if inputs.len() != uses.len() {
            let (expected, found) = (uses.len(), inputs.len());
            let message = format!("expected as many input types as operands (expected {expected} got {found})");
            return Err(op.error(start, &message));
        }
        self.resolve_all(&uses, &inputs, &mut op.operands)?;
        self.region(op.id, &arguments(&names, &inputs))?;
        self.expect_word("do")?;
        self.region(op.id, &[])?;
        self.keyword_attrs(op)
    }

    /// `(%condition) {attrs} %a, %b : i32, f32`
    pub(super) fn scf_condition(&mut self, op: &mut Draft) -> Parsed<()> {
        let condition = self.within(b"()", Self::operand)?;
        self.operands_of_type(op, &[condition], Type::I1)?;
        op.dict = self.optional_dict()?;
        self.typed_operands(&mut op.operands)
    }
}
