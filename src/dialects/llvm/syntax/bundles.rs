//! Operand bundles, and `llvm.intr.assume`, which is little more.

use crate::dialects::llvm::key;
use crate::ir::{OpRef, Str, Type};
use crate::text::{Draft, Fits, Parsed, Parser, Pending, Printer, Syntax, Types, Values};

/// An op's bundles, whose operands are its last.
pub(crate) struct Bundles<'a> {
    tags: Vec<Str>,
    sizes: &'a [i64],
    /// The first of their operands.
    pub start: usize,
}

/// `["tag"(%a, %b : i32, f32), "other"()]`, if that comes next. Gives the operands of all.
pub(crate) fn parse_bundles(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<Values> {
    let (mut operands, mut tags, mut sizes) = (Values::new(), Vec::new(), Vec::new());
    if parser.peek() != b'[' {
        return Ok(operands);
    }
    parser.enclosed(b"[]", |parser| {
        let (start, tag) = (parser.at, parser.string()?);
        parser.expect(b'(')?;
        let uses = parser.operands()?;
        let types = if uses.is_empty() { Types::new() } else { parser.expect(b':').and_then(|()| parser.types())? };
        if uses.len() != types.len() {
            let (wanted, index, found) = (uses.len(), tags.len(), types.len());
            let message = format!(
                "expected {wanted} types for operand bundle operands for operand bundle #{index}, but actually got {found}"
            );
            return Err(op.error(start, &message));
        }
        tags.push(parser.cx.string_attr(tag));
        sizes.push(uses.len() as i64);
        parser.resolve_all(&uses, &types, &mut operands)?;
        parser.expect(b')')
    })?;
    if !tags.is_empty() {
        op.set(key::OP_BUNDLE_TAGS, parser.cx.array_attr(tags));
        op.set(key::OP_BUNDLE_SIZES, parser.cx.dense_array_attr(Type::I32, sizes));
    }
    Ok(operands)
}

/// `None` unless the sizes and tags agree, and leave at least `fixed` operands.
pub(crate) fn take_bundles<'a>(printer: &Printer<'a>, pending: &mut Pending<'_>, fixed: usize) -> Option<Bundles<'a>> {
    let cx = printer.cx;
    let sizes = pending.take(key::OP_BUNDLE_SIZES).map_or(&[][..], |sizes| cx.numbers(sizes));
    let tags = pending.take_as(key::OP_BUNDLE_TAGS, |tags| Some(cx.items(tags)).filter(|tags| !tags.is_empty()));
    let tags: Vec<_> = tags.unwrap_or_default().iter().map(|&tag| cx.as_str(tag)).collect::<Option<_>>()?;
    let without = |count: usize, &size: &i64| count.checked_sub(size.try_into().ok()?);
    let start = sizes.iter().try_fold(pending.op.operands().len(), without)?;
    (tags.len() == sizes.len() && start >= fixed).then_some(Bundles { tags, sizes, start })
}

/// ` ["tag"(%a, %b : i32, f32), "other"()]`, if there are any.
pub(crate) fn print_bundles(printer: &mut Printer<'_>, op: OpRef<'_>, bundles: &Bundles<'_>) {
    if bundles.tags.is_empty() {
        return;
    }
    let mut start = bundles.start;
    printer.text(" ");
    printer.enclosed(b"[]", bundles.tags.iter().zip(bundles.sizes), |printer, (&tag, &size)| {
        printer.string(tag);
        printer.text("(");
        printer.typed_operands(op, start..start + size as usize);
        printer.text(")");
        start += size as usize;
    });
}

pub(crate) const ASSUME: Syntax = Syntax { parse: parse_assume, print: print_assume };

/// `%condition ["tag"(%a : i32)] : i1 {attrs}`
fn parse_assume(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    let (condition, bundled) = (parser.operand()?, parse_bundles(parser, op)?);
    parser.expect(b':')?;
    let ty = parser.ty()?;
    op.operands.push(parser.resolve(condition, ty)?);
    op.operands.extend(bundled);
    parser.optional_dict().map(|dict| op.dict = dict)
}

fn print_assume(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    let (op, bundles) = (pending.op, take_bundles(printer, pending, 1).filter(|bundles| bundles.start == 1)?);
    printer.text(" ");
    printer.operand(op, 0);
    print_bundles(printer, op, &bundles);
    printer.colon_type(op.operand_type(0));
    printer.dict(pending);
    Some(())
}
