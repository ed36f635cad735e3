//! The func dialect.

use super::definition::{op, optional, required, unit};
use super::llvm::{ARG_ATTRS, NAME, RES_ATTRS};
use super::{Edges, Kind, Traits};

ops! {
    "func." after super::rt::END, pub(crate) consts;

    FuncFunc "func" = op("->").custom().regions(1).is(Traits::SYMBOL).is(Traits::ISOLATED).is(Traits::FUNCTION).with(&[
        NAME, required("function_type", Kind::Type), optional("sym_visibility", Kind::String), ARG_ATTRS, RES_ATTRS,
        unit("no_inline"),
    ]);
    FuncReturn "return" = op("any* ->").format("{attrs} {?$* : %*}").terminator(Edges::Exactly(0));
    FuncCall "call" = op("any* -> any*").format("@callee($*) {attrs} : {types}")
        .with(&[required("callee", Kind::Symbol), ARG_ATTRS, RES_ATTRS, unit("no_inline")]);
    FuncCallIndirect "call_indirect" = op("any, any* -> any*").custom().with(&[ARG_ATTRS, RES_ATTRS]);
    FuncConstant "constant" = op("-> any").format("{attrs} @value : %r").pure().is(Traits::CONSTANT)
        .with(&[required("value", Kind::Symbol)]);
}
