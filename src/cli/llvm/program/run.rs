//! `--run`: the process becomes the program.
//!
//! What counts is the linked program. Linking takes as long as all the rest does for a small module, so the JIT stands
//! in for the linker where the program cannot tell the difference.

use std::collections::HashSet;
use std::convert::Infallible;
use std::ffi::OsString;
use std::path::{self, PathBuf};

use super::Program;
use super::link::{self, Product};
use super::neutral::{self, Others};
use crate::cli::backend::process;
use crate::cli::job::Job;
use crate::cli::steps::Step;
use crate::llvm::native::program::{self, Image, WRAPPER, plugins};
use crate::{Diagnostic, Result};

/// Returns only if the program cannot be started.
pub(super) fn run(job: &mut Job<'_>, mut program: Program<'_>) -> Result<Infallible> {
    let flags = &job.args.native.program;
    let is_alone = job.args.link_inputs().next().is_none() && !flags.needs_linker();
    let entry = if program.is_wrapped { WRAPPER } else { "main" };
    if is_alone && !program.code.symbols.defines(entry) {
        return Err(program::no_entry(entry).into());
    }
    let arguments: Vec<OsString> = [job.input_name().into()].into_iter().chain(flags.arguments.clone()).collect();
    // A bare name is a file here if there is one, and else for the system's loader to find.
    let locate = |path: PathBuf| if path.is_file() { path::absolute(&path).unwrap_or(path) } else { path };
    let plugins: Vec<_> = flags.shared_libs().map(locate).collect();
    let others = if plugins.is_empty() { Others::Nobody } else { Others::Plugins };

    if is_alone && neutral::is_neutral(&program.code, others) {
        job.steps.begin(Step { name: "load", crash: "a library crashed while it was loaded" });
        let count = program.code.objects().len();
        program.code.add_start_files(program.compiler)?;
        match process::load_plugins(&plugins).and_then(|imports| Image::link(&program.code, imports)) {
            Ok(image) => {
                job.finish();
                process::enter(image, entry, &arguments)
            }
            Err(error) if others == Others::Plugins => return Err(error),
            // Code that is not position-independent may not reach the C library from where the JIT put it.
            Err(_) => program.code.keep_first(count),
        }
    }

    program.code.add_ir(&plugins::starter(&plugins), program.compiler)?;
    let (folder, linked) =
        link::link(job, &program, Product::ProgramToRun).map_err(|error| explain(error, &program))?;
    job.finish();
    let cause = process::execute(folder, &linked, &arguments);
    Err(Diagnostic::error(format!("cannot start the program: {cause}")).into())
}

/// Puts the names that nothing defines before the linker's own words.
fn explain(mut error: Diagnostic, program: &Program<'_>) -> Diagnostic {
    let words: HashSet<_> = error.message.split(|it: char| it.is_whitespace() || "`'\"".contains(it)).collect();
    let unknown = program::Runtime::providers(&program.code.symbols).filter(|(_, runtime)| runtime.is_none());
    let missing: Vec<_> = unknown.map(|(name, _)| name).filter(|name| words.contains(name)).collect();
    if !missing.is_empty() && error.message.contains("undefined") {
        error.message = format!("unresolved symbol: {}\n{}", missing.join(", "), error.message);
    }
    error
}
