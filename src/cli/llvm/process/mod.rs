//! What the command needs from the operating system to survive LLVM, which may crash or abort on bad input.
//!
//! Everything here changes the whole process or forks it, which is sound only because the command knows all its
//! threads. That is what [`crate::cli::main`] asks of its caller.

mod copies;
mod fork;
mod launch;
mod limits;
mod memory;
mod scratch;
mod signals;
mod slot;
mod unnamed;

pub(crate) use copies::in_copies;
pub(crate) use fork::{await_check, check_beside, for_each_isolated};
pub(crate) use launch::{enter, execute, load_plugins};
pub(crate) use limits::{Budget, stack_size};
pub(crate) use memory::{map_large_file, return_free_memory, share_workers_memory};
pub(crate) use scratch::Scratch;
pub(crate) use signals::{RemovalAtSignal, contain_crashes, fail_with, set_crash_message};
pub(crate) use unnamed::{create_unnamed, give_name};

/// Ends the process at once. Running LLVM's static destructors would only take time.
pub(crate) fn exit(status: u8) -> ! {
    // SAFETY: `_exit` may be called at any time.
    unsafe { libc::_exit(status.into()) }
}
