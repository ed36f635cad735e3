//! Memory from the system, and back to it.

use std::fs::File;
use std::path::Path;
use std::sync::Arc;

use bytes::Bytes;
use memmap2::{Mmap, UncheckedAdvice};

use crate::Source;
use crate::source::Mapping;

/// From this many bytes on, a file is mapped faster than it is read.
const WORTH_MAPPING: u64 = 1 << 20;

struct Mapped(Arc<Mmap>);

impl AsRef<[u8]> for Mapped {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Mapping for Mmap {
    fn unload(&self, part: &[u8]) {
        let offset = part.as_ptr().addr().wrapping_sub(self.as_ptr().addr());
        if self.len().checked_sub(offset).is_some_and(|room| part.len() <= room) {
            // SAFETY: the range is inside a mapping of a file that is only read, so its pages come back as they were.
            _ = unsafe { self.unchecked_advise_range(UncheckedAdvice::DontNeed, offset, part.len()) };
        }
    }
}

/// A large file, with no copy made. `None` for a file that is to be read.
pub(crate) fn map_large_file(path: &Path) -> Option<Source> {
    // Opening a pipe would take its writer's attention.
    std::fs::metadata(path).ok().filter(|found| found.is_file() && found.len() >= WORTH_MAPPING)?;
    // SAFETY: like any compiler, the command takes it that nobody rewrites its input while it runs. It never does so
    // itself, since output goes to a new file. If the input is cut short even so, the signal becomes an error.
    let mapping = Arc::new(unsafe { Mmap::map(&File::open(path).ok()?) }.ok()?);
    Some(Source::of_file(path, Bytes::from_owner(Mapped(Arc::clone(&mapping))), Some(mapping)))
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
