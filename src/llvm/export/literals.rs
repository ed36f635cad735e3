//! Constants that are attributes: numbers, strings, lists and elements.

use std::borrow::Cow;

use super::{Exporter, Made};
use crate::dialects::llvm::key;
use crate::ir::{Attr, AttrData, Context, Int, Signedness, Type, TypeData, limits};
use crate::llvm::sys::{self, Bytes, Slice, ValueKind, Words};

/// The numbers of an elements attribute, or a part of them.
#[derive(Clone, Copy)]
struct Elements<'a> {
    /// Of each number. A complex element is two numbers.
    ty: Type,
    /// The bytes of each element.
    size: usize,
    /// A splat has one element.
    bytes: &'a [u8],
}

/// The length and element type of an array or vector.
pub(super) fn sequence(cx: &Context, ty: Type) -> Option<(u64, Type)> {
    match *cx.type_data(ty) {
        TypeData::Array { len, element } => Some((len, element)),
        TypeData::Vector { ref shape, element } => Some((shape.first()?.0, element)),
        _ => None,
    }
}

/// About how many bytes LLVM and export take for each member of an aggregate that is not plain data.
pub(super) const MEMBER_SIZE: usize = 64;

/// Refuses to spell out more than a few bytes of text should be able to ask for.
pub(super) fn within_limit(count: u64, size: usize) -> Made<usize> {
    if count.saturating_mul(size as u64) > limits::EXPANSION {
        return Err(format!("a constant of {count} elements expands past the limit of {} bytes", limits::EXPANSION));
    }
    Ok(count as usize)
}

/// `bits`, sign-extended or truncated.
fn sign_resized(bits: &Int, width: u32) -> Int {
    if bits.is_negative() {
        Int::from_words(width, bits.negated().words()).negated()
    } else {
        Int::from_words(width, bits.words())
    }
}

/// The type of the numbers in an elements attribute of type `container`, and the size of an element.
fn element_layout(cx: &Context, container: Type) -> Option<(Type, usize)> {
    let size = |ty| Some(cx.scalar_width(ty)?.div_ceil(8).max(1) as usize);
    match (cx.scalar_type(container), cx.type_data(cx.scalar_type(container))) {
        (_, &TypeData::Complex(part)) => Some((part, size(part)? * 2)),
        (element, _) => Some((element, size(element)?)),
    }
}

fn dense_bytes(cx: &Context, attr: Attr) -> &[u8] {
    match cx.attr_data(attr) {
        AttrData::Dense(_, bytes) => bytes,
        _ => &[],
    }
}

/// All the elements of `sparse<indices, values>`, of `size` bytes each.
fn spread(cx: &Context, container: Type, [indices, values]: [Attr; 2], size: usize) -> Made<Vec<u8>> {
    let shape: Vec<u64> = match cx.type_data(container) {
        TypeData::Tensor { shape: Some(shape), .. } => shape.iter().map(|len| len.unwrap_or(0)).collect(),
        TypeData::Vector { shape, .. } => shape.iter().map(|dimension| dimension.0).collect(),
        _ => Vec::new(),
    };
    let count = |ty: Option<Type>| within_limit(ty.and_then(|ty| cx.element_count(ty)).unwrap_or(u64::MAX), size);
    let mut all = vec![0; count(Some(container))? * size];
    // Either part may be a splat.
    let mut coordinates = dense_bytes(cx, indices).as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes)).cycle();
    for value in dense_bytes(cx, values).chunks_exact(size).cycle().take(count(cx.attr_type(values))?) {
        let at = shape.iter().try_fold(0, |at, &len| Some(at * len + coordinates.next().filter(|&index| index < len)?));
        all[at.ok_or("a sparse index is out of range")? as usize * size..][..size].copy_from_slice(value);
    }
    Ok(all)
}

impl<'c> Exporter<'c> {
    fn unfit(&self, ty: Type) -> String {
        format!("the constant does not fit the type {}", self.type_name(ty))
    }

    pub(super) fn filler(&mut self, kind: ValueKind, ty: Type) -> Made<sys::Value<'c>> {
        self.ty(ty)?.filler(kind).ok_or_else(|| self.unfit(ty))
    }

    pub(super) fn integer(&mut self, ty: Type, value: i64) -> Made<sys::Value<'c>> {
        self.number(&Int::new(self.cx.int_width(ty).unwrap_or(64), value), ty, ty)
    }

    pub(super) fn aggregate(&mut self, ty: Type, members: &[sys::Value<'c>]) -> Made<sys::Value<'c>> {
        self.ty(ty)?.aggregate(Slice::new(members)).ok_or_else(|| self.unfit(ty))
    }

    /// The number that has these bits in the type `stated`, as one of the type `ty`.
    pub(super) fn number(&mut self, bits: &Int, stated: Type, ty: Type) -> Made<sys::Value<'c>> {
        let cx = self.cx;
        let bits = match (cx.type_data(stated), cx.int_width(ty)) {
            _ if stated == ty => Cow::Borrowed(bits),
            (TypeData::Int(1, _) | TypeData::Int(_, Signedness::Unsigned), Some(width)) => {
                Cow::Owned(Int::from_words(width, bits.words()))
            }
            (TypeData::Int(..) | TypeData::Index, Some(width)) => Cow::Owned(sign_resized(bits, width)),
            // A float stands for the integer of its width, and MLIR's only float of 128 bits for both of LLVM's.
            (TypeData::Float(_), width) if width.is_some() || bits.width() == 128 => Cow::Borrowed(bits),
            _ => return Err(self.unfit(ty)),
        };
        self.ty(ty)?.number(&Words::new(&bits)).ok_or_else(|| self.unfit(ty))
    }

    /// A constant as `docs/format.md` says that an attribute holds one.
    pub(super) fn constant_attr(&mut self, attr: Attr) -> Made<sys::Value<'c>> {
        let cx = self.cx;
        if let Some(name) = cx.as_symbol(attr) {
            return self.symbol_constant(name);
        }
        if let Some(ty) = cx.attr_type(attr) {
            return self.literal(attr, ty);
        }
        let kind = match cx.entry(attr, key::VALUE).and_then(|word| cx.as_bytes(word)) {
            Some(b"null") => Some(ValueKind::Zero),
            Some(b"undef") => Some(ValueKind::Undef),
            Some(b"poison") => Some(ValueKind::Poison),
            _ => None,
        };
        let ty = cx.entry(attr, key::TYPE).and_then(|ty| cx.as_type(ty));
        let (kind, ty) = kind.zip(ty).ok_or("expected a constant: a number, a symbol, or a value with its type")?;
        self.filler(kind, ty)
    }

    /// The value of `llvm.mlir.constant` or of a global.
    pub(super) fn literal(&mut self, attr: Attr, ty: Type) -> Made<sys::Value<'c>> {
        if let AttrData::Int(bits, stated) | AttrData::Float(bits, stated) = self.cx.attr_data(attr) {
            return self.number(bits, *stated, ty);
        }
        if let Some(&known) = self.literals.get(&(attr, ty)) {
            return Ok(known);
        }
        let new = crate::llvm::with_stack(|| self.new_literal(attr, ty))?;
        Ok(*self.literals.entry((attr, ty)).or_insert(new))
    }

    fn new_literal(&mut self, attr: Attr, ty: Type) -> Made<sys::Value<'c>> {
        let cx = self.cx;
        match *cx.attr_data(attr) {
            AttrData::String(text) => self.ty(ty)?.data(Bytes::new(cx.bytes(text))).ok_or_else(|| self.unfit(ty)),
            AttrData::Symbol(_) => self.constant_attr(attr),
            AttrData::Array(ref items) => {
                let mut members = Vec::with_capacity(items.len());
                for (at, &item) in (0..).zip(items) {
                    let member = cx.member_type(ty, at).or_else(|| Some(sequence(cx, ty)?.1));
                    members.push(self.literal(item, member.ok_or_else(|| self.unfit(ty))?)?);
                }
                self.aggregate(ty, &members)
            }
            AttrData::Dense(container, _)
            | AttrData::Sparse { ty: container, .. }
            | AttrData::Resource(container, _) => self.elements_attr(attr, container, ty),
            _ => match cx.dialect_attr_name(attr) {
                Some("llvm.zero") => self.filler(ValueKind::Zero, ty),
                Some("llvm.undef") => self.filler(ValueKind::Undef, ty),
                Some("llvm.poison") => self.filler(ValueKind::Poison, ty),
                _ => Err("LLVM has no constant for this kind of attribute".into()),
            },
        }
    }

    fn elements_attr(&mut self, attr: Attr, container: Type, ty: Type) -> Made<sys::Value<'c>> {
        let cx = self.cx;
        let (number, size) = element_layout(cx, container).ok_or_else(|| self.unfit(ty))?;
        let bytes: Cow<'_, [u8]> = match *cx.attr_data(attr) {
            AttrData::Sparse { indices, values, .. } => spread(cx, container, [indices, values], size)?.into(),
            AttrData::Resource(_, name) => {
                let missing = || format!("the resource '{}' does not exist", cx.text(name));
                let bytes = *self.resources.get(&name).ok_or_else(missing)?;
                if cx.element_count(container) != Some((bytes.len() / size) as u64) || bytes.len() % size != 0 {
                    return Err(format!("the size of the resource '{}' does not match its type", cx.text(name)));
                }
                bytes.into()
            }
            _ => dense_bytes(cx, attr).into(),
        };
        if bytes.iter().all(|&byte| byte == 0) && (bytes.len() == size || bytes.is_empty()) {
            return self.filler(ValueKind::Zero, ty);
        }
        let count = cx.element_count(ty).unwrap_or(u64::MAX);
        if bytes.len() == size {
            within_limit(count, size)?;
        } else if count != (bytes.len() / size) as u64 {
            return Err(self.unfit(ty));
        }
        self.elements(Elements { ty: number, size, bytes: &bytes }, ty)
    }

    fn elements(&mut self, elements: Elements<'_>, ty: Type) -> Made<sys::Value<'c>> {
        let (cx, Elements { size, bytes, .. }) = (self.cx, elements);
        let Some((len, member)) = sequence(cx, ty) else { return self.element(elements, ty) };
        let (len, whole, is_splat) = (len as usize, self.ty(ty)?, bytes.len() == size);
        if is_splat && matches!(cx.type_data(ty), TypeData::Vector { .. }) {
            within_limit(len as u64, MEMBER_SIZE)?;
            return whole.splat(self.element(elements, member)?).ok_or_else(|| self.unfit(ty));
        }
        if member == elements.ty && cfg!(target_endian = "little") {
            let all = if is_splat { bytes.repeat(len).into() } else { Cow::Borrowed(bytes) };
            if let Some(data) = whole.data(Bytes::new(&all)) {
                return Ok(data);
            }
        }
        let mut part = |bytes| crate::llvm::with_stack(|| self.elements(Elements { bytes, ..elements }, member));
        let members = match len {
            0 => Vec::new(),
            _ if is_splat => vec![part(bytes)?; within_limit(len as u64, MEMBER_SIZE)?],
            _ => bytes.chunks(bytes.len() / len).map(part).collect::<Made<_>>()?,
        };
        self.aggregate(ty, &members)
    }

    fn element(&mut self, Elements { ty: stated, size, bytes }: Elements<'_>, ty: Type) -> Made<sys::Value<'c>> {
        let cx = self.cx;
        let width = cx.scalar_width(stated).unwrap_or(0);
        match cx.type_data(ty) {
            TypeData::Struct { fields: Some(fields), .. } if size > width.div_ceil(8) as usize => {
                let parts = bytes.chunks(size / 2).zip(fields);
                let parts = parts.map(|(bytes, &field)| self.number(&Int::from_bytes(width, bytes), stated, field));
                let parts = parts.collect::<Made<Vec<_>>>()?;
                self.aggregate(ty, &parts)
            }
            _ => self.number(&Int::from_bytes(width, bytes), stated, ty),
        }
    }
}
