//! Members of structs and arrays, and lanes of vectors.

use super::lanes::{self, lane_count};
use super::{integer, is_poison, producer};
use crate::analysis::bits::Sign;
use crate::analysis::{Lanes, Literal, literal, scalar};
use crate::dialects::llvm::key;
use crate::ir::{Attr, AttrData, Context, Int, OpRef, Opcode, Type, TypeData};
use crate::pass::{Folded, Rewrite};

/// How many insertions a search passes before it gives up, so that long chains stay linear.
const MAX_STEPS: usize = 1024;

pub(super) fn extract_value(op: OpRef<'_>) -> Option<Folded> {
    let (body, cx) = (op.body(), op.context());
    let (mut aggregate, mut position) = (op.operands()[0], op.numbers_attr(key::POSITION).to_vec());
    let mut steps = 0..MAX_STEPS;
    for _ in steps.by_ref() {
        if position.is_empty() {
            return Some(aggregate.into());
        }
        let Some(source) = producer(body, aggregate) else { break };
        let other = source.numbers_attr(key::POSITION);
        match source.opcode() {
            Opcode::ExtractValue => {
                position.splice(..0, other.iter().copied());
                aggregate = source.operands()[0];
            }
            Opcode::InsertValue if position.starts_with(other) => {
                position.drain(..other.len());
                aggregate = source.operands()[1];
            }
            Opcode::InsertValue if !other.starts_with(&position) => aggregate = source.operands()[0],
            _ => match member(source, &position, op.result_type()) {
                Some(literal) => return Some(literal.into()),
                None => break,
            },
        }
    }
    // A search that gave up changes nothing, or the next would go on from where it stopped.
    (steps.next().is_some() && aggregate != op.operands()[0]).then(|| {
        let attrs = cx.with_entry(op.attrs(), key::POSITION, Some(cx.dense_array_attr(Type::I64, position)));
        Rewrite::of(op).operands(&[aggregate]).attrs(attrs).into()
    })
}

/// The member, of type `ty`, of an aggregate that is known to be constant.
fn member(source: OpRef<'_>, position: &[i64], ty: Type) -> Option<Literal> {
    let cx = source.context();
    let (opcode, sign) = match source.opcode() {
        Opcode::Poison | Opcode::Undef => return Literal::of(source.body(), source.result()?),
        Opcode::Zero if !matches!(cx.type_data(ty), TypeData::Target { .. }) => return Some(Literal::zero(cx, ty)),
        Opcode::Constant => return constant_member(cx, source.attr(key::VALUE)?, source.result_type(), position),
        Opcode::SAddOverflow => (Opcode::Add, Sign::Signed),
        Opcode::UAddOverflow => (Opcode::Add, Sign::Unsigned),
        Opcode::SSubOverflow => (Opcode::Sub, Sign::Signed),
        Opcode::USubOverflow => (Opcode::Sub, Sign::Unsigned),
        Opcode::SMulOverflow => (Opcode::Mul, Sign::Signed),
        Opcode::UMulOverflow => (Opcode::Mul, Sign::Unsigned),
        _ => return None,
    };
    let [lhs, rhs] = [0, 1].map(|at| lanes::of(source.body(), source.operands()[at]));
    let (lhs, rhs) = (lhs?, rhs?);
    let lane = |at| {
        let (lhs, rhs) = (lhs.get(at).as_ref()?, rhs.get(at).as_ref()?);
        match position {
            [0] => integer::plain(opcode, lhs, rhs),
            _ => Some(Int::new(1, integer::overflows(opcode, lhs, rhs, sign).into())),
        }
    };
    Lanes((0..lhs.0.len().max(rhs.0.len())).map(lane).collect()).into_literal(cx, ty)
}

fn constant_member(cx: &Context, mut value: Attr, mut ty: Type, position: &[i64]) -> Option<Literal> {
    // The index among the scalars of `value`, once that is a flat list of them.
    let mut flat = 0u64;
    for &at in position {
        match (cx.attr_data(value), cx.type_data(ty)) {
            (AttrData::Array(items), _) => value = *items.get(at as usize)?,
            (_, &TypeData::Array { len, .. }) => flat = flat.checked_mul(len)?.checked_add(at as u64)?,
            _ => return None,
        }
        ty = cx.member_type(ty, at)?;
    }
    let count = lane_count(cx, ty)? as usize;
    let element = cx.scalar_type(ty);
    let width = cx.scalar_width(element).filter(|&width| width > 0)?;
    let size = width.div_ceil(8) as usize;
    let bytes = match cx.attr_data(value) {
        AttrData::Dense(own, bytes) if cx.scalar_type(*own) == element && bytes.len() == size => {
            return Some(Literal::number(cx, ty, Int::from_bytes(width, bytes)));
        }
        AttrData::Dense(own, bytes) if cx.scalar_type(*own) == element => bytes,
        AttrData::String(text) if ty == Type::I8 => cx.bytes(*text),
        _ => return Some(Literal::number(cx, ty, literal::number(cx, value, ty)?)),
    };
    let bytes = bytes.chunks(size.checked_mul(count).filter(|&size| size > 0)?).nth(flat as usize)?;
    Lanes(bytes.chunks(size).map(|lane| Some(Int::from_bytes(width, lane))).collect()).into_literal(cx, ty)
}

/// Putting back what was taken out.
pub(super) fn insert_value(op: OpRef<'_>) -> Option<Folded> {
    let &[aggregate, member] = op.operands() else { return None };
    let source = producer(op.body(), member).filter(|source| source.opcode() == Opcode::ExtractValue)?;
    (source.operands() == [aggregate] && source.attr(key::POSITION) == op.attr(key::POSITION)).then(|| aggregate.into())
}

pub(super) fn extract_element(op: OpRef<'_>) -> Option<Folded> {
    let (body, &[mut vector, index]) = (op.body(), op.operands()) else { return None };
    let number = scalar(body, index).map(|number| number.to_u64().unwrap_or(u64::MAX));
    let is_past_the_end = number.zip(lane_count(op.context(), op.operand_type(0))).is_some_and(|(at, len)| at >= len);
    if is_past_the_end || is_poison(body, vector) || is_poison(body, index) {
        return Some(Literal::Poison.into());
    }
    for _ in 0..MAX_STEPS {
        let source = producer(body, vector)?;
        let (Opcode::InsertElement, &[rest, lane, other]) = (source.opcode(), source.operands()) else { break };
        if other == index || scalar(body, other)?.to_u64()? == number? {
            return Some(lane.into());
        }
        vector = rest;
    }
    let lanes = lanes::of(body, vector)?;
    let lane = lanes.get(if lanes.0.len() == 1 { 0 } else { number? as usize }).clone();
    Lanes([lane].into()).into_literal(op.context(), op.result_type()).map(Folded::from)
}

pub(super) fn insert_element(op: OpRef<'_>) -> Option<Folded> {
    lanes::of(op.body(), op.result()?)?.into_literal(op.context(), op.result_type()).map(Folded::from)
}

pub(super) fn shuffle(op: OpRef<'_>) -> Option<Folded> {
    let (body, cx, mask) = (op.body(), op.context(), op.numbers_attr(key::MASK));
    let count = lane_count(cx, op.operand_type(0))? as usize;
    let copies = |side: &usize| (side * count..).zip(mask).all(|(lane, &chosen)| chosen == lane as i64);
    if let Some(side) = (0..2).find(copies).filter(|_| mask.len() == count) {
        return Some(op.operands()[side].into());
    }
    let sides = [0, 1].map(|side| lanes::of(body, op.operands()[side]));
    let pick = |&chosen: &i64| match usize::try_from(chosen) {
        Ok(chosen) => Some(sides.get(chosen.checked_div(count)?)?.as_ref()?.get(chosen % count).clone()),
        Err(_) => Some(None),
    };
    Lanes(mask.iter().map(pick).collect::<Option<_>>()?).into_literal(cx, op.result_type()).map(Folded::from)
}

pub(super) fn reduction(op: OpRef<'_>) -> Option<Folded> {
    let opcode = match op.opcode() {
        Opcode::ReduceAdd => Opcode::Add,
        Opcode::ReduceMul => Opcode::Mul,
        Opcode::ReduceAnd => Opcode::And,
        Opcode::ReduceOr => Opcode::Or,
        Opcode::ReduceXor => Opcode::Xor,
        Opcode::ReduceSMax => Opcode::SMax,
        Opcode::ReduceSMin => Opcode::SMin,
        Opcode::ReduceUMax => Opcode::UMax,
        Opcode::ReduceUMin => Opcode::UMin,
        _ => return None,
    };
    let lanes = lanes::of(op.body(), op.operands()[0])?;
    let count = lane_count(op.context(), op.operand_type(0)).filter(|&count| count <= MAX_STEPS as u64)?;
    let all = (0..count as usize).map(|at| lanes.get(at).clone());
    let result = all.reduce(|lhs, rhs| integer::plain(opcode, &lhs?, &rhs?))?;
    Lanes([result].into()).into_literal(op.context(), op.result_type()).map(Folded::from)
}
