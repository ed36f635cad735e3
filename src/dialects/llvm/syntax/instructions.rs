//! `llvm.getelementptr`, `llvm.alloca` and `llvm.landingpad`.

use crate::dialects::llvm::{DYNAMIC_INDEX, key};
use crate::ir::{AttrData, Type, TypeData};
use crate::text::{Draft, Fits, Parsed, Parser, Pending, Printer, Syntax, Uses};

pub(crate) const GEP: Syntax = Syntax { parse: parse_gep, print: print_gep };

/// `inbounds %base[%i, 1] {attrs} : (ptr, i64) -> ptr, element`
fn parse_gep(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    parser.flags(op)?;
    let mut uses = Uses::new();
    uses.push(parser.operand()?);
    let indices = parser.list(b"[]", |parser| match parser.at_number() {
        true => parse_static_index(parser, op),
        false => parser.operand().map(|index| uses.push(index)).map(|()| DYNAMIC_INDEX),
    })?;
    op.set(key::RAW_CONSTANT_INDICES, parser.cx.attr(AttrData::DenseArray(Type::I32, indices)));
    parser.attrs_and_colon(op)?;
    let (start, inputs);
    (start, (inputs, op.results)) = (parser.at, parser.function_type()?);
    let element = if parser.eat(b',') { parser.ty()? } else { parser.base_pointee(start)? };
    op.set(key::ELEM_TYPE, parser.cx.type_attr(element));
    parser.resolve_all(&uses, &inputs, &mut op.operands)
}

fn print_gep(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    let (op, element) = (pending.op, pending.take_type(key::ELEM_TYPE)?);
    // MLIR's syntax needs at least one index.
    let indices = Some(printer.cx.numbers(pending.take(key::RAW_CONSTANT_INDICES)?)).filter(|it| !it.is_empty())?;
    if 1 + indices.iter().filter(|&&index| index == DYNAMIC_INDEX).count() != op.operands().len() {
        return None;
    }
    printer.flags(pending);
    printer.text(" ");
    printer.operand(op, 0);
    let mut operand = 0;
    printer.enclosed(b"[]", indices, |printer, &index| {
        operand += usize::from(index == DYNAMIC_INDEX);
        if index == DYNAMIC_INDEX { printer.operand(op, operand) } else { printer.signed(index) }
    });
    printer.attrs_and_colon(pending);
    printer.op_type(op);
    printer.text(", ");
    printer.ty(element);
    Some(())
}

fn parse_static_index(parser: &mut Parser<'_>, op: &Draft) -> Parsed<i64> {
    match (parser.at, parser.integer(32)?) {
        (start, DYNAMIC_INDEX) => Err(op.error(start, "expected an index above the lowest 32-bit integer")),
        (_, index) => Ok(index),
    }
}

pub(crate) const ALLOCA: Syntax = Syntax { parse: parse_alloca, print: print_alloca };

/// `inalloca %count x element {attrs} : (i32) -> ptr`
fn parse_alloca(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    parser.unit_keyword(op, "inalloca", key::INALLOCA);
    let count = parser.operand()?;
    parser.expect_word("x")?;
    op.set(key::ELEM_TYPE, parser.cx.type_attr(parser.ty()?));
    parser.attrs_and_colon(op)?;
    match parser.cx.entry(op.dict, key::ALIGNMENT).map(|alignment| parser.cx.as_int(alignment)) {
        Some(None) => return Err(op.error(op.offset, "expected integer alignment")),
        Some(Some(bytes)) if bytes.is_zero() => op.dict = parser.cx.with_entry(op.dict, key::ALIGNMENT, None),
        _ => {}
    }
    let start = parser.at;
    match (parser.peek() == b'(').then(|| parser.function_type()).transpose()? {
        Some((inputs, results)) if inputs.len() == 1 && results.len() == 1 => {
            op.results = results;
            parser.resolve_all(&[count], &inputs, &mut op.operands)
        }
        _ => Err(op.error(start, "expected trailing function type with one argument and one result")),
    }
}

fn print_alloca(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    printer.unit_keyword(pending, "inalloca", key::INALLOCA);
    printer.text(" ");
    printer.operand(pending.op, 0);
    printer.text(" x ");
    printer.ty(pending.take_type(key::ELEM_TYPE)?);
    printer.attrs_and_colon(pending);
    printer.op_type(pending.op);
    Some(())
}

pub(crate) const LANDING_PAD: Syntax = Syntax { parse: parse_landing_pad, print: print_landing_pad };

/// `cleanup (catch %a : ptr) (filter %b : array) : type`
fn parse_landing_pad(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    parser.unit_keyword(op, "cleanup", key::CLEANUP);
    while parser.eat(b'(') {
        if !parser.eat_word("catch") && !parser.eat_word("filter") {
            return Err(parser.expected("'catch' or 'filter'"));
        }
        parser.typed_operand(op)?;
        parser.expect(b')')?;
    }
    parser.attrs_and_colon(op)?;
    parser.ty().map(|ty| op.results.push(ty))
}

fn print_landing_pad(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    let op = pending.op;
    printer.unit_keyword(pending, "cleanup", key::CLEANUP);
    for index in 0..op.operands().len() {
        let is_filter = matches!(printer.cx.type_data(op.operand_type(index)), TypeData::Array { .. });
        printer.text(if is_filter { " (filter " } else { " (catch " });
        printer.typed_operands(op, index..index + 1);
        printer.text(")");
    }
    printer.attrs_and_colon(pending);
    printer.ty(op.result_type());
    Some(())
}
