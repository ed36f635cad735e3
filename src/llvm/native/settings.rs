//! What holds for LLVM in the whole process: its options and its plugins.

use std::ffi::{CString, c_char, c_int, c_void};
use std::path::Path;
use std::ptr::NonNull;

use super::bytes::{Sink, Text, collect};
use super::triple;
use crate::Diagnostic;

unsafe extern "C" {
    fn rt_parse_options(words: *const *const c_char, count: c_int, error: Sink<'_>) -> bool;
    fn rt_load_plugin(path: Text<'_>, error: Sink<'_>) -> Option<NonNull<c_void>>;
}

/// A shared library of LLVM passes, which stays loaded.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct PassPlugin(NonNull<c_void>);

// SAFETY: it points to a record that is never changed or freed.
unsafe impl Send for PassPlugin {}
// SAFETY: as above.
unsafe impl Sync for PassPlugin {}

impl PassPlugin {
    /// Loads a plugin, as `opt -load-pass-plugin` does.
    ///
    /// # Safety
    ///
    /// The library's code runs in this process, and must have been built for this LLVM.
    pub unsafe fn load(path: &Path) -> crate::Result<Self> {
        // SAFETY: the caller vouches for the library.
        let (plugin, cause) =
            collect(|error| unsafe { rt_load_plugin(path.as_os_str().as_encoded_bytes().into(), error) });
        Ok(plugin.map(Self).ok_or_else(|| Diagnostic::error(format!("cannot load the plugin: {cause}")))?)
    }
}

/// Gives LLVM options as `opt` and `llc` take them. The error is LLVM's message.
///
/// # Safety
///
/// No other thread may be using LLVM.
pub(crate) unsafe fn set_options(options: &[String]) -> Result<(), String> {
    // Targets and their passes bring options of their own.
    triple::register_targets();
    let words = ["rtranslate -mllvm"].into_iter().chain(options.iter().map(String::as_str)).map(CString::new);
    let words: Vec<_> = words.collect::<Result<_, _>>().map_err(|cause| cause.to_string())?;
    let pointers: Vec<_> = words.iter().map(|word| word.as_ptr()).collect();
    // SAFETY: the pointers are to that many C strings, which LLVM copies.
    let (is_done, message) =
        collect(|error| unsafe { rt_parse_options(pointers.as_ptr(), pointers.len() as c_int, error) });
    if is_done { Ok(()) } else { Err(message) }
}
