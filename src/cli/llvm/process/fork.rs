//! Work in a forked child, which shares the parent's memory and needs no second start of LLVM.

use std::collections::HashMap;
use std::ffi::c_int;
use std::io::{self, Read, Seek};
use std::os::fd::AsRawFd;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::atomic::{AtomicI32, Ordering};

use super::exit;
use super::signals::{abandon, handle, print_failure};

/// Tells the parent that the check has failed, in case the invalid module has sent it into an endless loop.
const CHECK_FAILED: c_int = libc::SIGUSR1;

/// The child that `check_beside` started, or 0.
static CHECKER: AtomicI32 = AtomicI32::new(0);
/// In that child, the process that it checks for; elsewhere 0.
static CHECKED: AtomicI32 = AtomicI32::new(0);

/// Runs `work` in a child, which exits with its result.
///
/// # Safety
///
/// Only this thread lives on in the child, so no other may hold a lock or be changing anything.
pub(super) unsafe fn fork(work: impl FnOnce() -> u8) -> io::Result<libc::pid_t> {
    // SAFETY: the caller answers for the other threads, and the child never returns into the parent's code.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        0 => exit(work()),
        child => Ok(child),
    }
}

/// Runs `work` in a child that does not outlive us.
pub(super) fn start_worker(work: impl FnOnce() -> u8) -> io::Result<libc::pid_t> {
    let work = || {
        // The check is the parent's to wait for.
        CHECKER.store(0, Ordering::SeqCst);
        #[cfg(target_os = "linux")]
        // SAFETY: this only asks for a signal when the parent ends.
        unsafe {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGTERM);
        }
        work()
    };
    // SAFETY: the command forks between its steps, when its other threads are idle.
    unsafe { fork(work) }
}

/// If this process is a check, stops the one that waits for it.
pub(super) fn stop_the_checked() {
    let parent = CHECKED.load(Ordering::SeqCst);
    if parent != 0 && std::os::unix::process::parent_id().cast_signed() == parent {
        // SAFETY: `kill` touches no memory.
        unsafe { libc::kill(parent, CHECK_FAILED) };
    }
}

/// Waits for a child, or any child for -1. The handlers restart the call if they return.
pub(super) fn wait(child: libc::pid_t) -> io::Result<(libc::pid_t, ExitStatus)> {
    let mut status = 0;
    // SAFETY: the pointer is to a live integer.
    match unsafe { libc::waitpid(child, &raw mut status, 0) } {
        -1 => Err(io::Error::last_os_error()),
        child => Ok((child, ExitStatus::from_raw(status))),
    }
}

extern "C" fn on_failed_check(_: c_int) {
    abandon()
}

/// Runs a check in a child while the caller goes on. If it fails it must say why, and this process then ends with
/// status 1. Call [`await_check`] before anything becomes visible. An error means that no child could be started.
pub(crate) fn check_beside(passes: impl FnOnce() -> bool) -> io::Result<()> {
    await_check();
    handle(CHECK_FAILED, on_failed_check);
    let parent = std::process::id();
    let child = start_worker(|| {
        CHECKED.store(parent.cast_signed(), Ordering::SeqCst);
        if passes() { 0 } else { abandon() }
    })?;
    CHECKER.store(child, Ordering::SeqCst);
    Ok(())
}

/// Returns once the check that runs beside us, if any, has passed.
pub(crate) fn await_check() {
    let child = CHECKER.swap(0, Ordering::SeqCst);
    if child == 0 {
        return;
    }
    match wait(child).ok().and_then(|(_, status)| status.code()) {
        Some(0) => {}
        Some(_) => abandon(),
        None => {
            print_failure(&[b"LLVM's verifier was killed, perhaps for lack of memory"]);
            abandon()
        }
    }
}

/// Runs `work(0)` to `work(count - 1)`, each in a child, `at_once` of them at a time. `done` gets each one's index, its
/// exit status unless it was killed, and what it wrote to standard error. The caller must have one thread.
pub(crate) fn for_each_isolated(
    count: usize,
    at_once: usize,
    work: impl Fn(usize) -> u8,
    mut done: impl FnMut(usize, Option<i32>, &[u8]),
) -> io::Result<()> {
    let mut waiting = 0..count;
    let mut running = HashMap::new();
    while !waiting.is_empty() || !running.is_empty() {
        for index in waiting.by_ref().take(at_once - running.len()) {
            let messages = tempfile::tempfile()?;
            let child = start_worker(|| {
                // SAFETY: both descriptors are open, and this one is meant to be replaced.
                unsafe { libc::dup2(messages.as_raw_fd(), libc::STDERR_FILENO) };
                work(index)
            })?;
            running.insert(child, (index, messages));
        }
        let (child, status) = wait(-1)?;
        if let Some((index, mut file)) = running.remove(&child) {
            let mut messages = Vec::new();
            file.rewind().and_then(|()| file.read_to_end(&mut messages))?;
            done(index, status.code(), &messages);
        }
    }
    Ok(())
}
