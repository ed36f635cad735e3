//! The names of attributes.

use std::hash::{Hash, Hasher};
use std::sync::atomic::{AtomicU64, Ordering};

use super::def::const_hash;
use super::{Attr, Context, Str};

/// The name of an attribute, as a constant that [`keys!`](crate::keys) declares.
///
/// A context interns each key once, so looking one up compares no text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Key {
    hash: u64,
    name: &'static str,
}

impl Key {
    /// The key with a name.
    pub const fn new(name: &'static str) -> Self {
        Self { hash: const_hash(name), name }
    }

    /// Its text.
    #[inline]
    pub const fn name(self) -> &'static str {
        self.name
    }

    /// `==`, for constant expressions.
    pub(super) const fn is(self, other: Self) -> bool {
        self.hash == other.hash
    }
}

impl Hash for Key {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash);
    }
}

impl std::fmt::Display for Key {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name)
    }
}

impl std::fmt::Debug for Key {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.name.fmt(f)
    }
}

/// Declares [`Key`] constants, each as `CONSTANT "name"`.
#[macro_export]
macro_rules! keys {
    ($($(#[$doc:meta])* $key:ident $name:literal),* $(,)?) => {$(
        #[doc = concat!("`", $name, "`")]
        #[doc = ""]
        $(#[$doc])*
        #[allow(dead_code)]
        pub const $key: $crate::ir::Key = $crate::ir::Key::new($name);
    )*};
}

/// What names an attribute: a [`Key`], a string, or an interned string.
pub trait AttrName: Copy {
    /// The name in a context.
    fn interned(self, cx: &Context) -> Str;

    /// The value of the entry with this name.
    #[inline]
    fn find(self, cx: &Context, entries: &[(Str, Attr)]) -> Option<Attr> {
        let name = self.interned(cx);
        entries.iter().find(|entry| entry.0 == name).map(|entry| entry.1)
    }
}

impl AttrName for Key {
    #[inline]
    fn interned(self, cx: &Context) -> Str {
        cx.known_keys().get(self).unwrap_or_else(|| cx.known_keys().learn(self, cx.str(self.name)))
    }
}

impl AttrName for Str {
    #[inline]
    fn interned(self, _: &Context) -> Str {
        self
    }
}

impl<S: AsRef<str> + ?Sized> AttrName for &S {
    fn interned(self, cx: &Context) -> Str {
        cx.str(self.as_ref())
    }

    #[inline]
    fn find(self, cx: &Context, entries: &[(Str, Attr)]) -> Option<Attr> {
        entries.iter().find(|entry| cx.bytes(entry.0) == self.as_ref().as_bytes()).map(|entry| entry.1)
    }
}

/// The strings of the keys that a context has met. A key's hash gives its slot, which holds the top half of that hash
/// beside the string. With the bits that choose the slot, that tells any two of a program's keys apart.
pub(super) struct KnownKeys(Box<[AtomicU64; Self::SLOTS]>);

impl KnownKeys {
    const SLOTS: usize = 1 << 11;

    pub(super) fn new() -> Self {
        Self(Box::new([const { AtomicU64::new(0) }; Self::SLOTS]))
    }

    #[inline]
    fn get(&self, key: Key) -> Option<Str> {
        let slot = self.0[key.hash as usize % Self::SLOTS].load(Ordering::Acquire);
        (slot >> 32 == key.hash >> 32).then_some(Str(slot as u32))
    }

    #[cold]
    fn learn(&self, key: Key, name: Str) -> Str {
        self.0[key.hash as usize % Self::SLOTS].store(key.hash >> 32 << 32 | u64::from(name.0), Ordering::Release);
        name
    }
}
