//! The names of the spirv dialect's attributes.

pub use crate::ir::key::*;

crate::keys! {
    ADDRESSING_MODEL "addressing_model",
    FUNCTION_CONTROL "function_control",
    LINKAGE_ATTRIBUTES "linkage_attributes",
    MEMORY_MODEL "memory_model",
    VCE_TRIPLE "vce_triple",
}
