//! Putting complex numbers together and taking them apart, in the LLVM dialect.

use crate::convert::{Attempt, Old, Rewriter, Values};
use crate::ir::{NewOp, Opcode, Type, TypeData, Value, key};

fn replace_by_pair(r: &mut Rewriter<'_>, old: &Old, parts: &[Value]) -> Attempt<()> {
    let ty = r.config.lower_type(old.result_types[0])?;
    let pair = r.aggregate(ty, [([0], parts[0]), ([1], parts[1])]);
    r.replace(old, &[pair]);
    Ok(())
}

pub(super) fn create(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let parts = r.all_lowered(&old.operands)?;
    replace_by_pair(r, old, &parts)
}

pub(super) fn constant(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (ty, mut parts) = (r.config.lower_type(r.cx.element_type(old.result_types[0]))?, Values::new());
    for part in r.original(old).items_attr(key::VALUE).to_vec() {
        let value = r.config.lower_constant(part)?;
        parts.push(r.constant(ty, value));
    }
    replace_by_pair(r, old, &parts)
}

pub(super) fn part(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let pair = r.lowered(old.operands[0])?;
    let part = r.member(pair, &[(old.opcode == Opcode::ComplexIm).into()]);
    r.replace(old, &[part]);
    Ok(())
}

/// By way of a vector, whose lanes lie as the two parts do in memory.
pub(super) fn bitcast(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (operand, to) = (r.lowered(old.operands[0])?, r.config.lower_type(old.result_types[0])?);
    if let TypeData::Complex(part) = *r.cx.type_data(old.operand_types[0]) {
        let mut result = operand;
        if r.type_of(operand) != to {
            let lanes = r.cx.vector_type(2, r.config.lower_type(part)?);
            result = r.poison(lanes);
            for at in 0..2 {
                let operands = [result, r.member(operand, &[at]), r.splat(Type::I32, at)];
                result = r.value(NewOp::new(Opcode::InsertElement).operands(&operands), lanes);
            }
            result = r.cast(Opcode::Bitcast, result, to);
        }
        r.replace(old, &[result]);
        return Ok(());
    }
    let Some(part) = r.cx.member_type(to, 0) else {
        r.replace(old, &[operand]);
        return Ok(());
    };
    let lanes = r.cx.vector_type(2, part);
    let lanes = r.cast(Opcode::Bitcast, operand, lanes);
    let parts = [0, 1].map(|at| {
        let place = r.splat(Type::I32, at);
        r.value(NewOp::new(Opcode::ExtractElement).operands(&[lanes, place]), part)
    });
    replace_by_pair(r, old, &parts)
}
