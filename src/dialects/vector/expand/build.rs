//! Emitting the simple ops of this dialect.

use crate::convert::Rewriter;
use crate::dialects::memref::ops::DYNAMIC;
use crate::dialects::vector::key;
use crate::dialects::vector::shape::{Dim, dims, is_vector, picked, vector, vector_or_scalar};
use crate::ir::{Attr, NewOp, Opcode, Type, Value};

fn at(r: &Rewriter<'_>, position: &[i64]) -> Attr {
    r.cx.dict_attr([(key::STATIC_POSITION, r.cx.dense_array_attr(Type::I64, position.iter().copied()))])
}

/// The part at a position, which is all of `source` if the position is empty.
pub(super) fn extract(r: &mut Rewriter<'_>, source: Value, position: &[i64]) -> Value {
    let (cx, ty) = (r.cx, r.type_of(source));
    let part = vector_or_scalar(cx, &dims(cx, ty)[position.len()..], cx.scalar_type(ty));
    if part == ty {
        return source;
    }
    let attrs = at(r, position);
    r.value(NewOp::new(Opcode::VecExtract).operands(&[source]).attrs(attrs), part)
}

pub(super) fn extract_lane(r: &mut Rewriter<'_>, row: Value, lane: Value) -> Value {
    let (attrs, element) = (at(r, &[DYNAMIC]), r.cx.scalar_type(r.type_of(row)));
    r.value(NewOp::new(Opcode::VecExtract).operands(&[row, lane]).attrs(attrs), element)
}

pub(super) fn insert(r: &mut Rewriter<'_>, part: Value, whole: Value, position: &[i64]) -> Value {
    let (attrs, ty) = (at(r, position), r.type_of(whole));
    if r.type_of(part) == ty {
        return part;
    }
    r.value(NewOp::new(Opcode::VecInsert).operands(&[part, whole]).attrs(attrs), ty)
}

pub(super) fn broadcast(r: &mut Rewriter<'_>, source: Value, shape: &[Dim]) -> Value {
    let ty = vector(r.cx, shape, r.cx.scalar_type(r.type_of(source)));
    if r.type_of(source) == ty { source } else { r.cast(Opcode::VecBroadcast, source, ty) }
}

/// Dimension `i` of the result is dimension `order[i]` of `source`.
pub(super) fn transpose(r: &mut Rewriter<'_>, source: Value, order: &[usize]) -> Value {
    let (cx, ty) = (r.cx, r.type_of(source));
    if order.is_sorted() || !is_vector(cx, ty) {
        return source;
    }
    let attrs = cx.dict_attr([(key::PERMUTATION, cx.dense_array_attr(Type::I64, order.iter().map(|&at| at as i64)))]);
    let result = vector(cx, &picked(dims(cx, ty), order), cx.scalar_type(ty));
    r.value(NewOp::new(Opcode::VecTranspose).operands(&[source]).attrs(attrs), result)
}

/// The order that undoes a transposition.
pub(super) fn inverse(order: &[usize]) -> Vec<usize> {
    let mut places: Vec<_> = (0..order.len()).collect();
    places.sort_by_key(|&place| order[place]);
    places
}

/// A vector that is yet to be filled.
pub(super) fn blank(r: &mut Rewriter<'_>, ty: Type) -> Value {
    let poison = r.value(NewOp::new(Opcode::UbPoison), ty);
    r.scaffold(poison)
}
