//! Survives LLVM's fatal errors, which is how its back ends report what a processor lacks.
//!
//! LLVM ends the process if its handler returns, and nothing may unwind through it. So the step runs on a thread of its
//! own, and after a fatal error that thread sleeps for ever. Whatever LLVM had on its stack stays valid.

use std::cell::RefCell;
use std::ffi::{CStr, c_char};
use std::sync::{OnceLock, mpsc};
use std::thread;

use llvm_sys::error_handling::LLVMInstallFatalErrorHandler;

/// What to do at a fatal error outside any step. LLVM ends the process afterwards.
pub(crate) type Fallback = fn(&[u8]);

static FALLBACK: OnceLock<Fallback> = OnceLock::new();

thread_local! {
    static WAITING_CALLER: RefCell<Option<mpsc::Sender<String>>> = const { RefCell::new(None) };
}

extern "C" fn on_fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a C string.
    let reason = unsafe { CStr::from_ptr(reason) }.to_bytes().trim_ascii_end();
    if let Some(caller) = WAITING_CALLER.take() {
        _ = caller.send(String::from_utf8_lossy(reason).into_owned());
        loop {
            thread::park();
        }
    }
    if let Some(fallback) = FALLBACK.get() {
        fallback(reason);
    }
}

/// Sets LLVM's process-wide handler. Only the first call counts.
pub(crate) fn install(fallback: Fallback) {
    if FALLBACK.set(fallback).is_ok() {
        // SAFETY: the handler may be called on any thread, and LLVM copes with its returning.
        unsafe { LLVMInstallFatalErrorHandler(Some(on_fatal_error)) };
    }
}

/// A step that the caller lends to the thread.
struct Lent(*mut (dyn FnMut() + 'static));

// SAFETY: the caller waits until the thread is done with the step, or asleep for good.
unsafe impl Send for Lent {}

/// Runs a call into LLVM, and returns the reason if it ends in a fatal error. The objects that it was working on can
/// then be read and disposed of, but not worked on again. Where no thread can start, a fatal error stays fatal.
///
/// # Safety
///
/// The step must not depend on which thread runs it.
pub(super) unsafe fn guarded<T>(step: impl FnOnce() -> T) -> Result<T, String> {
    install(|reason| eprintln!("LLVM ERROR: {}", String::from_utf8_lossy(reason)));
    let (mut step, mut result) = (Some(step), None);
    let mut work = || result = step.take().map(|step| step());
    // SAFETY: only the lifetime changes, and the thread does not use the step once this function has gone on.
    let lent =
        Lent(unsafe { std::mem::transmute::<*mut (dyn FnMut() + '_), *mut (dyn FnMut() + 'static)>(&raw mut work) });
    let (sender, receiver) = mpsc::channel();
    let run = move || {
        let lent = lent;
        WAITING_CALLER.set(Some(sender));
        // SAFETY: the caller is waiting, and does not touch the step.
        unsafe { (*lent.0)() };
        WAITING_CALLER.take();
    };
    let stack = stacker::remaining_stack().unwrap_or(0).max(8 << 20);
    match thread::Builder::new().stack_size(stack).spawn(run) {
        Err(_) => work(),
        Ok(worker) => match receiver.recv() {
            Ok(reason) => return Err(reason),
            Err(mpsc::RecvError) => worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        },
    }
    Ok(result.expect("the step has run"))
}
