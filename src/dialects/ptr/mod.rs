//! The ptr dialect: pointers, their arithmetic and accesses through them, apart from any one target.

mod bytecode;
mod key;
mod lower;
mod ops;
mod syntax;
mod types;
mod verify;

use crate::ir::def::Dialect;

pub(super) static DIALECTS: &[&Dialect] = &[&DIALECT];

static DIALECT: Dialect = Dialect::new("ptr", &[&ops::OPS])
    .with_types(types::TYPES)
    .with_attributes(types::ATTRIBUTES)
    .with_classes(types::CLASSES)
    .on(&syntax::DIRECTIVES)
    .on(&syntax::UNITS)
    .on(&bytecode::ENCODINGS)
    .on(&types::LLVM_TYPE)
    .on(&types::LOWER)
    .on(&types::ADDRESS_SPACE)
    .on(&lower::LOWER);
