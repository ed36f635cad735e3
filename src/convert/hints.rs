//! What to tell a user whose text has an op or a type that we do not lower.

use rustc_hash::FxHashSet;

use crate::Diagnostic;
use crate::ir::{Context, OpRef, Type, TypeData};
use crate::text::flags_that_remove;

pub(crate) fn removed_by(flags: &str) -> Diagnostic {
    Diagnostic::note(format!("lower it first, with `mlir-opt {flags}`"))
}

/// `error`, with the flags of `mlir-opt` that remove what has this name.
fn with_advice(error: Diagnostic, name: &str) -> Diagnostic {
    match flags_that_remove(name) {
        Some(flags) => error.with_note(removed_by(flags)),
        None => error,
    }
}

pub(super) fn unknown_op(op: OpRef<'_>) -> Diagnostic {
    with_advice(Diagnostic::error(format!("cannot lower '{}' to LLVM", op.name())), op.name())
}

pub(super) fn unknown_type(cx: &Context, ty: Type) -> Diagnostic {
    let error = Diagnostic::error(format!("cannot lower the type {} to LLVM", show(cx, ty)));
    match cx.type_data(ty) {
        TypeData::Tensor { .. } => with_advice(error, "tensor."),
        _ => error,
    }
}

/// Leaves out each problem that has the same advice as an earlier one, since one command solves them all.
pub(super) fn one_for_each_remedy(problems: Vec<Diagnostic>) -> Vec<Diagnostic> {
    let (mut kept, mut remedies) = (Vec::new(), FxHashSet::default());
    for problem in problems {
        if problem.notes.first().is_none_or(|note| remedies.insert(note.message.clone())) {
            kept.push(problem);
        }
    }
    kept
}

/// A type as messages quote it.
pub fn show(cx: &Context, ty: Type) -> String {
    format!("'{}'", cx.type_text(ty))
}
