//! One file's way from input to output.

use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use super::args::Args;
use super::backend::{self, process};
use super::format::{Emit, Language};
use super::output::Output;
use super::{FAILED, report};
use crate::ir::Module;
use crate::text::{self, ParseOptions, PrintOptions};
use crate::{Diagnostic, Error, Position, Source};

/// The stack of each worker thread, which is ample for nesting up to the IR's limit.
const WORKER_STACK: usize = 32 << 20;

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
}

impl<'a> Job<'a> {
    pub(super) fn new(args: &'a Args, input: Option<&'a Path>, output: Option<&'a Path>) -> Self {
        let [input, output] = [input, output].map(|path| path.filter(|&path| path != "-"));
        Self { args, emit: Emit::choose(args), input, output, diagnostics: Vec::new() }
    }

    pub(super) fn input_name(&self) -> String {
        self.input.map_or_else(|| "<stdin>".to_owned(), |path| path.display().to_string())
    }

    /// Does the work on so many threads, or one for each core if 0. Returns the exit status.
    pub(super) fn run(mut self, threads: usize) -> u8 {
        process::set_crash_message(&format!("{}: error: ", self.input_name()), "crashed");
        _ = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(WORKER_STACK).build_global();
        let status = match self.translate() {
            Ok(()) => 0,
            Err(Failure::Output(cause)) if cause.kind() == io::ErrorKind::BrokenPipe => 0,
            Err(Failure::Output(cause)) => {
                let name = self.output.map_or_else(|| "<stdout>".to_owned(), |path| path.display().to_string());
                let error = Diagnostic::error(format!("cannot write the output: {cause}"));
                self.diagnostics.push(error.at_position(Position::new(name, 0, 0)));
                FAILED
            }
            Err(Failure::Input(error)) => {
                self.diagnostics.extend(error.into_diagnostics());
                FAILED
            }
        };
        process::await_check();
        let file = Source::new(self.input_name(), []);
        report::report(&self.diagnostics.drain(..).map(|found| file.locate(found)).collect::<Vec<_>>());
        status
    }

    fn read(&self) -> Result<Source, Error> {
        let Some(path) = self.input else {
            let mut bytes = Vec::new();
            io::stdin().read_to_end(&mut bytes).map_err(|cause| Diagnostic::error(format!("cannot read: {cause}")))?;
            return Ok(Source::new(self.input_name(), bytes));
        };
        Source::read(path)
    }

    fn translate(&mut self) -> Result<(), Failure> {
        let source = self.read()?;
        let language = Language::choose(self.args, &source)?;
        let mut output = Output::open(self.output)?;
        let module = match language {
            Language::Llvm => backend::import(self, source)?,
            Language::Dialect => self.parse(&source)?,
        };
        match self.emit {
            Emit::Mlir => {
                self.print(&module, &mut output)?;
                std::mem::forget(module);
            }
            _ => backend::export(self, module, &mut output)?,
        }
        Ok(output.commit()?)
    }

    fn parse(&mut self, source: &Source) -> Result<Module, Error> {
        let module = text::parse(source, &ParseOptions { allow_unregistered: self.args.allow_unregistered_dialect })?;
        self.diagnostics.extend(crate::verify(&module)?);
        Ok(module)
    }

    fn print(&self, module: &Module, out: &mut impl Write) -> io::Result<()> {
        let options =
            PrintOptions { generic: self.args.mlir_print_op_generic, locations: self.args.mlir_print_debuginfo };
        let mut out = BufWriter::with_capacity(64 << 10, out);
        text::print(module, &options, &mut out)?;
        out.flush()
    }
}
