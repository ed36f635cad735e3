//! SPIR-V's modules, functions and constants.

use super::key;
use super::settings::{self, Setting};
use crate::ir::Attr;
use crate::text::{Draft, Fits, Implied, Parsed, Parser, Pending, Printer, Syntax, shown};

fn take_setting(pending: &mut Pending<'_>, setting: &Setting) -> Option<String> {
    pending.take(setting.property)?;
    Some(setting.of(pending.op)?.join("|"))
}

fn parse_setting(parser: &mut Parser<'_>, op: &mut Draft, setting: &Setting) -> Parsed<()> {
    let (start, words) = (parser.at, parser.key(setting.property.name())?);
    let words = shown(&words);
    let invalid = || op.error(start, &format!("invalid {} attribute specification: \"{words}\"", setting.property));
    let value = setting.attr(parser.cx, &words).ok_or_else(invalid)?;
    op.set(setting.property, value);
    Ok(())
}

pub(crate) const MODULE: Syntax = Syntax { parse: parse_module, print: print_module };

/// `@name Logical GLSL450 requires #spirv.vce<…> attributes {attrs} { ops }`
fn parse_module(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    if parser.peek() == b'@' {
        parser.name_symbol(op)?;
    }
    parse_setting(parser, op, &settings::ADDRESSING_MODEL)?;
    parse_setting(parser, op, &settings::MEMORY_MODEL)?;
    if parser.eat_word("requires") {
        op.set(key::VCE_TRIPLE, parser.attr()?);
    }
    parser.keyword_attrs(op)?;
    parser.numbered_region(op, 0, &[])
}

fn print_module(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    pending.op.blocks().next()?;
    if pending.get(key::SYM_NAME).is_some() {
        printer.symbol_name(pending)?;
    }
    printer.word(&take_setting(pending, &settings::ADDRESSING_MODEL)?);
    printer.word(&take_setting(pending, &settings::MEMORY_MODEL)?);
    if let Some(triple) = pending.take(key::VCE_TRIPLE) {
        printer.text(" requires ");
        printer.attr(triple);
    }
    printer.keyword_attrs(pending);
    printer.optional_region(pending.op, Implied::BLOCK);
    Some(())
}

pub(crate) const FUNCTION: Syntax = Syntax { parse: parse_function, print: print_function };

/// `@name(%a: i32) -> i32 "Inline" attributes {attrs} { ops }`
fn parse_function(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    let arguments = parser.builtin_signature(op)?;
    parse_setting(parser, op, &settings::FUNCTION_CONTROL)?;
    parser.function_body(op, &arguments)
}

fn print_function(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    printer.signature(pending)?;
    printer.text(" ");
    printer.quoted(&take_setting(pending, &settings::FUNCTION_CONTROL)?);
    printer.keyword_attrs(pending);
    printer.optional_region(pending.op, Implied::ARGUMENTS);
    Some(())
}

pub(crate) const CONSTANT: Syntax = Syntax { parse: parse_constant, print: print_constant };

/// `7 : i32`
fn parse_constant(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    let has_type = |parser: &Parser<'_>, value: Attr| parser.cx.attr_type(value).is_some();
    let value = parser.attr_where("an integer, a float or a vector of those", has_type)?;
    op.set(key::VALUE, value);
    op.results.extend(parser.cx.attr_type(value));
    Ok(())
}

fn print_constant(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    let value =
        pending.take(key::VALUE).filter(|&value| printer.cx.attr_type(value) == Some(pending.op.result_type()))?;
    pending.rest().next().is_none().then(|| {
        printer.text(" ");
        printer.attr(value);
    })
}
