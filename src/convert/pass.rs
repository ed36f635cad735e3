//! Passes that lower some ops, or all.

use super::driver::Plan;
use super::{Config, Lower, Stage};
use crate::ir::{Module, OpRef, limits};
use crate::pass::{Options, Pass, Session};
use crate::{Diagnostic, Result};

/// The option that sets the width of `index`.
pub const INDEX_WIDTH: &str = "index-bitwidth";

/// An option that tunes MLIR's driver, and never changes the result.
pub const ROLLBACK: &str = "allow-pattern-rollback";

/// A pass that applies [`Lower`] hooks, and leaves casts where its ops meet the others.
pub struct Conversion {
    name: &'static str,
    /// `None` lowers everything.
    plan: Option<Plan>,
    index_width: Option<u32>,
    switches: Vec<&'static str>,
    numbers: Vec<(&'static str, u32)>,
}

impl Conversion {
    fn new(plan: Option<Plan>) -> Self {
        Self { name: "", plan, index_width: None, switches: Vec::new(), numbers: Vec::new() }
    }

    /// A pass that applies to each op the hook, if any, that `choose` gives for it. That need not be the op's own.
    pub fn with(choose: impl Fn(OpRef<'_>) -> Option<Lower> + Send + Sync + 'static) -> Self {
        Self::new(Some(Plan { choose: Box::new(choose), lowers_new_ops: false, reconciles: false }))
    }

    /// A pass that applies their own hooks to the ops that `selects` accepts.
    pub fn of_ops(selects: fn(OpRef<'_>) -> bool) -> Self {
        Self::with(move |op| op.opcode().hook().copied().filter(|_| selects(op)))
    }

    /// A pass that applies their own hooks to the ops of a dialect.
    pub fn of_dialect(dialect: &'static str) -> Self {
        Self::with(move |op| op.opcode().hook().copied().filter(|_| op.opcode().dialect() == dialect))
    }

    /// A pass that lowers all but the target dialects, and merges nested modules.
    pub(crate) fn of_everything() -> Self {
        Self::new(None)
    }

    /// A pass that removes the casts that cancel out.
    pub(crate) fn of_casts() -> Self {
        Self::new(Some(Plan { choose: Box::new(|_| None), lowers_new_ops: false, reconciles: true }))
    }

    /// Has the ops that the hooks emit lowered as well, to the LLVM dialect.
    #[must_use]
    pub fn all_the_way(mut self) -> Self {
        if let Some(plan) = &mut self.plan {
            plan.lowers_new_ops = true;
        }
        self
    }

    /// Makes [`Config::is_on`] true of a word, whatever the options say.
    #[must_use]
    pub fn switching_on(mut self, switch: &'static str) -> Self {
        self.switches.push(switch);
        self
    }

    /// Reads an option that is a number, which [`Config::number`] then tells.
    pub fn counting(mut self, options: &mut Options<'_>, option: &'static str) -> Result<Self> {
        self.numbers.extend(options.number(option)?.map(|number| (option, number)));
        Ok(self)
    }

    /// Finishes the pass. Each of `known` is [`INDEX_WIDTH`] or a boolean option, which [`Config::is_on`] then tells.
    pub fn reading(mut self, options: &mut Options<'_>, known: &[&'static str]) -> Result<Box<dyn Pass>> {
        self.name = options.pass_name();
        for &option in known {
            if option == INDEX_WIDTH {
                // For MLIR, 0 asks for the default.
                self.index_width = options.number(option)?.filter(|&width| width != 0);
            } else if options.flag(option)? == Some(true) {
                self.switches.push(option);
            }
        }
        if self.index_width > Some(limits::INTEGER_WIDTH) {
            return Err(Diagnostic::error(format!("'{INDEX_WIDTH}' can be at most {}", limits::INTEGER_WIDTH)).into());
        }
        Ok(Box::new(self))
    }
}

impl Pass for Conversion {
    fn name(&self) -> &str {
        self.name
    }

    fn run(&self, module: &mut Module, session: &mut Session) -> Result<()> {
        let mut config = Config::new(module, self.index_width, Some(session.index_width(module)));
        config.switches.clone_from(&self.switches);
        config.numbers.clone_from(&self.numbers);
        match &self.plan {
            Some(plan) => plan.run(module, &config, &|body| session.selects(body)),
            None => super::lower_all(module, &config, Stage::Convert),
        }
    }
}
