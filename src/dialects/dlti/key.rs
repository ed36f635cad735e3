//! The names of the dlti dialect's attributes.

pub use crate::ir::key::*;

crate::keys! {
    ENTRIES "entries",
    KEY "key",
}
