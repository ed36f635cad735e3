//! Turns crashes into error messages, and removes temporary files however the process ends.
//!
//! The heap may be damaged by the time a handler runs, so messages are made beforehand, and handlers call only what
//! POSIX allows them to.

use std::ffi::{CStr, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use libc::{SIGABRT, SIGBUS, SIGFPE, SIGHUP, SIGILL, SIGINT, SIGQUIT, SIGSEGV, SIGTERM, SIGTRAP, SIGXCPU};

use super::slot::Slot;
use super::{await_check, exit, fork, scratch};

const CRASHES: [c_int; 6] = [SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP];
pub(super) const INTERRUPTIONS: [c_int; 5] = [SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXCPU];

/// `file: error: `
static PREFIX: Slot = Slot::new();
static CRASH_MESSAGE: Slot = Slot::new();
/// The output, and those that are written beside it.
static TEMPORARY_FILES: [Slot; 3] = [const { Slot::new() }; 3];
static FAILING: AtomicBool = AtomicBool::new(false);
/// A bit for each signal whose action we have set, and for each of those that our parent left ignored.
static CHANGED: AtomicU64 = AtomicU64::new(0);
static IGNORED_AT_FIRST: AtomicU64 = AtomicU64::new(0);

/// While this lives, a file is removed if the process ends without running destructors.
pub(crate) struct RemovalAtSignal(&'static Slot);

impl RemovalAtSignal {
    pub(crate) fn new(path: &Path) -> Self {
        let slot = TEMPORARY_FILES.iter().find(|slot| slot.get().is_none()).expect("at most three temporary files");
        slot.set(path.as_os_str().as_bytes());
        Self(slot)
    }
}

impl Drop for RemovalAtSignal {
    fn drop(&mut self) {
        self.0.clear();
    }
}

fn remove_temporary_files() {
    scratch::dismiss_janitor();
    for path in TEMPORARY_FILES.iter().filter_map(Slot::get) {
        // SAFETY: the path ends in a NUL.
        unsafe { libc::unlink(path.as_ptr()) };
    }
}

/// Ends the process with status 1, when the reason has been given.
pub(super) fn abandon() -> ! {
    fork::stop_the_checked();
    remove_temporary_files();
    exit(1)
}

/// Sets what starts the message of any sudden end, and the rest of it for a crash.
pub(crate) fn set_crash_message(prefix: &str, message: &str) {
    PREFIX.set(prefix.as_bytes());
    CRASH_MESSAGE.set(message.as_bytes());
}

pub(super) fn print_failure(parts: &[&[u8]]) {
    let prefix = PREFIX.get().map_or(&b"error: "[..], CStr::to_bytes);
    for part in [prefix].iter().chain(parts).chain([&&b"\n"[..]]) {
        // SAFETY: the pointer and the length are a slice's.
        unsafe { libc::write(libc::STDERR_FILENO, part.as_ptr().cast(), part.len()) };
    }
}

/// Ends the process with an error. If a check is running beside us, its finding is the cause, and is all that is said.
pub(crate) fn fail_with(parts: &[&[u8]]) -> ! {
    if FAILING.swap(true, Ordering::SeqCst) {
        loop {
            // SAFETY: this only waits, for the thread that failed first to end the process.
            unsafe { libc::pause() };
        }
    }
    await_check();
    print_failure(parts);
    abandon()
}

/// Ends the process with the current step's message for a sudden end.
pub(super) fn fail_in_step(detail: &[u8]) -> ! {
    fail_with(&[CRASH_MESSAGE.get().map_or(b"crashed", CStr::to_bytes), detail])
}

extern "C" fn on_crash(_: c_int) {
    fail_in_step(b"")
}

fn on_fatal_error(reason: &[u8]) {
    fail_with(&[b"LLVM cannot go on: ", reason]);
}

/// Dies of the signal after all, because that is how a shell or `make` learns that it should stop too.
extern "C" fn on_interruption(signal: c_int) {
    remove_temporary_files();
    set_action(signal, libc::SIG_DFL);
    // SAFETY: `raise` has no preconditions.
    unsafe { libc::raise(signal) };
}

/// Sets what a signal does, and returns what it did. Handlers run on the spare stack that Rust gives each thread.
pub(super) fn set_action(signal: c_int, handler: libc::sighandler_t) -> libc::sighandler_t {
    // SAFETY: all zeros is a valid `sigaction`, and `handler` is a constant of libc's or comes from `handle`.
    unsafe {
        let [mut new, mut old]: [libc::sigaction; 2] = std::mem::zeroed();
        new.sa_sigaction = handler;
        new.sa_flags = libc::SA_ONSTACK | libc::SA_RESTART;
        libc::sigaction(signal, &raw const new, &raw mut old);
        note_change(signal, old.sa_sigaction);
        old.sa_sigaction
    }
}

pub(super) fn handle(signal: c_int, handler: extern "C" fn(c_int)) -> libc::sighandler_t {
    set_action(signal, handler as libc::sighandler_t)
}

/// Rust's start-up code ignores this signal, so what we inherited is noted before that runs.
#[cfg(target_os = "linux")]
#[used]
#[unsafe(link_section = ".init_array")]
static NOTE_SIGPIPE: extern "C" fn() = {
    extern "C" fn note() {
        // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only reads.
        let inherited = unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            libc::sigaction(libc::SIGPIPE, std::ptr::null(), &raw mut action);
            action.sa_sigaction
        };
        note_change(libc::SIGPIPE, inherited);
    }
    note
};

fn note_change(signal: c_int, from: libc::sighandler_t) {
    let bit = 1 << signal;
    if CHANGED.fetch_or(bit, Ordering::SeqCst) & bit == 0 && from == libc::SIG_IGN {
        IGNORED_AT_FIRST.fetch_or(bit, Ordering::SeqCst);
    }
}

/// Makes each signal do what it did when the process began.
pub(super) fn restore_inherited_actions() {
    let (changed, ignored) =
        (CHANGED.load(Ordering::SeqCst) | 1 << libc::SIGPIPE, IGNORED_AT_FIRST.load(Ordering::SeqCst));
    for signal in (1..64).filter(|signal| changed >> signal & 1 == 1) {
        set_action(signal, if ignored >> signal & 1 == 1 { libc::SIG_IGN } else { libc::SIG_DFL });
    }
}

/// From now on, a crash or one of LLVM's fatal errors is a message and exit status 1.
pub(crate) fn contain_crashes() {
    CRASHES.into_iter().for_each(|signal| _ = handle(signal, on_crash));
    for signal in INTERRUPTIONS {
        // What `nohup` has turned off stays off.
        if handle(signal, on_interruption) == libc::SIG_IGN {
            set_action(signal, libc::SIG_IGN);
        }
    }
    // A file that grows past its limit is then a failed write, like a full disk.
    set_action(libc::SIGXFSZ, libc::SIG_IGN);
    // If our parent left this ignored, we could not learn how our children end.
    set_action(libc::SIGCHLD, libc::SIG_DFL);
    crate::llvm::native::recover::install(on_fatal_error);
}
