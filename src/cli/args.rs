//! The flags, and the rules about which go together.

use std::ffi::OsString;
use std::fs::File;
use std::io::{IsTerminal, Read, Write};
use std::num::NonZero;
use std::path::{Path, PathBuf};

use clap::error::ErrorKind;
use clap::{ArgAction, ColorChoice, Command, CommandFactory, FromArgMatches, Parser};

use super::expect::Strictness;
use super::format::{self, Emit};
use super::passes::PassArgs;
use super::watch::WatchArgs;
use super::{backend, help, spelling, split};
use crate::Source;

const EXAMPLES: &str = "\
Examples:
  rtranslate --import-llvm a.bc -o a.mlir       LLVM IR to dialect text
  rtranslate --export-llvm a.mlir -o a.ll       dialect text to LLVM IR
  rtranslate a.mlir --mem2reg --canonicalize    run passes and print the result
  rtranslate a.mlir -O2 -o a.o                  optimise and compile
  rtranslate a.mlir --emit=exe -lm -o a         link a program
  rtranslate --run a.mlir -- one two            run it under the JIT
  rtranslate --roundtrip a.bc                   check that nothing is lost
  rtranslate *.bc --emit=obj --out-dir build    many files, in parallel

Long flags also work with one dash. The exit status is 0 when done, 1 for bad input or failed work, 2 for wrong usage.";

/// Lossless, fast translation between LLVM 22 and MLIR's LLVM dialect
#[derive(Parser)]
#[command(name = "rtranslate", args_override_self = true, after_help = EXAMPLES, styles = clap::builder::Styles::styled())]
pub(super) struct Args {
    /// Dialect text (.mlir), LLVM IR (.ll) or bitcode (.bc), and objects or libraries to link; `-` or none means stdin
    #[arg(value_name = "INPUT")]
    inputs: Vec<PathBuf>,
    /// Those of the inputs that are native code already, once they are sorted out.
    #[arg(skip)]
    link_inputs: Vec<PathBuf>,

    /// Read LLVM IR or bitcode, and write dialect text
    #[arg(long, help_heading = "What to do")]
    pub import_llvm: bool,
    /// Read dialect text, and write LLVM IR or native code
    #[arg(long, visible_alias = "mlir-to-llvmir", conflicts_with = "import_llvm", help_heading = "What to do")]
    pub export_llvm: bool,
    /// Import, print, parse and export; show a diff and fail if the module changed
    #[arg(long, conflicts_with_all = ["output", "out_dir", "emit", "llvm_text", "object"], help_heading = "What to do")]
    pub roundtrip: bool,

    /// Write to this file, whose extension chooses the format [default: stdout]
    #[arg(short, long, value_name = "FILE", help_heading = "Output")]
    pub output: Option<PathBuf>,
    /// Write a file for each input into this folder
    #[arg(long, value_name = "DIR", conflicts_with = "output", help_heading = "Output")]
    pub out_dir: Option<PathBuf>,
    /// The format, whatever the extension
    #[arg(long, alias = "filetype", value_name = "FORMAT", ignore_case = true, help_heading = "Output")]
    pub emit: Option<Emit>,
    /// The same as --emit=ll
    #[arg(short = 'S', conflicts_with_all = ["emit", "object"], help_heading = "Output")]
    pub llvm_text: bool,
    /// The same as --emit=obj
    #[arg(short = 'c', conflicts_with = "emit", help_heading = "Output")]
    pub object: bool,
    /// The same as --emit=mlirbc
    #[arg(long, conflicts_with_all = ["emit", "llvm_text", "object", "roundtrip"], help_heading = "Output")]
    pub emit_bytecode: bool,

    #[cfg(feature = "llvm")]
    #[command(flatten)]
    pub import: backend::ImportArgs,
    #[command(flatten, next_help_heading = "Dialect text")]
    pub text: TextArgs,
    #[command(flatten, next_help_heading = "Passes, which run in the order given")]
    pub passes: PassArgs,
    #[command(flatten)]
    pub watch: WatchArgs,
    #[command(flatten)]
    pub native: backend::NativeArgs,
    #[command(flatten, next_help_heading = "Testing")]
    pub testing: TestArgs,
    #[command(flatten, next_help_heading = "General")]
    pub general: GeneralArgs,
}

#[derive(clap::Args)]
pub(super) struct TextArgs {
    /// Print every op in generic form
    #[arg(long)]
    pub mlir_print_op_generic: bool,
    /// Print locations, which hold the debug info of imported code
    #[arg(long, value_name = "BOOL", action = ArgAction::Set, num_args = 0..=1, require_equals = true)]
    #[arg(default_value = "true", default_missing_value = "true", hide_possible_values = true)]
    #[arg(value_parser = clap::builder::BoolishValueParser::new())]
    pub mlir_print_debuginfo: bool,
    /// Accept ops of unknown dialects, in generic form
    #[arg(long)]
    pub allow_unregistered_dialect: bool,
}

#[derive(clap::Args)]
pub(super) struct TestArgs {
    /// Treat the input as several, separated by `// -----`
    #[arg(long, value_name = "MARKER", num_args = 0..=1, require_equals = true, default_missing_value = split::MARKER)]
    pub split_input_file: Option<String>,
    /// The line between their outputs [default: `// -----` in dialect text, else none]
    #[arg(long, value_name = "MARKER")]
    pub output_split_marker: Option<String>,
    /// Succeed if the messages are those that `expected-error {{…}}` comments announce
    #[arg(long, value_name = "WHICH", num_args = 0..=1, require_equals = true, default_missing_value = "all")]
    pub verify_diagnostics: Option<Strictness>,
    /// Verify the module after every pass
    #[arg(long)]
    pub verify_each: bool,
}

#[derive(clap::Args)]
pub(super) struct GeneralArgs {
    /// How many threads to use, or files to work on at once [default: one for each core]
    #[arg(short, long, alias = "threads", value_name = "N")]
    pub jobs: Option<usize>,
    /// Print how long each step took
    #[arg(long, aliases = ["mlir-timing", "time-passes"])]
    pub timing: bool,
    /// Print no warnings
    #[arg(short = 'w', long, alias = "error-diagnostics-only")]
    pub no_warnings: bool,
    /// Whether messages are in colour; `auto` follows the terminal and NO_COLOR
    #[arg(long, value_name = "WHEN", num_args = 0..=1, require_equals = true)]
    #[arg(default_value = "auto", default_missing_value = "always")]
    pub color: ColorChoice,
    /// Print completions for a shell
    #[arg(long, value_name = "SHELL", exclusive = true)]
    pub completions: Option<clap_complete::Shell>,
    /// Print the manual page
    #[arg(long, exclusive = true)]
    pub man: bool,

    #[arg(long, hide = true)]
    pub mlir_disable_threading: bool,
    /// Flags of LLVM's and MLIR's tools that ask for what always holds here.
    #[arg(long = "opaque-pointers", hide = true)]
    #[arg(aliases = ["emit-expensive-warnings", "mlir-print-op-on-diagnostic", "mlir-print-assume-verified"])]
    #[arg(aliases = ["convert-debug-rec-to-intrinsics", "disable-auto-upgrade-debug-info"])]
    _without_effect: bool,
}

/// The definition that parsing, help, completions and the manual page share.
pub(super) fn command() -> Command {
    Args::command().version(&*format!("{} ({})", env!("CARGO_PKG_VERSION"), backend::describe()).leak())
}

/// Ends the process as clap does for a wrong flag.
pub(super) fn refuse(message: impl std::fmt::Display) -> ! {
    command().error(ErrorKind::ArgumentConflict, message).exit()
}

pub(super) fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, NonZero::get)
}

/// Whether a file goes to the linker as it is. A build with `-flto` leaves bitcode in its objects.
fn is_link_input(path: &Path) -> bool {
    let is_bitcode = || {
        let mut start = Vec::new();
        let read = |file: File| file.take(4).read_to_end(&mut start);
        path.is_file() && File::open(path).and_then(read).is_ok() && Source::new("", start).is_bitcode()
    };
    let extension = format::extension(path).unwrap_or_default();
    ["o", "obj", "a", "lib", "so", "dylib"].contains(&extension.as_str()) && !is_bitcode()
}

impl Args {
    /// Reads the command line. Ends the process if it is wrong, or asks for help.
    pub(super) fn from_command_line() -> Self {
        let mut words: Vec<OsString> = std::env::args_os().collect();
        let mut command = command();
        command.build();
        spelling::normalize(&command, &mut words);
        let is_lost = words.len() == 1 && std::io::stdin().is_terminal();
        if is_lost || words.iter().take_while(|&word| word != "--").any(|word| word == "-h") {
            // Nobody is left to tell if this fails.
            _ = writeln!(std::io::stdout(), "{}", help::short(&command));
            std::process::exit(if is_lost { 2 } else { 0 });
        }
        let parsed = Self::from_arg_matches(&command.get_matches_from(words));
        let mut args = parsed.unwrap_or_else(|error| error.format(&mut self::command()).exit());
        args.link_inputs = args.inputs.extract_if(.., |path| is_link_input(path)).collect();
        args.check().unwrap_or_else(|message| refuse(message));
        args
    }

    fn check(&self) -> Result<(), String> {
        let (modules, emit) = (self.modules().count(), Emit::choose(self));
        if self.out_dir.is_some() && (modules == 0 || self.modules().any(|path| path == "-")) {
            return Err("--out-dir names each output after its input, so the inputs must be files".into());
        }
        if self.testing.split_input_file.is_some() && emit.is_binary() && emit != Emit::Bc {
            return Err("--split-input-file joins the outputs, so they must be text or bitcode".into());
        }
        let is_testing = self.testing.split_input_file.is_some() || self.testing.verify_diagnostics.is_some();
        if modules > 1 && is_testing && !self.is_batch() {
            return Err("--split-input-file and --verify-diagnostics take one input, or --out-dir".into());
        }
        Emit::check_name(self)?;
        self.native.check(self)
    }

    /// The inputs to translate.
    pub(super) fn modules(&self) -> impl Iterator<Item = &Path> {
        self.inputs.iter().map(PathBuf::as_path)
    }

    /// The others.
    pub(super) fn link_inputs(&self) -> impl Iterator<Item = &Path> {
        self.link_inputs.iter().map(PathBuf::as_path)
    }

    pub(super) fn is_batch(&self) -> bool {
        self.out_dir.is_some() || (self.roundtrip && self.modules().count() > 1)
    }

    /// How many threads were asked for, within reason: thousands would spend minutes looking for each other's work.
    pub(super) fn threads(&self) -> Option<usize> {
        let asked = if self.general.mlir_disable_threading { Some(1) } else { self.general.jobs };
        asked.filter(|&jobs| jobs > 0).map(|jobs| jobs.min(8 * cores()))
    }
}
