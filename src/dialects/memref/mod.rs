//! The memref dialect.

pub(crate) mod key;
pub(crate) mod ops;
pub(crate) mod strided;
pub(crate) mod syntax;
mod verify;
mod views;

use crate::ir::def::Dialect;
use crate::text::Directives;

pub(super) static DIALECTS: &[&Dialect] = &[&DIALECT];

static DIALECT: Dialect = Dialect::new("memref", &[&ops::OPS]).on(&Directives(&[syntax::MIXED]));
