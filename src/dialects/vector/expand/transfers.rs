//! Splits a transfer into those of rows, where a mask stands for the bounds.

use smallvec::smallvec;

use super::build::{blank, broadcast, extract, insert, inverse, transpose};
use crate::Diagnostic;
use crate::convert::{Attempt, Old, Rewriter, Values};
use crate::dialects::vector::key;
use crate::dialects::vector::shape::{Dim, dims, is_vector, picked, positions, vector};
use crate::dialects::vector::transfer::{Axis, Transfer, moved};
use crate::ir::{AffineExpr, AffineMap, Attr, NewOp, Opcode, Predicate, Type, Value};

/// Leaves a transfer of one row as it is.
pub(crate) fn unmasked(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    if is_final(r, old) { Ok(()) } else { split(r, old, None) }
}

pub(crate) fn is_final(r: &Rewriter<'_>, old: &Old) -> bool {
    let op = r.original(old);
    !is_vector(r.cx, r.cx.element_type(r.type_of(op.group("base")[0])))
        && Transfer::of(op).is_ok_and(|it| it.is_one_access())
}

/// The operands of a transfer.
struct Access {
    base: Value,
    indices: Vec<Value>,
    /// What a read gives outside the bounds. A write has none.
    padding: Option<Value>,
}

pub(crate) fn split(r: &mut Rewriter<'_>, old: &Old, outer_mask: Option<Value>) -> Attempt<()> {
    let (cx, op) = (r.cx, r.original(old));
    let (transfer, whole) = (Transfer::of(op).expect("the op is verified"), moved(op));
    let padding = (old.opcode == Opcode::VecTransferRead).then(|| op.group("padding")[0]);
    let access = Access { base: op.group("base")[0], indices: op.group("indices").to_vec(), padding };
    let mask = match (op.group("mask").first().copied(), outer_mask) {
        (Some(own), Some(outer)) => Some(r.op(Opcode::ArithAndI, own, outer)),
        (own, outer) => own.or(outer),
    };
    let (ty, element) = (r.type_of(whole), r.buffer(r.type_of(access.base))?.element);
    if cx.scalar_type(element) != cx.scalar_type(ty) || !dims(cx, ty).ends_with(dims(cx, element)) {
        return Err(Diagnostic::error("cannot lower a transfer whose vector is not made of its buffer's elements"));
    }

    // Between memory and the vector stands one with the dimensions that run through memory, in their order there.
    let in_memory = transfer.memory_order();
    let axes = picked(&transfer.axes, &in_memory);
    let shape: Vec<_> = axes.iter().map(|axis| axis.dim).chain(dims(cx, element).iter().copied()).collect();
    let repeated = (0..transfer.axes.len()).filter(|at| !in_memory.contains(at));
    let order: Vec<_> =
        repeated.chain(in_memory.iter().copied()).chain(transfer.axes.len()..dims(cx, ty).len()).collect();
    let mut plain = match padding {
        Some(_) => blank(r, vector(cx, &shape, cx.scalar_type(ty))),
        None => transpose(r, whole, &order),
    };
    let outer = if is_vector(cx, element) { axes.len() } else { axes.len().saturating_sub(1) };
    for place in positions(&shape[..outer])? {
        let (part, is_inside) = access.moved_by(r, &axes[..outer], &place);
        let given = padding.is_none().then(|| if place.is_empty() { plain } else { extract(r, plain, &place) });
        let read = if is_vector(cx, element) {
            part.move_element(r, is_inside, given)?
        } else {
            let mask = mask.map(|mask| extract(r, mask, &place));
            let row = vector(cx, &shape[outer..], element);
            part.move_row(r, (row, axes.last().copied()), [mask, is_inside], given)
        };
        if let Some(read) = read {
            plain = insert(r, read, plain, &place);
        }
    }
    if padding.is_none() {
        r.replace(old, &[]);
        return Ok(());
    }
    let full = broadcast(r, plain, &picked(dims(cx, ty), &order));
    let result = transpose(r, full, &inverse(&order));
    r.replace(old, &[result]);
    Ok(())
}

/// Both conditions, of which either may be absent.
fn both(r: &mut Rewriter<'_>, first: Option<Value>, second: Option<Value>) -> Option<Value> {
    first.zip(second).map(|(first, second)| r.op(Opcode::ArithAndI, first, second)).or(first).or(second)
}

impl Access {
    fn size(&self, r: &mut Rewriter<'_>, along: usize) -> Value {
        let at = r.arith_int(Type::INDEX, along as i64);
        r.value(NewOp::new(Opcode::MemRefDim).operands(&[self.base, at]), Type::INDEX)
    }

    /// The access at some distance along each axis, and whether that is inside the buffer if it may not be.
    fn moved_by(&self, r: &mut Rewriter<'_>, axes: &[Axis], distances: &[i64]) -> (Self, Option<Value>) {
        let (mut indices, mut is_inside) = (self.indices.clone(), None);
        for (axis, &distance) in axes.iter().zip(distances) {
            let Some(along) = axis.along else { continue };
            if distance != 0 {
                let distance = r.arith_int(Type::INDEX, distance);
                indices[along] = r.op(Opcode::ArithAddI, indices[along], distance);
            }
            if !axis.is_in_bounds {
                let size = self.size(r, along);
                let is_below = r.arith_compare(Predicate::Slt, indices[along], size);
                is_inside = both(r, is_inside, Some(is_below));
            }
        }
        (Self { indices, ..*self }, is_inside)
    }

    /// Writes `given`, or else reads a `row`, along `axis` where both conditions hold. Each is a mask or an `i1`.
    fn move_row(
        &self,
        r: &mut Rewriter<'_>,
        (row, axis): (Type, Option<Axis>),
        conditions: [Option<Value>; 2],
        given: Option<Value>,
    ) -> Option<Value> {
        let (cx, lanes): (_, Dim) = (r.cx, axis.map_or((1, false), |axis| axis.dim));
        let [mask, is_inside] = conditions.map(|condition| Some(broadcast(r, condition?, &[lanes])));
        let mut mask = both(r, mask, is_inside);
        if let Some(Axis { along: Some(along), is_in_bounds: false, .. }) = axis {
            let size = self.size(r, along);
            let room = r.op(Opcode::ArithSubI, size, self.indices[along]);
            let fitting = r.cast(Opcode::VecCreateMask, room, vector(cx, &[lanes], Type::I1));
            mask = both(r, mask, Some(fitting));
        }
        let results: Vec<_> = axis.iter().filter_map(|axis| Some(AffineExpr::Dimension(axis.along? as u32))).collect();
        let in_bounds = cx.array_attr(vec![Attr::TRUE; results.len()]);
        let map = cx.affine_map_attr(AffineMap { dimensions: self.indices.len() as u32, symbols: 0, results });
        let attrs = cx.dict_attr([(key::PERMUTATION_MAP, map), (key::IN_BOUNDS, in_bounds)]);
        if let Some(given) = given {
            let groups = [&[given], &[self.base], &self.indices[..], mask.as_slice()];
            r.insert_groups(NewOp::new(Opcode::VecTransferWrite).attrs(attrs), &groups);
            return None;
        }
        let groups = [&[self.base], &self.indices[..], self.padding.as_slice(), mask.as_slice()];
        let read = r.insert_groups(NewOp::new(Opcode::VecTransferRead).attrs(attrs).results(&[row]), &groups);
        r.read().op(read).result()
    }

    /// The same for one element of a buffer of vectors.
    fn move_element(
        &self,
        r: &mut Rewriter<'_>,
        is_inside: Option<Value>,
        given: Option<Value>,
    ) -> Attempt<Option<Value>> {
        let types: Vec<_> = self.padding.iter().map(|&padding| r.type_of(padding)).collect();
        let access = |r: &mut Rewriter<'_>| {
            let opcode = if given.is_some() { Opcode::MemRefStore } else { Opcode::MemRefLoad };
            let operands = [given.as_slice(), &[self.base], &self.indices].concat();
            let op = r.insert(NewOp::new(opcode).operands(&operands).results(&types));
            Attempt::Ok(Values::from(r.read().op(op).results()))
        };
        let outside = |_: &mut Rewriter<'_>| Ok(self.padding.map_or_else(Values::new, |padding| smallvec![padding]));
        let read = match is_inside {
            Some(is_inside) => r.conditional(is_inside, &types, access, outside)?,
            None => access(r)?,
        };
        Ok(read.first().copied())
    }
}
