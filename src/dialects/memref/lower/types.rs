//! The LLVM types that stand for memrefs.

use super::NORMALIZE;
use crate::Diagnostic;
use crate::convert::hints::removed_by;
use crate::convert::{Attempt, Config, Rewriter, show};
use crate::dialects::memref::strided::MemRef;
use crate::ir::{Type, TypeData};

/// A memref type that can be lowered.
pub(crate) struct Buffer {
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

impl Buffer {
    /// Whether its type says all but where the data is.
    pub(crate) fn is_wholly_static(&self) -> bool {
        self.has_static_shape() && self.offset.is_some() && !self.strides.contains(&None)
    }
}

pub(crate) fn lower_type(config: &Config, ty: Type) -> Option<Attempt<Type>> {
    let descriptor = |buffer: Buffer| match buffer.is_ranked {
        true => config.descriptor_type(buffer.pointer, buffer.rank()),
        false => config.cx.struct_type(&[config.index, Type::PTR]),
    };
    config.is_memref(ty).then(|| config.buffer(ty).map(descriptor))
}

impl Config {
    /// `{allocated, aligned, offset, sizes, strides}`, without the last two for rank 0.
    pub(crate) fn descriptor_type(&self, pointer: Type, rank: usize) -> Type {
        let list = self.cx.array_type(rank as u64, self.index);
        self.cx.struct_type(&[pointer, pointer, self.index, list, list][..if rank == 0 { 3 } else { 5 }])
    }

    pub(crate) fn is_memref(&self, ty: Type) -> bool {
        matches!(self.cx.type_data(ty), TypeData::MemRef { .. })
    }

    pub(crate) fn buffer(&self, ty: Type) -> Attempt<Buffer> {
        let cx = &self.cx;
        let refuse = |why: &str| Diagnostic::error(format!("cannot lower the type {} to LLVM: {why}", show(cx, ty)));
        let Some(memref) = MemRef::of(cx, ty) else {
            // A tensor's own error says which pass is missing.
            return self.lower_type(ty).and(Err(refuse("it is not a memref")));
        };
        let Some(layout) = memref.layout.clone() else {
            return Err(refuse("its layout is not strided").with_note(removed_by(NORMALIZE)));
        };
        let space = memref.space.map_or(Some(0), |space| self.address_space(space));
        let space = space.ok_or_else(|| refuse("its memory space is not the number of an address space"))?;
        let (pointer, item) = (cx.ty(TypeData::Ptr(space)), self.lower_type(memref.element)?);
        Ok(Buffer { memref, offset: layout.offset, strides: layout.strides, address_space: space, pointer, item })
    }
}

impl Rewriter<'_> {
    pub(crate) fn buffer(&self, ty: Type) -> Attempt<Buffer> {
        self.config.buffer(ty)
    }
}
