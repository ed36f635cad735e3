//! The omp dialect: OpenMP's constructs, and their lowering to calls of LLVM's runtime.

mod attributes;
mod clauses;
pub(crate) mod key;
mod lower;
mod ops;
mod structure;
mod syntax;
mod verify;

pub(crate) use self::ops::Omp;
use crate::ir::def::Dialect;

pub(super) static DIALECTS: &[&Dialect] = &[&DIALECT];

static DIALECT: Dialect = Dialect::new("omp", &[&ops::OPS])
    .with_attributes(attributes::ATTRIBUTES)
    .with_types(attributes::TYPES)
    .with_classes(attributes::CLASSES)
    .on(&syntax::DIRECTIVES)
    .on(&lower::LOWER)
    .on(&lower::SURVEY)
    .on(&lower::ATTRIBUTE)
    .on(&lower::MODULE_ATTRIBUTE)
    .on(&lower::PASSES);
