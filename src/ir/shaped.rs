//! The shapes of arrays, vectors, tensors and memrefs, and of the constants that fill them.

use super::{Attr, AttrData, Context, Type, TypeData};

impl Context {
    /// `ty`, then the element type of each array, vector, tensor or memref in turn.
    pub(crate) fn nested_types(&self, ty: Type) -> impl Iterator<Item = Type> {
        std::iter::successors(Some(ty), |&ty| match *self.type_data(ty) {
            TypeData::Array { element, .. }
            | TypeData::Vector { element, .. }
            | TypeData::Tensor { element, .. }
            | TypeData::MemRef { element, .. } => Some(element),
            _ => None,
        })
    }

    /// The last of those.
    pub(crate) fn innermost_type(&self, ty: Type) -> Type {
        self.nested_types(ty).last().unwrap_or(ty)
    }

    /// The number of innermost elements, if it is known and fits.
    pub fn element_count(&self, ty: Type) -> Option<u64> {
        self.nested_types(ty).try_fold(1u64, |count, ty| match self.type_data(ty) {
            TypeData::Array { len, .. } => count.checked_mul(*len),
            TypeData::Vector { shape, .. } => shape.iter().try_fold(count, |count, &(len, _)| count.checked_mul(len)),
            TypeData::Tensor { shape, .. } | TypeData::MemRef { shape, .. } => {
                shape.as_ref()?.iter().try_fold(count, |count, &len| count.checked_mul(len?))
            }
            _ => Some(count),
        })
    }

    /// The length of a vector of one dimension, and whether it is scalable.
    pub fn vector_lanes(&self, ty: Type) -> Option<(u64, bool)> {
        match self.type_data(ty) {
            TypeData::Vector { shape, .. } if shape.len() == 1 => Some(shape[0]),
            _ => None,
        }
    }

    /// Whether a type is a vector with a scalable dimension.
    pub fn is_scalable(&self, ty: Type) -> bool {
        matches!(self.type_data(ty), TypeData::Vector { shape, .. } if shape.iter().any(|dimension| dimension.1))
    }

    /// Whether an attribute is `dense<…>` with one number for all elements.
    pub fn is_splat(&self, value: Attr) -> bool {
        let AttrData::Dense(ty, ref bytes) = *self.attr_data(value) else { return false };
        self.scalar_width(self.innermost_type(ty)).is_some_and(|width| bytes.len() == width.div_ceil(8) as usize)
    }
}
