//! The command line.
//!
//! `args` reads the flags, and a `job` takes one file from input to output. All that needs LLVM is in `backend`, which
//! has a stand-in for builds without it.

mod annotate;
mod args;
#[cfg_attr(feature = "llvm", path = "llvm/mod.rs")]
#[cfg_attr(not(feature = "llvm"), path = "no_llvm.rs")]
mod backend;
mod batch;
mod expect;
mod format;
mod help;
mod input;
mod job;
mod output;
mod passes;
mod progress;
mod report;
mod spelling;
mod split;
mod steps;
mod watch;

use std::backtrace::{Backtrace, BacktraceStatus};
use std::io::{self, Write};
use std::panic::PanicHookInfo;

use anstream::{AutoStream, ColorChoice};
use args::Args;
use backend::process;
use job::Job;

use crate::Diagnostic;

/// The exit status for bad input or failed work. Wrong usage is 2, which clap sees to.
const FAILED: u8 = 1;

/// Runs the command, and ends the process without freeing anything.
///
/// # Safety
///
/// The command forks and takes over signals, so it must be all that the process does: no other thread may be running.
#[allow(unsafe_code)]
pub unsafe fn main() -> ! {
    let args = Args::from_command_line();
    choose_colour(args.general.color);
    process::contain_crashes();
    std::panic::set_hook(Box::new(fail_on_panic));
    process::exit(stacker::grow(process::stack_size(), || run(&args)))
}

/// The choice is made once, because the standard error of a batch's workers is a file.
fn choose_colour(choice: clap::ColorChoice) {
    ColorChoice::write_global(match choice {
        clap::ColorChoice::Auto => AutoStream::choice(&io::stderr()),
        clap::ColorChoice::Always => ColorChoice::Always,
        clap::ColorChoice::Never => ColorChoice::Never,
    });
}

fn fail_on_panic(panic: &PanicHookInfo<'_>) {
    let place = panic.location().map(ToString::to_string).unwrap_or_default();
    // A panic is the only way in which `stacker` reports that it got no memory.
    if place.contains("stacker") {
        process::fail_with(&[b"there is no memory for a stack; see the limits that `ulimit -v` and `ulimit -d` show"]);
    }
    let mut details = format!("{} ({place})", panic.payload_as_str().unwrap_or_default());
    let backtrace = Backtrace::capture();
    if backtrace.status() == BacktraceStatus::Captured {
        details += &format!("\n{backtrace}");
    }
    process::fail_with(&[b"internal error, which is a bug in rtranslate: ", details.as_bytes()]);
}

fn run(args: &Args) -> u8 {
    if let Some(text) = reference_text(args) {
        let written = io::stdout().write_all(&text).and_then(|()| io::stdout().flush());
        let Some(cause) = written.err().filter(|cause| cause.kind() != io::ErrorKind::BrokenPipe) else { return 0 };
        report::report(&[Diagnostic::error(format!("cannot write the output: {cause}"))]);
        return FAILED;
    }
    if let Err(error) = args.native.prepare() {
        report::report(error.diagnostics());
        return FAILED;
    }
    if args.is_batch() {
        return batch::run(args);
    }
    Job::new(args, args.modules().collect(), args.output.as_deref()).run(args.threads())
}

/// What a flag that needs no input asks for.
fn reference_text(args: &Args) -> Option<Vec<u8>> {
    let mut text = Vec::new();
    if let Some(shell) = args.general.completions {
        clap_complete::generate(shell, &mut args::command(), "rtranslate", &mut text);
    } else if args.general.man {
        clap_mangen::Man::new(args::command()).render(&mut text).ok()?;
    } else {
        text = args.native.reference_text()?.into();
    }
    Some(text)
}
