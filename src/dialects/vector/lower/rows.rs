//! Taking a lowered vector apart into its rows, and putting one together.

use crate::convert::{Attempt, Rewriter};
use crate::dialects::vector::key;
use crate::dialects::vector::shape::{Dim, Position, check_unrolling, dims, positions, split, vector};
use crate::ir::{NewOp, Opcode, Type, Value};

/// The layout of a vector type.
pub(super) struct Layout<'a> {
    pub dims: &'a [Dim],
    /// Where each row is.
    pub places: Vec<Position>,
    pub lanes: Dim,
    /// The lowered type of a row.
    pub row: Type,
    lowered: Type,
}

impl<'a> Layout<'a> {
    pub(super) fn of(r: &Rewriter<'a>, ty: Type) -> Attempt<Self> {
        let (dims, lowered) = (dims(r.cx, ty), r.config.lower_type(ty)?);
        let (outer, lanes) = split(dims);
        check_unrolling(&[lanes])?;
        let row = r.config.lower_type(vector(r.cx, &[lanes], r.cx.scalar_type(ty)))?;
        Ok(Self { dims, places: positions(outer)?, lanes, row, lowered })
    }

    /// The lowered vector that has these rows.
    pub(super) fn joined(&self, r: &mut Rewriter<'_>, rows: Vec<Value>) -> Value {
        if self.lowered == self.row { rows[0] } else { r.aggregate(self.lowered, self.places.iter().zip(rows)) }
    }
}

/// The lowered rows of a vector that is not lowered yet.
pub(super) fn rows_of(r: &mut Rewriter<'_>, value: Value) -> Attempt<Vec<Value>> {
    let (layout, lowered) = (Layout::of(r, r.type_of(value))?, r.lowered(value)?);
    Ok(layout.places.iter().map(|place| if place.is_empty() { lowered } else { r.member(lowered, place) }).collect())
}

pub(super) fn get_lane(r: &mut Rewriter<'_>, row: Value, lane: Value) -> Value {
    let element = r.cx.scalar_type(r.type_of(row));
    r.value(NewOp::new(Opcode::ExtractElement).operands(&[row, lane]), element)
}

pub(super) fn set_lane(r: &mut Rewriter<'_>, row: Value, lane: Value, scalar: Value) -> Value {
    let ty = r.type_of(row);
    r.value(NewOp::new(Opcode::InsertElement).operands(&[row, scalar, lane]), ty)
}

pub(super) fn lane_number(r: &mut Rewriter<'_>, lane: usize) -> Value {
    r.splat(Type::I64, lane as i64)
}

/// `llvm.intr.vector.extract`
pub(super) fn get_part(r: &mut Rewriter<'_>, row: Value, start: i64, ty: Type) -> Value {
    let attrs = r.cx.dict_attr([(key::POS, r.cx.int_attr(Type::I64, start))]);
    r.value(NewOp::new(Opcode::VectorExtract).operands(&[row]).attrs(attrs), ty)
}

/// `llvm.intr.vector.insert`
pub(super) fn set_part(r: &mut Rewriter<'_>, row: Value, start: i64, part: Value) -> Value {
    let (attrs, ty) = (r.cx.dict_attr([(key::POS, r.cx.int_attr(Type::I64, start))]), r.type_of(row));
    r.value(NewOp::new(Opcode::VectorInsert).operands(&[row, part]).attrs(attrs), ty)
}
