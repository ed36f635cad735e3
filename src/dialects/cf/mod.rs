//! The cf dialect.

mod fold;
pub(crate) mod key;
mod lower;
mod ops;
mod syntax;

use crate::convert::{Conversion, INDEX_WIDTH, Lower, Stage};
use crate::ir::def::Dialect;
use crate::pass::{NamedPass, Passes};

pub(super) static DIALECTS: &[&Dialect] = &[&DIALECT];

static DIALECT: Dialect = Dialect::new("cf", &[&ops::OPS]).on(&Lower(Stage::Convert, lower::branch)).on(&PASSES);

const PASSES: Passes = Passes(&[NamedPass::new("convert-cf-to-llvm", "Lower cf to the LLVM dialect", |options| {
    Conversion::of_dialect("cf").reading(options, &[INDEX_WIDTH])
})]);
