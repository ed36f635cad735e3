//! The integer subset of the spirv dialect. Its own attributes, such as `#spirv.vce<…>`, are kept as their text.

mod fold;
pub(crate) mod key;
mod lower;
mod ops;
pub(crate) mod settings;
mod syntax;
mod verify;

use crate::convert::{Conversion, Lower, Stage};
use crate::ir::def::Dialect;
use crate::pass::{NamedPass, Passes};

pub(super) static DIALECTS: &[&Dialect] = &[&DIALECT];

static DIALECT: Dialect = Dialect::new("spirv", &[&ops::OPS])
    .with_classes(ops::CLASSES)
    .partial()
    .on(&fold::EVALUATE)
    .on(&fold::FOLD)
    .on(&fold::MATERIALIZE)
    .on(&fold::SPECULATE)
    .on(&Lower(Stage::Convert, lower::lower))
    .on(&PASSES);

const PASSES: Passes =
    Passes(&[NamedPass::new("convert-spirv-to-llvm", "Lower spirv to the LLVM dialect", |options| {
        Conversion::of_dialect("spirv").reading(options, &[])
    })]);
