//! `--emit=exe`, `--emit=shared`, `--run` and an object in parts: from LLVM's module to the linker or the JIT.

mod args;
mod compile;
mod link;
mod neutral;
mod run;

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use inkwell::module::Module as LlvmModule;

pub(in crate::cli) use self::args::ProgramArgs;
use self::compile::compile;
use self::link::Product;
use super::process;
use crate::cli::format::Emit;
use crate::cli::job::{Failure, Job};
use crate::cli::output::Output;
use crate::llvm::native::program::{self, Code};
use crate::llvm::native::{Compiler, Session};
use crate::{Diagnostic, Result};

/// Compiled code, and what the linker must know about it.
pub(super) struct Program<'a> {
    code: Code,
    compiler: &'a Compiler<'a>,
    /// Whether it starts at [`program::WRAPPER`], not at `main`.
    is_wrapped: bool,
}

/// Whether the job ends here, rather than with a file that LLVM writes.
pub(super) fn is_wanted(job: &Job<'_>) -> bool {
    let flags = &job.args.native.program;
    flags.run || matches!(job.emit, Emit::Exe | Emit::Shared) || flags.codegen_units.is_some_and(|units| units > 1)
}

/// Takes a module that is verified and not yet optimised. Under `--run` it returns the program, to be started.
pub(super) fn make<'a>(
    job: &mut Job<'_>,
    module: &LlvmModule<'_>,
    compiler: &'a Compiler<'a>,
    session: &Session,
    output: &mut Output,
) -> Result<Option<Program<'a>>, Failure> {
    let flags = &job.args.native.program;
    let product = match job.emit {
        _ if flags.run => Product::ProgramToRun,
        Emit::Exe => Product::Program,
        Emit::Shared => Product::SharedLibrary,
        _ => Product::Object,
    };
    if flags.run {
        program::require_host(compiler)?;
    }
    if product == Product::SharedLibrary {
        program::prepare_for_sharing(module);
    }
    let is_wrapped = matches!(product, Product::Program | Product::ProgramToRun) && choose_entry(flags, module)?;
    let mut code = Code::for_module(module);
    for object in compile(job, module, compiler, session)? {
        code.push(object);
    }
    process::await_check();
    if flags.dump_object_file {
        dump(job, &code.objects()[0])?;
    }
    if product != Product::Object {
        code.survey_files(job.args.link_inputs());
        code.add_builtins(compiler)?;
    } else if let [object] = code.objects() {
        output.write_all(object)?;
        return Ok(None);
    }

    let program = Program { code, compiler, is_wrapped };
    if flags.run {
        return Ok(Some(program));
    }
    let (_folder, linked) = link::link(job, &program, product)?;
    io::copy(&mut File::open(linked)?, output)?;
    if product != Product::Object {
        output.make_executable()?;
    }
    Ok(None)
}

impl Program<'_> {
    /// Whether the memory that LLVM's module holds is worth the time that freeing it takes.
    pub(super) fn is_large(&self) -> bool {
        self.code.objects().iter().map(Vec::len).sum::<usize>() > 32 << 20
    }

    /// Returns only if the program cannot be started.
    pub(super) fn start(self, job: &mut Job<'_>) -> Result<(), Failure> {
        match run::run(job, self)? {}
    }
}

fn choose_entry(flags: &ProgramArgs, module: &LlvmModule<'_>) -> Result<bool, Diagnostic> {
    let wrapped = program::wrap_entry(module, flags.entry.as_deref().unwrap_or("main"), flags.entry_point_result);
    // Start-up code of the user's own may call any kind of `main`.
    let is_ours_to_call = flags.run || flags.entry.is_some() || flags.entry_point_result.is_some();
    wrapped.or_else(|error| if is_ours_to_call { Err(error) } else { Ok(false) })
}

fn dump(job: &Job<'_>, object: &[u8]) -> Result<(), Diagnostic> {
    let beside_input = || PathBuf::from(job.input_name().trim_matches(['<', '>']).to_owned() + ".o");
    let path = job.args.native.program.object_filename.clone().unwrap_or_else(beside_input);
    Output::write_file(&path, object)
}
