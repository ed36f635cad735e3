//! The names of the scf dialect's attributes.

pub use crate::ir::key::*;

crate::keys! {
    CASES "cases",
    MAPPING "mapping",
    NO_INLINE "no_inline",
    STATIC_LOWER_BOUND "staticLowerBound",
    STATIC_STEP "staticStep",
    STATIC_UPPER_BOUND "staticUpperBound",
    UNSIGNED_CMP "unsignedCmp",
}
