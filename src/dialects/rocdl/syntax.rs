//! The pieces of syntax that no format can state.

use crate::ir::TypeData;
use crate::ir::def::Part;
use crate::text::{Directive, Directives, Fits, Pending, Printer};

pub(super) const DIRECTIVES: Directives = Directives(&[
    Directive { name: "short", parse: |parser, op, parts| parser.part(op, parts[0]), print: print_short_type },
    // An op whose syntax has no dictionary takes the generic form if it has attributes.
    Directive {
        name: "no_attrs",
        parse: |_, _, _| Ok(()),
        print: |_, pending, _| pending.rest().next().is_none().then_some(()),
    },
]);

/// A type, with `<3>` for `!llvm.ptr<3>` and `<(i32, i32)>` for that struct.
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
