//! The in-memory IR, where readers, passes and writers meet.
//!
//! A [`Module`] is a list of [`Body`]s, one for each function, global or other top-level op. Ops, blocks and values
//! are small handles that mean something only in their body. Types, attributes, strings and locations are handles
//! into the module's [`Context`], which all threads share.
//!
//! An op's attributes have the names and values that MLIR's generic form shows, properties and discardable ones in
//! one dictionary, with three exceptions: poison and fast-math flags are [`Flags`]; a property at its default value
//! is absent; and segment sizes are not stored, since each successor holds its own arguments.

mod attribute;
mod body;
mod builder;
mod context;
mod dlti;
mod dominance;
mod edit;
mod flags;
mod handle;
mod int;
mod interner;
mod layout;
pub(crate) mod limits;
mod location;
mod location_search;
pub(crate) mod metadata;
mod module;
mod op;
pub(crate) mod target;
mod types;
mod uses;
mod views;

pub(crate) use attribute::{AttrData, Entries};
pub use body::{Body, Definition};
pub use builder::{Builder, GepIndex, Predicate, Successor};
pub use context::Context;
pub use dominance::Dominance;
pub use edit::NewOp;
pub use flags::Flags;
pub use handle::{Attr, Block, Edge, Loc, Op, Region, Str, Type, Value};
pub use int::Int;
pub use layout::DataLayout;
pub(crate) use location::{DebugLoc, FilePosition, LocData};
pub use module::Module;
pub(crate) use module::Resource;
pub use op::OpRef;
pub use types::{FloatKind, Signedness, TypeData};
pub use views::{Alloca, Call, Constant, Function, Gep, Load, Store};

pub use crate::dialect::Opcode;
