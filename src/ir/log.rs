//! Append-only storage in which threads that add at once do not wait for each other's cache lines.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

const CHUNK: u32 = 256;
const CURSORS: usize = 16;

/// Something that shares its cache line with nothing else.
#[derive(Default)]
#[repr(align(64))]
pub(super) struct Apart<T>(pub T);

/// Each thread fills a chunk of its own. With one thread, the indices count up from zero.
pub(super) struct Log<T> {
    chunks: boxcar::Vec<Box<[OnceLock<T>]>>,
    /// The next index of each thread, or a multiple of [`CHUNK`] if it needs a new chunk.
    cursors: [Apart<AtomicU32>; CURSORS],
}

impl<T> Log<T> {
    pub(super) fn new() -> Self {
        Self { chunks: boxcar::Vec::new(), cursors: Default::default() }
    }

    #[inline]
    fn slot(&self, index: u32) -> &OnceLock<T> {
        &self.chunks[(index / CHUNK) as usize][(index % CHUNK) as usize]
    }

    #[inline]
    pub(super) fn get(&self, index: u32) -> &T {
        self.slot(index).get().expect("the index was given out")
    }

    pub(super) fn push(&self, value: T) -> u32 {
        // Threads may share a cursor. A race for a new chunk then leaves a gap, and no more.
        let cursor = &self.cursors[rayon::current_thread_index().map_or(0, |thread| (thread + 1) % CURSORS)].0;
        let advance = |next: u32| (!next.is_multiple_of(CHUNK)).then_some(next + 1);
        let index = cursor.fetch_update(Ordering::AcqRel, Ordering::Acquire, advance).unwrap_or_else(|_| {
            let first = self.chunks.push((0..CHUNK).map(|_| OnceLock::new()).collect()) as u32 * CHUNK;
            cursor.store(first + 1, Ordering::Release);
            first
        });
        _ = self.slot(index).set(value);
        index
    }
}
