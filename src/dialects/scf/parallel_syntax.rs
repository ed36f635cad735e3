//! Loops whose iterations may run in any order.

use std::iter::repeat_n;

use super::key;
use super::ops::FORALL_LISTS;
use super::syntax::{only_block, print_arrow_results, print_spaced_region};
use crate::dialects::memref::ops::DYNAMIC;
use crate::ir::{Attr, Key, OpRef, Opcode, Type, Value};
use crate::text::{Argument, Draft, Fits, Implied, Parsed, Parser, Pending, Printer, Syntax, Uses, have_types};

fn parse_names<'a>(parser: &mut Parser<'a>) -> Parsed<Uses<'a>> {
    parser.list(b"()", Parser::operand)
}

fn print_values(printer: &mut Printer<'_>, before: &str, values: &[Value]) {
    printer.text(before);
    printer.enclosed(b"()", values.iter().copied(), Printer::value);
}

fn set_group_sizes(parser: &Parser<'_>, op: &mut Draft, sizes: [usize; 4]) {
    op.set(key::OPERAND_SEGMENT_SIZES, parser.context().dense_array_attr(Type::I32, sizes.map(|size| size as i64)));
}

pub(crate) const PARALLEL: Syntax = Syntax { parse: parse_parallel, print: print_parallel };

/// `(%i, %j) = (%a, %b) to (%c, %d) step (%e, %f) init (%zero) -> f32 { ops } {attrs}`
fn parse_parallel(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    let counters = parse_names(parser)?;
    for word in ["=", "to", "step"] {
        parser.expect_text(word)?;
        let (start, bounds) = (parser.offset(), parse_names(parser)?);
        if bounds.len() != counters.len() {
            return Err(op.error(start, &format!("expected {} operands", counters.len())));
        }
        parser.operands_of_type(op, &bounds, Type::INDEX)?;
    }
    let initial = if parser.eat_word("init") { parse_names(parser)? } else { Uses::new() };
    if parser.eat_text("->") {
        op.results = parser.result_types()?;
    }
    parser.resolve_all(&initial, &op.results, &mut op.operands)?;
    set_group_sizes(parser, op, [counters.len(), counters.len(), counters.len(), initial.len()]);
    parser.numbered_region(op, 0, &Argument::list(&counters, &vec![Type::INDEX; counters.len()]))?;
    parser.optional_dict().map(|dict| op.dict = dict)
}

fn print_parallel(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    let op = pending.op;
    let counters = op.body().block_args(only_block(op, 0, Opcode::ScfReduce)?);
    for list in [counters, op.group(0), op.group(1), op.group(2)] {
        have_types(op, list, repeat_n(Type::INDEX, counters.len()))?;
    }
    have_types(op, op.group(3), op.types_of(op.results()))?;
    pending.take(key::OPERAND_SEGMENT_SIZES);
    print_values(printer, " ", counters);
    for (group, word) in [" = ", " to ", " step "].into_iter().enumerate() {
        print_values(printer, word, op.group(group));
    }
    if !op.results().is_empty() {
        print_values(printer, " init ", op.group(3));
    }
    print_arrow_results(printer, op);
    print_spaced_region(printer, op, 0, Implied::ARGUMENTS);
    printer.dict(pending);
    Some(())
}

pub(crate) const REDUCE: Syntax = Syntax { parse: parse_reduce, print: print_reduce };

/// `(%a, %b : f32, i32) { ops }, { ops } {attrs}`
fn parse_reduce(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    if parser.peek() == b'(' {
        parser.within(b"()", |parser| parser.typed_operands(&mut op.operands))?;
        parser.separated(|parser| parser.region(op.id, &[]).map(drop))?;
    }
    parser.optional_dict().map(|dict| op.dict = dict)
}

fn print_reduce(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    let op = pending.op;
    (op.operands().len() == op.regions().len()).then_some(())?;
    if !op.operands().is_empty() {
        for (position, &operand) in op.operands().iter().enumerate() {
            printer.text(if position == 0 { "(" } else { ", " });
            printer.value(operand);
        }
        printer.text(" : ");
        printer.types(op.types_of(op.operands()));
        printer.text(")");
    }
    for region in 0..op.regions().len() {
        printer.text(if region == 0 { "" } else { "," });
        print_spaced_region(printer, op, region, Implied::empty());
    }
    printer.dict(pending);
    Some(())
}

pub(crate) const FORALL: Syntax = Syntax { parse: parse_forall, print: print_forall };

/// `(4, %n)`, as `count` numbers under `list`. Returns how many of them are operands.
fn parse_bounds(parser: &mut Parser<'_>, op: &mut Draft, list: Key, count: usize) -> Parsed<usize> {
    let (start, mut uses) = (parser.offset(), Uses::new());
    let numbers: Vec<_> = parser.list(b"()", |parser| {
        if parser.peek() != b'%' {
            return parser.integer(64);
        }
        uses.push(parser.operand()?);
        Ok(DYNAMIC)
    })?;
    if numbers.len() != count {
        return Err(op.error(start, &format!("expected {count} bounds")));
    }
    op.set(list, parser.context().dense_array_attr(Type::I64, numbers));
    parser.operands_of_type(op, &uses, Type::INDEX).map(|()| uses.len())
}

/// `(%i) in (4)` or `(%i) = (0) to (%n) step (2)`, then `shared_outs(%a = %b) -> (types) { ops } {attrs}`
fn parse_forall(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    let (mut names, mut sizes, cx) = (parse_names(parser)?, [0; 4], parser.context());
    let rank = names.len();
    if parser.eat_word("in") {
        op.set(key::STATIC_LOWER_BOUND, cx.dense_array_attr(Type::I64, repeat_n(0, rank)));
        op.set(key::STATIC_STEP, cx.dense_array_attr(Type::I64, repeat_n(1, rank)));
        sizes[1] = parse_bounds(parser, op, key::STATIC_UPPER_BOUND, rank)?;
    } else {
        for (group, word) in ["=", "to", "step"].into_iter().enumerate() {
            parser.expect_text(word)?;
            sizes[group] = parse_bounds(parser, op, FORALL_LISTS[group], rank)?;
        }
    }
    if parser.eat_word("shared_outs") {
        let mut outputs = Uses::new();
        parser.assignments(&mut names, &mut outputs)?;
        parser.expect_text("->")?;
        op.results = parser.result_types()?;
        parser.resolve_all(&outputs, &op.results, &mut op.operands)?;
        sizes[3] = outputs.len();
    }
    set_group_sizes(parser, op, sizes);
    let types: Vec<_> = repeat_n(Type::INDEX, rank).chain(op.results.iter().copied()).collect();
    parser.numbered_region(op, 0, &Argument::list(&names, &types))?;

    // The terminator that the text may leave out has a region of its own.
    let body = parser.body();
    let implied =
        body.op(op.id).region_end(0).filter(|end| end.opcode() == Opcode::ScfInParallel && end.regions().is_empty());
    if let Some(end) = implied.map(OpRef::id) {
        let region = body.add_region(end);
        body.append_block(region);
    }
    parser.optional_dict().map(|dict| op.dict = dict)
}

fn print_forall(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    let op = pending.op;
    let args = op.body().block_args(only_block(op, 0, Opcode::ScfInParallel)?);
    let lists = FORALL_LISTS.map(|list| op.context().numbers(pending.take(list).unwrap_or(Attr::UNIT)));
    let rank = lists[0].len();
    have_types(op, args, repeat_n(Type::INDEX, rank).chain(op.types_of(op.results())))?;
    have_types(op, op.group(3), op.types_of(op.results()))?;
    for (group, list) in lists.iter().enumerate() {
        let dynamic = list.iter().filter(|&&number| number == DYNAMIC).map(|_| Type::INDEX);
        have_types(op, op.group(group), dynamic).filter(|()| list.len() == rank)?;
    }
    pending.take(key::OPERAND_SEGMENT_SIZES);
    print_values(printer, " ", &args[..rank]);
    let is_normal = lists[0].iter().all(|&start| start == 0) && lists[2].iter().all(|&step| step == 1);
    let shown: &[(usize, &str)] = if is_normal { &[(1, " in ")] } else { &[(0, " = "), (1, " to "), (2, " step ")] };
    for &(group, word) in shown {
        let mut operands = op.group(group).iter();
        printer.text(word);
        printer.enclosed(b"()", lists[group], |printer, &number| match number {
            DYNAMIC if let Some(&operand) = operands.next() => printer.value(operand),
            _ => printer.signed(number),
        });
    }
    if !op.results().is_empty() {
        printer.word("shared_outs");
        printer.assignments(&args[rank..], op.group(3));
    }
    print_arrow_results(printer, op);
    let has_empty_end = op.region_end(0)?.walk().count() == 1;
    print_spaced_region(printer, op, 0, if has_empty_end { Implied::all() } else { Implied::ARGUMENTS });
    printer.dict(pending);
    Some(())
}

pub(crate) const IN_PARALLEL: Syntax = Syntax { parse: parse_in_parallel, print: print_in_parallel };

/// `{ ops } {attrs}`
fn parse_in_parallel(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    let region = parser.region(op.id, &[])?;
    if parser.body().entry_block(region).is_none() {
        parser.body().append_block(region);
    }
    parser.optional_dict().map(|dict| op.dict = dict)
}

fn print_in_parallel(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    print_spaced_region(printer, pending.op, 0, Implied::BLOCK);
    printer.dict(pending);
    Some(())
}
