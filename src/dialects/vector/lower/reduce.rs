//! Reducing one row to a scalar.

use super::REASSOCIATE;
use crate::convert::{Attempt, Old, Rewriter};
use crate::dialects::vector::combine::Combine;
use crate::ir::{Flags, FloatKind, NewOp, Opcode, Value};

pub(crate) fn reduction(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (mut combine, ty) = (Combine::of(r.original(old)).expect("the op is verified"), old.result_types[0]);
    let (row, mut initial) = (r.lowered(old.operands[0])?, old.operands.get(1).copied());
    let reduced = match r.cx.float_kind(ty) {
        // These go in order from the initial value, unless the flags allow another.
        Some(kind) if matches!(combine.across, Opcode::ReduceFAdd | Opcode::ReduceFMul) => {
            if r.config.is_on(REASSOCIATE) {
                combine.flags |= Flags::REASSOC;
            }
            let start = initial.take().unwrap_or_else(|| r.arith_identity(combine.pairwise, ty));
            let start = r.lowered(start)?;
            across_floats(r, combine, kind, &[start, row])?
        }
        Some(kind) => across_floats(r, combine, kind, &[row])?,
        None => across(r, combine, &[row]),
    };
    let reduced = r.disguised(reduced, ty);
    let result = initial.map_or(reduced, |initial| combine.apply(r, initial, reduced));
    r.replace(old, &[result]);
    Ok(())
}

fn across(r: &mut Rewriter<'_>, combine: Combine, operands: &[Value]) -> Value {
    let ty = r.cx.scalar_type(r.type_of(operands[0]));
    r.value(NewOp::new(combine.across).operands(operands).flags(combine.flags), ty)
}

fn across_floats(r: &mut Rewriter<'_>, combine: Combine, kind: FloatKind, operands: &[Value]) -> Attempt<Value> {
    let wide = r.widened(kind, operands)?;
    let reduced = across(r, combine, &wide);
    r.narrowed(kind, reduced)
}
