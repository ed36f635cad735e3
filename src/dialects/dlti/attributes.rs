//! The attributes that state a data layout or describe a target.

use super::key;
use crate::ir::Attr;
use crate::ir::def::Shape;
use crate::ir::def::shape::Holds::{Any, Bool, List, Of, Unsigned};
use crate::ir::def::shape::Style;
use crate::ir::def::shapes;
use crate::text::{Parsed, Parser, Printer, ShapeSyntax, error};

const ENTRIES: Style = Style::custom(&ShapeSyntax {
    parse: |parser| {
        let entries: Vec<_> = parser.list(b"<>", parse_entry)?;
        Ok(parser.cx.entries_of([(key::ENTRIES, parser.cx.array_attr(entries))]))
    },
    print: |printer, parameters| {
        let entries = parameters.first().map_or(&[][..], |list| printer.cx.items(list.1));
        printer.enclosed(b"<>", entries.iter().copied(), print_entry);
    },
});

pub(super) const ATTRIBUTES: &[Shape] = shapes! {
    "dlti.dl_entry" = Style::PAIR, { key: Any, value: Any };
    "dlti.dl_spec", "dlti.map", "dlti.target_system_spec", "dlti.target_device_spec" = ENTRIES, {
        entries~ List(&Of("dlti.dl_entry"))
    };
    "dlti.function_pointer_alignment" = Style::between(&["<", ", function_dependent = ", ">"]), {
        alignment: Unsigned(64), function_dependent: Bool
    };
};

/// `key = value` or `#dlti.dl_entry<key, value>`
fn parse_entry(parser: &mut Parser<'_>) -> Parsed<Attr> {
    if parser.peek() == b'#' {
        return parser.stripped_attr("dlti.dl_entry");
    }
    if parser.peek() != b'"' && !parser.at_type() {
        return Err(error(parser.at, "expected a type or a quoted string as the key of a DLTI entry"));
    }
    let key = parser.attr()?;
    parser.expect(b'=')?;
    Ok(parser.cx.dialect_attr("dlti.dl_entry", [(key::KEY, key), (key::VALUE, parser.attr()?)]))
}

/// `key = value`
fn print_entry(printer: &mut Printer<'_>, entry: Attr) {
    let &[(_, key), (_, value)] = printer.cx.entries(entry) else { return printer.attr(entry) };
    printer.spell_attr(key);
    printer.text(" = ");
    printer.attr(value);
}
