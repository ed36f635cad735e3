//! The index dialect: arithmetic on `index` alone. Most of its ops mean what one of arith's does.

mod fold;
mod lower;
mod ops;

use crate::convert::{Conversion, INDEX_WIDTH, Lower, Stage};
use crate::dialects::arith::fold::MATERIALIZE;
use crate::ir::def::Dialect;
use crate::pass::{NamedPass, Passes};

pub(super) static DIALECTS: &[&Dialect] = &[&DIALECT];

static DIALECT: Dialect = Dialect::new("index", &[&ops::OPS])
    .with_attributes(ops::ATTRIBUTES)
    .on(&fold::EVALUATE)
    .on(&fold::FOLD)
    .on(&fold::SPECULATE)
    .on(&MATERIALIZE)
    .on(&Lower(Stage::Expand, lower::to_arith))
    .on(&PASSES);

const PASSES: Passes =
    Passes(&[NamedPass::new("convert-index-to-llvm", "Lower index to the LLVM dialect", |options| {
        Conversion::of_dialect("index").all_the_way().reading(options, &[INDEX_WIDTH])
    })
    .nestable()]);
