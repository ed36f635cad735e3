//! Types from older releases of MLIR, read into today's form: typed pointers such as `!llvm.ptr<f32>`, and `!llvm.vec`.

use super::{Parsed, Parser, fail};
use crate::ir::{Str, Type, TypeData};

#[derive(Default)]
pub(super) struct State {
    /// Where the last typed pointer starts, and what it points to.
    pointee: Option<(usize, Type)>,
    /// How many typed pointers the parser is inside.
    depth: usize,
}

impl Parser<'_> {
    /// `f32` or `f32, 3` inside `ptr<…>`. Gives the address space.
    pub(crate) fn typed_pointer(&mut self, start: usize) -> Parsed<u32> {
        self.legacy.depth += 1;
        let pointee = self.inner_type()?;
        self.legacy.depth -= 1;
        self.note_pointee(start, Some(pointee));
        if self.eat(b',') { self.unsigned32() } else { Ok(0) }
    }

    pub(crate) fn note_pointee(&mut self, start: usize, pointee: Option<Type>) {
        self.legacy.pointee = pointee.map(|pointee| (start, pointee));
    }

    /// What the type that was just read from `start` points to, if it was a typed pointer.
    #[inline]
    pub(crate) fn pointee_at(&self, start: usize) -> Option<Type> {
        self.legacy.pointee.filter(|pointee| pointee.0 == start).map(|pointee| pointee.1)
    }

    #[inline]
    pub(crate) fn type_and_pointee(&mut self) -> Parsed<(Type, Option<Type>)> {
        let (start, ty) = (self.at, self.ty()?);
        Ok((ty, self.pointee_at(start)))
    }

    /// `struct<"name">`, by which a struct pointed to itself. Opaque pointers forget it.
    pub(crate) fn struct_reference(&mut self, start: usize, name: Option<Str>) -> Parsed<Type> {
        if self.legacy.depth == 0 {
            return fail(start, "struct without a body only allowed in a recursive struct, behind a pointer");
        }
        Ok(self.cx.ty(TypeData::Struct { name, fields: None, packed: false }))
    }

    /// `4 x ptr` or `? x 4 x i32` inside `vec<…>`.
    pub(crate) fn old_vector(&mut self) -> Parsed<TypeData> {
        let scalable = self.eat(b'?');
        if scalable {
            self.times()?;
        }
        let len = self.dimension()?;
        self.times()?;
        Ok(TypeData::Vector { shape: [(len, scalable)].into(), element: self.inner_type()? })
    }

    /// What the base of a GEP points to, read again from its function type at `start`.
    pub(crate) fn base_pointee(&mut self, start: usize) -> Parsed<Type> {
        let end = self.end;
        self.seek(start + 1);
        let pointee = self.type_and_pointee().ok().and_then(|(_, pointee)| pointee);
        self.seek(end);
        pointee.ok_or_else(|| self.expected("','"))
    }
}
