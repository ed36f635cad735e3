//! MLIR's bytecode: reading versions 0 to 6, and writing version 6.
//!
//! A file holds ops in their generic form, with tables of strings, types, attributes and properties that they refer to
//! by index. What has no binary encoding is there as text.

mod codes;
mod encoding;
mod read;
mod write;

use std::io::{self, Write};

pub(crate) use self::encoding::{Encodings, Wire};
use crate::ir::Module;
use crate::text::ParseOptions;
use crate::{Result, Source};

/// Whether some bytes start as MLIR's bytecode does.
pub fn is_bytecode(bytes: &[u8]) -> bool {
    bytes.starts_with(codes::MAGIC)
}

/// Reads a module. It is not yet verified.
///
/// A large file is read on rayon's threads. The result, or the first error, is the same for any number of them.
pub fn read(source: &Source, options: &ParseOptions) -> Result<Module> {
    crate::threads::ensure();
    let mut module = read::module(&source.shared_bytes(), options).map_err(|error| source.error([*error]))?;
    module.source = Some(Source::new(source.name(), []));
    module.unpack();
    Ok(module)
}

/// Writes a module. Only one that came from LLVM IR keeps the names of its values and blocks.
///
/// A module that would fail verification may be refused, or may not read back the same.
pub fn write(module: &Module, out: &mut impl Write) -> io::Result<()> {
    crate::threads::ensure();
    write::module(&module.packed(), out)
}
