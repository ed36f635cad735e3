//! From the dialect to LLVM's objects.

use std::borrow::Cow;

use inkwell::context::Context;

use crate::ir::Module;
use crate::{Diagnostic, Result};

/// How to export.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ExportOptions {
    /// Name values and blocks as the dialect does, even if the module was not imported.
    pub keep_names: bool,
    /// The width of `index`. By default the module's data layout decides, or else it is 64.
    pub index_width: Option<u32>,
}

/// What export makes.
#[derive(Debug)]
#[non_exhaustive]
pub struct Exported<'ctx> {
    /// LLVM's module.
    pub module: inkwell::module::Module<'ctx>,
    /// What the user should know about it.
    pub warnings: Vec<Diagnostic>,
}

/// Verifies a module, lowers its other dialects, builds it in `context` and has LLVM verify the result.
pub fn export<'ctx>(module: &Module, context: &'ctx Context, options: &ExportOptions) -> Result<Exported<'ctx>> {
    export_unverified(Cow::Borrowed(module), context, options)
}

/// The same for a module that has passed our verifier, and a caller that runs LLVM's.
pub(crate) fn export_unverified<'ctx>(
    _module: Cow<'_, Module>,
    _context: &'ctx Context,
    _options: &ExportOptions,
) -> Result<Exported<'ctx>> {
    Err(Diagnostic::error("the dialect cannot be exported yet").into())
}
