//! The LLVM types that stand for the others, and constants of those types.

use super::Attempt;
use super::hints::{self, show};
use super::step::Config;
use crate::Diagnostic;
use crate::dialect::strided::MemRef;
use crate::ir::{Attr, AttrData, Int, Type, TypeData, limits};

impl Config {
    pub(super) fn lower_type(&self, ty: Type) -> Attempt<Type> {
        let cx = &self.cx;
        Ok(match *cx.type_data(ty) {
            TypeData::Int(width, _) => cx.int_type(width),
            TypeData::Index => self.index,
            TypeData::Float(kind) if kind.is_llvm() => ty,
            TypeData::Float(kind) => cx.int_type(kind.width()),
            TypeData::Vector { ref shape, element } => {
                let (&last, outer) = shape.split_last().unwrap_or((&(1, false), &[]));
                if outer.len() > limits::NESTING || outer.iter().any(|&(_, scalable)| scalable) {
                    return Err(hints::unknown_type(cx, ty));
                }
                let row = cx.ty(TypeData::Vector { shape: [last].into(), element: self.lower_type(element)? });
                outer.iter().rfold(row, |inner, &(len, _)| cx.array_type(len, inner))
            }
            TypeData::Complex(part) => cx.struct_type(&[self.lower_type(part)?; 2]),
            TypeData::Function { .. } => Type::PTR,
            TypeData::MemRef { .. } => match self.memref(ty)? {
                buffer if buffer.is_ranked => self.descriptor_type(buffer.pointer, buffer.rank()),
                _ => cx.struct_type(&[self.index, Type::PTR]),
            },
            TypeData::Tensor { .. } | TypeData::Tuple(_) | TypeData::None | TypeData::Foreign(_) => {
                return Err(hints::unknown_type(cx, ty));
            }
            _ => ty,
        })
    }

    /// `{allocated, aligned, offset, sizes, strides}`, without the last two for rank 0.
    pub(super) fn descriptor_type(&self, pointer: Type, rank: usize) -> Type {
        let list = self.cx.array_type(rank as u64, self.index);
        self.cx.struct_type(&[pointer, pointer, self.index, list, list][..if rank == 0 { 3 } else { 5 }])
    }

    pub(super) fn is_memref(&self, ty: Type) -> bool {
        matches!(self.cx.type_data(ty), TypeData::MemRef { .. })
    }

    pub(super) fn memref(&self, ty: Type) -> Attempt<Buffer> {
        let cx = &self.cx;
        let refuse = |why: &str| Diagnostic::error(format!("cannot lower the type {} to LLVM: {why}", show(cx, ty)));
        let memref = MemRef::of(cx, ty).ok_or_else(|| refuse("it is not a memref"))?;
        let Some(layout) = memref.layout.clone() else {
            return Err(refuse("its layout is not strided").with_note(hints::removed_by(hints::NORMALIZE)));
        };
        let space = memref.space.map_or(Some(0), |space| cx.as_u64(space).filter(|&space| space < 1 << 24));
        let space = space.ok_or_else(|| refuse("its memory space is not the number of an address space"))? as u32;
        let (pointer, item) = (cx.ty(TypeData::Ptr(space)), self.lower_type(memref.element)?);
        Ok(Buffer { memref, offset: layout.offset, strides: layout.strides, address_space: space, pointer, item })
    }

    /// The value of a constant, with scalars of the lowered type and, for a vector of rank 0, one dimension.
    pub(super) fn lower_constant(&self, value: Attr) -> Attempt<Attr> {
        let cx = &self.cx;
        let Some(old) = cx.attr_type(value) else { return Ok(value) };
        let old_scalar = cx.scalar_type(old);
        let Some(old_width) = cx.scalar_width(old_scalar) else { return Ok(value) };
        let scalar = self.lower_type(old_scalar)?;
        let width = cx.scalar_width(scalar).unwrap_or(old_width);
        let resize =
            |bits: &Int| bits.to_i64().filter(|_| width != old_width).map_or(bits.clone(), |n| Int::new(width, n));
        let ty = match cx.type_data(old) {
            TypeData::Vector { shape, .. } if shape.is_empty() => cx.vector_type(1, scalar),
            _ => cx.with_scalar_type(old, scalar),
        };
        Ok(match *cx.attr_data(value) {
            _ if ty == old => value,
            AttrData::Int(ref bits, _) | AttrData::Float(ref bits, _) => cx.attr(AttrData::Int(resize(bits), ty)),
            AttrData::Dense(_, ref bytes) => {
                let scalars = bytes.chunks(old_width.div_ceil(8).max(1) as usize);
                let resized =
                    scalars.flat_map(|bytes| resize(&Int::from_bytes(old_width, bytes)).bytes().collect::<Vec<_>>());
                cx.dense_attr(ty, width.div_ceil(8) as usize, &resized.collect::<Vec<_>>())
            }
            AttrData::Sparse { indices, values, .. } => {
                cx.attr(AttrData::Sparse { ty, indices, values: self.lower_constant(values)? })
            }
            AttrData::Resource(_, name) if width == old_width => cx.attr(AttrData::Resource(ty, name)),
            _ => return Err(Diagnostic::error(format!("cannot narrow or widen a resource of type {}", show(cx, old)))),
        })
    }
}

/// A memref type that can be lowered.
pub(super) struct Buffer {
    memref: MemRef,
    pub offset: Option<i64>,
    pub strides: Vec<Option<i64>>,
    pub address_space: u32,
    /// The type of the pointers to its data.
    pub pointer: Type,
    /// The lowered type of an element.
    pub item: Type,
}

impl std::ops::Deref for Buffer {
    type Target = MemRef;

    fn deref(&self) -> &MemRef {
        &self.memref
    }
}
