//! The syntax that no format can state, and the types that it leaves out.

use super::key;
use super::ops::{DIFF_FLAGS, Ptr};
use crate::ir::def::Part;
use crate::ir::{Attr, Context, Entries, Int, Str, Type};
use crate::text::{Directive, Directives, Draft, Fits, Parsed, Parser, Pending, Printer, ShapeSyntax, Upgrade};

pub(super) const DIRECTIVES: Directives = Directives(&[
    Directive { name: "number", parse: parse_alignment, print: print_alignment },
    Directive { name: "wraps", parse: parse_wraps, print: print_wraps },
]);

/// The generic form has `false` for a unit property that is absent.
pub(super) const UNITS: Upgrade = Upgrade(|cx, mut attrs| {
    for name in [key::VOLATILE, key::NONTEMPORAL, key::INVARIANT, key::INVARIANT_GROUP] {
        if let Some(truth @ (Attr::TRUE | Attr::FALSE)) = cx.entry(attrs, name) {
            attrs = cx.with_entry(attrs, name, (truth == Attr::TRUE).then_some(Attr::UNIT));
        }
    }
    attrs
});

fn parse_alignment(parser: &mut Parser<'_>, op: &mut Draft, _: &[Part]) -> Parsed<()> {
    let cx = parser.context();
    op.set(key::ALIGNMENT, cx.array_attr([cx.int_attr(Type::I64, parser.integer(64)?)]));
    Ok(())
}

fn print_alignment(printer: &mut Printer<'_>, pending: &mut Pending<'_>, _: &[Part]) -> Fits {
    let cx = printer.context();
    let &[bytes] = cx.items(pending.take(key::ALIGNMENT)?) else { return None };
    cx.as_i64(bytes).map(|bytes| printer.signed(bytes))
}

/// `nuw|nsw`, either, or nothing.
fn parse_wraps(parser: &mut Parser<'_>, op: &mut Draft, _: &[Part]) -> Parsed<()> {
    let (mut bits, mut goes_on) = (0, !parser.at_operand());
    while goes_on {
        bits |= parser.case(&DIFF_FLAGS, "pointer difference flags")?.1;
        goes_on = parser.eat(b'|');
    }
    op.properties.extend(DIFF_FLAGS.attr(parser.context(), bits).map(|flags| (key::FLAGS, flags)));
    Ok(())
}

fn print_wraps(printer: &mut Printer<'_>, pending: &mut Pending<'_>, _: &[Part]) -> Fits {
    let bits = DIFF_FLAGS.read(printer.context(), pending.take(key::FLAGS)?)?;
    DIFF_FLAGS.keyword(bits).map(|words| printer.text(words))
}

/// ` : !ptr.ptr<…>`
pub(super) const NULL: ShapeSyntax =
    ShapeSyntax { parse: |parser| parse_own_type(parser, None), print: print_constant };

/// `<4096> : !ptr.ptr<…>`
pub(super) const ADDRESS: ShapeSyntax = ShapeSyntax {
    parse: |parser| {
        let address = parser.within(b"<>", |parser| parser.scalar(Type::I64))?;
        parse_own_type(parser, Some(address))
    },
    print: print_constant,
};

fn parse_own_type(parser: &mut Parser<'_>, address: Option<Int>) -> Parsed<Entries> {
    let cx = parser.context();
    parser.expect(b':')?;
    let address = address.map(|address| (key::VALUE, cx.wide_int_attr(address)));
    Ok(cx.entries_of(address.into_iter().chain([(key::TYPE, cx.type_attr(parser.ty()?))])))
}

fn print_constant(printer: &mut Printer<'_>, parameters: &[(Str, Attr)]) {
    for &(_, value) in parameters {
        match printer.context().as_u64(value) {
            Some(address) => printer.enclosed(b"<>", [address], Printer::unsigned),
            None => {
                printer.text(" : ");
                printer.attr(value);
            }
        }
    }
}

/// The type that `#ptr.null` or `#ptr.address` states.
pub(super) fn constant_type(cx: &Context, value: Attr) -> Option<Type> {
    let is_pointer = matches!(cx.dialect_attr_name(value), Some("ptr.null" | "ptr.address"));
    cx.as_type(cx.entry(value, key::TYPE).filter(|_| is_pointer)?)
}

pub(super) fn infer_constant(cx: &Context, op: &mut Draft) -> Result<(), String> {
    let ty = op.get(cx, key::VALUE).and_then(|value| constant_type(cx, value));
    op.state_results(0, [ty.ok_or("expected #ptr.null or #ptr.address")?]);
    Ok(())
}

/// The sum is a vector if either operand is one.
pub(super) fn sum_type(cx: &Context, base: Type, offset: Type) -> Type {
    if cx.scalar_type(base) == base { cx.with_scalar_type(offset, base) } else { base }
}

pub(super) fn infer_sum(cx: &Context, op: &mut Draft) -> Result<(), String> {
    if let (Some(&[base]), Some(&[offset])) = (op.operand_types("base"), op.operand_types("offset")) {
        op.state_results(0, [sum_type(cx, base, offset)]);
    }
    Ok(())
}

pub(super) fn metadata_type(cx: &Context, of: Type) -> Type {
    cx.dialect_type("ptr.ptr_metadata", [(key::TYPE, cx.type_attr(of))])
}

pub(super) fn infer_metadata(cx: &Context, op: &mut Draft) -> Result<(), String> {
    match (op.opcode, op.operand_types(0), op.result_types(0)) {
        (Ptr::GetMetadata, Some(&[of]), _) => op.state_results(0, [metadata_type(cx, of)]),
        (Ptr::FromPtr, _, Some(&[of])) if op.operand_count("metadata") > 0 => {
            op.state_types("metadata", [metadata_type(cx, of)])
        }
        _ => {}
    }
    Ok(())
}
