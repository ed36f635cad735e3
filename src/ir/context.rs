//! The interners that a module's bodies share.

use std::borrow::Cow;
use std::sync::{Arc, Mutex, PoisonError};

use super::def::Registry;
use super::interner::Interner;
use super::log::Log;
use super::metadata::Store;
use super::name::KnownKeys;
use super::stamp::Mark;
use super::{Attr, AttrData, Loc, LocData, Str, Type, TypeData, attribute, location, types};

/// Owns a module's strings, types, attributes, locations and metadata. Clones share them, and any thread may add more.
#[derive(Clone)]
pub struct Context(Arc<Tables>);

struct Tables {
    registry: Registry,
    keys: KnownKeys,
    strings: Interner<Box<[u8]>>,
    types: Interner<TypeData>,
    attrs: Interner<AttrData>,
    /// Nearly every location is new, so looking for an equal one would only cost time.
    locs: Log<LocData>,
    unique_locs: Mutex<location::Unique>,
    nodes: Store,
    marks: Marks,
}

struct Marks {
    strings: Mark,
    types: Mark,
    attrs: Mark,
    locs: Mark,
}

impl Str {
    /// The string of no bytes.
    pub const EMPTY: Self = Self(0);
}

impl Context {
    #[cfg(test)]
    pub(crate) fn new() -> Self {
        Self::with_registry(Registry::default())
    }

    pub(crate) fn with_registry(registry: Registry) -> Self {
        let mark = Mark::fresh();
        let cx = Self(Arc::new(Tables {
            registry,
            keys: KnownKeys::new(),
            strings: Interner::new(),
            types: Interner::new(),
            attrs: Interner::new(),
            locs: Log::new(),
            unique_locs: Mutex::default(),
            nodes: Store::default(),
            marks: Marks {
                strings: mark(1),
                types: mark(types::predefined().count()),
                attrs: mark(attribute::predefined().count()),
                locs: mark(location::predefined().count()),
            },
        }));
        // These come first, so that constants such as `Type::I32` can name them.
        cx.str("");
        types::predefined().for_each(|data| _ = cx.ty(data));
        attribute::predefined().for_each(|data| _ = cx.attr(data));
        location::predefined().for_each(|data| _ = cx.loc(data));
        cx
    }

    /// Whether both are the context of one module, or of its clones.
    pub(super) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// The dialects that it knows.
    #[inline]
    pub fn registry(&self) -> &Registry {
        &self.0.registry
    }

    #[inline]
    pub(super) fn known_keys(&self) -> &KnownKeys {
        &self.0.keys
    }

    #[inline]
    pub(super) fn nodes(&self) -> &Store {
        &self.0.nodes
    }

    /// In no fixed order.
    pub(super) fn all_attrs(&self) -> impl Iterator<Item = &AttrData> {
        self.0.attrs.values()
    }

    /// In no fixed order.
    pub(crate) fn all_types(&self) -> impl Iterator<Item = &TypeData> {
        self.0.types.values()
    }

    /// Interns a string, which need not be UTF-8.
    pub fn str(&self, bytes: impl AsRef<[u8]>) -> Str {
        Str(self.0.marks.strings.handle(self.0.strings.intern::<_, [u8]>(bytes.as_ref(), Box::from)))
    }

    /// The bytes of a string.
    #[inline]
    pub fn bytes(&self, string: Str) -> &[u8] {
        self.0.strings.get(self.0.marks.strings.index(string.0, "string"))
    }

    /// A string as text, with any invalid UTF-8 replaced.
    pub fn text(&self, string: Str) -> Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(string))
    }

    /// Interns a type.
    pub fn ty(&self, data: TypeData) -> Type {
        Type(self.0.marks.types.handle(self.0.types.intern::<_, TypeData>(data, |data| data)))
    }

    /// What a type is.
    #[inline]
    pub fn type_data(&self, ty: Type) -> &TypeData {
        self.0.types.get(self.0.marks.types.index(ty.0, "type"))
    }

    /// Interns an attribute. A dictionary must come from [`Context::dict`], which sorts it.
    pub(crate) fn attr(&self, mut data: AttrData) -> Attr {
        if let AttrData::Loc(loc) = &mut data {
            *loc = self.0.unique_locs.lock().unwrap_or_else(PoisonError::into_inner).of(self, *loc);
        }
        Attr(self.0.marks.attrs.handle(self.0.attrs.intern::<_, AttrData>(data, |data| data)))
    }

    #[inline]
    pub(crate) fn attr_data(&self, attr: Attr) -> &AttrData {
        self.0.attrs.get(self.0.marks.attrs.index(attr.0, "attribute"))
    }

    /// Adds a location. A fused one must come from [`Context::fused_loc`].
    pub(crate) fn loc(&self, data: LocData) -> Loc {
        Loc(self.0.marks.locs.handle(self.0.locs.push(data)))
    }

    #[inline]
    pub(crate) fn loc_data(&self, loc: Loc) -> &LocData {
        self.0.locs.get(self.0.marks.locs.index(loc.0, "location"))
    }
}

impl std::fmt::Debug for Context {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Context").finish_non_exhaustive()
    }
}
