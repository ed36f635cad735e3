//! The memref dialect.

mod fold;
pub(crate) mod key;
pub(crate) mod ops;
pub(crate) mod strided;
pub(crate) mod syntax;
mod verify;
mod views;

use crate::analysis::Speculate;
use crate::ir::def::Dialect;
use crate::text::Directives;

pub(super) static DIALECTS: &[&Dialect] = &[&DIALECT];

static DIALECT: Dialect = Dialect::new("memref", &[&ops::OPS]).on(&Directives(&[syntax::MIXED])).on(&Speculate::ALWAYS).on(&super::arith::fold::MATERIALIZE);
