//! The vector dialect, for CPUs. A vector of several dimensions is worked on as its *rows*: the innermost vectors.

mod combine;
mod expand;
mod fold;
mod key;
mod lower;
mod ops;
mod passes;
mod shape;
mod syntax;
mod transfer;
mod verify;

use crate::analysis::Speculate;
use crate::dialects::{arith, memref};
use crate::ir::def::Dialect;
use crate::text::Directives;

pub(super) static DIALECTS: &[&Dialect] = &[&DIALECT];

static DIALECT: Dialect = Dialect::new("vector", &[&ops::OPS])
    .with_attributes(ops::ATTRIBUTES)
    .with_classes(ops::CLASSES)
    .with_flags(arith::FLAGS)
    .on(&Directives(&[memref::syntax::MIXED]))
    .on(&fold::FOLD)
    .on(&Speculate::ALWAYS)
    .on(&passes::PASSES);
