//! MLIR's text: reading it and writing it.
//!
//! An op's syntax comes from its definition: a format, or a [`Syntax`] hook that drives the [`Parser`] and the
//! [`Printer`].

mod advice;
pub(crate) mod generic_form;
mod hooks;
mod parse;
mod print;
mod syntax;
#[cfg(test)]
mod tests;
mod unsupported;

use std::io::{self, Write};

pub(crate) use self::advice::flags_that_remove;
pub use self::hooks::{
    BeforeDictionary, Directive, Directives, Infer, NamedNumber, Omission, Omitted, OtherSyntax, ParseOp, Respell,
    ShapeSyntax, Spelling, Spellings, Syntax, Upgrade,
};
pub use self::parse::{AffineLeaf, Argument, Draft, Parsed, Parser, Types, Use, Uses, Values};
#[cfg(feature = "llvm")]
pub(crate) use self::parse::{CodeReader, Outline};
pub(crate) use self::parse::{FunctionSignature, error, shown};
pub use self::print::{Fits, Implied, Pending, Printer, have_types};
use crate::ir::Module;
use crate::ir::def::Registry;
use crate::{Result, Source};

/// How to read text.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ParseOptions {
    /// Accept ops of dialects that we do not know, in generic form.
    pub allow_unregistered: bool,
    /// The dialects that we do know.
    pub registry: Registry,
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
///
/// A large file is read on rayon's threads. The result, or the first error, is the same for any number of them.
pub fn parse(source: &Source, options: &ParseOptions) -> Result<Module> {
    crate::threads::ensure();
    let explain = |error| source.error([unsupported::with_all_kinds(error, source.bytes(), &options.registry)]);
    let mut module = parse::module(source, options).map_err(|error| explain(*error))?;
    module.unpack();
    Ok(module)
}

/// Writes a module, in pieces of bounded size, so `out` needs no buffer.
///
/// A module that would fail verification is written too, but may not read back the same.
pub fn print(module: &Module, options: &PrintOptions, out: &mut impl Write) -> io::Result<()> {
    crate::threads::ensure();
    print::module(&module.packed(), options, out)
}

/// Runs one level of a recursion, on a new stack if this one is nearly full.
#[inline]
pub(crate) fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(128 << 10, 2 << 20, work)
}
