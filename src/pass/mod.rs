//! Transforming a module: the built-in passes, passes of your own, and pipelines of both.

mod canonicalize;
mod constants;
mod cse;
mod fold;
mod inline;
mod licm;
mod options;
mod pipeline;
pub(crate) mod regions;
pub(crate) mod registry;
mod sccp;
mod session;
mod simplify;
mod strip;
mod symbol_dce;
mod syntax;

pub(crate) use constants::Leaf;
pub use constants::{Constants, Materialize};
pub use fold::{Evaluate, Evaluator, Fold, Folded, Inputs, Rewrite};
pub use inline::{Inline, InlineRules, Splice, Wish};
pub use options::Options;
pub use pipeline::{Moment, Pipeline, Report, RunOptions, Timing};
pub use registry::{NamedPass, Passes};
pub use session::Session;
pub use simplify::{Simplifier, Simplify};
pub use strip::StripDebugInfo;

use crate::Result;
use crate::ir::Module;

/// A transformation or an analysis of a module.
///
/// A pass that looks at one function at a time hands that work to [`Session::for_each_function`], which runs it in
/// parallel.
///
/// ```
/// use rtranslate::ir::{Module, Type};
/// use rtranslate::pass::{Pass, Pipeline, RunOptions, Session};
/// use rtranslate::{Diagnostic, Result};
///
/// struct ForbidTraps;
///
/// impl Pass for ForbidTraps {
///     fn name(&self) -> &str {
///         "forbid-traps"
///     }
///
///     fn run(&self, module: &mut Module, session: &mut Session) -> Result<()> {
///         session.for_each_function(module, |body| match body.walk().find(|op| op.name() == "llvm.intr.trap") {
///             Some(trap) => Err(Diagnostic::error("traps are forbidden").at(trap).into()),
///             None => Ok(()),
///         })?;
///         Ok(())
///     }
/// }
///
/// let mut module = Module::new();
/// module.define_function("idle", module.context().func_type(Type::VOID, &[])).ret(None);
/// Pipeline::new().push(ForbidTraps).run(&mut module, &RunOptions::default())?;
/// # Ok::<(), rtranslate::Error>(())
/// ```
pub trait Pass: Send + Sync {
    /// The name that timings and messages use.
    fn name(&self) -> &str;

    /// Does the work. An error stops the pipeline, and may leave the module half changed.
    fn run(&self, module: &mut Module, session: &mut Session) -> Result<()>;
}
