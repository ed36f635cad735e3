//! The scf dialect.

mod fold;
pub mod key;
mod ops;
mod syntax;
mod verify;

use crate::ir::def::Dialect;

pub(super) static DIALECTS: &[&Dialect] = &[&DIALECT];

static DIALECT: Dialect = Dialect::new("scf", &[&ops::OPS]).partial();
