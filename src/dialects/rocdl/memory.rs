//! The ops that reach memory: through buffer resources, to and from the local data share, and by whole tensors.

use super::{Rocdl, key, lower};
use crate::analysis::{Effects, scalar};
use crate::dialects::llvm::ops::{ALIAS_SCOPES, NOALIAS_SCOPES, TBAA};
use crate::ir::def::Kind::Int;
use crate::ir::def::{OpDef, Property, Traits, immediate, op, ops};
use crate::ir::{Key, OpRef};

/// The properties that tell alias analysis about an access, after the op's own.
macro_rules! aliasing {
    ($($own:expr),*) => { &[$($own,)* ALIAS_SCOPES, NOALIAS_SCOPES, TBAA] };
}

const fn number(position: u8, key: Key) -> Property {
    immediate(position, key, Int(32))
}

const READ: Effects = Effects::NONE.reading(0);
const COPY: Effects = READ.writing(1);

/// The highest bit of the last operand, the cache policy, makes an access volatile.
fn buffer_read(op: OpRef<'_>) -> Effects {
    let policy = op.operands().last().and_then(|&policy| scalar(op.body(), policy));
    if policy.is_some_and(|policy| !policy.is_negative()) { READ } else { Effects::UNKNOWN }
}

const BUFFER: OpDef = op("->").with(aliasing!());
const BUFFER_WRITE: OpDef =
    BUFFER.typed("vdata=llvm, rsrc=!llvm.ptr<8>, offset=i32, soffset=i32, aux=i32 ->").format("$* {attrs} : %vdata");
pub(super) const BUFFER_TO_LDS: OpDef = BUFFER
    .typed("rsrc=!llvm.ptr<8>, ldsPtr=!llvm.ptr<3>, size=i32, voffset=i32, soffset=i32, offset=i32, aux=i32 ->")
    .format("$* {attrs}")
    .on(&COPY.staying());
/// The older ops take the resource as four words, and their syntax has no dictionary.
const OLD_BUFFER_WRITE: OpDef =
    op("vdata=llvm, rsrc=vector<4xi32>, offset=i32, soffset=i32, aux=i32 ->").format("$* : %vdata{=no_attrs}");

const TRANSPOSED: OpDef = op("!llvm.ptr<3> -> llvm").format("$0 {attrs} : %0 -> %r").with(aliasing!()).on(&READ);
pub(super) const TO_LDS: OpDef = op("globalPtr=!llvm.ptr<1>, ldsPtr=!llvm.ptr<3> ->")
    .format("$globalPtr, $ldsPtr, @size, @offset, @aux {attrs}")
    .with(aliasing!(number(2, key::SIZE), number(3, key::OFFSET), number(4, key::AUX)))
    .on(&COPY.staying());
pub(super) const ASYNC: OpDef = TO_LDS
    .format("$globalPtr, $ldsPtr, @offset, @aux {attrs} : %globalPtr, %ldsPtr")
    .with(aliasing!(number(2, key::OFFSET), number(3, key::AUX)));
const TENSOR: OpDef = op("->").format("{attrs} $* cachepolicy @cachePolicy : %0, %1");
const PREFETCH: OpDef =
    op("->").format("$0, scope @scope {attrs} : %0").with(aliasing!(number(1, key::SCOPE))).on(&READ.staying());

ops! {
    "rocdl." as pub(super) Rocdl;

    MakeBufferRsrc "make.buffer.rsrc" = op("base=ptr, stride=i16, numRecords=i64, flags=i32 -> res=ptr").pure()
        .format("$* {attrs} : {=short %base} to {=short %res}").is(Traits::REPEATABLE_TEXT);
    BufferLoad "raw.ptr.buffer.load" = BUFFER.typed("rsrc=!llvm.ptr<8>, offset=i32, soffset=i32, aux=i32 -> llvm")
        .format("$* {attrs} : %r").on(&Effects::computed(buffer_read));
    BufferLoadLds "raw.ptr.buffer.load.lds" = BUFFER_TO_LDS;
    BufferStore "raw.ptr.buffer.store" = BUFFER_WRITE.on(&Effects::NONE.writing(1).staying());
    BufferFAdd "raw.ptr.buffer.atomic.fadd", BufferFMax "raw.ptr.buffer.atomic.fmax",
    BufferSMax "raw.ptr.buffer.atomic.smax", BufferUMin "raw.ptr.buffer.atomic.umin"
        = BUFFER_WRITE.on(&lower::UNUSED_RESULT);
    BufferCmpSwap "raw.ptr.buffer.atomic.cmpswap" = BUFFER
        .typed("src=A:llvm, cmp=A, rsrc=!llvm.ptr<8>, offset=i32, soffset=i32, aux=i32 -> A").format("$* {attrs} : %r");

    OldBufferLoad "raw.buffer.load"
        = op("rsrc=vector<4xi32>, offset=i32, soffset=i32, aux=i32 -> llvm").format("$* : %r{=no_attrs}");
    OldBufferStore "raw.buffer.store" = OLD_BUFFER_WRITE;
    OldBufferFAdd "raw.buffer.atomic.fadd", OldBufferFMax "raw.buffer.atomic.fmax",
    OldBufferSMax "raw.buffer.atomic.smax", OldBufferUMin "raw.buffer.atomic.umin"
        = OLD_BUFFER_WRITE.on(&lower::UNUSED_RESULT);
    OldBufferCmpSwap "raw.buffer.atomic.cmpswap" = op("src=A:llvm, cmp=A, rsrc=llvm, offset=i32, soffset=i32, aux=i32 -> A")
        .format("{attrs}($*) : %r, %rsrc");

    DsReadTr4 "ds.read.tr4.b64", DsReadTr6 "ds.read.tr6.b96", DsReadTr8 "ds.read.tr8.b64", DsReadTr16 "ds.read.tr16.b64"
        = TRANSPOSED.format("$0 {attrs} : {=short %0} -> %r").is(Traits::REPEATABLE_TEXT);
    DsLoadTr4 "ds.load.tr4.b64", DsLoadTr6 "ds.load.tr6.b96", DsLoadTr8 "ds.load.tr8.b64",
    DsLoadTr16 "ds.load.tr16.b128" = TRANSPOSED;
    GlobalLoadTr4 "global.load.tr4.b64", GlobalLoadTr6 "global.load.tr6.b96", GlobalLoadTr8 "global.load.tr.b64",
    GlobalLoadTr16 "global.load.tr.b128" = TRANSPOSED.typed("!llvm.ptr<1> -> llvm");

    GlobalLoadLds "global.load.lds" = TO_LDS;
    LoadToLds "load.to.lds" = TO_LDS.typed("globalPtr=ptr, ldsPtr=!llvm.ptr<3> ->").is(Traits::REPEATABLE_TEXT)
        .format("$globalPtr, $ldsPtr, @size, @offset, @aux {attrs} : {=short %globalPtr}");
    GlobalAsync8 "global.load.async.to.lds.b8", GlobalAsync32 "global.load.async.to.lds.b32",
    GlobalAsync64 "global.load.async.to.lds.b64", GlobalAsync128 "global.load.async.to.lds.b128" = ASYNC;
    ClusterAsync8 "cluster.load.async.to.lds.b8", ClusterAsync32 "cluster.load.async.to.lds.b32",
    ClusterAsync64 "cluster.load.async.to.lds.b64", ClusterAsync128 "cluster.load.async.to.lds.b128"
        = op("globalPtr=!llvm.ptr<1>, ldsPtr=!llvm.ptr<3>, mask=i32 ->")
        .format("$globalPtr, $ldsPtr, @offset, @cpol, $mask {attrs} : %globalPtr, %ldsPtr")
        .with(aliasing!(number(2, key::OFFSET), number(3, key::CPOL)));

    TensorLoad "tensor.load.to.lds", TensorStore "tensor.store.from.lds" = TENSOR
        .typed("vector<4xi32>, vector<8xi32>, vector<4xi32>, vector<4xi32> ->")
        .with(aliasing!(number(4, key::CACHE_POLICY)));
    TensorLoad2D "tensor.load.to.lds.d2", TensorStore2D "tensor.store.from.lds.d2"
        = TENSOR.typed("vector<4xi32>, vector<8xi32> ->").with(aliasing!(number(2, key::CACHE_POLICY)));

    GlobalPrefetch "global.prefetch" = PREFETCH.typed("!llvm.ptr<1> ->");
    FlatPrefetch "flat.prefetch" = PREFETCH.typed("ptr0 ->");
    Arrive "ds.atomic.barrier.arrive.rtn.b64"
        = op("!llvm.ptr<3>, i64 -> i64").format("$0, $1 {attrs} : %0, %1 -> %r").with(aliasing!());
    ArriveAsync "ds.atomic.async.barrier.arrive.b64" = op("!llvm.ptr<3> ->").format("$0 {attrs} : %0").with(aliasing!());
}
