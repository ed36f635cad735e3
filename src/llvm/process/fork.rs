//! Work in a forked child, which shares the parent's memory and needs no second start of LLVM.

use std::ffi::c_int;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::atomic::{AtomicI32, Ordering};

use super::exit;
use super::signals::{abandon, handle, print_failure};

/// Tells the parent that the check has failed, in case the invalid module has sent it into an endless loop.
const CHECK_FAILED: c_int = libc::SIGUSR1;

/// The child that `check_beside` started, or 0.
static CHECKER: AtomicI32 = AtomicI32::new(0);

/// Runs `work` in a child, which exits with its result. Only this thread lives on there, so others must be idle.
fn fork(work: impl FnOnce() -> u8) -> io::Result<libc::pid_t> {
    // SAFETY: idle threads hold no lock that the child needs, and the child never returns into the parent's code.
    match unsafe { libc::fork() } {
        -1 => Err(io::Error::last_os_error()),
        0 => {
            #[cfg(target_os = "linux")]
            // SAFETY: this only asks for a signal when the parent ends.
            unsafe {
                libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGTERM);
            }
            exit(work())
        }
        child => Ok(child),
    }
}

/// Waits for a child, or any child for -1. The handlers restart the call if they return.
fn wait(child: libc::pid_t) -> io::Result<(libc::pid_t, ExitStatus)> {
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
    let child = fork(|| {
        let failed = !passes();
        if failed && std::os::unix::process::parent_id() == parent {
            // SAFETY: `kill` touches no memory.
            unsafe { libc::kill(parent.cast_signed(), CHECK_FAILED) };
        }
        failed.into()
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
