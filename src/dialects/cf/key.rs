//! The names of the cf dialect's attributes.

pub use crate::ir::key::*;

crate::keys! {
    MSG "msg",
}
