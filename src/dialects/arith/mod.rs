//! The arith dialect.

mod build;
mod combiner;
pub(crate) mod fold;
pub(crate) mod key;
mod lower;
pub(crate) mod ops;
mod passes;
mod syntax;
mod verify;

pub(crate) use self::combiner::{COMBINER, Combiner};
use crate::convert::{Lower, Stage};
use crate::ir::def::shape::{Holds, Layout, Style};
use crate::ir::def::{Dialect, FlagSpelling, Shape, shapes};
use crate::ir::{FAST_MATH, OVERFLOW};

pub(super) static DIALECTS: &[&Dialect] = &[&DIALECT];

static DIALECT: Dialect = Dialect::new("arith", &[&ops::OPS])
    .with_attributes(ATTRIBUTES)
    .with_flags(FLAGS)
    .on(&fold::EVALUATE)
    .on(&fold::FOLD)
    .on(&fold::MATERIALIZE)
    .on(&fold::SPECULATE)
    .on(&Lower(Stage::Convert, lower::lower))
    .on(&passes::PASSES);

/// The other high dialects state their flags with these attributes too.
pub(crate) const FLAGS: FlagSpelling = FlagSpelling {
    fast_math: key::FASTMATH,
    fast_math_attr: Some("arith.fastmath"),
    overflow_attr: Some("arith.overflow"),
};

const ATTRIBUTES: &[Shape] = shapes! {
    "arith.fastmath" = Style::new(Layout::FlagList), { value~ Holds::Bits(&FAST_MATH, "fastmath flags") };
    "arith.overflow" = Style::new(Layout::FlagList), { value~ Holds::Bits(&OVERFLOW, "overflow flags") };
};
