//! Many inputs at once. Each gets a process of its own, so that one crash spoils one file.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Instant;

use indicatif::{ProgressBar, ProgressStyle};

use super::args::{self, Args};
use super::backend::process;
use super::format::Emit;
use super::job::Job;
use super::{FAILED, report};
use crate::{Diagnostic, Position};

struct Task<'a> {
    input: &'a Path,
    output: Option<PathBuf>,
}

fn plan(args: &Args) -> Vec<Task<'_>> {
    let extension = Emit::choose(args).extension();
    let output =
        |input: &Path, folder: &Path| folder.join(input.file_name().unwrap_or("_".as_ref())).with_extension(extension);
    let task = |input| Task { input, output: args.out_dir.as_deref().map(|folder| output(input, folder)) };
    let tasks: Vec<_> = args.modules().map(task).collect();
    let mut writers = HashMap::new();
    for Task { input, output } in &tasks {
        if let Some(output) = output
            && let Some(first) = writers.insert(output, input)
        {
            let [first, second, output] = [first, input, output.as_path()].map(Path::display);
            args::refuse(format!("'{first}' and '{second}' would both be written to '{output}'"));
        }
    }
    tasks
}

fn report_about(path: &Path, message: String) {
    report::report(&[Diagnostic::error(message).at_position(Position::new(path.display().to_string(), 0, 0))]);
}

fn relay(input: &Path, status: Option<i32>, messages: &[u8]) {
    _ = std::io::stderr().write_all(messages);
    if status.is_none() {
        report_about(input, "the work on this file was killed, perhaps for lack of memory".into());
    }
}

fn summarize(total: usize, mut failed: Vec<&Path>, start: Instant) {
    let (done, seconds) = (total - failed.len(), start.elapsed().as_secs_f64());
    let mut summary = format!("{done} of {total} {} done in {seconds:.1} s", if total == 1 { "file" } else { "files" });
    if !failed.is_empty() {
        failed.sort();
        let names: String = failed.iter().map(|path| format!("\n  {}", path.display())).collect();
        summary += &format!("; {} failed:{names}", failed.len());
    }
    report::print(&(summary + "\n"));
}

/// Returns the exit status.
pub(super) fn run(args: &Args) -> u8 {
    let (start, tasks) = (Instant::now(), plan(args));
    if let Some(folder) = &args.out_dir
        && let Err(cause) = std::fs::create_dir_all(folder)
    {
        report_about(folder, format!("cannot create the folder: {cause}"));
        return FAILED;
    }
    let workers = args.threads().unwrap_or_else(args::cores);
    let at_once = workers.min(tasks.len());
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len} {elapsed}").expect("the template is valid");
    let progress = ProgressBar::new(tasks.len() as u64).with_style(style);
    progress.tick();

    let mut failed = Vec::new();
    let work = |index: usize| {
        Job::new(args, vec![tasks[index].input], tasks[index].output.as_deref()).run(Some(workers / at_once))
    };
    let outcome = process::for_each_isolated(tasks.len(), at_once, work, |index, status, messages| {
        progress.suspend(|| relay(tasks[index].input, status, messages));
        progress.inc(1);
        failed.extend((status != Some(0)).then_some(tasks[index].input));
    });
    progress.finish_and_clear();
    if let Err(cause) = outcome {
        report::report(&[Diagnostic::error(format!("cannot start a worker: {cause}"))]);
        return FAILED;
    }
    let status = if failed.is_empty() { 0 } else { FAILED };
    summarize(tasks.len(), failed, start);
    status
}
