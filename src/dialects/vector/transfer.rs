//! How the dimensions of a transferred vector lie in memory.

use super::key;
use super::shape::{Dim, dims, is_vector, vector};
use crate::ir::{AffineExpr, Attr, Context, OpRef, Opcode, Type, TypeData, Value};

/// One dimension of a transferred vector.
#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub dim: Dim,
    /// The buffer's dimension that it runs along, or `None` if it repeats one element.
    pub along: Option<usize>,
    pub is_in_bounds: bool,
}

pub(super) struct Transfer {
    /// Without the dimensions of the buffer's own elements, if those are vectors.
    pub axes: Vec<Axis>,
}

impl Transfer {
    pub(super) fn rank_of(cx: &Context, base: Type) -> Option<usize> {
        match cx.type_data(base) {
            TypeData::MemRef { shape, .. } | TypeData::Tensor { shape, .. } => Some(shape.as_ref()?.len()),
            _ => None,
        }
    }

    pub(super) fn new(cx: &Context, map: Attr, base: Type, moved: Type) -> Result<Self, &'static str> {
        let map =
            cx.as_affine_map(map).filter(|map| map.symbols == 0).ok_or("requires a permutation_map without symbols")?;
        if Some(map.dimensions as usize) != Self::rank_of(cx, base) {
            return Err("requires a permutation_map with input dims of the same rank as the source type");
        }
        if !is_vector(cx, moved) || map.results.len() + dims(cx, cx.element_type(base)).len() != dims(cx, moved).len() {
            return Err("requires a permutation_map with result dims of the same rank as the vector type");
        }
        let mut axes: Vec<Axis> = Vec::new();
        for (result, &dim) in map.results.iter().zip(dims(cx, moved)) {
            let along = match *result {
                AffineExpr::Constant(0) => None,
                AffineExpr::Dimension(place) => Some(place as usize),
                _ => return Err("requires a projected permutation_map, whose results are dims or zero"),
            };
            if along.is_some() && axes.iter().any(|axis| axis.along == along) {
                return Err("requires a permutation_map that uses no dim twice");
            }
            axes.push(Axis { dim, along, is_in_bounds: false });
        }
        Ok(Self { axes })
    }

    pub(super) fn of(op: OpRef<'_>) -> Result<Self, &'static str> {
        let (cx, map) = (op.context(), op.attr(key::PERMUTATION_MAP).unwrap_or(Attr::UNIT));
        let [base, moved] = [op.group("base")[0], moved(op)].map(|value| op.body().value_type(value));
        let (mut transfer, in_bounds) = (Self::new(cx, map, base, moved)?, op.items_attr(key::IN_BOUNDS));
        if in_bounds.len() != transfer.axes.len() {
            return Err("expects the in_bounds attr of same rank as permutation_map results");
        }
        for (axis, &stated) in transfer.axes.iter_mut().zip(in_bounds) {
            axis.is_in_bounds = stated == Attr::TRUE;
        }
        Ok(transfer)
    }

    /// The numbers of the axes that run through memory, in the order of the buffer's dimensions.
    pub(super) fn memory_order(&self) -> Vec<usize> {
        let mut order: Vec<_> = (0..self.axes.len()).filter(|&at| self.axes[at].along.is_some()).collect();
        order.sort_by_key(|&at| self.axes[at].along);
        order
    }

    /// A mask applies to memory, before the dimensions are repeated or reordered.
    pub(super) fn mask_type(&self, cx: &Context) -> Type {
        let shape: Vec<_> = self.memory_order().into_iter().map(|at| self.axes[at].dim).collect();
        if shape.is_empty() { cx.vector_type(1, Type::I1) } else { vector(cx, &shape, Type::I1) }
    }

    /// Whether it moves at most one row, and needs no test of bounds.
    pub(super) fn is_one_access(&self) -> bool {
        self.axes.len() <= 1 && self.axes.iter().all(|axis| axis.along.is_some() && axis.is_in_bounds)
    }
}

/// The vector that an access reads or writes.
pub(super) fn moved(op: OpRef<'_>) -> Value {
    let writes = [Opcode::VecStore, Opcode::VecMaskedStore, Opcode::VecCompressStore, Opcode::VecScatter];
    if op.opcode() == Opcode::VecTransferWrite || writes.contains(&op.opcode()) {
        return op.group("valueToStore")[0];
    }
    op.results()[0]
}
