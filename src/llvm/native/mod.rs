//! What LLVM does with an exported module: optimising it, writing it, compiling it and running it.

pub(super) mod bytes;
mod session;
mod write;

pub(crate) use session::Session;
pub(crate) use write::{write_bitcode, write_text};
