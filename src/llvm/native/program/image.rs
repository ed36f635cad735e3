//! Objects linked into this process, where they behave as a shared library does between `dlopen` and `dlclose`.

use std::collections::BTreeMap;
use std::ffi::{c_char, c_int, c_void};
use std::fmt::Write;
use std::ptr::{self, NonNull};

use super::inventory::{Inventory, Need};
use super::{Code, Library, Runtime, perf};
use crate::llvm::native::bytes::{Sink, Text, collect};
use crate::{Diagnostic, Error, Result};

type Raw = NonNull<c_void>;

/// What the linker puts before each name.
const PREFIX: &str = if cfg!(target_vendor = "apple") { "_" } else { "" };
/// The priority of a constructor or destructor that states none, which is after all others.
const NO_PRIORITY: u32 = 1 << 16;
/// A multiple of every system's page size.
const PAGES: u64 = 1 << 20;

/// Mirrors `RtObserver` in `shim/jit.cpp`.
#[repr(C)]
struct Observer<'a> {
    state: &'a mut Survey,
    block: extern "C" fn(&mut Survey, Text<'_>, Text<'_>, usize, usize),
    function: extern "C" fn(&mut Survey, Text<'_>, usize, usize),
}

layout!(Observer<'_>, 24, { state: 0, block: 8, function: 16 });

#[allow(improper_ctypes, reason = "the shim only hands the survey back")]
unsafe extern "C" {
    safe fn rt_jit_create(size: usize, error: Sink<'_>) -> Option<Raw>;
    fn rt_jit_dispose(jit: Raw);
    fn rt_jit_define(jit: Raw, name: Text<'_>, address: usize, error: Sink<'_>) -> bool;
    fn rt_jit_add_object(jit: Raw, name: Text<'_>, bytes: Text<'_>, error: Sink<'_>) -> bool;
    fn rt_jit_link(jit: Raw, observer: Observer<'_>, error: Sink<'_>) -> bool;
    fn rt_jit_lookup(jit: Raw, name: Text<'_>) -> Option<NonNull<c_void>>;
    fn __cxa_finalize(handle: *mut c_void);
}

/// What C's `main` gets, and each constructor too.
pub(crate) type MainArguments = (c_int, *const *const c_char, *const *const c_char);

/// Where the symbols come from that the objects lack, before the process is searched.
#[derive(Default)]
pub(crate) struct Imports {
    pub symbols: BTreeMap<String, usize>,
    pub(super) libraries: Vec<Library>,
    /// What the libraries want called after the code's own destructors.
    pub(super) finalizers: Vec<unsafe extern "C" fn()>,
}

impl Imports {
    fn find(&self, name: &str) -> Option<usize> {
        // A library's handle also finds the C library's `malloc`, where all others use the one that replaced it.
        let own = |library: &Library| library.symbol(name).filter(|&address| !Runtime::is_replaceable(name, address));
        let loaded = || self.libraries.iter().find_map(own).or_else(|| Library::PROCESS.symbol(name));
        self.symbols.get(name).copied().or_else(|| Some(loaded()?.expose_provenance().get()))
    }

    /// The address of each symbol that the objects lack and that is there.
    fn resolve<'a>(&mut self, symbols: &'a Inventory) -> Result<Vec<(&'a str, usize)>> {
        let mut advice = Diagnostic::note("name the library or the object file that has the definition");
        let unknown = Runtime::providers(symbols).filter(|(name, _)| self.find(name).is_none());
        let mut runtimes: Vec<_> = unknown.filter_map(|(_, runtime)| runtime).collect();
        runtimes.dedup();
        for runtime in runtimes {
            match runtime.load() {
                Ok(library) => self.libraries.extend(library),
                Err(what_to_install) => advice = what_to_install,
            }
        }
        let (mut found, mut missing) = (Vec::new(), Vec::new());
        for (name, need) in symbols.undefined() {
            if let Some(address) = self.find(name) {
                found.push((name, address));
            } else if let Some(variable) = name.strip_prefix("__emutls_v.") {
                return Err(refusal(&format!("the thread-local variable '{variable}', which is defined elsewhere")));
            } else if need == Need::Strong {
                missing.push(name);
            }
        }
        if missing.is_empty() {
            return Ok(found);
        }
        Err(Diagnostic::error(format!("unresolved symbol: {}", missing.join(", "))).with_note(advice).into())
    }
}

/// An array of constructors or destructors. The fields are in the order that a linker sorts by.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Table {
    priority: u32,
    object: usize,
    address: usize,
    size: usize,
}

/// What is learnt while the objects are linked.
#[derive(Default)]
struct Survey {
    constructors: Vec<Table>,
    destructors: Vec<Table>,
    /// Lines for `perf`, if it is watching.
    functions: Option<String>,
}

extern "C" fn note_block(survey: &mut Survey, object: Text<'_>, section: Text<'_>, address: usize, size: usize) {
    let section = String::from_utf8_lossy(section.bytes());
    let (tables, suffix) = match section.split_at_checked(".init_array".len()) {
        Some((".init_array", suffix)) => (&mut survey.constructors, suffix),
        Some((".fini_array", suffix)) => (&mut survey.destructors, suffix),
        _ if section.ends_with(",__mod_init_func") => (&mut survey.constructors, ""),
        _ => return,
    };
    let priority = suffix.trim_start_matches('.').parse().unwrap_or(NO_PRIORITY);
    let object = String::from_utf8_lossy(object.bytes()).parse().unwrap_or_default();
    tables.push(Table { priority, object, address, size });
}

extern "C" fn note_function(survey: &mut Survey, name: Text<'_>, address: usize, size: usize) {
    if let Some(lines) = &mut survey.functions {
        _ = writeln!(lines, "{address:x} {size:x} {}", String::from_utf8_lossy(name.bytes()).replace('\n', " "));
    }
}

/// The functions in some tables, first to last.
///
/// # Safety
///
/// The tables must be loaded.
unsafe fn entries(mut tables: Vec<Table>) -> Vec<*const c_void> {
    tables.sort_unstable();
    let slots = tables.iter().flat_map(|table| (table.address..table.address + table.size).step_by(size_of::<usize>()));
    // SAFETY: the slots are within the tables.
    slots.map(|slot| unsafe { ptr::with_exposed_provenance::<*const c_void>(slot).read_unaligned() }).collect()
}

fn refusal(obstacle: &str) -> Error {
    let hint = Diagnostic::note("compile the module and link it into a program or a shared library");
    Diagnostic::error(format!("the JIT cannot run code with {obstacle}")).with_note(hint).into()
}

fn failure(message: &str) -> Error {
    Diagnostic::error(format!("the JIT failed: {message}")).into()
}

fn checked(call: impl FnOnce(Sink<'_>) -> bool) -> Result<()> {
    let (is_done, message) = collect(call);
    if is_done { Ok(()) } else { Err(failure(&message)) }
}

pub(crate) struct Image {
    raw: Raw,
    constructors: Vec<*const c_void>,
    destructors: Vec<*const c_void>,
    finalizers: Vec<unsafe extern "C" fn()>,
    /// A thread calls the destructors of its variables when it ends, so their code is never unloaded.
    has_thread_destructors: bool,
}

impl Image {
    /// Links the code, and runs none of it.
    pub(crate) fn link(code: &Code, mut imports: Imports) -> Result<Self> {
        if let Some(obstacle) = code.obstacle() {
            return Err(refusal(obstacle));
        }
        let imported = imports.resolve(&code.symbols)?;
        let names: Vec<_> = (0..code.objects().len()).map(|index| index.to_string()).collect();
        let size = code.memory().checked_next_multiple_of(PAGES).and_then(|size| size.try_into().ok());
        let (raw, message) = collect(|error| rt_jit_create(size.unwrap_or(usize::MAX), error));
        let mut image = Self {
            raw: raw.ok_or_else(|| failure(&message))?,
            constructors: Vec::new(),
            destructors: Vec::new(),
            finalizers: imports.finalizers,
            has_thread_destructors: imported.iter().any(|(name, _)| name.starts_with("__cxa_thread_atexit")),
        };
        let mut survey = Survey { functions: perf::is_profiled().then(String::new), ..Survey::default() };
        // SAFETY: the JIT is alive, the objects outlive it unless they are linked, and then their tables are loaded.
        unsafe {
            for (name, address) in imported {
                checked(|error| rt_jit_define(image.raw, (&format!("{PREFIX}{name}")).into(), address, error))?;
            }
            for (name, object) in names.iter().zip(code.objects()) {
                checked(|error| rt_jit_add_object(image.raw, name.into(), object.into(), error))?;
            }
            let observer = Observer { state: &mut survey, block: note_block, function: note_function };
            checked(|error| rt_jit_link(image.raw, observer, error))?;
            (image.constructors, image.destructors) = (entries(survey.constructors), entries(survey.destructors));
        }
        if let Some(lines) = survey.functions {
            // The program is as good without its names.
            _ = perf::announce(&lines);
        }
        Ok(image)
    }

    pub(crate) fn address(&self, name: &str) -> Option<NonNull<c_void>> {
        // SAFETY: the JIT is alive.
        unsafe { rt_jit_lookup(self.raw, (&format!("{PREFIX}{name}")).into()) }
    }

    /// Runs the constructors.
    ///
    /// # Safety
    ///
    /// The code must be sound, and this is done once.
    pub(crate) unsafe fn start(&self, (count, arguments, environment): MainArguments) {
        type Constructor = unsafe extern "C" fn(c_int, *const *const c_char, *const *const c_char);
        for &constructor in &self.constructors {
            // SAFETY: this is how the system's loader calls them, and the caller vouches for the code.
            unsafe { std::mem::transmute::<*const c_void, Constructor>(constructor)(count, arguments, environment) };
        }
    }

    /// Runs what the code gave to `atexit`, and then its destructors, as the end of a program does.
    ///
    /// # Safety
    ///
    /// This is done once, after `start`.
    pub(crate) unsafe fn stop(&self) {
        // SAFETY: the code was vouched for when it started, and is still loaded.
        unsafe {
            if let Some(handle) = self.address("__dso_handle") {
                __cxa_finalize(handle.as_ptr());
            }
            for &destructor in self.destructors.iter().rev() {
                std::mem::transmute::<*const c_void, unsafe extern "C" fn()>(destructor)();
            }
            // A destructor may have called `atexit`.
            if let Some(handle) = self.address("__dso_handle") {
                __cxa_finalize(handle.as_ptr());
            }
            for finalizer in self.finalizers.iter().rev() {
                finalizer();
            }
        }
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        if !self.has_thread_destructors {
            // SAFETY: this is the JIT's last use.
            unsafe { rt_jit_dispose(self.raw) };
        }
    }
}
