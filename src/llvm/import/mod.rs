//! From LLVM's objects to the dialect.

use crate::ir::Module;
use crate::{Diagnostic, Result};

/// Has LLVM verify a module, then translates it into the dialect.
pub fn import(source: &inkwell::module::Module<'_>) -> Result<Module> {
    import_unverified(source)
}

/// The same for a module that the caller verifies. An invalid one may crash it.
pub(crate) fn import_unverified(_source: &inkwell::module::Module<'_>) -> Result<Module> {
    Err(Diagnostic::error("LLVM IR cannot be imported yet").into())
}
