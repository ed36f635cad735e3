//! Runs the back end, and explains why it failed.

use inkwell::module::Module;

use super::machine::{Code, Machine, Stop};
use super::places::Places;
use super::{Format, Session, blame};
use crate::{Diagnostic, Error, Result, Severity};

/// One run of the back end.
pub(super) struct Generation<'a, 'ctx> {
    pub module: &'a Module<'ctx>,
    pub session: &'a Session,
    pub machine: &'a Machine,
    pub format: Format,
    pub places: &'a Places,
}

/// Why it made no code, in LLVM's words.
pub(super) struct Failure {
    messages: Vec<Diagnostic>,
    /// Whether they tell the user where to look.
    is_clear: bool,
}

impl Generation<'_, '_> {
    /// Returns the code and the warnings.
    pub(super) fn run(&self) -> Result<(Code, Vec<Diagnostic>)> {
        self.attempt().map_err(|failure| self.explain(failure))
    }

    pub(super) fn attempt(&self) -> Result<(Code, Vec<Diagnostic>), Failure> {
        let outcome = self.machine.emit(self.module, self.format);
        let mut messages = self.session.take_located(self.places);
        let mut errors = messages.iter().filter(|message| message.severity == Severity::Error).peekable();
        let is_clear = match outcome {
            Ok(code) if errors.peek().is_none() => return Ok((code, messages)),
            Ok(_) => errors.all(|error| error.position.is_some()),
            Err(Stop::Fatal(reason)) => {
                messages.push(Diagnostic::error(format!("LLVM cannot go on: {reason}")));
                false
            }
            Err(Stop::NoSuchOutput) => {
                let what = if self.format == Format::Object { "object files" } else { "assembly" };
                messages.push(Diagnostic::error(format!(
                    "LLVM cannot write {what} for the target '{}'",
                    self.machine.triple
                )));
                true
            }
        };
        Err(Failure { messages, is_clear })
    }

    pub(super) fn explain(&self, Failure { messages, is_clear }: Failure) -> Error {
        let find = || blame::culprits(self.module, self.machine.plan(), self.session, self.format, self.places);
        Error::new((!is_clear).then(find).filter(|culprits| !culprits.is_empty()).unwrap_or(messages))
    }
}
