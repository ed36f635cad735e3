//! The ops that no format describes, and the types that formats leave out.

use super::key;
use super::ops::ITERATOR;
use super::shape::{count, dims, vector};
use super::transfer::Transfer;
use crate::ir::{AffineExpr, AffineMap, Attr, Context, Opcode, Type};
use crate::text::{Draft, Fits, Implied, Parsed, Parser, Pending, Printer, Syntax, Uses, have_types};

/// How many results `vector.to_elements` may have.
const MOST_ELEMENTS: u64 = 1 << 15;

fn stated(op: &Draft, group: &str) -> Type {
    op.operand_types(group).and_then(<[_]>::first).copied().unwrap_or(Type::VOID)
}

pub(super) fn infer_elements(cx: &Context, op: &mut Draft) -> Result<(), String> {
    let source = stated(op, "source");
    let len = count(dims(cx, source));
    if len > MOST_ELEMENTS {
        return Err(format!("has {len} results, but the limit is {MOST_ELEMENTS}"));
    }
    op.state_all_results(&vec![cx.scalar_type(source); len as usize]);
    Ok(())
}

pub(super) fn infer_shuffle(cx: &Context, op: &mut Draft) -> Result<(), String> {
    let (source, len) = (stated(op, "v1"), op.get(cx, key::MASK).map_or(0, |mask| cx.numbers(mask).len()));
    if len == 0 {
        return Err("invalid mask length".into());
    }
    let shape = [&[(len as u64, false)], dims(cx, source).get(1..).unwrap_or_default()].concat();
    op.state_all_results(&[vector(cx, &shape, cx.scalar_type(source))]);
    Ok(())
}

pub(super) fn infer_outer_product(cx: &Context, op: &mut Draft) -> Result<(), String> {
    let (lhs, rhs) = (stated(op, "lhs"), stated(op, "rhs"));
    op.state_all_results(&[vector(cx, &[dims(cx, lhs), dims(cx, rhs)].concat(), cx.scalar_type(lhs))]);
    Ok(())
}

/// By default a transfer runs along the last dimensions, and may leave the buffer in each.
pub(super) fn infer_transfer(cx: &Context, op: &mut Draft) -> Result<(), String> {
    let (base, is_read) = (stated(op, "base"), op.opcode == Opcode::VecTransferRead);
    let moved =
        if is_read { op.result_types(0).map_or(Type::VOID, |types| types[0]) } else { stated(op, "valueToStore") };
    let (rank, element) =
        (Transfer::rank_of(cx, base).ok_or("requires memref or ranked tensor type")?, cx.element_type(base));
    if op.get(cx, key::PERMUTATION_MAP).is_none() {
        let own_rank = dims(cx, moved).len().checked_sub(dims(cx, element).len());
        let first = own_rank.and_then(|own| rank.checked_sub(own)).ok_or("expected a custom permutation_map")?;
        let results = (first..rank).map(|place| AffineExpr::Dimension(place as u32)).collect();
        op.set(key::PERMUTATION_MAP, cx.affine_map_attr(AffineMap { dimensions: rank as u32, symbols: 0, results }));
    }
    let transfer = Transfer::new(cx, op.get(cx, key::PERMUTATION_MAP).unwrap_or(Attr::UNIT), base, moved)?;
    if op.get(cx, key::IN_BOUNDS).is_none() {
        op.set(key::IN_BOUNDS, cx.array_attr(vec![Attr::FALSE; transfer.axes.len()]));
    }
    if op.operand_count("mask") == 1 {
        op.state_types("mask", [transfer.mask_type(cx)]);
    }
    if is_read {
        op.state_types("padding", [element]);
    } else if crate::dialects::memref::strided::MemRef::of(cx, base).is_none() {
        op.state_all_results(&[base]);
    }
    Ok(())
}

pub(super) const CONTRACT: Syntax = Syntax { parse: parse_contract, print: print_contract };

/// `{traits} %lhs, %rhs, %acc {attrs} : type, type into type`, where the iterator types are strings.
fn parse_contract(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    let (cx, traits) = (parser.cx, parser.attr()?);
    let uses = parser.operands()?;
    op.dict = parser.optional_dict()?;
    for &(name, value) in cx.entries(traits) {
        op.dict = cx.with_entry(op.dict, name, Some(value));
    }
    let words = cx.entry(op.dict, key::ITERATOR_TYPES).map(|list| cx.items(list));
    let to_case = |word| cx.as_bytes(word).and_then(|word| ITERATOR.attr(cx, ITERATOR.value(word)?)).unwrap_or(word);
    let iterators = words.map(|words| cx.array_attr(words.iter().copied().map(to_case)));
    op.dict = cx.with_entry(op.dict, key::ITERATOR_TYPES, iterators);
    parser.expect(b':')?;
    let mut types = parser.types()?;
    parser.expect_word("into")?;
    op.results.push(parser.ty()?);
    types.push(op.results[0]);
    parser.resolve_all(&uses, &types, &mut op.operands)
}

fn print_contract(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    let (cx, op) = (printer.cx, pending.op);
    have_types(op, op.results(), op.types_of(op.operands().get(2..)?))?;
    let to_word = |&case| Some(cx.string_attr(ITERATOR.keyword(ITERATOR.read(cx, case)?)?));
    let words: Option<Vec<_>> = cx.items(pending.take(key::ITERATOR_TYPES)?).iter().map(to_word).collect();
    let traits =
        [(key::INDEXING_MAPS, pending.take(key::INDEXING_MAPS)?), (key::ITERATOR_TYPES, cx.array_attr(words?))];
    printer.text(" ");
    printer.attr(cx.with_entry(cx.dict_attr(traits), key::KIND, pending.take(key::KIND)));
    printer.text(" ");
    printer.operands(op, 0..3);
    printer.dict(pending);
    printer.text(" : ");
    printer.operand_types(op, 0..2);
    printer.text(" into ");
    printer.ty(op.result_type());
    Some(())
}

pub(super) const MASK: Syntax = Syntax { parse: parse_mask, print: print_mask };

/// `%mask, %passthru { op } {attrs} : type -> types`. The op's results are yielded, whether or not the text says so.
fn parse_mask(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    let uses: Uses<'_> = parser.operands()?;
    parser.numbered_region(op, 0, &[])?;
    op.dict = parser.optional_dict()?;
    parser.expect(b':')?;
    let mut types = vec![parser.ty()?];
    if parser.eat_text("->") {
        op.results = parser.result_types()?;
    }
    types.extend(op.results.first().filter(|_| uses.len() > 1));
    let body = parser.body();
    let inside: Vec<_> = body.op(op.id).blocks().flat_map(|block| body.ops(block)).collect();
    if let [masked, end] = inside[..]
        && end.operands().is_empty()
    {
        let (end, results) = (end.id(), masked.results().to_vec());
        body.set_operands(end, &results);
    }
    parser.resolve_all(&uses, &types, &mut op.operands)
}

fn print_mask(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    let op = pending.op;
    have_types(op, op.region_args(0), [])?;
    printer.text(" ");
    printer.operands(op, 0..op.operands().len());
    printer.text(" ");
    printer.numbered_region(op, 0, Implied::all());
    printer.dict(pending);
    printer.colon_type(op.operand_type(0));
    if !op.results().is_empty() {
        printer.text(" -> ");
        printer.enclosed(b"()", op.types_of(op.results()), Printer::ty);
    }
    Some(())
}
