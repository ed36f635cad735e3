//! Command-line, library and property tests, in one binary so that they link once.

mod annotate;
#[cfg(feature = "llvm")]
mod building;
#[cfg(feature = "llvm")]
mod damage;
#[cfg(feature = "llvm")]
mod debug_info;
mod editing;
#[cfg(feature = "llvm")]
mod embedding;
#[cfg(feature = "llvm")]
mod examples;
#[cfg(feature = "llvm")]
mod jit;
#[cfg(feature = "llvm")]
mod large;
mod layers;
#[cfg(feature = "llvm")]
mod lowering;
#[cfg(feature = "llvm")]
mod manual;
mod passes;
#[cfg(feature = "llvm")]
mod shell;
#[cfg(feature = "llvm")]
mod streaming;
#[cfg(feature = "llvm")]
mod tablegen;

// What the sources in `passes::outside` find under `crate`.
use rtranslate::{Diagnostic, Error, Result, analysis, ir, pass};
