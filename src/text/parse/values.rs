//! The values in scope, by name.

use rustc_hash::FxHashMap;

use crate::ir::Value;

/// `%name` or `%name#1`, whose type is not known yet.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Use<'a> {
    pub(crate) name: &'a [u8],
    pub(crate) number: u32,
}

impl Use<'_> {
    /// The 7 in `%7`, unless the number is too large to be an index.
    #[inline]
    fn index(self) -> Option<usize> {
        let number = |index, digit: &u8| index * 10 + usize::from(digit - b'0');
        // A name that starts with a digit has nothing else.
        match self.name {
            _ if self.number != 0 => None,
            [_, a @ b'0'..=b'9'] => Some(number(0, a)),
            [_, a @ b'1'..=b'9', b] => Some([a, b].into_iter().fold(0, number)),
            [_, a @ b'1'..=b'9', b, c] => Some([a, b, c].into_iter().fold(0, number)),
            [_, b'1'..=b'9', ..] if self.name.len() <= 7 => Some(self.name[1..].iter().fold(0, number)),
            _ => None,
        }
    }
}

/// Each value, with the offset in the text where its name first stands.
#[derive(Default)]
pub(super) struct ValueTable<'a> {
    numbered: Vec<Option<(Value, u32)>>,
    named: FxHashMap<Use<'a>, (Value, u32)>,
}

impl<'a> ValueTable<'a> {
    #[inline]
    fn entry(&self, name: Use<'a>) -> Option<(Value, u32)> {
        match name.index() {
            Some(index) => *self.numbered.get(index)?,
            None => self.named.get(&name).copied(),
        }
    }

    #[inline]
    pub(super) fn get(&self, name: Use<'a>) -> Option<Value> {
        self.entry(name).map(|entry| entry.0)
    }

    pub(super) fn first_mention(&self, name: Use<'a>) -> Option<usize> {
        self.entry(name).map(|entry| entry.1 as usize)
    }

    /// The value that has a name. If none has, `make` makes it.
    #[inline]
    pub(super) fn find_or_add(&mut self, name: Use<'a>, offset: usize, make: impl FnOnce() -> Value) -> Found {
        let mut is_new = false;
        let make = || {
            is_new = true;
            (make(), offset as u32)
        };
        let value = match name.index() {
            Some(index) => {
                if index >= self.numbered.len() {
                    self.numbered.resize(index + 256, None);
                }
                self.numbered[index].get_or_insert_with(make).0
            }
            None => self.named.entry(name).or_insert_with(make).0,
        };
        if is_new { Found::New(value) } else { Found::Old(value) }
    }

    #[inline]
    pub(super) fn remove(&mut self, name: Use<'a>) {
        match name.index() {
            Some(index) => self.numbered[index] = None,
            None => _ = self.named.remove(&name),
        }
    }
}

pub(super) enum Found {
    Old(Value),
    New(Value),
}
