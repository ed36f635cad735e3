//! A whole module.

use std::sync::Arc;

use super::def::{Registry, Traits};
use super::metadata::Table;
use super::symbol_index::SymbolIndex;
use super::{Attr, AttrName, Body, Context, Loc, NewOp, Str, key};
use crate::{Diagnostic, Error, Source};

/// The version of the `rt.*` attributes and ops, which imported text states as `rt.imported = N`.
pub(crate) const FORMAT_VERSION: i64 = 2;

/// One entry of the `{-# dialect_resources: … #-}` section of dialect text.
#[derive(Clone, Debug)]
pub(crate) struct Resource {
    pub name: Str,
    pub alignment: u32,
    pub bytes: bytes::Bytes,
}

/// A translation unit: functions, globals and the metadata that they share.
#[derive(Clone, Debug)]
pub struct Module {
    cx: Context,
    /// The attributes of the `builtin.module` op, apart from the metadata table.
    pub(crate) attrs: Attr,
    pub(crate) loc: Loc,
    /// Where the `module` op stands in `source`.
    pub(crate) offset: Option<u32>,
    pub(crate) bodies: Vec<Body>,
    pub(super) symbol_index: SymbolIndex,
    /// The nodes that have numbers. Only readers and writers need it; all others ask the context.
    pub(crate) metadata: Arc<Table>,
    /// See [`Module::pack`].
    pub(super) is_packed: bool,
    /// Whether a writer is to make a new table, of only the nodes that are still used.
    pub(super) drops_unused_nodes: bool,
    /// The blobs that `dense_resource` attributes name.
    pub(crate) resources: Vec<Resource>,
    /// The text that the offsets of ops refer to. For an imported module it is empty, and only names the file.
    pub(crate) source: Option<Source>,
}

impl Module {
    /// An empty module, with a context of its own.
    pub fn new() -> Self {
        Self::with_registry(Registry::default())
    }

    /// The same, for a context that knows these dialects.
    pub fn with_registry(registry: Registry) -> Self {
        Self {
            cx: Context::with_registry(registry),
            attrs: Attr::EMPTY_DICT,
            loc: Loc::NONE,
            offset: None,
            bodies: Vec::new(),
            symbol_index: SymbolIndex::default(),
            metadata: Arc::default(),
            is_packed: false,
            drops_unused_nodes: false,
            resources: Vec::new(),
            source: None,
        }
    }

    /// A module like this one, with other top-level ops of the same context.
    #[cfg_attr(not(feature = "llvm"), allow(dead_code))]
    pub(crate) fn with_bodies(&self, bodies: Vec<Body>) -> Self {
        let Self { cx, metadata, resources, source, .. } = self;
        Self {
            cx: cx.clone(),
            bodies,
            symbol_index: SymbolIndex::default(),
            metadata: metadata.clone(),
            resources: resources.clone(),
            source: source.clone(),
            ..*self
        }
    }

    /// Its types, attributes and strings.
    pub fn context(&self) -> &Context {
        &self.cx
    }

    /// One of the module's own attributes, such as `llvm.target_triple`.
    pub fn attr(&self, name: impl AttrName) -> Option<Attr> {
        self.cx.entry(self.attrs, name)
    }

    /// Sets one of the module's own attributes, or removes it for `None`.
    pub fn set_attr(&mut self, name: impl AttrName, value: Option<Attr>) {
        self.attrs = self.cx.with_entry(self.attrs, name, value);
    }

    /// Its functions, globals and other top-level ops, in order.
    pub fn bodies(&self) -> &[Body] {
        &self.bodies
    }

    /// The same, for editing.
    pub fn bodies_mut(&mut self) -> &mut [Body] {
        // They may get other names.
        self.symbol_index = SymbolIndex::default();
        &mut self.bodies
    }

    /// Its functions of any dialect, declarations included.
    pub fn functions(&self) -> impl Iterator<Item = &Body> {
        self.bodies.iter().filter(|body| body.root().is(Traits::FUNCTION))
    }

    /// The function or global with a name. The search is linear.
    pub fn symbol(&self, name: impl AsRef<[u8]>) -> Option<&Body> {
        let name = self.cx.str(name);
        self.bodies.iter().find(|body| body.root().symbol_name() == Some(name))
    }

    /// The bytes of each resource, by its name. Of two with one name, the first counts.
    #[cfg(feature = "llvm")]
    pub(crate) fn resources_by_name(&self) -> rustc_hash::FxHashMap<Str, &[u8]> {
        self.resources.iter().rev().map(|resource| (resource.name, &*resource.bytes)).collect()
    }

    /// Whether the module came from LLVM IR, so that export must add nothing to it.
    pub(crate) fn is_imported(&self) -> bool {
        self.attr(key::RT_IMPORTED).is_some()
    }

    /// Gives a diagnostic its position in the module's text.
    pub(crate) fn locate(&self, diagnostic: Diagnostic) -> Diagnostic {
        match &self.source {
            Some(source) => source.locate(diagnostic),
            None => diagnostic,
        }
    }

    /// An error at the `module` op.
    pub(crate) fn own_error(&self, message: String) -> Diagnostic {
        Diagnostic { offset: self.offset, ..Diagnostic::error(message) }
    }

    pub(crate) fn error(&self, diagnostics: impl IntoIterator<Item = Diagnostic>) -> Error {
        Error::new(diagnostics.into_iter().map(|diagnostic| self.locate(diagnostic)).collect())
    }

    /// Adds a top-level op, with no regions yet.
    pub fn add(&mut self, new: NewOp<'_>) -> &mut Body {
        let mut body = Body::new(&self.cx);
        body.append_op(Body::TOP, new);
        self.bodies.push_mut(body)
    }

    /// Removes the top-level ops that `keep` rejects. Whatever still names one fails verification.
    pub fn retain(&mut self, keep: impl FnMut(&Body) -> bool) {
        self.bodies.retain(keep);
    }
}

impl Default for Module {
    fn default() -> Self {
        Self::new()
    }
}
