//! The memref dialect.

mod expand;
mod fold;
pub(crate) mod key;
pub(crate) mod lower;
pub(crate) mod ops;
mod passes;
mod shapes;
pub(crate) mod strided;
pub(crate) mod syntax;
mod verify;
mod views;

use crate::analysis::Speculate;
use crate::convert::{Lower, LowerType, Prepare, Stage, Survey};
use crate::ir::def::Dialect;
use crate::text::Directives;

pub(super) static DIALECTS: &[&Dialect] = &[&DIALECT];

static DIALECT: Dialect = Dialect::new("memref", &[&ops::OPS])
    .on(&Directives(&[syntax::MIXED, syntax::CHOICE, syntax::MAP]))
    .on(&Speculate::ALWAYS)
    .on(&super::arith::fold::MATERIALIZE)
    .on(&Lower(Stage::Convert, lower::lower))
    .on(&LowerType(lower::lower_type))
    .on(&Survey(lower::survey))
    .on(&Prepare(lower::prepare))
    .on(&passes::PASSES);
