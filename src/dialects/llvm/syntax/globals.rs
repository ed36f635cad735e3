//! Globals, aliases and ifuncs.

use crate::dialects::llvm::{enums, key};
use crate::ir::{Opcode, Type, TypeData};
use crate::text::{Draft, Fits, Implied, Parsed, Parser, Pending, Printer, Syntax};

/// `internal hidden thread_local unnamed_addr`, or any of those.
pub(crate) fn parse_linkage(parser: &mut Parser<'_>, op: &mut Draft) {
    parser.case_keyword(op, key::LINKAGE, &enums::LINKAGE);
    parser.case_keyword(op, key::VISIBILITY, &enums::VISIBILITY);
    if op.opcode.def().has(key::THREAD_LOCAL) {
        parser.unit_keyword(op, "thread_local", key::THREAD_LOCAL);
        super::newer::parse_tls_model(parser, op);
    }
    parser.case_keyword(op, key::UNNAMED_ADDR, &enums::UNNAMED_ADDR);
}

/// ` internal hidden thread_local unnamed_addr`, or any of those. Only a function leaves `external` out.
pub(crate) fn print_linkage(printer: &mut Printer<'_>, pending: &mut Pending<'_>) {
    let opcode = pending.op.opcode();
    if opcode != Opcode::Func && pending.get(key::LINKAGE).is_none() {
        printer.word("external");
    }
    printer.case_keyword(pending, key::LINKAGE, &enums::LINKAGE);
    printer.case_keyword(pending, key::VISIBILITY, &enums::VISIBILITY);
    if opcode.def().has(key::THREAD_LOCAL) {
        printer.unit_keyword(pending, "thread_local", key::THREAD_LOCAL);
    }
    printer.case_keyword(pending, key::UNNAMED_ADDR, &enums::UNNAMED_ADDR);
}

/// `comdat(@outer::@inner)`, if that comes next.
pub(crate) fn parse_comdat_use(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    if parser.eat_word("comdat") {
        op.set(key::COMDAT, parser.within(b"()", Parser::symbol_path)?);
    }
    Ok(())
}

/// ` comdat(@outer::@inner)`, if the op has one.
pub(crate) fn print_comdat_use(printer: &mut Printer<'_>, pending: &mut Pending<'_>) {
    if let Some(comdat) = pending.take_symbol(key::COMDAT) {
        printer.word("comdat");
        printer.enclosed(b"()", [comdat], Printer::attr);
    }
}

/// `: type`, if that comes next.
fn parse_optional_type(parser: &mut Parser<'_>, op: &Draft) -> Parsed<Option<Type>> {
    match parser.eat(b':').then(|| parser.types()).transpose()?.as_deref() {
        None => Ok(None),
        Some(&[ty]) => Ok(Some(ty)),
        Some(_) => Err(op.error(op.offset, "expected zero or one type")),
    }
}

pub(crate) const GLOBAL: Syntax = Syntax { parse: parse_global, print: print_global };

/// `internal constant @name(value) comdat(@c::@s) {attrs} : type { initializer }`
fn parse_global(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    parse_linkage(parser, op);
    parser.unit_keyword(op, "constant", key::CONSTANT);
    parser.name_symbol(op)?;
    let value = parser.within(b"()", |parser| (parser.peek() != b')').then(|| parser.attr()).transpose())?;
    op.properties.extend(value.map(|value| (key::VALUE, value)));
    parse_comdat_use(parser, op)?;
    op.dict = parser.optional_dict()?;
    let ty = match (parse_optional_type(parser, op)?, value.and_then(|value| parser.cx.as_str(value))) {
        (Some(ty), _) => ty,
        (None, Some(string)) => parser.cx.array_type(parser.cx.bytes(string).len() as u64, Type::I8),
        (None, None) => return Err(op.error(op.offset, "type can only be omitted for string globals")),
    };
    op.set(key::GLOBAL_TYPE, parser.cx.type_attr(ty));
    parser.optional_region(op, &[])
}

fn print_global(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    let (cx, op, ty, value) = (printer.cx, pending.op, pending.take_type(key::GLOBAL_TYPE)?, pending.take(key::VALUE));
    print_linkage(printer, pending);
    printer.unit_keyword(pending, "constant", key::CONSTANT);
    printer.symbol_name(pending)?;
    printer.enclosed(b"()", value, Printer::attr);
    print_comdat_use(printer, pending);
    printer.dict(pending);
    let string = value.and_then(|value| cx.as_str(value)).filter(|_| op.blocks().next().is_none());
    let implied = string.map(|string| TypeData::Array { len: cx.bytes(string).len() as u64, element: Type::I8 });
    if implied.as_ref() != Some(cx.type_data(ty)) {
        printer.colon_type(ty);
    }
    printer.optional_region(op, Implied::empty());
    Some(())
}

pub(crate) const ALIAS: Syntax = Syntax { parse: parse_alias, print: print_alias };

/// `private @name {attrs} : type { aliasee }`
fn parse_alias(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    parse_linkage(parser, op);
    parser.name_symbol(op)?;
    op.dict = parser.optional_dict()?;
    let ty = parse_optional_type(parser, op)?.ok_or_else(|| parser.expected("':'"))?;
    op.set(key::ALIAS_TYPE, parser.cx.type_attr(ty));
    parser.region(op.id, &[]).map(drop)
}

fn print_alias(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    let (op, ty) = (pending.op, pending.take_type(key::ALIAS_TYPE)?);
    print_linkage(printer, pending);
    printer.symbol_name(pending)?;
    printer.attrs_and_colon(pending);
    printer.ty(ty);
    printer.text(" ");
    printer.region(op.body(), op.regions()[0], Implied::empty());
    Some(())
}

pub(crate) const IFUNC: Syntax = Syntax { parse: parse_ifunc, print: print_ifunc };

/// `external @name : type, resolver_type @resolver {attrs}`
fn parse_ifunc(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    parse_linkage(parser, op);
    parser.name_symbol(op)?;
    for (separator, property) in [(b':', key::I_FUNC_TYPE), (b',', key::RESOLVER_TYPE)] {
        parser.expect(separator)?;
        op.set(property, parser.cx.type_attr(parser.ty()?));
    }
    op.set(key::RESOLVER, parser.symbol_path()?);
    parser.dictionary(op)
}

fn print_ifunc(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    print_linkage(printer, pending);
    printer.symbol_name(pending)?;
    printer.text(" : ");
    printer.types([pending.take_type(key::I_FUNC_TYPE)?, pending.take_type(key::RESOLVER_TYPE)?]);
    printer.text(" ");
    printer.attr(pending.take_symbol(key::RESOLVER)?);
    printer.dict(pending);
    Some(())
}
