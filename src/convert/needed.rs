//! Whether a module needs lowering. Every export asks, so the answer must come quickly.

use rayon::prelude::*;

use super::attributes::Finder;
use super::nesting;
use crate::ir::{Body, Module};
use crate::threads::{Lent, Spares};

/// Whether the module has an op or an attribute that export cannot translate as it is.
pub(crate) fn is_needed(module: &Module) -> bool {
    let finders = Spares::new();
    let needs_it = |finder: &mut Lent<'_, Finder>, body| is_needed_in(finder, body);
    Finder::default().has_any(module.context(), module.attrs)
        || module.bodies.par_iter().map_init(|| finders.lend(Finder::default), needs_it).any(|found| found)
}

/// The same for one body.
pub(crate) fn is_needed_in(finder: &mut Finder, body: &Body) -> bool {
    // Scanning the records in storage order is several times faster than a walk.
    let (cx, mut ops) = (body.context(), body.stored_ops());
    nesting::is_loose(body.root())
        || ops.any(|op| (!op.opcode().is_llvm() || finder.has_any(cx, op.attrs())) && op.block().is_some())
}
