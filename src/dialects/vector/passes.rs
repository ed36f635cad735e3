//! The passes, under MLIR's names.

use super::expand;
use super::lower::REASSOCIATE;
use crate::Result;
use crate::convert::{Conversion, Lower, Stage};
use crate::ir::{OpRef, Opcode};
use crate::pass::{NamedPass, Options, Pass, Passes};

/// These options choose among MLIR's ways to reach the same result, so they change nothing here.
const LLVM_SWITCHES: &[&str] = &[
    "enable-amx",
    "enable-arm-bf16",
    "enable-arm-i8mm",
    "enable-arm-neon",
    "enable-arm-sve",
    "enable-x86vector",
    "force-32bit-vector-indices",
    "use-vector-alignment",
];
const SCF_SWITCHES: &[&str] = &["full-unroll", "lower-scalable", "lower-tensors"];

pub(super) const PASSES: Passes = Passes(&[
    NamedPass::new("convert-vector-to-llvm", "Lower vector to the LLVM dialect", to_llvm).nestable(),
    NamedPass::new("convert-vector-to-scf", "Split transfers and prints into those of rows and scalars", to_scf)
        .nestable(),
    NamedPass::new("lower-vector-mask", "Lower vector.mask with the op in it", |options| {
        Conversion::of_ops(|op| op.opcode() == Opcode::VecMask).reading(options, &[])
    })
    .nestable(),
    NamedPass::new("lower-vector-multi-reduction", "Lower vector.multi_reduction to ops on rows", |options| {
        options.text("lowering-strategy");
        Conversion::of_ops(|op| subject(op) == Some(Opcode::VecMultiReduction)).reading(options, &[])
    })
    .nestable(),
]);

/// A masked op is lowered together with its mask, which therefore stands for it.
fn subject(op: OpRef<'_>) -> Option<Opcode> {
    if op.opcode() == Opcode::VecMask {
        return expand::masked_op(op).map(OpRef::opcode);
    }
    op.parent().is_none_or(|parent| parent.opcode() != Opcode::VecMask).then(|| op.opcode())
}

fn to_llvm(options: &mut Options<'_>) -> Result<Box<dyn Pass>> {
    options.text("vector-contract-lowering");
    options.text("vector-transpose-lowering");
    Conversion::of_dialect("vector").all_the_way().reading(options, &[&[REASSOCIATE], LLVM_SWITCHES].concat())
}

fn to_scf(options: &mut Options<'_>) -> Result<Box<dyn Pass>> {
    options.number::<u32>("target-rank")?;
    let choose = |op: OpRef<'_>| match subject(op)? {
        Opcode::VecTransferRead | Opcode::VecTransferWrite if op.opcode() == Opcode::VecMask => {
            op.opcode().hook().copied()
        }
        Opcode::VecTransferRead | Opcode::VecTransferWrite => Some(Lower(Stage::Expand, expand::transfers::unmasked)),
        Opcode::VecPrint => Some(Lower(Stage::Expand, expand::print::split)),
        _ => None,
    };
    Conversion::with(choose).reading(options, SCF_SWITCHES)
}
