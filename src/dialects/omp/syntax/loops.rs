//! Loop nests and canonical loops.

use super::super::clauses::region_arguments;
use super::super::key;
use crate::ir::Type;
use crate::text::{Argument, Draft, Fits, Implied, Parsed, Parser, Pending, Printer, Syntax, have_types};

pub(crate) const LOOP_NEST: Syntax = Syntax { parse: parse_nest, print: print_nest };

/// `(%i) : i32 = (%lower) to (%upper) inclusive step (%step) collapse(1) tiles(4) { ops } {attrs}`
fn parse_nest(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    let cx = parser.context();
    let names = parser.within(b"()", Parser::operands)?;
    parser.expect(b':')?;
    let types = vec![parser.ty()?; names.len()];
    let bounds = |parser: &mut Parser<'_>, op: &mut Draft| {
        let uses = parser.within(b"()", Parser::operands)?;
        parser.resolve_all(&uses, &types, &mut op.operands)
    };
    parser.expect(b'=')?;
    bounds(parser, op)?;
    parser.expect_word("to")?;
    bounds(parser, op)?;
    parser.unit_keyword(op, "inclusive", key::LOOP_INCLUSIVE);
    parser.expect_word("step")?;
    bounds(parser, op)?;
    if parser.eat_word("collapse") {
        op.set(key::COLLAPSE_NUM_LOOPS, cx.int_attr(Type::I64, parser.within(b"()", |parser| parser.integer(64))?));
    }
    if parser.eat_word("tiles") {
        let sizes: Vec<_> = parser.list(b"()", |parser| parser.integer(64))?;
        op.set(key::TILE_SIZES, cx.dense_array_attr(Type::I64, sizes));
    }
    parser.numbered_region(op, 0, &Argument::list(&names, &types))?;
    parser.optional_dict().map(|dict| op.dict = dict)
}

fn print_nest(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    let (op, cx) = (pending.op, pending.op.context());
    let counters = region_arguments(op);
    let ty = op.types_of(counters).next()?;
    have_types(op, counters, counters.iter().map(|_| ty))?;
    have_types(op, op.operands(), std::iter::repeat_n(ty, 3 * counters.len()))?;
    printer.text(" ");
    printer.enclosed(b"()", counters.iter().copied(), Printer::value);
    printer.colon_type(ty);
    for (text, range) in [" = ", " to ", " step "].into_iter().zip(op.operand_ranges()) {
        if text == " step " {
            printer.unit_keyword(pending, "inclusive", key::LOOP_INCLUSIVE);
        }
        printer.text(text);
        printer.enclosed_operands(b"()", op, range);
    }
    if let Some(count) = pending.take_as(key::COLLAPSE_NUM_LOOPS, |count| cx.as_i64(count)) {
        printer.word("collapse");
        printer.enclosed(b"()", [count], Printer::signed);
    }
    if let Some(sizes) = pending.take_as(key::TILE_SIZES, |sizes| Some(cx.numbers(sizes)).filter(|it| !it.is_empty())) {
        printer.word("tiles");
        printer.enclosed(b"()", sizes.iter().copied(), Printer::signed);
    }
    printer.text(" ");
    printer.numbered_region(op, 0, Implied::ARGUMENTS);
    printer.dict(pending);
    Some(())
}

pub(crate) const CANONICAL_LOOP: Syntax = Syntax { parse: parse_canonical, print: print_canonical };

/// `(%handle) %i : i32 in range(%count) { ops } {attrs}`
fn parse_canonical(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    if parser.peek() == b'(' {
        op.state_operands("cli", [parser.within(b"()", Parser::operand)?]);
    }
    let counter = parser.argument()?;
    parser.expect_word("in")?;
    parser.expect_word("range")?;
    op.state_operands("tripCount", [parser.within(b"()", Parser::operand)?]);
    op.state_types("tripCount", [counter.ty]);
    parser.resolve_groups(op)?;
    parser.numbered_region(op, 0, &[counter])?;
    parser.optional_dict().map(|dict| op.dict = dict)
}

fn print_canonical(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    let op = pending.op;
    have_types(op, region_arguments(op), [op.operand_type(0)])?;
    if !op.group("cli").is_empty() {
        printer.enclosed_operands(b"()", op, op.operand_range("cli"));
    }
    printer.text(" ");
    printer.value(region_arguments(op)[0]);
    printer.colon_type(op.operand_type(0));
    printer.text(" in range");
    printer.enclosed_operands(b"()", op, op.operand_range("tripCount"));
    printer.text(" ");
    printer.numbered_region(op, 0, Implied::ARGUMENTS);
    printer.dict(pending);
    Some(())
}
