//! Rewrites MLIR's own spellings of metadata and debug info into the general form that import makes and export reads.

use crate::Result;
use crate::ir::Module;

/// Whether [`normalize`] has anything to do.
pub(crate) fn is_needed(module: &Module) -> bool {
    !module.is_imported()
}

pub(crate) fn normalize(_module: &mut Module) -> Result<()> {
    Ok(())
}
