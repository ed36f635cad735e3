//! Ops for valid LLVM that MLIR has no op for, or whose op MLIR's verifier would refuse. `docs/format.md` has each.
//!
//! MLIR does not know them, so they have only the generic form, with every attribute in the plain dictionary.

use super::key;
use super::verify::{calls, control};
use crate::ir::def::Count::{AtLeast, Exactly};
use crate::ir::def::{OpDef, Segments, Traits};
use crate::ir::def::{op, ops};
use crate::ir::{Flags, Opcode};
use crate::verify::Verify;

/// `native` with the same operands and attributes, but only LLVM's rules for their types.
const fn general(native: Opcode, signature: &'static str) -> OpDef {
    let mut def = super::ops::ROWS[native.row()].typed(signature).flags(Flags::empty());
    def.stands_for = Some(native);
    def.traits = def.traits.difference(Traits::NAME_IN_LOCATION);
    ours(def)
}

const fn ours(def: OpDef) -> OpDef {
    let has_edges = def.traits.contains(Traits::TERMINATOR) && !matches!(def.edges, Exactly(0));
    def.is(Traits::UNKNOWN_TO_MLIR).divided(if has_edges { Segments::Counted(key::EDGE_ARGS) } else { Segments::Whole })
}

/// In place of the rules that only MLIR has.
const NO_RULES: Verify = Verify(|_, _| Ok(()));

ops! {
    "rt." as pub(crate) Opcode;

    RtLoad "load" = general(Opcode::Load, "ptr -> llvm");
    RtStore "store" = general(Opcode::Store, "llvm, ptr ->");
    RtAtomicRmw "atomicrmw" = general(Opcode::AtomicRmw, "ptr, A:llvm -> A");
    RtCmpXchg "cmpxchg" = general(Opcode::CmpXchg, "ptr, A:llvm, A -> struct");
    RtBitcast "bitcast" = general(Opcode::Bitcast, "llvm -> llvm").on(&NO_RULES);
    RtAlloca "alloca" = general(Opcode::Alloca, "int -> ptr").on(&NO_RULES);
    RtGep "getelementptr" = general(Opcode::Gep, "ptrs, ints* -> ptrs");
    RtShuffleVector "shufflevector" = general(Opcode::ShuffleVector, "A:vector, A -> vector");
    RtVaArg "va_arg" = general(Opcode::VaArg, "llvm -> llvm");
    RtInvoke "invoke" = general(Opcode::Invoke, "llvm* -> llvm?");
    RtLandingPad "landingpad" = general(Opcode::LandingPad, "llvm* -> llvm").on(&NO_RULES);
    RtResume "resume" = general(Opcode::Resume, "llvm ->").on(&NO_RULES);

    PtrToAddr "ptrtoaddr" = ours(op("ptrs -> ints").pure().is(Traits::CAST));
    AsMetadata "metadata" = ours(op("llvm* -> llvm").pure()).is(Traits::LATE_INPUTS);
    CallBr "callbr" = ours(op("llvm* -> llvm?").terminator(AtLeast(1))).on(&Verify(calls::invoke));
    CatchSwitch "catchswitch" = ours(op("token -> token").terminator(AtLeast(1)));
    CatchPad "catchpad", CleanupPad "cleanuppad" = ours(op("token, llvm* -> token"));
    CatchRet "catchret" = ours(op("token ->").terminator(Exactly(1)));
    CleanupRet "cleanupret" = ours(op("token ->").terminator(AtLeast(0))).on(&Verify(control::cleanup_return));
}
