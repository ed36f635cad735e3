//! The names of the ptr dialect's attributes. Those of its accesses are the llvm dialect's.

pub(super) use crate::dialects::llvm::key::*;

crate::keys! {
    ELEMENT_TYPE "elementType",
    MEMORY_SPACE "memorySpace",
    SPACE_NUMBER "addressSpace",
}
