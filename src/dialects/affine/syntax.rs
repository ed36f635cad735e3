//! Maps with their operands.

use super::maps::{arity, map_in, position};
use crate::dialects::memref::syntax::{CHOICE, parse_mixed, print_mixed};
use crate::ir::def::Part;
use crate::ir::{AffineExpr, AffineMap, Attr, Key, OpRef};
use crate::text::{Directive, Directives, Draft, Fits, Parsed, Parser, Pending, Printer, Use, Uses};

pub(super) const DIRECTIVES: Directives = Directives(&[
    Directive {
        name: "applied",
        parse: |parser, op, parts| parse_applied(parser, op, group_and_key(parts)).map(drop),
        print: |printer, pending, parts| print_applied(printer, pending, group_and_key(parts)),
    },
    Directive { name: "subscripts", parse: parse_subscripts, print: print_subscripts },
    Directive { name: "arrow", parse: |parser, op, _| parse_arrow(parser, op), print: print_arrow },
    Directive {
        name: "basis",
        parse: |parser, op, parts| parse_mixed(parser, op, parts, b"()"),
        print: |printer, pending, parts| print_mixed(printer, pending, parts, b"()"),
    },
    CHOICE,
]);

fn group_and_key(parts: &[Part]) -> (usize, Key) {
    let &[Part::Operands(group), Part::Property(property)] = parts else {
        unreachable!("the directive takes a group of operands and a property")
    };
    (group, property.key)
}

/// `#map(%i)[%n]`, or the same with a set. Gives the number of its results.
pub(super) fn parse_applied(parser: &mut Parser<'_>, op: &mut Draft, (group, key): (usize, Key)) -> Parsed<usize> {
    let (cx, start, attr) = (parser.context(), parser.offset(), parser.attr()?);
    let map = map_in(cx, attr).ok_or_else(|| op.error(start, "expected an affine map or set"))?;
    let dimensions = parser.within(b"()", Parser::operands)?;
    let symbols = if parser.peek() == b'[' { parser.within(b"[]", Parser::operands)? } else { Uses::new() };
    if (dimensions.len(), symbols.len()) != (map.dimensions as usize, map.symbols as usize) {
        return Err(op.error(start, "dimension or symbol index mismatch"));
    }
    op.set(key, attr);
    op.state_operands(group, dimensions.into_iter().chain(symbols));
    Ok(map.results.len())
}

pub(super) fn print_applied(printer: &mut Printer<'_>, pending: &mut Pending<'_>, (group, key): (usize, Key)) -> Fits {
    let (op, attr, operands) = (pending.op, pending.take(key)?, pending.op.operand_range(group));
    let map = map_in(op.context(), attr).filter(|map| arity(map) == operands.len())?;
    let first_symbol = operands.start + map.dimensions as usize;
    printer.attr(attr);
    printer.enclosed_operands(b"()", op, operands.start..first_symbol);
    if map.symbols > 0 {
        printer.enclosed_operands(b"[]", op, first_symbol..operands.end);
    }
    Some(())
}

/// A map whose expressions name their operands, as `%i + symbol(%n)` does, while it is being read.
#[derive(Default)]
pub(super) struct InlineMap<'a> {
    dimensions: Vec<Use<'a>>,
    symbols: Vec<Use<'a>>,
    results: Vec<AffineExpr>,
}

fn number_of<'a>(names: &mut Vec<Use<'a>>, name: Use<'a>) -> u32 {
    let known = names.iter().position(|&other| other == name);
    names.extend(known.is_none().then_some(name));
    known.unwrap_or(names.len() - 1) as u32
}

impl<'a> InlineMap<'a> {
    /// Reads one more result.
    pub(super) fn parse_result(&mut self, parser: &mut Parser<'a>) -> Parsed<()> {
        let result = parser.affine_expr(&mut |parser| {
            Ok(if parser.eat_word("symbol") {
                AffineExpr::Symbol(number_of(&mut self.symbols, parser.within(b"()", Parser::operand)?))
            } else {
                AffineExpr::Dimension(number_of(&mut self.dimensions, parser.operand()?))
            })
        })?;
        self.results.push(result);
        Ok(())
    }

    /// Adds the operands to a group, and gives the map.
    pub(super) fn finish(self, parser: &Parser<'a>, op: &mut Draft, group: usize) -> Attr {
        let (dimensions, symbols) = (self.dimensions.len() as u32, self.symbols.len() as u32);
        op.state_operands(group, self.dimensions.into_iter().chain(self.symbols));
        parser.context().affine_map_attr(AffineMap { dimensions, symbols, results: self.results })
    }
}

/// Some results of a map whose operands start at `first`, with commas between them.
pub(super) fn print_inline(
    printer: &mut Printer<'_>,
    op: OpRef<'_>,
    first: usize,
    map: &AffineMap,
    results: &[AffineExpr],
) {
    printer.separated(results, |printer, result| {
        printer.affine_expr(result, &mut |printer, leaf| {
            let is_symbol = matches!(leaf, AffineExpr::Symbol(_));
            printer.text(if is_symbol { "symbol(" } else { "" });
            printer.operand(op, first + position(map, leaf));
            printer.text(if is_symbol { ")" } else { "" });
        });
    });
}

/// `[%i + 1, symbol(%n)]`
fn parse_subscripts(parser: &mut Parser<'_>, op: &mut Draft, parts: &[Part]) -> Parsed<()> {
    let ((group, key), mut map) = (group_and_key(parts), InlineMap::default());
    parser.enclosed(b"[]", |parser| map.parse_result(parser))?;
    let map = map.finish(parser, op, group);
    op.set(key, map);
    Ok(())
}

fn print_subscripts(printer: &mut Printer<'_>, pending: &mut Pending<'_>, parts: &[Part]) -> Fits {
    let ((group, key), op) = (group_and_key(parts), pending.op);
    let operands = op.operand_range(group);
    let map = op.context().as_affine_map(pending.take(key)?).filter(|map| arity(map) == operands.len())?;
    printer.text("[");
    print_inline(printer, op, operands.start, map, &map.results);
    printer.text("]");
    Some(())
}

/// `-> f32` or `-> (f32, i32)`, if the op has results.
pub(super) fn parse_arrow(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    if parser.eat_text("->") {
        op.state_all_results(&parser.result_types()?);
    }
    Ok(())
}

pub(super) fn print_arrow(printer: &mut Printer<'_>, pending: &mut Pending<'_>, _: &[Part]) -> Fits {
    if !pending.op.results().is_empty() {
        printer.text("-> ");
        printer.enclosed(b"()", pending.op.types_of(pending.op.results()), Printer::ty);
    }
    Some(())
}
