//! The tables of a file, which grow as its ops are written.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use super::buffer::Buffer;

/// Strings of bytes, each once and in the order of their arrival, with something beside each.
#[derive(Default)]
pub(super) struct Pool<T = ()> {
    pub bytes: Buffer,
    /// Where each one ends.
    items: Vec<(usize, T)>,
    index: HashTable<(u64, u32)>,
}

impl<T: Copy + PartialEq> Pool<T> {
    pub(super) fn len(&self) -> usize {
        self.items.len()
    }

    /// Room that is never used costs nothing, and growing would copy.
    pub(super) fn reserve(&mut self, items: usize, bytes: usize) {
        self.items.reserve(items);
        self.bytes.0.reserve(bytes);
    }

    fn get(&self, index: usize) -> (&[u8], T) {
        let (start, (end, tag)) = (index.checked_sub(1).map_or(0, |last| self.items[last].0), self.items[index]);
        (&self.bytes.0[start..end], tag)
    }

    pub(super) fn iter(&self) -> impl DoubleEndedIterator<Item = (&[u8], T)> {
        (0..self.len()).map(|index| self.get(index))
    }

    pub(super) fn add(&mut self, bytes: &[u8], tag: T) -> u64 {
        let hash = FxBuildHasher.hash_one(bytes);
        if let Some(found) = self.index.find(hash, |it| it.0 == hash && self.get(it.1 as usize) == (bytes, tag)) {
            return found.1.into();
        }
        self.index.insert_unique(hash, (hash, self.items.len() as u32), |it| it.0);
        self.push(bytes, tag)
    }

    /// Adds one that nothing else will share.
    pub(super) fn push(&mut self, bytes: &[u8], tag: T) -> u64 {
        self.push_with(tag, |out| out.0.extend_from_slice(bytes))
    }

    /// The same for one that is written in place.
    #[inline]
    pub(super) fn push_with(&mut self, tag: T, write: impl FnOnce(&mut Buffer)) -> u64 {
        write(&mut self.bytes);
        self.items.push((self.bytes.0.len(), tag));
        self.items.len() as u64 - 1
    }
}

/// The index of a dialect, and a flag: whether an entry is binary, or whether MLIR knows an op.
pub(super) type Owner = (u32, bool);

/// The builtin dialect is the first. It also lists all entries that are text, whatever their own dialects.
pub(super) const BUILTIN: Owner = (0, true);
pub(super) const TEXT: Owner = (0, false);

#[derive(Default)]
pub(super) struct Tables {
    pub strings: Pool,
    dialects: Pool,
    pub op_names: Pool<Owner>,
    pub attrs: Pool<Owner>,
    pub types: Pool<Owner>,
    pub properties: Pool,
}

/// Writes each run of one dialect as a group, with a number for each item.
fn groups(out: &mut Buffer, pool: &Pool<Owner>, mut number: impl FnMut(&[u8]) -> u64) {
    let mut items = pool.iter();
    for run in pool.items.chunk_by(|(_, first), (_, second)| first.0 == second.0) {
        let (_, (dialect, _)) = run[0];
        out.number(dialect.into());
        out.count(run.len());
        items.by_ref().take(run.len()).for_each(|(bytes, (_, flag))| out.flagged(number(bytes), flag));
    }
}

impl Tables {
    pub(super) fn dialect(&mut self, name: &[u8]) -> u32 {
        self.dialects.add(name, ()) as u32
    }

    pub(super) fn string(&mut self, bytes: &[u8]) -> u64 {
        self.strings.add(bytes, ())
    }

    pub(super) fn dialect_section(&mut self) -> Buffer {
        let mut out = Buffer::of(self.dialects.len() as u64);
        for (name, ()) in self.dialects.iter() {
            out.flagged(self.strings.add(name, ()), false);
        }
        out.count(self.op_names.len());
        groups(&mut out, &self.op_names, |name| self.strings.add(name, ()));
        out
    }

    pub(super) fn entry_sizes(&self) -> Buffer {
        let mut out = Buffer::of(self.attrs.len() as u64);
        out.count(self.types.len());
        for pool in [&self.attrs, &self.types] {
            groups(&mut out, pool, |bytes| bytes.len() as u64);
        }
        out
    }

    pub(super) fn property_section(&self) -> Buffer {
        let mut out = Buffer::of(self.properties.len() as u64);
        self.properties.iter().for_each(|(bytes, ())| out.sized(bytes));
        out
    }

    pub(super) fn string_section(&self) -> Buffer {
        let mut out = Buffer::of(self.strings.len() as u64);
        self.strings.iter().rev().for_each(|(bytes, ())| out.count(bytes.len() + 1));
        for (bytes, ()) in self.strings.iter() {
            out.0.extend_from_slice(bytes);
            out.byte(0);
        }
        out
    }
}
