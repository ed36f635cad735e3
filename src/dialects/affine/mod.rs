//! The affine dialect, apart from DMA. It lowers to scf, arith and memref.
//!
//! Any `index` may serve as a dimension or a symbol. MLIR's stricter rules are for its loop transformations.

mod fold;
mod key;
mod loop_syntax;
mod lower;
mod maps;
mod ops;
mod syntax;
mod verify;

use crate::bytecode::{Encodings, Wire};
use crate::convert::Conversion;
use crate::dialects::arith::fold::MATERIALIZE;
use crate::ir::Opcode;
use crate::ir::def::Dialect;
use crate::pass::{NamedPass, Passes};

pub(super) static DIALECTS: &[&Dialect] = &[&DIALECT];

static DIALECT: Dialect =
    Dialect::new("affine", &[&ops::OPS]).on(&syntax::DIRECTIVES).on(&ENCODINGS).on(&MATERIALIZE).on(&PASSES);

const PASSES: Passes = Passes(&[
    NamedPass::new("lower-affine", "Lower affine to scf, arith and memref", |options| {
        Conversion::of_dialect("affine").reading(options, &[])
    })
    .nestable(),
    NamedPass::new("affine-expand-index-ops", "Lower affine.linearize_index and delinearize_index", |options| {
        Conversion::of_ops(|op| matches!(op.opcode(), Opcode::AffineLinearize | Opcode::AffineDelinearize))
            .reading(options, &[])
    })
    .nestable(),
]);

static ENCODINGS: Encodings = Encodings::of_properties(&[(&["affine.linearize_index"], &[("disjoint", Wire::Bool)])]);
