//! The values of constant ops.

use smallvec::{SmallVec, smallvec};

use super::bits::{self, Sign};
use crate::ir::def::Traits;
use crate::ir::{Attr, AttrData, Body, Context, Int, OpRef, Signedness, Type, TypeData, Value, key};

/// What one constant op stands for, in whichever dialect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Literal {
    /// A number, a string or elements.
    Value(Attr),
    /// All bits are clear.
    Zero,
    /// Any bits, perhaps others at each use.
    Undef,
    /// The outcome of an operation that went wrong, which spreads to all that is computed from it.
    Poison,
}

/// The hook that gives the value of a constant op that is no [`LITERAL`](Traits::LITERAL).
#[derive(Clone, Copy, Debug)]
pub struct Denotes(pub fn(OpRef<'_>) -> Option<Literal>);

impl Literal {
    /// What a value is, if a constant op defines it.
    pub fn of(body: &Body, value: Value) -> Option<Self> {
        let op = body.defining_op(value).filter(|op| op.is(Traits::CONSTANT))?;
        if op.is(Traits::LITERAL) { op.attr(key::VALUE).map(Self::Value) } else { op.opcode().hook::<Denotes>()?.0(op) }
    }

    /// An integer or a float of type `ty` with these bits, or a vector of them.
    pub fn number(cx: &Context, ty: Type, bits: Int) -> Self {
        Self::Value(cx.attr(if cx.scalar_type(ty) != ty {
            AttrData::Dense(ty, bits.bytes().collect())
        } else if cx.float_kind(ty).is_some() {
            AttrData::Float(bits, ty)
        } else {
            AttrData::Int(bits, ty)
        }))
    }

    /// `value` in an integer type, or in a vector of one.
    pub fn int(cx: &Context, ty: Type, value: i64) -> Self {
        Self::number(cx, ty, Int::new(cx.int_width(cx.scalar_type(ty)).unwrap_or(64), value))
    }

    /// The value of any type whose bits are all clear.
    pub fn zero(cx: &Context, ty: Type) -> Self {
        cx.scalar_width(ty).map_or(Self::Zero, |width| Self::number(cx, ty, Int::new(width, 0)))
    }
}

/// Wider numbers are not folded, because multiplying them takes quadratic time.
pub(crate) const MAX_BITS: u32 = 1 << 16;

/// Passes may run before the width of `index` is chosen, so they rely only on what also holds with this many bits.
pub(crate) const NARROW_INDEX: u32 = 32;

/// The bits of a number, or `None` for poison.
pub type Lane = Option<Int>;

/// A constant number, or the lanes of a constant vector. A single lane stands for every lane.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lanes(pub(crate) SmallVec<[Lane; 1]>);

impl Lanes {
    /// The lanes of a value that a constant op defines. An `index` has 64 bits.
    pub fn of(body: &Body, value: Value) -> Option<Self> {
        Self::of_literal(body.context(), Literal::of(body, value)?, body.value_type(value))
    }

    /// The lanes of a literal of type `ty`.
    pub fn of_literal(cx: &Context, literal: Literal, ty: Type) -> Option<Self> {
        let element = cx.scalar_type(ty);
        let width = cx.scalar_width(element).filter(|width| (1..=MAX_BITS).contains(width))?;
        Some(Self(match literal {
            Literal::Undef => return None,
            Literal::Poison => smallvec![None],
            Literal::Zero => smallvec![Some(Int::new(width, 0))],
            Literal::Value(value) => match cx.attr_data(value) {
                AttrData::Dense(own, bytes) if cx.scalar_type(*own) == element && !bytes.is_empty() => {
                    bytes.chunks(width.div_ceil(8) as usize).map(|lane| Some(Int::from_bytes(width, lane))).collect()
                }
                _ => smallvec![Some(number(cx, value, element)?)],
            },
        }))
    }

    /// One lane.
    pub fn get(&self, index: usize) -> &Lane {
        self.0.get(index).unwrap_or(&self.0[0])
    }

    /// The bits that all lanes have.
    pub fn splat(&self) -> Option<&Int> {
        self.0[0].as_ref().filter(|_| self.0.len() == 1)
    }

    /// The literal of type `ty` with these lanes. There is none for a mix of numbers and poison.
    pub fn into_literal(self, cx: &Context, ty: Type) -> Option<Literal> {
        if self.0.iter().all(Option::is_none) {
            return Some(Literal::Poison);
        }
        let numbers: SmallVec<[Int; 1]> = self.0.into_iter().collect::<Option<_>>()?;
        if numbers.iter().all(|number| *number == numbers[0]) {
            return numbers.into_iter().next().map(|number| Literal::number(cx, ty, number));
        }
        Some(Literal::Value(cx.attr(AttrData::Dense(ty, numbers.iter().flat_map(Int::bytes).collect()))))
    }
}

/// The bits that a number attribute gives a constant of type `ty`. The attribute's own type may differ, as `index` does.
pub(crate) fn number(cx: &Context, attr: Attr, ty: Type) -> Option<Int> {
    match cx.attr_data(attr) {
        AttrData::Int(bits, own) | AttrData::Float(bits, own) if *own == ty => Some(bits.clone()),
        AttrData::Int(bits, own) => {
            let is_unsigned =
                matches!(cx.type_data(*own), TypeData::Int(1, _) | TypeData::Int(_, Signedness::Unsigned));
            Some(bits::resize(bits, cx.int_width(ty)?, if is_unsigned { Sign::Unsigned } else { Sign::Signed }))
        }
        _ => None,
    }
}

/// The bits of a constant number, or of every lane of a constant vector. An `index` counts only if it is the same
/// number on a 32-bit target.
pub fn scalar(body: &Body, value: Value) -> Option<Int> {
    let Lanes(mut lanes) = Lanes::of(body, value)?;
    let is_index = body.context().scalar_type(body.value_type(value)) == Type::INDEX;
    lanes.pop()?.filter(|bits| lanes.is_empty() && (!is_index || bits::fits(bits, NARROW_INDEX, Sign::Signed)))
}
