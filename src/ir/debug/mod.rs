//! Debug info: building it, reading it, and keeping it true when code is copied.
//!
//! It is made of [metadata](super::metadata) nodes, and reads the same whether it was imported, built here, or written
//! in MLIR's `#llvm.di_*` attributes. `docs/debug-info.md` is a tour.

mod build;
mod copy;
mod frames;
mod read;
mod record;

pub use build::{DebugBuilder, Encoding, Member, Unit};
pub use copy::Copier;
pub use frames::Frame;
pub use record::{Assignment, Record, RecordFields, RecordKind};

/// `DW_OP_deref`, for an expression.
pub const DEREF: u64 = 6;
/// `DW_OP_LLVM_fragment`, which ends an expression for a part of a variable. Its offset and size in bits follow.
pub const FRAGMENT: u64 = super::metadata::dwarf::FRAGMENT;
