//! The barriers of a warp, a block and a cluster, and the fences.

use super::attributes::{BARRIER_REDUCTION, ORDER, PROXY, SCOPE, SHARED_SPACE};
use super::instruction::Instruction;
use super::recipe::{Argument, Intrinsic, Recipe, Select, Selected, when};
use super::{BARE, Nvvm, key};
use crate::ir::def::Kind::Enum;
use crate::ir::def::{Property, defaults_to, op, ops, optional, required, unit};
use crate::ir::{Attr, Type};
use crate::verify::require;

const STATED_SCOPE: Property = required(key::SCOPE, Enum(&SCOPE));
const STATED_ORDER: Property = required(key::ORDER, Enum(&ORDER));
const FROM_GENERIC: Property = defaults_to(key::FROM_PROXY, Enum(&PROXY), "#nvvm.proxy_kind<generic>");
const TO_TENSORMAP: Property = defaults_to(key::TO_PROXY, Enum(&PROXY), "#nvvm.proxy_kind<tensormap>");
const TO_ASYNC: Property = defaults_to(key::TO_PROXY, Enum(&PROXY), "#nvvm.proxy_kind<async>");

ops! {
    "nvvm." as pub(super) Nvvm;

    WarpBarrier "bar.warp.sync" = op("mask=i32 ->").format("$mask {attrs} : %mask");
    Barrier0 "barrier0" = BARE.by(&Select(|_| Ok(Recipe::intrinsic("barrier.cta.sync.aligned.all").int(Type::I32, 0))));
    Barrier "barrier" = op("barrierId=i32?, numberOfThreads=i32?, reductionPredicate=i32? -> res=i32?").sized()
        .format("{?id = $barrierId} {?number_of_threads = $numberOfThreads} {?#reductionOp $reductionPredicate} \
            {?-> %res} {attrs}{=closed}")
        .with(&[optional(key::REDUCTION_OP, Enum(&BARRIER_REDUCTION))]).by(&Select(barrier));
    BarrierArrive "barrier.arrive" = op("barrierId=i32?, numberOfThreads=i32 ->")
        .format("{?id = $barrierId} number_of_threads = $numberOfThreads {attrs}").by(&Select(arrive));
    ClusterArrive "cluster.arrive", ClusterArriveRelaxed "cluster.arrive.relaxed", ClusterWait "cluster.wait"
        = BARE.with(&[unit(key::ALIGNED)]).by(&Select(cluster_barrier));

    MemoryBarrier "memory.barrier" = op("->").format("@scope {attrs}").with(&[STATED_SCOPE])
        .by(&Select(memory_barrier));
    FenceCluster "fence.sc.cluster" = BARE;
    FenceBarrierInit "fence.mbarrier.init" = BARE.on(&Intrinsic("fence.mbarrier_init.release.cluster"));
    FenceRestricted "fence.sync_restrict" = BARE.with(&[STATED_ORDER]).by(&Select(|op| restricted_fence(op, "fence")));
    FenceProxy "fence.proxy"
        = BARE.with(&[required(key::KIND, Enum(&PROXY)), optional(key::SPACE, Enum(&SHARED_SPACE))])
        .by(&Select(proxy_fence));
    FenceProxyAcquire "fence.proxy.acquire" = op("addr=ptr0, size=i32 ->")
        .format("@scope $addr, $size {?from_proxy = @fromProxy} {?to_proxy = @toProxy} {attrs}")
        .with(&[STATED_SCOPE, FROM_GENERIC, TO_TENSORMAP]).by(&Select(|op| tensor_map_fence(op, "acquire")));
    FenceProxyRelease "fence.proxy.release" = op("->")
        .format("@scope {?from_proxy = @fromProxy} {?to_proxy = @toProxy} {attrs}")
        .with(&[STATED_SCOPE, FROM_GENERIC, TO_TENSORMAP]).by(&Select(|op| tensor_map_fence(op, "release")));
    FenceProxyRestricted "fence.proxy.sync_restrict" = BARE.with(&[STATED_ORDER, FROM_GENERIC, TO_ASYNC])
        .by(&Select(restricted_proxy_fence));
}

fn barrier(op: Instruction<'_>) -> Selected {
    let (id, reduction) = (op.optional("barrierId"), op.case(key::REDUCTION_OP));
    let (threads, vote) = (op.group("numberOfThreads"), op.optional("reductionPredicate"));
    require!(threads.is_empty() || id.is_some(), "needs an id from 0 to 15 with its number of threads");
    require!(vote.is_none() == reduction.is_empty(), "takes a reduction and its predicate only together");
    require!(vote.is_none() || id.is_none(), "takes no id with a reduction");
    require!(vote.is_some() || op.result().is_none(), "has a result only with a reduction");

    // Only later releases of MLIR have this property.
    let aligned = when(op.attr(key::ALIGNED) != Some(Attr::FALSE), ".aligned");
    let Some(vote) = vote else {
        let name = format!("barrier.cta.sync{aligned}.{}", if threads.is_empty() { "all" } else { "count" });
        return Ok(Recipe::intrinsic(name).value_or(id, Type::I32, 0).values(threads));
    };
    let call = Recipe::intrinsic(format!("barrier.cta.red.{reduction}{aligned}.all")).int(Type::I32, 0);
    Ok(call.with([Argument::IsNotZero(vote)]).returning(if reduction == "popc" { Type::I32 } else { Type::I1 }))
}

fn arrive(op: Instruction<'_>) -> Selected {
    let mnemonic = if op.attr(key::ALIGNED) == Some(Attr::FALSE) { "barrier.arrive" } else { "bar.arrive" };
    let operands = if op.has("barrierId") { "$0, $1" } else { "0, $0" };
    Ok(Recipe::assembly(format!("{mnemonic} {operands};"), None).values(op.operands()))
}

fn cluster_barrier(op: Instruction<'_>) -> Selected {
    let action = op.name().trim_start_matches("nvvm.");
    Ok(op.calls(format!("barrier.{action}{}", when(op.is_set(key::ALIGNED), ".aligned"))))
}

fn memory_barrier(op: Instruction<'_>) -> Selected {
    Ok(op.calls(match op.case(key::SCOPE) {
        "cta" => "membar.cta",
        "cluster" => "fence.sc.cluster",
        "gpu" => "membar.gl",
        _ => "membar.sys",
    }))
}

fn proxy_fence(op: Instruction<'_>) -> Selected {
    let kind = op.case_among(key::KIND, &["alias", "async", "async.global", "async.shared"])?;
    let (space, is_shared) = (op.case(key::SPACE), kind == "async.shared");
    require!(is_shared != space.is_empty(), "takes a 'space' if, and only if, its kind is async.shared");
    Ok(op.calls(format!("fence.proxy.{kind}{}{space}", when(is_shared, "_"))))
}

fn tensor_map_fence(op: Instruction<'_>, order: &str) -> Selected {
    op.case_among(key::FROM_PROXY, &["generic"])?;
    op.case_among(key::TO_PROXY, &["tensormap"])?;
    Ok(op.calls(format!("fence.proxy.tensormap_generic.{order}.{}", op.case(key::SCOPE))))
}

fn restricted_proxy_fence(op: Instruction<'_>) -> Selected {
    op.case_among(key::FROM_PROXY, &["generic"])?;
    op.case_among(key::TO_PROXY, &["async"])?;
    restricted_fence(op, "fence.proxy.async_generic")
}

fn restricted_fence(op: Instruction<'_>, family: &str) -> Selected {
    let order = op.case_among(key::ORDER, &["acquire", "release"])?;
    let space = if order == "acquire" { "cluster" } else { "cta" };
    Ok(op.calls(format!("{family}.{order}.sync_restrict.space.{space}.scope.cluster")))
}
