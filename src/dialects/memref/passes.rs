//! The passes, under MLIR's names and with its options.

use super::expand;
use super::lower::{ALIGNED_ALLOC, GENERIC_FUNCTIONS};
use crate::convert::{Attempt, Conversion, INDEX_WIDTH, Lower, Old, Rewriter, Stage};
use crate::ir::Opcode;
use crate::pass::{NamedPass, Passes};

pub(super) const PASSES: Passes = Passes(&[
    NamedPass::new("finalize-memref-to-llvm", "Lower memref to the LLVM dialect", |options| {
        Conversion::of_dialect("memref")
            .all_the_way()
            .reading(options, &[INDEX_WIDTH, ALIGNED_ALLOC, GENERIC_FUNCTIONS])
    }),
    NamedPass::new(
        "expand-strided-metadata",
        "Turn subviews and changes of shape into arithmetic on strides",
        |options| {
            let views = &[Opcode::MemRefSubView, Opcode::MemRefExpandShape, Opcode::MemRefCollapseShape];
            rewriting(views, expand::strided_view).reading(options, &[])
        },
    )
    .nestable(),
    NamedPass::new("expand-realloc", "Turn memref.realloc into a test, an allocation and a copy", |options| {
        let mut pass = rewriting(&[Opcode::MemRefRealloc], expand::reallocation);
        if options.flag("emit-deallocs")? == Some(false) {
            pass = pass.switching_on(expand::KEEPS_OLD_BUFFER);
        }
        pass.reading(options, &[])
    })
    .nestable(),
    NamedPass::new("memref-expand", "Turn memref.reshape of known ranks into memref.reinterpret_cast", |options| {
        rewriting(&[Opcode::MemRefReshape], expand::reshape).reading(options, &[])
    })
    .nestable(),
    NamedPass::new("fold-memref-alias-ops", "Load and store past subviews, in the buffer under them", |options| {
        rewriting(&[Opcode::MemRefLoad, Opcode::MemRefStore], expand::bypass_subviews).reading(options, &[])
    })
    .nestable(),
]);

fn rewriting(opcodes: &'static [Opcode], rewrite: fn(&mut Rewriter<'_>, &Old) -> Attempt<()>) -> Conversion {
    Conversion::with(move |op| opcodes.contains(&op.opcode()).then_some(Lower(Stage::Expand, rewrite)))
}
