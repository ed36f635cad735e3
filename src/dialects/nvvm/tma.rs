//! Copies of tiles of a tensor, which a tensor map describes.

use std::ops::Range;

use super::attributes::{CTA_GROUP, TMA_LOAD, TMA_REDUCTION, TMA_STORE};
use super::instruction::{Instruction, SHARED, SHARED_CLUSTER};
use super::memory::{hinted, multicast};
use super::recipe::{Recipe, Select, Selected, when};
use super::{Nvvm, flag, key};
use crate::ir::Type;
use crate::ir::def::Kind::Enum;
use crate::ir::def::{Property, defaulted, op, ops, optional, required};
use crate::verify::require;

const LOAD_MODE: Property = defaulted(key::MODE, Enum(&TMA_LOAD));
const STORE_MODE: Property = defaulted(key::MODE, Enum(&TMA_STORE));

ops! {
    "nvvm.cp.async.bulk.tensor." as pub(super) Nvvm;

    TensorLoad "shared.cluster.global"
        = op("dstMem=!llvm.ptr<3>|!llvm.ptr<7>, tmaDescriptor=ptr0, coordinates=i32*, mbar=!llvm.ptr<3>, \
            im2colOffsets=i16*, multicastMask=i16?, l2CacheHint=i64?, predicate=i1? ->").sized()
        .format("$dstMem, $tmaDescriptor, $mbar, box[$coordinates] {?im2col[$im2colOffsets]} \
            {?multicast_mask = $multicastMask} {?l2_cache_hint = $l2CacheHint} {?predicate = $predicate} {attrs} \
            : %dstMem, %tmaDescriptor")
        .with(&[LOAD_MODE, flag(key::IS_CTA_ONLY), optional(key::GROUP, Enum(&CTA_GROUP))]).by(&Select(load));
    TensorPrefetch "prefetch" = op("tmaDescriptor=ptr0, coordinates=i32*, im2colOffsets=i16*, l2CacheHint=i64? ->")
        .sized()
        .format("$tmaDescriptor, box[$coordinates] {?im2col[$im2colOffsets]} {?l2_cache_hint = $l2CacheHint} {attrs} \
            : %tmaDescriptor")
        .with(&[LOAD_MODE]).by(&Select(prefetch));
    TensorStore "global.shared.cta"
        = op("tmaDescriptor=ptr0, srcMem=!llvm.ptr<3>, coordinates=i32*, l2CacheHint=i64?, predicate=i1? ->").sized()
        .format("$tmaDescriptor, $srcMem, box[$coordinates] {?l2_cache_hint = $l2CacheHint}{?, predicate = $predicate} \
            {attrs} : %tmaDescriptor, %srcMem")
        .with(&[STORE_MODE]).by(&Select(store));
    TensorReduce "reduce" = op("tmaDescriptor=ptr, srcMem=!llvm.ptr<3>, coordinates=i32*, l2CacheHint=i64? ->").sized()
        .format("$tmaDescriptor, $srcMem, box[$coordinates] {?l2_cache_hint = $l2CacheHint} {attrs} \
            : %tmaDescriptor, %srcMem")
        .with(&[required(key::RED_KIND, Enum(&TMA_REDUCTION)), STORE_MODE]).by(&Select(reduce));
}

/// The intrinsic for a direction, the op's mode and its rank, with the operands that come before the coordinates.
fn transfer(op: Instruction<'_>, direction: &str, leading: &[&str]) -> Selected {
    let (mode, coordinates) = (op.case(key::MODE), op.group("coordinates"));
    let count = coordinates.len();
    let (least, allowed, rank) = match mode {
        "tile" => (1, "1 to 5", count),
        // One column, and four rows.
        "tile_gather4" | "tile_scatter4" => (5, "5", 2),
        _ => (3, "3 to 5", count),
    };
    require!((least..=5).contains(&count), "takes {allowed} coordinates in mode {mode}, not {count}");
    let mut call = Recipe::intrinsic(format!("cp.async.bulk.tensor.{direction}.{}.{rank}d", mode.replace('_', ".")));
    for group in leading {
        call = call.values(op.group(*group));
    }
    Ok(call.values(coordinates))
}

fn read(op: Instruction<'_>, direction: &str, leading: &[&str]) -> Selected {
    let (call, mode, offsets) = (transfer(op, direction, leading)?, op.case(key::MODE), op.group("im2colOffsets"));
    let expected = match mode {
        "im2col" => op.group("coordinates").len() - 2,
        "im2col_w" | "im2col_w_128" => 2,
        _ => 0,
    };
    require!(offsets.len() == expected, "takes {expected} im2col offsets in mode {mode}, not {}", offsets.len());
    Ok(call.values(offsets))
}

/// `$2, $3, $4`
pub(super) fn placeholders(numbers: Range<usize>) -> String {
    numbers.map(|number| format!("${number}")).collect::<Vec<_>>().join(", ")
}

fn load(op: Instruction<'_>) -> Selected {
    let is_own = op.is_set(key::IS_CTA_ONLY);
    let call = read(op, if is_own { "g2s.cta" } else { "g2s" }, &["dstMem", "mbar", "tmaDescriptor"])?;
    if op.has("predicate") {
        require!(!is_own, "takes no predicate with 'isCTAOnly'");
        return predicated_load(op);
    }
    let space = if is_own { SHARED } else { SHARED_CLUSTER };
    require!(op.is_in("dstMem", space), "needs a destination in address space {space} when 'isCTAOnly' is {is_own}");
    if is_own {
        require!(!op.has("multicastMask") && !op.has_attr(key::GROUP), "takes no multicast or group with 'isCTAOnly'");
        return Ok(hinted(op, call));
    }
    Ok(multicast(op, call).int(Type::I32, group_size(op).unwrap_or(0)))
}

fn group_size(op: Instruction<'_>) -> Option<i64> {
    op.has_attr(key::GROUP).then(|| op.number(key::GROUP) + 1)
}

fn predicated_load(op: Instruction<'_>) -> Selected {
    let is_im2col = op.case_among(key::MODE, &["tile", "im2col"])? == "im2col";
    let list = |group| placeholders(op.operand_range(group));
    let mut code = format!(
        "cp.async.bulk.tensor.{}d.shared::cluster.global.mbarrier::complete_tx::bytes{}{}{}{} [$0], [$1, {{{}}}], [{}]",
        op.group("coordinates").len(),
        when(is_im2col, ".im2col"),
        when(op.has("multicastMask"), ".multicast::cluster"),
        group_size(op).map(|size| format!(".cta_group::{size}")).unwrap_or_default(),
        when(op.has("l2CacheHint"), ".L2::cache_hint"),
        list("coordinates"),
        list("mbar"),
    );
    if is_im2col {
        code += &format!(", {{{}}}", list("im2colOffsets"));
    }
    for group in ["multicastMask", "l2CacheHint"].into_iter().filter(|group| op.has(group)) {
        code += &format!(", {}", list(group));
    }
    Ok(Recipe::assembly(code + ";", op.optional("predicate")).values(op.guarded_operands()))
}

fn prefetch(op: Instruction<'_>) -> Selected {
    Ok(hinted(op, read(op, "prefetch", &["tmaDescriptor"])?))
}

fn store(op: Instruction<'_>) -> Selected {
    let call = transfer(op, "s2g", &["srcMem", "tmaDescriptor"])?;
    if !op.has("predicate") {
        return Ok(hinted(op, call));
    }
    require!(
        op.case(key::MODE) == "tile" && !op.has("l2CacheHint"),
        "takes a predicate only in mode tile, with no hint"
    );
    let coordinates = op.operand_range("coordinates");
    let (rank, list) = (coordinates.len(), placeholders(coordinates));
    let code = format!("cp.async.bulk.tensor.{rank}d.global.shared::cta.bulk_group [$0, {{{list}}}], [$1];");
    Ok(Recipe::assembly(code, op.optional("predicate")).values(op.guarded_operands()))
}

fn reduce(op: Instruction<'_>) -> Selected {
    op.case_among(key::MODE, &["tile", "im2col"])?;
    Ok(hinted(op, transfer(op, &format!("reduce.{}", op.case(key::RED_KIND)), &["srcMem", "tmaDescriptor"])?))
}
