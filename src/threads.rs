//! The threads that work in parallel. Where the system refuses them, the caller's own thread does the work.

use std::error::Error;
use std::ops::{Deref, DerefMut, Range};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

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

/// Runs one more level of a recursion whose frames are small, on a new stack if this one is nearly full.
#[inline]
pub(crate) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(64 << 10, 1 << 20, work)
}

/// Cuts `0..len` into runs whose weights each reach `least`.
pub(crate) fn runs(len: usize, least: usize, weight: impl Fn(usize) -> usize) -> impl Iterator<Item = Range<usize>> {
    let (mut start, mut total) = (0, 0);
    (1..=len).filter_map(move |end| {
        total += weight(end - 1);
        (total >= least || end == len).then(|| {
            total = 0;
            std::mem::replace(&mut start, end)..end
        })
    })
}

/// The pool's threads `fill` a buffer for each item, while this one has `take` go through earlier buffers in order.
/// A buffer is used again and again, and comes as the last item left it.
pub(crate) fn pipeline<I: Sync, B: Default + Send, E>(
    items: &[I],
    fill: impl Fn(&I, &mut B) + Sync,
    mut take: impl FnMut(&B) -> Result<(), E>,
) -> Result<(), E> {
    const ITEMS_PER_THREAD: usize = 6;
    let (mut ready, mut next) = (Vec::new(), Vec::new());
    for batch in items.chunks(ITEMS_PER_THREAD * rayon::current_num_threads()).chain([&[][..]]) {
        next.resize_with(batch.len(), B::default);
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| batch.par_iter().zip(&mut next).with_max_len(1).for_each(|(item, out)| fill(item, out)));
            ready.iter().try_for_each(&mut take)
        })?;
        std::mem::swap(&mut ready, &mut next);
    }
    Ok(())
}

/// The caches of parallel work, one for each task that runs at once. Rayon's `map_init` alone would start a new one for
/// each run of items, and lose what the last had learnt.
pub(crate) struct Spares<T>(Mutex<Vec<T>>);

impl<T> Spares<T> {
    pub(crate) fn new() -> Self {
        Self(Mutex::default())
    }

    fn idle(&self) -> MutexGuard<'_, Vec<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// An idle one, or else a new one.
    pub(crate) fn lend(&self, new: impl FnOnce() -> T) -> Lent<'_, T> {
        let idle = self.idle().pop();
        Lent { value: Some(idle.unwrap_or_else(new)), owner: self }
    }
}

/// It goes back to its [`Spares`] when it drops.
pub(crate) struct Lent<'a, T> {
    value: Option<T>,
    owner: &'a Spares<T>,
}

impl<T> Deref for Lent<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.value.as_ref().expect("it has not dropped")
    }
}

impl<T> DerefMut for Lent<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        self.value.as_mut().expect("it has not dropped")
    }
}

impl<T> Drop for Lent<'_, T> {
    fn drop(&mut self) {
        self.owner.idle().extend(self.value.take());
    }
}
