//! `!srcloc`, the number that LLVM quotes when it complains of an instruction.

use llvm_sys::core::{
    LLVMConstInt, LLVMGetCalledValue, LLVMGetLastInstruction, LLVMGetMDKindIDInContext, LLVMGetPreviousInstruction,
    LLVMGetTypeContext, LLVMInt64TypeInContext, LLVMIsACallBrInst, LLVMIsACallInst, LLVMIsAInlineAsm,
    LLVMIsAIntrinsicInst, LLVMMDNodeInContext2, LLVMMetadataAsValue, LLVMSetMetadata, LLVMValueAsMetadata,
};
use llvm_sys::prelude::LLVMContextRef;

use super::{Block, Value};

/// The number of the attachment's kind.
///
/// # Safety
///
/// The context must be alive.
pub unsafe fn mark_kind(context: LLVMContextRef) -> u32 {
    const NAME: &str = "srcloc";
    // SAFETY: the caller vouches for the context, and the length is the name's.
    unsafe { LLVMGetMDKindIDInContext(context, NAME.as_ptr().cast(), NAME.len() as u32) }
}

impl<'c> Block<'c> {
    /// Its instructions, from the last to the first.
    pub fn backwards(self) -> impl Iterator<Item = Instruction<'c>> {
        // SAFETY: the block is live.
        let last = Value::from_raw(unsafe { LLVMGetLastInstruction(self.raw()) });
        // SAFETY: each value is an instruction of the block.
        let previous = |it: &Value<'c>| Value::from_raw(unsafe { LLVMGetPreviousInstruction(it.raw()) });
        std::iter::successors(last, previous).map(Instruction)
    }
}

/// A value that is known to be an instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Instruction<'c>(Value<'c>);

impl Instruction<'_> {
    /// Whether it calls an intrinsic or inline assembly, which a processor may lack.
    pub fn is_special_call(self) -> bool {
        let raw = self.0.raw();
        // SAFETY: the value is live, and only a call is asked for its callee.
        unsafe {
            let is_call = !LLVMIsACallInst(raw).is_null() || !LLVMIsACallBrInst(raw).is_null();
            is_call && !(LLVMIsAIntrinsicInst(raw).is_null() && LLVMIsAInlineAsm(LLVMGetCalledValue(raw)).is_null())
        }
    }

    pub fn set_mark(self, number: usize) {
        // SAFETY: the instruction is live, and all that is made belongs to its context.
        unsafe {
            let context = LLVMGetTypeContext(self.0.ty().raw());
            let mut operand = LLVMValueAsMetadata(LLVMConstInt(LLVMInt64TypeInContext(context), number as u64, 0));
            let node = LLVMMetadataAsValue(context, LLVMMDNodeInContext2(context, &raw mut operand, 1));
            LLVMSetMetadata(self.0.raw(), mark_kind(context), node);
        }
    }
}
