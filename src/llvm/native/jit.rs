//! Running a module in this process.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::fmt;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::ptr::NonNull;

use inkwell::module::{Linkage, Module};
use llvm_sys::prelude::LLVMModuleRef;
use llvm_sys::target_machine::LLVMTargetMachineRef;

use super::bytes::{Sink, Text, collect};
use super::call::{self, Arguments, Scalar};
use super::session::Log;
use super::{CompileOptions, Compiler, OptLevel, Session, machine};
use crate::llvm::read::with_large_stack;
use crate::{Diagnostic, Error, Result, ir};

type Raw = NonNull<c_void>;

unsafe extern "C" {
    fn rt_jit_create(like: LLVMTargetMachineRef, error: Sink<'_>) -> Option<Raw>;
    fn rt_jit_dispose(jit: Raw);
    fn rt_jit_add_module(jit: Raw, module: LLVMModuleRef, error: Sink<'_>) -> bool;
    fn rt_jit_add_object(jit: Raw, path: Text<'_>, error: Sink<'_>) -> bool;
    fn rt_jit_add_archive(jit: Raw, path: Text<'_>, error: Sink<'_>) -> bool;
    fn rt_jit_add_shared_library(jit: Raw, path: Text<'_>, error: Sink<'_>) -> bool;
    fn rt_jit_lookup(jit: Raw, name: Text<'_>, error: Sink<'_>) -> Option<NonNull<c_void>>;
    fn rt_jit_run_constructors(jit: Raw, error: Sink<'_>) -> bool;
    fn rt_jit_run_destructors(jit: Raw);
    fn rt_jit_run_destructors_at_exit(jit: Raw);
}

/// How to set up a [`Jit`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct JitOptions {
    /// How hard to optimise; by default no IR pass runs.
    pub level: Option<OptLevel>,
    /// Shared libraries, archives (`.a`) and objects (`.o`) with symbols that this process lacks.
    pub libraries: Vec<PathBuf>,
}

/// A module compiled into this process by LLVM's ORC. Its constructors have run, and its destructors run on drop.
///
/// Types are checked, but the code itself is trusted as a linked C library is: it can do whatever the process can.
///
/// ```
/// use rtranslate::Source;
/// use rtranslate::llvm::{self, Jit, JitOptions};
///
/// let text = "define i32 @twice(i32 %x) { %sum = add i32 %x, %x  ret i32 %sum }";
/// let module = llvm::read(&Source::new("twice.ll", text))?;
/// let jit = Jit::new(&module, &JitOptions::default())?;
/// assert_eq!(jit.call::<_, i32>("twice", (21,))?, 42);
/// # Ok::<(), rtranslate::Error>(())
/// ```
pub struct Jit {
    raw: Raw,
    /// The type of each function that can be called from outside.
    signatures: BTreeMap<String, String>,
    /// The JIT owns the module's context, which reports here.
    log: Log,
    has_started: bool,
}

/// The error for what ORC said.
fn failure(message: &str) -> Error {
    let missing = message.lines().find_map(|line| line.strip_prefix("Symbols not found: [ ")?.strip_suffix(" ]"));
    let Some(missing) = missing else { return Diagnostic::error(format!("the JIT failed: {message}")).into() };
    let mut names: Vec<_> = missing.split(", ").collect();
    names.sort_unstable();
    let hint = Diagnostic::note("name the library or the object file that has the definition");
    Diagnostic::error(format!("unresolved symbol: {}", names.join(", "))).with_note(hint).into()
}

fn checked(call: impl FnOnce(Sink<'_>) -> bool) -> Result<()> {
    let (is_done, message) = collect(call);
    if is_done { Ok(()) } else { Err(failure(&message)) }
}

fn signatures(module: &Module<'_>) -> BTreeMap<String, String> {
    let is_hidden = |linkage| matches!(linkage, Linkage::Internal | Linkage::Private | Linkage::AvailableExternally);
    let functions =
        module.get_functions().filter(|it| it.get_first_basic_block().is_some() && !is_hidden(it.get_linkage()));
    let describe = |function: inkwell::values::FunctionValue<'_>| {
        let mut signature = function.get_type().print_to_string().to_string_lossy().into_owned();
        if function.get_call_conventions() != 0 {
            signature += " with a calling convention other than C's";
        }
        (function.get_name().to_string_lossy().into_owned(), signature)
    };
    functions.map(describe).collect()
}

impl Jit {
    /// Verifies and compiles a module, and runs its constructors.
    pub fn new(module: &ir::Module, options: &JitOptions) -> Result<Self> {
        let mut warnings = crate::verify(module)?;
        let mut module = module.clone();
        let compile_options = CompileOptions { level: options.level, ..CompileOptions::default() };
        let compiler = Compiler::new(&mut module, &compile_options, &mut warnings)?;
        let mut jit = with_large_stack(|| {
            let mut jit = Self::load(&compiler, |session| compiler.build(module, session, &mut warnings))?;
            options.libraries.iter().try_for_each(|path| jit.add_library(path))?;
            jit.link().map(|_| jit)
        })?;
        jit.start()?;
        Ok(jit)
    }

    /// Takes the verified module that `build` makes. Next come any libraries, then `link`, then `start`.
    pub(crate) fn load(compiler: &Compiler<'_>, build: impl FnOnce(&Session) -> Result<Module<'_>>) -> Result<Self> {
        let (machine, host) = (compiler.machine.as_ref().expect("native code has a target"), machine::host_triple());
        if !machine::same_platform(&machine.triple, &host) {
            return Err(Diagnostic::error(format!("code for '{}' cannot run on this '{host}'", machine.triple)).into());
        }
        let session = Session::new();
        let module = build(&session)?;
        // SAFETY: the machine is alive, and is only read.
        let (raw, message) = collect(|error| unsafe { rt_jit_create(machine.raw(), error) });
        let (raw, signatures) = (raw.ok_or_else(|| failure(&message))?, signatures(&module));
        let module = ManuallyDrop::new(module).as_mut_ptr();
        let jit = Self { raw, signatures, log: session.give_up_context(), has_started: false };
        // SAFETY: nothing else owns the module or its context any more.
        checked(|error| unsafe { rt_jit_add_module(raw, module, error) })?;
        Ok(jit)
    }

    pub(crate) fn add_library(&mut self, path: &Path) -> Result<()> {
        let add = match path.extension().and_then(|extension| extension.to_str()) {
            Some("o" | "obj") => rt_jit_add_object,
            Some("a" | "lib") => rt_jit_add_archive,
            _ => rt_jit_add_shared_library,
        };
        // SAFETY: the JIT is alive.
        let (is_done, cause) =
            collect(|error| unsafe { add(self.raw, path.as_os_str().as_encoded_bytes().into(), error) });
        if is_done {
            Ok(())
        } else {
            Err(Diagnostic::error(format!("cannot load '{}': {cause}", path.display())).into())
        }
    }

    /// Compiles the module and resolves its symbols, so that any error shows before its code runs.
    pub(crate) fn link(&self) -> Result<Vec<Diagnostic>> {
        let found = self.signatures.keys().next().map(|name| self.address(name)).transpose();
        let warnings = self.log.take()?;
        found.map(|_| warnings)
    }

    /// Runs the constructors.
    pub(crate) fn start(&mut self) -> Result<()> {
        // SAFETY: the JIT is alive.
        checked(|error| unsafe { rt_jit_run_constructors(self.raw, error) })?;
        self.has_started = true;
        Ok(())
    }

    /// Has the C library's `exit` run the destructors, in place of `drop`. This comes after `link`.
    pub(crate) fn keep_until_exit(self) -> &'static mut Self {
        // SAFETY: the JIT is leaked, so it is alive at exit.
        unsafe { rt_jit_run_destructors_at_exit(self.raw) };
        Box::leak(Box::new(self))
    }

    /// A function's type, as LLVM prints it.
    pub(crate) fn signature(&self, name: &str) -> Result<&str> {
        let missing = || Diagnostic::error(format!("the module defines no external function '{name}'"));
        Ok(self.signatures.get(name).ok_or_else(missing)?)
    }

    /// The address of a function or a global that is not private to the module. It is valid while the JIT lives.
    pub fn address(&self, name: &str) -> Result<NonNull<c_void>> {
        // SAFETY: the JIT is alive.
        let (address, message) = collect(|error| unsafe { rt_jit_lookup(self.raw, name.into(), error) });
        address.ok_or_else(|| failure(&message))
    }

    /// Calls a function of the module with a tuple of arguments. It is an error if it has other types than these.
    pub fn call<A: Arguments, R: Scalar>(&self, name: &str, arguments: A) -> Result<R> {
        let (actual, asked) = (self.signature(name)?, call::signature::<A, R>());
        if actual != asked {
            return Err(Diagnostic::error(format!("'{name}' has the type {actual}, but is called as {asked}")).into());
        }
        let function = self.address(name)?;
        // SAFETY: the type and the calling convention are as checked, and the code is trusted.
        Ok(unsafe { call::call(function.as_ptr(), arguments) })
    }
}

impl Drop for Jit {
    fn drop(&mut self) {
        // SAFETY: the JIT is alive, and this is its last use.
        unsafe {
            if self.has_started {
                rt_jit_run_destructors(self.raw);
            }
            rt_jit_dispose(self.raw);
        }
    }
}

impl fmt::Debug for Jit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Jit").field("functions", &self.signatures).finish_non_exhaustive()
    }
}
