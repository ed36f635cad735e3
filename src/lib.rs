//! Lossless, fast translation between LLVM 22 and MLIR's LLVM dialect.
//!
//! Readers ([`text::parse`], [`bytecode::read`], `llvm::import`) make an [`ir::Module`]; [`verify()`] checks it,
//! [`pass`]es change it, and writers ([`text::print`], [`bytecode::write`], `llvm::export`) turn it back into text,
//! bytecode or LLVM IR.
//!
//! ```
//! use rtranslate::pass::{Pipeline, RunOptions};
//! use rtranslate::text::{self, ParseOptions, PrintOptions};
//! use rtranslate::{Source, verify};
//!
//! let code = "llvm.func @same(%x: i8) -> i8 { %y = llvm.or %x, %x : i8  llvm.return %y : i8 }";
//! let mut module = text::parse(&Source::new("same.mlir", code), &ParseOptions::default())?;
//! verify(&module)?;
//! Pipeline::parse("canonicalize")?.run(&mut module, &RunOptions::default())?;
//!
//! let mut printed = Vec::new();
//! text::print(&module, &PrintOptions::default(), &mut printed)?;
//! assert!(String::from_utf8(printed)?.contains("llvm.return %x"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `docs/library.md` is a tour of the API, and `examples/` has whole programs.

#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports, reason = "some steps serve only the command"))]

pub mod analysis;
pub mod bytecode;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
pub mod convert;
mod diagnostic;
pub mod dialects;
pub mod ir;
#[cfg(feature = "llvm")]
#[allow(unsafe_code)]
pub mod llvm;
pub mod pass;
mod source;
pub mod text;
mod threads;
pub mod verify;

pub use diagnostic::{Diagnostic, Error, Position, Result, Severity};
pub use source::Source;
pub use verify::verify;

#[cfg(all(doctest, feature = "llvm"))]
#[doc = include_str!("../docs/library.md")]
struct LibraryTour;

#[cfg(doctest)]
#[doc = include_str!("../docs/analysis.md")]
struct AnalysisTour;

#[cfg(all(doctest, feature = "llvm"))]
#[doc = include_str!("../docs/debug-info.md")]
struct DebugInfoTour;

#[cfg(all(doctest, feature = "llvm"))]
#[doc = include_str!("../docs/dialects.md")]
struct DialectTour;
