//! The ops. A view has an operand for each [`DYNAMIC`] in the lists that [`VIEW_LISTS`] names.

use crate::analysis::{Effects, Flow};
use super::fold;
use super::{key, syntax, verify, views};
use crate::dialects::llvm::ops::{ALIGNMENT, NAME};
use crate::ir::def::Kind::{self, Int, Numbers};
use crate::ir::def::{OpDef, Traits, defaulted, op, ops, optional, required, unit};
use crate::ir::{Key, Opcode};
use crate::verify::Verify;

/// In a view's static offsets, sizes or strides, the place of one that is an operand.
pub(crate) const DYNAMIC: i64 = i64::MIN;

/// The properties that hold a view's offsets, sizes and strides.
pub(crate) const VIEW_LISTS: [Key; 3] = [key::STATIC_OFFSETS, key::STATIC_SIZES, key::STATIC_STRIDES];

const ACCESS: OpDef = op("->").with(&[defaulted(key::NONTEMPORAL, Int(1)), ALIGNMENT]);
const VIEW: OpDef = op("->").sized().pure().with(&[
    required(key::STATIC_OFFSETS, Numbers(64)),
    required(key::STATIC_SIZES, Numbers(64)),
    required(key::STATIC_STRIDES, Numbers(64)),
]);

ops! {
    "memref." as pub(crate) Opcode;

    MemRefAlloc "alloc", MemRefAlloca "alloca" = op("dynamicSizes=index*, symbolOperands=index* -> ranked").sized()
        .format("($dynamicSizes){?[$symbolOperands]} {attrs} : %r").with(&[ALIGNMENT]).on(&Verify(verify::allocation))
        .on(&fold::ALLOCATES);
    MemRefDealloc "dealloc" = op("memref=memref ->").format("$0 {attrs} : %0")
        .on(&Effects::NONE.freeing(0)).on(&fold::ACCESS);
    MemRefLoad "load" = ACCESS.typed("memref=A:ranked, indices=index* -> element(A)")
        .format("$memref[$indices] {attrs} : %memref")
        .relation("failed to verify that result type matches element type of 'memref'").on(&Verify(verify::access))
        .on(&Effects::NONE.reading(0)).on(&fold::ACCESS);
    MemRefStore "store" = ACCESS.typed("value=element(A), memref=A:ranked, indices=index* ->")
        .format("$value, $memref[$indices] {attrs} : %memref")
        .relation("failed to verify that type of 'value' matches element type of 'memref'").on(&Verify(verify::access))
        .on(&Effects::NONE.writing(1)).on(&fold::ACCESS);
    MemRefCopy "copy" = op("source=memref, target=memref ->").format("$0, $1 {attrs} : %0 to %1")
        .on(&Verify(verify::copy)).on(&Effects::NONE.reading(0).writing(1)).on(&fold::COPY);
    MemRefDim "dim" = op("source=memref, index=index -> index").format("{attrs} $0, $1 : %0").pure()
        .on(&Verify(verify::dimension)).on(&fold::DIM).on(&fold::DIM_IS_DEFINED);
    MemRefRank "rank" = op("memref=memref -> index").format("$0 {attrs} : %0").pure().on(&fold::RANK);
    MemRefCast "cast" = op("source=memref -> memref").format("$0 {attrs} : %0 to %r").pure().on(&Verify(views::cast))
        .on(&Flow::View(0)).on(&fold::CAST);
    MemRefSubView "subview" = VIEW.typed("source=ranked, offsets=index*, sizes=index*, strides=index* -> ranked")
        .format("$source{=mixed $offsets @static_offsets} {=mixed $sizes @static_sizes} \
            {=mixed $strides @static_strides} {attrs} : %source to %r")
        .on(&Verify(views::subview)).on(&Flow::View(0)).on(&fold::SUBVIEW);
    MemRefReinterpretCast "reinterpret_cast"
        = VIEW.typed("source=memref, offsets=index*, sizes=index*, strides=index* -> ranked")
        .format("$source to offset: {=mixed $offsets @static_offsets}, sizes: {=mixed $sizes @static_sizes}, \
            strides: {=mixed $strides @static_strides} {attrs} : %source to %r")
        .on(&Verify(views::reinterpret_cast)).on(&Flow::View(0));
    MemRefMetadata "extract_strided_metadata" = op("source=ranked -> ranked, index, index*")
        .format("$0 : %0 -> %r {attrs}").pure().on(&Verify(views::strided_metadata)).on(&Flow::View(0));
    MemRefGlobal "global" = op("->").is(Traits::SYMBOL).with(&[
        NAME, optional(key::SYM_VISIBILITY, Kind::String), required(key::TYPE, Kind::Type),
        optional(key::INITIAL_VALUE, Kind::Any), unit(key::CONSTANT), ALIGNMENT,
    ]).on(&syntax::GLOBAL).on(&Verify(verify::global)).on(&fold::INITIAL_VALUE);
    MemRefGetGlobal "get_global" = op("-> ranked").format("@name : %r {attrs}").pure()
        .with(&[required(key::NAME, Kind::Symbol)]).on(&Verify(verify::global_reference));
}
