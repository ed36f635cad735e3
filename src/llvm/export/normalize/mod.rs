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

use std::sync::Arc;

use cranelift_entity::EntitySet;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::locations::Locations;
use self::named::NamedMetadata;
use self::nodes::has_spelled_node;
use crate::dialects::llvm::{key, packing};
use crate::ir::def::Traits;
use crate::ir::metadata::{Class, Field, Node, Table};
use crate::ir::{Attr, Body, Context, DataLayout, Module, Op, OpRef, Opcode};
use crate::threads::Spares;
use crate::{Result, Source};

/// Whether [`normalize`] has anything to do.
pub(super) fn is_needed(module: &Module) -> bool {
    let (cx, seen) = (module.context(), Spares::new());
    let is_spelled = |field: &Field| matches!(*field, Field::Constant(attr) if cx.as_node(attr).is_some());
    !module.is_imported()
        || named::MODULE_STRINGS.iter().any(|&(attribute, _)| module.attr(attribute).is_some())
        || module.attr(key::DLTI_DL_SPEC).is_some()
        || module.attr(key::RT_NAMED_METADATA).is_some_and(|named| has_spelled_node(cx, named))
        || module
            .bodies
            .par_iter()
            .map_init(|| seen.lend(EntitySet::new), |seen, body| is_needed_in(seen, body))
            .any(|found| found)
        || module.metadata.all_fields().iter().any(is_spelled)
}

/// The same for one body of an imported module. `seen` has the attributes of the ops so far, which many others share.
pub(super) fn is_needed_in(seen: &mut EntitySet<Attr>, body: &Body) -> bool {
    let cx = body.context();
    let has_spelling = |op: OpRef<'_>| match op.opcode() {
        _ if op.block().is_none() || !seen.insert(op.attrs()) => false,
        Opcode::DebugRecord => has_spelled_node(cx, op.attrs()),
        _ => op.is(Traits::DEBUG) || attachments::any_in(cx, op.attrs()),
    };
    named::is_source(body.root().opcode())
        || cx.subprogram_in(body.root().loc()).is_some()
        || body.stored_ops().any(has_spelling)
}

/// Rewrites a verified module.
pub(super) fn normalize(module: &mut Module) -> Result<()> {
    data_layout(module)?;
    let (cx, source) = (module.context().clone(), module.source.clone());
    let mut normalizer = Normalizer::new(&cx, source.as_ref(), module);
    normalizer.number_operands();
    for body in module.bodies.iter_mut().filter(|body| is_function(body)) {
        normalizer.function(body);
    }
    for body in module.bodies.iter_mut().filter(|body| !is_function(body)) {
        normalizer.global(body);
    }
    normalizer.list_globals_in_units();
    normalizer.module_strings(module);
    let sources: Vec<_> = module.bodies.extract_if(.., |body| named::is_source(body.root().opcode())).collect();
    for source in &sources {
        normalizer.add_named(source.root(), module);
    }
    for body in module.bodies.iter_mut().filter(|body| is_function(body)) {
        normalizer.code(body);
    }
    normalizer.locations.within_limit().map_err(|message| module.error([module.own_error(message)]))?;
    if !module.is_imported() || normalizer.has_new_unit() {
        normalizer.default_flags(module);
    }
    if !module.is_imported() {
        // With neither a triple nor a layout, LLVM's defaults apply.
        let is_stated = module.attr(key::LLVM_DATA_LAYOUT).or(module.attr(key::LLVM_TARGET_TRIPLE)).is_some();
        let layout = if is_stated { DataLayout::of(module) } else { DataLayout::parse(&cx, "") };
        for body in &mut module.bodies {
            ops::adjust(body, &layout);
        }
    }
    normalizer.finish(module);
    Ok(())
}

fn is_function(body: &Body) -> bool {
    body.root().is(Traits::FUNCTION)
}

fn data_layout(module: &mut Module) -> Result<()> {
    let Some(spec) = module.attr(key::DLTI_DL_SPEC).filter(|_| module.attr(key::LLVM_DATA_LAYOUT).is_none()) else {
        return Ok(());
    };
    let parts: Result<Vec<_>, _> = module.context().layout_parts(spec).collect();
    let text = parts
        .map(|parts| parts.join("-"))
        .and_then(|text| crate::dialects::llvm::verify::layout::data_layout(text.as_bytes()).map(|()| text));
    let text = text.map_err(|message| module.error([module.own_error(message)]))?;
    module.set_attr(key::LLVM_DATA_LAYOUT, Some(module.context().string_attr(text)));
    Ok(())
}

struct Normalizer<'a> {
    cx: &'a Context,
    source: Option<&'a Source>,
    table: Table,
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
            table: Arc::unwrap_or_clone(std::mem::take(&mut module.metadata)),
            named: NamedMetadata::of(module),
            kinds: module.attr(key::RT_MD_KINDS).map_or_else(Vec::new, |kinds| cx.items(kinds).to_vec()),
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
            body.set_attachment(root, "dbg", Some(subprogram));
        }
    }

    /// MLIR does not see the subprograms in the table, and may give their functions a second one.
    fn has_imported_subprogram(&self, body: &Body) -> bool {
        self.cx.attachment_in(body.root().attrs(), "dbg").is_some_and(|node| (node.0 as usize) < self.imported_nodes)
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
        let has_two = self.has_imported_subprogram(body) && self.cx.subprogram_in(body.root().loc()).is_some();
        let is_packed = |op: &OpRef<'_>| op.is(Traits::DEBUG) && op.opcode() != Opcode::DebugRecord;
        let packed: Vec<Op> = body.walk().filter(is_packed).map(OpRef::id).collect();
        packing::unpack_records(body, &packed);
        for op in body.walk().skip(1).map(OpRef::id).collect::<Vec<_>>() {
            match body.op(op).opcode() {
                Opcode::DebugRecord => self.record(body, op, scope),
                _ if has_two => self.attach(body, op),
                _ => {
                    self.locate_op(body, op, scope);
                    self.attach(body, op);
                }
            }
        }
        if !has_two {
            self.locate_phis(body, scope);
        }
    }

    fn finish(mut self, module: &mut Module) {
        let cx = self.cx;
        let list = |items: Vec<Attr>| (!items.is_empty()).then(|| cx.array_attr(items));
        // Making a node may name a compile unit.
        self.with_numbers(cx.array_attr(self.named.entries(cx)));
        let named = list(self.named.entries(cx)).map(|named| self.with_numbers(named));
        module.set_attr(key::RT_NAMED_METADATA, named);
        module.set_attr(key::RT_MD_KINDS, list(self.kinds));
        module.metadata = Arc::new(self.table);
    }
}
