//! The engine that lowers ops of any dialect to the LLVM dialect, with MLIR's ABI.
//!
//! An op's definition carries a [`Lower`] hook, which replaces the op through a [`Rewriter`]. The driver applies the
//! hooks until only ops that LLVM has are left, so a hook may emit ops that need lowering in their turn. Where a value
//! changes its type, a `builtin.unrealized_conversion_cast` joins the two forms, and the casts cancel out in the end.
//! That is why passes that lower one dialect run in any order, and mix with those of `mlir-opt`.
//!
//! Each top-level op is lowered on its own, in parallel. What it needs to know of the others is in its [`Scope`], and
//! the symbols that it adds are merged in the module's order, so the result is the same for any number of threads.

mod attributes;
mod casts;
mod config;
mod driver;
pub(crate) mod hints;
mod hooks;
mod linking;
mod names;
#[cfg(feature = "llvm")]
mod needed;
mod nesting;
mod pass;
mod regions;
mod rewriter;
mod scope;
mod symbols;

pub use config::Config;
pub use hints::show;
pub use hooks::{
    AddressSpace, Attached, Configure, Linkage, Lower, LowerAttr, LowerModuleAttr, LowerType, Place, Prepare, Stage,
    Survey, Translated,
};
pub use linking::Claim;
#[cfg(feature = "llvm")]
pub(crate) use needed::is_needed;
pub use pass::{Conversion, INDEX_WIDTH, ROLLBACK};
pub use rewriter::{Old, Rewriter, Types, Values, constant_attr, constant_int};
pub use scope::{Scope, Symbol};
#[cfg(feature = "llvm")]
pub(crate) use {attributes::Finder, needed::is_needed_in};

use driver::Plan;
use rayon::prelude::*;

use crate::ir::{Body, Module, OpRef, Opcode};
use crate::{Diagnostic, Result, verify};

/// The outcome of lowering one op. The driver gives an error the op's place, unless it has one.
pub type Attempt<T> = Result<T, Diagnostic>;

/// Lowers a module until export can translate it, or names what cannot be lowered.
#[cfg(feature = "llvm")]
pub(crate) fn to_llvm(module: &mut Module, index_width: Option<u32>) -> Result<()> {
    let config = Config::new(module, None, index_width);
    lower_all(module, &config, Stage::Export)
}

/// Applies every hook up to the stage `last`, and puts all symbols in one scope.
fn lower_all(module: &mut Module, config: &Config, last: Stage) -> Result<()> {
    refuse(module, |op| op.opcode() == Opcode::Foreign, hints::unknown_op)?;
    Plan::everything(Stage::Convert).run(module, config, &|_| true)?;
    let has_target_ops = module.bodies.par_iter().any(|body| body.walk().any(|op| is_for_export(op.opcode())));
    if last == Stage::Export && has_target_ops {
        Plan::everything(Stage::Export).run(module, config, &|_| true)?;
    }
    nesting::flatten(module).map_err(|problem| module.error([problem]))?;
    if last == Stage::Export {
        attributes::translate(module, config)?;
        module.bodies.par_iter_mut().for_each(casts::keep_idle);
    }
    if last == Stage::Export || !has_target_ops {
        let is_cast = |op: OpRef<'_>| op.opcode() == Opcode::UnrealizedCast;
        refuse(module, |op| !op.opcode().is_llvm() && !is_cast(op), hints::unknown_op)?;
        refuse(module, is_cast, casts::leftover)?;
    }
    // Attributes that meant nothing on a higher op may be properties now, and nothing has checked them.
    verify(module).map(drop)
}

fn is_for_export(opcode: Opcode) -> bool {
    !opcode.is_llvm() && opcode.hook::<Lower>().is_some_and(|hook| hook.0 == Stage::Export)
}

/// Fails if any body has such an op, and names the first in each.
fn refuse(
    module: &Module,
    is_refused: impl Fn(OpRef<'_>) -> bool + Sync,
    explain: fn(OpRef<'_>) -> Diagnostic,
) -> Result<()> {
    let first = |body: &Body| body.walk().find(|&op| is_refused(op)).map(|op| explain(op).at(op));
    let problems: Vec<_> = module.bodies.par_iter().filter_map(first).collect();
    if problems.is_empty() { Ok(()) } else { Err(module.error(hints::one_for_each_remedy(problems))) }
}
