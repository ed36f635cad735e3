//! The complex dialect. Its arithmetic expands to arith and math, and a complex number is a struct of its two parts.

mod expand;
mod fold;
mod functions;
mod lower;
mod ops;

use crate::analysis::Speculate;
use crate::convert::{Conversion, Lower, Stage};
use crate::dialects::arith::FLAGS;
use crate::dialects::arith::fold::MATERIALIZE;
use crate::ir::OpRef;
use crate::ir::def::Dialect;
use crate::pass::{NamedPass, Options, Pass, Passes};

pub(super) static DIALECTS: &[&Dialect] = &[&DIALECT];

static DIALECT: Dialect = Dialect::new("complex", &[&ops::OPS])
    .with_classes(ops::CLASSES)
    .with_flags(FLAGS)
    .partial()
    .on(&fold::FOLD)
    .on(&MATERIALIZE)
    .on(&Speculate::ALWAYS)
    .on(&Lower(Stage::Expand, expand::expand))
    .on(&PASSES);

const PASSES: Passes = Passes(&[
    NamedPass::new("convert-complex-to-standard", "Lower complex arithmetic to arith and math", to_standard).nestable(),
    NamedPass::new("convert-complex-to-libm", "The same, for pipelines that ask for the C library", to_standard),
    NamedPass::new("convert-complex-to-llvm", "Lower complex to the LLVM dialect", |options| {
        finish(Conversion::of_dialect("complex").all_the_way(), options)
    })
    .nestable(),
]);

fn to_standard(options: &mut Options<'_>) -> crate::Result<Box<dyn Pass>> {
    let is_arithmetic = |op: OpRef<'_>| {
        op.opcode().dialect() == "complex" && op.opcode().hook::<Lower>().is_some_and(|hook| hook.0 == Stage::Expand)
    };
    finish(Conversion::of_ops(is_arithmetic), options)
}

fn finish(conversion: Conversion, options: &mut Options<'_>) -> crate::Result<Box<dyn Pass>> {
    let is_basic = options.choice("complex-range", &[("improved", false), ("basic", true), ("none", true)])?;
    let conversion = if is_basic == Some(true) { conversion.switching_on(expand::BASIC_DIVISION) } else { conversion };
    conversion.reading(options, &[])
}
