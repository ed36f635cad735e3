//! What a text meant when it was last read.

use rustc_hash::FxHashMap;

/// A longer text is not kept.
const LONGEST: usize = 16 << 10;
/// With more bytes of text than this, all is forgotten.
const CAPACITY: usize = 512 << 10;

/// It keeps copies, so that the parts of a file that have been read need not stay in memory.
pub(super) struct Seen<T> {
    meanings: FxHashMap<Box<[u8]>, T>,
    bytes: usize,
}

impl<T> Default for Seen<T> {
    fn default() -> Self {
        Self { meanings: FxHashMap::default(), bytes: 0 }
    }
}

impl<T: Copy> Seen<T> {
    #[inline]
    pub(super) fn get(&self, text: &[u8]) -> Option<T> {
        if text.len() > LONGEST { None } else { self.meanings.get(text).copied() }
    }

    pub(super) fn insert(&mut self, text: &[u8], meaning: T) -> T {
        if text.len() <= LONGEST {
            if self.bytes > CAPACITY {
                self.meanings.clear();
                self.bytes = 0;
            }
            self.bytes += text.len();
            self.meanings.insert(text.into(), meaning);
        }
        meaning
    }
}
