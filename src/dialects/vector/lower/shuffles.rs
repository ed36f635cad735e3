//! The ops that only move elements. Each says where an element comes from, and [`rearrange`] finds the instructions.

use std::collections::BTreeMap;

use super::rows::{Layout, get_lane, get_part, lane_number, rows_of, set_lane, set_part};
use crate::Diagnostic;
use crate::convert::{Attempt, Old, Rewriter};
use crate::dialects::vector::key;
use crate::dialects::vector::shape::{count, dims, integers, is_vector, number_of, position_of, split, vector};
use crate::ir::{NewOp, Opcode, Type, Value};

/// How many elements the result of such an op may have.
const MOST_ELEMENTS: u64 = 1 << 20;

/// A lowered row and a lane of it, or `None` for poison.
type Origin = Option<(Value, usize)>;

/// Builds the result from `origin`, which gives for each position the number of an operand and a position in that.
fn rearrange(r: &mut Rewriter<'_>, old: &Old, origin: impl Fn(&[i64]) -> Option<(usize, Vec<i64>)>) -> Attempt<()> {
    let layout = Layout::of(r, old.result_types[0])?;
    if count(layout.dims) > MOST_ELEMENTS {
        return Err(Diagnostic::error(format!("cannot move this many elements at once: the limit is {MOST_ELEMENTS}")));
    }
    let sources: Vec<_> = old.operands.iter().map(|&operand| rows_of(r, operand)).collect::<Attempt<_>>()?;
    let cx = r.cx;
    let locate = |(operand, position): (usize, Vec<i64>)| {
        let shape = dims(cx, old.operand_types[operand]);
        let (number, lanes) = (number_of(shape, &position), split(shape).1.0);
        (sources[operand][(number / lanes) as usize], (number % lanes) as usize)
    };
    let (mut rows, mut built) = (Vec::new(), BTreeMap::new());
    for place in &layout.places {
        let at_lane = |lane| origin(&[&place[..], &[lane]].concat()[..layout.dims.len()]).map(locate);
        let origins: Vec<Origin> = (0..layout.lanes.0 as i64).map(at_lane).collect();
        if !built.contains_key(&origins) {
            built.insert(origins.clone(), row_from(r, &origins, layout.row)?);
        }
        rows.push(built[&origins]);
    }
    let result = layout.joined(r, rows);
    r.replace(old, &[result]);
    Ok(())
}

fn row_from(r: &mut Rewriter<'_>, origins: &[Origin], ty: Type) -> Attempt<Value> {
    if let Some((first, lane)) = origins[0] {
        if r.type_of(first) == ty && origins.iter().enumerate().all(|(at, &origin)| origin == Some((first, at))) {
            return Ok(first);
        }
        if !r.cx.is_scalable(r.type_of(first)) && origins.iter().all(|&origin| origin == origins[0]) {
            let lane = lane_number(r, lane);
            let scalar = get_lane(r, first, lane);
            return Ok(r.in_each_lane(scalar, ty));
        }
    }
    let mut by_source = BTreeMap::<Value, Vec<(usize, usize)>>::new();
    for (at, &origin) in origins.iter().enumerate() {
        origin.inspect(|&(source, lane)| by_source.entry(source).or_default().push((at, lane)));
    }
    if r.cx.is_scalable(ty) || by_source.keys().any(|&source| r.cx.is_scalable(r.type_of(source))) {
        return Err(Diagnostic::error("cannot move the lanes of a scalable vector one by one"));
    }
    let (mut row, mut kept) = (r.poison(ty), vec![-1; origins.len()]);
    for (source, moves) in by_source {
        row = match moves[..] {
            [(at, lane)] => {
                let [at, lane] = [at, lane].map(|number| lane_number(r, number));
                let scalar = get_lane(r, source, lane);
                set_lane(r, row, at, scalar)
            }
            _ => merged(r, (row, &kept), source, &moves),
        };
        for (at, _) in moves {
            kept[at] = at as i64;
        }
    }
    Ok(row)
}

/// The `kept` lanes of a row, together with lanes of `source`. Each move is a place in the row and one in the source.
fn merged(r: &mut Rewriter<'_>, (row, kept): (Value, &[i64]), source: Value, moves: &[(usize, usize)]) -> Value {
    let (ty, mut aligning, mut merging) = (r.type_of(row), vec![-1; kept.len()], kept.to_vec());
    for &(at, lane) in moves {
        (aligning[at], merging[at]) = (lane as i64, (kept.len() + at) as i64);
    }
    let mut shuffle = |operands: [Value; 2], mask: Vec<i64>| {
        let attrs = r.cx.dict_attr([(key::MASK, r.cx.dense_array_attr(Type::I32, mask))]);
        r.value(NewOp::new(Opcode::ShuffleVector).operands(&operands).attrs(attrs), ty)
    };
    let aligned = shuffle([source, source], aligning);
    if kept.iter().all(|&lane| lane < 0) { aligned } else { shuffle([row, aligned], merging) }
}

pub(crate) fn broadcast(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let shape = dims(r.cx, old.operand_types[0]);
    if is_vector(r.cx, old.operand_types[0]) {
        return rearrange(r, old, |position| {
            let own = position[position.len() - shape.len()..].iter().zip(shape);
            Some((0, own.map(|(&subscript, dim)| if dim.0 == 1 { 0 } else { subscript }).collect()))
        });
    }
    let (layout, scalar) = (Layout::of(r, old.result_types[0])?, r.lowered(old.operands[0])?);
    let row = r.in_each_lane(scalar, layout.row);
    let result = layout.joined(r, vec![row; layout.places.len()]);
    r.replace(old, &[result]);
    Ok(())
}

pub(crate) fn transpose(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let order = r.original(old).numbers_attr(key::PERMUTATION).to_vec();
    rearrange(r, old, |position| {
        let mut origin = position.to_vec();
        for (&from, &subscript) in order.iter().zip(position) {
            origin[from as usize] = subscript;
        }
        Some((0, origin))
    })
}

pub(crate) fn shuffle(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (mask, shape) = (r.original(old).numbers_attr(key::MASK).to_vec(), dims(r.cx, old.operand_types[0]));
    let first_len = shape.first().map_or(1, |dim| dim.0 as i64);
    rearrange(r, old, |position| {
        let chosen = Some(mask[position[0] as usize]).filter(|&chosen| chosen >= 0)?;
        let (operand, at) = if chosen < first_len { (0, chosen) } else { (1, chosen - first_len) };
        Some((operand, [&[at], &position[1..]].concat()))
    })
}

pub(crate) fn extract_slice(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let offsets = integers(r.original(old), key::OFFSETS);
    rearrange(r, old, |position| {
        Some((
            0,
            position.iter().enumerate().map(|(at, subscript)| subscript + offsets.get(at).unwrap_or(&0)).collect(),
        ))
    })
}

pub(crate) fn insert_slice(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (offsets, slice) = (integers(r.original(old), key::OFFSETS), dims(r.cx, old.operand_types[0]));
    rearrange(r, old, |position| {
        let mut outer: Vec<_> = position.iter().zip(&offsets).map(|(subscript, offset)| subscript - offset).collect();
        let inner = outer.split_off(outer.len() - slice.len());
        let is_inside = outer.iter().all(|&distance| distance == 0)
            && inner.iter().zip(slice).all(|(distance, dim)| (0..dim.0 as i64).contains(distance));
        Some(if is_inside { (0, inner) } else { (1, position.to_vec()) })
    })
}

pub(crate) fn shape_cast(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (from, to) = (Layout::of(r, old.operand_types[0])?, Layout::of(r, old.result_types[0])?);
    if !to.lanes.1 || from.lanes == to.lanes {
        return rearrange(r, old, |position| Some((0, position_of(from.dims, number_of(to.dims, position)))));
    }
    // Scalable rows are cut into the longest pieces that divide both lengths.
    let len = (1..=to.lanes.0).rfind(|len| from.lanes.0 % len == 0 && to.lanes.0 % len == 0).unwrap_or(1);
    let (piece, mut pieces) = (vector(r.cx, &[(len, true)], r.cx.scalar_type(to.row)), Vec::new());
    for row in rows_of(r, old.operands[0])? {
        pieces.extend((0..from.lanes.0).step_by(len as usize).map(|start| get_part(r, row, start as i64, piece)));
    }
    let mut rows = Vec::new();
    for pieces in pieces.chunks((to.lanes.0 / len) as usize) {
        let mut row = r.poison(to.row);
        for (&piece, start) in pieces.iter().zip((0..).step_by(len as usize)) {
            row = set_part(r, row, start, piece);
        }
        rows.push(row);
    }
    let result = to.joined(r, rows);
    r.replace(old, &[result]);
    Ok(())
}
