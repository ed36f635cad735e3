//! Conversions of one or two values to and from small floats. A property selects the part of a word that holds those.
//!
//! An op that fills such a part takes the old word too, which its syntax has after the arrow.

use super::key;
use crate::ir::def::Kind::Int;
use crate::ir::def::{OpDef, immediate, op, ops};

struct Conversion;

const fn selecting(format: &'static str) -> OpDef {
    op("->").format(format).pure()
}

const FROM_HALF: OpDef =
    selecting("{attrs} $0[@srcLoHiSel], $1 : %r").with(&[immediate(2, key::SRC_LO_HI_SEL, Int(1))]);
const FROM_BYTE: OpDef =
    selecting("{attrs} $0[@srcSelIndex], $1 : %r").with(&[immediate(2, key::SRC_SEL_INDEX, Int(32))]);
const INTO_HALF: OpDef =
    selecting("{attrs} $1, $2 -> $0[@dstLoHiSel] : %r").with(&[immediate(3, key::DST_LO_HI_SEL, Int(1))]);
const INTO_BYTE: OpDef =
    selecting("{attrs} $1, $2 -> $0[@dstSelIndex] : %r").with(&[immediate(3, key::DST_SEL_INDEX, Int(32))]);
const THREE_INTO_BYTE: OpDef =
    selecting("{attrs} $1, $2, $3 -> $0[@dstSelIndex] : %r").with(&[immediate(4, key::DST_SEL_INDEX, Int(32))]);

ops! {
    "rocdl.cvt." as Conversion;

    PkRtz "pkrtz" = op("f32, f32 -> llvm").format("{attrs} $0, $1 : %r").pure();
    F32Bf8 "f32.bf8", F32Fp8 "f32.fp8"
        = selecting("{attrs} $0[@byteSel] : %r").typed("i32 -> llvm").with(&[immediate(1, key::BYTE_SEL, Int(32))]);
    PkF32Bf8 "pk.f32.bf8", PkF32Fp8 "pk.f32.fp8"
        = selecting("{attrs} $0[@wordSel] : %r").typed("i32 -> llvm").with(&[immediate(1, key::WORD_SEL, Int(1))]);
    PkBf8F32 "pk.bf8.f32", PkFp8F32 "pk.fp8.f32" = selecting("{attrs} $0, $1 -> $2[@wordSel] : %r")
        .typed("f32, f32, i32 -> llvm").with(&[immediate(3, key::WORD_SEL, Int(1))]);
    SrBf8F32 "sr.bf8.f32", SrFp8F32 "sr.fp8.f32" = selecting("{attrs} $0, $1 -> $2[@byteSel] : %r")
        .typed("f32, i32, i32 -> llvm").with(&[immediate(3, key::BYTE_SEL, Int(32))]);

    ScaledF16Bf8 "scalef32.f16.bf8", ScaledF16Fp8 "scalef32.f16.fp8"
        = selecting("{attrs} $1[@srcSelIndex], $2 -> $0[@dstLoHiSel] : %r").typed("vector<2xf16>, i32, f32 -> vector<2xf16>")
        .with(&[immediate(3, key::SRC_SEL_INDEX, Int(32)), immediate(4, key::DST_LO_HI_SEL, Int(1))]);
    ScaledF32Bf8 "scalef32.f32.bf8", ScaledF32Fp8 "scalef32.f32.fp8" = FROM_BYTE.typed("i32, f32 -> f32");
    ScaledPkF16Bf8 "scalef32.pk.f16.bf8", ScaledPkF16Fp8 "scalef32.pk.f16.fp8"
        = FROM_HALF.typed("i32, f32 -> vector<2xf16>");
    ScaledPkBf16Bf8 "scalef32.pk.bf16.bf8", ScaledPkBf16Fp8 "scalef32.pk.bf16.fp8"
        = FROM_HALF.typed("i32, f32 -> vector<2xbf16>");
    ScaledPkF32Bf8 "scalef32.pk.f32.bf8", ScaledPkF32Fp8 "scalef32.pk.f32.fp8"
        = FROM_HALF.typed("i32, f32 -> vector<2xf32>");
    ScaledPkF16Fp4 "scalef32.pk.f16.fp4" = FROM_BYTE.typed("i32, f32 -> vector<2xf16>");
    ScaledPkBf16Fp4 "scalef32.pk.bf16.fp4" = FROM_BYTE.typed("i32, f32 -> vector<2xbf16>");
    ScaledPkF32Fp4 "scalef32.pk.f32.fp4" = FROM_BYTE.typed("i32, f32 -> vector<2xf32>");

    ScaledPkBf8F16 "scalef32.pk.bf8.f16", ScaledPkFp8F16 "scalef32.pk.fp8.f16"
        = INTO_HALF.typed("vector<2xi16>, vector<2xf16>, f32 -> vector<2xi16>");
    ScaledPkBf8Bf16 "scalef32.pk.bf8.bf16", ScaledPkFp8Bf16 "scalef32.pk.fp8.bf16"
        = INTO_HALF.typed("vector<2xi16>, vector<2xbf16>, f32 -> vector<2xi16>");
    ScaledPkBf8F32 "scalef32.pk.bf8.f32", ScaledPkFp8F32 "scalef32.pk.fp8.f32"
        = op("vector<2xi16>, f32, f32, f32 -> vector<2xi16>").format("{attrs} $1, $2, $3 -> $0[@dstLoHiSel] : %r")
        .with(&[immediate(4, key::DST_LO_HI_SEL, Int(1))]).pure();
    ScaledPkFp4F16 "scalef32.pk.fp4.f16" = INTO_BYTE.typed("i32, vector<2xf16>, f32 -> i32");
    ScaledPkFp4Bf16 "scalef32.pk.fp4.bf16" = INTO_BYTE.typed("i32, vector<2xbf16>, f32 -> i32");
    ScaledPkFp4F32 "scalef32.pk.fp4.f32" = THREE_INTO_BYTE.typed("i32, f32, f32, f32 -> i32");

    ScaledSrBf8F16 "scalef32.sr.bf8.f16", ScaledSrFp8F16 "scalef32.sr.fp8.f16"
        = THREE_INTO_BYTE.typed("i32, f16, i32, f32 -> i32");
    ScaledSrBf8Bf16 "scalef32.sr.bf8.bf16", ScaledSrFp8Bf16 "scalef32.sr.fp8.bf16"
        = THREE_INTO_BYTE.typed("i32, bf16, i32, f32 -> i32");
    ScaledSrBf8F32 "scalef32.sr.bf8.f32", ScaledSrFp8F32 "scalef32.sr.fp8.f32"
        = THREE_INTO_BYTE.typed("i32, f32, i32, f32 -> i32");
    ScaledSrPkFp4F16 "scalef32.sr.pk.fp4.f16" = THREE_INTO_BYTE.typed("i32, vector<2xf16>, i32, f32 -> i32");
    ScaledSrPkFp4Bf16 "scalef32.sr.pk.fp4.bf16" = THREE_INTO_BYTE.typed("i32, vector<2xbf16>, i32, f32 -> i32");
    ScaledSrPkFp4F32 "scalef32.sr.pk.fp4.f32" = THREE_INTO_BYTE.typed("i32, vector<2xf32>, i32, f32 -> i32");
}
