//! Casts that do nothing, pairs of casts, casts of special constants, and address computations.

use super::bits::{self, Sign};
use super::integer::result_width;
use super::lanes::{Lanes, MAX_BITS, lane_count, scalar};
use super::{Folded, Leaf, Rewrite, producer};
use crate::dialect::DYNAMIC_INDEX;
use crate::ir::{DataLayout, Flags, Gep, GepIndex, Int, OpRef, Opcode, Type, TypeData};

/// MLIR keeps a static index in this many bits.
const STATIC_INDEX_BITS: u32 = 29;

pub(super) fn cast(op: OpRef<'_>, layout: &DataLayout) -> Option<Folded> {
    let (cx, operand, to) = (op.context(), op.operands()[0], op.result_type());
    if op.operand_type(0) == to && matches!(op.opcode(), Opcode::Bitcast | Opcode::AddrSpaceCast) {
        return Some(operand.into());
    }
    let inner = producer(op.body(), operand)?;
    let is_plain = !matches!(cx.type_data(to), TypeData::X86Amx | TypeData::Target { .. });
    match (inner.opcode(), op.opcode()) {
        (Opcode::Poison, _) if is_plain => Some(Leaf::poison(to).into()),
        (Opcode::Undef, Opcode::Bitcast | Opcode::Trunc) if is_plain => Some(Leaf::plain(Opcode::Undef, to).into()),
        (Opcode::Zero, Opcode::PtrToInt) => Some(Leaf::int(cx, to, 0).into()),
        _ if inner.is(crate::dialect::Traits::CAST) => pair(inner, op, layout),
        (_, Opcode::IntToPtr) => scalar(op.body(), operand)?.is_zero().then(|| Leaf::zero(cx, to).into()),
        (_, Opcode::Bitcast) => reinterpret(op, layout),
        _ => None,
    }
}

fn pair(inner: OpRef<'_>, outer: OpRef<'_>, layout: &DataLayout) -> Option<Folded> {
    use Opcode as O;
    let (cx, source) = (inner.context(), inner.operands()[0]);
    let (from, middle, to) = (inner.operand_type(0), inner.result_type(), outer.result_type());
    let bits = |ty: Type| layout.bits(cx.scalar_type(ty));
    let is_integral =
        |ty| matches!(*cx.type_data(cx.scalar_type(ty)), TypeData::Ptr(space) if layout.is_integral(space));
    let is_undone = match (inner.opcode(), outer.opcode()) {
        (O::AddrSpaceCast, O::AddrSpaceCast) if bits(middle) < bits(from) => return None,
        (O::Bitcast, O::Bitcast) | (O::AddrSpaceCast, O::AddrSpaceCast) => true,
        (O::ZExt | O::SExt, O::Trunc) | (O::FpExt, O::FpTrunc) => true,
        (O::Trunc, O::ZExt) => inner.flags().contains(Flags::NUW),
        (O::Trunc, O::SExt) => inner.flags().contains(Flags::NSW),
        (O::IntToPtr, O::PtrToInt) => is_integral(middle) && bits(from) <= bits(middle),
        // The reverse pair stays: its result may reach another object at the same address, and its source may not.
        _ => false,
    };
    if is_undone && from == to {
        return Some(source.into());
    }
    let (opcode, flags) = match (inner.opcode(), outer.opcode()) {
        (O::ZExt, O::ZExt | O::SExt) | (O::SExt, O::SExt) => (inner.opcode(), inner.flags()),
        (O::ZExt | O::SExt, O::Trunc) if bits(from) < bits(to) => (inner.opcode(), inner.flags()),
        (O::ZExt | O::SExt, O::Trunc) => (O::Trunc, Flags::empty()),
        (O::Trunc | O::FpExt | O::Bitcast | O::AddrSpaceCast, same) if same == inner.opcode() => {
            (same, inner.flags() & outer.flags())
        }
        _ => return None,
    };
    let flags = flags.difference(Flags::CONSTANT) | (outer.flags() & Flags::CONSTANT);
    Some(Rewrite { opcode, flags, ..Rewrite::of(outer).operands(&[source]) }.into())
}

/// A `bitcast` of a constant, which may cut its bits into other lanes.
fn reinterpret(op: OpRef<'_>, layout: &DataLayout) -> Option<Folded> {
    let (cx, from, to) = (op.context(), op.operand_type(0), op.result_type());
    let lanes = Lanes::of(op.body(), op.operands()[0])?;
    let (old_width, width) = (cx.scalar_width(cx.scalar_type(from))?, cx.scalar_width(cx.scalar_type(to))?);
    // The two doubles of this type are not in the order of an integer's halves.
    let is_double_double = |ty| cx.float_kind(cx.scalar_type(ty)) == Some(crate::ir::FloatKind::PpcF128);
    if is_double_double(from) || is_double_double(to) {
        return None;
    }
    if old_width == width {
        return lanes.into_leaf(cx, to).map(Folded::from);
    }
    let total = layout.bits(from).filter(|&bits| bits <= MAX_BITS.into() && Some(bits) == layout.bits(to))? as usize;
    let start = |lane: usize, width: u32| match layout.is_big_endian() {
        true => total - (lane + 1) * width as usize,
        false => lane * width as usize,
    };
    let mut all = Int::new(total as u32, 0).to_awi();
    for lane in 0..lane_count(cx, from)? as usize {
        all.field_to(start(lane, old_width), &lanes.get(lane).as_ref()?.to_awi(), old_width as usize)?;
    }
    let zero = Int::new(result_width(op), 0);
    let cut = |lane| Some(bits::changed(&zero, |bits| bits.field_from(&all, start(lane, width), width as usize)));
    Lanes((0..lane_count(cx, to)? as usize).map(cut).collect()).into_leaf(cx, to).map(Folded::from)
}

pub(super) fn gep(gep: Gep<'_>) -> Option<Folded> {
    let (body, cx) = (gep.body(), gep.context());
    let as_static = |index| match index {
        GepIndex::Static(number) => Some(i64::from(number)),
        GepIndex::Dynamic(value) => {
            cx.int_width(body.value_type(value))?;
            scalar(body, value).filter(|number| bits::fits(number, STATIC_INDEX_BITS, Sign::Signed))?.to_i64()
        }
    };
    let mut operands = smallvec::smallvec![gep.base()];
    let numbers = gep.indices().map(|index| {
        as_static(index).unwrap_or_else(|| {
            operands.extend(if let GepIndex::Dynamic(value) = index { Some(value) } else { None });
            DYNAMIC_INDEX
        })
    });
    let numbers: smallvec::SmallVec<[i64; 4]> = numbers.collect();
    if matches!(*numbers, [] | [0]) && gep.operand_type(0) == gep.result_type() {
        return Some(gep.base().into());
    }
    let rewrite = Rewrite { operands, ..Rewrite::of(*gep) };
    (rewrite.operands.len() < gep.operands().len()).then(|| {
        let numbers = cx.dense_array_attr(Type::I32, numbers);
        Rewrite { attrs: cx.with_entry(gep.attrs(), "rawConstantIndices", Some(numbers)), ..rewrite }.into()
    })
}
