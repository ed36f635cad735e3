//! The matrix products of the RDNA processors and of gfx1250.

use super::key;
use crate::ir::Key;
use crate::ir::def::Kind::Int;
use crate::ir::def::{OpDef, Presence, Property, immediate, op, ops};

pub(super) struct Wmma;

/// An argument of the intrinsic that is zero unless the op says otherwise.
pub(super) const fn modifier(position: u8, key: Key, width: u32) -> Property {
    Property { presence: Presence::Defaulted, ..immediate(position, key, Int(width)) }
}

pub(super) const fn product(signature: &'static str) -> OpDef {
    op(signature).format("$0, $1, $2 {attrs} : {types}")
}

const fn scaled(signature: &'static str) -> OpDef {
    op(signature).format("$0, $1, $2, $3, $4 {attrs} : {types}")
}

const INTEGERS: OpDef = product("anyints, anyints, anyints -> anyints");
const SCALE32: OpDef = scaled("anyints, anyints, f32s, i32, i32 -> f32s");
const SCALE64: OpDef = scaled("anyints, anyints, f32s, i64, i64 -> f32s");

pub(super) const SIGN_A: Property = modifier(0, key::SIGN_A, 1);
pub(super) const SIGN_B: Property = modifier(2, key::SIGN_B, 1);
const MOD_C: Property = modifier(4, key::MOD_C, 16);

const HALF: &[Property] = &[modifier(3, key::OPSEL, 1)];
const MODIFIED: &[Property] = &[SIGN_A, SIGN_B, MOD_C, modifier(6, key::REUSE_A, 1), modifier(7, key::REUSE_B, 1)];
const MODIFIED_SUM: &[Property] =
    &[modifier(2, key::MOD_C, 16), modifier(4, key::REUSE_A, 1), modifier(5, key::REUSE_B, 1)];
#[rustfmt::skip]
const ANY_FORMAT: &[Property] = &[
    modifier(0, key::FMT_A, 32), modifier(2, key::FMT_B, 32), MOD_C,
    modifier(6, key::SCALE_A_TYPE, 32), modifier(7, key::FMT_SCALE_A, 32),
    modifier(9, key::SCALE_B_TYPE, 32), modifier(10, key::FMT_SCALE_B, 32),
    modifier(12, key::REUSE_A, 1), modifier(13, key::REUSE_B, 1),
];
#[rustfmt::skip]
const FOUR_BITS: &[Property] = &[
    modifier(2, key::MOD_C, 16),
    modifier(4, key::SCALE_A_TYPE, 32), modifier(5, key::FMT_SCALE_A, 32),
    modifier(7, key::SCALE_B_TYPE, 32), modifier(8, key::FMT_SCALE_B, 32),
    modifier(10, key::REUSE_A, 1), modifier(11, key::REUSE_B, 1),
];

ops! {
    "rocdl.wmma." as pub(super) Wmma;

    F32_16x16x16F16 "f32.16x16x16.f16" = product("f16s, f16s, f32s -> f32s");
    F32_16x16x16Bf8Bf8 "f32.16x16x16.bf8_bf8", F32_16x16x16Bf8Fp8 "f32.16x16x16.bf8_fp8",
    F32_16x16x16Bf16 "f32.16x16x16.bf16", F32_16x16x16Fp8Bf8 "f32.16x16x16.fp8_bf8",
    F32_16x16x16Fp8Fp8 "f32.16x16x16.fp8_fp8" = product("anyints, anyints, f32s -> f32s");
    F16_16x16x16F16 "f16.16x16x16.f16" = product("f16s, f16s, f16s -> f16s").with(HALF);
    Bf16_16x16x16Bf16 "bf16.16x16x16.bf16" = INTEGERS.with(HALF);
    I32_16x16x16Iu4 "i32.16x16x16.iu4", I32_16x16x16Iu8 "i32.16x16x16.iu8", I32_16x16x32Iu4 "i32.16x16x32.iu4"
        = INTEGERS.with(&[SIGN_A, SIGN_B, modifier(5, key::CLAMP, 1)]);

    F32_16x16x4F32 "f32.16x16x4.f32" = product("f32s, f32s, f32s -> f32s").with(MODIFIED);
    F32_16x16x32Bf16 "f32.16x16x32.bf16" = product("bf16s, bf16s, f32s -> f32s").with(MODIFIED);
    F32_16x16x32F16 "f32.16x16x32.f16" = product("f16s, f16s, f32s -> f32s").with(MODIFIED);
    F16_16x16x32F16 "f16.16x16x32.f16" = product("f16s, f16s, f16s -> f16s").with(MODIFIED);
    Bf16_16x16x32Bf16 "bf16.16x16x32.bf16" = product("bf16s, bf16s, bf16s -> bf16s").with(MODIFIED);
    Bf16f32_16x16x32Bf16 "bf16f32.16x16x32.bf16" = product("bf16s, bf16s, f32s -> bf16s").with(MODIFIED);
    F32_16x16x64Bf8Bf8 "f32.16x16x64.bf8_bf8", F32_16x16x64Bf8Fp8 "f32.16x16x64.bf8_fp8",
    F32_16x16x64Fp8Bf8 "f32.16x16x64.fp8_bf8", F32_16x16x64Fp8Fp8 "f32.16x16x64.fp8_fp8",
    F32_16x16x128Bf8Bf8 "f32.16x16x128.bf8_bf8", F32_16x16x128Bf8Fp8 "f32.16x16x128.bf8_fp8",
    F32_16x16x128Fp8Bf8 "f32.16x16x128.fp8_bf8", F32_16x16x128Fp8Fp8 "f32.16x16x128.fp8_fp8"
        = product("anyints, anyints, f32s -> f32s").with(MODIFIED_SUM);
    F16_16x16x64Bf8Bf8 "f16.16x16x64.bf8_bf8", F16_16x16x64Bf8Fp8 "f16.16x16x64.bf8_fp8",
    F16_16x16x64Fp8Bf8 "f16.16x16x64.fp8_bf8", F16_16x16x64Fp8Fp8 "f16.16x16x64.fp8_fp8",
    F16_16x16x128Bf8Bf8 "f16.16x16x128.bf8_bf8", F16_16x16x128Bf8Fp8 "f16.16x16x128.bf8_fp8",
    F16_16x16x128Fp8Bf8 "f16.16x16x128.fp8_bf8", F16_16x16x128Fp8Fp8 "f16.16x16x128.fp8_fp8"
        = product("anyints, anyints, f16s -> f16s").with(MODIFIED_SUM);
    I32_16x16x64Iu8 "i32.16x16x64.iu8" = INTEGERS
        .with(&[SIGN_A, SIGN_B, modifier(5, key::REUSE_A, 1), modifier(6, key::REUSE_B, 1), modifier(7, key::CLAMP, 1)]);

    ScaleF32_16x16x128F8f6f4 "scale.f32.16x16x128.f8f6f4" = SCALE32.with(ANY_FORMAT);
    Scale16F32_16x16x128F8f6f4 "scale16.f32.16x16x128.f8f6f4" = SCALE64.with(ANY_FORMAT);
    ScaleF32_32x16x128F4 "scale.f32.32x16x128.f4" = SCALE32.with(FOUR_BITS);
    Scale16F32_32x16x128F4 "scale16.f32.32x16x128.f4" = SCALE64.with(FOUR_BITS);
}
