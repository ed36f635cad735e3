//! The func dialect.

mod inline;
pub(crate) mod lower;
mod passes;
mod fold;
pub(crate) mod access;
pub(crate) mod annotate;
pub(crate) mod key;
mod ops;
pub(crate) mod promises;
mod syntax;
pub(crate) mod verify;

use crate::convert::{Lower, Prepare, Stage, Survey};
use crate::ir::def::Dialect;
use crate::verify::VerifyParameter;

pub(super) static DIALECTS: &[&Dialect] = &[&DIALECT];

static DIALECT: Dialect = Dialect::new("func", &[&ops::OPS]).implied().on(&VerifyParameter(promises::attribute)).on(&Lower(Stage::Convert, lower::lower)).on(&Survey(lower::survey)).on(&Prepare(lower::prepare)).on(&passes::PASSES).on(&inline::INLINE);
