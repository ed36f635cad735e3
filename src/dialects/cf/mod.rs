//! The cf dialect.

mod fold;
pub(crate) mod key;
mod ops;
mod syntax;

use crate::ir::def::Dialect;

pub(super) static DIALECTS: &[&Dialect] = &[&DIALECT];

static DIALECT: Dialect = Dialect::new("cf", &[&ops::OPS]);
