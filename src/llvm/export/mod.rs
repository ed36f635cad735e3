//! From the dialect to LLVM's objects. It reads the form that `docs/format.md` specifies.

mod attachments;
mod attributes;
mod blocks;
mod bodies;
mod call;
mod expressions;
mod folding;
mod form;
mod function;
mod instruction;
mod intrinsic;
mod literals;
mod locations;
mod metadata;
mod normalize;
mod records;
mod stream;
mod symbols;
mod trace;
mod types;
mod weights;

use std::borrow::Cow;
use std::collections::VecDeque;
use std::ffi::CString;
use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use self::bodies::Bodies;
pub(crate) use self::stream::export_stream;
pub(crate) use self::trace::{Trace, Traced};
use super::sys::{self, Bytes, Slice};
use crate::dialects::llvm::{key, packing};
use crate::ir::metadata::Node;
use crate::ir::target::layout_of_triple;
use crate::ir::{Attr, Context, Module, OpRef, Opcode, Str, Type};
use crate::{Diagnostic, Result, convert};

/// How to export.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ExportOptions {
    /// Name values and blocks as the dialect does, even if the module was not imported.
    pub keep_names: bool,
    /// The width of `index`. By default the module's data layout decides, or else it is 64.
    pub index_width: Option<u32>,
    pub(crate) trace: Trace,
    /// Whether the module becomes an object, in which the type of a global leaves no trace.
    pub(crate) is_for_object: bool,
}

/// What export makes.
#[derive(Debug)]
#[non_exhaustive]
pub struct Exported<'ctx> {
    /// LLVM's module.
    pub module: inkwell::module::Module<'ctx>,
    /// What the user should know about it.
    pub warnings: Vec<Diagnostic>,
    /// For each instruction that was traced, an empty message at its op.
    pub(crate) places: Vec<Diagnostic>,
}

/// Verifies a module, lowers its other dialects, builds it in `context` and has LLVM verify the result.
///
/// The names of structs belong to the context, so give each module a fresh one to keep them as they are.
pub fn export<'ctx>(
    module: &Module,
    context: &'ctx inkwell::context::Context,
    options: &ExportOptions,
) -> Result<Exported<'ctx>> {
    let warnings = crate::verify::verify(module)?;
    super::read::with_large_stack(|| {
        let mut exported = export_unverified(Cow::Borrowed(module), context, options)?;
        super::read::verify(&exported.module).map_err(|report| module.error([super::read::invalid_output(&report)]))?;
        exported.warnings.splice(..0, warnings);
        Ok(exported)
    })
}

/// The same for a module that has passed our verifier, and a caller that runs LLVM's.
pub(crate) fn export_unverified<'ctx>(
    mut module: Cow<'_, Module>,
    context: &'ctx inkwell::context::Context,
    options: &ExportOptions,
) -> Result<Exported<'ctx>> {
    crate::threads::ensure();
    if convert::is_needed(&module) {
        convert::to_llvm(module.to_mut(), options.index_width)?;
    }
    if module.has_unnumbered_nodes() {
        module.to_mut().number_nodes();
    }
    if normalize::is_needed(&module) {
        normalize::normalize(module.to_mut())?;
    }
    if options.is_for_object {
        weights::flatten(module.to_mut());
    }
    let bodies = Bodies::of(&mut module);
    build(&module, bodies, context, options)
}

/// Exports a module that needs no rewriting.
fn build<'c, 'ctx>(
    module: &'c Module,
    bodies: Bodies<'c>,
    context: &'ctx inkwell::context::Context,
    options: &ExportOptions,
) -> Result<Exported<'ctx>> {
    let target = context.create_module(&String::from_utf8_lossy(source_filename(module)).replace('\0', ""));
    let outcome = Exporter::new(module, bodies, sys::Module::of(&target), options).run();
    let (warnings, places) = outcome.map_err(|error| module.error([error]))?;
    Ok(Exported {
        module: target,
        places,
        warnings: warnings.into_iter().map(|warning| module.locate(warning)).collect(),
    })
}

fn source_filename(module: &Module) -> &[u8] {
    let by_default: &[u8] = if module.is_imported() { b"" } else { b"LLVMDialectModule" };
    module.attr(key::RT_SOURCE_FILENAME).and_then(|name| module.context().as_bytes(name)).unwrap_or(by_default)
}

/// A part of LLVM's module, or why there is none. Whoever knows the op adds the place.
type Made<T> = Result<T, String>;

fn error_at(op: OpRef<'_>, message: String) -> Diagnostic {
    Diagnostic::error(format!("cannot export '{}': {message}", op.name())).at(op)
}

/// What lasts for a whole module. Nearly everything that the dialect interns is translated once.
struct Exporter<'c> {
    /// Without its bodies.
    module: &'c Module,
    bodies: Bodies<'c>,
    /// The position of the function whose code is being exported.
    function: Option<usize>,
    cx: &'c Context,
    target: sys::Module<'c>,
    context: sys::Context<'c>,
    is_imported: bool,
    keeps_names: bool,
    has_lost_locations: bool,
    /// Whether MLIR may have wrapped debug locations in its own, since the module was read with a table of nodes.
    has_nested_locations: bool,
    types: SecondaryMap<Type, Option<sys::Type<'c>>>,
    resources: FxHashMap<Str, &'c [u8]>,
    symbols: FxHashMap<Str, symbols::Symbol<'c>>,
    /// The symbols that are declared, and are the next to be defined, each with the position of its body.
    pending: VecDeque<(usize, sys::Value<'c>)>,
    /// The blocks whose address can be taken, by function and tag.
    tagged_blocks: FxHashMap<Str, FxHashMap<Attr, sys::Block<'c>>>,
    /// The constants that are one op.
    leaves: FxHashMap<(Opcode, Attr, Type), sys::Value<'c>>,
    /// The constants that are attributes, which aliases can share.
    literals: FxHashMap<(Attr, Type), sys::Value<'c>>,
    forms: FxHashMap<(Opcode, Attr), Rc<form::Form<'c>>>,
    value_attributes: FxHashMap<Attr, sys::AttributeSet<'c>>,
    calls: call::Cache<'c>,
    nodes: metadata::Nodes<'c>,
    /// The nodes for MLIR's TBAA and alias-scope attributes.
    native_nodes: FxHashMap<Attr, sys::Metadata<'c>>,
    locations: locations::Cache<'c>,
    /// Messages about the op in hand.
    remarks: Vec<String>,
    trace: Trace,
    places: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
}

impl<'c> Exporter<'c> {
    fn new(module: &'c Module, bodies: Bodies<'c>, target: sys::Module<'c>, options: &ExportOptions) -> Self {
        let cx = module.context();
        Self {
            module,
            bodies,
            function: None,
            cx,
            target,
            context: target.context(),
            is_imported: module.is_imported(),
            keeps_names: module.is_imported() || options.keep_names,
            has_nested_locations: cx.node(Node(0)).is_defined(),
            has_lost_locations: packing::has_lost_locations(module),
            types: SecondaryMap::new(),
            resources: module.resources_by_name(),
            symbols: FxHashMap::default(),
            pending: VecDeque::new(),
            tagged_blocks: FxHashMap::default(),
            leaves: FxHashMap::default(),
            literals: FxHashMap::default(),
            forms: FxHashMap::default(),
            value_attributes: FxHashMap::default(),
            calls: call::Cache::default(),
            nodes: metadata::Nodes::new(module.metadata.len()),
            native_nodes: FxHashMap::default(),
            locations: locations::Cache::default(),
            remarks: Vec::new(),
            trace: options.trace,
            places: Vec::new(),
            warnings: Vec::new(),
        }
    }

    fn run(mut self) -> Result<(Vec<Diagnostic>, Vec<Diagnostic>), Diagnostic> {
        let module = self.module;
        self.header().map_err(|message| module.own_error(message))?;
        self.export_symbols()?;
        self.named_metadata().map_err(|message| module.own_error(message))?;
        if self.implied_layout().is_some() {
            self.target.set_data_layout(Bytes::new(b""));
        }
        if self.has_lost_locations {
            self.target.strip_debug_info();
            self.warnings.push(Diagnostic::warning(
                "the text has lost its locations, so the module is exported without debug info; \
                 pass --mlir-print-debuginfo to each tool that rewrites it",
            ));
        }
        Ok((self.warnings, self.places))
    }

    /// The layout of the module's triple, if it states none. It decides the alignments that the text leaves out.
    fn implied_layout(&self) -> Option<&'static str> {
        let triple =
            self.module.attr(key::LLVM_TARGET_TRIPLE).filter(|_| self.module.attr(key::LLVM_DATA_LAYOUT).is_none());
        Some(layout_of_triple(&self.cx.text(self.cx.as_str(triple?)?)))
    }

    fn header(&mut self) -> Made<()> {
        let (module, cx) = (self.module, self.cx);
        let text = |name| module.attr(name).and_then(|attr| cx.as_bytes(attr)).unwrap_or_default();
        let texts =
            |name| module.attr(name).into_iter().flat_map(|list| cx.items(list)).filter_map(|&item| cx.as_bytes(item));
        attributes::refuse_untranslated(cx, module.attrs)?;
        self.target.set_source_filename(source_filename(module));
        self.target
            .set_triple(&CString::new(text(key::LLVM_TARGET_TRIPLE)).map_err(|_| "the target triple has a NUL in it")?);
        let layout = self.implied_layout().map_or(text(key::LLVM_DATA_LAYOUT), str::as_bytes);
        if !self.target.set_data_layout(Bytes::new(layout)) {
            return Err("LLVM cannot read the data layout".into());
        }
        self.target
            .set_assembly(&texts(key::LLVM_MODULE_ASM).flat_map(|line| [line, b"\n"]).collect::<Vec<_>>().concat());
        for kind in texts(key::RT_MD_KINDS) {
            self.context.metadata_kind(kind);
        }
        Ok(())
    }

    fn named_metadata(&mut self) -> Made<()> {
        let cx = self.cx;
        for &named in self.module.attr(key::RT_NAMED_METADATA).map_or(&[][..], |list| cx.items(list)) {
            let name =
                cx.entry(named, key::NAME).and_then(|name| cx.as_bytes(name)).ok_or("named metadata has no name")?;
            let nodes = cx.entry(named, key::NODES).map_or(&[][..], |nodes| cx.items(nodes));
            let kept: Vec<_> = nodes.iter().filter(|&&node| !self.is_stripped(cx.as_node(node))).collect();
            let nodes = kept.into_iter().map(|&node| self.node_attr(node)).collect::<Made<Vec<_>>>()?;
            self.target.add_named_metadata(Bytes::new(name), Slice::new(&nodes));
        }
        Ok(())
    }

    /// Gives an op's place to what went wrong, or was remarked, while it was exported.
    #[inline]
    fn placed<T>(&mut self, op: OpRef<'_>, made: Made<T>) -> Result<T, Diagnostic> {
        if !self.remarks.is_empty() {
            self.warnings.extend(self.remarks.drain(..).map(|remark| Diagnostic::warning(remark).at(op)));
        }
        made.map_err(|message| error_at(op, message))
    }
}
