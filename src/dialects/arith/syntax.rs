//! `arith.constant` and `arith.select`.

use super::key;
use crate::ir::Type;
use crate::text::{Draft, Fits, Parsed, Parser, Pending, Printer, Syntax, have_types};

pub(crate) const CONSTANT: Syntax = Syntax { parse: parse_constant, print: print_constant };

/// `{attrs} 7 : i32`
fn parse_constant(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    op.dict = parser.optional_dict()?;
    let value = parser.attr_where("a value with a type", |parser, value| parser.cx.attr_type(value).is_some())?;
    op.set(key::VALUE, value);
    op.results.extend(parser.cx.attr_type(value));
    Ok(())
}

fn print_constant(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    let value =
        pending.take(key::VALUE).filter(|&value| printer.cx.attr_type(value) == Some(pending.op.result_type()))?;
    printer.dict(pending);
    printer.text(" ");
    printer.attr(value);
    Some(())
}

pub(crate) const SELECT: Syntax = Syntax { parse: parse_select, print: print_select };

/// `%condition, %a, %b {attrs} : vector<2xi1>, vector<2xi32>`, without the first type if that is `i1`.
fn parse_select(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    let uses = parser.operands()?;
    if uses.len() != 3 {
        return Err(op.error(op.offset, "expected 3 operands"));
    }
    parser.attrs_and_colon(op)?;
    let first = parser.ty()?;
    let (condition, ty) = if parser.eat(b',') { (first, parser.ty()?) } else { (Type::I1, first) };
    op.results.push(ty);
    parser.resolve_all(&uses, &[condition, ty, ty], &mut op.operands)
}

fn print_select(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    let op = pending.op;
    have_types(op, &op.operands()[1..], [op.result_type(); 2])?;
    printer.text(" ");
    printer.operands(op, 0..3);
    printer.attrs_and_colon(pending);
    printer.operand_types(op, usize::from(op.operand_type(0) == Type::I1)..2);
    Some(())
}
