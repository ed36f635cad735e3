//! A file has a debug record as `llvm.intr.dbg.*` ops, one for each operand. Unless MLIR can spell the record, those
//! have a stand-in variable, and the record's fields in their locations, since MLIR's passes drop their attributes.

mod pack;
mod unpack;

pub(super) use self::pack::{Spellings, pack};
#[cfg(feature = "llvm")]
pub(crate) use self::unpack::unpack;
pub(super) use self::unpack::{Known, unpack_with};
use crate::ir::{Attr, Context};

/// The fields in a location; `docs/format.md` explains each.
pub(super) mod field {
    crate::keys! {
        VAR "var",
        EXPR "expr",
        LABEL "label",
        KIND "kind",
        ARGS "args",
        ARG "arg",
        ID "id",
        ADDRESS_EXPR "address_expr",
        ADDRESS "address",
        EMPTY "empty",
        LATE "late",
        FILLS "fills",
    }
}

/// The attributes of a `dbg.value` and of a `dbg.label` that MLIR needs, and nothing reads.
pub(super) fn stand_ins(cx: &Context) -> [Attr; 2] {
    let empty = cx.string_attr("");
    let scope = [("scope", cx.dialect_attr("llvm.di_file", [("name", empty), ("directory", empty)]))];
    [(super::key::VAR_INFO, "llvm.di_local_variable"), (super::key::LABEL, "llvm.di_label")]
        .map(|(key, name)| cx.dict_attr([(key, cx.dialect_attr(name, scope))]))
}
