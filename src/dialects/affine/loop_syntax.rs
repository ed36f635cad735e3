//! `affine.for` and `affine.parallel`.

use super::key;
use super::maps::{LOWER, Side, UPPER, arity};
use super::syntax::{InlineMap, parse_applied, parse_arrow, print_applied, print_arrow, print_inline};
use crate::dialects::arith::COMBINER;
use crate::ir::{AffineExpr, AffineMap, Key, Type, TypeData};
use crate::text::{Argument, Draft, Fits, Implied, Parsed, Parser, Pending, Printer, Syntax, Uses, have_types};

pub(super) const FOR: Syntax = Syntax { parse: parse_for, print: print_for };
pub(super) const PARALLEL: Syntax = Syntax { parse: parse_parallel, print: print_parallel };

/// For each bound of an `affine.for`: the text before it, the word before several results, and its map. Its operands
/// are the group of the same number.
const BOUNDS: [(&str, &str, Key); 2] = [("=", "max", key::LOWER_BOUND_MAP), ("to", "min", key::UPPER_BOUND_MAP)];

fn single(symbols: u32, result: AffineExpr) -> AffineMap {
    AffineMap { dimensions: 0, symbols, results: vec![result] }
}

/// `%i = 0 to min #map(%j) step 2 iter_args(%sum = %zero) -> (f32) { ops } {attrs}`
fn parse_for(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    let (cx, counter) = (parser.context(), parser.argument_of(Type::INDEX)?);
    let (mut names, mut initial) = (Uses::new(), Uses::new());
    for (group, (before, keyword, key)) in BOUNDS.into_iter().enumerate() {
        parser.expect_text(before)?;
        let (start, has_keyword) = (parser.offset(), parser.eat_word(keyword));
        if parser.at_number() {
            op.set(key, cx.affine_map_attr(single(0, AffineExpr::Constant(parser.integer(64)?))));
        } else if parser.peek() == b'%' {
            op.state_operands(group, [parser.operand()?]);
            op.set(key, cx.affine_map_attr(single(1, AffineExpr::Symbol(0))));
        } else if parse_applied(parser, op, (group, key))? > 1 && !has_keyword {
            return Err(
                op.error(start, &format!("loop bound affine map with multiple results requires '{keyword}' prefix"))
            );
        }
    }
    op.set(key::STEP, cx.int_attr(Type::INDEX, if parser.eat_word("step") { parser.integer(64)? } else { 1 }));
    if parser.eat_word("iter_args") {
        parser.assignments(&mut names, &mut initial)?;
        parse_arrow(parser, op)?;
    }
    let carried = op.result_types(0).unwrap_or_default().to_vec();
    if carried.len() != initial.len() {
        return Err(op.error(op.offset, "mismatch between the number of loop-carried values and results"));
    }
    op.state_operands("inits", initial);
    op.state_types("inits", carried.iter().copied());
    parse_body(parser, op, &[vec![counter], Argument::list(&names, &carried)].concat())
}

fn parse_body<'a>(parser: &mut Parser<'a>, op: &mut Draft, arguments: &[Argument<'a>]) -> Parsed<()> {
    parser.resolve_groups(op)?;
    parser.numbered_region(op, 0, arguments)?;
    parser.optional_dict().map(|dict| op.dict = dict)
}

fn print_for(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    let (op, cx) = (pending.op, pending.op.context());
    let (&counter, carried) = op.region_args(0).split_first()?;
    have_types(op, carried, op.types_of(op.results()))?;
    have_types(op, op.group("inits"), op.types_of(op.results()))?;
    printer.text(" ");
    printer.untyped_argument(op.body(), counter);
    for (group, (before, keyword, key)) in BOUNDS.into_iter().enumerate() {
        let map = cx.as_affine_map(pending.take(key)?).filter(|map| arity(map) == op.group(group).len())?;
        printer.word(before);
        if map.results.len() != 1 {
            printer.word(keyword);
        }
        printer.text(" ");
        match (arity(map), &map.results[..]) {
            (0, &[AffineExpr::Constant(number)]) => printer.signed(number),
            (1, [AffineExpr::Symbol(0)]) => printer.value(op.group(group)[0]),
            _ => print_applied(printer, pending, (group, key))?,
        }
    }
    if let step @ (..=0 | 2..) = cx.as_i64(pending.take(key::STEP)?)? {
        printer.text(" step ");
        printer.signed(step);
    }
    if !carried.is_empty() {
        printer.word("iter_args");
        printer.assignments(carried, op.group("inits"));
    }
    print_body(printer, pending)
}

fn print_body(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    printer.text(if pending.op.results().is_empty() { "" } else { " " });
    print_arrow(printer, pending, &[])?;
    printer.text(" ");
    printer.numbered_region(pending.op, 0, Implied::ARGUMENTS);
    printer.dict(pending);
    Some(())
}

/// `(%i, %j) = (0, max(%a, 1)) to (%n, 8) step (1, 2) reduce ("addf") -> (f32) { ops } {attrs}`
fn parse_parallel(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    let (cx, names) = (parser.context(), parser.within(b"()", Parser::operands)?);
    parser.expect(b'=')?;
    parse_side(parser, op, LOWER)?;
    parser.expect_word("to")?;
    parse_side(parser, op, UPPER)?;
    let steps = if parser.eat_word("step") { parser.list(b"()", |it| it.integer(64))? } else { vec![1; names.len()] };
    op.set(key::STEPS, cx.array_attr(steps.into_iter().map(|step| cx.int_attr(Type::I64, step))));
    let reduction = |parser: &mut Parser<'_>| Ok(cx.int_attr(Type::I64, parser.case(&COMBINER, "reduction")?.1));
    let reductions = if parser.eat_word("reduce") { parser.list(b"()", reduction)? } else { Vec::new() };
    op.set(key::REDUCTIONS, cx.array_attr(reductions));
    parse_arrow(parser, op)?;
    parse_body(parser, op, &Argument::list(&names, &vec![Type::INDEX; names.len()]))
}

fn parse_side(parser: &mut Parser<'_>, op: &mut Draft, side: Side) -> Parsed<()> {
    let (cx, mut map) = (parser.context(), InlineMap::default());
    let sizes: Vec<u32> = parser.list(b"()", |parser| {
        if !parser.eat_word(side.keyword) {
            return map.parse_result(parser).map(|()| 1);
        }
        parser.list(b"()", |parser| map.parse_result(parser)).map(|results: Vec<()>| results.len() as u32)
    })?;
    let ty =
        cx.ty(TypeData::Tensor { shape: Some([Some(sizes.len() as u64)].into()), element: Type::I32, encoding: None });
    let bytes: Vec<_> = sizes.iter().flat_map(|size| size.to_le_bytes()).collect();
    op.set(side.groups, cx.dense_attr(ty, size_of::<u32>(), &bytes));
    let map = map.finish(parser, op, 0);
    op.set(side.map, map);
    Ok(())
}

fn print_parallel(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    let (op, cx, mut first) = (pending.op, pending.op.context(), 0);
    op.blocks().next()?;
    printer.text(" ");
    printer.enclosed(b"()", op.region_args(0).iter().copied(), Printer::value);
    for (before, side) in [(" = ", LOWER), (" to ", UPPER)] {
        let (map, groups) = side.of(op).filter(|(map, _)| first + arity(map) <= op.operands().len())?;
        pending.take(side.map).and(pending.take(side.groups))?;
        printer.text(before);
        printer.enclosed(b"()", groups, |printer, group| {
            printer.text(if group.len() > 1 { side.keyword } else { "" });
            printer.text(if group.len() > 1 { "(" } else { "" });
            print_inline(printer, op, first, map, group);
            printer.text(if group.len() > 1 { ")" } else { "" });
        });
        first += arity(map);
    }
    let mut numbers = |key| cx.items(pending.take(key)?).iter().map(|&it| cx.as_i64(it)).collect::<Option<Vec<_>>>();
    let (steps, reductions) = (numbers(key::STEPS)?, numbers(key::REDUCTIONS)?);
    if steps != vec![1; op.region_args(0).len()] {
        printer.text(" step ");
        printer.enclosed(b"()", steps, Printer::signed);
    }
    if !reductions.is_empty() {
        let keywords: Vec<_> = reductions.into_iter().map(|it| COMBINER.keyword(it)).collect::<Option<_>>()?;
        printer.text(" reduce ");
        printer.enclosed(b"()", keywords, Printer::quoted);
    }
    (first == op.operands().len()).then_some(())?;
    print_body(printer, pending)
}
