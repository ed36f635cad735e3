//! NVIDIA's GPU instructions. Each file of ops has their rows, and the [`recipe`]s that check and translate them.

mod assembly;
mod attributes;
mod barriers;
mod control;
mod fragments;
mod instruction;
mod kernel;
mod key;
mod lower;
mod mbarrier;
mod memory;
mod mma;
mod newer;
mod numbers;
mod recipe;
mod registers;
mod syntax;
mod tensor_memory;
mod tensor_mma;
mod tma;
mod warp;
mod wgmma;

use crate::analysis::{Effects, Speculate};
use crate::convert::{Lower, LowerAttr, Stage};
use crate::ir::def::{Dialect, Kind, OpDef, OpTable, Property, defaulted, op};
use crate::ir::{ImpliedTriple, Key};
use crate::text::{BeforeDictionary, Respell};
use crate::verify::VerifyAttribute;

pub(super) static DIALECTS: &[&Dialect] = &[&DIALECT];

static TABLES: &[&OpTable] = &[
    &barriers::OPS,
    &control::OPS,
    &fragments::OPS,
    &mbarrier::OPS,
    &memory::OPS,
    &mma::OPS,
    &numbers::OPS,
    &registers::OPS,
    &tensor_memory::OPS,
    &tensor_mma::OPS,
    &tma::OPS,
    &warp::OPS,
    &wgmma::OPS,
];

static DIALECT: Dialect = Dialect::new("nvvm", TABLES)
    .with_attributes(attributes::ATTRIBUTES)
    .with_classes(tensor_memory::CLASSES)
    .on(&syntax::DIRECTIVES)
    .on(&newer::SPELLINGS)
    .on(&BeforeDictionary(newer::clauses))
    .on(&Respell(newer::respell))
    .on(&VerifyAttribute(kernel::verify))
    .on(&ImpliedTriple("nvptx64-nvidia-cuda"))
    .on(&Speculate::ALWAYS)
    .on(&Lower(Stage::Export, lower::by_recipe))
    .on(&LowerAttr(kernel::lower));

/// Has the dialect's opcodes as its constants.
struct Nvvm;

/// An op with no operands and no results.
const BARE: OpDef = op("->").format("{attrs}");

/// It touches no memory, but other threads wait for it, so it must neither go nor move. An op that is neither this nor
/// pure may do anything, which is right for barriers and for whatever completes later.
const COLLECTIVE: Effects = Effects::NONE.staying();

/// A property that is false unless it is stated.
const fn flag(key: Key) -> Property {
    defaulted(key, Kind::Int(1))
}
