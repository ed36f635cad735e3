//! Reading LLVM's text and bitcode into LLVM's own objects, and asking its verifier about them.

use inkwell::context::Context;
use inkwell::module::Module;
use llvm_sys::prelude::{LLVMContextRef, LLVMModuleRef};

use super::native::bytes::{Sink, Text, collect};
use super::native::{Linker, Session};
use super::{ImportOptions, Imported, Reading, sys};
use crate::{Diagnostic, Error, Result, Source, ir};

/// How many lines of the verifier's report a message quotes.
const QUOTED_LINES: usize = 20;

unsafe extern "C" {
    fn rt_read_text(
        context: LLVMContextRef,
        name: Text<'_>,
        text: Text<'_>,
        forced_triple: Text<'_>,
        fallback_triple: Text<'_>,
        offset: &mut usize,
        error: Sink<'_>,
    ) -> LLVMModuleRef;
    fn rt_read_bitcode(
        context: LLVMContextRef,
        name: Text<'_>,
        bytes: Text<'_>,
        position: usize,
        lazy: bool,
        error: Sink<'_>,
    ) -> LLVMModuleRef;
    fn rt_bitcode_module_count(bytes: Text<'_>) -> usize;
    fn rt_bitcode_producer(bytes: Text<'_>, out: Sink<'_>);
}

/// Reads LLVM's text or bitcode, has LLVM verify it, and imports it. A bitcode file with several modules gives the one
/// that linking them makes.
///
/// Invalid IR is an error, invalid debug info included. To stop LLVM from stripping debug info instead, the first call
/// sets LLVM's process-wide option `-disable-auto-upgrade-debug-info`.
///
/// # Untrusted input
///
/// LLVM's readers run in this process. Damaged bitcode can crash them or exhaust memory, and nesting far deeper
/// than any compiler emits can overflow their 256 MB of stack. The `rtranslate` command turns those into errors, so
/// run it on files that you do not trust.
pub fn read(source: &Source) -> Result<ir::Module> {
    with_large_stack(|| {
        let session = Session::new();
        let read_module = |position| -> Result<_> {
            let module = parse(source, session.context(), &Request { position, ..Request::default() })?;
            verify(&module).map_err(|report| invalid_input(source, &report))?;
            Ok(module)
        };
        let (module, count) = (read_module(0)?, module_count(source));
        if count > 1 {
            let mut linker = Linker::new(&module, source.name(), &session);
            for position in 1..count {
                linker.add(read_module(position)?, source.name())?;
            }
        }
        Ok(import_named(&module, Reading::Done, source.name(), &ImportOptions::default())?.module)
    })
}

/// LLVM recurses on chains of metadata and on nested types, and valid modules overflow the 2 MB of a thread's stack.
pub(super) fn with_large_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 20, 256 << 20, work)
}

/// Imports a module so that messages name its file. The caller verifies it.
pub(crate) fn import_named(
    module: &Module<'_>,
    reading: Reading,
    file: &str,
    options: &ImportOptions,
) -> Result<Imported> {
    let name = Source::new(file, []);
    let mut imported =
        super::import_unverified(module, reading, options).map_err(|error| name.error(error.into_diagnostics()))?;
    imported.warnings = imported.warnings.into_iter().map(|warning| name.locate(warning)).collect();
    imported.module.source = Some(name);
    Ok(imported)
}

/// LLVM's release, such as `22.1.8`.
pub(crate) fn release() -> String {
    let (major, minor, patch) = inkwell::support::get_llvm_version();
    format!("{major}.{minor}.{patch}")
}

/// Which module to read, and how.
#[derive(Clone, Copy, Default)]
pub(crate) struct Request<'a> {
    /// Among the modules of a bitcode file.
    pub position: usize,
    /// A text that states no layout takes the alignments that it leaves out from this triple, or else from its own.
    pub forced_triple: &'a str,
    /// Or else from this one. With none, they are LLVM's defaults.
    pub fallback_triple: &'a str,
    /// Leaves the functions in the source until they are needed. The module must not outlive the source then.
    pub is_lazy: bool,
}

/// How many modules there are to read. A damaged file has one, whose reading says what is wrong.
pub(crate) fn module_count(source: &Source) -> usize {
    // SAFETY: the shim only reads the bytes.
    if source.is_bitcode() { unsafe { rt_bitcode_module_count(source.bytes().into()) }.max(1) } else { 1 }
}

/// Reads text or bitcode. The module is not yet verified.
pub(crate) fn parse<'ctx>(source: &Source, context: &'ctx Context, request: &Request<'_>) -> Result<Module<'ctx>> {
    let read = if source.is_bitcode() { parse_bitcode } else { parse_text };
    let module = read(source, context, request);
    // SAFETY: the module is new, not null, and belongs to `context`.
    module.map(|module| unsafe { Module::new(module) }).map_err(|diagnostic| source.error([diagnostic]))
}

fn parse_text(source: &Source, context: &Context, request: &Request<'_>) -> Result<LLVMModuleRef, Diagnostic> {
    let (name, text, mut offset) = (source.name().into(), source.bytes().into(), usize::MAX);
    let (forced, fallback) = (request.forced_triple.into(), request.fallback_triple.into());
    // SAFETY: the context is alive, and the shim copies what it keeps.
    let (module, message) =
        collect(|error| unsafe { rt_read_text(context.raw(), name, text, forced, fallback, &mut offset, error) });
    if !module.is_null() {
        return Ok(module);
    }
    let fails_at_once = !source.bytes().iter().take(offset).any(|&byte| byte == b'\n');
    Err(match u32::try_from(offset) {
        _ if fails_at_once && source.bytes().contains(&0) => {
            Diagnostic::error("the file is neither LLVM's bitcode nor its text")
        }
        Ok(offset) => Diagnostic::error(message).at_offset(offset),
        Err(_) => Diagnostic::error(message),
    })
}

fn parse_bitcode(source: &Source, context: &Context, request: &Request<'_>) -> Result<LLVMModuleRef, Diagnostic> {
    let (name, bytes) = (source.name().into(), source.bytes().into());
    refuse_newer(&producer(source))?;
    let Request { position, is_lazy, .. } = *request;
    // SAFETY: the context is alive. Only a lazy module refers to the bytes, and its caller keeps those.
    let (module, message) =
        collect(|error| unsafe { rt_read_bitcode(context.raw(), name, bytes, position, is_lazy, error) });
    if module.is_null() { Err(Diagnostic::error(format!("cannot read the bitcode: {message}"))) } else { Ok(module) }
}

/// What wrote a bitcode file, such as `LLVM22.1.8`.
fn producer(source: &Source) -> String {
    // SAFETY: the shim only reads the bytes.
    collect(|out| unsafe { rt_bitcode_producer(source.bytes().into(), out) }).1
}

/// Whether the source is bitcode of this LLVM's major release, which as a rule needs no upgrade.
pub(crate) fn is_current_bitcode(source: &Source) -> bool {
    source.is_bitcode() && producer(source).starts_with(&format!("LLVM{}.", inkwell::support::get_llvm_version().0))
}

/// LLVM's reader skips records that it does not know, so a newer file might lose things without a word.
fn refuse_newer(producer: &str) -> Result<(), Diagnostic> {
    let Some(theirs) = producer.strip_prefix("LLVM") else { return Ok(()) };
    let major = theirs.split('.').next().and_then(|major| major.parse::<u32>().ok());
    if major.is_none_or(|major| major <= inkwell::support::get_llvm_version().0) {
        return Ok(());
    }
    let message = format!("the bitcode is from LLVM {theirs}, which is newer than this program's LLVM {}", release());
    let advice = "that release's llvm-dis writes text, which can be read if it uses nothing new";
    Err(Diagnostic::error(message).with_note(Diagnostic::note(advice)))
}

/// Runs LLVM's verifier. The error is the start of its report.
pub(crate) fn verify(module: &Module<'_>) -> Result<(), String> {
    module.verify().map_err(|report| {
        let report = report.to_string_lossy();
        let mut lines: Vec<_> = report.trim_end().lines().take(QUOTED_LINES + 1).collect();
        if let Some(rest) = lines.get_mut(QUOTED_LINES) {
            *rest = "...";
        }
        let culprit =
            module.get_functions().find(|function| function.count_basic_blocks() > 0 && !function.verify(false));
        let place = culprit.map(|function| format!("in the function @{}", function.get_name().to_string_lossy()));
        lines.extend(place.as_deref());
        lines.join("\n")
    })
}

/// Verifies a lazy module with one function in memory at a time, which leaves it of no further use. If this is false,
/// only [`verify`] on the whole module can tell. It silences LLVM's standard error for good, so it is for a child process.
pub(crate) fn is_surely_valid(module: &Module<'_>) -> bool {
    sys::Module::of(module).verify_lazily()
}

/// The error for an input that the verifier refused. The verifier knows no places, but it quotes instructions and
/// metadata, and the first quotation that is in the text exactly once gives the line.
pub(crate) fn invalid_input(source: &Source, report: &str) -> Error {
    let only_place = |quotation: &str| {
        let mut places = memchr::memmem::find_iter(source.bytes(), quotation.trim());
        u32::try_from(places.next().filter(|_| places.next().is_none())?).ok()
    };
    let mut diagnostic = Diagnostic::error(format!("LLVM's verifier refuses the module: {report}"));
    if !source.is_bitcode() {
        diagnostic.offset = report.lines().skip(1).find_map(only_place);
    }
    source.error([diagnostic])
}

/// The error for an exported module that the verifier refused.
pub(crate) fn invalid_output(report: &str) -> Diagnostic {
    Diagnostic::error(format!("LLVM's verifier refuses the exported module: {report}"))
}
