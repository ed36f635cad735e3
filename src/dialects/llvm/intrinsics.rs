//! The `llvm.intr.*` ops. `llvm.intr.X` calls `llvm.X`, whose overloaded types LLVM derives from those of the call.

use super::ops::{ACCESS_GROUPS, ALIAS_SCOPES, ARG_ATTRS, BUNDLE_SIZES, BUNDLE_TAGS, NOALIAS_SCOPES, RES_ATTRS, TBAA};
use super::verify::{aggregates, calls};
use super::{enums, key, syntax};
use crate::ir::def::Kind::{AnyInt, Dialect, Enum, Int};
use crate::ir::def::{Kind, defaulted, immediate, op, ops, required, unit};
use crate::ir::def::{OpDef, Property, Traits};
use crate::ir::{Flags, Opcode, Type};
use crate::verify::Verify;

/// An op that is written like a call.
const fn call(signature: &'static str) -> OpDef {
    op(signature).format("($*) {attrs} : {types}").pure()
}

const fn math(signature: &'static str) -> OpDef {
    call(signature).flags(Flags::FAST)
}

/// An op that lists its operands with no parentheses.
const fn listed(signature: &'static str) -> OpDef {
    op(signature).format("$* {attrs} : {types}")
}

/// An op that states only the type of its first operand.
const fn of_first(signature: &'static str) -> OpDef {
    op(signature).format("$* {attrs} : %0")
}

/// An op that states only the type of its result.
const fn of_result(signature: &'static str) -> OpDef {
    op(signature).format("$* {attrs} : %r")
}

/// An op whose properties include `arg_attrs` and `res_attrs`.
const fn with_parameters(signature: &'static str, properties: &'static [Property]) -> OpDef {
    op(signature).with(properties).on(&Verify(calls::intrinsic_parameters))
}

const VOLATILE: Property = immediate(3, key::IS_VOLATILE, Int(1));
const MEMORY: &[Property] = &[VOLATILE, ACCESS_GROUPS, ALIAS_SCOPES, NOALIAS_SCOPES, TBAA, ARG_ATTRS, RES_ATTRS];
const INLINE_MEMORY: &[Property] = &[
    immediate(2, key::LEN, AnyInt),
    VOLATILE,
    ACCESS_GROUPS,
    ALIAS_SCOPES,
    NOALIAS_SCOPES,
    TBAA,
    ARG_ATTRS,
    RES_ATTRS,
];
const ALIGNMENT: Property = required(key::ALIGNMENT, Int(32));
const MASKED_WRITE: OpDef = op("->").format("$* {attrs} : %0, %2 into %1").with(&[ALIGNMENT]);
const EXCEPTIONS: Property = required(key::FP_EXCEPTION_BEHAVIOR, Enum(&enums::FP_EXCEPTIONS));
const DEBUG_VALUE: OpDef =
    op("llvm ->").format("#varInfo {?#locationExpr} = $0 : %0 {attrs}").is(Traits::DEBUG).with(&[
        required(key::VAR_INFO, Dialect("llvm.di_local_variable")),
        defaulted(key::LOCATION_EXPR, Dialect("llvm.di_expression")),
    ]);

ops! {
    "llvm.intr." as pub(crate) Opcode;

    Acos "acos", Asin "asin", Atan "atan", Cos "cos", Cosh "cosh", Sin "sin", Sinh "sinh", Tan "tan", Tanh "tanh",
    Exp "exp", Exp2 "exp2", Exp10 "exp10", Log "log", Log2 "log2", Log10 "log10", Sqrt "sqrt", Fabs "fabs",
    Ceil "ceil", Floor "floor", FTrunc "trunc", NearbyInt "nearbyint", Rint "rint", Round "round",
    RoundEven "roundeven" = math("A:floats -> A");
    Atan2 "atan2", CopySign "copysign", MaxNum "maxnum", Maximum "maximum", MinNum "minnum", Minimum "minimum",
    Pow "pow" = math("A:floats, A -> A");
    Fma "fma", FMulAdd "fmuladd" = math("A:floats, A, A -> A");
    Frexp "frexp" = math("floats -> llvm");
    SinCos "sincos" = math("floats -> llvm").on(&Verify(aggregates::sincos));
    Ldexp "ldexp", PowI "powi" = math("floats, int -> llvm");
    Lrint "lrint", Llrint "llrint", Lround "lround" = call("floats -> llvm");
    Llround "llround" = call("float -> llvm");
    IsFpClass "is.fpclass" = op("floats -> llvm").pure().with(&[immediate(1, key::BIT, Int(32))]);
    ConstrainedFpExt "experimental.constrained.fpext" = op("llvm -> llvm").pure().with(&[EXCEPTIONS])
        .format("$0 @fpExceptionBehavior {attrs} : %0 to %r");
    ConstrainedFpTrunc "experimental.constrained.fptrunc", ConstrainedSiToFp "experimental.constrained.sitofp",
    ConstrainedUiToFp "experimental.constrained.uitofp" = op("llvm -> llvm").pure()
        .with(&[required(key::ROUNDINGMODE, Enum(&enums::ROUNDING)), EXCEPTIONS])
        .format("$0 @roundingmode @fpExceptionBehavior {attrs} : %0 to %r");

    BitReverse "bitreverse", ByteSwap "bswap", CtPop "ctpop" = call("A:ints -> A");
    Abs "abs" = op("ints -> llvm").pure().with(&[immediate(1, key::IS_INT_MIN_POISON, Int(1))]);
    Ctlz "ctlz", Cttz "cttz" = op("A:ints -> A").pure().with(&[immediate(1, key::IS_ZERO_POISON, Int(1))]);
    SMax "smax", SMin "smin", UMax "umax", UMin "umin", SAddSat "sadd.sat", UAddSat "uadd.sat", SSubSat "ssub.sat",
    USubSat "usub.sat", SShlSat "sshl.sat", UShlSat "ushl.sat" = call("A:ints, A -> A");
    Fshl "fshl", Fshr "fshr" = call("A:ints, A, A -> A");
    SCmp "scmp", UCmp "ucmp" = call("A:ints, A -> ints");
    SAddOverflow "sadd.with.overflow", UAddOverflow "uadd.with.overflow", SSubOverflow "ssub.with.overflow",
    USubOverflow "usub.with.overflow", SMulOverflow "smul.with.overflow", UMulOverflow "umul.with.overflow"
        = op("A:ints, A -> llvm").pure();

    Memcpy "memcpy", Memmove "memmove" = with_parameters("ptr, ptr, int ->", MEMORY);
    MemcpyInline "memcpy.inline" = with_parameters("ptr, ptr ->", INLINE_MEMORY);
    Memset "memset" = with_parameters("ptr, i8, int ->", MEMORY);
    MemsetInline "memset.inline" = with_parameters("ptr, i8 ->", INLINE_MEMORY);
    LifetimeStart "lifetime.start", LifetimeEnd "lifetime.end", StackRestore "stackrestore", VaStart "vastart",
    VaEnd "vaend", CoroResume "coro.resume" = of_first("ptr ->");
    VaCopy "vacopy" = op("ptr, ptr ->").format("$1 to $0 {attrs} : %*");
    StackSave "stacksave", CoroAlign "coro.align", CoroSize "coro.size" = of_result("-> llvm");
    InvariantStart "invariant.start" = op("ptr -> ptr0").format("@size, $0 {attrs} : %0")
        .with(&[immediate(0, key::SIZE, Int(64))]);
    InvariantEnd "invariant.end" = op("ptr0, ptr ->").format("$0, @size, $1 {attrs} : %1")
        .with(&[immediate(1, key::SIZE, Int(64))]);
    LaunderInvariantGroup "launder.invariant.group", StripInvariantGroup "strip.invariant.group"
        = of_first("A:ptr -> A");
    NoAliasScopeDecl "experimental.noalias.scope.decl" = op("->").format("@scope {attrs}")
        .with(&[required(key::SCOPE, Dialect("llvm.alias_scope"))]);
    Prefetch "prefetch" = op("ptr ->")
        .with(&[immediate(1, key::RW, Int(32)), immediate(2, key::HINT, Int(32)), immediate(3, key::CACHE, Int(32))]);
    PtrMask "ptrmask" = listed("A:ptrs, ints -> A").pure();
    ThreadLocalAddress "threadlocal.address" = op("ptr -> llvm").pure();

    Assume "assume" = op("i1, llvm* ->").is(Traits::REPEATABLE_TEXT).on(&syntax::bundles::ASSUME)
        .with(&[BUNDLE_SIZES, BUNDLE_TAGS]).on(&Verify(calls::assume));
    Expect "expect" = of_first("A:int, A -> A").pure();
    ExpectWithProbability "expect.with.probability" = op("A:int, A -> A").format("$0, $1, @prob {attrs} : %0").pure()
        .with(&[immediate(2, key::PROB, Kind::Scalar(Type::F64))]);
    IsConstant "is.constant" = op("llvm -> i1").pure();
    SsaCopy "ssa.copy" = of_first("A:llvm -> A").pure();
    Annotation "annotation" = op("A:int, B:ptr, B, i32 -> A");
    PtrAnnotation "ptr.annotation" = op("A:ptr, B:ptr, B, i32, B -> A");
    VarAnnotation "var.annotation" = op("ptr, B:ptr, B, i32, B ->");
    Trap "trap", DebugTrap "debugtrap" = op("->").format("{attrs}");
    UbsanTrap "ubsantrap" = op("->").format("{props} {attrs}").with(&[immediate(0, key::FAILURE_KIND, Int(8))]);
    EhTypeIdFor "eh.typeid.for", CoroSave "coro.save" = listed("ptr -> llvm");

    DbgDeclare "dbg.declare" = DEBUG_VALUE.typed("ptr ->");
    DbgValue "dbg.value" = DEBUG_VALUE;
    DbgLabel "dbg.label" = op("->").format("@label {attrs}").is(Traits::DEBUG)
        .with(&[required(key::LABEL, Dialect("llvm.di_label"))]);

    CoroId "coro.id" = listed("i32, ptr, ptr, ptr -> llvm");
    CoroBegin "coro.begin", CoroFree "coro.free" = listed("token, ptr -> llvm");
    CoroEnd "coro.end" = listed("ptr, i1, token -> llvm");
    CoroPromise "coro.promise" = listed("ptr, i32, i1 -> ptr");
    CoroSuspend "coro.suspend" = of_result("token, i1 -> llvm");

    VScale "vscale" = op("-> llvm");
    StepVector "stepvector" = of_result("-> intvec").pure();
    ActiveLaneMask "get.active.lane.mask" = op("int, int -> llvm").format("$* {attrs} : %* to %r").pure();
    VectorExtract "vector.extract" = op("vector -> vector").format("$0[@pos] {attrs} : %r from %0").pure()
        .with(&[immediate(1, key::POS, Int(64))]).on(&Verify(aggregates::vector_extract));
    VectorInsert "vector.insert" = op("A:vector, vector -> A").format("$1, $0[@pos] {attrs} : %1 into %r").pure()
        .with(&[immediate(2, key::POS, Int(64))]).on(&Verify(aggregates::vector_insert));
    Interleave2 "vector.interleave2" = op("A:vector, A -> llvm").pure()
        .relation("failed to verify that all of {vec1, vec2} have same type").on(&Verify(aggregates::interleave));
    Deinterleave2 "vector.deinterleave2" = op("vector -> llvm").pure();
    ReduceAdd "vector.reduce.add", ReduceMul "vector.reduce.mul", ReduceAnd "vector.reduce.and",
    ReduceOr "vector.reduce.or", ReduceXor "vector.reduce.xor", ReduceSMax "vector.reduce.smax",
    ReduceSMin "vector.reduce.smin", ReduceUMax "vector.reduce.umax", ReduceUMin "vector.reduce.umin"
        = op("A:intvec -> element(A)").pure();
    ReduceFMax "vector.reduce.fmax", ReduceFMin "vector.reduce.fmin", ReduceFMaximum "vector.reduce.fmaximum",
    ReduceFMinimum "vector.reduce.fminimum" = math("A:floatvec -> element(A)");
    ReduceFAdd "vector.reduce.fadd", ReduceFMul "vector.reduce.fmul"
        = op("element(A), A:floatvec -> element(A)").flags(Flags::FAST).pure();

    MaskedLoad "masked.load" = listed("ptr, mask, vector? -> vector").with(&[ALIGNMENT, unit(key::NONTEMPORAL)]);
    MaskedGather "masked.gather" = listed("ptrvec, mask, vector* -> vector").with(&[ALIGNMENT]).on(&Verify(aggregates::gather));
    MaskedStore "masked.store" = MASKED_WRITE.typed("vector, ptr, mask ->");
    MaskedScatter "masked.scatter" = MASKED_WRITE.typed("vector, ptrvec, mask ->").on(&Verify(aggregates::scatter));
    ExpandLoad "masked.expandload" = with_parameters("ptr, mask, vector -> llvm", &[ARG_ATTRS, RES_ATTRS]);
    CompressStore "masked.compressstore" = with_parameters("vector, ptr, mask ->", &[ARG_ATTRS, RES_ATTRS]);

    MatrixLoad "matrix.column.major.load" = op("ptr, int -> vector")
        .format("$0, <stride = $1> {attrs} : %r from %0 stride %1")
        .with(&[immediate(2, key::IS_VOLATILE, Int(1)), immediate(3, key::ROWS, Int(32)), immediate(4, key::COLUMNS, Int(32))]);
    MatrixStore "matrix.column.major.store" = op("vector, ptr, int ->")
        .format("$0, $1, <stride = $2> {attrs} : %0 to %1 stride %2")
        .with(&[VOLATILE, immediate(4, key::ROWS, Int(32)), immediate(5, key::COLUMNS, Int(32))]);
    MatrixMultiply "matrix.multiply" = listed("vector, vector -> vector").with(&[
        immediate(2, key::LHS_ROWS, Int(32)), immediate(3, key::LHS_COLUMNS, Int(32)), immediate(4, key::RHS_COLUMNS, Int(32)),
    ]);
    MatrixTranspose "matrix.transpose" = op("vector -> vector").format("$0 {attrs} : %0 into %r")
        .with(&[immediate(1, key::ROWS, Int(32)), immediate(2, key::COLUMNS, Int(32))]);

    VpAdd "vp.add", VpSub "vp.sub", VpMul "vp.mul", VpSDiv "vp.sdiv", VpUDiv "vp.udiv", VpSRem "vp.srem",
    VpURem "vp.urem", VpAShr "vp.ashr", VpLShr "vp.lshr", VpShl "vp.shl", VpOr "vp.or", VpAnd "vp.and", VpXor "vp.xor",
    VpSMax "vp.smax", VpSMin "vp.smin", VpUMax "vp.umax", VpUMin "vp.umin"
        = op("intvec, intvec, mask, i32 -> llvm").pure();
    VpFAdd "vp.fadd", VpFSub "vp.fsub", VpFMul "vp.fmul", VpFDiv "vp.fdiv", VpFRem "vp.frem"
        = op("floatvec, floatvec, mask, i32 -> llvm").pure();
    VpFma "vp.fma", VpFMulAdd "vp.fmuladd" = op("floatvec, floatvec, floatvec, mask, i32 -> llvm").pure();
    VpFNeg "vp.fneg", VpFpExt "vp.fpext", VpFpTrunc "vp.fptrunc", VpFpToSi "vp.fptosi", VpFpToUi "vp.fptoui"
        = op("floatvec, mask, i32 -> llvm").pure();
    VpTrunc "vp.trunc", VpZExt "vp.zext", VpSExt "vp.sext", VpSiToFp "vp.sitofp", VpUiToFp "vp.uitofp",
    VpIntToPtr "vp.inttoptr" = op("intvec, mask, i32 -> llvm").pure();
    VpPtrToInt "vp.ptrtoint" = op("ptrvec, mask, i32 -> llvm").pure();
    VpReduceAdd "vp.reduce.add", VpReduceMul "vp.reduce.mul", VpReduceAnd "vp.reduce.and", VpReduceOr "vp.reduce.or",
    VpReduceXor "vp.reduce.xor", VpReduceSMax "vp.reduce.smax", VpReduceSMin "vp.reduce.smin",
    VpReduceUMax "vp.reduce.umax", VpReduceUMin "vp.reduce.umin" = op("int, intvec, mask, i32 -> llvm").pure();
    VpReduceFAdd "vp.reduce.fadd", VpReduceFMul "vp.reduce.fmul", VpReduceFMax "vp.reduce.fmax",
    VpReduceFMin "vp.reduce.fmin" = op("float, floatvec, mask, i32 -> llvm").pure();
    VpSelect "vp.select", VpMerge "vp.merge" = op("mask, vector, vector, i32 -> llvm").pure();
    VpLoad "vp.load" = op("ptr, mask, i32 -> llvm");
    VpStore "vp.store" = op("vector, ptr, mask, i32 ->");
    VpStridedLoad "experimental.vp.strided.load" = op("ptr, int, mask, i32 -> llvm");
    VpStridedStore "experimental.vp.strided.store" = op("vector, ptr, int, mask, i32 ->");
}
