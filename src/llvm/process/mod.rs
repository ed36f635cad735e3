//! What the command needs from the operating system to survive LLVM, which may crash or abort on bad input.
//!
//! Everything here changes the whole process, so only the command line uses it, never the library.

mod fork;
mod limits;
mod signals;
mod slot;

pub(crate) use fork::{await_check, check_beside, for_each_isolated};
pub(crate) use limits::{stack_size, with_memory_budget};
pub(crate) use signals::{RemovalAtSignal, contain_crashes, fail_with, hand_over_to_program, set_crash_message};

/// Ends the process at once. Running LLVM's static destructors would only take time.
pub(crate) fn exit(status: u8) -> ! {
    // SAFETY: `_exit` may be called at any time.
    unsafe { libc::_exit(status.into()) }
}
