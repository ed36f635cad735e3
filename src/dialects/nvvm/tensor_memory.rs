//! Tensor memory: its allocation, its loads, stores and copies, and waiting for them.

use super::attributes::{CTA_GROUP, TENSOR_ACCESS_SHAPE, TENSOR_COPY_FORMAT, TENSOR_COPY_MULTICAST};
use super::attributes::{TENSOR_COPY_SHAPE, TENSOR_FENCE, TENSOR_WAIT};
use super::instruction::{Instruction, SHARED};
use super::recipe::{Recipe, Select, Selected, when};
use super::{BARE, Nvvm, key};
use crate::ir::def::Kind::Enum;
use crate::ir::def::{Property, TypeClass, defaulted, op, ops, optional, required, unit};
use crate::ir::{Context, Type};
use crate::verify::require;

pub(super) const CLASSES: &[TypeClass] = &[TypeClass {
    word: "registers",
    description: "32-bit signless integer or vector of 2, 4, 8, 16, 32, 64 or 128 of them",
    contains: |cx, ty| register_count(cx, ty).is_some(),
}];

const GROUP: Property = defaulted(key::GROUP, Enum(&CTA_GROUP));
const ACCESS_SHAPE: Property = required(key::SHAPE, Enum(&TENSOR_ACCESS_SHAPE));

ops! {
    "nvvm.tcgen05." as pub(super) Nvvm;

    TensorAlloc "alloc" = op("addr=ptr, nCols=i32 ->").format("$addr, $nCols {attrs} : %*").with(&[GROUP])
        .by(&Select(|op| grouped(op, &["alloc", shared(op)].concat())));
    TensorDealloc "dealloc" = op("taddr=!llvm.ptr<6>, nCols=i32 ->").format("$taddr, $nCols {attrs} : %*")
        .with(&[GROUP])
        .by(&Select(|op| grouped(op, "dealloc")));
    TensorRelinquish "relinquish_alloc_permit" = BARE.with(&[GROUP])
        .by(&Select(|op| grouped(op, "relinq.alloc.permit")));

    TensorCommit "commit" = op("addr=ptr, multicastMask=i16? ->")
        .format("$addr{?, multicast_mask = $multicastMask} {attrs} : %*").with(&[GROUP])
        .by(&Select(|op| grouped(op, &["commit", when(op.has("multicastMask"), ".mc"), shared(op)].concat())));
    TensorFence "fence" = op("->").format("@kind {attrs}").with(&[required(key::KIND, Enum(&TENSOR_FENCE))])
        .by(&Select(|op| Ok(op.calls(format!("tcgen05.fence.{}.thread.sync", op.case(key::KIND))))));
    TensorWait "wait" = op("->").format("@kind {attrs}").with(&[required(key::KIND, Enum(&TENSOR_WAIT))])
        .by(&Select(wait));

    TensorRead "ld" = op("tmemAddr=!llvm.ptr<6>, offset=i64? -> res=registers")
        .format("$tmemAddr{?, $offset} {?pack@pack} {attrs} : %res").with(&[unit(key::PACK), ACCESS_SHAPE])
        .by(&Select(|op| Ok(access(op, "ld", op.result_type())?.flag(op.is_set(key::PACK)))));
    TensorWrite "st" = op("tmemAddr=!llvm.ptr<6>, val=registers, offset=i64? ->")
        .format("$tmemAddr, $val{?, $offset} {?unpack@unpack} {attrs} : %val").with(&[unit(key::UNPACK), ACCESS_SHAPE])
        .by(&Select(write));
    TensorShift "shift" = op("taddr=!llvm.ptr<6> ->").format("$taddr {attrs} : %*").with(&[GROUP])
        .by(&Select(|op| grouped(op, "shift.down")));
    TensorCopy "cp" = op("taddr=!llvm.ptr<6>, smem_desc=i64 ->").format("$taddr, $smem_desc {attrs}").with(&[
        required(key::SHAPE, Enum(&TENSOR_COPY_SHAPE)), GROUP, defaulted(key::MULTICAST, Enum(&TENSOR_COPY_MULTICAST)),
        optional(key::SRC_FORMAT, Enum(&TENSOR_COPY_FORMAT)),
    ]).by(&Select(copy));
}

fn register_count(cx: &Context, ty: Type) -> Option<u64> {
    match cx.vector_lanes(ty) {
        Some((lanes @ 2..=128, false)) if lanes.is_power_of_two() && cx.scalar_type(ty) == Type::I32 => Some(lanes),
        _ => (ty == Type::I32).then_some(1),
    }
}

fn shared(op: Instruction<'_>) -> &'static str {
    when(op.is_in("addr", SHARED), ".shared")
}

/// An intrinsic whose name ends in the size of the group of blocks.
fn grouped(op: Instruction<'_>, action: &str) -> Selected {
    Ok(op.calls(format!("tcgen05.{action}.cg{}", op.number(key::GROUP) + 1)))
}

/// The intrinsic that moves a value of type `data`, with its address and offset.
fn access(op: Instruction<'_>, action: &str, data: Type) -> Selected {
    let shape = op.case(key::SHAPE).trim_start_matches("shape_");
    require!(op.has("offset") == (shape == "16x32bx2"), "takes an offset if, and only if, its shape is 16x32bx2");
    let least = match shape {
        "16x128b" => 2,
        "16x256b" => 4,
        _ => 1,
    };
    let repeats = register_count(op.context(), data).unwrap_or(0) / least;
    require!(repeats > 0, "moves at least {least} registers in the shape {shape}");
    let call = Recipe::intrinsic(format!("tcgen05.{action}.{shape}.x{repeats}"));
    Ok(call.values(op.group("tmemAddr")).values(op.group("offset")))
}

fn write(op: Instruction<'_>) -> Selected {
    Ok(access(op, "st", op.type_of("val"))?.values(op.group("val")).flag(op.is_set(key::UNPACK)))
}

fn wait(op: Instruction<'_>) -> Selected {
    Ok(op.calls(if op.case(key::KIND) == "load" { "tcgen05.wait.ld" } else { "tcgen05.wait.st" }))
}

fn copy(op: Instruction<'_>) -> Selected {
    let (shape, format) = (op.case(key::SHAPE).trim_start_matches("shape_"), op.case(key::SRC_FORMAT));
    let allowed: &[_] = match shape {
        "64x128b" => &["warpx2_02_13", "warpx2_01_23"],
        "32x128b" => &["warpx4"],
        _ => &["none"],
    };
    let shape = match op.case_among(key::MULTICAST, allowed)? {
        "none" => shape.to_owned(),
        multicast => format!("{shape}_{multicast}"),
    };
    grouped(op, &format!("cp.{shape}{}{format}", when(!format.is_empty(), ".")))
}
