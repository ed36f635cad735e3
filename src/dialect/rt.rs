//! Ops for valid LLVM that MLIR has no op for, or whose op MLIR's verifier would refuse. `docs/format.md` has each.
//!
//! MLIR does not know them, so they have only the generic form, with every attribute in the plain dictionary.

use super::Edges::{AtLeast, Exactly};
use super::definition::op;
use super::{OpDef, Opcode, Syntax, Traits};
use crate::ir::Flags;

/// `native` with the same operands and attributes, but only LLVM's rules for their types.
const fn general(native: Opcode, signature: &'static str) -> OpDef {
    let def = super::llvm::TABLE[native.0 as usize - super::builtin::END];
    OpDef { stands_for: Some(native), syntax: Syntax::Generic, flags: Flags::empty(), signature, ..def }
}

ops! {
    "rt." after super::intrinsics::END, pub(crate) consts;

    RtLoad "load" = general(Opcode::Load, "ptr -> llvm");
    RtStore "store" = general(Opcode::Store, "llvm, ptr ->");
    RtAtomicRmw "atomicrmw" = general(Opcode::AtomicRmw, "ptr, A:llvm -> A");
    RtCmpXchg "cmpxchg" = general(Opcode::CmpXchg, "ptr, A:llvm, A -> struct");
    RtBitcast "bitcast" = general(Opcode::Bitcast, "llvm -> llvm");
    RtAlloca "alloca" = general(Opcode::Alloca, "int -> ptr");
    RtGep "getelementptr" = general(Opcode::Gep, "ptrs, ints* -> ptrs");
    RtShuffleVector "shufflevector" = general(Opcode::ShuffleVector, "A:vector, A -> vector");
    RtVaArg "va_arg" = general(Opcode::VaArg, "llvm -> llvm");
    RtInvoke "invoke" = general(Opcode::Invoke, "llvm* -> llvm?");
    RtLandingPad "landingpad" = general(Opcode::LandingPad, "llvm* -> llvm");
    RtResume "resume" = general(Opcode::Resume, "llvm ->");

    PtrToAddr "ptrtoaddr" = op("ptrs -> ints").pure().is(Traits::CAST);
    AsMetadata "metadata" = op("llvm* -> llvm").pure();
    CallBr "callbr" = op("llvm* -> llvm?").terminator(AtLeast(1));
    CatchSwitch "catchswitch" = op("token -> token").terminator(AtLeast(1));
    CatchPad "catchpad", CleanupPad "cleanuppad" = op("token, llvm* -> token");
    CatchRet "catchret" = op("token ->").terminator(Exactly(1));
    CleanupRet "cleanupret" = op("token ->").terminator(AtLeast(0));
}
