//! What LLVM does with an exported module: optimising it, writing it, compiling it and running it.

pub(super) mod bytes;
mod call;
mod compiler;
mod jit;
mod machine;
mod options;
mod session;
mod write;

pub use call::{Arguments, Scalar};
pub(crate) use compiler::Compiler;
pub use compiler::{Compiled, compile};
pub use jit::{Jit, JitOptions};
pub(crate) use machine::{architectures, host_triple};
pub use options::{CodeModel, CompileOptions, Format, OptLevel, RelocationModel, TargetOptions};
pub(crate) use session::Session;
use write::write_bitcode;
pub(crate) use write::write_text;
