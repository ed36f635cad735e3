//! Scaled conversions of whole vectors to and from floats of 4, 6 and 8 bits, which are packed into words.
//!
//! The operands are the source, a seed if the rounding is stochastic (`sr`), and the scale.

use super::key;
use crate::ir::def::Kind::Int;
use crate::ir::def::{OpDef, immediate, op, ops};

struct Packing;

const fn whole(signature: &'static str) -> OpDef {
    op(signature).format("{attrs} $* : %r").pure()
}

const UNPACK: OpDef =
    op("->").format("{attrs} $0, $1[@scaleSel] : %r").with(&[immediate(2, key::SCALE_SEL, Int(32))]).pure();

ops! {
    "rocdl.cvt." as Packing;

    ScalePk8F16Fp4 "scale.pk8.f16.fp4" = UNPACK.typed("i32, i32 -> vector<8xf16>");
    ScalePk8Bf16Fp4 "scale.pk8.bf16.fp4" = UNPACK.typed("i32, i32 -> vector<8xbf16>");
    ScalePk8F32Fp4 "scale.pk8.f32.fp4" = UNPACK.typed("i32, i32 -> vector<8xf32>");
    ScalePk8F16Bf8 "scale.pk8.f16.bf8", ScalePk8F16Fp8 "scale.pk8.f16.fp8"
        = UNPACK.typed("vector<2xi32>, i32 -> vector<8xf16>");
    ScalePk8Bf16Bf8 "scale.pk8.bf16.bf8", ScalePk8Bf16Fp8 "scale.pk8.bf16.fp8"
        = UNPACK.typed("vector<2xi32>, i32 -> vector<8xbf16>");
    ScalePk8F32Bf8 "scale.pk8.f32.bf8", ScalePk8F32Fp8 "scale.pk8.f32.fp8"
        = UNPACK.typed("vector<2xi32>, i32 -> vector<8xf32>");
    ScalePk16F16Bf6 "scale.pk16.f16.bf6", ScalePk16F16Fp6 "scale.pk16.f16.fp6"
        = UNPACK.typed("vector<3xi32>, i32 -> vector<16xf16>");
    ScalePk16Bf16Bf6 "scale.pk16.bf16.bf6", ScalePk16Bf16Fp6 "scale.pk16.bf16.fp6"
        = UNPACK.typed("vector<3xi32>, i32 -> vector<16xbf16>");
    ScalePk16F32Bf6 "scale.pk16.f32.bf6", ScalePk16F32Fp6 "scale.pk16.f32.fp6"
        = UNPACK.typed("vector<3xi32>, i32 -> vector<16xf32>");

    ScaledPk32F16Bf6 "scalef32.pk32.f16.bf6", ScaledPk32F16Fp6 "scalef32.pk32.f16.fp6"
        = whole("vector<6xi32>, f32 -> vector<32xf16>");
    ScaledPk32Bf16Bf6 "scalef32.pk32.bf16.bf6", ScaledPk32Bf16Fp6 "scalef32.pk32.bf16.fp6"
        = whole("vector<6xi32>, f32 -> vector<32xbf16>");
    ScaledPk32F32Bf6 "scalef32.pk32.f32.bf6", ScaledPk32F32Fp6 "scalef32.pk32.f32.fp6"
        = whole("vector<6xi32>, f32 -> vector<32xf32>");

    ScaledPk8Fp4F16 "scalef32.pk8.fp4.f16" = whole("vector<8xf16>, f32 -> i32");
    ScaledPk8Fp4Bf16 "scalef32.pk8.fp4.bf16" = whole("vector<8xbf16>, f32 -> i32");
    ScaledPk8Fp4F32 "scalef32.pk8.fp4.f32" = whole("vector<8xf32>, f32 -> i32");
    ScaledPk8Bf8F16 "scalef32.pk8.bf8.f16", ScaledPk8Fp8F16 "scalef32.pk8.fp8.f16"
        = whole("vector<8xf16>, f32 -> vector<2xi32>");
    ScaledPk8Bf8Bf16 "scalef32.pk8.bf8.bf16", ScaledPk8Fp8Bf16 "scalef32.pk8.fp8.bf16"
        = whole("vector<8xbf16>, f32 -> vector<2xi32>");
    ScaledPk8Bf8F32 "scalef32.pk8.bf8.f32", ScaledPk8Fp8F32 "scalef32.pk8.fp8.f32"
        = whole("vector<8xf32>, f32 -> vector<2xi32>");
    ScaledPk16Bf6F16 "scalef32.pk16.bf6.f16", ScaledPk16Fp6F16 "scalef32.pk16.fp6.f16"
        = whole("vector<16xf16>, f32 -> vector<3xi32>");
    ScaledPk16Bf6Bf16 "scalef32.pk16.bf6.bf16", ScaledPk16Fp6Bf16 "scalef32.pk16.fp6.bf16"
        = whole("vector<16xbf16>, f32 -> vector<3xi32>");
    ScaledPk16Bf6F32 "scalef32.pk16.bf6.f32", ScaledPk16Fp6F32 "scalef32.pk16.fp6.f32"
        = whole("vector<16xf32>, f32 -> vector<3xi32>");
    ScaledPk32Bf6F16 "scalef32.pk32.bf6.f16", ScaledPk32Fp6F16 "scalef32.pk32.fp6.f16"
        = whole("vector<32xf16>, f32 -> vector<6xi32>");
    ScaledPk32Bf6Bf16 "scalef32.pk32.bf6.bf16", ScaledPk32Fp6Bf16 "scalef32.pk32.fp6.bf16"
        = whole("vector<32xbf16>, f32 -> vector<6xi32>");
    ScaledTwoPk16Bf6F32 "scalef32.2xpk16.bf6.f32", ScaledTwoPk16Fp6F32 "scalef32.2xpk16.fp6.f32"
        = whole("vector<16xf32>, vector<16xf32>, f32 -> vector<6xi32>");

    ScaledSrPk8Fp4F16 "scalef32.sr.pk8.fp4.f16" = whole("vector<8xf16>, i32, f32 -> i32");
    ScaledSrPk8Fp4Bf16 "scalef32.sr.pk8.fp4.bf16" = whole("vector<8xbf16>, i32, f32 -> i32");
    ScaledSrPk8Fp4F32 "scalef32.sr.pk8.fp4.f32" = whole("vector<8xf32>, i32, f32 -> i32");
    ScaledSrPk8Bf8F16 "scalef32.sr.pk8.bf8.f16", ScaledSrPk8Fp8F16 "scalef32.sr.pk8.fp8.f16"
        = whole("vector<8xf16>, i32, f32 -> vector<2xi32>");
    ScaledSrPk8Bf8Bf16 "scalef32.sr.pk8.bf8.bf16", ScaledSrPk8Fp8Bf16 "scalef32.sr.pk8.fp8.bf16"
        = whole("vector<8xbf16>, i32, f32 -> vector<2xi32>");
    ScaledSrPk8Bf8F32 "scalef32.sr.pk8.bf8.f32", ScaledSrPk8Fp8F32 "scalef32.sr.pk8.fp8.f32"
        = whole("vector<8xf32>, i32, f32 -> vector<2xi32>");
    ScaledSrPk16Bf6F16 "scalef32.sr.pk16.bf6.f16", ScaledSrPk16Fp6F16 "scalef32.sr.pk16.fp6.f16"
        = whole("vector<16xf16>, i32, f32 -> vector<3xi32>");
    ScaledSrPk16Bf6Bf16 "scalef32.sr.pk16.bf6.bf16", ScaledSrPk16Fp6Bf16 "scalef32.sr.pk16.fp6.bf16"
        = whole("vector<16xbf16>, i32, f32 -> vector<3xi32>");
    ScaledSrPk16Bf6F32 "scalef32.sr.pk16.bf6.f32", ScaledSrPk16Fp6F32 "scalef32.sr.pk16.fp6.f32"
        = whole("vector<16xf32>, i32, f32 -> vector<3xi32>");
    ScaledSrPk32Bf6F16 "scalef32.sr.pk32.bf6.f16", ScaledSrPk32Fp6F16 "scalef32.sr.pk32.fp6.f16"
        = whole("vector<32xf16>, i32, f32 -> vector<6xi32>");
    ScaledSrPk32Bf6Bf16 "scalef32.sr.pk32.bf6.bf16", ScaledSrPk32Fp6Bf16 "scalef32.sr.pk32.fp6.bf16"
        = whole("vector<32xbf16>, i32, f32 -> vector<6xi32>");
    ScaledSrPk32Bf6F32 "scalef32.sr.pk32.bf6.f32", ScaledSrPk32Fp6F32 "scalef32.sr.pk32.fp6.f32"
        = whole("vector<32xf32>, i32, f32 -> vector<6xi32>");
}
