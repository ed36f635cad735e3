//! The syntax that no format can state.

use super::key;
use crate::ir::Type;
use crate::ir::def::Part;
use crate::text::{Directive, Directives, Draft, Fits, Parsed, Parser, Pending, Printer, Syntax};

pub(super) const DIRECTIVES: Directives = Directives(&[
    Directive { name: "async", parse: parse_async, print: print_async },
    Directive { name: "size_type", parse: parse_size_type, print: print_size_type },
    Directive { name: "typed", parse: parse_arguments, print: print_arguments },
]);

/// `async`, which gives the op a token as its result.
fn parse_async(parser: &mut Parser<'_>, op: &mut Draft, _: &[Part]) -> Parsed<()> {
    if parser.eat_word("async") {
        op.state_results("asyncToken", [parser.context().defined_type("!gpu.async.token")]);
    }
    Ok(())
}

fn print_async(printer: &mut Printer<'_>, _: &mut Pending<'_>, _: &[Part]) -> Fits {
    printer.text("async");
    Some(())
}

/// `: i64`, or nothing for `index`.
fn parse_size_type(parser: &mut Parser<'_>, op: &mut Draft, _: &[Part]) -> Parsed<()> {
    op.state_types("gridSizeX", [if parser.eat(b':') { parser.ty()? } else { Type::INDEX }]);
    Ok(())
}

fn print_size_type(printer: &mut Printer<'_>, pending: &mut Pending<'_>, _: &[Part]) -> Fits {
    let ty = pending.op.operand_type(pending.op.operand_range("gridSizeX").start);
    if ty != Type::INDEX {
        printer.text(": ");
        printer.ty(ty);
    }
    Some(())
}

/// `%a : i32, %b : f32`
fn parse_arguments(parser: &mut Parser<'_>, op: &mut Draft, _: &[Part]) -> Parsed<()> {
    if !parser.at_operand() {
        return Ok(());
    }
    parser.separated(|parser| {
        op.state_operands("kernelOperands", [parser.operand()?]);
        parser.expect(b':')?;
        parser.ty().map(|ty| op.state_types("kernelOperands", [ty]))
    })
}

fn print_arguments(printer: &mut Printer<'_>, pending: &mut Pending<'_>, _: &[Part]) -> Fits {
    let op = pending.op;
    printer.separated(op.operand_range("kernelOperands"), |printer, at| printer.typed_operands(op, at..at + 1));
    Some(())
}

pub(super) const BINARY: Syntax = Syntax { parse: parse_binary, print: print_binary };

/// `@name <#gpu.select_object<1>> {attrs} [objects]`
fn parse_binary(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    parser.name_symbol(op)?;
    if parser.peek() == b'<' {
        op.set(key::OFFLOADING_HANDLER, parser.within(b"<>", Parser::attr)?);
    }
    parser.dictionary(op)?;
    parser.attr().map(|objects| op.set(key::OBJECTS, objects))
}

fn print_binary(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    let objects = pending.take(key::OBJECTS)?;
    printer.symbol_name(pending)?;
    if let Some(handler) = pending.take(key::OFFLOADING_HANDLER) {
        printer.text(" ");
        printer.enclosed(b"<>", [handler], Printer::attr);
    }
    printer.dict(pending);
    printer.text(" ");
    printer.attr(objects);
    Some(())
}
