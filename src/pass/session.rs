//! What a pipeline offers the pass that it is running.

use rayon::prelude::*;

use crate::ir::def::Traits;
use crate::ir::{Body, DataLayout, Module, Opcode};
use crate::{Diagnostic, Error, Result};

/// The ops that a pass is nested under in a pipeline's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Anchor {
    Module,
    /// `any(…)`
    AnyOp,
    Op(Opcode),
}

/// One run of one pass.
#[derive(Debug)]
pub struct Session {
    pub(super) anchor: Anchor,
    pub(super) index_width: Option<u32>,
    pub(super) warnings: Vec<Diagnostic>,
}

impl Session {
    /// Adds a warning to the pipeline's report.
    pub fn warn(&mut self, warning: Diagnostic) {
        self.warnings.push(warning);
    }

    /// Calls `work` on each function that has code, in parallel, and returns its results in the module's order.
    pub fn for_each_function<T: Send>(
        &self,
        module: &mut Module,
        work: impl Fn(&mut Body) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let has_code = |body: &Body| body.root().is(Traits::FUNCTION) && body.root().blocks().next().is_some();
        let outcomes = self.for_each_body(&mut module.bodies, |body| has_code(body).then(|| work(body)));
        let (mut results, mut diagnostics) = (Vec::new(), Vec::new());
        for outcome in outcomes.into_iter().flatten().flatten() {
            match outcome {
                Ok(result) => results.push(result),
                Err(error) => diagnostics.extend(error.into_diagnostics()),
            }
        }
        if diagnostics.is_empty() { Ok(results) } else { Err(Error::new(diagnostics)) }
    }

    /// Calls `work` on each top-level op that the pass is nested under, in parallel. The others give `None`.
    pub(crate) fn for_each_body<T: Send>(
        &self,
        bodies: &mut [Body],
        work: impl Fn(&mut Body) -> T + Sync,
    ) -> Vec<Option<T>> {
        bodies.par_iter_mut().map(|body| self.selects(body).then(|| work(body))).collect()
    }

    /// Calls `work` on each top-level op that holds code, in parallel: a function, a nested module or a global with an
    /// initializer. It also gets the layout, since a nested module has its own. The results are in the module's order.
    pub fn for_each_code<T: Send>(
        &self,
        module: &mut Module,
        work: impl Fn(&mut Body, &DataLayout) -> T + Sync,
    ) -> Vec<T> {
        let layout = &DataLayout::of(module);
        let run = |body: &mut Body| {
            (self.selects(body) && body.root().blocks().next().is_some()).then(|| {
                let own = DataLayout::stated_in(body.context(), body.root().attrs());
                work(body, own.as_ref().unwrap_or(layout))
            })
        };
        module.bodies.par_iter_mut().filter_map(run).collect()
    }

    /// Whether the pass stands directly in the module, and so may look and change across functions.
    pub fn is_on_module(&self) -> bool {
        self.anchor == Anchor::Module
    }

    /// Whether the pass is to run on this top-level op.
    pub(crate) fn selects(&self, body: &Body) -> bool {
        match self.anchor {
            Anchor::Module | Anchor::AnyOp => true,
            Anchor::Op(opcode) => body.root().opcode() == opcode,
        }
    }

    /// The width of `index`: the one that the run was given, or else the module's own.
    pub(crate) fn index_width(&self, module: &Module) -> u32 {
        self.index_width.unwrap_or_else(|| DataLayout::of(module).index_width())
    }
}
