//! `--run`: the module as a program, under the JIT.

use std::convert::Infallible;
use std::env::consts::{DLL_EXTENSION, DLL_PREFIX};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use super::{GENERATE, build, process};
use crate::cli::job::Job;
use crate::ir::Module;
use crate::llvm::native::Compiler;
use crate::llvm::{Arguments, Jit};
use crate::{Diagnostic, Result};

/// Loads what `-l` names: from the `-L` folders, or else from where the system's loader looks.
fn load_library(jit: &mut Jit, name: &OsStr, folders: &[PathBuf]) -> Result<()> {
    let stem = format!("{DLL_PREFIX}{}", name.display());
    let files = [format!("{stem}.{DLL_EXTENSION}"), format!("{stem}.a")];
    let mut local = folders.iter().flat_map(|folder| files.iter().map(|file| folder.join(file)));
    let local = local.find(|path| path.is_file());
    let first_try = jit.add_library(local.as_deref().unwrap_or(Path::new(&files[0])));
    // `libm.so` is a script for the linker, and `libstdc++.so` is in the compiler's folder. The loader knows them
    // only by their versions.
    let mut versions = (0..=9).rev().map(|version| PathBuf::from(format!("{}.{version}", files[0])));
    first_try.or_else(|error| if versions.any(|file| jit.add_library(&file).is_ok()) { Ok(()) } else { Err(error) })
}

/// Strings as C's `main` takes them. They live as long as the process.
fn string_array(strings: impl Iterator<Item = OsString>) -> *const *mut u8 {
    let terminated = strings.map(|string| [string.into_vec(), vec![0]].concat().leak().as_mut_ptr());
    terminated.chain([std::ptr::null_mut()]).collect::<Vec<_>>().leak().as_mut_ptr()
}

/// The shapes that an entry function may have.
#[derive(Clone, Copy)]
struct Entry<'a> {
    name: &'a str,
    result: &'static str,
    parameters: usize,
}

impl<'a> Entry<'a> {
    fn find(jit: &Jit, name: &'a str) -> Result<Self> {
        let signature = jit.signature(name)?;
        let shape = |(result, parameters): (&str, &str)| {
            let result = ["i32", "i64", "void"].into_iter().find(|&known| known == result)?;
            let parameters =
                ["()", "(i32)", "(i32, ptr)", "(i32, ptr, ptr)"].iter().position(|&it| it == parameters)?;
            Some(Self { name, result, parameters })
        };
        signature.split_once(' ').and_then(shape).ok_or_else(|| {
            let hint = "it must take nothing or the arguments of C's main, and return i32, i64 or nothing";
            let error = Diagnostic::error(format!("cannot run '{name}', which has the type {signature}"));
            error.with_note(Diagnostic::note(hint)).into()
        })
    }

    fn call(self, jit: &Jit, arguments: impl Arguments) -> Result<i32> {
        match self.result {
            "i32" => jit.call(self.name, arguments),
            "i64" => jit.call(self.name, arguments).map(|status: i64| status as i32),
            _ => jit.call(self.name, arguments).map(|()| 0),
        }
    }
}

/// Returns only if the program cannot be started.
pub(super) fn run(job: &mut Job<'_>, modules: Vec<Module>, compiler: &Compiler<'_>) -> Result<Infallible> {
    let flags = &job.args.native.program;
    let mut jit = Jit::load(compiler, |session| build(job, modules, compiler, session))?;
    let entry = Entry::find(&jit, flags.entry.as_deref().unwrap_or("main"))?;
    process::await_check();
    job.steps.begin(GENERATE);
    job.args.link_inputs().try_for_each(|path| jit.add_library(&Path::new(".").join(path)))?;
    flags.libraries.iter().try_for_each(|name| load_library(&mut jit, name, &flags.library_folders))?;
    job.diagnostics.extend(jit.link()?);
    let jit = jit.keep_until_exit();
    job.finish();

    let count = flags.arguments.len() as i32 + 1;
    let arguments = string_array([job.input_name().into()].into_iter().chain(flags.arguments.iter().cloned()));
    let environment = string_array(std::env::vars_os().map(|(name, value)| [name, value].join(OsStr::new("="))));
    process::hand_over_to_program();
    jit.start()?;
    let status = match entry.parameters {
        0 => entry.call(jit, ()),
        1 => entry.call(jit, (count,)),
        2 => entry.call(jit, (count, arguments)),
        _ => entry.call(jit, (count, arguments, environment)),
    };
    // Unlike our own way out, this runs the program's destructors and flushes its streams.
    std::process::exit(status?)
}
