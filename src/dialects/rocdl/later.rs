//! Ops that only later releases of MLIR have. Each becomes ops of MLIR 22 as it is read; see [`super::newer`].

use super::key;
use super::memory::{ASYNC, BUFFER_TO_LDS, TO_LDS};
use super::ops::{COUNTER, MATH, PLAIN, REGISTER};
use super::wmma::{SIGN_A, SIGN_B, modifier, product};
use crate::ir::def::Kind::Int;
use crate::ir::def::{OpDef, immediate, op, ops};

pub(super) struct Later;

const DOT: OpDef = product("llvm, llvm, llvm -> llvm");
const SPARSE: OpDef = op("llvm, llvm, llvm, llvm -> llvm").format("$0, $1, $2, $3 {attrs} : {types}");
const SIZED_ASYNC: OpDef = TO_LDS.format("$globalPtr, $ldsPtr, @size, @offset, @aux {attrs} : %globalPtr, %ldsPtr");

ops! {
    "rocdl." as pub(super) Later;

    WaveId "wave.id", ClusterWorkgroupIdX "cluster.workgroup.id.x", ClusterWorkgroupIdY "cluster.workgroup.id.y",
    ClusterWorkgroupIdZ "cluster.workgroup.id.z" = REGISTER;
    WaveBarrier "wave.barrier" = PLAIN;
    Rsq "rsq" = MATH;
    Permlane16Var "permlane16.var", PermlaneX16Var "permlanex16.var"
        = op("i32, i32, i32 -> i32").format("$0, $1, $2, @fi, @boundControl {attrs} : {types}")
        .with(&[immediate(3, key::FI, Int(1)), immediate(4, key::BOUND_CONTROL, Int(1))]);

    Dot4Bf8Bf8 "dot4.f32.bf8.bf8", Dot4Bf8Fp8 "dot4.f32.bf8.fp8", Dot4Fp8Bf8 "dot4.f32.fp8.bf8",
    Dot4Fp8Fp8 "dot4.f32.fp8.fp8", FDot2Bf16 "fdot2.bf16.bf16", FDot2F16 "fdot2.f16.f16" = DOT;
    FDot2 "fdot2", FDot2F32Bf16 "fdot2.f32.bf16", SDot2 "sdot2", SDot4 "sdot4", SDot8 "sdot8", UDot2 "udot2",
    UDot4 "udot4", UDot8 "udot8" = DOT.with(&[modifier(3, key::CLAMP, 1)]);
    SUDot4 "sudot4", SUDot8 "sudot8" = DOT.with(&[SIGN_A, SIGN_B, modifier(5, key::CLAMP, 1)]);

    SparseF16 "swmmac.f16.16x16x32.f16", SparseBf16 "swmmac.bf16.16x16x32.bf16",
    SparseF32F16 "swmmac.f32.16x16x32.f16", SparseF32Bf16 "swmmac.f32.16x16x32.bf16",
    SparseBf8Bf8 "swmmac.f32.16x16x32.bf8.bf8", SparseBf8Fp8 "swmmac.f32.16x16x32.bf8.fp8",
    SparseFp8Bf8 "swmmac.f32.16x16x32.fp8.bf8", SparseFp8Fp8 "swmmac.f32.16x16x32.fp8.fp8" = SPARSE;
    SparseIu4 "swmmac.i32.16x16x32.iu4", SparseIu8 "swmmac.i32.16x16x32.iu8", SparseLongIu4 "swmmac.i32.16x16x64.iu4"
        = SPARSE.with(&[SIGN_A, SIGN_B, modifier(6, key::CLAMP, 1)]);

    StoreAsync8 "global.store.async.from.lds.b8", StoreAsync32 "global.store.async.from.lds.b32",
    StoreAsync64 "global.store.async.from.lds.b64", StoreAsync128 "global.store.async.from.lds.b128" = ASYNC;
    GlobalLoadAsync "global.load.async.lds" = SIZED_ASYNC;
    LoadAsync "load.async.to.lds" = SIZED_ASYNC.typed("globalPtr=ptr, ldsPtr=!llvm.ptr<3> ->");
    BufferLoadAsync "raw.ptr.buffer.load.async.lds" = BUFFER_TO_LDS;
    AsyncMark "asyncmark" = PLAIN;
    WaitAsyncMark "wait.asyncmark" = COUNTER;
}
