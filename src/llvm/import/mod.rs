//! From LLVM's objects to the dialect, in the form that `docs/format.md` specifies.

mod attachments;
mod attributes;
mod call;
mod constants;
mod debug;
mod declarations;
mod function;
mod instruction;
mod metadata;
mod scopes;
mod symbols;
mod types;

use rustc_hash::FxHashMap;

use super::sys::{self, SymbolKind};
use crate::dialect::FORMAT_VERSION;
use crate::ir::{Attr, Body, Context, Entries, Loc, Module, Opcode, Str, Type};
use crate::{Diagnostic, Result};

/// Has LLVM verify a module, then translates it into the dialect.
pub fn import(source: &inkwell::module::Module<'_>) -> Result<Module> {
    super::read::verify(source).map_err(|report| Diagnostic::error(format!("invalid LLVM IR: {report}")))?;
    import_unverified(source)
}

/// The same for a module that the caller verifies. An invalid one may crash it.
pub(crate) fn import_unverified(source: &inkwell::module::Module<'_>) -> Result<Module> {
    let mut module = Module::new();
    let cx = module.context().clone();
    let mut importer = Importer::new(&cx, sys::Module::of(source));
    importer.import_symbols();
    let mut attrs = importer.module_attrs();
    importer.spell_alias_scopes();
    importer.import_holders();
    if let Some(what) = importer.refusal {
        return Err(Diagnostic::error(format!("cannot import {what}")).into());
    }
    if importer.has_locations {
        attrs.flag("rt.locations");
        module.loc = cx.fused_loc(Some(cx.dict_attr([("rt.locations", Attr::UNIT)])), &[Loc::UNKNOWN]);
    }
    (module.attrs, module.bodies, module.metadata) = (attrs.finish(), importer.bodies, importer.metadata.table);
    Ok(module)
}

/// A dictionary in the making.
struct Attrs<'a> {
    cx: &'a Context,
    entries: Entries,
}

impl<'a> Attrs<'a> {
    fn new(cx: &'a Context) -> Self {
        Self { cx, entries: Entries::new() }
    }

    fn extending(cx: &'a Context, dict: Attr) -> Self {
        Self { cx, entries: cx.entries(dict).into() }
    }

    fn set(&mut self, name: impl AsRef<[u8]>, value: Attr) {
        self.entries.push((self.cx.str(name), value));
    }

    fn set_some(&mut self, name: &str, value: Option<Attr>) {
        value.into_iter().for_each(|value| self.set(name, value));
    }

    fn flag(&mut self, name: &str) {
        self.set(name, Attr::UNIT);
    }

    fn flag_if(&mut self, name: &str, condition: bool) {
        self.set_some(name, condition.then_some(Attr::UNIT));
    }

    /// Sets a string unless it is empty.
    fn text(&mut self, name: &str, text: impl AsRef<[u8]>) {
        self.set_some(name, (!text.as_ref().is_empty()).then(|| self.cx.string_attr(text)));
    }

    /// Sets a number unless it is zero.
    fn number(&mut self, name: &str, ty: Type, value: u64) {
        self.set_some(name, (value != 0).then(|| self.cx.int_attr(ty, value as i64)));
    }

    /// Sets a dictionary unless it is empty.
    fn dict(&mut self, name: &str, dict: Attr) {
        self.set_some(name, Some(dict).filter(|&dict| dict != Attr::EMPTY_DICT));
    }

    fn finish(self) -> Attr {
        self.cx.dict(self.entries)
    }
}

/// What lasts for a whole module. Nearly everything that LLVM uniques is translated once, and then found by identity.
struct Importer<'c> {
    cx: &'c Context,
    source: sys::Module<'c>,
    bodies: Vec<Body>,
    /// An empty body with the memory that the last one grew into.
    spare_body: Option<Body>,
    /// Each type with how deep it nests.
    types: FxHashMap<sys::Type<'c>, (Type, usize)>,
    unnamed_structs: usize,
    symbol_names: FxHashMap<sys::Value<'c>, Str>,
    block_tags: FxHashMap<sys::Block<'c>, usize>,
    parameter_attrs: FxHashMap<(sys::AttributeSet<'c>, attributes::Place), Attr>,
    leaves: FxHashMap<sys::Value<'c>, constants::Leaf>,
    shapes: FxHashMap<instruction::Shape<'c>, instruction::Form>,
    attachments: attachments::Cache<'c>,
    scope_uses: Vec<scopes::Use<'c>>,
    metadata: metadata::Table<'c>,
    /// The constants that only a global can hold, with their numbers.
    holders: FxHashMap<(Opcode, sys::Value<'c>), usize>,
    debug: debug::Cache<'c>,
    has_locations: bool,
    /// The first thing that the dialect cannot carry. The walk goes on, and its result is dropped.
    refusal: Option<String>,
}

impl<'c> Importer<'c> {
    fn new(cx: &'c Context, source: sys::Module<'c>) -> Self {
        Self {
            cx,
            source,
            bodies: Vec::new(),
            spare_body: None,
            types: FxHashMap::default(),
            unnamed_structs: 0,
            symbol_names: FxHashMap::default(),
            block_tags: FxHashMap::default(),
            parameter_attrs: FxHashMap::default(),
            leaves: FxHashMap::default(),
            shapes: FxHashMap::default(),
            attachments: attachments::Cache::new(source.context()),
            scope_uses: Vec::new(),
            metadata: metadata::Table::default(),
            holders: FxHashMap::default(),
            debug: debug::Cache::new(cx),
            has_locations: false,
            refusal: None,
        }
    }

    fn refuse(&mut self, what: impl Into<String>) {
        self.refusal.get_or_insert_with(|| what.into());
    }

    fn import_symbols(&mut self) {
        let kinds = [SymbolKind::Variable, SymbolKind::Alias, SymbolKind::IFunc, SymbolKind::Function];
        let symbols: Vec<_> = kinds.into_iter().flat_map(|kind| self.source.symbols(kind)).collect();
        self.name_symbols(&symbols);
        self.import_comdats(&symbols);
        self.bodies.reserve(symbols.len());
        for symbol in symbols {
            let body = self.symbol(symbol);
            self.bodies.push(body);
        }
    }

    fn module_attrs(&mut self) -> Attrs<'c> {
        let (cx, source) = (self.cx, self.source);
        let mut attrs = Attrs::new(cx);
        attrs.set("rt.imported", cx.int_attr(Type::I64, FORMAT_VERSION));
        attrs.text("rt.source_filename", source.source_filename());
        attrs.text("llvm.target_triple", source.triple());
        attrs.text("llvm.data_layout", source.data_layout());
        if let Some(lines) = source.assembly().strip_suffix(b"\n") {
            attrs.set(
                "llvm.module_asm",
                cx.array_attr(lines.split(|&byte| byte == b'\n').map(|line| cx.string_attr(line))),
            );
        }
        let named: Vec<_> = source.named_metadata().into_iter().map(|name| self.named_metadata(name)).collect();
        attrs.set_some("rt.named_metadata", (!named.is_empty()).then(|| cx.array_attr(named)));
        attrs.set_some("rt.md_kinds", self.attachments.custom_kinds(cx));
        attrs
    }

    fn named_metadata(&mut self, name: sys::Bytes<'_>) -> Attr {
        let cx = self.cx;
        let nodes = self.source.named_metadata_nodes(name).into_iter().map(|node| self.node_attr(node));
        cx.dict_attr([("name", cx.string_attr(name.get())), ("nodes", cx.array_attr(nodes))])
    }
}
