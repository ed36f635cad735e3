//! Has the system's C compiler link our objects.

use std::ffi::{OsStr, OsString};
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use super::{Program, ProgramArgs};
use crate::Diagnostic;
use crate::cli::args::Args;
use crate::cli::backend::process::Scratch;
use crate::cli::job::Job;
use crate::cli::steps::Step;
use crate::llvm::RelocationModel;
use crate::llvm::native::program::{self, Runtime, WRAPPER};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Product {
    Program,
    /// A program that runs at once, and so must find its libraries where the linker found them.
    ProgramToRun,
    SharedLibrary,
    /// The parts of a module, joined.
    Object,
}

/// `CC` often holds a few words, as in `ccache gcc`. No shell sees them.
fn driver(flags: &ProgramArgs) -> Command {
    let named = flags.linker.clone().or_else(|| env::var_os("CC")).unwrap_or_default();
    if Path::new(&named).is_file() {
        return Command::new(named);
    }
    let named = named.to_string_lossy();
    let mut words = named.split_whitespace();
    let mut command = Command::new(words.next().unwrap_or("cc"));
    command.args(words);
    command
}

fn joined(flag: &str, value: impl AsRef<OsStr>) -> OsString {
    [flag.as_ref(), value.as_ref()].into_iter().collect()
}

fn absolute(path: &Path) -> PathBuf {
    path::absolute(path).unwrap_or_else(|_| path.to_owned())
}

/// `-Wl,` would cut the folder's name at a comma.
fn search_at_run_time(command: &mut Command, folder: &Path) {
    command.args(["-Xlinker", "-rpath", "-Xlinker"]).arg(absolute(folder));
}

/// The files and libraries that the user named.
fn add_inputs(command: &mut Command, args: &Args, product: Product) {
    let flags = &args.native.program;
    for path in args.link_inputs() {
        // A file called `@name` would otherwise be read as a list of arguments.
        command.arg(if product == Product::ProgramToRun { absolute(path) } else { Path::new(".").join(path) });
    }
    for path in flags.shared_libs() {
        command.arg(if path.is_file() || path.has_root() { absolute(&path).into() } else { joined("-l:", path) });
    }
    command.args(flags.library_folders.iter().map(|folder| joined("-L", folder)));
    command.args(flags.libraries.iter().map(|name| joined("-l", name)));
    command.args(&flags.link_arg);
    if product == Product::ProgramToRun {
        let files = args.link_inputs().map(Path::to_owned).chain(flags.shared_libs()).filter(|path| path.is_file());
        for folder in files.map(|file| absolute(&file).with_file_name("")).chain(flags.library_folders.clone()) {
            search_at_run_time(command, &folder);
        }
    }
}

/// The libraries that the code needs and the C compiler does not add.
fn add_runtimes(command: &mut Command, program: &Program<'_>, runtimes: &[Runtime]) {
    let words: Vec<_> = command.get_args().chain([command.get_program()]).map(OsStr::to_string_lossy).collect();
    let has_own_cxx = words.iter().any(|word| word.ends_with("++") && !word.starts_with("-L"));
    if words.iter().any(|word| word == "-nostdlib" || word == "-nodefaultlibs") {
        return;
    }
    for runtime in runtimes {
        match runtime {
            Runtime::OpenMp => match Runtime::openmp_file().filter(|_| program::require_host(program.compiler).is_ok())
            {
                Some(file) => search_at_run_time(command.arg(&file), &file.with_file_name("")),
                None => _ = command.arg("-lomp"),
            },
            Runtime::Cxx if !has_own_cxx => _ = command.arg("-lstdc++"),
            Runtime::Atomics => _ = command.arg("-latomic"),
            Runtime::Maths => _ = command.arg("-lm"),
            Runtime::Cxx | Runtime::Compiler | Runtime::C => {}
        }
    }
}

fn add_product_flags(command: &mut Command, args: &Args, program: &Program<'_>, product: Product) {
    let is_apple = program::triple(program.compiler).contains("-apple-");
    if product == Product::Object {
        command.args(["-r", "-nostdlib"]);
        return;
    }
    if product == Product::SharedLibrary {
        command.arg("-shared");
    } else if args.native.target.relocation_model == RelocationModel::Static {
        command.arg("-no-pie");
    }
    if program.is_wrapped {
        command.arg(if is_apple { format!("-Wl,-e,_{WRAPPER}") } else { "-Wl,--wrap=main".to_owned() });
    }
    if program.code.has_trampolines {
        command.arg(if is_apple { "-Wl,-allow_stack_execute" } else { "-Wl,-z,execstack" });
    }
}

/// Runs the linker, and returns its warning, if it has one.
fn run(mut command: Command, folder: &Scratch, runtimes: &[Runtime]) -> Result<Option<Diagnostic>, Diagnostic> {
    let name = command.get_program().display().to_string();
    let finished = folder.run(&mut command).map_err(|cause| {
        let hint = Diagnostic::note("name a C compiler with --linker or CC, or write an object with --emit=obj");
        Diagnostic::error(format!("cannot run the linker '{name}': {cause}")).with_note(hint)
    })?;
    let said = String::from_utf8_lossy(&[finished.stdout, finished.stderr].concat()).into_owned();
    if finished.status.success() {
        let warning = || Diagnostic::warning(format!("the linker '{name}' says:\n{}", said.trim_end()));
        return Ok((!said.is_empty()).then(warning));
    }
    let flags = [(Runtime::OpenMp, "-lomp"), (Runtime::Atomics, "-latomic"), (Runtime::Cxx, "-lstdc++")];
    let absent = flags.iter().find(|(runtime, flag)| runtimes.contains(runtime) && said.contains(flag));
    let usual = || Diagnostic::note("-l adds a library, and --linker names a C compiler for another target");
    let error = Diagnostic::error(format!("the linker '{name}' failed ({})\n{said}", finished.status).trim_end());
    Err(error.with_note(absent.and_then(|(runtime, _)| runtime.advice()).unwrap_or_else(usual)))
}

fn no_room(cause: io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot make a temporary file in '{}': {cause}", env::temp_dir().display()))
}

/// Returns a temporary folder, and the product in it.
pub(super) fn link(
    job: &mut Job<'_>,
    program: &Program<'_>,
    product: Product,
) -> Result<(Scratch, PathBuf), Diagnostic> {
    job.steps.begin(Step::sound("link"));
    let flags = &job.args.native.program;
    let folder = Scratch::create().map_err(no_room)?;
    // A compiler for Windows would add the extension.
    let linked = folder.path().join("program.exe");
    let mut command = driver(flags);
    command.arg("-o").arg(&linked);
    for (index, object) in program.code.objects().iter().enumerate() {
        let path = folder.path().join(format!("part{index}.o"));
        fs::write(&path, object).map_err(no_room)?;
        command.arg(path);
    }
    add_product_flags(&mut command, job.args, program, product);
    add_inputs(&mut command, job.args, product);
    let mut runtimes = Runtime::needed_by(&program.code.symbols);
    if product == Product::ProgramToRun && !flags.libraries.is_empty() {
        // What an archive among them needs is not known.
        runtimes.extend([Runtime::Cxx, Runtime::Maths]);
    }
    add_runtimes(&mut command, program, &runtimes);
    job.diagnostics.extend(run(command, &folder, &runtimes)?);
    Ok((folder, linked))
}
