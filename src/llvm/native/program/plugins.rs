//! MLIR's runtime libraries, which may have an initialiser that offers symbols, and a finaliser.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::{Imports, Library};
use crate::Result;
use crate::llvm::native::bytes::Text;

const START: &str = "__mlir_execution_engine_init";
const STOP: &str = "__mlir_execution_engine_destroy";

type Offer = unsafe extern "C" fn(*mut c_void, Text<'_>, *mut c_void);

unsafe extern "C" {
    fn rt_start_plugin(start: *mut c_void, state: *mut c_void, offer: Offer);
}

unsafe extern "C" fn accept(symbols: *mut c_void, name: Text<'_>, address: *mut c_void) {
    // SAFETY: `load` passed a map that outlives the call.
    let symbols = unsafe { &mut *symbols.cast::<BTreeMap<String, usize>>() };
    symbols.entry(String::from_utf8_lossy(name.bytes()).into_owned()).or_insert(address.expose_provenance());
}

/// Loads a library and calls its initialiser, if it has one. Its finaliser is then for whoever unloads the code.
///
/// # Safety
///
/// The library's code runs.
pub(crate) unsafe fn load(path: &Path, imports: &mut Imports) -> Result<()> {
    // SAFETY: the caller answers for the library, and MLIR fixes the types of the two functions.
    unsafe {
        let library = Library::open(path)?;
        if let (Some(start), Some(stop)) = (library.symbol(START), library.symbol(STOP)) {
            rt_start_plugin(start.as_ptr(), (&raw mut imports.symbols).cast(), accept);
            imports.finalizers.push(std::mem::transmute::<*mut c_void, unsafe extern "C" fn()>(stop.as_ptr()));
        }
        imports.libraries.push(library);
    }
    Ok(())
}

/// LLVM text that does the same when a linked program starts. The map is an empty `llvm::StringMap<void *>`.
pub(crate) fn starter(paths: &[PathBuf]) -> String {
    if paths.is_empty() {
        return String::new();
    }
    let mut text = String::new();
    let mut string = |name: &str, bytes: &[u8]| {
        let escaped: String = bytes.iter().map(|byte| format!("\\{byte:02X}")).collect();
        text += &format!("@{name} = private constant [{} x i8] c\"{escaped}\\00\"\n", bytes.len() + 1);
    };
    string("start", START.as_bytes());
    string("stop", STOP.as_bytes());
    let mut calls = String::new();
    for (index, path) in paths.iter().enumerate() {
        string(&format!("path{index}"), path.as_os_str().as_bytes());
        calls += &format!("call void @start_library(ptr @path{index})\n");
    }
    let (entry_size, lazily) = (2 * size_of::<usize>(), libc::RTLD_LAZY);
    text + &format!(
        "@map = internal global {{ ptr, [4 x i32] }} {{ ptr null, [4 x i32] [i32 0, i32 0, i32 0, i32 {entry_size}] }}
        @llvm.global_ctors = appending global [1 x {{ i32, ptr, ptr }}] [{{ i32, ptr, ptr }} {{ i32 0, ptr @start_libraries, ptr null }}]
        declare ptr @dlopen(ptr, i32)
        declare ptr @dlsym(ptr, ptr)
        declare i32 @atexit(ptr)

        define internal void @start_library(ptr %path) {{
          %library = call ptr @dlopen(ptr %path, i32 {lazily})
          %start = call ptr @dlsym(ptr %library, ptr @start)
          %stop = call ptr @dlsym(ptr %library, ptr @stop)
          %starts = icmp ne ptr %start, null
          %stops = icmp ne ptr %stop, null
          %both = and i1 %starts, %stops
          br i1 %both, label %plugin, label %plain
        plugin:
          call void %start(ptr @map)
          call i32 @atexit(ptr %stop)
          ret void
        plain:
          ret void
        }}

        define internal void @start_libraries() {{
          {calls}
          ret void
        }}"
    )
}
