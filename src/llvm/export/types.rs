//! Types.

use super::{Exporter, Made};
use crate::ir::{Type, TypeData};
use crate::llvm::sys::{self, TypeKind};
use crate::llvm::tables::unescape_name;

impl<'c> Exporter<'c> {
    #[inline]
    pub(super) fn ty(&mut self, ty: Type) -> Made<sys::Type<'c>> {
        if let Some(known) = self.types[ty] {
            return Ok(known);
        }
        let kind = crate::llvm::with_stack(|| self.type_kind(ty))?;
        let new = kind.and_then(|kind| self.context.ty(kind));
        self.types[ty] = new;
        new.ok_or_else(|| format!("LLVM has no type {}", self.type_name(ty)))
    }

    pub(super) fn type_name(&self, ty: Type) -> String {
        self.cx.type_text(ty)
    }

    /// LLVM's name for a symbol, comdat or struct.
    pub(super) fn llvm_name(&self, name: &'c [u8]) -> &'c [u8] {
        if self.is_imported { unescape_name(name) } else { name }
    }

    pub(super) fn types(&mut self, types: &[Type]) -> Made<Vec<sys::Type<'c>>> {
        types.iter().map(|&ty| self.ty(ty)).collect()
    }

    fn type_kind(&mut self, ty: Type) -> Made<Option<TypeKind<'c, 'c>>> {
        let cx = self.cx;
        Ok(Some(match *cx.type_data(ty) {
            TypeData::Void => TypeKind::Void,
            TypeData::Label => TypeKind::Label,
            TypeData::Metadata => TypeKind::Metadata,
            TypeData::Token => TypeKind::Token,
            TypeData::X86Amx => TypeKind::X86Amx,
            TypeData::Int(width, _) => TypeKind::Int(width),
            TypeData::Float(kind) => TypeKind::Float(kind),
            TypeData::Ptr(space) => TypeKind::Ptr(space),
            TypeData::Array { len, element } => TypeKind::Array(len, self.ty(element)?),
            TypeData::Vector { ref shape, element } => match **shape {
                [(len @ ..=0xFFFF_FFFF, scalable)] => {
                    TypeKind::Vector { len: len as u32, scalable, element: self.ty(element)? }
                }
                _ => return Ok(None),
            },
            TypeData::Struct { name, ref fields, packed } => TypeKind::Struct {
                name: name.map(|name| self.llvm_name(cx.bytes(name))),
                fields: fields.as_deref().map(|fields| self.types(fields)).transpose()?,
                packed,
            },
            TypeData::Func { result, ref params, variadic } => {
                TypeKind::Function { result: self.ty(result)?, params: self.types(params)?, variadic }
            }
            TypeData::Target { name, ref types, ref ints } => {
                TypeKind::Target { name: cx.bytes(name), types: self.types(types)?, ints: ints.to_vec() }
            }
            TypeData::Dialect { .. } if cx.as_llvm_type(ty) != ty => return self.type_kind(cx.as_llvm_type(ty)),
            _ => return Ok(None),
        }))
    }
}
