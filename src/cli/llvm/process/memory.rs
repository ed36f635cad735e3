//! Memory from the system, and back to it.

use std::fs::File;
use std::path::Path;

use bytes::Bytes;

/// From this many bytes on, a file is mapped faster than it is read.
const WORTH_MAPPING: u64 = 1 << 20;

/// The contents of a large file, with no copy made. `None` for a file that is to be read.
pub(crate) fn map_large_file(path: &Path) -> Option<Bytes> {
    // Opening a pipe would take its writer's attention.
    std::fs::metadata(path).ok().filter(|found| found.is_file() && found.len() >= WORTH_MAPPING)?;
    // SAFETY: like any compiler, the command takes it that nobody rewrites its input while it runs. It never does so
    // itself, since output goes to a new file. If the input is cut short even so, the signal becomes an error.
    unsafe { memmap2::Mmap::map(&File::open(path).ok()?) }.ok().map(Bytes::from_owner)
}

/// Lets any thread reuse what the workers have allocated, once it is freed. An idle worker would keep its pages.
pub(crate) fn share_workers_memory() {
    // SAFETY: mimalloc lets a thread give up its pages at any time, and gives it new ones if it allocates again.
    rayon::broadcast(|_| unsafe { mimalloc::sys::mi_thread_done() });
}

/// Hands back to the system what has been freed, which the allocator would keep for a while.
pub(crate) fn return_free_memory() {
    mimalloc::collect(true);
}
