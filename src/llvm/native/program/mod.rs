//! From objects to a program: what they still need, and loading them into this process.

mod builtins;
mod code;
mod entry;
mod image;
mod inventory;
mod perf;
pub(crate) mod plugins;
mod system;

pub(crate) use code::Code;
pub(super) use entry::signature;
pub(crate) use entry::{EntryResult, WRAPPER, no_entry, wrap_entry};
pub(crate) use image::{Image, Imports};
pub(crate) use perf::is_profiled;
pub(crate) use system::{Library, Runtime};

use super::{Compiler, host_triple};
use crate::Diagnostic;

/// The triple that the compiler makes code for.
pub(crate) fn triple<'a>(compiler: &'a Compiler<'_>) -> &'a str {
    &compiler.machine.as_ref().expect("native code has a target").triple
}

/// Fails unless the compiler's code is for this machine.
pub(crate) fn require_host(compiler: &Compiler<'_>) -> Result<(), Diagnostic> {
    let (triple, host) = (triple(compiler), host_triple());
    if super::triple::same_platform(triple, &host) {
        return Ok(());
    }
    Err(Diagnostic::error(format!("code for '{triple}' cannot run on this '{host}'")))
}
