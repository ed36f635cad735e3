//! The binary encodings of MLIR's builtin types.

use super::cursor::Cursor;
use super::entries::{Entries, unknown_encoding};
use crate::bytecode::codes::ty;
use crate::ir::{FloatKind, Signedness, Type, TypeData, limits};
use crate::text::Parsed;

fn shape(input: &mut Cursor<'_>) -> Parsed<Box<[Option<u64>]>> {
    input.list(|input| match input.signed()? {
        i64::MIN => Ok(None),
        len @ 0.. => Ok(Some(len as u64)),
        _ => input.fail("invalid dimension"),
    })
}

fn integer(input: &mut Cursor<'_>) -> Parsed<TypeData> {
    let both = input.number()?;
    let signs = [Signedness::Signless, Signedness::Signed, Signedness::Unsigned];
    match u32::try_from(both >> 2) {
        Ok(width @ ..=limits::INTEGER_WIDTH) => Ok(TypeData::Int(width, *input.look_up(&signs, both & 3, "sign")?)),
        _ => input.fail(format!("integer bitwidth is limited to {} bits", limits::INTEGER_WIDTH)),
    }
}

impl<'a> Entries<'a> {
    pub(super) fn builtin_type(&mut self, input: &mut Cursor<'a>) -> Parsed<Type> {
        let data = match input.number()? {
            ty::INT => integer(input)?,
            ty::INDEX => TypeData::Index,
            ty::NONE => TypeData::None,
            ty::BF16 => TypeData::Float(FloatKind::BF16),
            ty::F16 => TypeData::Float(FloatKind::F16),
            ty::F32 => TypeData::Float(FloatKind::F32),
            ty::F64 => TypeData::Float(FloatKind::F64),
            ty::F80 => TypeData::Float(FloatKind::F80),
            ty::F128 => TypeData::Float(FloatKind::F128),
            ty::FUNCTION => TypeData::Function { inputs: self.types(input)?, results: self.types(input)? },
            ty::TUPLE => TypeData::Tuple(self.types(input)?),
            code => {
                let unchecked = self.cx.ty(self.container(code, input)?);
                return self.respell(input, self.cx.type_attr(unchecked), |pieces, text| pieces.ty(text));
            }
        };
        Ok(self.cx.ty(data))
    }

    fn types(&mut self, input: &mut Cursor<'a>) -> Parsed<Box<[Type]>> {
        input.list(|input| self.ty(input))
    }

    fn container(&mut self, code: u64, input: &mut Cursor<'a>) -> Parsed<TypeData> {
        let has_attr = matches!(code, ty::MEMREF_IN_SPACE | ty::UNRANKED_MEMREF_IN_SPACE | ty::ENCODED_TENSOR);
        let attr = has_attr.then(|| self.attr(input)).transpose()?;
        Ok(match code {
            ty::COMPLEX => TypeData::Complex(self.ty(input)?),
            ty::MEMREF | ty::MEMREF_IN_SPACE => {
                let (shape, element) = (Some(shape(input)?), self.ty(input)?);
                TypeData::MemRef { shape, element, layout: Some(self.attr(input)?), space: attr }
            }
            ty::UNRANKED_MEMREF | ty::UNRANKED_MEMREF_IN_SPACE => {
                TypeData::MemRef { shape: None, element: self.ty(input)?, layout: None, space: attr }
            }
            ty::TENSOR | ty::ENCODED_TENSOR => {
                TypeData::Tensor { shape: Some(shape(input)?), element: self.ty(input)?, encoding: attr }
            }
            ty::UNRANKED_TENSOR => TypeData::Tensor { shape: None, element: self.ty(input)?, encoding: None },
            ty::VECTOR | ty::SCALABLE_VECTOR => {
                let scalable: Vec<u8> = if code == ty::VECTOR { Vec::new() } else { input.list(Cursor::byte)? };
                let is_scalable = scalable.into_iter().map(|byte| byte != 0).chain(std::iter::repeat(false));
                let shape = shape(input)?.iter().map(|len| len.unwrap_or(0)).zip(is_scalable).collect();
                TypeData::Vector { shape, element: self.ty(input)? }
            }
            _ => return Err(unknown_encoding(input, b"builtin")),
        })
    }
}
