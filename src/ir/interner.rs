//! Append-only storage that gives equal values equal indices, from any thread.

use std::borrow::Borrow;
use std::hash::{BuildHasher, Hash};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::log::Apart;

const SHARDS: usize = 32;
const RECENT: usize = 1 << 12;

/// Each entry is an index and the low half of its value's hash, so that a table grows without reading values.
type Shard = HashTable<(u32, u32)>;

/// Indices depend on which thread comes first, so no output may depend on their order.
pub(super) struct Interner<T> {
    values: boxcar::Vec<T>,
    shards: [Apart<Mutex<Shard>>; SHARDS],
    /// Some of the same entries, each as `hash << 32 | index`, so that a common value is found with no lock.
    recent: Box<[AtomicU64]>,
}

fn spread(hash: u32) -> u64 {
    u64::from(hash).wrapping_mul(0x9E37_79B9_7F4A_7C15).rotate_left(32) ^ (u64::from(hash) << 32)
}

impl<T> Interner<T> {
    pub(super) fn new() -> Self {
        let recent = (0..RECENT).map(|_| AtomicU64::new(0)).collect();
        Self { values: boxcar::Vec::new(), shards: Default::default(), recent }
    }

    #[inline]
    pub(super) fn get(&self, index: u32) -> &T {
        &self.values[index as usize]
    }

    pub(super) fn values(&self) -> impl Iterator<Item = &T> {
        self.values.iter().map(|(_, value)| value)
    }

    /// The index of `key`. `own` makes the stored value, and runs only if the key is new.
    pub(super) fn intern<K, Q>(&self, key: K, own: impl FnOnce(K) -> T) -> u32
    where
        K: Borrow<Q>,
        T: Borrow<Q>,
        Q: Hash + Eq + ?Sized,
    {
        let hash = FxBuildHasher.hash_one(key.borrow());
        let (shard, low) = ((hash >> 32) as usize % SHARDS, hash as u32);
        let same = |&(index, other): &(u32, u32)| {
            other == low && self.values.get(index as usize).is_some_and(|value| value.borrow() == key.borrow())
        };
        let slot = &self.recent[low as usize % RECENT];
        let recent = slot.load(Ordering::Acquire);
        if same(&(recent as u32, (recent >> 32) as u32)) {
            return recent as u32;
        }
        let mut table = self.shards[shard].0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&(index, _)) = table.find(spread(low), same) {
            slot.store(u64::from(low) << 32 | u64::from(index), Ordering::Release);
            return index;
        }
        let index = self.values.push(own(key)) as u32;
        table.insert_unique(spread(low), (index, low), |&(_, low)| spread(low));
        index
    }
}
