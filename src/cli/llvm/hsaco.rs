//! `--emit=hsaco`: a code object that AMD's runtime loads, which is a shared library of one object.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::process::Command;

use inkwell::module::Module as LlvmModule;

use super::GENERATE;
use super::process::{self, Scratch};
use crate::Diagnostic;
use crate::cli::job::{Failure, Job};
use crate::cli::steps::Step;
use crate::llvm::native::{Compiler, Session};

/// The one that came with our LLVM, or else the one on `PATH`.
fn linker() -> Command {
    let own = Path::new(env!("RTRANSLATE_LLVM_BINDIR")).join("ld.lld");
    Command::new(if own.is_file() { &own } else { Path::new("ld.lld") })
}

fn link(folder: &Scratch, object: &Path, linked: &Path) -> Result<(), Diagnostic> {
    let finished = folder.run(linker().args(["-shared", "--no-undefined", "-o"]).args([linked, object]));
    let finished = finished.map_err(|cause| {
        let hint = Diagnostic::note("install lld, or write an object with --emit=obj");
        Diagnostic::error(format!("cannot run the linker 'ld.lld': {cause}")).with_note(hint)
    })?;
    if finished.status.success() {
        return Ok(());
    }
    let said = String::from_utf8_lossy(&finished.stderr);
    let error = Diagnostic::error(format!("the linker 'ld.lld' failed ({})\n{}", finished.status, said.trim_end()));
    Err(error.with_note(Diagnostic::note("--link-bitcode takes functions from a library such as ocml.bc")))
}

pub(super) fn make(
    job: &mut Job<'_>,
    module: &LlvmModule<'_>,
    compiler: &Compiler<'_>,
    session: &Session,
    output: &mut dyn Write,
) -> Result<(), Failure> {
    if !compiler.has_processor() {
        let hint = Diagnostic::note("name it with --mcpu, as in --mcpu=gfx942");
        return Err(Diagnostic::error("a code object is for one processor, and the module names none")
            .with_note(hint)
            .into());
    }
    job.steps.begin(GENERATE);
    let code = compiler.generate(module, session, &mut job.diagnostics)?;
    process::await_check();
    job.steps.begin(Step::sound("link"));
    let no_room = |cause| Diagnostic::error(format!("cannot make a temporary file: {cause}"));
    let folder = Scratch::create().map_err(no_room)?;
    let [object, linked] = ["kernel.o", "kernel.hsaco"].map(|name| folder.path().join(name));
    fs::write(&object, code).map_err(no_room)?;
    link(&folder, &object, &linked)?;
    io::copy(&mut File::open(linked)?, output)?;
    Ok(())
}
