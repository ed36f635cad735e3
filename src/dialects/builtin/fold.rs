//! Folds.

use crate::ir::{Op, OpRef, Opcode, Value};
use crate::pass::{Simplifier, Simplify};

pub(super) const CAST: Simplify = Simplify(cancel);

/// A cast that changes no type goes, as does one that undoes another.
fn cancel(code: &mut Simplifier<'_>, op: Op) -> bool {
    let cast = code.op(op);
    let inner = cast.operands().first().and_then(|&first| code.defining_op(first));
    let inner = inner.filter(|inner| inner.opcode() == Opcode::UnrealizedCast && inner.results() == cast.operands());
    let types = |values: &[Value]| values.iter().map(|&value| code.value_type(value)).collect::<Vec<_>>();
    let fits = |values: &&[Value]| types(values) == types(cast.results());
    let Some(values) = [cast].into_iter().chain(inner).map(OpRef::operands).find(fits).map(<[_]>::to_vec) else {
        return false;
    };
    code.replace_op(op, &values);
    true
}
