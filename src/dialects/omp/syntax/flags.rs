//! Lists of words that stand for bits or modifiers.

use super::super::attributes::{HINTS, MAP_CLAUSES, MAP_FLAGS, MAP_FLAGS_NAME, REQUIREMENTS, SCHEDULE_MODIFIER};
use super::super::key;
use crate::ir::def::Enumeration;
use crate::ir::{Attr, Entries, Str, Type};
use crate::text::{Directive, Fits, Parsed, Parser, Printer, ShapeSyntax};

/// Cases with a separator between them, or `none`.
fn parse_bits(parser: &mut Parser<'_>, cases: &Enumeration, separator: u8, what: &str) -> Parsed<i64> {
    let mut bits = 0;
    loop {
        if !parser.eat_word("none") {
            bits |= parser.case(cases, what)?.1;
        }
        if !parser.eat(separator) {
            return Ok(bits);
        }
    }
}

fn print_bits(printer: &mut Printer<'_>, cases: &Enumeration, separator: &str, bits: i64) -> Fits {
    printer.text(&if bits == 0 { "none".into() } else { cases.split(bits)?.join(separator) });
    Some(())
}

fn parse_set(parser: &mut Parser<'_>, cases: &Enumeration, what: &str) -> Parsed<Entries> {
    let cx = parser.context();
    Ok(cx.entries_of([(key::VALUE, cx.int_attr(Type::I64, parse_bits(parser, cases, b'|', what)?))]))
}

fn print_set(printer: &mut Printer<'_>, cases: &Enumeration, parameters: &[(Str, Attr)]) {
    let bits = parameters.first().and_then(|value| printer.context().as_i64(value.1));
    printer.text(" ");
    print_bits(printer, cases, "|", bits.unwrap_or(0));
}

pub(crate) const MAP_FLAG_SET: ShapeSyntax = ShapeSyntax {
    parse: |parser| parse_set(parser, &MAP_FLAGS, "map flag"),
    print: |printer, parameters| print_set(printer, &MAP_FLAGS, parameters),
};

pub(crate) const REQUIREMENT_SET: ShapeSyntax = ShapeSyntax {
    parse: |parser| parse_set(parser, &REQUIREMENTS, "requirement"),
    print: |printer, parameters| print_set(printer, &REQUIREMENTS, parameters),
};

pub(super) const HINT: Directive = Directive {
    name: "hint",
    parse: |parser, op, _| {
        let bits = parse_bits(parser, &HINTS, b',', "hint")?;
        op.set(key::HINT, parser.context().int_attr(Type::I64, bits));
        Ok(())
    },
    print: |printer, pending, _| {
        print_bits(printer, &HINTS, ", ", pending.op.context().as_i64(pending.take(key::HINT)?)?)
    },
};

pub(super) const MAP_CLAUSE_LIST: Directive = Directive {
    name: "map_clauses",
    parse: |parser, op, _| {
        let (cx, mut bits) = (parser.context(), 0);
        parser.separated(|parser| {
            // Earlier releases of MLIR have the longer word for a map with no flag.
            if !parser.eat_word("none") && !parser.eat_word("exit_release_or_enter_alloc") {
                bits |= parser.case(&MAP_CLAUSES, "map clause")?.1;
            }
            Ok(())
        })?;
        op.set(key::MAP_TYPE, cx.dialect_attr(MAP_FLAGS_NAME, [(key::VALUE, cx.int_attr(Type::I64, bits))]));
        Ok(())
    },
    print: |printer, pending, _| {
        let cx = pending.op.context();
        print_bits(printer, &MAP_CLAUSES, ", ", cx.as_i64(cx.entry(pending.take(key::MAP_TYPE)?, key::VALUE)?)?)
    },
};

/// `, monotonic, simd`. Before a lone `simd`, the modifier is `none`.
pub(super) const SCHEDULE_MODIFIERS: Directive = Directive {
    name: "schedule_modifiers",
    parse: |parser, op, _| {
        if !parser.eat(b',') {
            return Ok(());
        }
        let (word, modifier) = parser.case(&SCHEDULE_MODIFIER, "schedule modifier")?;
        let is_followed = word != "simd" && parser.eat(b',');
        if is_followed {
            parser.expect_word("simd")?;
        }
        if is_followed || word == "simd" {
            op.set(key::SCHEDULE_SIMD, Attr::UNIT);
        }
        let modifier = SCHEDULE_MODIFIER.attr(parser.context(), if word == "simd" { 0 } else { modifier });
        op.properties.extend(modifier.map(|attr| (key::SCHEDULE_MOD, attr)));
        Ok(())
    },
    print: |printer, pending, _| {
        if pending.get(key::SCHEDULE_MOD).is_some() {
            printer.text(",");
            printer.case_keyword(pending, key::SCHEDULE_MOD, &SCHEDULE_MODIFIER);
        }
        if pending.take(key::SCHEDULE_SIMD).is_some() {
            printer.text(", simd");
        }
        Some(())
    },
};
