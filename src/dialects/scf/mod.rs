//! The scf dialect.

mod build;
mod fold;
pub mod key;
mod lower;
mod ops;
mod parallel_syntax;
mod passes;
mod syntax;
pub(crate) mod verify;

use super::memref::lower::stack;
use crate::convert::{Prepare, Survey};
use crate::ir::def::Dialect;

pub(super) static DIALECTS: &[&Dialect] = &[&DIALECT];

static DIALECT: Dialect = Dialect::new("scf", &[&ops::OPS])
    .partial()
    .on(&Survey(stack::survey))
    .on(&Prepare(stack::bound))
    .on(&passes::PASSES);
