//! Loops and conditionals.

use super::key;
use crate::ir::{Block, OpRef, Opcode, Type};
use crate::text::{Argument, Draft, Fits, Implied, Parsed, Parser, Pending, Printer, Syntax, Uses, have_types};

/// The block of a region, if it has just one and that ends in `terminator`.
pub(super) fn only_block(op: OpRef<'_>, region: usize, terminator: Opcode) -> Option<Block> {
    let body = op.body();
    let block = body.entry_block(op.regions()[region]).filter(|&block| body.next_block(block).is_none())?;
    (body.op(body.last_op(block)?).opcode() == terminator).then_some(block)
}

/// ` -> (i32, f32)`, if the op has results.
pub(super) fn print_arrow_results(printer: &mut Printer<'_>, op: OpRef<'_>) {
    if !op.results().is_empty() {
        printer.text(" -> ");
        printer.enclosed(b"()", op.types_of(op.results()), Printer::ty);
    }
}

pub(super) fn print_spaced_region(printer: &mut Printer<'_>, op: OpRef<'_>, region: usize, implied: Implied) {
    printer.text(" ");
    printer.region(op.body(), op.regions()[region], implied);
}

pub(crate) const FOR: Syntax = Syntax { parse: parse_for, print: print_for };

/// `unsigned %i = %start to %end step %step iter_args(%sum = %zero) -> (f32) : i32 { ops } {attrs}`
fn parse_for(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    parser.unit_keyword(op, "unsigned", key::UNSIGNED_CMP);
    let (mut names, mut uses) = (Uses::from_elem(parser.operand()?, 1), Uses::new());
    parser.expect(b'=')?;
    uses.push(parser.operand()?);
    for keyword in ["to", "step"] {
        parser.expect_word(keyword)?;
        uses.push(parser.operand()?);
    }
    if parser.eat_word("iter_args") {
        parser.assignments(&mut names, &mut uses)?;
        parser.expect_text("->")?;
        op.results = parser.result_types()?;
    }
    if names.len() != op.results.len() + 1 {
        return Err(op.error(op.offset, "mismatch in number of loop-carried values and defined values"));
    }
    let counter = if parser.eat(b':') { parser.ty()? } else { Type::INDEX };
    let types = [&[counter; 3], &op.results[..]].concat();
    parser.resolve_all(&uses, &types, &mut op.operands)?;
    parser.numbered_region(op, 0, &Argument::list(&names, &types[2..]))?;
    parser.optional_dict().map(|dict| op.dict = dict)
}

fn print_for(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    let op = pending.op;
    let (args, counter) = (op.body().block_args(only_block(op, 0, Opcode::ScfYield)?), op.operand_type(0));
    have_types(op, op.operands(), [counter; 3].into_iter().chain(op.types_of(op.results())))?;
    have_types(op, args, op.types_of(&op.operands()[2..]))?;
    printer.unit_keyword(pending, "unsigned", key::UNSIGNED_CMP);
    for (text, &value) in [" ", " = ", " to ", " step "].into_iter().zip(args[..1].iter().chain(op.operands())) {
        printer.text(text);
        printer.value(value);
    }
    if args.len() > 1 {
        printer.word("iter_args");
        printer.assignments(&args[1..], &op.operands()[3..]);
    }
    print_arrow_results(printer, op);
    if counter != Type::INDEX {
        printer.colon_type(counter);
    }
    print_spaced_region(printer, op, 0, Implied::all());
    printer.dict(pending);
    Some(())
}

pub(crate) const IF: Syntax = Syntax { parse: parse_if, print: print_if };

/// `%condition -> (i32) { ops } else { ops } {attrs}`
fn parse_if(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    let condition = parser.operand()?;
    parser.operands_of_type(op, &[condition], Type::I1)?;
    parse_arrow_results(parser, op)?;
    parser.numbered_region(op, 0, &[])?;
    if parser.eat_word("else") {
        parser.numbered_region(op, 1, &[])?;
    } else {
        parser.body.add_region(op.id);
    }
    parser.optional_dict().map(|dict| op.dict = dict)
}

fn print_if(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    let op = pending.op;
    let has_else = op.body().entry_block(op.regions()[1]).is_some();
    have_types(op, op.operands(), [Type::I1])?;
    for region in 0..=usize::from(has_else) {
        have_types(op, op.body().block_args(only_block(op, region, Opcode::ScfYield)?), [])?;
    }
    printer.text(" ");
    printer.operand(op, 0);
    print_arrow_results(printer, op);
    print_spaced_region(printer, op, 0, Implied::all());
    if has_else {
        printer.word("else");
        print_spaced_region(printer, op, 1, Implied::all());
    }
    printer.dict(pending);
    Some(())
}

pub(crate) const WHILE: Syntax = Syntax { parse: parse_while, print: print_while };

/// `(%a = %initial) : (i32) -> i32 { ops } do { ops } attributes {attrs}`
fn parse_while(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    let (mut names, mut uses) = (Uses::new(), Uses::new());
    if parser.peek() == b'(' {
        parser.assignments(&mut names, &mut uses)?;
    }
    parser.expect(b':')?;
    let (start, inputs);
    (start, (inputs, op.results)) = (parser.at, parser.function_type()?);
    if inputs.len() != uses.len() {
        let (expected, found) = (uses.len(), inputs.len());
        let message = format!("expected as many input types as operands (expected {expected} got {found})");
        return Err(op.error(start, &message));
    }
    parser.resolve_all(&uses, &inputs, &mut op.operands)?;
    parser.region(op.id, &Argument::list(&names, &inputs))?;
    parser.expect_word("do")?;
    parser.region(op.id, &[])?;
    parser.keyword_attrs(op)
}

fn print_while(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    let op = pending.op;
    let args = op.body().block_args(only_block(op, 0, Opcode::ScfCondition)?);
    have_types(op, args, op.types_of(op.operands()))?;
    if !args.is_empty() {
        printer.text(" ");
        printer.assignments(args, op.operands());
    }
    printer.text(" : ");
    printer.op_type(op);
    print_spaced_region(printer, op, 0, Implied::ARGUMENTS);
    printer.word("do");
    print_spaced_region(printer, op, 1, Implied::empty());
    printer.keyword_attrs(pending);
    Some(())
}

/// `-> i32` or `-> (i32, f32)`, if there is an arrow.
fn parse_arrow_results(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    if parser.eat_text("->") {
        op.results = parser.result_types()?;
    }
    Ok(())
}

pub(crate) const EXECUTE: Syntax = Syntax { parse: parse_execute, print: print_execute };

/// `-> (i32) no_inline { blocks } {attrs}`
fn parse_execute(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    parse_arrow_results(parser, op)?;
    parser.unit_keyword(op, "no_inline", key::NO_INLINE);
    parser.region(op.id, &[])?;
    parser.optional_dict().map(|dict| op.dict = dict)
}

fn print_execute(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    let op = pending.op;
    have_types(op, op.region_args(0), [])?;
    print_arrow_results(printer, op);
    printer.unit_keyword(pending, "no_inline", key::NO_INLINE);
    print_spaced_region(printer, op, 0, Implied::empty());
    printer.dict(pending);
    Some(())
}

pub(crate) const SWITCH: Syntax = Syntax { parse: parse_switch, print: print_switch };

/// `%index {attrs} -> i32, f32 case 2 { ops } default { ops }`
fn parse_switch(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    let chooser = parser.operand()?;
    parser.operands_of_type(op, &[chooser], Type::INDEX)?;
    op.dict = parser.optional_dict()?;
    if parser.eat_text("->") {
        op.results = parser.types()?;
    }
    let mut cases = Vec::new();
    while parser.eat_word("case") {
        cases.push(parser.integer(64)?);
        parser.numbered_region(op, cases.len(), &[])?;
    }
    op.set(key::CASES, parser.context().dense_array_attr(Type::I64, cases));
    parser.expect_word("default")?;
    parser.numbered_region(op, 0, &[])
}

fn print_switch(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    let op = pending.op;
    let cases = op.context().numbers(pending.take(key::CASES)?);
    have_types(op, op.operands(), [Type::INDEX]).filter(|()| cases.len() + 1 == op.regions().len())?;
    for region in 0..op.regions().len() {
        have_types(op, op.body().block_args(only_block(op, region, Opcode::ScfYield)?), [])?;
    }
    printer.text(" ");
    printer.operand(op, 0);
    printer.dict(pending);
    if !op.results().is_empty() {
        printer.text(" -> ");
        printer.types(op.types_of(op.results()));
    }
    // MLIR supplies no terminator for a case.
    for (&case, region) in cases.iter().zip(1..) {
        printer.new_line();
        printer.text("case ");
        printer.signed(case);
        print_spaced_region(printer, op, region, Implied::empty());
    }
    printer.new_line();
    printer.text("default");
    print_spaced_region(printer, op, 0, Implied::all());
    Some(())
}
