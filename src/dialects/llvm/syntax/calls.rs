//! `llvm.call`, `llvm.invoke` and `llvm.call_intrinsic`.

use std::ops::Range;

use super::bundles::{Bundles, parse_bundles, print_bundles, take_bundles};
use crate::dialects::llvm::{enums, key};
use crate::ir::{Opcode, Type};
use crate::text::{Draft, Fits, Parsed, Parser, Pending, Printer, Syntax, Use, Uses};

pub(crate) const CALL: Syntax = Syntax { parse: parse_call, print: print_call };

/// `fastcc tail @f(%a) vararg(type) ["tag"(%b : i32)] {attrs} : (i32) -> i32`; an invoke has successors after its
/// arguments.
fn parse_call(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    parser.case_keyword(op, key::CCONV, &enums::CALLING_CONVENTION);
    if op.opcode == Opcode::Call {
        parser.case_keyword(op, key::TAIL_CALL_KIND, &enums::TAIL_CALL);
    }
    let pointer = (parser.peek() == b'%').then(|| parser.operand()).transpose()?;
    if pointer.is_none() {
        op.set(key::CALLEE, parser.symbol_path()?);
    }
    let arguments = parser.within(b"()", Parser::operands)?;
    if op.opcode == Opcode::Invoke {
        for keyword in ["to", "unwind"] {
            parser.expect_word(keyword)?;
            parser.successor(op)?;
        }
    }
    if parser.eat_word("vararg") {
        op.set(key::VAR_CALLEE_TYPE, parser.cx.type_attr(parser.within(b"()", Parser::ty)?));
    }
    parse_rest(parser, op, pointer, &arguments)
}

fn print_call(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    let (op, callee) = (pending.op, pending.take_symbol(key::CALLEE));
    let bundles = take_bundles(printer, pending, callee.is_none().into())?;
    printer.case_keyword(pending, key::CCONV, &enums::CALLING_CONVENTION);
    if op.opcode() == Opcode::Call {
        printer.case_keyword(pending, key::TAIL_CALL_KIND, &enums::TAIL_CALL);
    }
    printer.text(" ");
    match callee {
        Some(callee) => printer.attr(callee),
        None => printer.operand(op, 0),
    }
    let arguments = callee.is_none().into()..bundles.start;
    printer.enclosed(b"()", arguments.clone(), |printer, index| printer.operand(op, index));
    for (index, keyword) in [" to ", " unwind "].into_iter().enumerate().take(op.edges().len()) {
        printer.text(keyword);
        printer.successor(op, index);
    }
    if let Some(ty) = pending.take_type(key::VAR_CALLEE_TYPE) {
        printer.word("vararg");
        printer.enclosed(b"()", [ty], Printer::ty);
    }
    print_rest(printer, pending, arguments, &bundles);
    Some(())
}

pub(crate) const CALL_INTRINSIC: Syntax = Syntax { parse: parse_intrinsic, print: print_intrinsic };

/// `"llvm.name"(%a) ["tag"(%b : i32)] {attrs} : (i32) -> i32`
fn parse_intrinsic(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    op.set(key::INTRIN, parser.attr_where("a string", |parser, name| parser.cx.as_str(name).is_some())?);
    let arguments = parser.within(b"()", Parser::operands)?;
    parse_rest(parser, op, None, &arguments)
}

fn print_intrinsic(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    let (op, bundles) = (pending.op, take_bundles(printer, pending, 0)?);
    printer.text(" ");
    printer.string(pending.take_str(key::INTRIN)?);
    printer.enclosed(b"()", 0..bundles.start, |printer, index| printer.operand(op, index));
    print_rest(printer, pending, 0..bundles.start, &bundles);
    Some(())
}

fn parse_rest<'a>(
    parser: &mut Parser<'a>,
    op: &mut Draft,
    pointer: Option<Use<'a>>,
    arguments: &Uses<'a>,
) -> Parsed<()> {
    let bundled = parse_bundles(parser, op)?;
    parser.attrs_and_colon(op)?;
    let start = parser.at;
    if let Some(pointer) = pointer {
        let ty = parser.ty()?;
        if !parser.eat(b',') {
            return Err(op.error(start, "expected indirect call to have 2 trailing types"));
        }
        op.operands.push(parser.resolve(pointer, ty)?);
    }
    if parser.peek() != b'(' {
        parser.ty()?;
        let is_direct_with_two = pointer.is_none() && parser.peek() == b',';
        let problem = if is_direct_with_two { "direct call to have 1 trailing type" } else { "trailing function type" };
        return Err(op.error(start, &format!("expected {problem}")));
    }
    let inputs = parser.attributed_list()?;
    parser.expect_text("->")?;
    let results = parser.attributed_results()?;
    match results.types[..] {
        [_, _, ..] => return Err(op.error(start, "expected function with 0 or 1 result")),
        [Type::VOID] => return Err(op.error(start, "expected a non-void result type")),
        _ => {}
    }
    parser.set_dict_lists(op, &inputs, &results);
    op.results = results.types;
    parser.resolve_all(arguments, &inputs.types, &mut op.operands)?;
    op.operands.extend(bundled);
    Ok(())
}

fn print_rest(printer: &mut Printer<'_>, pending: &mut Pending<'_>, arguments: Range<usize>, bundles: &Bundles<'_>) {
    let op = pending.op;
    let argument_dicts = printer.take_dicts(pending, key::ARG_ATTRS, arguments.len());
    let result_dicts = printer.take_dicts(pending, key::RES_ATTRS, op.results().len());
    print_bundles(printer, op, bundles);
    printer.attrs_and_colon(pending);
    if arguments.start > 0 {
        printer.ty(op.operand_type(0));
        printer.text(", ");
    }
    printer.enclosed(
        b"()",
        arguments.map(|index| op.operand_type(index)).zip(argument_dicts),
        Printer::attributed_type,
    );
    printer.text(" -> ");
    printer.result_list(op.results().iter().map(|&result| op.body().value_type(result)).zip(result_dicts));
}
