//! The matrix products of the CDNA processors, dense and sparse. Each passes its operands to its intrinsic as they are.

use super::lower;
use crate::ir::def::{OpDef, op, ops};

pub(super) struct Mfma;

const PRODUCT: OpDef = op("llvm* -> llvm").format("$0 {attrs} : {types}").on(&lower::PRODUCT);

ops! {
    "rocdl." as pub(super) Mfma;

    F32_4x4x1f32 "mfma.f32.4x4x1f32", F32_4x4x2bf16 "mfma.f32.4x4x2bf16",
    F32_4x4x4bf16_1k "mfma.f32.4x4x4bf16.1k", F32_4x4x4f16 "mfma.f32.4x4x4f16",
    F32_16x16x1f32 "mfma.f32.16x16x1f32", F32_16x16x2bf16 "mfma.f32.16x16x2bf16",
    F32_16x16x4bf16_1k "mfma.f32.16x16x4bf16.1k", F32_16x16x4f16 "mfma.f32.16x16x4f16",
    F32_16x16x4f32 "mfma.f32.16x16x4f32", F32_16x16x8Xf32 "mfma.f32.16x16x8.xf32",
    F32_16x16x8bf16 "mfma.f32.16x16x8bf16", F32_16x16x16bf16_1k "mfma.f32.16x16x16bf16.1k",
    F32_16x16x16f16 "mfma.f32.16x16x16f16", F32_16x16x32Bf8Bf8 "mfma.f32.16x16x32.bf8.bf8",
    F32_16x16x32Bf8Fp8 "mfma.f32.16x16x32.bf8.fp8", F32_16x16x32Bf16 "mfma.f32.16x16x32.bf16",
    F32_16x16x32F16 "mfma.f32.16x16x32.f16", F32_16x16x32Fp8Bf8 "mfma.f32.16x16x32.fp8.bf8",
    F32_16x16x32Fp8Fp8 "mfma.f32.16x16x32.fp8.fp8", F32_32x32x1f32 "mfma.f32.32x32x1f32",
    F32_32x32x2bf16 "mfma.f32.32x32x2bf16", F32_32x32x2f32 "mfma.f32.32x32x2f32",
    F32_32x32x4Xf32 "mfma.f32.32x32x4.xf32", F32_32x32x4bf16 "mfma.f32.32x32x4bf16",
    F32_32x32x4bf16_1k "mfma.f32.32x32x4bf16.1k", F32_32x32x4f16 "mfma.f32.32x32x4f16",
    F32_32x32x8bf16_1k "mfma.f32.32x32x8bf16.1k", F32_32x32x8f16 "mfma.f32.32x32x8f16",
    F32_32x32x16Bf8Bf8 "mfma.f32.32x32x16.bf8.bf8", F32_32x32x16Bf8Fp8 "mfma.f32.32x32x16.bf8.fp8",
    F32_32x32x16Bf16 "mfma.f32.32x32x16.bf16", F32_32x32x16F16 "mfma.f32.32x32x16.f16",
    F32_32x32x16Fp8Bf8 "mfma.f32.32x32x16.fp8.bf8", F32_32x32x16Fp8Fp8 "mfma.f32.32x32x16.fp8.fp8" = PRODUCT;
    F64_4x4x4f64 "mfma.f64.4x4x4f64", F64_16x16x4f64 "mfma.f64.16x16x4f64", I32_4x4x4i8 "mfma.i32.4x4x4i8",
    I32_16x16x4i8 "mfma.i32.16x16x4i8", I32_16x16x16i8 "mfma.i32.16x16x16i8",
    I32_16x16x32I8 "mfma.i32.16x16x32.i8", I32_16x16x64I8 "mfma.i32.16x16x64.i8",
    I32_32x32x4i8 "mfma.i32.32x32x4i8", I32_32x32x8i8 "mfma.i32.32x32x8i8",
    I32_32x32x16I8 "mfma.i32.32x32x16.i8", I32_32x32x32I8 "mfma.i32.32x32x32.i8" = PRODUCT;
    ScaleF32_16x16x128F8f6f4 "mfma.scale.f32.16x16x128.f8f6f4",
    ScaleF32_32x32x64F8f6f4 "mfma.scale.f32.32x32x64.f8f6f4" = PRODUCT;

    SparseF32_16x16x32Bf16 "smfmac.f32.16x16x32.bf16", SparseF32_16x16x32F16 "smfmac.f32.16x16x32.f16",
    SparseF32_16x16x64Bf8Bf8 "smfmac.f32.16x16x64.bf8.bf8", SparseF32_16x16x64Bf8Fp8 "smfmac.f32.16x16x64.bf8.fp8",
    SparseF32_16x16x64Bf16 "smfmac.f32.16x16x64.bf16", SparseF32_16x16x64F16 "smfmac.f32.16x16x64.f16",
    SparseF32_16x16x64Fp8Bf8 "smfmac.f32.16x16x64.fp8.bf8", SparseF32_16x16x64Fp8Fp8 "smfmac.f32.16x16x64.fp8.fp8",
    SparseF32_16x16x128Bf8Bf8 "smfmac.f32.16x16x128.bf8.bf8", SparseF32_16x16x128Bf8Fp8 "smfmac.f32.16x16x128.bf8.fp8",
    SparseF32_16x16x128Fp8Bf8 "smfmac.f32.16x16x128.fp8.bf8", SparseF32_16x16x128Fp8Fp8 "smfmac.f32.16x16x128.fp8.fp8",
    SparseF32_32x32x16Bf16 "smfmac.f32.32x32x16.bf16", SparseF32_32x32x16F16 "smfmac.f32.32x32x16.f16",
    SparseF32_32x32x32Bf8Bf8 "smfmac.f32.32x32x32.bf8.bf8", SparseF32_32x32x32Bf8Fp8 "smfmac.f32.32x32x32.bf8.fp8",
    SparseF32_32x32x32Bf16 "smfmac.f32.32x32x32.bf16", SparseF32_32x32x32F16 "smfmac.f32.32x32x32.f16",
    SparseF32_32x32x32Fp8Bf8 "smfmac.f32.32x32x32.fp8.bf8", SparseF32_32x32x32Fp8Fp8 "smfmac.f32.32x32x32.fp8.fp8",
    SparseF32_32x32x64Bf8Bf8 "smfmac.f32.32x32x64.bf8.bf8", SparseF32_32x32x64Bf8Fp8 "smfmac.f32.32x32x64.bf8.fp8",
    SparseF32_32x32x64Fp8Bf8 "smfmac.f32.32x32x64.fp8.bf8", SparseF32_32x32x64Fp8Fp8 "smfmac.f32.32x32x64.fp8.fp8",
    SparseI32_16x16x64I8 "smfmac.i32.16x16x64.i8", SparseI32_16x16x128I8 "smfmac.i32.16x16x128.i8",
    SparseI32_32x32x32I8 "smfmac.i32.32x32x32.i8", SparseI32_32x32x64I8 "smfmac.i32.32x32x64.i8" = PRODUCT;
}
