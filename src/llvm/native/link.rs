//! Makes one module of several, by LLVM's rules.

use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::ptr::NonNull;

use inkwell::module::{Linkage, Module};
use inkwell::values::GlobalValue;
use llvm_sys::prelude::LLVMModuleRef;
use rustc_hash::FxHashMap;

use super::{Session, adopt, triple};
use crate::ir::target::{LAYOUT, TRIPLE};
use crate::llvm::read;
use crate::{Diagnostic, Error, Position, Result, Source, ir};

unsafe extern "C" {
    fn rt_linker_create(into: LLVMModuleRef) -> NonNull<c_void>;
    fn rt_linker_dispose(linker: NonNull<c_void>);
    fn rt_linker_add(linker: NonNull<c_void>, module: LLVMModuleRef, library: bool) -> bool;
}

/// Modules that are to be linked have one target. Those that state none take that of the first that does.
pub(crate) fn share_target(modules: &mut [ir::Module]) -> Result<()> {
    let stated = modules.iter().enumerate().find_map(|(at, it)| Some((at, it.triple()?)));
    let implied = || modules.iter().enumerate().find_map(|(at, it)| Some((at, it.implied_triple()?.to_owned())));
    let Some((first, shared)) = stated.or_else(implied) else {
        return Ok(());
    };
    let layout = ir::target::statement(modules[first].context(), modules[first].attrs, LAYOUT);
    let first_file = modules[first].source.as_ref().map_or("another module", Source::name).to_owned();
    for module in modules {
        let cx = module.context().clone();
        match module.triple() {
            None => module.set_attr(TRIPLE, Some(cx.string_attr(&shared))),
            Some(own) if triple::same_platform(&own, &shared) => {}
            Some(own) => {
                let message = format!("the module is for '{own}', but '{first_file}' is for '{shared}'");
                return Err(module.error([Diagnostic::error(message)]));
            }
        }
        if let Some(layout) = layout.as_ref().filter(|_| module.attr(LAYOUT).is_none() && module.is_imported()) {
            module.set_attr(LAYOUT, Some(cx.string_attr(layout)));
        }
    }
    Ok(())
}

/// Adds modules to one. All belong to the session's context.
pub(crate) struct Linker<'a, 'ctx> {
    raw: NonNull<c_void>,
    whole: &'a Module<'ctx>,
    session: &'ctx Session,
    files: Vec<String>,
    /// For each symbol that can have only one definition, the place of its file in `files`.
    owners: FxHashMap<Vec<u8>, usize>,
}

impl<'a, 'ctx> Linker<'a, 'ctx> {
    pub(crate) fn new(whole: &'a Module<'ctx>, file: &str, session: &'ctx Session) -> Self {
        // SAFETY: the module outlives the linker, which borrows it.
        let raw = unsafe { rt_linker_create(whole.as_mut_ptr()) };
        let mut linker = Self { raw, whole, session, files: Vec::new(), owners: FxHashMap::default() };
        linker.note_definitions(whole, file);
        linker
    }

    /// Returns the symbols that an earlier file defines too, each with that file's place.
    fn note_definitions(&mut self, module: &Module<'_>, file: &str) -> Vec<(String, usize)> {
        let functions = module.get_functions().map(|function| function.as_global_value());
        let is_strong = |symbol: &GlobalValue<'_>| {
            symbol.get_linkage() == Linkage::External && !symbol.is_declaration() && symbol.get_comdat().is_none()
        };
        let mut clashes = Vec::new();
        for symbol in functions.chain(module.get_globals()).filter(is_strong) {
            let name = symbol.get_name();
            let owner = *self.owners.entry(name.to_bytes().to_vec()).or_insert(self.files.len());
            if owner != self.files.len() && !name.is_empty() {
                clashes.push((name.to_string_lossy().into_owned(), owner));
            }
        }
        self.files.push(file.to_owned());
        clashes
    }

    /// Adds the whole of a module, and returns the warnings.
    pub(crate) fn add(&mut self, module: Module<'ctx>, file: &str) -> Result<Vec<Diagnostic>> {
        let mut errors = Vec::new();
        for (name, owner) in self.note_definitions(&module, file) {
            let message = format!("'{name}' is defined both here and in '{}'", self.files[owner]);
            errors.push(Diagnostic::error(message).at_position(Position::new(file, 0, 0)));
        }
        if errors.is_empty() { self.link(module, file, Take::All) } else { Err(Error::new(errors)) }
    }

    /// Takes from a library of bitcode or text what the module lacks. That becomes internal, so that it can be inlined
    /// and dropped.
    pub(crate) fn add_library(&mut self, library: &Source) -> Result<Vec<Diagnostic>> {
        let mut warnings = Vec::new();
        for position in 0..read::module_count(library) {
            let shared = self.whole.get_triple().as_str().to_string_lossy().into_owned();
            let request = read::Request { position, fallback_triple: &shared, is_lazy: true, ..Default::default() };
            let module = read::parse(library, self.session.context(), &request)?;
            let own = module.get_triple().as_str().to_string_lossy().into_owned();
            if !own.is_empty() && !shared.is_empty() && !triple::same_architecture(&own, &shared) {
                let message = format!("the library is for '{own}', but the module is for '{shared}'");
                return Err(library.error([Diagnostic::error(message)]));
            }
            // A library serves many releases and variants of its target, whose layouts differ in details.
            module.set_triple(&self.whole.get_triple());
            module.set_data_layout(&adopt::layout(self.whole).get_data_layout());
            self.files.push(library.name().to_owned());
            warnings.extend(self.link(module, library.name(), Take::Needed)?);
        }
        Ok(warnings)
    }

    fn link(&mut self, module: Module<'ctx>, file: &str, take: Take) -> Result<Vec<Diagnostic>> {
        // Triples that differ only in their spelling would draw a warning.
        let [own, shared] = [&module, self.whole].map(|it| it.get_triple().as_str().to_string_lossy().into_owned());
        if !shared.is_empty() && triple::same_platform(&own, &shared) {
            module.set_triple(&self.whole.get_triple());
        }
        // SAFETY: the linker is alive, and takes over a module that nothing else owns.
        let is_done = unsafe { rt_linker_add(self.raw, ManuallyDrop::new(module).as_mut_ptr(), take == Take::Needed) };
        let place = |found: Diagnostic| found.at_position(Position::new(file, 0, 0));
        match self.session.take_diagnostics() {
            Ok(warnings) if is_done => Ok(warnings.into_iter().map(place).collect()),
            Ok(_) => Err(place(Diagnostic::error("LLVM cannot link the module")).into()),
            Err(error) => {
                let hint = format!("it is being linked with '{}'", self.files[..self.files.len() - 1].join("', '"));
                let explain = |found| place(found).with_note(Diagnostic::note(&hint));
                Err(Error::new(error.into_diagnostics().into_iter().map(explain).collect()))
            }
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Take {
    All,
    Needed,
}

impl Drop for Linker<'_, '_> {
    fn drop(&mut self) {
        // SAFETY: the linker is alive, and this is its last use.
        unsafe { rt_linker_dispose(self.raw) };
    }
}

/// Defines the functions that `rocdl.workgroup.dim.*` and `rocdl.grid.dim.*` call, unless a library has.
pub(super) fn supply_amd_sizes<'ctx>(
    module: &Module<'ctx>,
    file: &str,
    session: &'ctx Session,
) -> Result<Vec<Diagnostic>> {
    let is_missing = |name| module.get_function(name).is_some_and(|function| function.count_basic_blocks() == 0);
    if !["__ockl_get_local_size", "__ockl_get_num_groups"].into_iter().any(is_missing) {
        return Ok(Vec::new());
    }
    Linker::new(module, file, session).add_library(&Source::new("amd_sizes.ll", include_str!("amd_sizes.ll")))
}
