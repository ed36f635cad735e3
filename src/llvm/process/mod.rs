//! What the command needs from the operating system to survive LLVM, which may crash or abort on bad input.
//!
//! Everything here changes the whole process, so only the command line uses it, never the library.

mod fork;
mod signals;
mod slot;

pub(crate) use fork::{await_check, check_beside, for_each_isolated};
pub(crate) use signals::{RemovalAtSignal, contain_crashes, fail_with, hand_over_to_program, set_crash_message};

/// Ends the process at once. Running LLVM's static destructors would only take time.
pub(crate) fn exit(status: u8) -> ! {
    // SAFETY: `_exit` may be called at any time.
    unsafe { libc::_exit(status.into()) }
}

/// How large a stack to give LLVM, which recurses on nested types, constants and metadata. Untouched stack costs only
/// address space, so this is large unless that is limited.
pub(crate) fn stack_size() -> usize {
    let limit = |resource| {
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: libc::RLIM_INFINITY };
        // SAFETY: the pointer is to a live `rlimit`.
        unsafe { libc::getrlimit(resource, &raw mut limit) };
        usize::try_from(limit.rlim_cur).unwrap_or(usize::MAX)
    };
    (limit(libc::RLIMIT_AS).min(limit(libc::RLIMIT_DATA)) / 8).min(1 << 30)
}
