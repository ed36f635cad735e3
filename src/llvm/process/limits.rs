//! How much stack and memory LLVM gets.

use libc::{RLIM_INFINITY, RLIMIT_AS, RLIMIT_DATA, rlimit};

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
    (address_space.rlim_cur.min(data_limit().rlim_cur) / 8).min(1 << 30) as usize
}

/// The bytes that count towards the data limit. Only Linux tells, and only there does the limit cover all allocation.
fn data_in_use() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmData:")?.strip_suffix("kB"))?;
    kilobytes.trim().parse().ok().map(|kilobytes: u64| kilobytes << 10)
}

/// Runs `work` so that it crashes, rather than takes the machine's memory, once the process has grown by `bytes`.
pub(crate) fn with_memory_budget<T>(bytes: u64, work: impl FnOnce() -> T) -> T {
    let Some(in_use) = data_in_use() else { return work() };
    let usual = data_limit();
    set_data_limit(rlimit { rlim_cur: usual.rlim_cur.min(in_use.saturating_add(bytes)), ..usual });
    let result = work();
    set_data_limit(usual);
    result
}
