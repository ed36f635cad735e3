//! Reading constant numbers, and vectors of them.

use smallvec::{SmallVec, smallvec};

use super::bits::{self, Sign};
use super::{Leaf, producer};
use crate::ir::{Attr, AttrData, Body, Context, Int, OpRef, Opcode, Signedness, Type, TypeData, Value};

/// Wider numbers are not folded, because multiplying them takes quadratic time.
pub(super) const MAX_BITS: u32 = 1 << 16;
/// Longer vectors are not built one lane at a time.
const MAX_BUILT_LANES: u64 = 256;

/// The bits of a number, or `None` for poison.
pub(super) type Lane = Option<Int>;

/// The value of a constant. A single lane stands for every lane of a vector.
#[derive(Clone, Debug)]
pub(super) struct Lanes(pub SmallVec<[Lane; 1]>);

impl Lanes {
    pub(super) fn of(body: &Body, value: Value) -> Option<Self> {
        let op = producer(body, value)?;
        if op.opcode() == Opcode::InsertElement { Self::of_insertions(op) } else { Self::of_leaf(op) }
    }

    fn of_leaf(op: OpRef<'_>) -> Option<Self> {
        let cx = op.context();
        let element = || cx.scalar_type(op.result_type());
        let width = || cx.scalar_width(element()).filter(|width| (1..=MAX_BITS).contains(width));
        match op.opcode() {
            Opcode::Poison => width().map(|_| Self(smallvec![None])),
            Opcode::Zero => Some(Self(smallvec![Some(Int::new(width()?, 0))])),
            Opcode::Constant | Opcode::ArithConstant => {
                let (value, width) = (op.attr("value")?, width()?);
                match cx.attr_data(value) {
                    AttrData::Dense(ty, bytes) if cx.scalar_type(*ty) == element() && !bytes.is_empty() => {
                        let lanes = bytes.chunks(width.div_ceil(8) as usize);
                        Some(Self(lanes.map(|lane| Some(Int::from_bytes(width, lane))).collect()))
                    }
                    _ => Some(Self(smallvec![Some(number(cx, value, element())?)])),
                }
            }
            _ => None,
        }
    }

    /// A chain of `insertelement` is how a vector with a poison lane is written.
    fn of_insertions(mut op: OpRef<'_>) -> Option<Self> {
        let body = op.body();
        let count = lane_count(op.context(), op.result_type()).filter(|&count| count <= MAX_BUILT_LANES)?;
        let mut inserted = Vec::new();
        while let (Opcode::InsertElement, &[vector, lane, index]) = (op.opcode(), op.operands()) {
            let index = scalar(body, index)?.to_u64().filter(|&index| index < count)?;
            inserted.push((index as usize, Self::of_leaf(producer(body, lane)?)?.get(0).clone()));
            op = producer(body, vector).filter(|_| inserted.len() as u64 <= count)?;
        }
        let base = Self::of_leaf(op);
        let mut lanes: Vec<_> = (0..count as usize).map(|at| base.as_ref().map(|base| base.get(at).clone())).collect();
        inserted.into_iter().rev().for_each(|(index, lane)| lanes[index] = Some(lane));
        lanes.into_iter().collect::<Option<_>>().map(Self)
    }

    pub(super) fn get(&self, index: usize) -> &Lane {
        self.0.get(index).unwrap_or(&self.0[0])
    }

    /// The constant op for these lanes. There is none for a mix of numbers and poison.
    pub(super) fn into_leaf(self, cx: &Context, ty: Type) -> Option<Leaf> {
        if self.0.iter().all(Option::is_none) {
            return Some(Leaf::poison(ty));
        }
        let numbers: SmallVec<[Int; 1]> = self.0.into_iter().collect::<Option<_>>()?;
        if numbers.iter().all(|number| *number == numbers[0]) {
            return numbers.into_iter().next().map(|number| Leaf::number(cx, ty, number));
        }
        let bytes = numbers.iter().flat_map(Int::bytes).collect();
        Some(Leaf::of_attr(cx, ty, cx.attr(AttrData::Dense(ty, bytes))))
    }
}

/// The bits that a number attribute gives a constant of type `ty`. The attribute's own type may differ, as `index` does.
pub(super) fn number(cx: &Context, attr: Attr, ty: Type) -> Option<Int> {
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

/// The bits of a constant number, or of every lane of a constant vector.
pub(in crate::pass) fn scalar(body: &Body, value: Value) -> Option<Int> {
    let Lanes(mut lanes) = Lanes::of_leaf(producer(body, value)?)?;
    lanes.pop()?.filter(|_| lanes.is_empty())
}

/// The length of a fixed vector, or 1 for a scalar.
pub(super) fn lane_count(cx: &Context, ty: Type) -> Option<u64> {
    match cx.type_data(ty) {
        TypeData::Vector { shape, .. } => match **shape {
            [(count, false)] => Some(count),
            _ => None,
        },
        _ => Some(1),
    }
}
