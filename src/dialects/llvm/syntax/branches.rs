//! `llvm.switch` and `llvm.indirectbr`.

use smallvec::SmallVec;

use crate::dialects::llvm::key;
use crate::ir::{AttrData, Int, Signedness};
use crate::text::{Draft, Fits, Parsed, Parser, Pending, Printer, Syntax};

pub(crate) const SWITCH: Syntax = Syntax { parse: parse_switch, print: print_switch };

/// `%value : i32, ^default [1: ^one, 2: ^two(%x : i32)] {attrs}`
fn parse_switch(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    let operand = parser.operand()?;
    parser.expect(b':')?;
    let (start, ty) = (parser.at, parser.ty()?);
    let width = parser.cx.int_width(ty).ok_or_else(|| parser.wrong_type(start, "builtin.integer", ty))?;
    parser.expect(b',')?;
    parser.successor(op)?;
    let (mut count, mut bytes) = (0, SmallVec::<[u8; 64]>::new());
    parser.enclosed(b"[]", |parser| {
        if !parser.at_number() {
            return Err(op.error(parser.at, "expected integer value"));
        }
        bytes.extend(parser.literal()?.to_int(width, Signedness::Signless)?.bytes());
        count += 1;
        parser.expect(b':')?;
        parser.successor(op)
    })?;
    op.operands.push(parser.resolve(operand, ty)?);
    if count > 0 {
        op.set(
            key::CASE_VALUES,
            parser.cx.dense_attr(parser.cx.vector_type(count, ty), width.div_ceil(8) as usize, &bytes),
        );
    }
    parser.dictionary(op)
}

fn print_switch(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    let (op, values) = (pending.op, take_case_values(printer, pending)?);
    // The text has line breaks, whose indentation is no part of a template's key.
    printer.stop_recording();
    printer.text(" ");
    printer.typed_operands(op, 0..1);
    printer.text(", ");
    printer.successor(op, 0);
    printer.text(" [");
    print_cases(printer, pending, &values)
}

/// The values of a switch's cases, which MLIR's syntax can state only if they fit in 64 bits.
pub(crate) fn take_case_values(printer: &Printer<'_>, pending: &mut Pending<'_>) -> Option<Vec<i64>> {
    let (cx, ty, count) = (printer.cx, pending.op.operand_type(0), pending.op.edges().len() - 1);
    let width = cx.int_width(ty).filter(|&width| width > 0)?;
    match pending.take(key::CASE_VALUES).map(|values| cx.attr_data(values)) {
        None if count == 0 => Some(Vec::new()),
        Some(AttrData::Dense(vector, bytes)) if *vector == cx.vector_type(count as u64, ty) => {
            let values = bytes.chunks(width.div_ceil(8) as usize).cycle().take(count);
            values.map(|bytes| Int::from_bytes(width, bytes).to_i64()).collect()
        }
        _ => None,
    }
}

/// The cases of a switch, its closing bracket and its attributes.
pub(crate) fn print_cases(printer: &mut Printer<'_>, pending: &mut Pending<'_>, values: &[i64]) -> Fits {
    let op = pending.op;
    for (&value, index) in values.iter().zip(1..) {
        printer.text(if index > 1 { "," } else { "" });
        printer.line_at(printer.depth + 1);
        printer.signed(value);
        printer.text(": ");
        printer.successor(op, index);
    }
    printer.new_line();
    printer.text("]");
    printer.dict(pending);
    Some(())
}

pub(crate) const INDIRECT_BRANCH: Syntax = Syntax { parse: parse_indirect_branch, print: print_indirect_branch };

/// `%address : ptr, [^a, ^b(%x : i32)] {attrs}`
fn parse_indirect_branch(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    parser.typed_operand(op)?;
    parser.expect(b',')?;
    parser.enclosed(b"[]", |parser| parser.successor(op))?;
    parser.optional_dict().map(|dict| op.dict = dict)
}

fn print_indirect_branch(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    let op = pending.op;
    printer.text(" ");
    printer.typed_operands(op, 0..1);
    printer.text(", ");
    printer.enclosed(b"[]", 0..op.edges().len(), |printer, index| printer.successor(op, index));
    printer.dict(pending);
    Some(())
}
