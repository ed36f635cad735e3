//! Types.

use super::Importer;
use crate::ir::{Signedness, Type, TypeData, limits};
use crate::llvm::sys::{self, TypeKind};
use crate::llvm::tables::{UNNAMED, escape_name};

impl<'c> Importer<'c> {
    #[inline]
    pub(super) fn ty(&mut self, ty: sys::Type<'c>) -> Type {
        match self.types.get(&ty) {
            Some(&(known, _)) => known,
            None => self.nested_type(ty, 0).0,
        }
    }

    /// A type that lies `depth` levels inside another, and how many levels it has itself.
    fn nested_type(&mut self, ty: sys::Type<'c>, depth: usize) -> (Type, usize) {
        let known = self.types.get(&ty).copied();
        if depth + known.map_or(0, |(_, height)| height) >= limits::NESTING {
            self.refuse(format!("a type that nests deeper than the limit of {} levels", limits::NESTING));
            return (Type::I8, 0);
        }
        known.unwrap_or_else(|| {
            let new = crate::llvm::with_stack(|| self.new_type(ty, depth));
            *self.types.entry(ty).or_insert(new)
        })
    }

    fn new_type(&mut self, ty: sys::Type<'c>, depth: usize) -> (Type, usize) {
        let (cx, kind) = (self.cx, ty.kind());
        let struct_name = match kind {
            TypeKind::Struct { fields: Some(_), .. } if self.options.literal_structs => None,
            TypeKind::Struct { name: Some([]), .. } => {
                self.unnamed_structs += 1;
                Some(cx.str(format!("{UNNAMED}{}", self.unnamed_structs - 1)))
            }
            TypeKind::Struct { name: Some(name), .. } => Some(cx.str(escape_name(name))),
            _ => None,
        };
        let mut height = 0;
        let mut inner = |ty| {
            let (ty, below) = self.nested_type(ty, depth + 1);
            height = height.max(below + 1);
            ty
        };
        let data = match kind {
            TypeKind::Void => TypeData::Void,
            TypeKind::Label => TypeData::Label,
            TypeKind::Metadata => TypeData::Metadata,
            TypeKind::Token => TypeData::Token,
            TypeKind::X86Amx => TypeData::X86Amx,
            TypeKind::Int(width) => TypeData::Int(width, Signedness::Signless),
            TypeKind::Float(kind) => TypeData::Float(kind),
            TypeKind::Ptr(space) => TypeData::Ptr(space),
            TypeKind::Array(len, element) => TypeData::Array { len, element: inner(element) },
            TypeKind::Vector { len, scalable, element } => {
                TypeData::Vector { shape: [(len.into(), scalable)].into(), element: inner(element) }
            }
            TypeKind::Struct { fields, packed, .. } => TypeData::Struct {
                name: struct_name,
                fields: fields.map(|fields| fields.into_iter().map(inner).collect()),
                packed,
            },
            TypeKind::Function { result, params, variadic } => {
                TypeData::Func { result: inner(result), params: params.into_iter().map(inner).collect(), variadic }
            }
            TypeKind::Target { name, types, ints } => TypeData::Target {
                name: cx.str(name),
                types: types.into_iter().map(inner).collect(),
                ints: ints.into(),
            },
        };
        (cx.ty(data), height)
    }

    /// Whether MLIR knows a type to have a size and a zero. It knows that of few target types.
    pub(super) fn is_plain_data(&self, ty: Type) -> bool {
        match self.cx.type_data(ty) {
            TypeData::Target { name, .. } => self.cx.bytes(*name).starts_with(b"spirv."),
            data => !matches!(data, TypeData::Token | TypeData::Struct { fields: None, .. }),
        }
    }
}
