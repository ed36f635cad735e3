//! Globals, and the lists of views.

use super::key;
use super::ops::DYNAMIC;
use super::strided::{MemRef, tensor_like};
use crate::ir::def::Part;
use crate::ir::{Attr, AttrData, Key, Type};
use crate::text::{Directive, Draft, Fits, Implied, Infer, Parsed, Parser, Pending, Printer, Syntax, have_types};

/// `{=mixed $operands @numbers}`: `[0, %i]`, where [`DYNAMIC`] among the numbers stands for the next operand.
pub(crate) const MIXED: Directive = Directive {
    name: "mixed",
    parse: |parser, op, parts| parse_mixed(parser, op, parts, b"[]"),
    print: |printer, pending, parts| print_mixed(printer, pending, parts, b"[]"),
};

fn mixed_parts(parts: &[Part]) -> (usize, Key) {
    let &[Part::Operands(group), Part::Property(numbers)] = parts else {
        unreachable!("the directive takes a group of operands and a property")
    };
    (group, numbers.key)
}

pub(crate) fn parse_mixed(parser: &mut Parser<'_>, op: &mut Draft, parts: &[Part], brackets: &[u8; 2]) -> Parsed<()> {
    let (group, key) = mixed_parts(parts);
    let numbers = parser.list(brackets, |parser| {
        if parser.peek() == b'%' {
            op.state_operands(group, [parser.operand()?]);
            return Ok(DYNAMIC);
        }
        match (parser.at, parser.at_number().then(|| parser.integer(64)).transpose()?) {
            (start, None | Some(DYNAMIC)) => Err(op.error(start, "expected SSA value or integer")),
            (_, Some(number)) => Ok(number),
        }
    })?;
    op.set(key, parser.cx.attr(AttrData::DenseArray(Type::I64, numbers)));
    Ok(())
}

pub(crate) fn print_mixed(
    printer: &mut Printer<'_>,
    pending: &mut Pending<'_>,
    parts: &[Part],
    brackets: &[u8; 2],
) -> Fits {
    let ((group, key), op) = (mixed_parts(parts), pending.op);
    let (numbers, mut operands) = (printer.cx.numbers(pending.take(key)?), op.operand_range(group));
    if numbers.iter().filter(|&&number| number == DYNAMIC).count() != operands.len() {
        return None;
    }
    printer.enclosed(brackets, numbers, |printer, &number| {
        match (number == DYNAMIC).then(|| operands.next()).flatten() {
            Some(operand) => printer.operand(op, operand),
            None => printer.signed(number),
        }
    });
    Some(())
}

pub(crate) const GLOBAL: Syntax = Syntax { parse: parse_global, print: print_global };

/// `"private" constant @name : memref<2xi32> = dense<[1, 2]> {attrs}`
fn parse_global(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    if parser.peek() == b'"' {
        op.set(key::SYM_VISIBILITY, parser.cx.string_attr(parser.string()?));
    }
    parser.unit_keyword(op, "constant", key::CONSTANT);
    parser.name_symbol(op)?;
    parser.expect(b':')?;
    let (start, ty) = (parser.at, parser.ty()?);
    if !MemRef::of(parser.cx, ty).is_some_and(|memref| memref.has_static_shape()) {
        let message = format!("type should be static shaped memref, but got '{}'", parser.cx.type_text(ty));
        return Err(op.error(start, &message));
    }
    op.set(key::TYPE, parser.cx.type_attr(ty));
    if parser.eat(b'=') {
        let value = if parser.eat_word("uninitialized") { Attr::UNIT } else { parse_initial_value(parser, op, ty)? };
        op.set(key::INITIAL_VALUE, value);
    }
    parser.optional_dict().map(|dict| op.dict = dict)
}

fn print_global(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    let ty = pending
        .take_type(key::TYPE)
        .filter(|&ty| MemRef::of(printer.cx, ty).is_some_and(|it| it.has_static_shape()))?;
    if let Some(visibility) = pending.take_str(key::SYM_VISIBILITY) {
        printer.text(" ");
        printer.string(visibility);
    }
    printer.unit_keyword(pending, "constant", key::CONSTANT);
    printer.symbol_name(pending)?;
    printer.colon_type(ty);
    match pending.take(key::INITIAL_VALUE) {
        None => {}
        Some(Attr::UNIT) => printer.text(" = uninitialized"),
        Some(value) => print_initial_value(printer, value, tensor_like(printer.cx, ty))?,
    }
    printer.dict(pending);
    Some(())
}

fn parse_initial_value(parser: &mut Parser<'_>, op: &Draft, memref: Type) -> Parsed<Attr> {
    if !["dense", "sparse", "dense_resource"].into_iter().any(|word| parser.at_word(word)) {
        return Err(op.error(parser.at, "initial value should be a unit or elements attribute"));
    }
    parser.implied_elements_type = Some(tensor_like(parser.cx, memref));
    parser.attr()
}

/// An elements attribute without its type, which is the end of its usual text.
fn print_initial_value(printer: &mut Printer<'_>, value: Attr, ty: Type) -> Fits {
    (printer.cx.attr_type(value) == Some(ty)).then(|| {
        printer.text(" = ");
        printer.spell_attr(value);
        let end = printer.out.len();
        printer.colon_type(ty);
        printer.rewind(end - (printer.out.len() - end));
    })
}

/// `{=choice @property}`: one of two words, for a property that is true or false.
pub(crate) const CHOICE: Directive = Directive { name: "choice", parse: parse_choice, print: print_choice };

/// The property, and its words for `true` and `false`.
fn choice_parts(parts: &[Part]) -> (Key, [&'static str; 2]) {
    let &[Part::Property(property)] = parts else { unreachable!("the directive takes a property") };
    (property.key, if property.key == key::IS_WRITE { ["write", "read"] } else { ["data", "instr"] })
}

fn parse_choice(parser: &mut Parser<'_>, op: &mut Draft, parts: &[Part]) -> Parsed<()> {
    let (key, [yes, no]) = choice_parts(parts);
    let is_true = parser.eat_word(yes);
    if !is_true && !parser.eat_word(no) {
        return Err(parser.expected(&format!("'{no}' or '{yes}'")));
    }
    op.set(key, if is_true { Attr::TRUE } else { Attr::FALSE });
    Ok(())
}

fn print_choice(printer: &mut Printer<'_>, pending: &mut Pending<'_>, parts: &[Part]) -> Fits {
    let (key, words) = choice_parts(parts);
    let value = pending.take(key)?;
    printer.text(words[[Attr::TRUE, Attr::FALSE].iter().position(|&known| known == value)?]);
    Some(())
}

/// `{=map @property}`: `(i, j) -> (j, i)`, without `affine_map<…>` around it.
pub(crate) const MAP: Directive = Directive { name: "map", parse: parse_map, print: print_map };

fn parse_map(parser: &mut Parser<'_>, op: &mut Draft, _: &[Part]) -> Parsed<()> {
    let map = parser.affine_map()?;
    op.set(key::PERMUTATION, map);
    Ok(())
}

fn print_map(printer: &mut Printer<'_>, pending: &mut Pending<'_>, _: &[Part]) -> Fits {
    printer.bare_affine_map(printer.cx.as_affine_map(pending.take(key::PERMUTATION)?)?);
    Some(())
}

pub(crate) const ALLOCA_SCOPE: Syntax = Syntax { parse: parse_scope, print: print_scope };

/// `-> (i32) { ops } {attrs}`
fn parse_scope(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    if parser.eat_text("->") {
        op.results = parser.result_types()?;
    }
    parser.numbered_region(op, 0, &[])?;
    parser.optional_dict().map(|dict| op.dict = dict)
}

fn print_scope(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    let op = pending.op;
    have_types(op, op.region_args(0), [])?;
    if !op.results().is_empty() {
        printer.text(" -> ");
        printer.enclosed(b"()", op.types_of(op.results()), Printer::ty);
    }
    printer.text(" ");
    printer.numbered_region(op, 0, Implied::empty());
    printer.dict(pending);
    Some(())
}

/// For an op with one result for each operand, of the same type.
pub(crate) const SAME_RESULTS: Infer = Infer(|_, op| {
    let types = op.operand_types(0).unwrap_or_default().to_vec();
    op.state_results(0, types);
    Ok(())
});
