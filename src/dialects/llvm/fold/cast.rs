//! Casts that do nothing, pairs of casts, casts of special constants, and address computations.

use smallvec::SmallVec;

use super::lanes::{self, lane_count};
use super::{Like, producer};
use crate::analysis::bits::{self, Sign};
use crate::analysis::literal::MAX_BITS;
use crate::analysis::{Lanes, Literal, scalar};
use crate::dialects::llvm::DYNAMIC_INDEX;
use crate::dialects::llvm::key;
use crate::ir::def::Traits;
use crate::ir::{DataLayout, Flags, Gep, GepIndex, Int, OpRef, Opcode, Type, TypeData};
use crate::pass::{Folded, Rewrite};

/// MLIR keeps a static index in this many bits.
const STATIC_INDEX_BITS: u32 = 29;

pub(super) fn cast(op: OpRef<'_>, layout: &DataLayout) -> Option<Folded> {
    if !op.is(Traits::CAST) {
        return None;
    }
    let (cx, operand, to) = (op.context(), op.operands()[0], op.result_type());
    if op.operand_type(0) == to && matches!(op.opcode(), Opcode::Bitcast | Opcode::AddrSpaceCast) {
        return Some(operand.into());
    }
    let inner = producer(op.body(), operand)?;
    let is_plain = !matches!(cx.type_data(to), TypeData::X86Amx | TypeData::Target { .. });
    match (inner.opcode(), op.opcode()) {
        (Opcode::Poison, _) if is_plain => Some(Literal::Poison.into()),
        (Opcode::Undef, Opcode::Bitcast | Opcode::Trunc) if is_plain => Some(Literal::Undef.into()),
        (Opcode::Zero, Opcode::PtrToInt) => Some(Literal::int(cx, to, 0).into()),
        _ if inner.is(Traits::CAST) => pointer_pair(inner, op, layout),
        (_, Opcode::IntToPtr) => scalar(op.body(), operand)?.is_zero().then(|| Literal::zero(cx, to).into()),
        (_, Opcode::Bitcast) => reinterpret(op, layout),
        _ => None,
    }
}

/// `ptrtoint` and then `inttoptr` stay: the result may reach another object at the same address, and the source may not.
fn pointer_pair(inner: OpRef<'_>, outer: OpRef<'_>, layout: &DataLayout) -> Option<Folded> {
    let (cx, source) = (inner.context(), inner.operands()[0]);
    let (from, middle, to) = (inner.operand_type(0), inner.result_type(), outer.result_type());
    let bits = |ty: Type| layout.bits(cx.scalar_type(ty));
    let is_integral =
        matches!(*cx.type_data(cx.scalar_type(middle)), TypeData::Ptr(space) if layout.is_integral(space));
    match (inner.opcode(), outer.opcode()) {
        _ if bits(middle) < bits(from) => None,
        (Opcode::IntToPtr, Opcode::PtrToInt) if is_integral && from == to => Some(source.into()),
        (Opcode::AddrSpaceCast, Opcode::AddrSpaceCast) => Some(Rewrite::of(outer).operands(&[source]).into()),
        _ => None,
    }
}

/// A cast of a cast, where no bit is lost between them.
pub(super) fn number_pair(outer: Like<'_>) -> Option<Folded> {
    use Opcode as O;
    let inner = outer.producer(outer.operands()[0])?;
    let (cx, source) = (inner.context(), *inner.operands().first()?);
    let (from, to) = (inner.operand_type(0), outer.result_type());
    let is_undone = match (inner.opcode(), outer.opcode()) {
        (O::Bitcast, O::Bitcast) | (O::ZExt | O::SExt, O::Trunc) | (O::FpExt, O::FpTrunc) => true,
        (O::Trunc, O::ZExt) => inner.flags().contains(Flags::NUW),
        (O::Trunc, O::SExt) => inner.flags().contains(Flags::NSW),
        _ => false,
    };
    if is_undone && from == to {
        return Some(source.into());
    }
    let bits = |ty: Type| cx.scalar_width(cx.scalar_type(ty));
    let (model, flags) = match (inner.opcode(), outer.opcode()) {
        (O::ZExt, O::ZExt | O::SExt) | (O::SExt, O::SExt) => (inner, inner.flags()),
        (O::ZExt | O::SExt, O::Trunc) if bits(from) < bits(to) => (inner, inner.flags()),
        (O::ZExt | O::SExt, O::Trunc) => (outer, Flags::empty()),
        (O::Trunc | O::FpExt | O::Bitcast, same) if same == inner.opcode() => (outer, inner.flags() & outer.flags()),
        _ => return None,
    };
    let flags = flags.difference(Flags::CONSTANT) | (outer.flags() & Flags::CONSTANT);
    Some(Rewrite::of(*outer).opcode(model.op.opcode()).operands(&[source]).flags(flags).into())
}

/// A `bitcast` of a constant, which may cut its bits into other lanes.
fn reinterpret(op: OpRef<'_>, layout: &DataLayout) -> Option<Folded> {
    let (cx, from, to) = (op.context(), op.operand_type(0), op.result_type());
    let lanes = lanes::of(op.body(), op.operands()[0])?;
    let (old_width, width) = (cx.scalar_width(cx.scalar_type(from))?, cx.scalar_width(cx.scalar_type(to))?);
    // The two doubles of this type are not in the order of an integer's halves.
    let is_double_double = |ty| cx.float_kind(cx.scalar_type(ty)) == Some(crate::ir::FloatKind::PpcF128);
    if is_double_double(from) || is_double_double(to) {
        return None;
    }
    if old_width == width {
        return lanes.into_literal(cx, to).map(Folded::from);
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
    let zero = Int::new(width, 0);
    let cut = |lane| Some(bits::changed(&zero, |bits| bits.field_from(&all, start(lane, width), width as usize)));
    Lanes((0..lane_count(cx, to)? as usize).map(cut).collect()).into_literal(cx, to).map(Folded::from)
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
    let (mut operands, mut numbers) = (SmallVec::<[_; 4]>::from_elem(gep.base(), 1), SmallVec::<[_; 4]>::new());
    for index in gep.indices() {
        let number = as_static(index);
        if let (None, GepIndex::Dynamic(value)) = (number, index) {
            operands.push(value);
        }
        numbers.push(number.unwrap_or(DYNAMIC_INDEX));
    }
    if matches!(*numbers, [] | [0]) && gep.operand_type(0) == gep.result_type() {
        return Some(gep.base().into());
    }
    (operands.len() < gep.operands().len()).then(|| {
        let attrs =
            cx.with_entry(gep.attrs(), key::RAW_CONSTANT_INDICES, Some(cx.dense_array_attr(Type::I32, numbers)));
        Rewrite::of(*gep).operands(&operands).attrs(attrs).into()
    })
}
