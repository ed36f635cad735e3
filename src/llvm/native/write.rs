//! Writing LLVM's text and bitcode, with no copy of the output in memory.

use std::io::{self, Write};

use inkwell::module::Module;
use llvm_sys::prelude::LLVMModuleRef;

use super::bytes::{Sink, stream};

unsafe extern "C" {
    fn rt_write_text(module: LLVMModuleRef, out: Sink<'_>);
    fn rt_write_bitcode(module: LLVMModuleRef, out: Sink<'_>);
}

pub(crate) fn write_text(module: &Module<'_>, out: &mut dyn Write) -> io::Result<()> {
    // SAFETY: the module is alive.
    stream(out, |sink| unsafe { rt_write_text(module.as_mut_ptr(), sink) }).1
}

pub(crate) fn write_bitcode(module: &Module<'_>, out: &mut dyn Write) -> io::Result<()> {
    // SAFETY: the module is alive.
    stream(out, |sink| unsafe { rt_write_bitcode(module.as_mut_ptr(), sink) }).1
}
