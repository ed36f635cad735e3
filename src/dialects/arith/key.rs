//! The names of the arith dialect's attributes.

pub use crate::ir::key::*;

crate::keys! {
    FASTMATH "fastmath",
    PREDICATE "predicate",
    ROUNDINGMODE "roundingmode",
}
