//! The command line.
//!
//! [`args`] reads the flags, and a [`job::Job`] takes one file from input to output. All that needs LLVM is in
//! `backend`, which has a stand-in for builds without it.

mod args;
#[cfg_attr(feature = "llvm", path = "llvm/mod.rs")]
#[cfg_attr(not(feature = "llvm"), path = "no_llvm.rs")]
mod backend;
mod format;
mod job;
mod output;
mod report;
mod spelling;

use std::process::ExitCode;

use args::Args;
use backend::process;
use job::Job;

/// The exit status for bad input or failed work. Wrong usage is 2, which clap sees to.
const FAILED: u8 = 1;

/// Runs the command, and ends the process without freeing anything.
pub fn main() -> ExitCode {
    let args = Args::from_command_line();
    process::contain_crashes();
    std::panic::set_hook(Box::new(|panic| {
        let backtrace = std::backtrace::Backtrace::capture();
        let shown = backtrace.status() == std::backtrace::BacktraceStatus::Captured;
        let details = if shown { format!("{panic}\n{backtrace}") } else { panic.to_string() };
        process::fail_with(&[b"internal error, which is a bug in rtranslate: ", details.as_bytes()]);
    }));
    process::exit(stacker::grow(process::stack_size(), || run(&args)))
}

fn run(args: &Args) -> u8 {
    Job::new(args, args.inputs.first().map(AsRef::as_ref), args.output.as_deref()).run(args.jobs.unwrap_or(0))
}
