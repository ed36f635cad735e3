//! Running passes in order.

use std::fmt;
use std::time::{Duration, Instant};

use super::session::Anchor;
use super::{Pass, Session, registry, syntax};
use crate::ir::Module;
use crate::ir::def::Registry;
use crate::{Diagnostic, Error, Result, verify};

/// How to run a pipeline.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RunOptions {
    /// Do not verify the module first: it is known to be valid. A pass may panic on one that is not.
    pub assume_valid: bool,
    /// Verify the module after every pass, to find the one that breaks it.
    pub verify_each: bool,
    /// The width of `index`, for passes that lower it. By default the module's data layout decides, or else it is 64.
    pub index_width: Option<u32>,
}

impl RunOptions {
    /// The same options with [`assume_valid`](Self::assume_valid), as a pass needs for a pipeline of its own.
    #[must_use]
    pub fn assuming_valid(self) -> Self {
        Self { assume_valid: true, ..self }
    }
}

/// How long one pass took.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Timing {
    /// The pass's name.
    pub pass: String,
    /// Wall time, without verification.
    pub duration: Duration,
}

/// What a run of a pipeline has to say.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// The passes' warnings.
    pub warnings: Vec<Diagnostic>,
    /// One entry for each pass, in order.
    pub timings: Vec<Timing>,
}

/// When [`Pipeline::run_watched`] shows the module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Moment {
    /// Before a pass.
    Before,
    /// After a pass that has succeeded.
    After,
}

/// A list of passes.
#[derive(Default)]
pub struct Pipeline {
    registry: Registry,
    steps: Vec<(Anchor, Box<dyn Pass>)>,
}

impl Pipeline {
    /// A pipeline with no passes.
    pub fn new() -> Self {
        Self::default()
    }

    /// A pipeline with no passes, whose text may name the [passes](super::Passes) and ops of these dialects.
    pub fn with_registry(registry: Registry) -> Self {
        Self { registry, steps: Vec::new() }
    }

    /// Reads built-in passes in `mlir-opt`'s syntax, such as `builtin.module(llvm.func(mem2reg,canonicalize))`, or as
    /// a plain list such as `sroa,mem2reg`.
    pub fn parse(text: &str) -> Result<Self> {
        let mut pipeline = Self::new();
        pipeline.push_text(text)?;
        Ok(pipeline)
    }

    /// Adds a pass at the end.
    pub fn push(&mut self, pass: impl Pass + 'static) -> &mut Self {
        self.steps.push((Anchor::Module, Box::new(pass)));
        self
    }

    /// Adds passes by name at the end; see [`Pipeline::parse`].
    pub fn push_text(&mut self, text: &str) -> Result<&mut Self> {
        for item in syntax::parse(text, &self.registry)? {
            self.push_nested(item.anchor, item.name, item.options)?;
        }
        Ok(self)
    }

    /// Adds the built-in pass that `--name=options` asks for.
    pub(crate) fn push_named(&mut self, name: &str, options: &str) -> Result<()> {
        self.push_nested(Anchor::Module, name, options)
    }

    fn push_nested(&mut self, anchor: Anchor, name: &str, options: &str) -> Result<()> {
        let entry = registry::find(&self.registry, name)?;
        if !entry.is_nestable && anchor != Anchor::Module {
            let message = format!("'{name}' works on the whole module, so it belongs directly in 'builtin.module(…)'");
            return Err(Diagnostic::error(message).into());
        }
        self.steps.push((anchor, entry.create(options, &self.registry)?));
        Ok(())
    }

    /// The names of its passes, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.steps.iter().map(|(_, pass)| pass.name())
    }

    /// Whether it has no passes.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// Runs the passes on a module, unless [`verify()`] refuses it.
    pub fn run(&self, module: &mut Module, options: &RunOptions) -> Result<Report> {
        self.run_watched(module, options, &mut |_, _, _| {})
    }

    /// The same, and shows `watch` the module around each pass, with the name of the pass. That takes none of its time.
    pub fn run_watched(
        &self,
        module: &mut Module,
        options: &RunOptions,
        watch: &mut dyn FnMut(Moment, &str, &Module),
    ) -> Result<Report> {
        crate::threads::ensure();
        let mut report = Report::default();
        if !options.assume_valid {
            verify(module)?;
        }
        for (anchor, pass) in &self.steps {
            let mut session = Session { anchor: *anchor, index_width: options.index_width, warnings: Vec::new() };
            watch(Moment::Before, pass.name(), module);
            let start = Instant::now();
            let outcome = pass.run(module, &mut session);
            report.timings.push(Timing { pass: pass.name().to_owned(), duration: start.elapsed() });
            report.warnings.extend(session.warnings.into_iter().map(|warning| module.locate(warning)));
            let checked = |()| if options.verify_each { verify_after(pass.name(), module) } else { Ok(()) };
            if let Err(error) = outcome.and_then(checked) {
                return Err(module.error(report.warnings.into_iter().chain(error.into_diagnostics())));
            }
            watch(Moment::After, pass.name(), module);
        }
        Ok(report)
    }
}

fn verify_after(pass: &str, module: &Module) -> Result<()> {
    let Err(error) = verify(module) else { return Ok(()) };
    let blame = |found: Diagnostic| found.with_note(Diagnostic::note(format!("found after the pass '{pass}'")));
    Err(Error::new(error.into_diagnostics().into_iter().map(blame).collect()))
}

impl fmt::Debug for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.names()).finish()
    }
}
