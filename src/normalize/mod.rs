//! Rewrites MLIR's own spellings of metadata and debug info into the general form that import makes and export reads.
//!
//! The nodes are those that `mlir-translate` makes. Named metadata is in order of creation, so the steps run in the
//! same order as there.

mod attachments;
mod debug_info;
mod flags;
mod locations;
mod loops;
mod merge;
mod named;
mod nodes;
mod ops;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use self::locations::{Locations, is_record};
use self::named::NamedMetadata;
use crate::dialect::Traits;
use crate::ir::metadata::{Class, Field, Metadata, Node};
use crate::ir::{Attr, Body, Context, DataLayout, Module, Op, OpRef, Opcode, Str};
use crate::{Result, Source};

/// Whether [`normalize`] has anything to do.
pub(crate) fn is_needed(module: &Module) -> bool {
    let cx = module.context();
    // Most ops share their attributes with many others.
    let mut seen = SecondaryMap::<Attr, bool>::new();
    let mut has_spelling =
        |op: OpRef<'_>| !std::mem::replace(&mut seen[op.attrs()], true) && attachments::any_in(cx, op.attrs());
    let mut is_native = |body: &Body| {
        let root = body.root();
        named::is_source(root.opcode()) || cx.subprogram_in(root.loc()).is_some() || body.walk().any(&mut has_spelling)
    };
    !module.is_imported()
        || named::MODULE_STRINGS.iter().any(|(attribute, _)| module.attr(attribute).is_some())
        || module.attr("dlti.dl_spec").is_some()
        || module.bodies.iter().any(&mut is_native)
}

/// Rewrites a verified module.
pub(crate) fn normalize(module: &mut Module) -> Result<()> {
    data_layout(module)?;
    let (cx, source) = (module.context().clone(), module.source.clone());
    let mut normalizer = Normalizer::new(&cx, source.as_ref(), module);
    module.bodies.iter_mut().filter(|body| is_function(body)).for_each(|body| normalizer.function(body));
    module.bodies.iter_mut().filter(|body| !is_function(body)).for_each(|body| normalizer.global(body));
    normalizer.list_globals_in_units();
    normalizer.module_strings(module);
    let sources: Vec<_> = module.bodies.extract_if(.., |body| named::is_source(body.root().opcode())).collect();
    sources.iter().for_each(|source| normalizer.add_named(source.root(), module));
    module.bodies.iter_mut().filter(|body| is_function(body)).for_each(|body| normalizer.code(body));
    normalizer.locations.within_limit().map_err(|message| module.error([module.own_error(message)]))?;
    if !module.is_imported() || normalizer.has_new_unit() {
        normalizer.default_flags(module);
    }
    if !module.is_imported() {
        let layout = module.attr("llvm.data_layout").and_then(|layout| cx.as_str(layout));
        let layout = DataLayout::parse(&cx, &cx.text(layout.unwrap_or(Str::EMPTY)));
        module.bodies.iter_mut().for_each(|body| ops::adjust(body, &layout));
    }
    normalizer.finish(module);
    Ok(())
}

fn is_function(body: &Body) -> bool {
    body.root().is(Traits::FUNCTION)
}

fn data_layout(module: &mut Module) -> Result<()> {
    let Some(spec) = module.attr("dlti.dl_spec").filter(|_| module.attr("llvm.data_layout").is_none()) else {
        return Ok(());
    };
    let parts: Result<Vec<_>, _> = module.context().layout_parts(spec).collect();
    let text = parts
        .map(|parts| parts.join("-"))
        .and_then(|text| crate::dialects::llvm::verify::layout::data_layout(text.as_bytes()).map(|()| text));
    let text = text.map_err(|message| module.error([module.own_error(message)]))?;
    module.set_attr("llvm.data_layout", Some(module.context().string_attr(text)));
    Ok(())
}

struct Normalizer<'a> {
    cx: &'a Context,
    source: Option<&'a Source>,
    table: Metadata,
    /// How many nodes the table had at the start.
    imported_nodes: usize,
    named: NamedMetadata,
    /// The attachment kinds that LLVM does not predefine, in order of first use.
    kinds: Vec<Attr>,
    /// What each dialect attribute became.
    translated: FxHashMap<Attr, Field>,
    /// The recursive nodes that are being made, by their `recId`.
    open: FxHashMap<Attr, Node>,
    /// The subprograms that have an `id`.
    identified: FxHashMap<Attr, Node>,
    /// What each op's dictionary became.
    rewritten: FxHashMap<Attr, Attr>,
    /// The global variables of each compile unit.
    unit_globals: Vec<(Node, Field)>,
    locations: Locations,
}

impl<'a> Normalizer<'a> {
    fn new(cx: &'a Context, source: Option<&'a Source>, module: &mut Module) -> Self {
        Self {
            cx,
            source,
            imported_nodes: module.metadata.len(),
            table: std::mem::take(&mut module.metadata),
            named: NamedMetadata::of(module),
            kinds: module.attr("rt.md_kinds").map_or_else(Vec::new, |kinds| cx.items(kinds).to_vec()),
            translated: FxHashMap::default(),
            open: FxHashMap::default(),
            identified: FxHashMap::default(),
            rewritten: FxHashMap::default(),
            unit_globals: Vec::new(),
            locations: Locations::new(module),
        }
    }

    fn function(&mut self, body: &mut Body) {
        let root = body.root().id();
        self.attach(body, root);
        if let Some(subprogram) = self.subprogram_of(body) {
            let attrs = self.with_attachment(body.root().attrs(), "dbg", self.cx.node_attr(subprogram));
            body.set_attrs(root, attrs);
        }
    }

    /// MLIR does not see the subprograms in the table, and may give their functions a second one.
    fn has_imported_subprogram(&self, body: &Body) -> bool {
        let attached = body.root().attr("rt.md").and_then(|attachments| self.cx.entry(attachments, "dbg"));
        attached.and_then(|node| self.cx.as_node(node)).is_some_and(|node| (node.0 as usize) < self.imported_nodes)
    }

    fn subprogram_of(&mut self, body: &Body) -> Option<Node> {
        if self.has_imported_subprogram(body) {
            return None;
        }
        self.translate(self.cx.subprogram_in(body.root().loc())?).as_node()
    }

    fn has_new_unit(&self) -> bool {
        self.table.nodes().skip(self.imported_nodes).any(|node| self.table.class(node) == Class::CompileUnit)
    }

    fn global(&mut self, body: &mut Body) {
        if body.root().opcode() == Opcode::Global {
            self.attach(body, body.root().id());
        }
    }

    fn code(&mut self, body: &mut Body) {
        let scope = self.subprogram_of(body);
        let ops: Vec<Op> = body.walk().skip(1).map(OpRef::id).collect();
        if self.has_imported_subprogram(body) && self.cx.subprogram_in(body.root().loc()).is_some() {
            return ops.into_iter().for_each(|op| self.attach(body, op));
        }
        for op in ops {
            if is_record(body.op(op)) {
                self.record(body, op, scope);
            } else {
                self.locate_op(body, op, scope);
                self.attach(body, op);
            }
        }
        self.locate_phis(body, scope);
    }

    fn finish(self, module: &mut Module) {
        let list = |items: Vec<Attr>| (!items.is_empty()).then(|| self.cx.array_attr(items));
        module.set_attr("rt.named_metadata", list(self.named.entries(self.cx)));
        module.set_attr("rt.md_kinds", list(self.kinds));
        module.metadata = self.table;
    }
}
