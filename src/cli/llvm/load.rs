//! From LLVM's text or bitcode to a module in the dialect.

use inkwell::module::Module as LlvmModule;

use super::process::{self, Budget};
use super::verify;
use crate::Result;
use crate::cli::input::Input;
use crate::cli::job::Job;
use crate::cli::report;
use crate::cli::steps::Step;
use crate::ir::Module;
use crate::llvm::native::{self, Session};
use crate::llvm::{CompileOptions, Reading, read};

const READ: Step = Step {
    name: "read LLVM IR",
    crash: "the file is damaged, nests too deeply for LLVM, or is past the limit on memory, 1 GiB plus 1,000 times its size",
};
const READ_AND_IMPORT: Step = Step { name: "read and import", ..READ };

/// From this many bytes of bitcode on, verifying takes longer than a fork.
const LARGE_BITCODE: usize = 128 << 10;

/// What becomes of LLVM's module after the import.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Leftovers {
    Free,
    Leak,
}

impl Leftovers {
    fn discard<T>(self, value: T) {
        if self == Self::Leak {
            std::mem::forget(value);
        }
    }
}

pub(super) fn read_and_import(
    job: &mut Job<'_>,
    input: Input,
    options: &CompileOptions,
    leftovers: Leftovers,
) -> Result<Module> {
    let is_large = input.source.bytes().len() >= LARGE_BITCODE && read::is_current_bitcode(&input.source);
    if let Some(module) = (is_large && job.has_spare_core()).then(|| import_lazily(job, &input, leftovers)).flatten() {
        return Ok(module);
    }
    let (session, name) = (Session::new(), input.source.name().to_owned());
    let original = read_llvm(job, input, options, &session)?;
    let module = import(job, &original, &name)?;
    leftovers.discard(original);
    leftovers.discard(session);
    Ok(module)
}

/// Imports each function as it is read, while a child reads them too, for LLVM's verifier. Neither process holds more
/// than one at a time. `None` if the file must be read whole after all.
fn import_lazily(job: &mut Job<'_>, input: &Input, leftovers: Leftovers) -> Option<Module> {
    job.steps.begin(READ_AND_IMPORT);
    let (session, source, budget) = (Session::new(), &input.source, Budget::for_input(input.source.bytes().len()));
    let whole = read::Request { position: input.position, ..read::Request::default() };
    let original = budget.spend(|| read::parse(source, session.context(), &read::Request { is_lazy: true, ..whole }));
    // A file with no functions or globals may be a ThinLTO summary, which only a whole reading keeps.
    let has_code =
        |module: &LlvmModule<'_>| module.get_first_function().is_some() || module.get_first_global().is_some();
    let original = original.ok().filter(has_code)?;
    let verify_whole = || {
        let session = Session::new();
        let module = read::parse(source, session.context(), &whole)?;
        read::verify(&module).map_err(|report| read::invalid_input(source, &report))
    };
    // The child is the one with a budget. If it runs out, it ends this process too.
    process::check_beside(|| {
        budget.spend(|| read::is_surely_valid(&original))
            || budget.spend(verify_whole).inspect_err(|error| report::report(error.diagnostics())).is_ok()
    })
    .ok()?;
    let imported = read::import_named(&original, Reading::Lazy, source.name(), &job.args.import.options()).ok()?;
    job.diagnostics.extend(session.take_diagnostics().ok()?.into_iter().chain(imported.warnings));
    leftovers.discard(original);
    leftovers.discard(session);
    Some(imported.module)
}

pub(super) fn read_llvm<'ctx>(
    job: &mut Job<'_>,
    Input { source, position, .. }: Input,
    options: &CompileOptions,
    session: &'ctx Session,
) -> Result<LlvmModule<'ctx>> {
    job.steps.begin(READ);
    let forced_triple = options.target.triple.as_deref().unwrap_or_default();
    let host = if options.needs_target() { native::host_triple() } else { String::new() };
    let request = read::Request { position, forced_triple, fallback_triple: &host, is_lazy: false };
    let budget = Budget::for_input(source.bytes().len());
    let module = budget.spend(|| read::parse(&source, session.context(), &request))?;
    job.diagnostics.extend(session.take_diagnostics()?);
    let source = source.released();
    verify(job, &module, Some(budget), |report| read::invalid_input(&source, report))?;
    Ok(module)
}

pub(super) fn import(job: &mut Job<'_>, module: &LlvmModule<'_>, file: &str) -> Result<Module> {
    job.steps.begin(Step::sound("import"));
    let imported = read::import_named(module, Reading::Done, file, &job.args.import.options())?;
    job.diagnostics.extend(imported.warnings);
    Ok(imported.module)
}
