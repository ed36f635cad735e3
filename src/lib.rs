//! Lossless, fast translation between LLVM 22 and MLIR's LLVM dialect.
//!
//! Readers ([`text::parse`], `llvm::import`) make an [`ir::Module`]; [`verify()`] checks it, [`pass`]es change it, and
//! writers ([`text::print`], `llvm::export`) turn it back into text or LLVM IR.

#[doc(hidden)]
pub mod cli;
mod diagnostic;
mod dialect;
pub mod ir;
#[cfg(feature = "llvm")]
#[allow(unsafe_code)]
pub mod llvm;
mod lower;
#[cfg(feature = "llvm")]
mod normalize;
pub mod pass;
mod source;
pub mod text;
mod verify;

pub use diagnostic::{Diagnostic, Error, Position, Result, Severity};
pub use source::Source;
pub use verify::verify;
