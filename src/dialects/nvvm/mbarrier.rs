//! Barrier objects in shared memory.

use super::attributes::SCOPE;
use super::instruction::{Instruction, SHARED, SHARED_CLUSTER};
use super::recipe::{Recipe, Select, Selected, when};
use super::{Nvvm, flag, key};
use crate::ir::Type;
use crate::ir::def::Kind::Enum;
use crate::ir::def::{OpDef, Property, defaulted, op, ops};
use crate::verify::require;

const SCOPED: Property = defaulted(key::SCOPE, Enum(&SCOPE));
const ORDERED: &[Property] = &[SCOPED, flag(key::RELAXED)];

const ARRIVE: OpDef = op("addr=ptr0|!llvm.ptr<3>|!llvm.ptr<7>, count=i32? -> res=i64?")
    .format("$addr{?, $count} {attrs} : %addr {?-> %res}")
    .with(ORDERED);
const ARRIVE_EARLY: OpDef =
    op("addr=ptr0|!llvm.ptr<3>, count=i32 -> res=i64").format("$addr, $count {attrs} : %* -> %res");
const TRANSACTION: OpDef =
    op("addr=!llvm.ptr<3>|!llvm.ptr<7>, txcount=i32 ->").format("$addr, $txcount {attrs} : %*").with(&[SCOPED]);
const ADDRESS_ONLY: OpDef = op("addr=ptr0|!llvm.ptr<3> ->").format("$addr {attrs} : %*");

ops! {
    "nvvm." as pub(super) Nvvm;

    MBarrierInit "mbarrier.init" = op("addr=ptr0|!llvm.ptr<3>, count=i32, predicate=i1? ->")
        .format("$addr, $count{?, predicate = $predicate} {attrs} : %*").by(&Select(init));
    MBarrierInvalidate "mbarrier.inval" = ADDRESS_ONLY.by(&Select(|op| unscoped(op, "mbarrier.inval")));
    MBarrierExpect "mbarrier.expect_tx" = TRANSACTION.by(&Select(|op| scoped(op, "expect.tx")));
    MBarrierComplete "mbarrier.complete_tx" = TRANSACTION.by(&Select(|op| scoped(op, "complete.tx")));

    MBarrierArrive "mbarrier.arrive" = ARRIVE.by(&Select(arrive));
    MBarrierDrop "mbarrier.arrive_drop" = ARRIVE.by(&Select(|op| counted_arrival(op, "arrive.drop")));
    MBarrierArriveEarly "mbarrier.arrive.nocomplete"
        = ARRIVE_EARLY.by(&Select(|op| unscoped(op, "mbarrier.arrive.noComplete")));
    MBarrierDropEarly "mbarrier.arrive_drop.nocomplete"
        = ARRIVE_EARLY.by(&Select(|op| unscoped(op, "mbarrier.arrive.drop.noComplete")));
    MBarrierArriveExpect "mbarrier.arrive.expect_tx"
        = op("addr=ptr0|!llvm.ptr<3>|!llvm.ptr<7>, txcount=i32, predicate=i1? -> res=i64?")
        .format("$addr, $txcount{?, predicate = $predicate} {attrs} : %* {?-> %res}").with(ORDERED)
        .by(&Select(arrive_and_expect));
    MBarrierDropExpect "mbarrier.arrive_drop.expect_tx"
        = op("addr=ptr0|!llvm.ptr<3>|!llvm.ptr<7>, txcount=i32 -> res=i64?")
        .format("$addr, $txcount {attrs} : %* {?-> %res}").with(ORDERED)
        .by(&Select(|op| arrival(op, "arrive.drop.expect.tx")));
    MBarrierArriveAfterCopies "cp.async.mbarrier.arrive"
        = ADDRESS_ONLY.with(&[flag(key::NOINC)]).by(&Select(arrive_after_copies));

    MBarrierTestWait "mbarrier.test.wait" = op("addr=ptr0|!llvm.ptr<3>, stateOrPhase=i64|i32 -> res=i1")
        .format("$addr, $stateOrPhase {attrs} : %* -> %res").with(ORDERED).by(&Select(test_wait));
    MBarrierTryWait "mbarrier.try_wait" = op("addr=ptr0|!llvm.ptr<3>, stateOrPhase=i64|i32, ticks=i32? -> res=i1")
        .format("$addr, $stateOrPhase{?, $ticks} {attrs} : %* -> %res").with(ORDERED).by(&Select(try_wait));
    MBarrierWaitForPhase "mbarrier.try_wait.parity" = op("addr=ptr0|!llvm.ptr<3>, phase=i32, ticks=i32 ->")
        .format("$addr, $phase, $ticks {attrs} : %*").by(&Select(wait_for_phase));
}

fn shared(op: Instruction<'_>) -> &'static str {
    when(op.is_in("addr", SHARED), ".shared")
}

/// An intrinsic of sm_80, which has a twin for generic addresses.
fn unscoped(op: Instruction<'_>, name: &str) -> Selected {
    Ok(op.calls([name, shared(op)].concat()))
}

/// An intrinsic of sm_90, whose name states its order, scope and address space.
fn scoped(op: Instruction<'_>, action: &str) -> Selected {
    let (order, scope) = (when(op.is_set(key::RELAXED), ".relaxed"), op.case_among(key::SCOPE, &["cta", "cluster"])?);
    let (space, number) = if op.is_in("addr", SHARED_CLUSTER) { ("cluster", SHARED_CLUSTER) } else { ("cta", SHARED) };
    let call = Recipe::intrinsic(format!("mbarrier.{action}{order}.scope.{scope}.space.{space}"));
    Ok(call.converted(op.operand("addr"), op.pointer_type(number)).values(&op.operands()[1..]))
}

fn predicated(op: Instruction<'_>, code: String) -> Selected {
    Ok(Recipe::assembly(code, op.optional("predicate")).values(op.guarded_operands()))
}

fn init(op: Instruction<'_>) -> Selected {
    if op.has("predicate") {
        return predicated(op, format!("mbarrier.init{}.b64 [$0], $1;", shared(op)));
    }
    unscoped(op, "mbarrier.init")
}

fn arrival(op: Instruction<'_>, action: &str) -> Selected {
    let is_remote = op.is_in("addr", SHARED_CLUSTER);
    require!(
        !is_remote || op.result().is_none(),
        "cannot return the state of a barrier in the cluster's shared memory"
    );
    Ok(scoped(op, action)?.returning(if is_remote { Type::VOID } else { Type::I64 }))
}

fn counted_arrival(op: Instruction<'_>, action: &str) -> Selected {
    let call = arrival(op, action)?;
    Ok(if op.has("count") { call } else { call.int(Type::I32, 1) })
}

/// Whether an arrival has the order, scope and address space that sm_80 implies.
fn is_basic(op: Instruction<'_>) -> bool {
    op.case(key::SCOPE) == "cta" && !op.is_set(key::RELAXED) && !op.is_in("addr", SHARED_CLUSTER)
}

fn arrive(op: Instruction<'_>) -> Selected {
    if op.has("count") || !is_basic(op) {
        return counted_arrival(op, "arrive");
    }
    let call = Recipe::intrinsic("mbarrier.arrive.shared").converted(op.operand("addr"), op.pointer_type(SHARED));
    Ok(call.returning(Type::I64))
}

fn arrive_and_expect(op: Instruction<'_>) -> Selected {
    if !op.has("predicate") {
        return arrival(op, "arrive.expect.tx");
    }
    require!(is_basic(op), "takes a predicate only with scope cta, in the block's own memory, and if not relaxed");
    require!(op.result().is_none(), "has no result with a predicate");
    predicated(op, format!("mbarrier.arrive.expect_tx{}.b64 _, [$0], $1;", shared(op)))
}

fn arrive_after_copies(op: Instruction<'_>) -> Selected {
    unscoped(op, if op.is_set(key::NOINC) { "cp.async.mbarrier.arrive.noinc" } else { "cp.async.mbarrier.arrive" })
}

fn parity(op: Instruction<'_>) -> &'static str {
    when(op.type_of("stateOrPhase") == Type::I32, ".parity")
}

fn test_wait(op: Instruction<'_>) -> Selected {
    scoped(op, &format!("test.wait{}", parity(op)))
}

fn try_wait(op: Instruction<'_>) -> Selected {
    scoped(op, &format!("try.wait{}{}", parity(op), when(op.has("ticks"), ".tl")))
}

/// The braces keep the label and the register apart from those of any other copy of this code.
fn wait_for_phase(op: Instruction<'_>) -> Selected {
    let attempt = format!("mbarrier.try_wait.parity{}.b64 done, [$0], $1, $2;", shared(op));
    let code = format!("{{\n.reg .pred done;\nRETRY:\n{attempt}\n@!done bra RETRY;\n}}");
    Ok(Recipe::assembly(code, None).values(op.operands()))
}
