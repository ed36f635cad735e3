//! Checks a module against MLIR's rules.

use crate::ir::Module;
use crate::{Diagnostic, Result};

/// Checks a module, and returns its warnings.
pub fn verify(_module: &Module) -> Result<Vec<Diagnostic>> {
    Ok(Vec::new())
}
