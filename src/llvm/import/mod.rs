//! From LLVM's objects to the dialect, in the form that `docs/format.md` specifies.

mod attachments;
mod attributes;
mod call;
mod constants;
mod debug;
mod function;
mod instruction;
mod metadata;
mod native;
mod scopes;
mod symbols;
mod types;

use rustc_hash::FxHashMap;

use super::sys::{self, SymbolKind};
use crate::dialects::llvm::{key, packing};
use crate::ir::{Attr, AttrName, Body, Context, Entries, FORMAT_VERSION, Module, Opcode, Str, Type};
use crate::{Diagnostic, Result};

/// How to import. By default nothing is lost.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ImportOptions {
    /// Spell debug info and loop hints in MLIR's own attributes, and leave out what those cannot hold.
    pub native_debug_info: bool,
    /// Leave out the members of the structs, and the dimensions of the arrays, in the debug info.
    pub drop_composite_elements: bool,
    /// Make each struct that has fields a literal one, with no name.
    pub literal_structs: bool,
    /// Call intrinsics with `llvm.call_intrinsic`, even those that have an op.
    pub intrinsics_by_name: bool,
}

/// What import makes.
#[derive(Debug)]
#[non_exhaustive]
pub struct Imported {
    /// The module.
    pub module: Module,
    /// What the options have cost.
    pub warnings: Vec<Diagnostic>,
}

/// Has LLVM verify a module, then translates it into the dialect.
pub fn import(source: &inkwell::module::Module<'_>) -> Result<Module> {
    Ok(import_with(source, &ImportOptions::default())?.module)
}

/// The same, with options.
pub fn import_with(source: &inkwell::module::Module<'_>, options: &ImportOptions) -> Result<Imported> {
    super::read::verify(source).map_err(|report| Diagnostic::error(format!("invalid LLVM IR: {report}")))?;
    import_unverified(source, Reading::Done, options)
}

/// How much of its file LLVM has read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reading {
    Done,
    /// The functions are still in the bitcode. Each is read, imported while it is in the cache, and freed, which leaves
    /// the module of no further use. After an error, read the file whole: that may succeed, or else says what is wrong.
    Lazy,
}

/// The same for a module that the caller verifies. An invalid one may crash it.
pub(crate) fn import_unverified(
    source: &inkwell::module::Module<'_>,
    reading: Reading,
    options: &ImportOptions,
) -> Result<Imported> {
    let mut module = Module::new();
    let cx = module.context().clone();
    let mut importer = Importer::new(&cx, sys::Module::of(source), *options);
    importer.import_symbols(reading);
    importer.check()?;
    let attrs = importer.module_attrs();
    importer.spell_alias_scopes();
    importer.import_holders();
    importer.check()?;
    (module.attrs, module.bodies) = (attrs.finish(), importer.bodies);
    module.set_metadata(importer.metadata.table);
    if importer.has_locations {
        packing::mark_locations(&mut module);
    }
    let warning = options.native_debug_info.then(|| native::spell_natively(&mut module)).flatten();
    Ok(Imported { module, warnings: warning.into_iter().collect() })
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

    fn set(&mut self, name: impl AttrName, value: Attr) {
        self.entries.push((name.interned(self.cx), value));
    }

    fn set_some(&mut self, name: impl AttrName, value: Option<Attr>) {
        if let Some(value) = value {
            self.set(name, value);
        }
    }

    fn flag(&mut self, name: impl AttrName) {
        self.set(name, Attr::UNIT);
    }

    fn flag_if(&mut self, name: impl AttrName, condition: bool) {
        self.set_some(name, condition.then_some(Attr::UNIT));
    }

    /// Sets a string unless it is empty.
    fn text(&mut self, name: impl AttrName, text: impl AsRef<[u8]>) {
        self.set_some(name, (!text.as_ref().is_empty()).then(|| self.cx.string_attr(text)));
    }

    /// Sets a number unless it is zero.
    fn number(&mut self, name: impl AttrName, ty: Type, value: u64) {
        self.set_some(name, (value != 0).then(|| self.cx.int_attr(ty, value as i64)));
    }

    /// Sets a dictionary unless it is empty.
    fn dict(&mut self, name: impl AttrName, dict: Attr) {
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
    options: ImportOptions,
    bodies: Vec<Body>,
    /// An empty body with the memory that the last one grew into.
    spare_body: Option<Body>,
    /// Each type with how deep it nests.
    types: FxHashMap<sys::Type<'c>, (Type, usize)>,
    unnamed_structs: usize,
    symbol_names: FxHashMap<sys::Value<'c>, Str>,
    block_tags: FxHashMap<sys::Block<'c>, usize>,
    /// How many of those blocks have got their `llvm.blocktag`.
    placed_tags: usize,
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
    fn new(cx: &'c Context, source: sys::Module<'c>, options: ImportOptions) -> Self {
        Self {
            cx,
            source,
            options,
            bodies: Vec::new(),
            spare_body: None,
            types: FxHashMap::default(),
            unnamed_structs: 0,
            symbol_names: FxHashMap::default(),
            block_tags: FxHashMap::default(),
            placed_tags: 0,
            parameter_attrs: FxHashMap::default(),
            leaves: FxHashMap::default(),
            shapes: FxHashMap::default(),
            attachments: attachments::Cache::new(source.context()),
            scope_uses: Vec::new(),
            metadata: metadata::Table::default(),
            holders: FxHashMap::default(),
            debug: debug::Cache::default(),
            has_locations: false,
            refusal: None,
        }
    }

    fn refuse(&mut self, what: impl Into<String>) {
        self.refusal.get_or_insert_with(|| what.into());
    }

    fn check(&self) -> Result<(), Diagnostic> {
        self.refusal.as_ref().map_or(Ok(()), |what| Err(Diagnostic::error(format!("cannot import {what}"))))
    }

    fn symbols(&self) -> Vec<sys::Value<'c>> {
        let kinds = [SymbolKind::Variable, SymbolKind::Alias, SymbolKind::IFunc, SymbolKind::Function];
        kinds.into_iter().flat_map(|kind| self.source.symbols(kind)).collect()
    }

    fn import_symbols(&mut self, reading: Reading) {
        let (symbols, is_lazy) = (self.symbols(), reading == Reading::Lazy);
        self.name_symbols(&symbols);
        self.import_comdats(&symbols);
        self.bodies.reserve(symbols.len());
        for &symbol in &symbols {
            if is_lazy && !symbol.read_function() {
                return self.refuse("a damaged function");
            }
            let body = self.symbol(symbol);
            self.bodies.push(body);
            if is_lazy {
                symbol.shed_function();
            }
        }
        if is_lazy && !(self.source.finish_reading() && self.is_as_imported(&symbols)) {
            self.refuse("functions that the rest of their file changes");
        }
    }

    /// LLVM's upgrades may replace symbols and add kinds of attachment, and metadata may take the address of a block
    /// after the walk has passed it.
    fn is_as_imported(&self, symbols: &[sys::Value<'c>]) -> bool {
        let blocks = self.source.symbols(SymbolKind::Function).into_iter().flat_map(sys::Value::blocks);
        self.symbols() == symbols
            && self.source.context().metadata_kinds().len() == self.attachments.kind_count()
            && blocks.filter(|block| block.is_address_taken()).count() == self.placed_tags
    }

    fn module_attrs(&mut self) -> Attrs<'c> {
        let (cx, source) = (self.cx, self.source);
        let mut attrs = Attrs::new(cx);
        attrs.set(key::RT_IMPORTED, cx.int_attr(Type::I64, FORMAT_VERSION));
        attrs.text(key::RT_SOURCE_FILENAME, source.source_filename());
        attrs.text(key::LLVM_TARGET_TRIPLE, source.triple());
        attrs.text(key::LLVM_DATA_LAYOUT, source.data_layout());
        if let Some(lines) = source.assembly().strip_suffix(b"\n") {
            attrs.set(
                key::LLVM_MODULE_ASM,
                cx.array_attr(lines.split(|&byte| byte == b'\n').map(|line| cx.string_attr(line))),
            );
        }
        let named: Vec<_> = source.named_metadata().into_iter().map(|name| self.named_metadata(name)).collect();
        attrs.set_some(key::RT_NAMED_METADATA, (!named.is_empty()).then(|| cx.array_attr(named)));
        attrs.set_some(key::RT_MD_KINDS, self.attachments.custom_kinds(cx));
        attrs
    }

    fn named_metadata(&mut self, name: sys::Bytes<'_>) -> Attr {
        let cx = self.cx;
        let nodes = self.source.named_metadata_nodes(name).into_iter().map(|node| self.node_attr(node));
        cx.dict_attr([(key::NAME, cx.string_attr(name.get())), (key::NODES, cx.array_attr(nodes))])
    }
}
