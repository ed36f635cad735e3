//! What a dialect is made of: the definitions of its ops, types and attributes.
//!
//! Definitions are constant data. Behaviour hangs on them as [hooks](OpDef::on), whose types the engines declare, so
//! nothing here knows an engine. `docs/dialects.md` walks through a whole dialect.

mod constraint;
mod dialect;
mod enumeration;
pub(crate) mod format;
mod groups;
mod hooks;
mod op;
pub(super) mod opcode;
mod property;
pub mod shape;
pub mod signature;
mod view;

pub use constraint::{AttrClass, Class, Constraint, TypeClass};
pub use dialect::{Dialect, FlagSpelling, Registry};
pub use enumeration::{Enumeration, Storage};
pub use format::Part;
pub use groups::GroupName;
pub(crate) use groups::counted;
pub use op::{Count, OpDef, Segments, Traits, op};
pub use opcode::OpTable;
pub use property::{Kind, Presence, Property, defaulted, defaults_to, immediate, optional, required, unit};
pub use shape::{LlvmType, Shape};
pub use view::FromAttr;

pub use crate::{enumerations, keys, ops, shapes, views};

/// FNV-1a, which gives names their numbers at compile time.
pub(super) const fn const_hash(text: &str) -> u64 {
    let (bytes, mut hash, mut at) = (text.as_bytes(), 0xCBF2_9CE4_8422_2325_u64, 0);
    while at < bytes.len() {
        hash = (hash ^ bytes[at] as u64).wrapping_mul(0x0100_0000_01B3);
        at += 1;
    }
    hash ^ hash >> 29
}
