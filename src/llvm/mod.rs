//! Everything that needs LLVM: import, export and native code.

#[macro_use]
mod mirror;

mod export;
mod import;
mod loop_hints;
pub(crate) mod native;
pub(crate) mod read;
mod sys;
mod tables;

pub use export::{ExportOptions, Exported, export};
pub(crate) use export::{export_stream, export_unverified};
pub use import::{ImportOptions, Imported, import, import_with};
pub(crate) use import::{Reading, import_unverified};
pub use inkwell;
pub use native::{
    Arguments, CodeModel, CompileOptions, Compiled, ExceptionModel, FloatAbi, Format, FpContract, FramePointer,
    HostFunction, Jit, JitOptions, OptLevel, PassPlugin, RelocationModel, Scalar, TargetOptions, VectorLibrary,
    compile,
};
pub use read::read;

/// Runs one level of a recursion whose depth the input decides.
fn with_stack<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 4 << 20, level)
}
