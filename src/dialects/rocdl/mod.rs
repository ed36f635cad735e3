//! The rocdl dialect: the intrinsics of AMD's GPUs, and the attributes of their kernels.

mod attributes;
mod conversions;
mod kernels;
mod key;
mod later;
mod lower;
mod memory;
mod mfma;
mod newer;
mod ops;
mod packing;
mod syntax;
mod wmma;

use crate::ir::ImpliedTriple;
use crate::ir::def::{Dialect, OpTable};
use crate::verify::VerifyAttribute;

/// Has the opcodes of the ops that belong to no large family.
struct Rocdl;

pub(super) static DIALECTS: &[&Dialect] = &[&DIALECT];

static TABLES: &[&OpTable] =
    &[&ops::OPS, &memory::OPS, &mfma::OPS, &wmma::OPS, &conversions::OPS, &packing::OPS, &later::OPS];

static DIALECT: Dialect = Dialect::new("rocdl", TABLES)
    .with_attributes(attributes::ATTRIBUTES)
    .with_classes(attributes::CLASSES)
    .on(&syntax::DIRECTIVES)
    .on(&newer::SYNTAX)
    .on(&newer::NAMED_NUMBER)
    .on(&newer::RESPELL)
    .on(&VerifyAttribute(attributes::discardable))
    .on(&ImpliedTriple("amdgcn-amd-amdhsa"))
    .on(&lower::INTRINSIC)
    .on(&kernels::ATTRIBUTE);
