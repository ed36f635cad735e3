//! Running a module in this process.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::fmt;
use std::path::PathBuf;
use std::ptr::{self, NonNull};

use inkwell::module::{Linkage, Module};
use inkwell::values::FunctionValue;
use llvm_sys::target_machine::LLVMTargetMachineRef;

use super::call::{self, Arguments, HostFunction, Scalar};
use super::program::{self, Code, Image, Imports, plugins};
use super::{CompileOptions, Compiler, OptLevel, Session};
use crate::llvm::read::with_large_stack;
use crate::{Diagnostic, Result, ir};

unsafe extern "C" {
    fn rt_machine_emulate_thread_locals(machine: LLVMTargetMachineRef);
}

/// Something of the host's that the module may refer to.
#[derive(Clone, Debug)]
struct HostSymbol {
    address: usize,
    /// The type that the module must declare it with, if that is known.
    signature: Option<String>,
}

/// How to set up a [`Jit`].
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct JitOptions {
    /// How hard to optimise; by default no IR pass runs.
    pub level: Option<OptLevel>,
    /// Shared libraries, archives and objects with symbols that this process lacks.
    pub libraries: Vec<PathBuf>,
    symbols: BTreeMap<String, HostSymbol>,
}

impl JitOptions {
    /// Lets the module call a function of the host by this name. Declaring it with another type is an error.
    ///
    /// ```
    /// use rtranslate::Source;
    /// use rtranslate::llvm::{self, Jit, JitOptions};
    ///
    /// extern "C" fn square(x: i64) -> i64 {
    ///     x * x
    /// }
    /// static SIDE: i64 = 7;
    ///
    /// let text = "@side = external constant i64  declare i64 @square(i64)
    ///     define i64 @area() { %side = load i64, ptr @side  %area = call i64 @square(i64 %side)  ret i64 %area }";
    /// let module = llvm::read(&Source::new("area.ll", text))?;
    /// let mut options = JitOptions::default();
    /// options.define_function("square", square as extern "C" fn(_) -> _).define("side", &raw const SIDE);
    /// // SAFETY: the code only reads `SIDE` and calls `square`.
    /// assert_eq!(unsafe { Jit::new(&module, &options)?.call::<_, i64>("area", ())? }, 49);
    /// # Ok::<(), rtranslate::Error>(())
    /// ```
    pub fn define_function<F: HostFunction>(&mut self, name: &str, function: F) -> &mut Self {
        let symbol = HostSymbol { address: function.address(), signature: Some(F::signature()) };
        self.symbols.insert(name.to_owned(), symbol);
        self
    }

    /// Gives a name that the module declares this address: that of the host's data, or of a function of any type.
    /// It comes before the libraries' symbols and the process's.
    pub fn define<T>(&mut self, name: &str, address: *const T) -> &mut Self {
        self.symbols.insert(name.to_owned(), HostSymbol { address: address.expose_provenance(), signature: None });
        self
    }

    fn check_declarations(&self, module: &Module<'_>) -> Result<()> {
        for function in module.get_functions().filter(|function| function.count_basic_blocks() == 0) {
            let name = function.get_name().to_string_lossy();
            let Some(actual) = self.symbols.get(&*name).and_then(|symbol| symbol.signature.as_ref()) else { continue };
            let declared = signature(function);
            if declared != *actual {
                let message = format!("the host's '{name}' has the type {actual}, but is declared as {declared}");
                return Err(Diagnostic::error(message).into());
            }
        }
        Ok(())
    }
}

/// A module compiled into this process, where it behaves as a shared library that was opened: its constructors have
/// run, and dropping it runs what it gave to `atexit` and its destructors. gdb and `perf` see its functions.
///
/// What only a linker can provide is refused by name: ifuncs, trampolines, the bounds of sections, and thread-local
/// variables other than the module's own.
///
/// ```
/// use rtranslate::Source;
/// use rtranslate::llvm::{self, Jit, JitOptions};
///
/// let text = "define i32 @twice(i32 %x) { %sum = add i32 %x, %x  ret i32 %sum }";
/// let module = llvm::read(&Source::new("twice.ll", text))?;
/// // SAFETY: the module has no constructors, and `twice` only adds.
/// let sum: i32 = unsafe { Jit::new(&module, &JitOptions::default())?.call("twice", (21,))? };
/// assert_eq!(sum, 42);
/// # Ok::<(), rtranslate::Error>(())
/// ```
pub struct Jit {
    image: Image,
    /// The type of each function that can be called from outside.
    signatures: BTreeMap<String, String>,
}

fn signature(function: FunctionValue<'_>) -> String {
    let convention =
        if function.get_call_conventions() == 0 { "" } else { " with a calling convention other than C's" };
    program::signature(function) + convention
}

fn signatures(module: &Module<'_>) -> BTreeMap<String, String> {
    let is_hidden = |linkage| matches!(linkage, Linkage::Internal | Linkage::Private | Linkage::AvailableExternally);
    let functions = module.get_functions().filter(|it| it.count_basic_blocks() > 0 && !is_hidden(it.get_linkage()));
    functions.map(|function| (function.get_name().to_string_lossy().into_owned(), signature(function))).collect()
}

impl Jit {
    /// Verifies and compiles a module, loads the libraries, and runs the constructors.
    ///
    /// # Safety
    ///
    /// The constructors of the module and of the libraries run now, and their destructors when the `Jit` is dropped.
    /// They must be sound to run, as those of a C library must. Nothing may use the code or its data after the drop.
    pub unsafe fn new(module: &ir::Module, options: &JitOptions) -> Result<Self> {
        let mut warnings = crate::verify(module)?;
        let mut module = module.clone();
        let compile_options = CompileOptions { level: options.level, ..CompileOptions::default() };
        let compiler = Compiler::new(&mut module, &compile_options, &mut warnings)?;
        program::require_host(&compiler)?;
        let (code, libraries, signatures) = with_large_stack(|| -> Result<_> {
            let session = Session::new();
            let module = compiler.build(module, &session, &mut warnings)?;
            options.check_declarations(&module)?;
            // The system's loader has no room for the thread-local variables of code that it did not load.
            let machine = compiler.machine.as_ref().expect("native code has a target");
            // SAFETY: the machine is alive, and is ours alone.
            unsafe { rt_machine_emulate_thread_locals(machine.raw()) };
            let (mut code, signatures, mut object) = (Code::for_module(&module), signatures(&module), Vec::new());
            compiler.write(&module, &session, &mut object, &mut warnings)?.expect("a vector takes any bytes");
            code.push(object);
            let libraries = code.add_files(options.libraries.iter().map(PathBuf::as_path))?;
            code.add_builtins(&compiler)?;
            code.add_start_files(&compiler)?;
            Ok((code, libraries, signatures))
        })?;

        let mut imports = Imports::default();
        imports.symbols.extend(options.symbols.iter().map(|(name, symbol)| (name.clone(), symbol.address)));
        for path in libraries {
            // SAFETY: the caller vouches for the libraries.
            unsafe { plugins::load(path, &mut imports)? };
        }
        let image = Image::link(&code, imports)?;
        let none = [ptr::null()];
        // SAFETY: the caller vouches for the constructors.
        unsafe { image.start((0, none.as_ptr(), none.as_ptr())) };
        Ok(Self { image, signatures })
    }

    /// The address of a function or a global that is not private to the module. It is valid while the JIT lives.
    pub fn address(&self, name: &str) -> Result<NonNull<c_void>> {
        let missing = || Diagnostic::error(format!("the module defines no external symbol '{name}'"));
        Ok(self.image.address(name).ok_or_else(missing)?)
    }

    /// Calls a function of the module with a tuple of arguments. It is an error if it has other types than these.
    ///
    /// # Safety
    ///
    /// The function must be sound to call with these arguments, as any C function must.
    pub unsafe fn call<A: Arguments, R: Scalar>(&self, name: &str, arguments: A) -> Result<R> {
        let missing = || Diagnostic::error(format!("the module defines no external function '{name}'"));
        let (actual, asked) = (self.signatures.get(name).ok_or_else(missing)?, call::signature::<A, R>());
        if *actual != asked {
            return Err(Diagnostic::error(format!("'{name}' has the type {actual}, but is called as {asked}")).into());
        }
        let function = self.address(name)?;
        // SAFETY: the type and the calling convention are as checked, and the caller vouches for the code.
        Ok(unsafe { call::call(function.as_ptr(), arguments) })
    }
}

impl Drop for Jit {
    fn drop(&mut self) {
        // SAFETY: `new` started the image, and its caller vouched for the destructors.
        unsafe { self.image.stop() };
    }
}

impl fmt::Debug for Jit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Jit").field("functions", &self.signatures).finish_non_exhaustive()
    }
}
