//! The ops.

use super::expand::{self, nest, print, scan};
use super::lower::{self, lanes, masks, memory, places, reduce, shuffles};
use super::shape::is_vector;
use super::verify::{arithmetic, memory as accesses, shapes as rules};
use super::{key, syntax};
use crate::analysis::{Effects, Flow};
use crate::convert::{Attempt, Lower, Old, Rewriter, Stage};
use crate::dialects::llvm::ops::ALIGNMENT;
use crate::ir::def::Kind::{self, ArrayOf, Enum, Int, Numbers};
use crate::ir::def::shape::{Holds, Style};
use crate::ir::def::{
    Count, OpDef, Property, Shape, TypeClass, defaulted, defaults_to, enumerations, op, ops, optional, required, shapes,
};
use crate::ir::{Flags, Opcode, Type, TypeData};
use crate::text::Infer;
use crate::verify::{Verify, VerifyAfterRegions};

enumerations! {
    COMBINING in Dialect("vector.kind"): "add" 0, "mul" 1, "minui" 2, "minsi" 3, "minnumf" 4, "maxui" 5, "maxsi" 6,
        "maxnumf" 7, "and" 8, "or" 9, "xor" 10, "minimumf" 11, "maximumf" 12;
    ITERATOR in Dialect("vector.iterator_type"): "parallel" 0, "reduction" 1;
    PUNCTUATION in Dialect("vector.punctuation"): "no_punctuation" 0, "newline" 1, "comma" 2, "open" 3, "close" 4;
}

pub(super) const ATTRIBUTES: &[Shape] = shapes! {
    "vector.kind" = Style::ENCLOSED, { value: Holds::Word(&COMBINING, "kind of combining function") };
    "vector.iterator_type" = Style::ENCLOSED, { value: Holds::Word(&ITERATOR, "iterator type") };
    "vector.punctuation" = Style::ENCLOSED, { value: Holds::Word(&PUNCTUATION, "punctuation") };
};

pub(super) const CLASSES: &[TypeClass] = &[
    TypeClass {
        word: "anymask",
        description: "vector of 1-bit signless integer values",
        contains: |cx, ty| is_vector(cx, ty) && cx.scalar_type(ty) == Type::I1,
    },
    TypeClass {
        word: "shaped",
        description: "ranked memref or tensor",
        contains: |cx, ty| {
            matches!(
                cx.type_data(ty),
                TypeData::MemRef { shape: Some(_), .. } | TypeData::Tensor { shape: Some(_), .. }
            )
        },
    },
];

type Hook = fn(&mut Rewriter<'_>, &Old) -> Attempt<()>;

const fn expand(hook: Hook) -> Lower {
    Lower(Stage::Expand, hook)
}

const fn convert(hook: Hook) -> Lower {
    Lower(Stage::Convert, hook)
}

const KIND: Property = required(key::KIND, Enum(&COMBINING));
const ADDS: Property = defaults_to(key::KIND, Enum(&COMBINING), "#vector.kind<add>");
const POSITION: Property = required(key::STATIC_POSITION, Numbers(64));
const OFFSETS: Property = required(key::OFFSETS, ArrayOf(&Int(64)));
const STRIDES: Property = required(key::STRIDES, ArrayOf(&Int(64)));

const CAST: OpDef = op("source=anyvector -> anyvector").format("$0 {attrs} : %0 to %r").pure();
const PART: OpDef = op("->")
    .with(&[required(key::POS, Int(64))])
    .pure()
    .on(&Verify(rules::scalable_part))
    .on(&convert(lanes::scalable_part));

const ACCESS: OpDef = op("->").with(&[ALIGNMENT]).on(&Verify(accesses::access)).on(&convert(memory::access));
const PLAIN_ACCESS: OpDef = ACCESS.with(&[defaulted(key::NONTEMPORAL, Int(1)), ALIGNMENT]);
const READ: Effects = Effects::NONE.reading(0);
const TRANSFER: OpDef = op("->")
    .sized()
    .with(&[required(key::PERMUTATION_MAP, Kind::AffineMap), required(key::IN_BOUNDS, ArrayOf(&Int(1)))])
    .on(&Infer(syntax::infer_transfer))
    .on(&Verify(accesses::transfer))
    .on(&convert(lower::transfer));

ops! {
    "vector." as pub(crate) Opcode;

    VecBroadcast "broadcast" = CAST.typed("source=any -> anyvector").on(&Verify(rules::broadcast))
        .on(&convert(shuffles::broadcast));
    VecShapeCast "shape_cast" = CAST.on(&Verify(rules::shape_cast)).on(&convert(shuffles::shape_cast));
    VecBitcast "bitcast" = CAST.on(&Verify(rules::bitcast)).on(&convert(lanes::bitcast));
    VecTranspose "transpose" = CAST.typed("vector=anyvector -> anyvector").format("$0, @permutation {attrs} : %0 to %r")
        .with(&[required(key::PERMUTATION, Numbers(64))]).on(&Verify(rules::transpose)).on(&convert(shuffles::transpose));
    VecShuffle "shuffle" = op("v1=anyvector, v2=anyvector -> anyvector").format("$0, $1 @mask {attrs} : %0, %1").pure()
        .with(&[required(key::MASK, Numbers(64))]).on(&Infer(syntax::infer_shuffle)).on(&Verify(rules::shuffle))
        .on(&convert(shuffles::shuffle));
    VecInterleave "interleave" = op("lhs=A:anyvector, rhs=A -> anyvector").format("$0, $1 {attrs} : %0 -> %r").pure()
        .on(&Verify(rules::interleave)).on(&convert(lanes::interleave));
    VecDeinterleave "deinterleave" = op("source=anyvector -> res1=A:anyvector, res2=A").pure()
        .format("$0 {attrs} : %0 -> %res1").on(&Verify(rules::interleave)).on(&convert(lanes::deinterleave));

    VecExtract "extract" = op("source=anyvector, dynamic_position=index* -> any").with(&[POSITION]).pure()
        .format("$source{=mixed $dynamic_position @static_position} {attrs} : %r from %source")
        .on(&Verify(rules::place)).on(&convert(places::extract));
    VecInsert "insert" = op("valueToStore=any, dest=A:anyvector, dynamic_position=index* -> A").with(&[POSITION]).pure()
        .format("$valueToStore, $dest {=mixed $dynamic_position @static_position} {attrs} : %valueToStore into %dest")
        .on(&Verify(rules::place)).on(&convert(places::insert));
    VecExtractSlice "extract_strided_slice" = CAST.with(&[OFFSETS, required(key::SIZES, ArrayOf(&Int(64))), STRIDES])
        .on(&Verify(rules::extract_slice)).on(&convert(shuffles::extract_slice));
    VecInsertSlice "insert_strided_slice" = op("valueToStore=anyvector, dest=A:anyvector -> A").pure()
        .format("$0, $1 {attrs} : %0 into %1").with(&[OFFSETS, STRIDES]).on(&Verify(rules::insert_slice))
        .on(&convert(shuffles::insert_slice));
    VecScalableExtract "scalable.extract" = PART.typed("source=anyvector -> anyvector")
        .format("$0[@pos] {attrs} : %r from %0");
    VecScalableInsert "scalable.insert" = PART.typed("valueToStore=anyvector, dest=A:anyvector -> A")
        .format("$0, $1[@pos] {attrs} : %0 into %1");
    VecFromElements "from_elements" = op("elements=element(A)* -> A:anyvector").format("$* {attrs} : %r").pure()
        .on(&Verify(rules::elements)).on(&convert(places::from_elements));
    VecToElements "to_elements" = op("source=A:anyvector -> element(A)*").format("$0 {attrs} : %0").pure()
        .on(&Infer(syntax::infer_elements)).on(&Verify(rules::elements)).on(&convert(places::to_elements));

    VecScale "vscale" = op("-> index").format("{attrs}").pure().on(&convert(lanes::intrinsic));
    VecStep "step" = op("-> anyvector").format("{attrs} : %r").pure().on(&Verify(rules::step))
        .on(&convert(lanes::intrinsic));
    VecCreateMask "create_mask" = op("operands=index* -> anymask").format("$* {attrs} : %r").pure()
        .on(&Verify(rules::mask_bounds)).on(&convert(masks::create));
    VecConstantMask "constant_mask" = op("-> anymask").format("@mask_dim_sizes {attrs} : %r").pure()
        .with(&[required(key::MASK_DIM_SIZES, Numbers(64))]).on(&Verify(rules::mask_bounds)).on(&convert(masks::constant));
    VecMask "mask" = op("mask=anymask, passthru=any? -> any*").regions(1).ends_with(Opcode::VecYield)
        .on(&syntax::MASK).on(&Effects::NONE.with_regions()).on(&VerifyAfterRegions(arithmetic::mask)).on(&expand(expand::mask));
    VecYield "yield" = op("any* ->").format("{attrs} {?$* : %*}").terminator(Count::Exactly(0)).pure()
        .on(&Verify(arithmetic::terminator));

    VecFma "fma" = op("lhs=A:anyvector, rhs=A, acc=A -> A").format("$* {attrs} : %0").pure()
        .on(&Verify(arithmetic::fma)).on(&convert(lanes::fma));
    VecReduction "reduction" = op("vector=A:anyvector, acc=element(A)? -> element(A)").flags(Flags::FAST).pure()
        .format("@kind, $vector{?, $acc} {flags} {attrs} : %vector into %r").with(&[KIND])
        .on(&Verify(arithmetic::reduction)).on(&convert(reduce::reduction));
    VecMultiReduction "multi_reduction" = op("source=anyvector, acc=A:any -> A").pure()
        .format("@kind, $source, $acc {attrs} @reduction_dims : %source to %r")
        .with(&[KIND, required(key::REDUCTION_DIMS, Numbers(64))]).on(&Verify(arithmetic::nest))
        .on(&expand(nest::unmasked));
    VecContract "contract" = op("lhs=anyvector, rhs=anyvector, acc=A:any -> A").pure()
        .with(&[
            required(key::INDEXING_MAPS, ArrayOf(&Kind::AffineMap)),
            required(key::ITERATOR_TYPES, ArrayOf(&Enum(&ITERATOR))), ADDS,
        ])
        .on(&syntax::CONTRACT).on(&Verify(arithmetic::nest)).on(&expand(nest::unmasked));
    VecOuterProduct "outerproduct" = op("lhs=anyvector, rhs=any, acc=A? -> A:anyvector").with(&[ADDS]).pure()
        .format("$lhs, $rhs{?, $acc} {attrs} : %lhs, %rhs").on(&Infer(syntax::infer_outer_product))
        .on(&Verify(arithmetic::nest)).on(&expand(nest::unmasked));
    VecScan "scan" = op("source=A:anyvector, initial_value=B:anyvector -> dest=A, accumulated_value=B").pure()
        .format("@kind, $0, $1 {attrs} : %0, %1")
        .with(&[KIND, required(key::REDUCTION_DIM, Int(64)), required(key::INCLUSIVE, Int(1))])
        .on(&Verify(arithmetic::scan)).on(&expand(scan::scan));

    VecLoad "load" = PLAIN_ACCESS.typed("base=ranked, indices=index* -> anyvector").on(&READ)
        .format("$base[$indices] {attrs} : %base, %r");
    VecStore "store" = PLAIN_ACCESS.typed("valueToStore=anyvector, base=ranked, indices=index* ->")
        .format("$valueToStore, $base[$indices] {attrs} : %base, %valueToStore").on(&Effects::NONE.writing(1));
    VecMaskedLoad "maskedload", VecExpandLoad "expandload"
        = ACCESS.typed("base=ranked, indices=index*, mask=anymask, pass_thru=A:anyvector -> A").on(&READ)
        .format("$base[$indices], $mask, $pass_thru {attrs} : %base, %mask, %pass_thru into %r");
    VecMaskedStore "maskedstore", VecCompressStore "compressstore"
        = ACCESS.typed("base=ranked, indices=index*, mask=anymask, valueToStore=anyvector ->")
        .format("$base[$indices], $mask, $valueToStore {attrs} : %base, %mask, %valueToStore").on(&Effects::NONE.writing(0));
    VecGather "gather"
        = ACCESS.typed("base=shaped, offsets=index*, indices=anyvector, mask=anymask, pass_thru=A:anyvector -> A")
        .format("$base[$offsets] [$indices], $mask, $pass_thru {attrs} : %base, %indices, %mask, %pass_thru into %r")
        .on(&READ);
    VecScatter "scatter"
        = ACCESS.typed("base=shaped, offsets=index*, indices=anyvector, mask=anymask, valueToStore=anyvector -> shaped?")
        .format("$base[$offsets] [$indices], $mask, $valueToStore {attrs} : %base, %indices, %mask, %valueToStore")
        .on(&Effects::NONE.writing(0));
    VecTransferRead "transfer_read" = TRANSFER.typed("base=shaped, indices=index*, padding=any, mask=anymask? -> anyvector")
        .format("$base[$indices], $padding{?, $mask} {attrs} : %base, %r").on(&READ);
    VecTransferWrite "transfer_write"
        = TRANSFER.typed("valueToStore=anyvector, base=shaped, indices=index*, mask=anymask? -> shaped?")
        .format("$valueToStore, $base[$indices]{?, $mask} {attrs} : %valueToStore, %base").on(&Effects::NONE.writing(1));
    VecTypeCast "type_cast" = CAST.typed("memref=ranked -> ranked").on(&Flow::View(0)).on(&Verify(accesses::type_cast))
        .on(&convert(memory::type_cast));

    // The punctuation is not defaulted: left out, a bare `vector.print` would take the next op's result as its operand.
    VecPrint "print" = op("source=any? ->").on(&Effects::NONE.staying()).on(&expand(print::print))
        .format("{?$source : %source} {|str @stringLiteral|punctuation @punctuation} {attrs}")
        .with(&[optional(key::PUNCTUATION, Enum(&PUNCTUATION)), optional(key::STRING_LITERAL, Kind::String)]);
}
