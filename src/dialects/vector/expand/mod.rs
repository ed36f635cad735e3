//! From the larger ops to simpler ones of this dialect, arith and scf.

mod build;
pub(super) mod nest;
pub(super) mod print;
pub(super) mod scan;
pub(super) mod transfers;

use super::combine::Combine;
use crate::convert::{Attempt, Old, Rewriter};
use crate::ir::{Flags, OpRef, Opcode, Value};

/// The op in a `vector.mask`, unless that only yields.
pub(super) fn masked_op(mask: OpRef<'_>) -> Option<OpRef<'_>> {
    mask.body().ops(mask.blocks().next()?).next().filter(|op| op.opcode() != Opcode::VecYield)
}

pub(super) fn mask(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (op, mask) = (r.original(old), old.operands[0]);
    let (inner, block) = (masked_op(op).map(Old::of), op.blocks().next().expect("the op is verified"));
    let end = r.inline_ops(block, &[]);
    if let Some(inner) = inner {
        apply_mask(&mut r.before(inner.id), &inner, mask)?;
    }
    let mut results = r.read().op(end).operands().to_vec();
    if let Some(&passthru) = old.operands.get(1) {
        results[0] = r.arith_select(mask, results[0], passthru);
    }
    r.replace(old, &results);
    Ok(())
}

fn apply_mask(r: &mut Rewriter<'_>, old: &Old, mask: Value) -> Attempt<()> {
    let mut operands = old.operands.clone();
    match old.opcode {
        Opcode::VecTransferRead | Opcode::VecTransferWrite => return transfers::split(r, old, Some(mask)),
        Opcode::VecGather => {
            let own = &mut operands[r.original(old).operand_range("mask").start];
            *own = r.op(Opcode::ArithAndI, *own, mask);
        }
        Opcode::VecReduction => {
            let combine = Combine::of(r.original(old)).expect("the op is verified");
            operands[0] = combine.masked(r, mask, operands[0]);
            // The lanes that are off may now be infinite or NaN.
            r.body().set_flags(old.id, old.flags - Flags::NNAN - Flags::NINF);
        }
        _ => return nest::unroll(r, old, Some(mask)),
    }
    r.body().set_operands(old.id, &operands);
    Ok(())
}
