//! Whether a module needs lowering. Every export asks, so the answer must come quickly.

#[cfg(feature = "llvm")]
use rayon::prelude::*;

#[cfg(feature = "llvm")]
use super::{attributes::Finder, nesting};
use crate::ir::Opcode;
#[cfg(feature = "llvm")]
use crate::ir::{Body, Module};

/// Whether export translates the op as it is.
#[inline]
pub(super) fn is_legal(opcode: Opcode) -> bool {
    opcode.is_llvm()
}

/// Whether the module has an op or an attribute that export cannot translate as it is.
#[cfg(feature = "llvm")]
pub(crate) fn is_needed(module: &Module) -> bool {
    let cx = module.context();
    // Scanning the records in storage order is several times faster than a walk.
    let needs_it = |finder: &mut Finder, body: &Body| {
        let mut ops = body.stored_ops();
        nesting::is_loose(body.root())
            || ops.any(|op| (!is_legal(op.opcode()) || finder.has_any(cx, op.attrs())) && op.block().is_some())
    };
    Finder::new().has_any(cx, module.attrs)
        || module.bodies.par_iter().map_init(Finder::new, needs_it).any(|found| found)
}
