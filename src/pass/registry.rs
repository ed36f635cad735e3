//! The passes that pipelines can name. Each is also a flag of the command line.

use super::{Options, Pass, canonicalize, cse, inline, licm, sccp, strip, symbol_dce};
use crate::ir::def::Registry;
use crate::{Diagnostic, Result};

type Build = fn(&mut Options<'_>) -> Result<Box<dyn Pass>>;

/// A pass that the text of a pipeline can name.
#[derive(Clone, Copy, Debug)]
pub struct NamedPass {
    pub(crate) name: &'static str,
    pub(crate) help: &'static str,
    pub(super) is_nestable: bool,
    build: Build,
}

impl NamedPass {
    /// A pass over a whole module. `help` is one line, and `build` makes the pass from its options.
    pub const fn new(name: &'static str, help: &'static str, build: Build) -> Self {
        Self { name, help, is_nestable: false, build }
    }

    /// Lets it also stand under an op such as `llvm.func`. It must then change only the bodies that its
    /// [`Session`](super::Session) hands it.
    pub const fn nestable(self) -> Self {
        Self { is_nestable: true, ..self }
    }

    pub(super) fn create(&self, options: &str, registry: &Registry) -> Result<Box<dyn Pass>> {
        let mut options = Options::parse(self.name, options, registry);
        let pass = (self.build)(&mut options)?;
        options.finish().map(|()| pass)
    }
}

/// The hook by which a dialect registers its passes. A dialect with no ops serves for passes that belong to none.
#[derive(Clone, Copy, Debug)]
pub struct Passes(pub &'static [NamedPass]);

/// Those that work on every dialect.
const GENERAL: &[NamedPass] = &[
    NamedPass::new("canonicalize", "Fold constants and branches, and remove dead code", canonicalize::build).nestable(),
    NamedPass::new("cse", "Replace each op by an equal one that dominates it", cse::build).nestable(),
    NamedPass::new("inline", "Put the code of small functions in place of their calls", inline::build),
    NamedPass::new("loop-invariant-code-motion", "Move what never changes out of its loop", licm::build).nestable(),
    NamedPass::new("sccp", "Find the values that are constant on every path that can run", sccp::build).nestable(),
    NamedPass::new("strip-debuginfo", "Remove all locations and debug info", strip::build),
    NamedPass::new("symbol-dce", "Remove the functions and globals that nothing can use", symbol_dce::build),
];

pub(crate) fn all(registry: &Registry) -> impl Iterator<Item = &'static NamedPass> {
    let of_dialects = registry.dialects().filter_map(|dialect| dialect.hook::<Passes>()).flat_map(|passes| passes.0);
    GENERAL.iter().chain(of_dialects)
}

pub(super) fn find(registry: &Registry, name: &str) -> Result<&'static NamedPass> {
    all(registry).find(|pass| pass.name == name).ok_or_else(|| {
        let names: Vec<_> = all(registry).map(|pass| pass.name).collect();
        let known = Diagnostic::note(format!("the passes are {}", names.join(", ")));
        Diagnostic::error(format!("unknown pass '{name}'")).with_note(known).into()
    })
}
