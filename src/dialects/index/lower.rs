//! To arith.

use super::ops::{PRED, PREDICATE, counterpart};
use crate::convert::{Attempt, Old, Rewriter};
use crate::dialects::arith;
use crate::dialects::llvm::Sign;
use crate::ir::{NewOp, Opcode, Type};

pub(super) fn to_arith(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let new = counterpart(old.opcode).map(|opcode| old.renamed(opcode)).unwrap_or_else(|| {
        let predicate = r.cx.int_attr(Type::I64, PREDICATE.of(r.original(old), PRED));
        NewOp::new(Opcode::ArithCmpI).attrs(r.cx.dict_attr([(arith::key::PREDICATE, predicate)]))
    });
    let result = r.value(new.operands(&old.operands), old.result_types[0]);
    r.replace(old, &[result]);
    Ok(())
}

pub(super) fn size_of(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let bits = r.arith_int(Type::INDEX, r.width(r.config.index).into());
    r.replace(old, &[bits]);
    Ok(())
}

/// Unlike arith's casts, these take integers that have a sign.
pub(super) fn cast(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (input, ty) = (r.lowered(old.operands[0])?, r.config.lower_type(old.result_types[0])?);
    let result = r.resize(input, ty, if old.opcode == Opcode::IndexCastS { Sign::Signed } else { Sign::Unsigned });
    r.replace(old, &[result]);
    Ok(())
}
