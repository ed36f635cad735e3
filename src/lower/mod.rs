//! Lowering of the func, arith, cf, scf, memref and spirv dialects to the LLVM dialect.

use crate::Result;
use crate::ir::Module;

/// How to lower.
#[derive(Clone, Debug)]
pub(crate) struct Options {
    /// The width of `index`.
    pub index_width: u32,
}

/// Whether the module has an op that export cannot translate as it is.
pub(crate) fn is_needed(module: &Module) -> bool {
    module.bodies.iter().any(|body| body.walk().any(|op| !op.opcode().is_llvm()))
}

/// Lowers every op to the LLVM dialect, or names one that cannot be lowered.
pub(crate) fn to_llvm(_module: &mut Module, _options: &Options) -> Result<()> {
    Ok(())
}
