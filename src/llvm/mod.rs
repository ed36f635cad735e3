//! Everything that needs LLVM: import, export and native code.

mod export;
mod import;
pub(crate) mod native;
pub(crate) mod process;
pub(crate) mod read;

pub(crate) use export::export_unverified;
pub use export::{ExportOptions, Exported, export};
pub use import::import;
pub(crate) use import::import_unverified;
pub use inkwell;
pub use read::read;
