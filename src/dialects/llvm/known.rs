//! Reading the constants that take several ops.

use super::passes::gep_offset;
use super::{Gep, key};
use crate::analysis::known::member_type;
use crate::analysis::{self, Compose, Known, Literal};
use crate::ir::{Context, DataLayout, OpRef, Opcode, Type};

pub(super) const COMPOSE: Compose = Compose(compose);

fn compose(op: OpRef<'_>, layout: &DataLayout) -> Option<Known> {
    let operand = |op: OpRef<'_>| Known::of(op.body(), *op.operands().first()?, layout);
    if super::fold::is_marked(op) && op.opcode() != Opcode::Gep {
        return None;
    }
    match op.opcode() {
        Opcode::Global | Opcode::Alias => match op.attr(key::VALUE) {
            Some(value) => Known::of_literal(op.context(), Literal::Value(value), op.type_attr(key::GLOBAL_TYPE)?),
            None => operand(op.region_end(0)?),
        },
        Opcode::AddressOf => Some(Known::Address(op.symbol_attr(key::GLOBAL_NAME)?, 0)),
        Opcode::Gep => match operand(op)? {
            Known::Address(name, offset) => {
                Some(Known::Address(name, offset.checked_add(gep_offset(Gep::of(op)?, layout)?)?))
            }
            _ => None,
        },
        Opcode::InsertValue | Opcode::InsertElement => insertions(op, layout),
        _ => None,
    }
}

/// A chain of insertions may be as long as its array, so it is read with a loop.
fn insertions(last: OpRef<'_>, layout: &DataLayout) -> Option<Known> {
    let (body, cx) = (last.body(), last.context());
    let earlier = |op: &OpRef<'_>| body.defining_op(op.operands()[0]).filter(|it| it.opcode() == last.opcode());
    let chain: Vec<_> = std::iter::successors(Some(last), earlier).take(body.op_count()).collect();
    let mut whole = Known::of(body, chain.last()?.operands()[0], layout)?;
    for op in chain.into_iter().rev() {
        let lane = op.operands().get(2).map(|&index| analysis::scalar(body, index)?.to_i64());
        let position = match &lane {
            Some(lane) => std::slice::from_ref(lane.as_ref()?),
            None => op.numbers_attr(key::POSITION),
        };
        *member_mut(cx, &mut whole, last.result_type(), position)? = Known::of(body, op.operands()[1], layout)?;
    }
    Some(whole)
}

fn member_mut<'a>(cx: &Context, mut whole: &'a mut Known, mut ty: Type, position: &[i64]) -> Option<&'a mut Known> {
    for &at in position {
        *whole = Known::Members(std::mem::replace(whole, Known::Poison).into_members(cx, ty)?);
        let (Known::Members(members), Ok(at)) = (whole, usize::try_from(at)) else { return None };
        (whole, ty) = (members.get_mut(at)?, member_type(cx, ty, at)?);
    }
    Some(whole)
}
