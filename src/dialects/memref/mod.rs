//! The memref dialect.

pub(crate) mod lower;
mod fold;
pub(crate) mod key;
pub(crate) mod ops;
pub(crate) mod strided;
pub(crate) mod syntax;
mod verify;
mod views;

use self::lower::{ALIGNED_ALLOC, GENERIC_FUNCTIONS};
use crate::convert::{Conversion, INDEX_WIDTH, Lower, LowerType, Prepare, Stage, Survey};
use crate::pass::{NamedPass, Passes};
use crate::analysis::Speculate;
use crate::ir::def::Dialect;
use crate::text::Directives;

pub(super) static DIALECTS: &[&Dialect] = &[&DIALECT];

static DIALECT: Dialect = Dialect::new("memref", &[&ops::OPS]).on(&Directives(&[syntax::MIXED])).on(&Speculate::ALWAYS).on(&super::arith::fold::MATERIALIZE).on(&Lower(Stage::Convert, lower::lower)).on(&LowerType(lower::lower_type)).on(&Survey(lower::survey)).on(&Prepare(lower::prepare)).on(&PASSES);

const PASSES: Passes = Passes(&[NamedPass::new("finalize-memref-to-llvm", "Lower memref to the LLVM dialect", |options| {
    Conversion::of_dialect("memref").all_the_way().reading(options, &[INDEX_WIDTH, ALIGNED_ALLOC, GENERIC_FUNCTIONS])
})]);
