//! What LLVM does with an exported module: optimising it, writing it, compiling it and running it.

mod adopt;
mod blame;
pub(super) mod bytes;
mod call;
mod compiler;
mod generate;
mod implied;
mod jit;
mod link;
mod machine;
mod options;
pub(crate) mod parts;
mod places;
mod plan;
pub(crate) mod program;
mod ptx;
pub(crate) mod recover;
mod session;
pub(crate) mod settings;
pub(crate) mod triple;
mod write;

pub use call::{Arguments, HostFunction, Scalar};
pub(crate) use compiler::Compiler;
pub use compiler::{Compiled, compile};
pub use jit::{Jit, JitOptions};
pub(crate) use link::Linker;
pub use options::{
    CodeModel, CompileOptions, ExceptionModel, FloatAbi, Format, FpContract, FramePointer, OptLevel, RelocationModel,
    TargetOptions, VectorLibrary,
};
pub(crate) use session::Session;
pub use settings::PassPlugin;
pub(crate) use triple::{architectures, host_triple};
use write::write_bitcode;
pub(crate) use write::write_text;
