//! Reading and replacing one part of a vector, or all its elements.

use super::rows::{Layout, get_lane, lane_number, rows_of, set_lane};
use crate::convert::{Attempt, Old, Rewriter, constant_int};
use crate::dialects::llvm::Predicate;
use crate::dialects::memref::lower::Index;
use crate::dialects::memref::ops::DYNAMIC;
use crate::dialects::vector::key;
use crate::dialects::vector::shape::{check_unrolling, dims, is_vector, split};
use crate::ir::{Type, TypeData, Value};

/// The lowered subscripts of an op on a vector of type `whole`, or `None` if its result is poison.
fn subscripts(r: &mut Rewriter<'_>, old: &Old, whole: Type) -> Attempt<Option<Vec<Index>>> {
    let (op, shape) = (r.original(old), dims(r.cx, whole));
    let (numbers, mut values) =
        (op.numbers_attr(key::STATIC_POSITION).to_vec(), op.group("dynamic_position").to_vec().into_iter());
    let mut subscripts = Vec::new();
    for (number, &(len, is_scalable)) in numbers.into_iter().zip(shape) {
        let value = if number == DYNAMIC { values.next() } else { None };
        subscripts.push(match (value.map_or(Some(number), |value| constant_int(r.read(), value)), value) {
            (None, Some(value)) => Index::Dynamic(r.lowered(value)?),
            (Some(known), _) if known >= 0 && (is_scalable || known < len as i64) => Index::Static(known),
            _ => return Ok(None),
        });
    }
    if subscripts.iter().take(split(shape).0.len()).any(|it| matches!(it, Index::Dynamic(_))) {
        check_unrolling(split(shape).0)?;
    }
    if shape.is_empty() {
        subscripts.push(Index::Static(0));
    }
    Ok(Some(subscripts))
}

/// The length of a lowered vector's outermost array, unless it is one row.
fn array_len(r: &Rewriter<'_>, whole: Value) -> Option<i64> {
    let TypeData::Array { len, .. } = *r.cx.type_data(r.type_of(whole)) else { return None };
    Some(len as i64)
}

fn part_at(r: &mut Rewriter<'_>, whole: Value, subscripts: &[Index]) -> Value {
    let Some((&first, rest)) = subscripts.split_first() else { return whole };
    let Some(len) = array_len(r, whole) else {
        let lane = r.index_value(first);
        return get_lane(r, whole, lane);
    };
    let inner = match first {
        Index::Static(at) => r.member(whole, &[at]),
        // LLVM has no subscript for an array in registers.
        Index::Dynamic(wanted) => {
            let mut chosen = r.member(whole, &[0]);
            for at in 1..len {
                let (is_this, member) = (r.compare(Predicate::Eq, wanted, at), r.member(whole, &[at]));
                chosen = r.select(is_this, member, chosen);
            }
            chosen
        }
    };
    part_at(r, inner, rest)
}

fn with_part(r: &mut Rewriter<'_>, whole: Value, subscripts: &[Index], part: Value) -> Value {
    let Some((&first, rest)) = subscripts.split_first() else { return part };
    let Some(len) = array_len(r, whole) else {
        let lane = r.index_value(first);
        return set_lane(r, whole, lane, part);
    };
    let inner = part_at(r, whole, &[first]);
    let changed = with_part(r, inner, rest, part);
    match first {
        Index::Static(at) => r.insert_value(whole, changed, &[at]),
        Index::Dynamic(wanted) => {
            let mut members = Vec::new();
            for at in 0..len {
                let (is_this, member) = (r.compare(Predicate::Eq, wanted, at), r.member(whole, &[at]));
                members.push(([at], r.select(is_this, changed, member)));
            }
            r.aggregate(r.type_of(whole), members)
        }
    }
}

pub(crate) fn extract(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (whole, ty) = (r.lowered(old.operands[0])?, r.config.lower_type(old.result_types[0])?);
    let mut part = match subscripts(r, old, old.operand_types[0])? {
        Some(subscripts) => part_at(r, whole, &subscripts),
        None => r.poison(ty),
    };
    // A vector of one lane may stand for a scalar.
    if r.type_of(part) != ty {
        part = r.in_each_lane(part, ty);
    }
    r.replace(old, &[part]);
    Ok(())
}

pub(crate) fn insert(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (mut part, whole) = (r.lowered(old.operands[0])?, r.lowered(old.operands[1])?);
    if is_vector(r.cx, old.operand_types[0]) && dims(r.cx, old.operand_types[0]).is_empty() {
        part = part_at(r, part, &[Index::Static(0)]);
    }
    let ty = r.type_of(whole);
    let result = match subscripts(r, old, old.operand_types[1])? {
        Some(subscripts) => with_part(r, whole, &subscripts, part),
        None => r.poison(ty),
    };
    r.replace(old, &[result]);
    Ok(())
}

pub(crate) fn from_elements(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (layout, mut rows) = (Layout::of(r, old.result_types[0])?, Vec::new());
    for scalars in r.all_lowered(&old.operands)?.chunks(layout.lanes.0 as usize) {
        let mut row = r.poison(layout.row);
        for (lane, &scalar) in scalars.iter().enumerate() {
            let lane = lane_number(r, lane);
            row = set_lane(r, row, lane, scalar);
        }
        rows.push(row);
    }
    let result = layout.joined(r, rows);
    r.replace(old, &[result]);
    Ok(())
}

pub(crate) fn to_elements(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (lanes, mut scalars) = (split(dims(r.cx, old.operand_types[0])).1, Vec::new());
    for row in rows_of(r, old.operands[0])? {
        for lane in 0..lanes.0 as usize {
            let lane = lane_number(r, lane);
            scalars.push(get_lane(r, row, lane));
        }
    }
    r.replace(old, &scalars);
    Ok(())
}
