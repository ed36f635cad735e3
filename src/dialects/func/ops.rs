//! The func dialect.

use super::fold;
use super::{key, promises, syntax, verify};
use crate::analysis::Return;
use crate::dialects::llvm::ops::{ARG_ATTRS, NAME, RES_ATTRS};
use crate::ir::Opcode;
use crate::ir::def::{Count, op, ops, optional, required, unit};
use crate::ir::def::{Kind, Traits};
use crate::verify::{Verify, VerifyAfterRegions};

ops! {
    "func." as pub(crate) Opcode;

    FuncFunc "func" = op("->").regions(1).is(Traits::SYMBOL).is(Traits::ISOLATED).is(Traits::FUNCTION).with(&[
        NAME, required(key::FUNCTION_TYPE, Kind::Type), optional(key::SYM_VISIBILITY, Kind::String), ARG_ATTRS, RES_ATTRS,
        unit(key::NO_INLINE),
    ]).on(&syntax::FUNCTION).on(&Verify(verify::function)).on(&VerifyAfterRegions(promises::check));
    FuncReturn "return" = op("any* ->").format("{attrs} {?$* : %*}").terminator(Count::Exactly(0))
        .on(&Verify(verify::ret)).on(&Return::PLAIN);
    FuncCall "call" = op("any* -> any*").format("@callee($*) {attrs} : {types}")
        .with(&[required(key::CALLEE, Kind::Symbol), ARG_ATTRS, RES_ATTRS, unit(key::NO_INLINE)]).is(Traits::CALL)
        .on(&Verify(verify::call));
    FuncCallIndirect "call_indirect" = op("any, any* -> any*").is(Traits::REPEATABLE_TEXT).with(&[ARG_ATTRS, RES_ATTRS])
        .on(&syntax::INDIRECT_CALL).on(&Verify(verify::indirect_call)).on(&fold::CALL_INDIRECT);
    FuncConstant "constant" = op("-> any").format("{attrs} @value : %r").pure().is(Traits::CONSTANT)
        .with(&[required(key::VALUE, Kind::Symbol)]).on(&Verify(verify::constant));
}
