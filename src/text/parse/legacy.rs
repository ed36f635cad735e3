//! Spellings from older releases of MLIR, read into today's form: typed pointers such as `!llvm.ptr<f32>`, the memory
//! ops that take their element type from one, `!llvm.vec`, and `llvm.readnone` on a function.

use super::op::Draft;
use super::{Parsed, Parser, fail};
use crate::dialect::attributes::Shape;
use crate::ir::{Attr, Opcode, Str, Type, TypeData};

#[derive(Default)]
pub(super) struct State {
    /// Where the last typed pointer starts, and what it points to.
    pointee: Option<(usize, Type)>,
    /// How many typed pointers the parser is inside.
    depth: usize,
}

impl Parser<'_> {
    /// `f32` or `f32, 3` inside `ptr<…>`. Gives the address space.
    pub(super) fn typed_pointer(&mut self, start: usize) -> Parsed<u32> {
        self.legacy.depth += 1;
        let pointee = self.inner_type()?;
        self.legacy.depth -= 1;
        self.note_pointee(start, Some(pointee));
        if self.eat(b',') { self.unsigned32() } else { Ok(0) }
    }

    pub(super) fn note_pointee(&mut self, start: usize, pointee: Option<Type>) {
        self.legacy.pointee = pointee.map(|pointee| (start, pointee));
    }

    /// What the type that was just read from `start` points to, if it was a typed pointer.
    #[inline]
    pub(super) fn pointee_at(&self, start: usize) -> Option<Type> {
        self.legacy.pointee.filter(|pointee| pointee.0 == start).map(|pointee| pointee.1)
    }

    #[inline]
    pub(super) fn type_and_pointee(&mut self) -> Parsed<(Type, Option<Type>)> {
        let (start, ty) = (self.at, self.ty()?);
        Ok((ty, self.pointee_at(start)))
    }

    /// `struct<"name">`, by which a struct pointed to itself. Opaque pointers forget it.
    pub(super) fn struct_reference(&mut self, start: usize, name: Option<Str>) -> Parsed<Type> {
        if self.legacy.depth == 0 {
            return fail(start, "struct without a body only allowed in a recursive struct, behind a pointer");
        }
        Ok(self.cx.ty(TypeData::Struct { name, fields: None, packed: false }))
    }

    /// `4 x ptr` or `? x 4 x i32` inside `vec<…>`.
    pub(super) fn old_vector(&mut self) -> Parsed<TypeData> {
        let scalable = self.eat(b'?');
        if scalable {
            self.times()?;
        }
        let len = self.dimension()?;
        self.times()?;
        Ok(TypeData::Vector { shape: [(len, scalable)].into(), element: self.inner_type()? })
    }

    /// The operand types of a load or store whose only stated type is a typed pointer, which was just read.
    pub(super) fn typed_access(&self, op: &mut Draft, pointer: Type, pointee: Type) -> Option<Vec<Type>> {
        match op.opcode {
            Opcode::Load if self.peek() != b'-' => {
                op.results.push(pointee);
                Some(vec![pointer])
            }
            Opcode::Store if self.peek() != b',' => Some(vec![pointee, pointer]),
            _ => None,
        }
    }

    /// What the base of a GEP points to, read again from its function type at `start`.
    pub(super) fn base_pointee(&mut self, start: usize) -> Parsed<Type> {
        let end = self.end;
        self.seek(start + 1);
        let pointee = self.type_and_pointee().ok().and_then(|(_, pointee)| pointee);
        self.seek(end);
        pointee.ok_or_else(|| self.expected("','"))
    }

    /// A function's attributes, with `llvm.readnone` as `memory(none)`.
    pub(super) fn upgrade_function(&self, attrs: Attr) -> Attr {
        let cx = self.cx;
        if cx.entry(attrs, "llvm.readnone") != Some(Attr::UNIT) {
            return attrs;
        }
        let parts = Shape::find(b"llvm.memory_effects").into_iter().flat_map(|shape| shape.parameters);
        let none = cx.dialect_attr("llvm.memory_effects", parts.map(|part| (part.name, cx.keyword_attr("none"))));
        cx.with_entry(cx.with_entry(attrs, "llvm.readnone", None), "memory_effects", Some(none))
    }
}
