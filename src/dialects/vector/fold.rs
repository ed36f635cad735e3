//! Folds that find a value which exists already.

use super::key;
use crate::ir::{OpRef, Opcode, Value};
use crate::pass::Fold;

pub(super) const FOLD: Fold = Fold(|op, _| same_value(op).map(Into::into));

fn same_value(op: OpRef<'_>) -> Option<Value> {
    let (&source, result) = (op.operands().first()?, op.result()?);
    let fits = |&value: &Value| op.body().value_type(value) == op.body().value_type(result);
    let inner = op.body().defining_op(source);
    let found = match op.opcode() {
        Opcode::VecShapeCast | Opcode::VecBitcast => {
            let undone = inner.filter(|inner| inner.opcode() == op.opcode()).map(|inner| inner.operands()[0]);
            undone.filter(fits).unwrap_or(source)
        }
        Opcode::VecBroadcast | Opcode::VecExtractSlice | Opcode::VecInsertSlice => source,
        Opcode::VecTranspose if op.numbers_attr(key::PERMUTATION).is_sorted() => source,
        Opcode::VecExtract => extracted(op, inner?)?,
        _ => return None,
    };
    Some(found).filter(fits)
}

/// What was put at the place that `extract` reads.
fn extracted(extract: OpRef<'_>, source: OpRef<'_>) -> Option<Value> {
    let place = |op: OpRef<'_>| (op.numbers_attr(key::STATIC_POSITION).to_vec(), op.group("dynamic_position").to_vec());
    match source.opcode() {
        Opcode::VecBroadcast => Some(source.operands()[0]),
        Opcode::VecInsert if place(source) == place(extract) => Some(source.operands()[0]),
        _ => None,
    }
}
