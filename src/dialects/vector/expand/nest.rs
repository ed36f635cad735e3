//! Contractions, outer products and reductions over several dimensions. Each is a nest of loops, of which one runs in
//! the lanes of a row and the others are unrolled.

use std::collections::BTreeMap;

use super::build::{blank, broadcast, extract, insert, transpose};
use crate::convert::{Attempt, Old, Rewriter};
use crate::dialects::vector::combine::Combine;
use crate::dialects::vector::shape::{Dim, Position, dims, picked, positions, projection};
use crate::dialects::vector::{key, ops};
use crate::ir::{NewOp, OpRef, Opcode, Type, Value};

/// The loop that each dimension of some value goes by.
pub(crate) type Loops = Vec<usize>;

/// The loops of an op's inputs, and then those of its result.
pub(crate) fn loops_of(op: OpRef<'_>) -> Option<Vec<Loops>> {
    let (cx, rank) = (op.context(), |at| dims(op.context(), op.operand_type(at)).len());
    match op.opcode() {
        Opcode::VecContract => op.items_attr(key::INDEXING_MAPS).iter().map(|&map| projection(cx, map)).collect(),
        Opcode::VecOuterProduct if rank(1) == 0 => Some(vec![vec![0], vec![], vec![0]]),
        Opcode::VecOuterProduct => Some(vec![vec![0], vec![1], vec![0, 1]]),
        _ => {
            let is_kept = |&at: &usize| !op.numbers_attr(key::REDUCTION_DIMS).contains(&(at as i64));
            Some(vec![(0..rank(0)).collect(), (0..rank(0)).filter(is_kept).collect()])
        }
    }
}

/// The length of each loop, if every loop has one and the operands agree on it.
pub(crate) fn lengths(op: OpRef<'_>, loops: &[Loops]) -> Option<Vec<Dim>> {
    let types = op.types_of(op.operands()).take(loops.len().checked_sub(1)?).chain([op.result_type()]);
    let mut lengths = BTreeMap::new();
    for (ty, loops) in types.zip(loops) {
        let shape = dims(op.context(), ty);
        if shape.len() != loops.len() {
            return None;
        }
        for (&at, &dim) in loops.iter().zip(shape) {
            if *lengths.entry(at).or_insert(dim) != dim {
                return None;
            }
        }
    }
    lengths.keys().copied().eq(0..lengths.len()).then(|| lengths.into_values().collect())
}

/// A value in the nest, as rows along the loop that runs in the lanes.
struct Rows {
    /// Transposed so that this loop, if the value goes by it, is last.
    value: Value,
    unrolled: Loops,
    lanes: Dim,
    known: BTreeMap<Position, Value>,
}

impl Rows {
    fn new(r: &mut Rewriter<'_>, value: Value, loops: &[usize], (lane_loop, lanes): (usize, Dim)) -> Self {
        let mut order: Vec<_> = (0..loops.len()).collect();
        order.sort_by_key(|&at| loops[at] == lane_loop);
        let unrolled = loops.iter().copied().filter(|&at| at != lane_loop).collect();
        Self { value: transpose(r, value, &order), unrolled, lanes, known: BTreeMap::new() }
    }

    fn at(&mut self, r: &mut Rewriter<'_>, point: &[i64]) -> Value {
        *self.known.entry(picked(point, &self.unrolled)).or_insert_with_key(|position| {
            let part = extract(r, self.value, position);
            broadcast(r, part, &[self.lanes])
        })
    }
}

pub(crate) fn unmasked(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    unroll(r, old, None)
}

pub(super) fn unroll(r: &mut Rewriter<'_>, old: &Old, mask: Option<Value>) -> Attempt<()> {
    let op = r.original(old);
    let (combine, mut loops) =
        (Combine::of(op).expect("the op is verified"), loops_of(op).expect("the op is verified"));
    let (mut lengths, ty) = (lengths(op, &loops).expect("the op is verified"), old.result_types[0]);
    let kind = op.attr(key::KIND).or(ops::COMBINING.attr(r.cx, 0));
    let (kept, initial) = (loops.pop().unwrap_or_default(), old.operands.get(loops.len()).copied());

    // A loop that the result goes by needs no sum across lanes. With no loop at all, one of one turn serves.
    let lane_loop = lengths.iter().position(|dim| dim.1).or(kept.last().or(loops[0].last()).copied());
    let lane_loop = lane_loop.unwrap_or_else(|| {
        lengths.push((1, false));
        0
    });
    let lanes = (lane_loop, std::mem::replace(&mut lengths[lane_loop], (1, false)));
    let mut inputs = Vec::new();
    for (&input, loops) in old.operands.iter().zip(&loops) {
        let wide = widened(r, input, r.cx.scalar_type(ty));
        inputs.push(Rows::new(r, wide, loops, lanes));
    }
    let mut mask =
        mask.map(|mask| Rows::new(r, mask, &(0..dims(r.cx, r.type_of(mask)).len()).collect::<Vec<_>>(), lanes));

    let sums_across = kept.last() != Some(&lane_loop);
    let unrolled = &kept[..kept.len() - usize::from(!sums_across)];
    let mut totals = BTreeMap::<Position, Value>::new();
    for point in positions(&lengths)? {
        let factors: Vec<_> = inputs.iter_mut().map(|input| input.at(r, &point)).collect();
        let (place, mask) = (picked(&point, unrolled), mask.as_mut().map(|mask| mask.at(r, &point)));
        let total = totals.get(&place).copied().or_else(|| Some(extract(r, initial?, &place)));
        let next = match total {
            None => product(r, &factors),
            Some(total) if sums_across => {
                let terms = product(r, &factors);
                let terms = mask.map_or(terms, |mask| combine.masked(r, mask, terms));
                let (attrs, ty) = (r.cx.dict_attr(kind.map(|kind| (key::KIND, kind))), r.type_of(total));
                r.value(NewOp::new(Opcode::VecReduction).operands(&[terms, total]).attrs(attrs), ty)
            }
            Some(total) => {
                let next = accumulated(r, combine, total, &factors);
                mask.map_or(next, |mask| r.arith_select(mask, next, total))
            }
        };
        totals.insert(place, next);
    }
    let mut result = blank(r, ty);
    for (place, total) in totals {
        result = insert(r, total, result, &place);
    }
    r.replace(old, &[result]);
    Ok(())
}

/// Inputs are multiplied in the type of the result.
fn widened(r: &mut Rewriter<'_>, input: Value, element: Type) -> Value {
    let (cx, own) = (r.cx, r.type_of(input));
    if cx.scalar_type(own) == element {
        return input;
    }
    let extend = if cx.float_kind(element).is_some() { Opcode::ArithExtF } else { Opcode::ArithExtSI };
    r.cast(extend, input, cx.with_scalar_type(own, element))
}

fn product(r: &mut Rewriter<'_>, factors: &[Value]) -> Value {
    let &[lhs, rhs] = factors else { return factors[0] };
    let is_float = r.cx.float_kind(r.cx.scalar_type(r.type_of(lhs))).is_some();
    r.op(if is_float { Opcode::ArithMulF } else { Opcode::ArithMulI }, lhs, rhs)
}

fn accumulated(r: &mut Rewriter<'_>, combine: Combine, total: Value, factors: &[Value]) -> Value {
    if let (&[lhs, rhs], Opcode::ArithAddF) = (factors, combine.pairwise) {
        let ty = r.type_of(total);
        return r.value(NewOp::new(Opcode::VecFma).operands(&[lhs, rhs, total]), ty);
    }
    let term = product(r, factors);
    combine.apply(r, total, term)
}
