//! The ops. A view has an operand for each [`DYNAMIC`] in the lists that [`VIEW_LISTS`] names.

use super::{expand, fold, shapes};
use super::{key, syntax, verify, views};
use crate::analysis::{Effects, Flow, Speculate};
use crate::convert::{Lower, Stage};
use crate::dialects::arith::COMBINER;
use crate::dialects::llvm::ops::{ALIGNMENT, NAME};
use crate::ir::def::Count::Exactly;
use crate::ir::def::Kind::{self, Int, Numbers};
use crate::ir::def::{OpDef, Property, Traits, defaulted, op, ops, optional, required, unit};
use crate::ir::{Key, Opcode};
use crate::verify::{Verify, VerifyAfterRegions};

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

const ALIAS: OpDef = op("->").pure().on(&Flow::View(0));
const REASSOCIATION: Property = required(key::REASSOCIATION, Kind::ArrayOf(&Kind::ArrayOf(&Int(64))));
const REGION_END: OpDef = op("->").terminator(Exactly(0)).pure().on(&Verify(verify::region_terminator));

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
    MemRefMetadata "extract_strided_metadata" = op("source=ranked -> ranked, index, sizes=index*, strides=index*")
        .format("$0 : %0 -> %r {attrs}").pure().on(&Verify(views::strided_metadata)).on(&Flow::View(0));
    MemRefGlobal "global" = op("->").is(Traits::SYMBOL).with(&[
        NAME, optional(key::SYM_VISIBILITY, Kind::String), required(key::TYPE, Kind::Type),
        optional(key::INITIAL_VALUE, Kind::Any), unit(key::CONSTANT), ALIGNMENT,
    ]).on(&syntax::GLOBAL).on(&Verify(verify::global)).on(&fold::INITIAL_VALUE);
    MemRefGetGlobal "get_global" = op("-> ranked").format("@name : %r {attrs}").pure()
        .with(&[required(key::NAME, Kind::Symbol)]).on(&Verify(verify::global_reference));

    MemRefView "view" = ALIAS.typed("source=ranked, byte_shift=index, sizes=index* -> ranked")
        .format("$source[$byte_shift][$sizes] {attrs} : %source to %r").on(&Verify(shapes::view));
    MemRefReshape "reshape" = op("source=memref, shape=ranked -> memref").format("$0($1) {attrs} : {types}")
        .on(&Verify(shapes::reshape)).on(&Flow::View(0)).on(&Effects::NONE.reading(1));
    MemRefExpandShape "expand_shape" = ALIAS.typed("src=ranked, output_shape=index* -> ranked")
        .format("$src @reassociation output_shape {=mixed $output_shape @static_output_shape} {attrs} : %src into %r")
        .with(&[REASSOCIATION, required(key::STATIC_OUTPUT_SHAPE, Numbers(64))]).on(&Verify(shapes::expand));
    MemRefCollapseShape "collapse_shape" = ALIAS.typed("src=ranked -> ranked")
        .format("$src @reassociation {attrs} : %src into %r").with(&[REASSOCIATION]).on(&Verify(shapes::collapse));
    MemRefTranspose "transpose" = ALIAS.typed("in=ranked -> ranked")
        .format("$0 {=map @permutation} {attrs} : %0 to %r").with(&[required(key::PERMUTATION, Kind::AffineMap)])
        .on(&Verify(shapes::transpose));
    MemRefSpaceCast "memory_space_cast" = ALIAS.typed("source=memref -> memref").format("$0 {attrs} : %0 to %r")
        .on(&Verify(shapes::space_cast));
    MemRefAssumeAlignment "assume_alignment" = ALIAS.typed("memref=A:ranked -> A").format("$0, @alignment {attrs} : %0")
        .with(&[required(key::ALIGNMENT, Int(32))]).on(&Verify(verify::assumed_alignment)).on(&Speculate::NEVER);
    MemRefDistinct "distinct_objects" = op("operands=ranked* -> ranked*").format("$* {attrs} : %*").pure()
        .on(&syntax::SAME_RESULTS).on(&Verify(verify::distinct_objects))
        .on(&Flow::Choice(|op, paths| paths.add(op.operands(), op.results())));
    MemRefAlignedPointer "extract_aligned_pointer_as_index" = op("source=memref -> index")
        .format("$0 : %0 -> %r {attrs}").pure();

    MemRefRealloc "realloc" = op("source=ranked, dynamicResultSize=index? -> ranked")
        .format("$source{?($dynamicResultSize)} {attrs} : %source to %r").with(&[ALIGNMENT])
        .on(&Verify(verify::reallocation)).on(&Effects::NONE.reading(0).freeing(0))
        .on(&Lower(Stage::Expand, expand::reallocation));
    MemRefAllocaScope "alloca_scope" = op("-> any*").regions(1).ends_with(Opcode::MemRefAllocaScopeReturn).pure()
        .on(&syntax::ALLOCA_SCOPE).on(&Verify(verify::alloca_scope))
        .on(&Flow::Choice(|op, paths| paths.add(op.yielded(0), op.results())));
    MemRefAllocaScopeReturn "alloca_scope.return" = REGION_END.typed("any* ->").format("{attrs} {?$* : %*}");

    MemRefPrefetch "prefetch" = op("memref=ranked, indices=index* ->")
        .format("$memref[$indices], {=choice @isWrite}, locality<@localityHint>, {=choice @isDataCache} {attrs} \
            : %memref")
        .with(&[required(key::IS_WRITE, Int(1)), required(key::LOCALITY_HINT, Int(32)), required(key::IS_DATA_CACHE, Int(1))])
        .on(&Verify(verify::prefetch)).on(&Effects::NONE.staying());
    MemRefAtomic "atomic_rmw" = op("value=element(A), memref=A:ranked, indices=index* -> element(A)")
        .format("@kind $value, $memref[$indices] {attrs} : (%value, %memref) -> %r")
        .with(&[required(key::KIND, Kind::Enum(&COMBINER))]).on(&Verify(verify::atomic)).on(&Effects::NONE.staying().reading(1).writing(1));
    MemRefGenericAtomic "generic_atomic_rmw" = op("memref=A:ranked, indices=index* -> element(A)").regions(1)
        .ends_with(Opcode::MemRefAtomicYield).format("$memref[$indices] : %memref &0 {attrs}")
        .on(&Verify(verify::generic_atomic)).on(&VerifyAfterRegions(verify::atomic_body))
        .on(&Effects::NONE.staying().reading(0).writing(0));
    MemRefAtomicYield "atomic_yield" = REGION_END.typed("result=any ->").format("$0 {attrs} : %0");
}
