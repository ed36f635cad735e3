//! MLIR's text: reading it and writing it.

use std::io::{self, Write};

use crate::ir::Module;
use crate::{Diagnostic, Result, Source};

/// How to read text.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ParseOptions {
    /// Accept ops of dialects that we do not know, in generic form.
    pub allow_unregistered: bool,
}

/// How to write text.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PrintOptions {
    /// Write every op in generic form.
    pub generic: bool,
    /// Write locations, which hold the debug info of imported code. On by default.
    pub locations: bool,
}

impl Default for PrintOptions {
    fn default() -> Self {
        Self { generic: false, locations: true }
    }
}

/// Reads a module. It is not yet verified.
pub fn parse(source: &Source, _options: &ParseOptions) -> Result<Module> {
    Err(source.error([Diagnostic::error("dialect text cannot be read yet")]))
}

/// Writes a module.
pub fn print(_module: &Module, _options: &PrintOptions, _out: &mut impl Write) -> io::Result<()> {
    Err(io::Error::other("dialect text cannot be written yet"))
}
