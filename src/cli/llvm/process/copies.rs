//! Tasks that each change a copy of the process, and hand back some bytes.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{Read, Seek, Write};
use std::time::{Duration, Instant};

use super::fork::{start_worker, wait};
use super::signals::restore_inherited_actions;

struct Running {
    child: libc::pid_t,
    result: File,
    start: Instant,
}

impl Running {
    fn start(task: impl FnOnce() -> Option<Vec<u8>>) -> Option<Self> {
        let (mut result, start) = (tempfile::tempfile().ok()?, Instant::now());
        let child = start_worker(|| {
            // A crash is then silent, and leaves the parent's files alone.
            restore_inherited_actions();
            task().and_then(|bytes| result.write_all(&bytes).ok()).is_none().into()
        });
        Some(Self { child: child.ok()?, result, start })
    }

    fn finish(mut self) -> Option<(Vec<u8>, Duration)> {
        wait(self.child).ok().filter(|(_, status)| status.success())?;
        let mut bytes = Vec::new();
        self.result.rewind().and_then(|()| self.result.read_to_end(&mut bytes)).ok()?;
        Some((bytes, self.start.elapsed()))
    }
}

/// Runs `task(0)` to `task(count - 1)`, `at_once` of them at a time, and tells `progress` how many are done. Returns
/// each one's result and time, or `None` if any has failed.
pub(crate) fn in_copies(
    count: usize,
    at_once: usize,
    task: impl Fn(usize) -> Option<Vec<u8>>,
    progress: impl Fn(usize),
) -> Option<Vec<(Vec<u8>, Duration)>> {
    let (mut waiting, mut running, mut results) = (0..count, VecDeque::new(), Vec::new());
    while results.len() < count {
        progress(results.len());
        let starting = waiting.by_ref().take(at_once - running.len());
        running.extend(starting.map(|index| Running::start(|| task(index))));
        results.push(running.pop_front().flatten().and_then(Running::finish));
    }
    results.into_iter().collect()
}
