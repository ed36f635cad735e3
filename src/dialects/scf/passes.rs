//! The passes, under MLIR's names and with its options.

use super::lower::{for_to_while, openmp, parallel};
use crate::Result;
use crate::convert::{Attempt, Conversion, Lower, Old, ROLLBACK, Rewriter, Stage};
use crate::ir::{OpRef, Opcode};
use crate::pass::{NamedPass, Options, Pass, Passes};

pub(super) const PASSES: Passes = Passes(&[
    NamedPass::new("convert-scf-to-cf", "Lower scf to cf and arith", |options| {
        Conversion::of_dialect("scf").reading(options, &[ROLLBACK])
    })
    .nestable(),
    NamedPass::new("convert-scf-to-openmp", "Run scf.parallel and scf.forall on every core", |options| {
        let choose = |op: OpRef<'_>| openmp::is_outermost(op).then_some(Lower(Stage::Expand, openmp::convert));
        Conversion::with(choose).counting(options, openmp::THREADS)?.reading(options, &[])
    }),
    NamedPass::new("scf-forall-to-for", "Turn scf.forall into nested scf.for", |options| {
        rewriting(Opcode::ScfForall, parallel::to_counted_loops, options)
    })
    .nestable(),
    NamedPass::new("scf-forall-to-parallel", "Turn scf.forall into scf.parallel", |options| {
        rewriting(Opcode::ScfForall, parallel::to_parallel, options)
    })
    .nestable(),
    NamedPass::new("scf-parallel-for-to-nested-fors", "Turn scf.parallel into nested scf.for", |options| {
        rewriting(Opcode::ScfParallel, parallel::to_counted_loops, options)
    })
    .nestable(),
    NamedPass::new("scf-for-to-while", "Turn scf.for into scf.while", |options| {
        rewriting(Opcode::ScfFor, for_to_while, options)
    })
    .nestable(),
]);

fn rewriting(
    opcode: Opcode,
    rewrite: fn(&mut Rewriter<'_>, &Old) -> Attempt<()>,
    options: &mut Options<'_>,
) -> Result<Box<dyn Pass>> {
    Conversion::with(move |op| (op.opcode() == opcode).then_some(Lower(Stage::Expand, rewrite))).reading(options, &[])
}
