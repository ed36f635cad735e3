//! The steps of a job, with LLVM at either end.

mod args;
mod device;
mod hsaco;
mod import;
mod load;
#[allow(unsafe_code)]
pub(super) mod process;
mod program;
mod roundtrip;
mod settings;
mod stream;
mod target;

use std::io::Write;

use inkwell::module::Module as LlvmModule;

pub(super) use self::args::NativeArgs;
pub(super) use self::import::ImportArgs;
use self::load::{Leftovers, import, read_llvm};
use self::process::Budget;
use super::format::{Emit, Language};
use super::input::Input;
use super::job::{Failure, Job};
use super::output::Output;
use super::report;
use super::steps::Step;
use crate::ir::Module;
use crate::llvm::native::{Compiler, Session};
use crate::llvm::read;
pub(super) use crate::llvm::read::module_count;
use crate::{Error, Result, Source};

const UNSOUND_CODE: &str = "memory has run out, or LLVM cannot handle this module for this target";
const VERIFY: Step =
    Step { name: "LLVM's verifier", crash: "the file is damaged, or too large or too deeply nested for LLVM" };
const OPTIMIZE: Step = Step { name: "LLVM's passes", crash: UNSOUND_CODE };
const GENERATE: Step = Step { name: "generate code", crash: UNSOUND_CODE };

/// From this many instructions on, the verifier takes longer than a fork.
const WORTH_A_FORK: usize = 10_000;

/// What `--version` adds.
pub(super) fn describe() -> String {
    format!("LLVM {}", read::release())
}

/// Makes one output of the inputs, linking them if they are several.
pub(super) fn translate(job: &mut Job<'_>, mut inputs: Vec<Input>, output: &mut Output) -> Result<(), Failure> {
    let native = &job.args.native;
    let mut options = native.compile_options(job.emit)?;
    if job.args.roundtrip {
        return roundtrip::check(job, inputs.remove(0), &options, output);
    }
    if let Some(outcome) = stream::translate(job, &mut inputs, &options, output) {
        return outcome;
    }
    let stays_in_dialect = job.emit.is_dialect() && inputs.len() == 1 && !native.needs_llvm();
    let mut modules = Vec::new();
    for input in inputs {
        job.steps.set_file(input.source.name());
        modules.push(match input.language {
            Language::Dialect => job.parse(input.source)?,
            Language::Llvm => {
                // Printing needs little memory, so freeing LLVM's module before it would only cost time.
                let leftovers = if stays_in_dialect && job.is_single() { Leftovers::Leak } else { Leftovers::Free };
                load::read_and_import(job, input, &options, leftovers)?
            }
        });
    }
    job.steps.set_file(&job.input_name());
    if let ([module], false) = (&mut modules[..], stays_in_dialect || program::is_wanted(job)) {
        device::choose(job, module, &mut options)?;
    }
    let compiler = Compiler::for_modules(&mut modules, &options, &mut job.diagnostics)?;
    for module in &mut modules {
        job.run_passes(module)?;
    }
    if stays_in_dialect {
        return Ok(job.print(modules.remove(0), output)?);
    }
    for module in &mut modules {
        device::embed(job, module)?;
    }
    let session = Session::new();
    let module = if program::is_wanted(job) { export } else { build }(job, modules, &compiler, &session)?;
    match job.emit {
        _ if program::is_wanted(job) => {
            if let Some(program) = program::make(job, &module, &compiler, &session, output)? {
                if program.is_large() {
                    drop(module);
                    drop(session);
                    process::return_free_memory();
                }
                return program.start(job);
            }
        }
        Emit::Mlir | Emit::Mlirbc => {
            import(job, &module, &job.input_name()).map(|optimized| job.print(optimized, output))??
        }
        Emit::Hsaco => hsaco::make(job, &module, &compiler, &session, output)?,
        _ => write(job, &module, &compiler, &session, output)?,
    }
    if let Some(path) = native.target.split_dwarf_path().filter(|_| !compiler.split_dwarf().is_empty()) {
        Output::write_file(&path, compiler.split_dwarf())?;
    }
    job.discard(module);
    job.discard(session);
    Ok(())
}

/// Exports, links and verifies.
fn export<'ctx>(
    job: &mut Job<'_>,
    modules: Vec<Module>,
    compiler: &Compiler<'_>,
    session: &'ctx Session,
) -> Result<LlvmModule<'ctx>> {
    job.steps.begin(Step::sound("export"));
    process::share_workers_memory();
    let module = compiler.export_all(modules, session, &mut job.diagnostics)?;
    verify_exported(job, &module)?;
    Ok(module)
}

fn verify_exported(job: &mut Job<'_>, module: &LlvmModule<'_>) -> Result<()> {
    let file = Source::new(job.input_name(), []);
    verify(job, module, None, |report| file.error([read::invalid_output(report)]))
}

/// The same, and optimises.
fn build<'ctx>(
    job: &mut Job<'_>,
    modules: Vec<Module>,
    compiler: &Compiler<'_>,
    session: &'ctx Session,
) -> Result<LlvmModule<'ctx>> {
    let module = export(job, modules, compiler, session)?;
    if job.args.native.optimizes() {
        job.steps.begin(OPTIMIZE);
        compiler.optimize(&module, session, &mut job.diagnostics)?;
    }
    Ok(module)
}

fn write(
    job: &mut Job<'_>,
    module: &LlvmModule<'_>,
    compiler: &Compiler<'_>,
    session: &Session,
    out: &mut dyn Write,
) -> Result<(), Failure> {
    job.steps.begin(if matches!(job.emit, Emit::Ll | Emit::Bc) { Step::sound("write LLVM IR") } else { GENERATE });
    Ok(compiler.write(module, session, out, &mut job.diagnostics)??)
}

/// Runs LLVM's verifier. For a large module it runs in a child while the job goes on; if it then fails, the child
/// reports that and the job ends before anything is visible.
fn verify(
    job: &mut Job<'_>,
    module: &LlvmModule<'_>,
    budget: Option<Budget>,
    explain: impl Fn(&str) -> Error,
) -> Result<()> {
    job.steps.begin(VERIFY);
    let check = || read::verify(module);
    let verdict = || budget.map_or_else(check, |budget| budget.spend(check)).map_err(|report| explain(&report));
    let passes = || verdict().inspect_err(|error| report::report(error.diagnostics())).is_ok();
    let pays = job.has_spare_core() && is_large(module);
    if pays && process::check_beside(passes).is_ok() { Ok(()) } else { verdict() }
}

fn is_large(module: &LlvmModule<'_>) -> bool {
    let blocks = module.get_functions().flat_map(|function| function.get_basic_block_iter());
    blocks.flat_map(|block| block.get_instructions()).nth(WORTH_A_FORK).is_some()
}
