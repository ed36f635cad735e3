//! The attributes that describe compiled device code.

use super::key;
use crate::ir::def::shape::Holds::{self, Any, Bracketed, Of, Word};
use crate::ir::def::shape::Style;
use crate::ir::def::{Shape, enumerations, shapes};
use crate::ir::{Attr, AttrName, Entries, Key, Str};
use crate::text::{Parsed, Parser, Printer, ShapeSyntax};

enumerations! {
    FORMAT in Int(32): "offload" 1, "assembly" 2, "bin" 3, "fatbin" 4;
}

const KERNELS: Holds = Of("gpu.kernel_table");
const OBJECT_FORMAT: Holds = Word(&FORMAT, "GPU compilation format");

pub(super) const ATTRIBUTES: &[Shape] = shapes! {
    "gpu.object" = Style::custom(&OBJECT), {
        target: Any, properties? Any, kernels? KERNELS, format? OBJECT_FORMAT, object: Holds::String
    };
    "gpu.select_object" = Style::custom(&SELECTION), { target? Any };
    "gpu.kernel_table" = Style::custom(&KERNEL_TABLE), { kernels~ Bracketed(&Any) };
    "gpu.kernel_metadata" = Style::custom(&KERNEL), { name: Holds::String, function_type: Holds::Type, arg_attrs? Any, metadata? Any };
};

/// Reads `name = value`, if that name comes next, and says whether it did.
fn parse_named(parser: &mut Parser<'_>, entries: &mut Entries, name: Key, holds: Holds) -> Parsed<bool> {
    let is_there = parser.eat_word(name.name());
    if is_there {
        parser.expect(b'=')?;
        entries.push((name.interned(parser.context()), parser.parameter_value(holds)?));
    }
    Ok(is_there)
}

fn print_named(printer: &mut Printer<'_>, &(name, value): &(Str, Attr)) {
    printer.raw(name);
    printer.text(" = ");
    printer.stripped_attr(value, "gpu.kernel_table");
}

const OBJECT: ShapeSyntax = ShapeSyntax { parse: |parser| parser.within(b"<>", parse_object), print: print_object };

/// `#nvvm.target, properties = {…}, kernels = <[…]>, assembly = "…"`. With no format, it is a fat binary.
fn parse_object(parser: &mut Parser<'_>) -> Parsed<Entries> {
    let cx = parser.context();
    let mut entries = cx.entries_of([(key::TARGET, parser.attr()?)]);
    parser.expect(b',')?;
    for (name, holds) in [(key::PROPERTIES, Any), (key::KERNELS, KERNELS)] {
        if parse_named(parser, &mut entries, name, holds)? {
            parser.expect(b',')?;
        }
    }
    if parser.peek() != b'"' {
        let format = parser.parameter_value(OBJECT_FORMAT)?;
        entries.extend((format != cx.keyword_attr("fatbin")).then(|| (key::FORMAT.interned(cx), format)));
        parser.expect(b'=')?;
    }
    entries.push((key::OBJECT.interned(cx), parser.parameter_value(Holds::String)?));
    Ok(entries)
}

fn print_object(printer: &mut Printer<'_>, entries: &[(Str, Attr)]) {
    let cx = printer.context();
    printer.text("<");
    for entry @ &(name, value) in entries {
        let is = |key: Key| name == key.interned(cx);
        if is(key::PROPERTIES) || is(key::KERNELS) {
            print_named(printer, entry);
        } else {
            printer.attr(value);
        }
        printer.text(match () {
            () if is(key::FORMAT) => " = ",
            () if is(key::OBJECT) => ">",
            () => ", ",
        });
    }
}

/// `<1>`, `<#nvvm.target>` or nothing.
const SELECTION: ShapeSyntax = ShapeSyntax {
    parse: |parser| {
        let target = (parser.peek() == b'<').then(|| parser.within(b"<>", Parser::attr)).transpose()?;
        Ok(parser.context().entries_of(target.map(|target| (key::TARGET, target))))
    },
    print: |printer, entries| {
        if !entries.is_empty() {
            print_values(printer, entries);
        }
    },
};

/// `<[kernels]>` or `<>`.
const KERNEL_TABLE: ShapeSyntax = ShapeSyntax {
    parse: |parser| {
        let kernels: Vec<_> =
            parser.list(b"<>", |parser| parser.parameter_value(Bracketed(&Of("gpu.kernel_metadata"))))?;
        Ok(parser.context().entries_of(kernels.into_iter().map(|kernels| (key::KERNELS, kernels))))
    },
    print: print_values,
};

fn print_values(printer: &mut Printer<'_>, entries: &[(Str, Attr)]) {
    printer.enclosed(b"<>", entries, |printer, entry| printer.attr(entry.1));
}

const KERNEL: ShapeSyntax = ShapeSyntax { parse: |parser| parser.within(b"<>", parse_kernel), print: print_kernel };

/// `"name", (i32) -> (), arg_attrs = […], metadata = {…}`
fn parse_kernel(parser: &mut Parser<'_>) -> Parsed<Entries> {
    let name = parser.parameter_value(Holds::String)?;
    parser.expect(b',')?;
    let mut entries =
        parser.context().entries_of([(key::NAME, name), (key::FUNCTION_TYPE, parser.parameter_value(Holds::Type)?)]);
    while parser.eat(b',') {
        if !parse_named(parser, &mut entries, key::ARG_ATTRS, Any)?
            && !parse_named(parser, &mut entries, key::METADATA, Any)?
        {
            return Err(parser.expected("'arg_attrs' or 'metadata'"));
        }
    }
    Ok(entries)
}

fn print_kernel(printer: &mut Printer<'_>, entries: &[(Str, Attr)]) {
    printer.enclosed(b"<>", entries.iter().enumerate(), |printer, (position, entry)| match position {
        0 | 1 => printer.attr(entry.1),
        _ => print_named(printer, entry),
    });
}
