//! The rules that the table cannot state.

use super::key;
use super::ops::{Gpu, Launch};
use crate::ir::OpRef;
use crate::ir::def::{Class, Traits};
use crate::verify::{Check, Verifier, ensure, fail, noting, op_error, single_block};

pub(super) fn module(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    let is_empty = op.has_attr(key::TARGETS) && op.items_attr(key::TARGETS).is_empty();
    ensure!(!is_empty, op, "needs at least one target, if it has a list of them");
    single_block(op)
}

pub(super) fn binary(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    ensure!(!op.items_attr(key::OBJECTS).is_empty(), op, "needs at least one object");
    Ok(())
}

pub(super) fn launch<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let (cx, Some(launch)) = (verifier.context(), Launch::of(op)) else { return Ok(()) };
    ensure!(launch.sizes().len() % 3 == 0, op, "needs all three sizes of a cluster, or none");
    let Some([outer, inner]) = launch.path() else { fail!(op, "must name its kernel as @module::@kernel") };
    match verifier.symbol(outer).map(OpRef::opcode) {
        Some(Gpu::Binary) => return Ok(()),
        Some(Gpu::Module) => {}
        Some(_) => fail!(op, "kernel container '{}' is neither a gpu.module nor a gpu.binary", cx.text(outer)),
        None => fail!(op, "kernel container '{}' is undefined", cx.text(outer)),
    }
    let kernel = op.attr(key::KERNEL).and_then(|path| verifier.resolve(path));
    let Some(kernel) = kernel else { fail!(op, "kernel function '{}' is undefined", cx.text(inner)) };
    if !kernel.is(Traits::FUNCTION) || !kernel.has_attr(key::GPU_KERNEL) {
        let error = op_error(op, "must launch a function that has the 'gpu.kernel' attribute");
        return Err(noting("see the kernel's definition here", kernel)(error));
    }
    let (taken, passed) =
        (kernel.blocks().next().map(|entry| kernel.body().block_args(entry).len()), launch.arguments().len());
    // Lowering a function expands its memrefs, and a launch of it may not be lowered yet.
    let is_lowered = op.types_of(launch.arguments()).all(|ty| verifier.is(ty, Class::Llvm));
    if let Some(taken) = taken.filter(|&taken| is_lowered && taken != passed) {
        fail!(op, "got {passed} kernel operands but expected {taken}");
    }
    Ok(())
}
