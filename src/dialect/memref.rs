//! The memref dialect.
//!
//! The operands of an allocation are its dynamic sizes, then the symbols of its layout. Those of a view are its source,
//! then a value for each [`DYNAMIC`] in the lists that [`VIEW_LISTS`] names.

use super::Kind::{self, Int, Numbers};
use super::definition::{defaulted, op, optional, required, unit};
use super::llvm::{ALIGNMENT, NAME};
use super::strided::{MemRef, View};
use super::{OpDef, Property, Traits};
use crate::ir::{OpRef, Opcode};

/// In a view's static offsets, sizes or strides, the place of one that is an operand.
pub(crate) const DYNAMIC: i64 = i64::MIN;

/// The properties that hold a view's offsets, sizes and strides.
pub(crate) const VIEW_LISTS: [&str; 3] = ["static_offsets", "static_sizes", "static_strides"];

/// What `memref.reinterpret_cast` calls those lists.
pub(crate) const VIEW_KEYWORDS: [&str; 3] = ["offset", "sizes", "strides"];

/// How many operands each group of an allocation or a view has.
pub(crate) fn operand_groups(op: OpRef<'_>) -> Vec<usize> {
    if !matches!(op.opcode(), Opcode::MemRefAlloc | Opcode::MemRefAlloca) {
        return [1].into_iter().chain(View::of(op.context(), op.attrs()).operand_counts()).collect();
    }
    let sizes = MemRef::of(op.context(), op.result_type()).map_or(0, |memref| memref.dynamic_sizes());
    vec![sizes.min(op.operands().len()), op.operands().len().saturating_sub(sizes)]
}

const ACCESS: &[Property] = &[defaulted("nontemporal", Int(1)), ALIGNMENT];
const VIEW: OpDef = op("->").custom().pure().with(&[
    required(VIEW_LISTS[0], Numbers(64)),
    required(VIEW_LISTS[1], Numbers(64)),
    required(VIEW_LISTS[2], Numbers(64)),
]);

ops! {
    "memref." after super::scf::END, pub(crate) consts;

    MemRefAlloc "alloc", MemRefAlloca "alloca" = op("index* -> ranked").custom().with(&[ALIGNMENT]);
    MemRefDealloc "dealloc" = op("memref ->").format("$0 {attrs} : %0");
    MemRefLoad "load" = op("ranked, index* -> any").custom().with(ACCESS);
    MemRefStore "store" = op("any, ranked, index* ->").custom().with(ACCESS);
    MemRefCopy "copy" = op("memref, memref ->").format("$0, $1 {attrs} : %0 to %1");
    MemRefDim "dim" = op("memref, index -> index").format("{attrs} $0, $1 : %0").pure();
    MemRefRank "rank" = op("memref -> index").format("$0 {attrs} : %0").pure();
    MemRefCast "cast" = op("memref -> memref").format("$0 {attrs} : %0 to %r").pure();
    MemRefSubView "subview" = VIEW.typed("ranked, index* -> ranked");
    MemRefReinterpretCast "reinterpret_cast" = VIEW.typed("memref, index* -> ranked");
    MemRefMetadata "extract_strided_metadata" = op("ranked -> ranked, index, index*").format("$0 : %0 -> %r {attrs}")
        .pure();
    MemRefGlobal "global" = op("->").custom().is(Traits::SYMBOL).with(&[
        NAME, optional("sym_visibility", Kind::String), required("type", Kind::Type),
        optional("initial_value", Kind::Any), unit("constant"), ALIGNMENT,
    ]);
    MemRefGetGlobal "get_global" = op("-> ranked").format("@name : %r {attrs}").pure()
        .with(&[required("name", Kind::Symbol)]);
}
