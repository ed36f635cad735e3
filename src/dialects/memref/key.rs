//! The names of the memref dialect's attributes.

pub use crate::ir::key::*;

crate::keys! {
    BARE_POINTER "llvm.bareptr",
    CONSTANT "constant",
    INITIAL_VALUE "initial_value",
    NAME "name",
    NONTEMPORAL "nontemporal",
    STATIC_OFFSETS "static_offsets",
    STATIC_SIZES "static_sizes",
    STATIC_STRIDES "static_strides",
    TYPE "type",
}
