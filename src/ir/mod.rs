//! The in-memory IR, where readers, passes and writers meet.
//!
//! A [`Module`] is a list of [`Body`]s, one for each function, global or other top-level op. Ops, blocks and values
//! are small handles that mean something only in their body. Types, attributes, strings and locations are handles
//! into the module's [`Context`], which all threads share.
//!
//! An op's attributes have the names and values that MLIR's generic form shows, properties and discardable ones in
//! one dictionary, with three exceptions: poison and fast-math flags are [`Flags`]; a property at its default value
//! is absent; and segment sizes count only an op's own operands, since each successor holds its own arguments.

mod affine;
mod arguments;
mod attribute;
mod body;
mod builder;
mod context;
mod copy;
pub mod debug;
pub mod def;
mod dlti;
mod edit;
mod flags;
pub(crate) mod float;
mod handle;
mod int;
mod interner;
pub mod key;
mod layout;
pub(crate) mod limits;
mod location;
mod location_search;
mod log;
pub mod metadata;
mod module;
mod name;
mod op;
mod op_mut;
mod packing;
mod shaped;
mod spelling;
mod stamp;
mod symbol_index;
pub(crate) mod target;
mod types;
mod uses;
mod views;

pub use affine::{AffineExpr, AffineMap, AffineOp, AffineRelation, AffineSet};
pub(crate) use attribute::AttrData;
pub use attribute::Entries;
pub use body::{Body, Definition};
pub use builder::{Builder, Successor};
pub use context::Context;
pub use copy::{Mapping, Renamed};
pub use def::opcode::Opcode;
pub use edit::NewOp;
pub use flags::Flags;
pub(crate) use flags::{FAST_MATH, OVERFLOW};
pub use handle::{Attr, Block, Edge, Loc, Op, Region, Str, Type, Value};
pub use int::Int;
pub use layout::DataLayout;
pub(crate) use location::{DebugLoc, FilePosition, LocData};
pub use module::Module;
pub(crate) use module::{FORMAT_VERSION, Resource};
pub use name::{AttrName, Key};
pub(crate) use op::FOREIGN_NAME;
pub use op::OpRef;
pub use op_mut::OpMut;
pub(crate) use packing::Packing;
pub use target::{ImpliedTriple, OwnTarget};
pub use types::{FloatKind, Signedness, TypeData};
pub use views::{Call, Constant, Function};

// For users, who need these wherever they need the rest. Nothing in this folder uses them.
pub use crate::analysis::Dominance;
pub use crate::dialects::llvm::builder::*;
pub use crate::dialects::llvm::views::*;
