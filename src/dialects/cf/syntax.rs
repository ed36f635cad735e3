//! `cf.switch`.

use smallvec::SmallVec;

use super::key;
use crate::dialects::llvm::syntax::branches::{print_cases, take_case_values};
use crate::ir::Signedness;
use crate::text::{Draft, Fits, Parsed, Parser, Pending, Printer, Syntax};

pub(crate) const SWITCH: Syntax = Syntax { parse: parse_switch, print: print_switch };

/// `%value : i32, [default: ^other, 1: ^one(%x : i32)] {attrs}`
fn parse_switch(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    let (start, ty) = (parser.at, parser.typed_operand(op)?);
    let width = parser.cx.int_width(ty).ok_or_else(|| parser.wrong_type(start, "builtin.integer", ty))?;
    parser.expect(b',')?;
    parser.expect(b'[')?;
    parser.expect_word("default")?;
    parser.expect(b':')?;
    parser.successor(op)?;
    let (mut count, mut bytes) = (0, SmallVec::<[u8; 64]>::new());
    while parser.eat(b',') {
        if !parser.at_number() {
            return Err(op.error(parser.at, "expected integer value"));
        }
        bytes.extend(parser.literal()?.to_int(width, Signedness::Signless)?.bytes());
        count += 1;
        parser.expect(b':')?;
        parser.successor(op)?;
    }
    parser.expect(b']')?;
    if count > 0 {
        let size = width.div_ceil(8) as usize;
        op.set(key::CASE_VALUES, parser.cx.dense_attr(parser.cx.vector_type(count, ty), size, &bytes));
    }
    parser.optional_dict().map(|dict| op.dict = dict)
}

fn print_switch(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    let (op, values) = (pending.op, take_case_values(printer, pending)?);
    printer.stop_recording();
    printer.text(" ");
    printer.typed_operands(op, 0..1);
    printer.text(", [");
    printer.line_at(printer.depth + 1);
    printer.text("default: ");
    printer.successor(op, 0);
    printer.text(if values.is_empty() { "" } else { "," });
    print_cases(printer, pending, &values)
}
