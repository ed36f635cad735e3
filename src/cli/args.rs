//! The flags.

use std::path::PathBuf;

use clap::{ArgAction, CommandFactory, FromArgMatches, Parser};

use super::format::Emit;
use super::spelling;

/// Lossless, fast translation between LLVM 22 and MLIR's LLVM dialect
#[derive(Parser)]
#[command(name = "rtranslate", version, args_override_self = true)]
pub(super) struct Args {
    /// Dialect text (.mlir), LLVM IR (.ll) or bitcode (.bc); `-` or nothing means standard input
    #[arg(value_name = "INPUT")]
    pub inputs: Vec<PathBuf>,
    /// Read LLVM IR or bitcode, and write dialect text
    #[arg(long)]
    pub import_llvm: bool,
    /// Read dialect text, and write LLVM IR
    #[arg(long, visible_alias = "mlir-to-llvmir", conflicts_with = "import_llvm")]
    pub export_llvm: bool,
    /// Where to write
    #[arg(short, long)]
    pub output: Option<PathBuf>,
    /// What to write
    #[arg(long)]
    pub emit: Option<Emit>,
    /// The same as --emit=ll
    #[arg(short = 'S')]
    pub llvm_text: bool,
    /// Threads
    #[arg(short, long)]
    pub jobs: Option<usize>,
    /// Name LLVM's values as the dialect text does
    #[arg(long)]
    pub keep_names: bool,
    /// Print ops in generic form
    #[arg(long)]
    pub mlir_print_op_generic: bool,
    /// Print locations
    #[arg(long, action = ArgAction::Set, num_args = 0..=1, require_equals = true, default_value = "true", default_missing_value = "true")]
    pub mlir_print_debuginfo: bool,
    /// Accept ops of unknown dialects
    #[arg(long)]
    pub allow_unregistered_dialect: bool,
}

impl Args {
    pub(super) fn from_command_line() -> Self {
        let mut command = Self::command();
        command.build();
        let words = spelling::with_two_dashes(&command, std::env::args_os());
        Self::from_arg_matches(&command.get_matches_from(words)).unwrap_or_else(|error| error.exit())
    }
}
