//! The pieces of syntax that no format can state.

use crate::ir::def::Part;
use crate::ir::{Type, TypeData};
use crate::text::{Directive, Directives, Draft, Fits, Parsed, Parser, Pending, Printer};

pub(super) const DIRECTIVES: Directives = Directives(&[
    Directive { name: "short", parse: parse_short_type, print: print_short_type },
    // An op whose syntax has no dictionary takes the generic form if it has attributes.
    Directive {
        name: "no_attrs",
        parse: |_, _, _| Ok(()),
        print: |_, pending, _| pending.rest().next().is_none().then_some(()),
    },
]);

/// A type, where `<3>` stands for `!llvm.ptr<3>` and `<(i32, i32)>` for that struct.
fn parse_short_type(parser: &mut Parser<'_>, op: &mut Draft, parts: &[Part]) -> Parsed<()> {
    let ty = if parser.peek() == b'<' { parser.within(b"<>", parse_type_parameters)? } else { parser.ty()? };
    match parts[0] {
        Part::OperandTypes(group) => op.state_types(group, [ty]),
        _ => op.state_all_results(&[ty]),
    }
    Ok(())
}

fn parse_type_parameters(parser: &mut Parser<'_>) -> Parsed<Type> {
    let cx = parser.context();
    if parser.peek() == b'(' {
        return Ok(cx.struct_type(&parser.within(b"()", Parser::types)?));
    }
    Ok(cx.ty(TypeData::Ptr(parser.unsigned32()?)))
}

fn print_short_type(printer: &mut Printer<'_>, pending: &mut Pending<'_>, parts: &[Part]) -> Fits {
    let op = pending.op;
    let ty = if let Part::OperandTypes(group) = parts[0] { op.operand_type(group) } else { op.result_type() };
    match op.context().type_data(ty) {
        &TypeData::Ptr(space @ 1..) => printer.enclosed(b"<>", [space], Printer::unsigned),
        TypeData::Struct { name: None, fields: Some(fields), packed: false } => {
            printer.text("<(");
            printer.types(fields.iter().copied());
            printer.text(")>");
        }
        _ => printer.ty(ty),
    }
    Some(())
}
