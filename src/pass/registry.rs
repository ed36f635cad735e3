//! The built-in passes. Each row is a name in pipelines and a flag of the command line.

use super::{Options, Pass, canonicalize, cse, mem2reg, sroa};
use crate::{Diagnostic, Result};

/// Where a pass may stand in a pipeline's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Nesting {
    ModuleOnly,
    /// Also under an op such as `llvm.func`. The pass then changes only the bodies that its session selects.
    Anywhere,
}

type Build = fn(&mut Options<'_>) -> Result<Box<dyn Pass>>;

pub(crate) struct Entry {
    pub name: &'static str,
    /// One line for `--help`.
    pub help: &'static str,
    pub nesting: Nesting,
    pub build: Build,
}

const fn anywhere(name: &'static str, help: &'static str, build: Build) -> Entry {
    Entry { name, help, nesting: Nesting::Anywhere, build }
}

const CLEAN_UP: &[Entry] = &[
    anywhere("canonicalize", "Fold constants and branches, and remove dead code", canonicalize::build),
    anywhere("cse", "Replace each op by an equal one that dominates it", cse::build),
    anywhere("mem2reg", "Keep the contents of stack slots in SSA values", mem2reg::build),
    anywhere("sroa", "Split stack slots of structs and arrays into their parts", sroa::build),
];

/// Every table of passes.
const TABLES: &[&[Entry]] = &[CLEAN_UP, crate::lower::PASSES, super::annotate::PASSES];

pub(crate) fn all() -> impl Iterator<Item = &'static Entry> {
    TABLES.iter().copied().flatten()
}

pub(super) fn find(name: &str) -> Result<&'static Entry> {
    all().find(|entry| entry.name == name).ok_or_else(|| {
        let names: Vec<_> = all().map(|entry| entry.name).collect();
        let known = Diagnostic::note(format!("the passes are {}", names.join(", ")));
        Diagnostic::error(format!("unknown pass '{name}'")).with_note(known).into()
    })
}

impl Entry {
    pub(super) fn create(&self, options: &str) -> Result<Box<dyn Pass>> {
        let mut options = Options::parse(self.name, options);
        let pass = (self.build)(&mut options)?;
        options.finish().map(|()| pass)
    }
}
