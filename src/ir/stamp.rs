//! How a debug build notices a handle from another body or module. A release build stores and checks nothing.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::ops::{Deref, Index, IndexMut};
use std::sync::atomic::{self, AtomicU32};

use cranelift_entity::{EntityRef, PrimaryMap};

const IS_CHECKED: bool = cfg!(debug_assertions);

/// Which body a handle is from. A body's clones share it, since its handles are valid in them.
///
/// It takes no part in comparisons, so a handle that was made from an index, and has none, equals the original.
#[derive(Clone, Copy)]
pub(crate) struct Stamp([u32; IS_CHECKED as usize]);

impl Stamp {
    /// Fits any body.
    pub(crate) const NONE: Self = Self([0; _]);

    pub(super) fn fresh() -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        Self(std::array::from_fn(|_| NEXT.fetch_add(1, atomic::Ordering::Relaxed)))
    }
}

impl PartialEq for Stamp {
    #[inline(always)]
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Stamp {}

impl PartialOrd for Stamp {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Stamp {
    #[inline(always)]
    fn cmp(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

impl Hash for Stamp {
    #[inline(always)]
    fn hash<H: Hasher>(&self, _: &mut H) {}
}

/// A handle that belongs to one body.
pub(super) trait Stamped: EntityRef + std::fmt::Debug {
    fn stamp(self) -> Stamp;
    fn with_stamp(self, stamp: Stamp) -> Self;
}

/// One of a body's tables, which stamps the handles that it gives out and checks those that it is given.
#[derive(Clone)]
pub(super) struct Table<K: Stamped, V> {
    entries: PrimaryMap<K, V>,
    stamp: Stamp,
}

impl<K: Stamped, V> Table<K, V> {
    pub(super) fn new(stamp: Stamp, capacity: usize) -> Self {
        Self { entries: PrimaryMap::with_capacity(capacity), stamp }
    }

    /// Empties it for another body.
    pub(super) fn reset(&mut self, stamp: Stamp) {
        self.entries.clear();
        self.stamp = stamp;
    }

    #[inline]
    pub(super) fn next_key(&self) -> K {
        self.entries.next_key().with_stamp(self.stamp)
    }

    #[inline]
    pub(super) fn push(&mut self, entry: V) -> K {
        self.entries.push(entry).with_stamp(self.stamp)
    }

    #[inline(always)]
    pub(super) fn check(&self, handle: K) {
        if let (Some(&found), Some(&own)) = (handle.stamp().0.first(), self.stamp.0.first()) {
            assert!(
                found == own || found == 0,
                "{handle:?} belongs to another body: each function has its own handles"
            );
        }
    }
}

impl<K: Stamped, V> Deref for Table<K, V> {
    type Target = PrimaryMap<K, V>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.entries
    }
}

impl<K: Stamped, V> Index<K> for Table<K, V> {
    type Output = V;

    #[inline(always)]
    fn index(&self, handle: K) -> &V {
        self.check(handle);
        &self.entries[handle]
    }
}

impl<K: Stamped, V> IndexMut<K> for Table<K, V> {
    #[inline(always)]
    fn index_mut(&mut self, handle: K) -> &mut V {
        self.check(handle);
        &mut self.entries[handle]
    }
}

/// The bits of an interned handle that say which context it is from. Constants such as `Type::I32` are patterns, so
/// these handles can have no second field. The top bit is for [`Node`](super::metadata::Node).
pub(super) const MARK_BITS: u32 = if IS_CHECKED { 0b11111 << 26 } else { 0 };

/// Marks the handles of one of a context's tables. Only every 31st context has the same mark.
#[derive(Clone, Copy)]
pub(super) struct Mark {
    bits: u32,
    /// How many entries every context starts with. Their handles are valid in any.
    predefined: u32,
}

impl Mark {
    /// Makes the marks of a new context, given each table's number of predefined entries.
    pub(super) fn fresh() -> impl Fn(usize) -> Self {
        static NEXT: AtomicU32 = AtomicU32::new(0);
        let bits = (NEXT.fetch_add(1, atomic::Ordering::Relaxed) % 31 + 1) << 26 & MARK_BITS;
        move |predefined| Self { bits, predefined: predefined as u32 }
    }

    #[inline(always)]
    pub(super) fn handle(self, index: u32) -> u32 {
        debug_assert!(index & MARK_BITS == 0, "a debug build has no room for so many interned things");
        if IS_CHECKED && index >= self.predefined { index | self.bits } else { index }
    }

    #[inline(always)]
    pub(super) fn index(self, handle: u32, noun: &str) -> u32 {
        let found = handle & MARK_BITS;
        debug_assert!(found == self.bits || found == 0, "the {noun} belongs to another module's context");
        handle & !MARK_BITS
    }
}
