//! The flags for linking and running.

use std::ffi::OsString;
use std::io::{self, IsTerminal};
use std::path::PathBuf;

use crate::cli::args::Args;
use crate::cli::backend::args::one_of;
use crate::cli::format::Emit;
use crate::llvm::RelocationModel;
use crate::llvm::native::program::EntryResult;

const RESULTS: &[(&str, EntryResult)] =
    &[("void", EntryResult::Void), ("f32", EntryResult::F32), ("i32", EntryResult::I32), ("i64", EntryResult::I64)];

#[derive(clap::Args)]
pub(in crate::cli) struct ProgramArgs {
    /// Run the module as a program; its exit status is ours
    #[arg(long, help_heading = "What to do")]
    #[arg(conflicts_with_all = ["output", "out_dir", "emit", "llvm_text", "object", "roundtrip"])]
    #[arg(conflicts_with_all = ["split_input_file", "verify_diagnostics"])]
    pub run: bool,
    /// The function that the program starts at [default: main]
    #[arg(short, long, value_name = "FUNCTION")]
    pub(super) entry: Option<String>,
    /// Print its result, which has this type, as mlir-runner does
    #[arg(long, value_name = "TYPE", value_parser = one_of(RESULTS))]
    pub(super) entry_point_result: Option<EntryResult>,
    /// Load these libraries and call their initialisers, as mlir-runner does
    #[arg(long, value_name = "FILES", value_delimiter = ',', requires = "run")]
    shared_libs: Vec<OsString>,
    /// Also write the object that is run
    #[arg(long, requires = "run")]
    pub(super) dump_object_file: bool,
    /// Its name [default: the input's, with .o added]
    #[arg(long, value_name = "FILE", requires = "run")]
    pub(super) object_filename: Option<PathBuf>,
    /// Link this library
    #[arg(short = 'l', value_name = "LIBRARY")]
    pub(super) libraries: Vec<OsString>,
    /// Look for libraries in this folder too
    #[arg(short = 'L', value_name = "DIR")]
    pub(super) library_folders: Vec<PathBuf>,
    /// The C compiler that links [default: $CC, or else cc]
    #[arg(long, value_name = "COMMAND")]
    pub(super) linker: Option<OsString>,
    /// One more argument for it
    #[arg(long, value_name = "ARG", allow_hyphen_values = true)]
    pub(super) link_arg: Vec<OsString>,
    /// Compile in up to this many parts, in parallel [default: 1 for an object, else by the module's size]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub(super) codegen_units: Option<u16>,
    /// The arguments of the program that --run runs
    #[arg(last = true, value_name = "ARGS", requires = "run", help_heading = None)]
    pub(super) arguments: Vec<OsString>,
}

impl ProgramArgs {
    pub(in crate::cli) fn check(&self, args: &Args) -> Result<(), String> {
        let emit = Emit::choose(args);
        let is_program = self.run || emit == Emit::Exe;
        let links = is_program || emit == Emit::Shared;
        let lacks_module = args.modules().next().is_none() && io::stdin().is_terminal();
        if let Some(path) = args.link_inputs().next().filter(|_| !links || lacks_module) {
            return Err(format!("'{}' can only be linked to a module, with --emit=exe or --run", path.display()));
        }
        if self.codegen_units.is_some() && !links && emit != Emit::Obj {
            return Err("--codegen-units is for an object, a program or a shared library".into());
        }
        let joins_parts = self.codegen_units.is_some() && self.libraries.is_empty();
        if !links && !joins_parts && self.instructs_linker() {
            return Err("-l, -L, --linker and --link-arg are for making a program; add --emit=exe".into());
        }
        if !is_program && (self.entry.is_some() || self.entry_point_result.is_some()) {
            return Err("--entry and --entry-point-result are for a program; add --run or --emit=exe".into());
        }
        if emit == Emit::Shared && args.native.target.relocation_model == RelocationModel::Static {
            return Err("a shared library can be loaded anywhere, so it cannot have --relocation-model=static".into());
        }
        Ok(())
    }

    fn instructs_linker(&self) -> bool {
        self.linker.is_some() || self.libraries.len() + self.library_folders.len() + self.link_arg.len() > 0
    }

    /// The JIT has the maths library, and nothing else that these flags can ask for.
    pub(super) fn needs_linker(&self) -> bool {
        self.linker.is_some() || !self.link_arg.is_empty() || self.libraries.iter().any(|name| name != "m")
    }

    /// Scripts join the list from variables, some of which may be empty.
    pub(super) fn shared_libs(&self) -> impl Iterator<Item = PathBuf> {
        self.shared_libs.iter().filter(|path| !path.is_empty()).map(PathBuf::from)
    }

    /// A command line of `mlir-runner`'s is for this machine's processor, as it is there.
    pub(in crate::cli) fn default_cpu(&self) -> Option<String> {
        let is_runners = self.run && (self.entry_point_result.is_some() || !self.shared_libs.is_empty());
        is_runners.then(|| "native".to_owned())
    }
}
