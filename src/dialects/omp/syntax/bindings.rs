//! The clauses that name a region's arguments, such as `private(@recipe %outer -> %inner : !llvm.ptr)`, and the region.

use super::super::attributes::REDUCTION_MODIFIER;
use super::super::clauses::{Binding, region_arguments};
use super::super::key;
use crate::ir::def::Part;
use crate::ir::{Attr, Type};
use crate::text::{Argument, Directive, Draft, Fits, Implied, Parsed, Parser, Pending, Printer, Uses, have_types};

/// In `private_maps`, a variable that has no map entry.
const UNMAPPED: i64 = -1;

pub(super) const REGION: Directive = Directive { name: "region", parse, print };

fn parse(parser: &mut Parser<'_>, op: &mut Draft, _: &[Part]) -> Parsed<()> {
    let mut arguments = Vec::new();
    for binding in Binding::of(op.opcode) {
        if !parser.eat_word(binding.keyword) {
            continue;
        }
        arguments.extend(parser.within(b"()", |parser| parse_variables(parser, op, binding))?);
        if binding == Binding::PRIVATE {
            parser.unit_keyword(op, "private_barrier", key::PRIVATE_NEEDS_BARRIER);
        }
    }
    parser.numbered_region(op, 0, &arguments)
}

/// `mod: task, byref @recipe %outer -> %inner [map_idx=1], … : types`
fn parse_variables<'a>(parser: &mut Parser<'a>, op: &mut Draft, binding: Binding) -> Parsed<Vec<Argument<'a>>> {
    let cx = parser.context();
    if binding == Binding::REDUCTION && parser.eat_word("mod") {
        parser.expect(b':')?;
        let (_, modifier) = parser.case(&REDUCTION_MODIFIER, "reduction modifier")?;
        op.properties.extend(REDUCTION_MODIFIER.attr(cx, modifier).map(|attr| (key::REDUCTION_MOD, attr)));
        parser.expect(b',')?;
    }
    let has_maps = binding == Binding::PRIVATE && op.opcode.def().has(key::PRIVATE_MAPS);
    let (mut names, mut symbols, mut by_reference, mut maps) = (Uses::new(), Vec::new(), Vec::new(), Vec::new());
    parser.separated(|parser| {
        by_reference.push(i64::from(binding.by_reference.is_some() && parser.eat_word("byref")));
        if binding.symbols.is_some() {
            symbols.push(parser.symbol_path()?);
        }
        op.state_operands(binding.group, [parser.operand()?]);
        parser.expect_text("->")?;
        names.push(parser.operand()?);
        maps.push(if has_maps && parser.peek() == b'[' { parser.within(b"[]", parse_map_index)? } else { UNMAPPED });
        Ok(())
    })?;
    parser.expect(b':')?;
    let types = parser.types()?;
    parser.check_type_count(&names, types.len())?;
    op.state_types(binding.group, types.iter().copied());
    if let Some(key) = binding.symbols {
        op.set(key, cx.array_attr(symbols));
    }
    if let Some(key) = binding.by_reference {
        // An array holds its elements sign-extended.
        op.set(key, cx.dense_array_attr(Type::I1, by_reference.into_iter().map(|flag| -flag)));
    }
    if maps.iter().any(|&index| index != UNMAPPED) {
        op.set(key::PRIVATE_MAPS, cx.dense_array_attr(Type::I64, maps));
    }
    Ok(Argument::list(&names, &types))
}

fn parse_map_index(parser: &mut Parser<'_>) -> Parsed<i64> {
    parser.expect_word("map_idx")?;
    parser.expect(b'=')?;
    parser.integer(64)
}

fn print(printer: &mut Printer<'_>, pending: &mut Pending<'_>, _: &[Part]) -> Fits {
    let op = pending.op;
    let outer = Binding::of(op.opcode()).flat_map(|binding| op.types_of(op.group(binding.group)));
    have_types(op, region_arguments(op), outer)?;
    for binding in Binding::of(op.opcode()).filter(|binding| !op.group(binding.group).is_empty()) {
        print_variables(printer, pending, binding)?;
        if binding == Binding::PRIVATE {
            printer.unit_keyword(pending, "private_barrier", key::PRIVATE_NEEDS_BARRIER);
        }
        printer.text(" ");
    }
    printer.numbered_region(op, 0, Implied::ARGUMENTS);
    Some(())
}

fn print_variables(printer: &mut Printer<'_>, pending: &mut Pending<'_>, binding: Binding) -> Fits {
    let (op, cx) = (pending.op, pending.op.context());
    let variables = binding.variables(op);
    if let Some(key) = binding.symbols {
        pending.take(key).filter(|&symbols| cx.items(symbols).len() == variables.len())?;
    }
    let mut take_numbers = |key| pending.take(key).map_or(&[][..], |numbers: Attr| cx.numbers(numbers));
    let by_reference = binding.by_reference.map_or(&[][..], &mut take_numbers);
    let maps = if binding == Binding::PRIVATE { take_numbers(key::PRIVATE_MAPS) } else { &[] };
    [by_reference, maps].iter().all(|list| list.is_empty() || list.len() == variables.len()).then_some(())?;

    printer.text(binding.keyword);
    printer.text("(");
    if binding == Binding::REDUCTION && pending.get(key::REDUCTION_MOD).is_some() {
        printer.text("mod:");
        printer.case_keyword(pending, key::REDUCTION_MOD, &REDUCTION_MODIFIER);
        printer.text(", ");
    }
    printer.separated(variables.iter().enumerate(), |printer, (at, variable)| {
        printer.text(if variable.is_by_reference { "byref " } else { "" });
        if let Some(symbol) = variable.symbol {
            printer.attr(symbol);
            printer.text(" ");
        }
        printer.value(variable.outer);
        printer.text(" -> ");
        printer.value(variable.inner);
        if let Some(index) = maps.get(at).filter(|&&index| index != UNMAPPED) {
            printer.text(&format!(" [map_idx={index}]"));
        }
    });
    printer.text(" : ");
    printer.types(op.types_of(op.group(binding.group)));
    printer.text(")");
    Some(())
}
