//! Asynchronous copies of plain memory, prefetches, and other ops on addresses.

use super::attributes::{CACHE_LEVEL, CACHE_MODIFIER, EVICTION};
use super::instruction::{CONSTANT, GENERIC, GLOBAL, Instruction, LOCAL, PARAMETER, SHARED, SHARED_CLUSTER};
use super::recipe::{Recipe, Select, Selected, when};
use super::{BARE, Nvvm, key};
use crate::ir::Type;
use crate::ir::def::Kind::{Enum, Int};
use crate::ir::def::{defaulted, op, ops, optional, required, unit};
use crate::verify::require;

ops! {
    "nvvm." as pub(super) Nvvm;

    Copy "cp.async.shared.global" = op("dst=!llvm.ptr<3>, src=!llvm.ptr<1>, cpSize=i32? ->")
        .format("$dst, $src, @size, cache = @modifier{?, $cpSize} {attrs} : %*")
        .with(&[required(key::SIZE, Int(32)), required(key::MODIFIER, Enum(&CACHE_MODIFIER))]).by(&Select(copy));
    CopyCommit "cp.async.commit.group", BulkCommit "cp.async.bulk.commit.group" = BARE;
    CopyWait "cp.async.wait.group" = op("->").format("@n {attrs}").with(&[required(key::N, Int(32))])
        .by(&Select(|op| Ok(op.calls("cp.async.wait.group").int(Type::I32, op.number(key::N)))));
    BulkWait "cp.async.bulk.wait_group" = op("->").format("@group {attrs}")
        .with(&[required(key::GROUP, Int(32)), unit(key::READ)]).by(&Select(bulk_wait));

    BulkLoad "cp.async.bulk.shared.cluster.global"
        = op("dstMem=!llvm.ptr<3>|!llvm.ptr<7>, srcMem=!llvm.ptr<1>, mbar=!llvm.ptr<3>, size=i32, multicastMask=i16?, \
            l2CacheHint=i64? ->").sized()
        .format("$dstMem, $srcMem, $mbar, $size {?multicast_mask = $multicastMask} {?l2_cache_hint = $l2CacheHint} \
            {attrs} : %dstMem, %srcMem")
        .by(&Select(bulk_load));
    BulkStore "cp.async.bulk.global.shared.cta"
        = op("dstMem=!llvm.ptr<1>, srcMem=!llvm.ptr<3>, size=i32, l2CacheHint=i64?, byteMask=i16? ->").sized()
        .format("$dstMem, $srcMem, $size {?l2_cache_hint = $l2CacheHint} {?byte_mask = $byteMask} {attrs} \
            : %dstMem, %srcMem")
        .by(&Select(bulk_store));
    BulkShare "cp.async.bulk.shared.cluster.shared.cta"
        = op("dstMem=!llvm.ptr<7>, srcMem=!llvm.ptr<3>, mbar=!llvm.ptr<3>, size=i32 ->")
        .format("$dstMem, $srcMem, $mbar, $size {attrs} : %dstMem, %srcMem")
        .by(&Select(|op| Ok(signalled_copy(op, "cp.async.bulk.shared.cta.to.cluster"))));
    BulkPrefetch "cp.async.bulk.prefetch" = op("srcMem=!llvm.ptr<1>, size=i32, l2CacheHint=i64? ->")
        .format("$srcMem, $size {?l2_cache_hint = $l2CacheHint} {attrs} : %srcMem")
        .by(&Select(|op| Ok(hinted(op, Recipe::intrinsic("cp.async.bulk.prefetch.L2").values(&op.operands()[..2])))));
    BulkFill "st.bulk" = op("addr=ptr0|!llvm.ptr<3>, size=i64 ->")
        .format("$addr, size = $size{?, init = @initVal} {attrs} : %addr")
        .with(&[defaulted(key::INIT_VAL, Int(64))]).by(&Select(fill));

    Prefetch "prefetch" = op("addr=!llvm.ptr<1>|!llvm.ptr<5>|ptr0|!llvm.ptr<4>, predicate=i1? ->")
        .format("{?level = @cacheLevel {?uniform@uniform},} {?tensormap@tensormap {?in_param_space@in_param_space},} \
            {?evict_priority = @evictPriority,} $addr{?, predicate = $predicate} {attrs} : %*")
        .with(&[
            optional(key::CACHE_LEVEL, Enum(&CACHE_LEVEL)), optional(key::EVICT_PRIORITY, Enum(&EVICTION)),
            unit(key::TENSORMAP), unit(key::UNIFORM), unit(key::IN_PARAM_SPACE),
        ]).by(&Select(prefetch));
    MapAddress "mapa" = op("a=ptr0|!llvm.ptr<3>, b=i32 -> res=ptr0|!llvm.ptr<7>").format("$a, $b {attrs} : %a -> %res")
        .by(&Select(map_address));
}

/// Adds the op's cache hint, and whether it has one.
pub(super) fn hinted(op: Instruction<'_>, call: Recipe) -> Recipe {
    call.value_or(op.optional("l2CacheHint"), Type::I64, 0).flag(op.has("l2CacheHint"))
}

/// Adds the op's multicast mask and cache hint, and whether it has each.
pub(super) fn multicast(op: Instruction<'_>, call: Recipe) -> Recipe {
    let (mask, hint) = (op.optional("multicastMask"), op.optional("l2CacheHint"));
    call.value_or(mask, Type::I16, 0).value_or(hint, Type::I64, 0).flag(mask.is_some()).flag(hint.is_some())
}

fn copy(op: Instruction<'_>) -> Selected {
    let (cache, size) = (op.case_among(key::MODIFIER, &["ca", "cg"])?, op.number(key::SIZE));
    require!(matches!(size, 4 | 8 | 16), "copies 4, 8 or 16 bytes, not {size}");
    require!(cache == "ca" || size == 16, "copies 16 bytes with the cache modifier cg, not {size}");
    Ok(op.calls(format!("cp.async.{cache}.shared.global.{size}{}", when(op.has("cpSize"), ".s"))))
}

fn bulk_wait(op: Instruction<'_>) -> Selected {
    let pending = op.number(key::GROUP);
    require!(pending >= 0, "cannot wait for a negative number of groups");
    Ok(op.calls(["cp.async.bulk.wait.group", when(op.is_set(key::READ), ".read")].concat()).int(Type::I32, pending))
}

fn signalled_copy(op: Instruction<'_>, name: &str) -> Recipe {
    Recipe::intrinsic(name).values(&["dstMem", "mbar", "srcMem", "size"].map(|group| op.operand(group)))
}

fn bulk_load(op: Instruction<'_>) -> Selected {
    if op.is_in("dstMem", SHARED_CLUSTER) {
        return Ok(multicast(op, signalled_copy(op, "cp.async.bulk.global.to.shared.cluster")));
    }
    require!(!op.has("multicastMask"), "cannot multicast into the block's own shared memory");
    Ok(hinted(op, signalled_copy(op, "cp.async.bulk.global.to.shared.cta")))
}

fn bulk_store(op: Instruction<'_>) -> Selected {
    let call =
        Recipe::intrinsic(["cp.async.bulk.shared.cta.to.global", when(op.has("byteMask"), ".bytemask")].concat());
    Ok(hinted(op, call.values(&op.operands()[..3])).values(op.group("byteMask")))
}

fn fill(op: Instruction<'_>) -> Selected {
    require!(op.number(key::INIT_VAL) == 0, "can fill only with 0, not {}", op.number(key::INIT_VAL));
    Ok(op.calls(["st.bulk", when(op.is_in("addr", SHARED), ".shared.cta")].concat()).int(Type::I64, 0))
}

fn prefetch(op: Instruction<'_>) -> Selected {
    let level = op.case(key::CACHE_LEVEL);
    require!(op.is_set(key::TENSORMAP) == level.is_empty(), "needs either a cache level or 'tensormap'");
    if level.is_empty() {
        return prefetch_tensor_map(op);
    }
    require!(!op.has("predicate"), "takes a predicate only with 'tensormap'");
    let space = match op.space("addr") {
        Some(GENERIC) => "",
        Some(GLOBAL) => ".global",
        Some(LOCAL) => ".local",
        _ => return Err("needs a generic, global or local pointer with a cache level".into()),
    };
    let is_uniform = op.is_set(key::UNIFORM);
    require!(!is_uniform || (level, space) == ("L1", ""), "needs level L1 and a generic pointer with 'uniform'");
    let mut name = format!("prefetch{}{space}.{level}", when(is_uniform, "u"));
    if op.has_attr(key::EVICT_PRIORITY) {
        require!((level, space) == ("L2", ".global"), "needs level L2 and a global pointer with an eviction priority");
        let priority = op.case_among(key::EVICT_PRIORITY, &["evict_normal", "evict_last"])?;
        name = format!("{name}.{}", priority.replace('_', "."));
    }
    Ok(op.calls(name))
}

fn prefetch_tensor_map(op: Instruction<'_>) -> Selected {
    let (is_constant, is_parameter) = (op.is_in("addr", CONSTANT), op.is_set(key::IN_PARAM_SPACE));
    require!(is_constant || op.is_in("addr", GENERIC), "needs a generic or constant pointer with 'tensormap'");
    require!(!(is_constant && is_parameter), "needs a generic pointer with 'in_param_space'");
    require!(!op.has_attr(key::EVICT_PRIORITY), "takes no eviction priority with 'tensormap'");
    if op.has("predicate") {
        let code = format!("prefetch{}.tensormap [$0];", when(is_constant, ".const"));
        return Ok(Recipe::assembly(code, op.optional("predicate")).values(op.guarded_operands()));
    }
    let pointer = if is_parameter { op.pointer_type(PARAMETER) } else { op.type_of("addr") };
    Ok(Recipe::intrinsic("prefetch.tensormap").converted(op.operand("addr"), pointer))
}

fn map_address(op: Instruction<'_>) -> Selected {
    let (name, space) = if op.is_in("a", SHARED) { ("mapa.shared.cluster", SHARED_CLUSTER) } else { ("mapa", GENERIC) };
    op.require_result(op.pointer_type(space))?;
    Ok(op.calls(name))
}
