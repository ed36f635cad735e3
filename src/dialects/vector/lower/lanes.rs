//! The ops that are one of LLVM's on each row.

use smallvec::smallvec;

use super::rows::{get_part, set_part};
use crate::convert::{Attempt, Old, Rewriter, Values};
use crate::dialects::vector::key;
use crate::ir::{NewOp, Opcode, Type, Value};

fn in_each_row(
    r: &mut Rewriter<'_>,
    old: &Old,
    mut work: impl FnMut(&mut Rewriter<'_>, &[Value], Type) -> Values,
) -> Attempt<()> {
    let (operands, types) = (r.all_lowered(&old.operands)?, r.lowered_types(&old.result_types)?);
    let results = r.each_row(&operands, &types, &mut |r, operands, types| Ok(work(r, operands, types[0])))?;
    r.replace(old, &results);
    Ok(())
}

fn as_op(r: &mut Rewriter<'_>, old: &Old, opcode: Opcode) -> Attempt<()> {
    in_each_row(r, old, |r, operands, ty| smallvec![r.value(NewOp::new(opcode).operands(operands), ty)])
}

pub(crate) fn intrinsic(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    as_op(r, old, if old.opcode == Opcode::VecScale { Opcode::VScale } else { Opcode::StepVector })
}

pub(crate) fn bitcast(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    as_op(r, old, Opcode::Bitcast)
}

pub(crate) fn interleave(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    as_op(r, old, Opcode::Interleave2)
}

pub(crate) fn deinterleave(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    in_each_row(r, old, |r, operands, half| {
        let halves = r.cx.struct_type(&[half, half]);
        let pair = r.cast(Opcode::Deinterleave2, operands[0], halves);
        smallvec![r.member(pair, &[0]), r.member(pair, &[1])]
    })
}

pub(crate) fn fma(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let kind = r.cx.float_kind(r.cx.scalar_type(old.result_types[0])).expect("the op is verified");
    if r.working_format(kind) == kind {
        return as_op(r, old, Opcode::FMulAdd);
    }
    r.rename(old, Opcode::MathFma, old.attrs);
    Ok(())
}

pub(crate) fn scalable_part(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let start = r.original(old).int_attr(key::POS).unwrap_or(0);
    in_each_row(r, old, |r, operands, ty| match *operands {
        [part, row] => smallvec![set_part(r, row, start, part)],
        _ => smallvec![get_part(r, operands[0], start, ty)],
    })
}
