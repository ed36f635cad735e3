//! What stands in for `llvm/` in a build without LLVM, which takes dialect text to dialect text.

use super::args::Args;
use super::format::{Emit, Language};
use super::input::Input;
use super::job::{Failure, Job};
use super::output::Output;
use crate::{Diagnostic, Source};

const ADVICE: &str = "but this rtranslate was built without its `llvm` feature";

/// There are no flags for native code.
#[derive(clap::Args)]
pub(super) struct NativeArgs {}

impl NativeArgs {
    pub(super) fn check(&self, args: &Args) -> Result<(), String> {
        let is_text_only = Emit::choose(args).is_dialect() && !args.roundtrip && args.link_inputs().next().is_none();
        if is_text_only { Ok(()) } else { Err(format!("that needs LLVM, {ADVICE}")) }
    }

    pub(super) fn prepare(&self) -> crate::Result<()> {
        Ok(())
    }

    pub(super) fn runs(&self) -> bool {
        false
    }

    pub(super) fn reference_text(&self) -> Option<String> {
        None
    }
}

/// What `--version` adds.
pub(super) fn describe() -> String {
    "without LLVM".to_owned()
}

pub(super) fn module_count(_: &Source) -> usize {
    1
}

pub(super) fn translate(job: &mut Job<'_>, inputs: Vec<Input>, output: &mut Output) -> Result<(), Failure> {
    let Ok([Input { source, language: Language::Dialect, .. }]) = <[Input; 1]>::try_from(inputs) else {
        return Err(Diagnostic::error(format!("reading LLVM IR and linking modules need LLVM, {ADVICE}")).into());
    };
    let mut module = job.parse(source)?;
    job.run_passes(&mut module)?;
    Ok(job.print(module, output)?)
}

/// Safe Rust has no crashes to contain, and no way to catch a signal or to fork.
pub(super) mod process {
    use std::fs::File;
    use std::io;
    use std::path::Path;

    pub(crate) struct RemovalAtSignal;

    impl RemovalAtSignal {
        pub(crate) fn new(_: &Path) -> Self {
            Self
        }
    }

    pub(crate) fn create_unnamed(_folder: &Path) -> Option<File> {
        None
    }

    pub(crate) fn give_name(_: &File, _: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub(crate) fn map_large_file(_: &Path) -> Option<crate::Source> {
        None
    }

    pub(crate) fn contain_crashes() {}

    pub(crate) fn set_crash_message(_prefix: &str, _message: &str) {}

    pub(crate) fn await_check() {}

    pub(crate) fn stack_size() -> usize {
        64 << 20
    }

    pub(crate) fn exit(status: u8) -> ! {
        std::process::exit(status.into())
    }

    pub(crate) fn fail_with(parts: &[&[u8]]) -> ! {
        eprintln!("error: {}", String::from_utf8_lossy(&parts.concat()));
        exit(1)
    }

    /// Works on one file after another.
    pub(crate) fn for_each_isolated(
        count: usize,
        _at_once: usize,
        work: impl Fn(usize) -> u8,
        mut done: impl FnMut(usize, Option<i32>, &[u8]),
    ) -> io::Result<()> {
        (0..count).for_each(|index| done(index, Some(work(index).into()), &[]));
        Ok(())
    }
}
