//! Reading constant vectors that are built one lane at a time.

use super::producer;
use crate::analysis::{Lanes, scalar};
use crate::ir::{Body, Context, OpRef, Opcode, Type, TypeData, Value};

/// Longer vectors are not built one lane at a time.
const MAX_BUILT_LANES: u64 = 256;

pub(super) fn of(body: &Body, value: Value) -> Option<Lanes> {
    let op = producer(body, value)?;
    if op.opcode() == Opcode::InsertElement { of_insertions(op) } else { Lanes::of(body, value) }
}

/// A chain of `insertelement` is how a vector with a poison lane is written.
fn of_insertions(mut op: OpRef<'_>) -> Option<Lanes> {
    let body = op.body();
    let count = lane_count(op.context(), op.result_type()).filter(|&count| count <= MAX_BUILT_LANES)?;
    let mut inserted = Vec::new();
    while let (Opcode::InsertElement, &[vector, lane, index]) = (op.opcode(), op.operands()) {
        let index = scalar(body, index)?.to_u64().filter(|&index| index < count)?;
        inserted.push((index as usize, Lanes::of(body, lane)?.get(0).clone()));
        op = producer(body, vector).filter(|_| inserted.len() as u64 <= count)?;
    }
    let base = Lanes::of(body, op.result()?);
    let mut lanes: Vec<_> = (0..count as usize).map(|at| base.as_ref().map(|base| base.get(at).clone())).collect();
    for (index, lane) in inserted.into_iter().rev() {
        lanes[index] = Some(lane);
    }
    lanes.into_iter().collect::<Option<_>>().map(Lanes)
}

/// The length of a fixed vector, or 1 for a scalar.
pub(super) fn lane_count(cx: &Context, ty: Type) -> Option<u64> {
    match cx.type_data(ty) {
        TypeData::Vector { shape, .. } => match **shape {
            [(count, false)] => Some(count),
            _ => None,
        },
        _ => Some(1),
    }
}
