//! Spellings from older releases of MLIR, read into today's form: loads and stores that take their type from a typed
//! pointer, `llvm.mlir.null`, and `llvm.readnone` on a function.

use crate::dialects::llvm::key;
use crate::ir::def::Part;
use crate::ir::{Attr, Context, Opcode};
use crate::text::{Directive, Directives, Draft, Fits, Parsed, Parser, Pending, Printer, Spelling, Spellings};

pub(crate) const SPELLINGS: Spellings =
    Spellings(&[Spelling { name: "llvm.mlir.null", opcode: Opcode::Zero, parse: None }]);

pub(crate) const DIRECTIVES: Directives = Directives(&[
    Directive {
        name: "load_types",
        parse: parse_load_types,
        print: |printer, pending, _| print_types(printer, pending, " -> "),
    },
    Directive {
        name: "store_types",
        parse: parse_store_types,
        print: |printer, pending, _| print_types(printer, pending, ", "),
    },
]);

/// `!llvm.ptr -> f32`, or `!llvm.ptr<f32>`.
fn parse_load_types(parser: &mut Parser<'_>, op: &mut Draft, _: &[Part]) -> Parsed<()> {
    let (pointer, pointee) = parser.type_and_pointee()?;
    let loaded = match pointee {
        Some(pointee) if parser.peek() != b'-' => pointee,
        _ => parser.expect_text("->").and_then(|()| parser.ty())?,
    };
    op.state_types(0, [pointer]);
    op.state_results(0, [loaded]);
    Ok(())
}

/// `f32, !llvm.ptr`, or `!llvm.ptr<f32>`.
fn parse_store_types(parser: &mut Parser<'_>, op: &mut Draft, _: &[Part]) -> Parsed<()> {
    let types = match parser.type_and_pointee()? {
        (pointer, Some(pointee)) if parser.peek() != b',' => [pointee, pointer],
        (stored, _) => [stored, parser.expect(b',').and_then(|()| parser.ty())?],
    };
    parser.state_types_from(op, 0, &types)
}

/// The type of the first operand, then that of the second or of the result.
fn print_types(printer: &mut Printer<'_>, pending: &Pending<'_>, separator: &str) -> Fits {
    let op = pending.op;
    printer.ty(op.operand_type(0));
    printer.text(separator);
    printer.ty(op.body().value_type(*op.operands().get(1).or(op.results().first())?));
    Some(())
}

/// A function's attributes, with `llvm.readnone` as `memory(none)`.
pub(crate) fn upgrade_function(cx: &Context, attrs: Attr) -> Attr {
    if cx.entry(attrs, key::LLVM_READNONE) != Some(Attr::UNIT) {
        return attrs;
    }
    let parts = cx.registry().attribute(b"llvm.memory_effects").into_iter().flat_map(|shape| shape.parameters);
    let none = cx.dialect_attr("llvm.memory_effects", parts.map(|part| (part.name, cx.keyword_attr("none"))));
    cx.with_entry(cx.with_entry(attrs, "llvm.readnone", None), key::MEMORY_EFFECTS, Some(none))
}
