//! The passes, under MLIR's names and with its options.

use super::{annotate, key};
use crate::convert::{Attempt, Conversion, INDEX_WIDTH, Lower, Old, Rewriter, Stage};
use crate::dialects::memref::lower::BARE_POINTERS;
use crate::ir::{Attr, Opcode};
use crate::pass::{NamedPass, Passes};

pub(super) const PASSES: Passes = Passes(&[
    NamedPass::new("convert-func-to-llvm", "Lower func to the LLVM dialect", |options| {
        Conversion::of_dialect("func").reading(options, &[INDEX_WIDTH, BARE_POINTERS])
    }),
    NamedPass::new("llvm-request-c-wrappers", "Mark each func.func with llvm.emit_c_interface", |options| {
        let mark = Lower(Stage::Expand, request_wrapper);
        Conversion::with(move |op| (op.opcode() == Opcode::FuncFunc).then_some(mark)).reading(options, &[])
    })
    .nestable(),
    annotate::PASS,
]);

fn request_wrapper(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    r.body().set_attr(old.id, key::C_INTERFACE, Some(Attr::UNIT));
    Ok(())
}
