//! One file's way from input to output.

use std::io::{self, Write};
use std::path::Path;

use super::args::{Args, cores};
use super::backend::{self, process};
use super::format::Emit;
use super::input::{self, Input, STDIN};
use super::output::Output;
use super::steps::{Step, Steps};
use super::{FAILED, expect, report, split};
use crate::ir::Module;
use crate::pass::RunOptions;
use crate::text::{self, ParseOptions, PrintOptions};
use crate::{Diagnostic, Error, Position, Severity, Source, bytecode};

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
    /// At least one; `-` is standard input.
    inputs: Vec<&'a Path>,
    output: Option<&'a Path>,
    /// Whether the output has several pieces, each translated alone.
    has_pieces: bool,
    /// What has been found and not yet reported.
    pub diagnostics: Vec<Diagnostic>,
    pub steps: Steps,
    has_failed: bool,
}

/// What messages call a file, or the stream that `-` stands for.
fn name_of(path: &Path, stream: &str) -> String {
    if path == "-" { stream.to_owned() } else { path.display().to_string() }
}

impl<'a> Job<'a> {
    /// With no inputs it reads standard input.
    pub(super) fn new(args: &'a Args, mut inputs: Vec<&'a Path>, output: Option<&'a Path>) -> Self {
        if inputs.is_empty() {
            inputs.push(Path::new("-"));
        }
        let (emit, steps) = (Emit::choose(args), Steps::new(name_of(inputs[0], STDIN)));
        let output = output.filter(|&path| path != "-");
        Self { args, emit, inputs, output, has_pieces: false, diagnostics: Vec::new(), steps, has_failed: false }
    }

    /// The name of the first input.
    pub(super) fn input_name(&self) -> String {
        name_of(self.inputs[0], STDIN)
    }

    /// Does the work, by default with up to a thread for each core. Returns the exit status.
    pub(super) fn run(mut self, threads: Option<usize>) -> u8 {
        match self.translate_file(threads) {
            Ok(()) => {}
            Err(Failure::Input(error)) => self.diagnostics.extend(error.into_diagnostics()),
            Err(Failure::Output(cause)) if cause.kind() == io::ErrorKind::BrokenPipe => {}
            Err(Failure::Output(cause)) => {
                let error = Diagnostic::error(format!("cannot write the output: {cause}"));
                let name = name_of(self.output.unwrap_or(Path::new("-")), "<stdout>");
                self.diagnostics.push(error.at_position(Position::new(name, 0, 0)));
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
        let is_wanted = |found: &Diagnostic| found.severity != Severity::Warning || !self.args.general.no_warnings;
        let found: Vec<_> = self.diagnostics.drain(..).filter(is_wanted).map(|found| file.locate(found)).collect();
        self.has_failed |= found.iter().any(|found| found.severity == Severity::Error);
        report::report(&found);
    }

    fn translate_file(&mut self, threads: Option<usize>) -> Result<(), Failure> {
        self.steps.begin(Step::sound("read the file"));
        let mut inputs = Vec::new();
        for path in &self.inputs {
            inputs.extend(input::read(path, self.args)?);
        }
        let size: usize = inputs.iter().map(|input| input.source.bytes().len()).sum();
        let workers = threads.unwrap_or_else(|| cores().min(1 + size / BYTES_PER_WORKER));
        crate::threads::start(rayon::ThreadPoolBuilder::new().num_threads(workers).stack_size(WORKER_STACK));
        let mut output = Output::open(self.output)?;
        if self.emit.is_binary() && output.is_terminal() {
            return Err(io::Error::other("it is binary and this is a terminal; name a file with -o").into());
        }
        let stay_apart = self.inputs.len() == 1 && self.emit.has_pieces() && !self.args.native.runs();
        self.has_pieces = inputs.len() > 1 && (stay_apart || self.args.testing.split_input_file.is_some());
        if self.has_pieces {
            self.translate_pieces(inputs, &mut output)?;
        } else {
            self.translate_piece(inputs, &mut output)?;
            self.end_piece(&mut output)?;
        }
        if !self.has_failed {
            output.commit()?;
        }
        Ok(())
    }

    fn translate_pieces(&mut self, inputs: Vec<Input>, output: &mut Output) -> io::Result<()> {
        for (index, input) in inputs.into_iter().enumerate() {
            if let Some(marker) = self.output_marker().filter(|_| index > 0) {
                writeln!(output, "{marker}")?;
            }
            if self.emit == Emit::Bc {
                let mut piece = Output::in_memory();
                self.translate_piece(vec![input], &mut piece)?;
                output.write_all(split::bitcode_piece(&piece.into_bytes(), index))?;
            } else {
                self.translate_piece(vec![input], output)?;
            }
            self.end_piece(output)?;
        }
        Ok(())
    }

    fn end_piece(&mut self, output: &mut Output) -> io::Result<()> {
        output.flush()?;
        self.steps.begin(Step::sound("finish"));
        self.report();
        Ok(())
    }

    fn output_marker(&self) -> Option<String> {
        let testing = &self.args.testing;
        match self.emit {
            _ if self.args.roundtrip || self.emit.is_binary() => None,
            _ if testing.output_split_marker.is_some() => {
                testing.output_split_marker.clone().filter(|it| !it.is_empty())
            }
            Emit::Mlir if testing.split_input_file.is_some() => Some(split::MARKER.to_owned()),
            _ if testing.split_input_file.is_some() => None,
            Emit::Mlir => Some(split::NEXT_MODULE.to_owned()),
            _ => Some(format!("; {}", split::NEXT_MODULE)),
        }
    }

    /// Makes one piece of the output. Its errors join the job's diagnostics, and do not stop the next piece.
    fn translate_piece(&mut self, inputs: Vec<Input>, output: &mut Output) -> io::Result<()> {
        let strictness = self.args.testing.verify_diagnostics;
        let expectations = strictness.map(|strictness| (inputs[0].source.clone(), strictness));
        match backend::translate(self, inputs, output) {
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
        !self.has_pieces && self.args.testing.verify_diagnostics.is_none()
    }

    /// Whether a check may run in a child, beside the job.
    #[cfg(feature = "llvm")]
    pub(super) fn has_spare_core(&self) -> bool {
        self.is_single() && rayon::current_num_threads() > 1
    }

    /// Frees something only if more work follows.
    pub(super) fn discard<T>(&self, value: T) {
        if self.is_single() {
            std::mem::forget(value);
        }
    }

    /// Reads and verifies dialect text or bytecode.
    pub(super) fn parse(&mut self, source: Source) -> Result<Module, Error> {
        let is_bytecode = bytecode::is_bytecode(source.bytes());
        self.steps.begin(Step::sound(if is_bytecode { "read bytecode" } else { "parse dialect text" }));
        let mut module = if is_bytecode { bytecode::read } else { text::parse }(&source, &self.parse_options())?;
        drop(source);
        module.source = module.source.take().map(Source::released);
        self.steps.begin(Step::sound("verify the dialect"));
        self.diagnostics.extend(crate::verify(&module)?);
        Ok(module)
    }

    pub(super) fn run_passes(&mut self, module: &mut Module) -> Result<(), Error> {
        let pipeline = &self.args.passes.pipeline;
        if pipeline.is_empty() {
            return Ok(());
        }
        // A pass may write a report, and may rely on the module being valid.
        process::await_check();
        self.steps.begin(Step::sound("between passes"));
        let options =
            RunOptions { assume_valid: true, verify_each: self.args.testing.verify_each, ..RunOptions::default() };
        let (watch, style) = (&self.args.watch, self.print_options());
        let report = pipeline
            .run_watched(module, &options, &mut |moment, pass, module| watch.show(moment, pass, module, &style))?;
        self.diagnostics.extend(report.warnings);
        self.steps.itemize(report.timings.into_iter().map(|timing| (timing.pass, timing.duration)));
        Ok(())
    }

    pub(super) fn parse_options(&self) -> ParseOptions {
        ParseOptions { allow_unregistered: self.args.text.allow_unregistered_dialect, ..ParseOptions::default() }
    }

    fn print_options(&self) -> PrintOptions {
        let flags = &self.args.text;
        PrintOptions { generic: flags.mlir_print_op_generic, locations: flags.mlir_print_debuginfo }
    }

    pub(super) fn print(&mut self, mut module: Module, out: &mut impl Write) -> io::Result<()> {
        let is_bytecode = self.emit == Emit::Mlirbc;
        self.steps.begin(Step::sound(if is_bytecode { "write bytecode" } else { "print dialect text" }));
        // In place, so that printing needs no copy.
        module.pack();
        if is_bytecode { bytecode::write(&module, out) } else { text::print(&module, &self.print_options(), out) }?;
        self.discard(module);
        out.flush()
    }
}
