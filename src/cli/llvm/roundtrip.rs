//! `--roundtrip`: whether a module comes back the same through the printed dialect text.

use std::borrow::Cow;
use std::io::Write;

use imara_diff::{Algorithm, BasicLineDiffPrinter, Diff, InternedInput, UnifiedDiffConfig};
use inkwell::module::Module as LlvmModule;

use super::{build, import, process, read_llvm};
use crate::cli::format::Language;
use crate::cli::input::Input;
use crate::cli::job::{Failure, Job};
use crate::cli::output::Output;
use crate::cli::steps::Step;
use crate::llvm::native::{self, Compiler, Session};
use crate::llvm::{CompileOptions, read};
use crate::{Diagnostic, Result, Source};

/// The bytes of a line that are not between quotes, with their places. LLVM escapes a quote within a string as `\22`.
fn unquoted(line: &str) -> impl Iterator<Item = (usize, u8)> {
    let mut quoted = false;
    line.bytes().enumerate().filter(move |&(_, byte)| {
        quoted ^= byte == b'"';
        !quoted
    })
}

/// Only a phi's inputs open with a bracket and a space.
fn with_sorted_inputs(phi: &str) -> String {
    let (mut inputs, mut depth, mut start) = (Vec::new(), 0, 0);
    for (at, byte) in unquoted(phi) {
        match byte {
            b'[' if depth == 0 => (depth, start) = (1, at),
            b'[' => depth += 1,
            b']' if depth == 1 && phi[start..].starts_with("[ ") => {
                depth = 0;
                inputs.push(start..at + 1);
            }
            b']' => depth -= 1,
            _ => {}
        }
    }
    let (Some(first), Some(last)) = (inputs.first(), inputs.last()) else { return phi.to_owned() };
    let mut sorted: Vec<_> = inputs.iter().map(|input| &phi[input.clone()]).collect();
    sorted.sort_unstable();
    [&phi[..first.start], &sorted.join(", "), &phi[last.end..]].concat()
}

/// LLVM's text without what "the same module" ignores: comments, and the order of a phi's inputs.
fn canonical(text: &[u8]) -> String {
    let mut lines = String::with_capacity(text.len());
    for line in String::from_utf8_lossy(text).lines() {
        let code = line[..unquoted(line).find(|&(_, byte)| byte == b';').map_or(line.len(), |(at, _)| at)].trim_end();
        let is_phi =
            unquoted(code).find(|&(_, byte)| byte == b'=').is_some_and(|(at, _)| code[at..].starts_with("= phi "));
        if !code.is_empty() {
            lines += &if is_phi { Cow::Owned(with_sorted_inputs(code)) } else { Cow::Borrowed(code) };
            lines.push('\n');
        }
    }
    lines
}

fn print(job: &mut Job<'_>, module: &LlvmModule<'_>) -> Vec<u8> {
    job.steps.begin(Step::sound("write LLVM IR"));
    let mut text = Vec::new();
    native::write_text(module, &mut text).expect("a vector takes any bytes");
    text
}

/// The order of metadata attachments depends on what the context has seen. Reading the text afresh settles it.
fn reprint(job: &mut Job<'_>, text: Vec<u8>) -> Result<Vec<u8>> {
    let session = Session::new();
    let module = read::parse(&Source::new(job.input_name(), text), session.context(), &read::Request::default())?;
    Ok(print(job, &module))
}

fn export<'ctx>(
    job: &mut Job<'_>,
    text: Source,
    options: &CompileOptions,
    session: &'ctx Session,
) -> Result<LlvmModule<'ctx>> {
    let mut module = job.parse(text)?;
    let compiler = Compiler::new(&mut module, options, &mut job.diagnostics)?;
    build(job, vec![module], &compiler, session)
}

/// LLVM's text of the input, and the dialect text that it is imported as. Dialect input is exported first.
fn there(job: &mut Job<'_>, input: Input, options: &CompileOptions) -> Result<(Vec<u8>, Source), Failure> {
    let session = Session::new();
    let original = match input.language {
        Language::Llvm => read_llvm(job, input, options, &session)?,
        Language::Dialect => export(job, input.source, options, &session)?,
    };
    let before = print(job, &original);
    let mut module = import(job, &original, &job.input_name())?;
    job.run_passes(&mut module)?;
    let mut text = Vec::new();
    job.print(module, &mut text)?;
    Ok((before, Source::new(format!("{} (as dialect text)", job.input_name()), text)))
}

fn back(job: &mut Job<'_>, text: Source, options: &CompileOptions) -> Result<Vec<u8>> {
    let session = Session::new();
    let module = export(job, text, options, &session)?;
    Ok(print(job, &module))
}

pub(super) fn check(
    job: &mut Job<'_>,
    input: Input,
    options: &CompileOptions,
    output: &mut Output,
) -> Result<(), Failure> {
    let (before, text) = there(job, input, options)?;
    let after = back(job, text, options)?;
    process::await_check();
    job.steps.begin(Step::sound("compare"));
    if canonical(&before) == canonical(&after) {
        return Ok(());
    }
    let (before, after) = (canonical(&reprint(job, before)?), canonical(&reprint(job, after)?));
    if before == after {
        return Ok(());
    }
    let name = job.input_name();
    let lines = InternedInput::new(&*before, &*after);
    let (diff, printer) = (Diff::compute(Algorithm::Myers, &lines), BasicLineDiffPrinter(&lines.interner));
    let hunks = diff.unified_diff(&printer, UnifiedDiffConfig::default(), &lines);
    // The verdict matters more than the diff, whose reader may have seen enough.
    _ = output.write_all(format!("--- {name}\n+++ {name} (after the round trip)\n{hunks}").as_bytes());
    Err(Diagnostic::error("the round trip changes the module").into())
}
