//! The ops that tell a thread where it is, move values between lanes, wait, guide the scheduler, or do arithmetic.

use super::{Rocdl, key, lower};
use crate::dialects::llvm::ops::{ARG_ATTRS, RES_ATTRS};
use crate::ir::def::Kind::{Dialect, Int};
use crate::ir::def::{OpDef, Traits, immediate, op, ops, optional};

pub(super) const REGISTER: OpDef = op("-> llvm")
    .format("{?range @range} {attrs} : %r")
    .with(&[optional(key::RANGE, Dialect("llvm.constant_range"))])
    .pure();
pub(super) const PLAIN: OpDef = op("->").format("{attrs}");
pub(super) const MATH: OpDef = op("float -> float").format("$0 %0 {attrs} -> %r").pure();

const BETWEEN_LANES: OpDef = op("i32, i32 -> i32").format("$0, $1 {attrs} : {types}");
pub(super) const COUNTER: OpDef = op("->").format("@count {attrs}").with(&[immediate(0, key::COUNT, Int(16))]);
const NUMBERED_BARRIER: OpDef = op("->").format("id = @id {attrs}").with(&[immediate(0, key::ID, Int(32))]);
const BARRIER_QUERY: OpDef = NUMBERED_BARRIER.format("id = @id {attrs} -> %r");
const NAMED_BARRIER: OpDef = op("!llvm.ptr<3> ->").format("$0 {attrs} : %0");

ops! {
    "rocdl." as pub(super) Rocdl;

    WorkitemIdX "workitem.id.x", WorkitemIdY "workitem.id.y", WorkitemIdZ "workitem.id.z",
    WorkgroupIdX "workgroup.id.x", WorkgroupIdY "workgroup.id.y", WorkgroupIdZ "workgroup.id.z",
    ClusterIdX "cluster.id.x", ClusterIdY "cluster.id.y", ClusterIdZ "cluster.id.z", WavefrontSize "wavefrontsize"
        = REGISTER;
    WorkgroupDimX "workgroup.dim.x", WorkgroupDimY "workgroup.dim.y", WorkgroupDimZ "workgroup.dim.z",
    GridDimX "grid.dim.x", GridDimY "grid.dim.y", GridDimZ "grid.dim.z" = REGISTER.on(&lower::DIMENSION);

    MbcntLo "mbcnt.lo", MbcntHi "mbcnt.hi" = BETWEEN_LANES.with(&[ARG_ATTRS, RES_ATTRS]).pure();
    DsSwizzle "ds_swizzle", DsBpermute "ds_bpermute" = BETWEEN_LANES;
    Ballot "ballot" = op("i1 -> llvm").format("$0 {attrs} : %r");
    ReadFirstLane "readfirstlane" = op("A:llvm -> A").format("$0 {attrs} : %r");
    ReadLane "readlane" = BETWEEN_LANES.typed("A:llvm, i32 -> A");
    UpdateDpp "update.dpp" = op("old=A:llvm, src=A -> A")
        .format("{attrs} $old, $src with @dppCtrl, @rowMask, @bankMask, @boundCtrl : %src")
        .with(&[
            immediate(2, key::DPP_CTRL, Int(32)), immediate(3, key::ROW_MASK, Int(32)),
            immediate(4, key::BANK_MASK, Int(32)), immediate(5, key::BOUND_CTRL, Int(1)),
        ]);
    PermlaneX16 "permlanex16" = op("old=A:llvm, src0=A, src1=B:llvm, src2=B -> A")
        .format("{attrs} $old, $src0, $src1, $src2, @fi, @boundControl : %src0, %src1")
        .with(&[immediate(4, key::FI, Int(1)), immediate(5, key::BOUND_CONTROL, Int(1))]);
    Permlane16Swap "permlane16.swap", Permlane32Swap "permlane32.swap" = op("old=i32, src=i32 -> res=pair")
        .format("{attrs} $old, $src, @fi, @boundControl : (%old, %src) -> {=short %res}").is(Traits::REPEATABLE_TEXT)
        .with(&[immediate(2, key::FI, Int(1)), immediate(3, key::BOUND_CONTROL, Int(1))]);

    Barrier "barrier" = PLAIN.on(&lower::BARRIER);
    SBarrier "s.barrier" = PLAIN;
    BarrierSignal "s.barrier.signal" = NUMBERED_BARRIER;
    BarrierLeave "s.barrier.leave", BarrierWait "s.barrier.wait"
        = NUMBERED_BARRIER.with(&[immediate(0, key::ID, Int(16))]);
    BarrierSignalIsFirst "s.barrier.signal.isfirst" = BARRIER_QUERY.typed("-> i1");
    BarrierState "s.get.barrier.state" = BARRIER_QUERY.typed("-> i32");
    BarrierJoin "s.barrier.join", WakeupBarrier "s.wakeup.barrier" = NAMED_BARRIER;
    BarrierInit "s.barrier.init", BarrierSignalVar "s.barrier.signal.var" = NAMED_BARRIER
        .format("$0 member_cnt = @memberCnt {attrs} : %0").with(&[immediate(1, key::MEMBER_CNT, Int(32))]);
    NamedBarrierState "s.get.named.barrier.state" = op("!llvm.ptr<3> -> i32").format("$0 {attrs} : %0 -> %r");

    Waitcnt "s.waitcnt" = op("->").format("{attrs} @bitfield").with(&[immediate(0, key::BITFIELD, Int(32))]);
    WaitDscnt "s.wait.dscnt", WaitLoadcnt "s.wait.loadcnt", WaitStorecnt "s.wait.storecnt",
    WaitExpcnt "s.wait.expcnt", WaitAsynccnt "s.wait.asynccnt", WaitTensorcnt "s.wait.tensorcnt" = COUNTER;
    Nop "s.nop" = COUNTER.format("{attrs} @count");
    Sleep "s.sleep" = op("->").format("{attrs} @count").with(&[immediate(0, key::COUNT, Int(32))]);

    SetPriority "s.setprio" = op("->").format("@priority {attrs}").with(&[immediate(0, key::PRIORITY, Int(16))]);
    SchedBarrier "sched.barrier" = op("->").format("@mask {attrs}").with(&[immediate(0, key::MASK, Int(32))]);
    SchedGroupBarrier "sched.group.barrier" = op("->").format("@mask, @size, @groupId {attrs}").with(&[
        immediate(0, key::MASK, Int(32)), immediate(1, key::SIZE, Int(32)), immediate(2, key::GROUP_ID, Int(32)),
    ]);
    IglpOpt "iglp.opt" = op("->").format("@variant {attrs}").with(&[immediate(0, key::VARIANT, Int(32))]);

    Sin "sin", Cos "cos", Tanh "tanh", Exp2 "exp2", Log "log", Rcp "rcp", Sqrt "sqrt" = MATH;
    Exp "exp" = MATH.typed("A:float -> A").on(&lower::EXPONENTIAL);
    FMed3 "fmed3" = op("A:floats, A, A -> A").format("$0, $1, $2 {attrs} : %r").pure();
}
