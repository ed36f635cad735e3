//! The whole value of a constant, however many ops it takes to write.

use super::{Literal, literal};
use crate::ir::{Attr, AttrData, Body, Context, DataLayout, Int, OpRef, Str, Type, TypeData, Value, key};
use crate::threads::with_stack;

/// A constant with more parts than this is not read.
const MOST_PARTS: u64 = 1 << 24;

/// The value of a constant of any dialect.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Known {
    /// An integer.
    Int(Int),
    /// The bits of a float; see [`Known::to_f64`].
    Float(Int),
    /// A null pointer, or an aggregate or a vector whose bits are all clear.
    Zero,
    /// Any bits.
    Undef,
    /// Poison.
    Poison,
    /// A string, as an array of `i8`.
    Bytes(Vec<u8>),
    /// The members of a struct or an array, the lanes of a vector, or the two parts of a complex number.
    Members(Vec<Known>),
    /// A vector or an array whose members are all this.
    Splat(Box<Known>),
    /// The address of a symbol, plus an offset in bytes.
    Address(Str, i64),
}

/// The hook that reads a constant which is no single [`Literal`]. For a global, it reads the initial value.
#[derive(Clone, Copy, Debug)]
pub struct Compose(pub fn(OpRef<'_>, &DataLayout) -> Option<Known>);

impl Known {
    /// What a value is, if it is a constant.
    pub fn of(body: &Body, value: Value, layout: &DataLayout) -> Option<Self> {
        match Literal::of(body, value) {
            Some(literal) => Self::of_literal(body.context(), literal, body.value_type(value)),
            None => Self::of_op(body.defining_op(value)?, layout),
        }
    }

    /// The initial value of a global, if it has one.
    pub fn of_global(global: OpRef<'_>, layout: &DataLayout) -> Option<Self> {
        global.attr(key::SYM_NAME).and_then(|_| Self::of_op(global, layout))
    }

    fn of_op(op: OpRef<'_>, layout: &DataLayout) -> Option<Self> {
        let compose = op.opcode().hook::<Compose>()?;
        with_stack(|| compose.0(op, layout))
    }

    /// A literal of type `ty`.
    pub fn of_literal(cx: &Context, literal: Literal, ty: Type) -> Option<Self> {
        match literal {
            Literal::Value(attr) => Self::of_attr(cx, attr, ty),
            Literal::Zero => {
                Some(cx.scalar_width(ty).map_or(Self::Zero, |width| Self::number(cx, Int::new(width, 0), ty)))
            }
            Literal::Undef => Some(Self::Undef),
            Literal::Poison => Some(Self::Poison),
        }
    }

    fn number(cx: &Context, bits: Int, ty: Type) -> Self {
        if cx.float_kind(ty).is_some() { Self::Float(bits) } else { Self::Int(bits) }
    }

    fn of_attr(cx: &Context, attr: Attr, ty: Type) -> Option<Self> {
        match cx.attr_data(attr) {
            AttrData::Int(..) | AttrData::Float(..) => {
                let element = cx.scalar_type(ty);
                let bits = literal::number(cx, attr, element)?;
                let number = Self::number(cx, bits, element);
                Some(if element == ty { number } else { Self::Splat(Box::new(number)) })
            }
            AttrData::String(text) => Some(Self::Bytes(cx.bytes(*text).to_vec())),
            AttrData::Symbol(path) => Some(Self::Address(*path.last()?, 0)),
            AttrData::Array(items) => {
                let member = |(at, &item)| Self::of_attr(cx, item, member_type(cx, ty, at)?);
                items.iter().enumerate().map(member).collect::<Option<_>>().map(Self::Members)
            }
            AttrData::Dense(own, bytes) => Self::of_dense(cx, *own, bytes, ty),
            AttrData::Sparse { ty: own, indices, values } => {
                Self::of_dense(cx, *own, &scattered(cx, *own, *indices, *values)?, ty)
            }
            AttrData::Dialect(..) => match cx.dialect_attr_name(attr)?.rsplit('.').next()? {
                "zero" => Self::of_literal(cx, Literal::Zero, ty),
                "undef" => Some(Self::Undef),
                "poison" => Some(Self::Poison),
                _ => None,
            },
            _ => None,
        }
    }

    /// Elements of type `own`, in the shape of `ty`.
    fn of_dense(cx: &Context, own: Type, bytes: &[u8], ty: Type) -> Option<Self> {
        let (part, parts) = element_parts(cx, own);
        let width = cx.scalar_width(part).filter(|&width| width > 0)?;
        let size = width.div_ceil(8) as usize;
        let element = |bytes: &[u8]| {
            let mut numbers = bytes.chunks(size).map(|bytes| Self::number(cx, Int::from_bytes(width, bytes), part));
            if parts == 1 { numbers.next() } else { Some(Self::Members(numbers.collect())) }
        };
        let mut level: Vec<_> = bytes.chunks(size * parts).map(element).collect::<Option<_>>()?;
        let is_splat = level.len() == 1;
        for len in dimensions(cx, ty)?.into_iter().rev() {
            let mut items = level.into_iter();
            level = match len as usize {
                _ if is_splat => items.map(|item| Self::Splat(Box::new(item))).collect(),
                0 => return Some(Self::Zero),
                len => (0..items.len() / len).map(|_| Self::Members(items.by_ref().take(len).collect())).collect(),
            };
        }
        level.pop()
    }

    /// The members of a value of type `ty`, one by one, unless there are too many.
    pub fn into_members(self, cx: &Context, ty: Type) -> Option<Vec<Self>> {
        let count = match cx.type_data(ty) {
            TypeData::Struct { fields, .. } => fields.as_ref()?.len(),
            _ => *dimensions(cx, ty)?.first().filter(|&&len| len <= MOST_PARTS)? as usize,
        };
        match self {
            Self::Members(members) => Some(members),
            Self::Bytes(bytes) => Some(bytes.into_iter().map(|byte| Self::Int(Int::new(8, byte.into()))).collect()),
            Self::Splat(member) => Some(vec![*member; count]),
            Self::Zero => (0..count).map(|at| Self::of_literal(cx, Literal::Zero, member_type(cx, ty, at)?)).collect(),
            Self::Undef | Self::Poison => Some(vec![self; count]),
            Self::Int(_) | Self::Float(_) | Self::Address(..) => None,
        }
    }

    /// An integer read as signed, if it fits.
    pub fn to_i64(&self) -> Option<i64> {
        if let Self::Int(bits) = self { bits.to_i64() } else { None }
    }

    /// A float of 32 or 64 bits.
    pub fn to_f64(&self) -> Option<f64> {
        match self {
            Self::Float(bits) if bits.width() == 32 => Some(f32::from_bits(bits.to_u64()? as u32).into()),
            Self::Float(bits) if bits.width() == 64 => Some(f64::from_bits(bits.to_u64()?)),
            _ => None,
        }
    }
}

pub(crate) fn member_type(cx: &Context, ty: Type, at: usize) -> Option<Type> {
    match *cx.type_data(ty) {
        TypeData::Vector { element, .. } | TypeData::Complex(element) => Some(element),
        _ => cx.member_type(ty, at as i64),
    }
}

/// The type of the scalars in elements of type `shaped`, and how many make one element.
fn element_parts(cx: &Context, shaped: Type) -> (Type, usize) {
    match *cx.type_data(cx.scalar_type(shaped)) {
        TypeData::Complex(part) => (part, 2),
        _ => (cx.scalar_type(shaped), 1),
    }
}

/// The lengths of nested arrays and vectors, outermost first. Of a scalable vector it is the least.
fn dimensions(cx: &Context, mut ty: Type) -> Option<Vec<u64>> {
    let mut lengths = Vec::new();
    loop {
        match cx.type_data(ty) {
            &TypeData::Array { len, element } => {
                lengths.push(len);
                ty = element;
                continue;
            }
            TypeData::Vector { shape, .. } => lengths.extend(shape.iter().map(|dimension| dimension.0)),
            TypeData::Tensor { shape, .. } | TypeData::MemRef { shape, .. } => {
                lengths.extend(shape.as_ref()?.iter().copied().collect::<Option<Vec<_>>>()?);
            }
            _ => {}
        }
        return Some(lengths);
    }
}

/// The bytes of all the elements of a `sparse<…>`.
fn scattered(cx: &Context, ty: Type, indices: Attr, values: Attr) -> Option<Vec<u8>> {
    let (AttrData::Dense(list, indices), AttrData::Dense(_, values)) = (cx.attr_data(indices), cx.attr_data(values))
    else {
        return None;
    };
    let (shape, (part, parts)) = (dimensions(cx, ty)?, element_parts(cx, ty));
    let count = shape.iter().try_fold(1u64, |count, &len| count.checked_mul(len)).filter(|&it| it <= MOST_PARTS)?;
    let size = cx.scalar_width(part)?.div_ceil(8).max(1) as usize * parts;
    let mut bytes = vec![0; count as usize * size];
    let mut coordinates = indices.chunks(8).map(|bytes| Int::from_bytes(64, bytes).words()[0]).cycle();
    for value in values.chunks(size).cycle().take(*dimensions(cx, *list)?.first()? as usize) {
        let mut flat = 0;
        for &len in &shape {
            flat = flat * len + coordinates.next().filter(|&at| at < len)?;
        }
        bytes[flat as usize * size..][..size].copy_from_slice(value);
    }
    Some(bytes)
}
