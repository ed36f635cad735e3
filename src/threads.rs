//! Starts the threads that work in parallel. Where the system refuses them, the caller's own thread does the work.

use std::error::Error;
use std::sync::OnceLock;

use rayon::ThreadPoolBuilder;

/// Whether rayon's global pool has its threads. Rayon tries only once, and panics at each use if that failed.
static HAS_POOL: OnceLock<bool> = OnceLock::new();

/// Comes before any parallel work. A pool that the program has set up, or is running us in, is used as it is.
pub(crate) fn ensure() {
    start(ThreadPoolBuilder::new());
}

/// The same, with the pool to build if there is none yet.
pub(crate) fn start(pool: ThreadPoolBuilder) {
    if rayon::current_thread_index().is_some() {
        return;
    }
    // Only a failure of the system has a cause; the other error says that the pool exists.
    if !HAS_POOL.get_or_init(|| pool.build_global().err().is_none_or(|error| error.source().is_none())) {
        // From now on this thread is the only worker of a pool, which must last as long as it does.
        std::mem::forget(ThreadPoolBuilder::new().num_threads(1).use_current_thread().build());
    }
}
