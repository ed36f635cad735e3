//! The dimensions of vectors, and positions in them.

use crate::Diagnostic;
use crate::convert::Attempt;
use crate::ir::{AffineExpr, Attr, Context, Key, OpRef, Type, TypeData};

/// A length, and whether the target multiplies it by `vscale`.
pub(super) type Dim = (u64, bool);

/// A subscript for each of some dimensions.
pub(super) type Position = Vec<i64>;

/// How many positions one op may be unrolled over.
const MOST_POSITIONS: u64 = 1 << 16;

/// A scalar has none.
pub(super) fn dims(cx: &Context, ty: Type) -> &[Dim] {
    match cx.type_data(ty) {
        TypeData::Vector { shape, .. } => shape,
        _ => &[],
    }
}

pub(super) fn is_vector(cx: &Context, ty: Type) -> bool {
    matches!(cx.type_data(ty), TypeData::Vector { .. })
}

pub(super) fn vector(cx: &Context, dims: &[Dim], element: Type) -> Type {
    cx.ty(TypeData::Vector { shape: dims.into(), element })
}

/// With no dimensions, the element itself.
pub(super) fn vector_or_scalar(cx: &Context, dims: &[Dim], element: Type) -> Type {
    if dims.is_empty() { element } else { vector(cx, dims, element) }
}

/// The outer dimensions, and that of a row. A vector of rank 0 is one row of one lane.
pub(super) fn split(dims: &[Dim]) -> (&[Dim], Dim) {
    dims.split_last().map_or((&[], (1, false)), |(&last, outer)| (outer, last))
}

pub(super) fn count(dims: &[Dim]) -> u64 {
    dims.iter().fold(1, |count, dim| count.saturating_mul(dim.0))
}

pub(super) fn check_unrolling(dims: &[Dim]) -> Attempt<()> {
    if count(dims) > MOST_POSITIONS {
        let count = count(dims);
        return Err(Diagnostic::error(format!("cannot unroll this op {count} times: the limit is {MOST_POSITIONS}")));
    }
    Ok(())
}

/// Every position, in the order of memory.
pub(super) fn positions(dims: &[Dim]) -> Attempt<Vec<Position>> {
    if dims.iter().any(|dim| dim.1) {
        return Err(Diagnostic::error("cannot lower this op: only the last dimension of a vector may be scalable"));
    }
    check_unrolling(dims)?;
    Ok((0..count(dims)).map(|number| position_of(dims, number)).collect())
}

/// The position that is so many elements from the start.
pub(super) fn position_of(dims: &[Dim], mut number: u64) -> Position {
    let mut position = vec![0; dims.len()];
    for (subscript, &(len, _)) in position.iter_mut().zip(dims).rev() {
        (*subscript, number) = ((number % len) as i64, number / len);
    }
    position
}

/// The inverse of [`position_of`].
pub(super) fn number_of(dims: &[Dim], position: &[i64]) -> u64 {
    dims.iter().zip(position).fold(0, |number, (dim, &subscript)| number * dim.0 + subscript as u64)
}

/// The items of `list` at each of `places`.
pub(super) fn picked<T: Copy>(list: &[T], places: &[usize]) -> Vec<T> {
    places.iter().map(|&place| list[place]).collect()
}

/// The integers in an attribute such as `[1, 2]`.
pub(super) fn integers(op: OpRef<'_>, key: Key) -> Vec<i64> {
    op.items_attr(key).iter().filter_map(|&item| op.context().as_i64(item)).collect()
}

/// The dimension that each result of a map is, if they are all dimensions and all differ.
pub(super) fn projection(cx: &Context, map: Attr) -> Option<Vec<usize>> {
    let mut places = Vec::new();
    for result in &cx.as_affine_map(map)?.results {
        match *result {
            AffineExpr::Dimension(place) if !places.contains(&(place as usize)) => places.push(place as usize),
            _ => return None,
        }
    }
    Some(places)
}
