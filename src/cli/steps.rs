//! Keeps track of what a job is doing, for `--timing`, for a terminal and for the message if it crashes.

use std::time::{Duration, Instant};

use super::backend::process;
use super::{progress, report};

/// Work that has taken this long shows its step on a terminal.
const LONG: Duration = Duration::from_millis(500);

/// A part of a job.
#[derive(Clone, Copy)]
pub(super) struct Step {
    /// Its line in the timings.
    pub name: &'static str,
    /// What a crash during it most likely means.
    pub crash: &'static str,
}

impl Step {
    /// A step that runs only our code, or LLVM's on a module that it has verified.
    pub(super) const fn sound(name: &'static str) -> Self {
        Self { name, crash: "memory has run out, or this is a bug in rtranslate" }
    }
}

pub(super) struct Steps {
    file: String,
    current: Option<(&'static str, Instant)>,
    durations: Vec<(String, Duration)>,
}

impl Steps {
    pub(super) fn new(file: String) -> Self {
        Self { file, current: None, durations: Vec::new() }
    }

    /// Names the file that the next steps work on.
    #[cfg(feature = "llvm")]
    pub(super) fn set_file(&mut self, file: &str) {
        file.clone_into(&mut self.file);
    }

    /// Ends the current step and begins another.
    pub(super) fn begin(&mut self, step: Step) {
        self.end();
        let message = format!("stopped in the step '{}': {}", step.name, step.crash);
        process::set_crash_message(&format!("{}: error: ", self.file), &message);
        if self.durations.iter().map(|(_, duration)| *duration).sum::<Duration>() >= LONG {
            progress::show(format!("{}: {}", self.file, step.name));
        }
        self.current = Some((step.name, Instant::now()));
    }

    fn end(&mut self) {
        if let Some((name, start)) = self.current.take() {
            self.add(name, start.elapsed());
        }
    }

    fn add(&mut self, name: &str, duration: Duration) {
        match self.durations.iter_mut().find(|(known, _)| known == name) {
            Some((_, total)) => *total += duration,
            None => self.durations.push((name.to_owned(), duration)),
        }
    }

    /// Lists the parts of the current step, which timed themselves, in its place.
    pub(super) fn itemize(&mut self, parts: impl Iterator<Item = (String, Duration)>) {
        for (name, duration) in parts {
            self.add(&name, duration);
            self.current.iter_mut().for_each(|(_, start)| *start += duration);
        }
    }

    pub(super) fn print_timings(&mut self) {
        self.end();
        let total: Duration = self.durations.iter().map(|(_, duration)| *duration).sum();
        let mut table = format!("wall time for {}:\n", self.file);
        for (name, duration) in self.durations.drain(..).chain([("total".to_owned(), total)]) {
            let (milliseconds, share) = (duration.as_secs_f64() * 1e3, duration.div_duration_f64(total) * 1e2);
            table += &format!("{milliseconds:10.1} ms {share:5.1}%  {name}\n");
        }
        report::print(&table);
    }
}
