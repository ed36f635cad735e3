//! How much stack, memory and time LLVM gets.

use std::ffi::c_int;

use libc::{RLIM_INFINITY, RLIMIT_AS, RLIMIT_DATA, itimerval, rlimit, timeval};

use super::signals::{fail_in_step, handle};

fn data_limit() -> rlimit {
    let mut limit = rlimit { rlim_cur: RLIM_INFINITY, rlim_max: RLIM_INFINITY };
    // SAFETY: the pointer is to a live `rlimit`.
    unsafe { libc::getrlimit(RLIMIT_DATA, &raw mut limit) };
    limit
}

fn set_data_limit(limit: rlimit) {
    // SAFETY: the pointer is to a live `rlimit`.
    unsafe { libc::setrlimit(RLIMIT_DATA, &raw const limit) };
}

/// How large a stack to give LLVM, which recurses on nested types, constants and metadata. Untouched stack costs only
/// address space, so this is large unless that is limited.
pub(crate) fn stack_size() -> usize {
    let mut address_space = rlimit { rlim_cur: RLIM_INFINITY, rlim_max: RLIM_INFINITY };
    // SAFETY: the pointer is to a live `rlimit`.
    unsafe { libc::getrlimit(RLIMIT_AS, &raw mut address_space) };
    let room = |limit: rlimit, field| match limit.rlim_cur {
        RLIM_INFINITY => u64::MAX,
        bytes => bytes.saturating_sub(in_use(field).unwrap_or(0)),
    };
    (room(address_space, "VmSize:").min(room(data_limit(), "VmData:")) / 8).clamp(1 << 20, 1 << 30) as usize
}

/// The bytes that count towards a limit. Only Linux tells, and only there does the data limit cover all allocation.
fn in_use(field: &str) -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix(field)?.strip_suffix("kB"))?;
    kilobytes.trim().parse().ok().map(|kilobytes: u64| kilobytes << 10)
}

/// Has a signal sent once the process has computed for that many more seconds, or never for 0.
fn set_timer(seconds: u64) {
    let after = |seconds: u64| timeval { tv_sec: seconds.try_into().unwrap_or(libc::time_t::MAX), tv_usec: 0 };
    let timer = itimerval { it_value: after(seconds), it_interval: after(0) };
    // SAFETY: the pointer is to a live `itimerval`, and the old value is not asked for.
    unsafe { libc::setitimer(libc::ITIMER_VIRTUAL, &raw const timer, std::ptr::null_mut()) };
}

extern "C" fn on_timeout(_: c_int) {
    fail_in_step(b" (it ran out of time)")
}

/// What LLVM may spend on an input that nobody has vouched for.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    bytes: u64,
    seconds: u64,
}

impl Budget {
    /// A real module takes about 20 times its bitcode's size, and 0.1 s for a megabyte. One wrong bit can ask for
    /// gigabytes, or close a cycle that LLVM follows for ever. The time is the processor's, so load changes nothing.
    pub(crate) fn for_input(size: usize) -> Self {
        Self { bytes: (1 << 30) + 1_000 * size as u64, seconds: 2 + size as u64 / 200_000 }
    }

    /// Runs `work` so that the process ends with an error if it spends more.
    pub(crate) fn spend<T>(self, work: impl FnOnce() -> T) -> T {
        let usual = data_limit();
        if let Some(in_use) = in_use("VmData:") {
            set_data_limit(rlimit { rlim_cur: usual.rlim_cur.min(in_use.saturating_add(self.bytes)), ..usual });
        }
        handle(libc::SIGVTALRM, on_timeout);
        set_timer(self.seconds);
        let result = work();
        set_timer(0);
        set_data_limit(usual);
        result
    }
}
