//! The rules that the table cannot state.

use super::key;
use super::ops::{ORDERING, Ptr};
use super::syntax::{constant_type, metadata_type, sum_type};
use super::types::memory_space;
use crate::ir::{Context, OpRef, Type};
use crate::verify::{Check, Verifier, ensure};

fn have_same_shape(cx: &Context, a: Type, b: Type) -> bool {
    cx.with_scalar_type(a, Type::I1) == cx.with_scalar_type(b, Type::I1)
}

pub(super) fn constant(verifier: &Verifier<'_>, op: OpRef<'_>) -> Check {
    let stated = op.attr(key::VALUE).and_then(|value| constant_type(verifier.context(), value));
    ensure!(stated == Some(op.result_type()), op, "needs a #ptr.null or a #ptr.address of its result's type");
    Ok(())
}

pub(super) fn add(verifier: &Verifier<'_>, op: OpRef<'_>) -> Check {
    let (cx, base, offset) = (verifier.context(), op.operand_type(0), op.operand_type(1));
    let sum = sum_type(cx, base, offset);
    ensure!(
        cx.scalar_type(offset) == offset || have_same_shape(cx, sum, offset),
        op,
        "shapes of base and offset must match"
    );
    ensure!(op.result_type() == sum, op, "result must be {}", verifier.show(sum));
    Ok(())
}

pub(super) fn diff(verifier: &Verifier<'_>, op: OpRef<'_>) -> Check {
    let agree = have_same_shape(verifier.context(), op.operand_type(0), op.result_type());
    ensure!(agree, op, "requires the same shape for all operands and results");
    Ok(())
}

fn alignment(op: OpRef<'_>) -> Check {
    let listed = op.items_attr(key::ALIGNMENT);
    ensure!(listed.len() <= 1, op, "has more than one alignment");
    if let Some(bytes) = listed.first().and_then(|&bytes| op.context().as_i64(bytes)) {
        ensure!(bytes > 0, op, "alignment must be positive");
        ensure!(bytes.count_ones() == 1, op, "alignment must be a power of 2");
    }
    Ok(())
}

pub(super) fn access(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    let ordering = ORDERING.keyword_of(op, key::ORDERING);
    if ordering == "not_atomic" {
        ensure!(!op.has_attr(key::SYNCSCOPE), op, "expected syncscope to be null for non-atomic access");
    } else {
        let opposite = if op.opcode() == Ptr::Load { "release" } else { "acquire" };
        ensure!(ordering != opposite && ordering != "acq_rel", op, "unsupported ordering '{ordering}'");
        ensure!(op.has_attr(key::ALIGNMENT), op, "expected alignment for atomic access");
    }
    alignment(op)
}

pub(super) fn masked(verifier: &Verifier<'_>, op: OpRef<'_>) -> Check {
    let cx = verifier.context();
    let has_one_shape = op.types_of(op.operands()).all(|ty| have_same_shape(cx, ty, op.operand_type(2)));
    ensure!(
        has_one_shape || matches!(op.opcode(), Ptr::MaskedLoad | Ptr::MaskedStore),
        op,
        "needs one pointer for each lane"
    );
    alignment(op)
}

pub(super) fn conversion(verifier: &Verifier<'_>, op: OpRef<'_>) -> Check {
    let (cx, from, to) = (verifier.context(), op.operand_type(0), op.result_type());
    ensure!(
        memory_space(cx, from) == memory_space(cx, to),
        op,
        "expected the input and output to have the same memory space"
    );
    let fits = op.types_of(&op.operands()[1..]).all(|metadata| metadata == metadata_type(cx, to));
    ensure!(fits, op, "needs the metadata of its result's type");
    Ok(())
}

pub(super) fn metadata(verifier: &Verifier<'_>, op: OpRef<'_>) -> Check {
    let expected = metadata_type(verifier.context(), op.operand_type(0));
    ensure!(op.result_type() == expected, op, "result must be {}", verifier.show(expected));
    Ok(())
}
