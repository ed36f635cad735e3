//! The ops.

use super::{key, syntax, verify};
use crate::analysis::Effects;
use crate::ir::OpRef;
use crate::ir::def::Kind::{self, ArrayOf, Enum, Int};
use crate::ir::def::{OpDef, Property, Traits, defaulted, enumerations, op, ops, optional, required, unit};
use crate::text::Infer;
use crate::verify::Verify;

pub(super) struct Ptr;

enumerations! {
    ORDERING in Int(32): "not_atomic" 0, "unordered" 1, "monotonic" 2, "acquire" 3, "release" 4, "acq_rel" 5, "seq_cst" 6;
    ADD_FLAGS in Int(32): "none" 0, "nusw" 1, "nuw" 2, "inbounds" 3;
    DIFF_FLAGS in Int(8): "none" 0, "nuw" 1, "nsw" 2, "nuw|nsw" 3;
}

/// A list of one number, or of none.
const ALIGNMENT: Property = defaulted(key::ALIGNMENT, ArrayOf(&Int(64)));
const ORDER: Property = defaulted(key::ORDERING, Enum(&ORDERING));
const SYNC_SCOPE: Property = optional(key::SYNCSCOPE, Kind::String);

const MASKED: OpDef = op("->").with(&[ALIGNMENT]).on(&Verify(verify::masked));
const MASKED_READ: OpDef =
    MASKED.format("$0, $1, $2 {?alignment = {=number @alignment}} {attrs} : %0 -> %r").on(&Effects::NONE.reading(0));
const MASKED_WRITE: OpDef =
    MASKED.format("$0, $1, $2 {?alignment = {=number @alignment}} {attrs} : %0, %1").on(&Effects::NONE.writing(1));
const CONVERSION: OpDef = op("->").pure().on(&Verify(verify::conversion));

/// The effects of a load or a store, which are `plain` unless others can observe it.
fn access(op: OpRef<'_>, plain: Effects) -> Effects {
    if op.has_attr(key::VOLATILE) || op.has_attr(key::ORDERING) { Effects::UNKNOWN } else { plain }
}

ops! {
    "ptr." as pub(super) Ptr;

    Constant "constant" = op("-> pointer").format("{attrs} #value").with(&[required(key::VALUE, Kind::Any)]).pure()
        .on(&Infer(syntax::infer_constant)).on(&Verify(verify::constant));
    TypeOffset "type_offset"
        = op("-> intorindex").format("@elementType {attrs} : %r").with(&[required(key::ELEMENT_TYPE, Kind::Type)]).pure();
    Add "ptr_add" = op("base=pointers, offset=intlike -> pointers").format("{?@flags} $base, $offset {attrs} : %base, %offset")
        .with(&[defaulted(key::FLAGS, Enum(&ADD_FLAGS))]).pure().on(&Infer(syntax::infer_sum)).on(&Verify(verify::add));
    Diff "ptr_diff" = op("lhs=A:pointers, rhs=A -> intlike").format("{?{=wraps @flags}} $lhs, $rhs {attrs} : %lhs -> %r")
        .with(&[defaulted(key::FLAGS, Enum(&DIFF_FLAGS))]).pure().on(&Verify(verify::diff));

    Load "load" = op("ptr=pointer -> any").is(Traits::REPEATABLE_TEXT)
        .format("{?volatile@volatile_} $ptr {?atomic {?syncscope(@syncscope)} @ordering} {|nontemporal@nontemporal\
            |invariant@invariant|invariant_group@invariantGroup|alignment = {=number @alignment}} {attrs} : %ptr -> %r")
        .with(&[
            ALIGNMENT, unit(key::VOLATILE), unit(key::NONTEMPORAL), unit(key::INVARIANT), unit(key::INVARIANT_GROUP), ORDER,
            SYNC_SCOPE,
        ]).on(&Verify(verify::access)).on(&Effects::computed(|op| access(op, Effects::NONE.reading(0))));
    Store "store" = op("value=any, ptr=pointer ->").is(Traits::REPEATABLE_TEXT)
        .format("{?volatile@volatile_} $value, $ptr {?atomic {?syncscope(@syncscope)} @ordering} {|nontemporal@nontemporal\
            |invariant_group@invariantGroup|alignment = {=number @alignment}} {attrs} : %value, %ptr")
        .with(&[ALIGNMENT, unit(key::VOLATILE), unit(key::NONTEMPORAL), unit(key::INVARIANT_GROUP), ORDER, SYNC_SCOPE])
        .on(&Verify(verify::access)).on(&Effects::computed(|op| access(op, Effects::NONE.writing(1))));
    MaskedLoad "masked_load" = MASKED_READ.typed("pointer, bool(A), A:anyvector -> A");
    Gather "gather" = MASKED_READ.typed("pointers, bool(A), A:anyvector -> A");
    MaskedStore "masked_store" = MASKED_WRITE.typed("A:anyvector, pointer, bool(A) ->");
    Scatter "scatter" = MASKED_WRITE.typed("A:anyvector, pointers, bool(A) ->");

    ToPtr "to_ptr" = CONVERSION.typed("pointer|memref -> pointer").format("$0 {attrs} : %0 -> %r");
    FromPtr "from_ptr" = CONVERSION.typed("ptr=pointer, metadata=metadata? -> pointer|memref")
        .format("$ptr {?metadata $metadata} {attrs} : %ptr -> %r").on(&Infer(syntax::infer_metadata));
    GetMetadata "get_metadata" = op("pointer|memref -> metadata").format("$0 {attrs} : %0").pure()
        .on(&Infer(syntax::infer_metadata)).on(&Verify(verify::metadata));
}
