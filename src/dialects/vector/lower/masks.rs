//! Masks that are on below a bound in each dimension.

use super::rows::Layout;
use crate::convert::{Attempt, Old, Rewriter};
use crate::dialects::llvm::{Predicate, Sign};
use crate::dialects::vector::key;
use crate::ir::{NewOp, Opcode, Type, Value};

/// The lanes below `bound`. They are counted in 32 bits, so that more of them fit a register.
fn first_lanes(r: &mut Rewriter<'_>, row: Type, bound: Value) -> Value {
    let wide = r.resize(bound, Type::I64, Sign::Signed);
    let not_negative = r.op_with(Opcode::SMax, wide, 0);
    let clamped = r.op_with(Opcode::SMin, not_negative, i32::MAX.into());
    let (narrow, numbers) = (r.cast(Opcode::Trunc, clamped, Type::I32), r.cx.with_scalar_type(row, Type::I32));
    let (lanes, bounds) = (r.value(NewOp::new(Opcode::StepVector), numbers), r.in_each_lane(narrow, numbers));
    r.icmp(Predicate::Slt, lanes, bounds)
}

pub(crate) fn create(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (layout, bounds) = (Layout::of(r, old.result_types[0])?, r.all_lowered(&old.operands)?);
    let (inside, outside) = (first_lanes(r, layout.row, bounds[bounds.len() - 1]), r.splat(layout.row, 0));
    let mut rows = Vec::new();
    for place in &layout.places {
        let mut row = inside;
        for (&subscript, &bound) in place.iter().zip(&bounds) {
            let is_below = r.compare(Predicate::Sgt, bound, subscript);
            row = r.select(is_below, row, outside);
        }
        rows.push(row);
    }
    let mask = layout.joined(r, rows);
    r.replace(old, &[mask]);
    Ok(())
}

pub(crate) fn constant(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (layout, bounds) =
        (Layout::of(r, old.result_types[0])?, r.original(old).numbers_attr(key::MASK_DIM_SIZES).to_vec());
    // In a scalable row, all lanes are on or all are off, and the constant is then a splat.
    let lanes: Vec<_> = (0..layout.lanes.0 as i64).map(|lane| u8::from(lane < bounds[bounds.len() - 1])).collect();
    let value = r.cx.dense_attr(layout.row, 1, &lanes);
    let (inside, outside) = (r.constant(layout.row, value), r.splat(layout.row, 0));
    let is_inside = |place: &[i64]| place.iter().zip(&bounds).all(|(subscript, bound)| subscript < bound);
    let mask =
        layout.joined(r, layout.places.iter().map(|place| if is_inside(place) { inside } else { outside }).collect());
    r.replace(old, &[mask]);
    Ok(())
}
