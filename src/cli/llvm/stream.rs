//! Plain export of large text, whose functions are read while LLVM's module is built.

use super::{process, verify_exported, write};
use crate::bytecode::is_bytecode;
use crate::cli::format::{Emit, Language};
use crate::cli::input::Input;
use crate::cli::job::{Failure, Job};
use crate::cli::output::Output;
use crate::cli::steps::Step;
use crate::llvm::native::{Compiler, Session};
use crate::llvm::{CompileOptions, Exported, export_stream};

/// For less text than this, there is too little to do side by side.
const LARGE_TEXT: usize = 256 << 10;

/// Whether nothing is to happen to a module between reading it and exporting it, or between that and writing it.
fn is_plain(job: &Job<'_>, options: &CompileOptions) -> bool {
    matches!(job.emit, Emit::Ll | Emit::Bc)
        && job.args.passes.pipeline.is_empty()
        && !job.args.native.needs_llvm()
        && !options.needs_target()
}

/// `None`, with nothing written or said, if the job must take its usual steps.
pub(super) fn translate(
    job: &mut Job<'_>,
    inputs: &mut Vec<Input>,
    options: &CompileOptions,
    output: &mut Output,
) -> Option<Result<(), Failure>> {
    let [Input { source, language: Language::Dialect, .. }] = &inputs[..] else { return None };
    let is_large_text = source.bytes().len() >= LARGE_TEXT && !is_bytecode(source.bytes());
    if !(is_large_text && job.has_spare_core() && is_plain(job, options)) {
        return None;
    }
    job.steps.begin(Step::sound("parse, verify and export"));
    let session = Session::new();
    let Exported { module, warnings, .. } =
        export_stream(source, &job.parse_options(), session.context(), &options.export)?;
    inputs.clear();
    process::share_workers_memory();
    job.diagnostics.extend(warnings);
    let mut finish = || {
        verify_exported(job, &module)?;
        let compiler = Compiler::for_modules(&mut [], options, &mut job.diagnostics)?;
        write(job, &module, &compiler, &session, output)
    };
    let outcome = finish();
    job.discard(module);
    job.discard(session);
    Some(outcome)
}
