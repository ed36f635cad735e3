//! MLIR's builtin dialect. Its types and attributes are the IR's own.

mod fold;
mod ops;
mod passes;

use crate::ir::def::Dialect;

pub(super) static DIALECTS: &[&Dialect] = &[&DIALECT];

static DIALECT: Dialect = Dialect::new("builtin", &[&ops::OPS]).implied().on(&passes::PASSES);
