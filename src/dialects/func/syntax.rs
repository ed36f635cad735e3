//! `func.func` and `func.call_indirect`.

use super::key;
use crate::ir::TypeData;
use crate::text::{Draft, Fits, Implied, Parsed, Parser, Pending, Printer, Syntax, have_types};

pub(crate) const FUNCTION: Syntax = Syntax { parse: parse_function, print: print_function };

fn parse_function(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    if let Some(visibility) = ["public", "private", "nested"].into_iter().find(|word| parser.eat_word(word)) {
        op.set(key::SYM_VISIBILITY, parser.cx.string_attr(visibility));
    }
    let arguments = parser.builtin_signature(op)?;
    parser.function_body(op, &arguments)
}

fn print_function(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    let keyword =
        |attr| ["public", "private", "nested"].into_iter().find(|it| printer.cx.as_bytes(attr) == Some(it.as_bytes()));
    if let Some(visibility) = pending.take_as(key::SYM_VISIBILITY, keyword) {
        printer.word(visibility);
    }
    printer.signature(pending)?;
    printer.keyword_attrs(pending);
    printer.optional_region(pending.op, Implied::ARGUMENTS);
    Some(())
}

pub(crate) const INDIRECT_CALL: Syntax = Syntax { parse: parse_indirect_call, print: print_indirect_call };

/// `%callee(%a, %b) {attrs} : (i32, i32) -> i1`
fn parse_indirect_call(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    let (callee, args) = (parser.operand()?, parser.within(b"()", Parser::operands)?);
    parser.attrs_and_colon(op)?;
    let inputs;
    (inputs, op.results) = parser.function_type()?;
    let ty = parser.cx.ty(TypeData::Function { inputs: inputs[..].into(), results: op.results[..].into() });
    parser.operands_of_type(op, &[callee], ty)?;
    parser.resolve_all(&args, &inputs, &mut op.operands)
}

fn print_indirect_call(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    let op = pending.op;
    let TypeData::Function { inputs, results } = printer.cx.type_data(op.operand_type(0)) else { return None };
    have_types(op, &op.operands()[1..], inputs.iter().copied())?;
    have_types(op, op.results(), results.iter().copied())?;
    printer.text(" ");
    printer.operand(op, 0);
    printer.enclosed(b"()", 1..op.operands().len(), |printer, index| printer.operand(op, index));
    printer.attrs_and_colon(pending);
    printer.ty(op.operand_type(0));
    Some(())
}
