//! The names of the func dialect's attributes.

pub use crate::ir::key::*;

crate::keys! {
    C_INTERFACE "llvm.emit_c_interface",
    LLVM_LINKAGE "llvm.linkage",
    NO_INLINE "no_inline",
    VARARGS "func.varargs",
}
