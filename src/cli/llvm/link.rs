//! `--emit=exe`: has the system's C compiler link our object.

use std::env;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use super::process;
use crate::Diagnostic;
use crate::cli::args::Args;
use crate::cli::format::Emit;
use crate::cli::job::{Failure, Job};
use crate::cli::output::{Output, Temporary};
use crate::cli::steps::Step;
use crate::llvm::RelocationModel;

/// `CC` often holds a few words, as in `ccache gcc`. No shell sees them.
fn driver(args: &Args) -> Command {
    let named = args.native.program.linker.clone().or_else(|| env::var_os("CC")).unwrap_or_default();
    if Path::new(&named).is_file() {
        return Command::new(named);
    }
    let named = named.to_string_lossy();
    let mut words = named.split_whitespace();
    let mut command = Command::new(words.next().unwrap_or("cc"));
    command.args(words);
    command
}

fn command(args: &Args, object: &Path, program: &Path) -> Command {
    let flags = &args.native.program;
    let joined = |flag: &str, value: &OsString| [flag.into(), value.clone()].into_iter().collect::<OsString>();
    let mut command = driver(args);
    command.arg("-o").arg(program).arg(object);
    // A file called `@name` would otherwise be read as a list of arguments.
    command.args(args.link_inputs().map(|path| Path::new(".").join(path)));
    command.args((Emit::choose(args) == Emit::Shared).then_some("-shared"));
    command.args((args.native.relocation_model == RelocationModel::Static).then_some("-no-pie"));
    command.args(flags.library_folders.iter().map(|folder| joined("-L", &folder.into())));
    command.args(flags.libraries.iter().map(|name| joined("-l", name)));
    command.args(&flags.link_arg).stdin(Stdio::null());
    command
}

/// Runs the linker, and returns its warning, if it has one.
fn run(mut command: Command) -> Result<Option<Diagnostic>, Diagnostic> {
    let name = command.get_program().display().to_string();
    let finished = command.output().map_err(|cause| {
        let hint = Diagnostic::note("name a C compiler with --linker or CC, or write an object with --emit=obj");
        Diagnostic::error(format!("cannot run the linker '{name}': {cause}")).with_note(hint)
    })?;
    let said = String::from_utf8_lossy(&[finished.stdout, finished.stderr].concat()).into_owned();
    if !finished.status.success() {
        let error = Diagnostic::error(format!("the linker '{name}' failed ({})\n{said}", finished.status).trim_end());
        let hint = "-l adds a library, such as -lm or -lstdc++, and --linker names a C compiler for another target";
        return Err(error.with_note(Diagnostic::note(hint)));
    }
    Ok((!said.is_empty()).then(|| Diagnostic::warning(format!("the linker '{name}' says:\n{}", said.trim_end()))))
}

pub(super) fn link(
    job: &mut Job<'_>,
    output: &mut Output,
    write_object: impl FnOnce(&mut Job<'_>, &mut dyn Write) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let folder = env::temp_dir();
    let no_room = |cause| Diagnostic::error(format!("cannot make a temporary file in '{}': {cause}", folder.display()));
    let (mut file, object) = Temporary::create(&folder, ".o").map_err(no_room)?;
    write_object(job, &mut file)?;
    drop(file);
    process::await_check();

    job.steps.begin(Step::sound("link"));
    let (_, program) = Temporary::create(&folder, ".exe").map_err(no_room)?;
    job.diagnostics.extend(run(command(job.args, &object.path, &program.path))?);
    io::copy(&mut File::open(&program.path)?, output)?;
    Ok(output.make_executable()?)
}
