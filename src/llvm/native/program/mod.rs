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

use inkwell::module::Module;
use llvm_sys::prelude::LLVMModuleRef;

use super::{Compiler, host_triple};
use crate::Diagnostic;

unsafe extern "C" {
    fn rt_forget_being_a_program(module: LLVMModuleRef);
}

/// Drops what a front end assumed of a module that it made for a program: that no other object replaces its symbols,
/// and that its thread-local variables come first.
pub(crate) fn prepare_for_sharing(module: &Module<'_>) {
    let is_for_library = module.get_flag("PIC Level").is_some() && module.get_flag("PIE Level").is_none();
    if !is_for_library {
        // SAFETY: the module is alive.
        unsafe { rt_forget_being_a_program(module.as_mut_ptr()) };
    }
}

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
