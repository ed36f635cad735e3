//! `#llvm.constant_range` and `#llvm.di_expression`.

use crate::dialects::llvm::key;
use crate::ir::AttrName;
use crate::ir::def::shape::Holds;
use crate::ir::metadata::dwarf;
use crate::ir::{Attr, AttrData, Entries, Str};
use crate::text::{Parsed, Parser, Printer, ShapeSyntax};

pub(crate) const RANGE: ShapeSyntax =
    ShapeSyntax { parse: |parser| parser.within(b"<>", parse_range), print: print_range };

/// `i32, 0, 10`
fn parse_range(parser: &mut Parser<'_>) -> Parsed<Entries> {
    let (cx, start, ty) = (parser.cx, parser.at, parser.ty()?);
    let width = cx.int_width(ty).ok_or_else(|| parser.wrong_type(start, "builtin.integer", ty))?;
    let mut bounds = Entries::new();
    for name in [key::LOWER, key::UPPER] {
        parser.expect(b',')?;
        bounds.push((name.interned(cx), cx.wide_int_attr(parser.scalar(cx.int_type(width))?)));
    }
    Ok(bounds)
}

fn print_range(printer: &mut Printer<'_>, bounds: &[(Str, Attr)]) {
    let cx = printer.cx;
    printer.text("<");
    printer.types(bounds.first().and_then(|lower| cx.attr_type(lower.1)));
    for bound in bounds.iter().filter_map(|bound| cx.as_int(bound.1)) {
        printer.text(", ");
        printer.signed_int(bound);
    }
    printer.text(">");
}

pub(crate) const EXPRESSION: ShapeSyntax =
    ShapeSyntax { parse: |parser| parser.within(b"<>", parse_expression), print: print_expression };

/// `[DW_OP_deref, DW_OP_plus_uconst(8)]`, or nothing.
fn parse_expression(parser: &mut Parser<'_>) -> Parsed<Entries> {
    let operations: Vec<_> = if parser.peek() == b'[' { parser.list(b"[]", parse_operation)? } else { Vec::new() };
    Ok(parser.cx.entries_of([(key::OPERATIONS, parser.cx.array_attr(operations))]))
}

fn parse_operation(parser: &mut Parser<'_>) -> Parsed<Attr> {
    let argument = |parser: &mut Parser<'_>| match parser.at_number() {
        true => parser.parameter_value(Holds::Signed),
        false => parser.parameter_value(Holds::Word(&dwarf::ENCODING, "debug info encoding")),
    };
    let opcode = parser.parameter_value(Holds::Word(&dwarf::OPERATION, "debug info operation encoding"))?;
    let mut parts = vec![(key::OPCODE, opcode)];
    if parser.peek() == b'(' {
        parts.push((key::ARGUMENTS, parser.cx.attr(AttrData::Array(parser.list(b"()", argument)?))));
    }
    Ok(parser.cx.dialect_attr("llvm.di_expression_elem", parts))
}

fn print_expression(printer: &mut Printer<'_>, parameters: &[(Str, Attr)]) {
    printer.text("<");
    if let Some(&(_, operations)) = parameters.first() {
        printer.enclosed(b"[]", printer.cx.items(operations).iter().copied(), print_operation);
    }
    printer.text(">");
}

/// `DW_OP_plus_uconst(8)`
fn print_operation(printer: &mut Printer<'_>, operation: Attr) {
    for &(_, part) in printer.cx.entries(operation) {
        match printer.cx.attr_data(part) {
            AttrData::Array(arguments) if arguments.is_empty() => {}
            AttrData::Array(arguments) => {
                printer.enclosed(b"()", arguments, |printer, &it| printer.parameter(Holds::Unsigned(64), it));
            }
            _ => printer.attr(part),
        }
    }
}
