//! The binary encodings of constants with many elements.

use super::cursor::Cursor;
use super::entries::Entries;
use crate::ir::{Attr, AttrData, Int, Type};
use crate::text::Parsed;
use crate::text::generic_form::Elements;

impl<'a> Entries<'a> {
    pub(super) fn shaped_type(&mut self, input: &mut Cursor<'a>) -> Parsed<Type> {
        let ty = self.ty(input)?;
        Elements::shape_of(self.cx, ty).map_or_else(|| input.fail("expected a type with a static shape"), |_| Ok(ty))
    }

    pub(super) fn dense_array(&mut self, input: &mut Cursor<'a>) -> Parsed<AttrData> {
        let (element, count, bytes) = (self.ty(input)?, input.number()?, input.sized()?.rest());
        let Some(width @ (1 | 8 | 16 | 24 | 32 | 40 | 48 | 56 | 64)) = self.cx.scalar_width(element) else {
            return input.fail("expected an integer or float type of 1 bit, or of up to 8 whole bytes");
        };
        if count.checked_mul(width.div_ceil(8).into()) != Some(bytes.len() as u64) {
            return input.fail("the size of an array's data is invalid for its type");
        }
        let is_signed = width > 1 && self.cx.float_kind(element).is_none();
        let number = |bytes| {
            let bits = Int::from_bytes(width, bytes);
            bits.to_i64().filter(|_| is_signed).unwrap_or(bits.words()[0] as i64)
        };
        Ok(AttrData::DenseArray(element, bytes.chunks(width.div_ceil(8) as usize).map(number).collect()))
    }

    pub(super) fn dense(&mut self, input: &mut Cursor<'a>) -> Parsed<Attr> {
        let (ty, raw) = (self.ty(input)?, input.sized()?.rest());
        let Some(elements) = Elements::of(self.cx, ty) else { return input.fail("expected a shaped type of numbers") };
        match elements.unpack(raw.to_vec()) {
            Some(bytes) => Ok(self.cx.owned_dense_attr(ty, elements.size(), bytes)),
            None => input.fail("the size of a constant's data is invalid for its type"),
        }
    }

    /// The IR keeps these as their text.
    pub(super) fn dense_strings(&mut self, input: &mut Cursor<'a>) -> Parsed<AttrData> {
        let ty = self.shaped_type(input)?;
        if Elements::of(self.cx, ty).is_some() {
            return input.fail("expected a shaped type of strings");
        }
        let is_splat = input.number()? != 0;
        let shape = Elements::shape_of(self.cx, ty).filter(|_| !is_splat).map_or(Vec::new(), |it| it.0);
        let count = input.checked_count(shape.iter().fold(1, |count, &len| len.saturating_mul(count)))?;
        self.spend(input, count.saturating_mul(shape.len()))?;
        // How many of the lists around the elements start at an index.
        let brackets = |index: usize| {
            let sizes = shape.iter().rev().scan(1, |size, &len| {
                *size *= len as usize;
                Some(*size)
            });
            sizes.take_while(|&size| index.is_multiple_of(size)).count()
        };
        let mut text = b"dense<".to_vec();
        for index in 0..count {
            let string = self.cx.attr(AttrData::String(self.string(input)?));
            text.extend_from_slice(if index > 0 { b", " } else { b"" });
            text.extend(b"[".repeat(brackets(index)));
            text.extend(self.spell(input, string)?);
            text.extend(b"]".repeat(brackets(index + 1)));
        }
        text.extend_from_slice(b"> : ");
        text.extend(self.spell(input, self.cx.type_attr(ty))?);
        Ok(AttrData::Foreign(self.cx.str(text)))
    }

    pub(super) fn sparse(&mut self, input: &mut Cursor<'a>) -> Parsed<AttrData> {
        let (cx, ty, indices, values) = (self.cx, self.ty(input)?, self.attr(input)?, self.attr(input)?);
        let part = |attr| match cx.attr_data(attr) {
            AttrData::Dense(ty, bytes) => Some((Elements::of(cx, *ty)?, &**bytes)),
            _ => None,
        };
        let (Some(whole), Some((places, bytes)), Some((listed, _))) =
            (Elements::of(cx, ty), part(indices), part(values))
        else {
            return input.fail("only sparse constants of numbers are supported");
        };
        let (count, rank) = (listed.count(), whole.shape.len() as u64);
        self.spend(input, usize::try_from(count.saturating_mul(rank.max(1))).unwrap_or(usize::MAX))?;
        let fits = (places.shape == [count, rank] || rank == 1 && places.shape == [count])
            && (places.scalar, places.complex) == (Type::I64, false)
            && (listed.shape.len(), listed.scalar, listed.complex) == (1, whole.scalar, whole.complex);
        let coordinates = bytes.as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes)).cycle();
        let mut bounded = coordinates.zip(whole.shape.iter().cycle()).take((count * rank) as usize);
        if !fits || bounded.any(|(index, &len)| index >= len) {
            return input.fail("the indices and values of a sparse constant do not fit its type");
        }
        Ok(AttrData::Sparse { ty, indices, values })
    }
}
