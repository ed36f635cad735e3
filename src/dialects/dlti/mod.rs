//! The dlti dialect, which has only attributes.

mod attributes;
pub(crate) mod key;
mod verify;

use crate::ir::def::Dialect;
use crate::verify::VerifyAttribute;

pub(super) static DIALECTS: &[&Dialect] = &[&DIALECT];

static DIALECT: Dialect =
    Dialect::new("dlti", &[]).with_attributes(attributes::ATTRIBUTES).on(&VerifyAttribute(verify::attribute));
