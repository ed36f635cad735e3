//! Whether a module needs lowering. Every export asks, so the answer must come quickly.

use rayon::prelude::*;

use super::attributes::Finder;
use super::nesting;
use crate::ir::{Body, Module};

/// Whether the module has an op or an attribute that export cannot translate as it is.
pub(crate) fn is_needed(module: &Module) -> bool {
    let cx = module.context();
    // Scanning the records in storage order is several times faster than a walk.
    let needs_it = |finder: &mut Finder, body: &Body| {
        let mut ops = body.stored_ops();
        nesting::is_loose(body.root())
            || ops.any(|op| (!op.opcode().is_llvm() || finder.has_any(cx, op.attrs())) && op.block().is_some())
    };
    Finder::new().has_any(cx, module.attrs)
        || module.bodies.par_iter().map_init(Finder::new, needs_it).any(|found| found)
}
