//! Tests that the passes keep the meaning of code. Each is seeded, so a failure repeats.

mod analyses;
#[cfg(feature = "llvm")]
mod definedness;
#[cfg(feature = "llvm")]
mod folding;
#[cfg(feature = "llvm")]
mod high;
mod identities;
#[cfg(feature = "llvm")]
mod model;
mod outside;
#[cfg(feature = "llvm")]
mod programs;
pub mod random;

use rtranslate::ir::Module;
use rtranslate::pass::{Pipeline, RunOptions};

/// A copy of a module after these passes, verified after each.
fn transformed(module: &Module, passes: &str) -> Module {
    let (mut module, mut options) = (module.clone(), RunOptions::default());
    options.verify_each = true;
    Pipeline::parse(passes).unwrap().run(&mut module, &options).unwrap_or_else(|error| panic!("{passes}: {error}"));
    module
}
