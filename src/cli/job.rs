//! One file's way from input to output.

use std::io::{self, Read, Write};
use std::path::Path;

use super::args::{Args, cores};
use super::backend::{self, process};
use super::format::{Emit, Language};
use super::output::Output;
use super::steps::{Step, Steps};
use super::{FAILED, expect, report, split};
use crate::ir::Module;
use crate::pass::RunOptions;
use crate::text::{self, ParseOptions, PrintOptions};
use crate::{Diagnostic, Error, Position, Severity, Source};

/// The stack of each worker thread, which is ample for nesting up to the IR's limit.
const WORKER_STACK: usize = 32 << 20;
/// A worker with less input than this costs more to start than it saves.
const BYTES_PER_WORKER: usize = 16 << 10;

/// Why a job stopped.
pub(super) enum Failure {
    Input(Error),
    Output(io::Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Input(error)
    }
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Input(diagnostic.into())
    }
}

impl From<io::Error> for Failure {
    fn from(cause: io::Error) -> Self {
        Self::Output(cause)
    }
}

pub(super) struct Job<'a> {
    pub args: &'a Args,
    pub emit: Emit,
    input: Option<&'a Path>,
    output: Option<&'a Path>,
    /// What has been found and not yet reported.
    pub diagnostics: Vec<Diagnostic>,
    pub steps: Steps,
    has_failed: bool,
}

fn name_of(path: Option<&Path>, stream: &str) -> String {
    path.map_or_else(|| stream.to_owned(), |path| path.display().to_string())
}

fn start_workers(count: usize) {
    // This fails if the pool is already there, which is as good.
    _ = rayon::ThreadPoolBuilder::new().num_threads(count).stack_size(WORKER_STACK).build_global();
}

impl<'a> Job<'a> {
    pub(super) fn new(args: &'a Args, input: Option<&'a Path>, output: Option<&'a Path>) -> Self {
        let [input, output] = [input, output].map(|path| path.filter(|&path| path != "-"));
        let steps = Steps::new(name_of(input, "<stdin>"));
        Self { args, emit: Emit::choose(args), input, output, diagnostics: Vec::new(), steps, has_failed: false }
    }

    pub(super) fn input_name(&self) -> String {
        name_of(self.input, "<stdin>")
    }

    /// Does the work, by default with up to a thread for each core. Returns the exit status.
    pub(super) fn run(mut self, threads: Option<usize>) -> u8 {
        match self.translate_file(threads) {
            Ok(()) => {}
            Err(Failure::Input(error)) => self.diagnostics.extend(error.into_diagnostics()),
            Err(Failure::Output(cause)) if cause.kind() == io::ErrorKind::BrokenPipe => {}
            Err(Failure::Output(cause)) => {
                let error = Diagnostic::error(format!("cannot write the output: {cause}"));
                self.diagnostics.push(error.at_position(Position::new(name_of(self.output, "<stdout>"), 0, 0)));
            }
        }
        self.finish();
        if self.has_failed { FAILED } else { 0 }
    }

    /// Says all that is still to be said.
    pub(super) fn finish(&mut self) {
        self.report();
        if self.args.general.timing {
            self.steps.print_timings();
        }
    }

    fn report(&mut self) {
        // If the input is invalid, that is the one thing to say.
        process::await_check();
        let file = Source::new(self.input_name(), []);
        let is_wanted = |found: &Diagnostic| found.severity == Severity::Error || !self.args.general.no_warnings;
        let found: Vec<_> = self.diagnostics.drain(..).filter(is_wanted).map(|found| file.locate(found)).collect();
        self.has_failed |= found.iter().any(|found| found.severity == Severity::Error);
        report::report(&found);
    }

    fn read(&self) -> Result<Source, Error> {
        let Some(path) = self.input else {
            let mut bytes = Vec::new();
            io::stdin().read_to_end(&mut bytes).map_err(|cause| Diagnostic::error(format!("cannot read: {cause}")))?;
            return Ok(Source::new(self.input_name(), bytes));
        };
        Source::read(path)
    }

    fn translate_file(&mut self, threads: Option<usize>) -> Result<(), Failure> {
        self.steps.begin(Step::sound("read the file"));
        let source = self.read()?;
        start_workers(threads.unwrap_or_else(|| cores().min(1 + source.bytes().len() / BYTES_PER_WORKER)));
        let language = Language::choose(self.args, &source)?;
        let mut output = Output::open(self.output)?;
        if self.emit.is_binary() && output.is_terminal() {
            return Err(io::Error::other("it is binary and this is a terminal; name a file with -o").into());
        }
        let pieces = match &self.args.testing.split_input_file {
            Some(marker) => split::pieces(&source, marker),
            None => vec![source],
        };
        for (index, piece) in pieces.into_iter().enumerate() {
            if let Some(marker) = self.output_marker().filter(|_| index > 0) {
                writeln!(output, "{marker}")?;
            }
            self.translate_piece(piece, language, &mut output)?;
            output.flush()?;
            self.steps.begin(Step::sound("finish"));
            self.report();
        }
        if !self.has_failed {
            output.commit()?;
        }
        Ok(())
    }

    fn output_marker(&self) -> Option<&'a str> {
        let usual = (self.emit == Emit::Mlir && !self.args.roundtrip).then_some(split::MARKER);
        self.args.testing.output_split_marker.as_deref().or(usual).filter(|marker| !marker.is_empty())
    }

    /// Errors in the piece join the job's diagnostics, and do not stop the next piece.
    fn translate_piece(&mut self, source: Source, language: Language, output: &mut Output) -> io::Result<()> {
        let expectations = self.args.testing.verify_diagnostics.map(|strictness| (source.clone(), strictness));
        match backend::translate(self, source, language, output) {
            Ok(()) => {}
            Err(Failure::Input(error)) => self.diagnostics.extend(error.into_diagnostics()),
            Err(Failure::Output(cause)) => return Err(cause),
        }
        if let Some((source, strictness)) = expectations {
            let mismatches = expect::mismatches(&source, &self.diagnostics, strictness);
            self.diagnostics = mismatches.into_iter().map(|mismatch| source.locate(mismatch)).collect();
        }
        Ok(())
    }

    /// Whether the process ends soon after this input, at the first error, so that nothing need be freed.
    pub(super) fn is_single(&self) -> bool {
        self.args.testing.split_input_file.is_none() && self.args.testing.verify_diagnostics.is_none()
    }

    /// Frees something only if more work follows.
    pub(super) fn discard<T>(&self, value: T) {
        if self.is_single() {
            std::mem::forget(value);
        }
    }

    /// Reads and verifies dialect text.
    pub(super) fn parse(&mut self, source: Source) -> Result<Module, Error> {
        self.steps.begin(Step::sound("parse dialect text"));
        let options = ParseOptions { allow_unregistered: self.args.text.allow_unregistered_dialect };
        let mut module = text::parse(&source, &options)?;
        drop(source);
        module.source = module.source.take().map(Source::released);
        self.steps.begin(Step::sound("verify the dialect"));
        self.diagnostics.extend(crate::verify(&module)?);
        Ok(module)
    }

    pub(super) fn run_passes(&mut self, module: &mut Module, index_width: Option<u32>) -> Result<(), Error> {
        let pipeline = &self.args.passes.pipeline;
        if pipeline.is_empty() {
            return Ok(());
        }
        // A pass may write a report, and may rely on the module being valid.
        process::await_check();
        self.steps.begin(Step::sound("between passes"));
        let report = pipeline.run(module, &RunOptions { verify_each: self.args.testing.verify_each, index_width })?;
        self.diagnostics.extend(report.warnings);
        self.steps.itemize(report.timings.into_iter().map(|timing| (timing.pass, timing.duration)));
        Ok(())
    }

    pub(super) fn print(&mut self, module: Module, out: &mut impl Write) -> io::Result<()> {
        self.steps.begin(Step::sound("print dialect text"));
        let flags = &self.args.text;
        let options = PrintOptions { generic: flags.mlir_print_op_generic, locations: flags.mlir_print_debuginfo };
        text::print(&module, &options, out)?;
        self.discard(module);
        out.flush()
    }
}
