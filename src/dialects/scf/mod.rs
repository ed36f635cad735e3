//! The scf dialect.

mod build;
mod lower;
mod fold;
pub mod key;
mod ops;
mod syntax;
mod verify;

use super::memref::lower::stack;
use crate::convert::{Conversion, Prepare, ROLLBACK, Survey};
use crate::pass::{NamedPass, Passes};
use crate::ir::def::Dialect;

pub(super) static DIALECTS: &[&Dialect] = &[&DIALECT];

static DIALECT: Dialect = Dialect::new("scf", &[&ops::OPS]).partial().on(&Survey(stack::survey)).on(&Prepare(stack::bound)).on(&PASSES);

const PASSES: Passes = Passes(&[NamedPass::new("convert-scf-to-cf", "Lower scf to cf and arith", |options| {
    Conversion::of_dialect("scf").reading(options, &[ROLLBACK])
}).nestable()]);
