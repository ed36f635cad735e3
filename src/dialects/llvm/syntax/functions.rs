//! `llvm.func`.

use super::globals::{parse_comdat_use, parse_linkage, print_comdat_use, print_linkage};
use crate::dialects::llvm::{enums, key};
use crate::ir::{Attr, Type, TypeData};
use crate::text::{Draft, Fits, FunctionSignature, Implied, Parsed, Parser, Pending, Printer, Syntax};

pub(crate) const FUNCTION: Syntax = Syntax { parse: parse_function, print: print_function };

fn parse_function(parser: &mut Parser<'_>, op: &mut Draft) -> Parsed<()> {
    parse_linkage(parser, op);
    parser.case_keyword(op, key::CCONV, &enums::CALLING_CONVENTION);
    let (start, signature) = (parser.at, parser.signature(op)?);
    let ty = function_type(parser, &signature);
    let ty = ty.map_err(|what| op.error(start, &format!("failed to construct function type: expected {what}")))?;
    op.set(key::FUNCTION_TYPE, parser.cx.type_attr(ty));
    if parser.eat_word("vscale_range") {
        let bounds: Vec<_> = parser.list(b"()", |parser| Ok(parser.cx.int_attr(Type::I32, parser.integer(32)?)))?;
        let [min, max] = bounds[..] else {
            return Err(op.error(parser.end, "expected two bounds in 'vscale_range'"));
        };
        op.set(
            key::VSCALE_RANGE,
            parser.cx.dialect_attr("llvm.vscale_range", [(key::MIN_RANGE, min), (key::MAX_RANGE, max)]),
        );
    }
    parse_comdat_use(parser, op)?;
    parser.keyword_attrs(op)?;
    parser.optional_region(op, &signature.arguments)
}

fn print_function(printer: &mut Printer<'_>, pending: &mut Pending<'_>) -> Fits {
    let cx = printer.cx;
    print_linkage(printer, pending);
    printer.case_keyword(pending, key::CCONV, &enums::CALLING_CONVENTION);
    printer.signature(pending)?;
    let bound = |range: Attr, name| cx.entry(range, name).filter(|&it| cx.attr_type(it) == Some(Type::I32));
    let bounds = |range| Some([cx.as_i64(bound(range, key::MIN_RANGE)?)?, cx.as_i64(bound(range, key::MAX_RANGE)?)?]);
    if let Some(bounds) = pending.take_as(key::VSCALE_RANGE, bounds) {
        printer.word("vscale_range");
        printer.enclosed(b"()", bounds, Printer::signed);
    }
    print_comdat_use(printer, pending);
    printer.keyword_attrs(pending);
    printer.optional_region(pending.op, Implied::ARGUMENTS);
    Some(())
}

fn function_type(parser: &Parser<'_>, signature: &FunctionSignature<'_>) -> Result<Type, &'static str> {
    let data = |&ty: &Type| parser.cx.type_data(parser.cx.as_llvm_type(ty));
    let params = &signature.inputs.types[..];
    if params
        .iter()
        .map(data)
        .any(|data| is_builtin_only(data) || matches!(data, TypeData::Void | TypeData::Func { .. }))
    {
        return Err("LLVM type for function arguments");
    }
    let result = match signature.results.types[..] {
        [] => Type::VOID,
        [result] if is_builtin_only(data(&result)) => return Err("LLVM type for function results"),
        [result] => result,
        _ => return Err("zero or one function result"),
    };
    Ok(parser.cx.ty(TypeData::Func { result, params: params.into(), variadic: signature.variadic }))
}

/// Whether a type is one of those that only the higher dialects have.
pub(super) fn is_builtin_only(data: &TypeData) -> bool {
    use TypeData::{Complex, Foreign, Index, MemRef, Tensor, Tuple};
    matches!(
        data,
        Index
            | TypeData::Function { .. }
            | MemRef { .. }
            | Tensor { .. }
            | Complex(_)
            | Tuple(_)
            | Foreign(_)
            | TypeData::Dialect { .. }
            | TypeData::None
    )
}
