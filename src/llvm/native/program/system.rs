//! Shared libraries, and which of the system's a program needs without naming them.

use std::env::consts::DLL_SUFFIX;
use std::ffi::{CStr, CString, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::ptr::NonNull;

use super::inventory::Inventory;
use crate::llvm::native::host_triple;
use crate::{Diagnostic, Result};

/// A shared library in this process, which stays loaded.
#[derive(Clone, Copy)]
pub(crate) struct Library(*mut c_void);

impl Library {
    /// All that the process has loaded for everybody's use.
    pub(crate) const PROCESS: Self = Self(libc::RTLD_DEFAULT);

    /// # Safety
    ///
    /// Unless the flags forbid loading, the library's constructors run.
    unsafe fn open_with(path: &Path, flags: c_int) -> Result<Self, String> {
        let path = CString::new(path.as_os_str().as_bytes()).map_err(|cause| cause.to_string())?;
        // SAFETY: the path is a C string, and the caller answers for the library. A failure leaves a message.
        unsafe {
            let handle = libc::dlopen(path.as_ptr(), libc::RTLD_LAZY | flags);
            if !handle.is_null() {
                return Ok(Self(handle));
            }
            let cause = NonNull::new(libc::dlerror());
            Err(cause.map_or_else(String::new, |cause| CStr::from_ptr(cause.as_ptr()).to_string_lossy().into_owned()))
        }
    }

    /// # Safety
    ///
    /// The library's constructors run.
    pub(crate) unsafe fn open(path: &Path) -> Result<Self> {
        // SAFETY: the caller's promise is the same.
        let opened = unsafe { Self::open_with(path, libc::RTLD_GLOBAL) };
        Ok(opened.map_err(|cause| Diagnostic::error(format!("cannot load '{}': {cause}", path.display())))?)
    }

    /// The library, if the process has it already.
    fn loaded(name: &str) -> Option<Self> {
        // SAFETY: nothing is loaded, so nothing runs.
        unsafe { Self::open_with(name.as_ref(), libc::RTLD_NOLOAD) }.ok()
    }

    /// Looks in the library, and then in those that it needs.
    pub(crate) fn symbol(self, name: &str) -> Option<NonNull<c_void>> {
        let name = CString::new(name).ok()?;
        // SAFETY: the handle is never closed, and the name is a C string.
        NonNull::new(unsafe { libc::dlsym(self.0, name.as_ptr()) })
    }
}

/// A library that programs get without asking.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Runtime {
    OpenMp,
    Cxx,
    Atomics,
    Maths,
    /// libgcc's arithmetic and unwinder.
    Compiler,
    C,
}

/// LLVM has loaded these, so they serve as dictionaries. Each comes after those that it needs itself.
const LOADED: [(Runtime, &str); 4] = [
    (Runtime::C, "libc.so.6"),
    (Runtime::Maths, "libm.so.6"),
    (Runtime::Compiler, "libgcc_s.so.1"),
    (Runtime::Cxx, "libstdc++.so.6"),
];

const PREFIXES: [(Runtime, &str); 4] = [
    (Runtime::Atomics, "__atomic_"),
    (Runtime::OpenMp, "__kmpc_"),
    (Runtime::OpenMp, "kmp_"),
    (Runtime::OpenMp, "omp_"),
];

impl Runtime {
    /// Each symbol that the objects lack, and the runtime that has it.
    pub(crate) fn providers(symbols: &Inventory) -> impl Iterator<Item = (&str, Option<Self>)> {
        let loaded = LOADED.map(|(runtime, file)| (runtime, Library::loaded(file)));
        symbols.undefined().map(move |(name, _)| {
            let by_prefix = PREFIXES.iter().find(|(_, prefix)| name.starts_with(prefix)).map(|row| row.0);
            let has_it = |row: &&(Self, Option<Library>)| row.1.is_some_and(|library| library.symbol(name).is_some());
            (name, by_prefix.or_else(|| loaded.iter().find(has_it).map(|row| row.0)))
        })
    }

    /// The runtimes that the objects need, in the order for a linker.
    pub(crate) fn needed_by(symbols: &Inventory) -> Vec<Self> {
        let mut needed: Vec<_> = Self::providers(symbols).filter_map(|(_, runtime)| runtime).collect();
        needed.sort_unstable();
        needed.dedup();
        needed
    }

    /// Whether this address is that of a symbol of the C or C++ library, which the process may have replaced.
    pub(super) fn is_replaceable(name: &str, address: NonNull<c_void>) -> bool {
        LOADED.iter().any(|(_, file)| Library::loaded(file).and_then(|library| library.symbol(name)) == Some(address))
    }

    /// The OpenMP runtime that belongs to our LLVM, for this machine.
    pub(crate) fn openmp_file() -> Option<PathBuf> {
        let folder = Path::new(env!("RTRANSLATE_LLVM_BINDIR")).with_file_name("lib");
        let folders = [folder.join(host_triple()), folder.with_file_name("lib64"), folder];
        folders.into_iter().map(|folder| folder.join(format!("libomp{DLL_SUFFIX}"))).find(|file| file.is_file())
    }

    /// What to say if it cannot be found.
    pub(crate) fn advice(self) -> Option<Diagnostic> {
        Some(Diagnostic::note(match self {
            Self::OpenMp => "the code needs LLVM's OpenMP runtime; on Debian or Ubuntu, install libomp-22-dev",
            Self::Atomics => "the code needs libatomic for its wide atomics; on Debian or Ubuntu, it comes with gcc",
            Self::Cxx => "the code needs the C++ library; on Debian or Ubuntu, install g++",
            Self::Maths | Self::Compiler | Self::C => return None,
        }))
    }

    /// Loads it, unless LLVM has.
    pub(super) fn load(self) -> Result<Option<Library>, Diagnostic> {
        let file = match self {
            Self::OpenMp => Self::openmp_file().unwrap_or_else(|| "libomp.so.5".into()),
            Self::Atomics => "libatomic.so.1".into(),
            Self::Cxx | Self::Maths | Self::Compiler | Self::C => return Ok(None),
        };
        // SAFETY: these are the system's own libraries.
        let opened = unsafe { Library::open_with(&file, libc::RTLD_GLOBAL) };
        opened.map(Some).map_err(|_| self.advice().expect("these two have advice"))
    }
}
