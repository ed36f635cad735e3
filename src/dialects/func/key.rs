//! The names of the func dialect's attributes.

pub use crate::ir::key::*;

crate::keys! {
    NO_INLINE "no_inline",
}
