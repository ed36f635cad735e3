//! The func dialect.

pub(crate) mod access;
pub(crate) mod annotate;
mod fold;
mod inline;
pub(crate) mod key;
pub(crate) mod lower;
mod ops;
mod passes;
pub(crate) mod promises;
mod syntax;
pub(crate) mod verify;

use crate::convert::{Lower, Prepare, Stage, Survey};
use crate::ir::def::Dialect;
use crate::verify::VerifyParameter;

pub(super) static DIALECTS: &[&Dialect] = &[&DIALECT];

static DIALECT: Dialect = Dialect::new("func", &[&ops::OPS])
    .implied()
    .on(&VerifyParameter(promises::attribute))
    .on(&Lower(Stage::Convert, lower::lower))
    .on(&Survey(lower::survey))
    .on(&Prepare(lower::prepare))
    .on(&passes::PASSES)
    .on(&inline::INLINE);
