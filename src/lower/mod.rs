//! Lowering of the func, arith, cf, scf, memref and spirv dialects to the LLVM dialect, with MLIR's ABI.
//!
//! Each [`Step`] lowers one dialect and leaves `builtin.unrealized_conversion_cast` where a value changes its type, so
//! the steps run in any order and mix with `mlir-opt`'s passes. The last one removes the casts that cancel out.

mod arith;
mod arith_float;
mod casts;
mod cf;
mod descriptor;
mod float;
mod func;
mod hints;
mod linking;
mod memref;
mod names;
mod nesting;
mod passes;
mod rewriter;
mod runtime;
mod scf;
mod spirv;
mod stack;
mod step;
mod types;

use rayon::prelude::*;

pub(crate) use passes::PASSES;
use step::{Config, Step};

use crate::ir::{Body, Module, OpRef, Opcode};
use crate::{Diagnostic, Result, verify};

/// The result of lowering one op. Whoever knows the op gives the message its place.
type Attempt<T> = Result<T, Diagnostic>;

/// How to lower.
#[cfg(feature = "llvm")]
#[derive(Clone, Debug)]
pub(crate) struct Options {
    /// The width of `index`, unless the module states one.
    pub index_width: u32,
}

/// Whether the module has an op that export cannot translate as it is.
#[cfg(feature = "llvm")]
pub(crate) fn is_needed(module: &Module) -> bool {
    // Scanning the records in storage order is several times faster than a walk.
    let is_foreign = |body: &Body| {
        (0..body.op_count() as u32)
            .map(|id| body.op(crate::ir::Op(id)))
            .any(|op| !op.opcode().is_llvm() && op.block().is_some())
    };
    module.bodies.par_iter().any(|body| nesting::is_loose(body.root()) || is_foreign(body))
}

/// Lowers every op to the LLVM dialect, or names one that cannot be lowered.
#[cfg(feature = "llvm")]
pub(crate) fn to_llvm(module: &mut Module, options: &Options) -> Result<()> {
    lower_all(
        module,
        Config::new(module, step::stated_index_width(module.context(), module.attrs).unwrap_or(options.index_width)),
    )
}

fn lower_all(module: &mut Module, config: Config) -> Result<()> {
    refuse(module, Opcode::Foreign, hints::unknown_op)?;
    Step::run(&Step::ALL, &mut module.bodies, &config, &|_| true).map_err(|problems| module.error(problems))?;
    nesting::flatten(module).map_err(|problem| module.error([problem]))?;
    refuse(module, Opcode::UnrealizedCast, casts::leftover)?;
    // Attributes that meant nothing on a `func.func` are properties now, and nothing has checked them.
    verify(module).map(drop)
}

/// Fails if any body has an op of this kind, and names the first in each.
fn refuse(module: &Module, opcode: Opcode, explain: fn(OpRef<'_>) -> Diagnostic) -> Result<()> {
    let first = |body: &Body| body.walk().find(|op| op.opcode() == opcode).map(|op| explain(op).at(op));
    let problems: Vec<_> = module.bodies.par_iter().filter_map(first).collect();
    if problems.is_empty() { Ok(()) } else { Err(module.error(problems)) }
}
