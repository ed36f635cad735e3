//! Values in general, and constants.

use llvm_sys::core::{
    LLVMBasicBlockAsValue, LLVMGetBasicBlockParent, LLVMGetValueName2, LLVMSetValueName2, LLVMTypeOf,
};

use super::{Block, Bytes, Context, Module, Parts, Slice, Type, Value, Words};
use crate::ir::Int;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
#[allow(dead_code, reason = "the shim makes them")]
pub enum ValueKind {
    /// An instruction or a parameter.
    Local,
    Block,
    Symbol,
    Int,
    Float,
    Zero,
    Undef,
    Poison,
    NoneToken,
    /// An array or vector that is stored as bytes.
    Data,
    Aggregate,
    Expression,
    BlockAddress,
    DsoLocalEquivalent,
    NoCfi,
    PtrAuth,
    Metadata,
    InlineAsm,
}

#[repr(C)]
pub struct InlineAssembly<'a> {
    pub code: Bytes<'a>,
    pub constraints: Bytes<'a>,
    pub has_side_effects: bool,
    pub aligns_stack: bool,
    pub is_intel: bool,
    pub unwinds: bool,
}

layout!(InlineAssembly<'_>, 40, {
    code: 0, constraints: 16, has_side_effects: 32, aligns_stack: 33, is_intel: 34, unwinds: 35,
});

shim_methods!(impl Value<'c> {
    fn kind(self) -> ValueKind = rt_value_kind;
    fn int_words(self) -> Words<'c> = rt_int_words;
    fn read_float_bits(self, bits: &mut [u64; 2]) = rt_float_bits;
    /// The elements of a [`ValueKind::Data`], in the host's byte order.
    fn data(self) -> Bytes<'c> = rt_constant_data;
    fn read_in_range(self, bounds: &mut [i64; 2]) -> bool = rt_in_range;
    fn addressed_block(self) -> Option<Block<'c>> = rt_addressed_block;
    fn inline_assembly(self) -> InlineAssembly<'c> = rt_inline_assembly;
    fn member(self, index: u32) -> Option<Value<'c>> = rt_aggregate_member;
});

impl<'c> Value<'c> {
    #[inline]
    pub fn ty(self) -> Type<'c> {
        // SAFETY: the value is live.
        Type::known(unsafe { LLVMTypeOf(self.raw()) })
    }

    pub fn name(self) -> &'c [u8] {
        let mut len = 0;
        // SAFETY: the value is live. Only export renames values, and it does so once, before it reads the name.
        let data = unsafe { LLVMGetValueName2(self.raw(), &mut len) };
        Bytes { data: data.cast(), len, ..Bytes::default() }.get()
    }

    /// LLVM adds a suffix if the name is taken.
    pub fn set_name(self, name: &[u8]) {
        // SAFETY: the value is live, and LLVM copies the name.
        unsafe { LLVMSetValueName2(self.raw(), name.as_ptr().cast(), name.len()) }
    }

    /// The bits of an integer, or of the integer that a vector repeats.
    pub fn int(self) -> Option<Int> {
        Some(self.int_words()).filter(|words| words.width != 0).map(Words::to_int)
    }

    pub fn float_bits(self, width: u32) -> Int {
        let mut bits = [0; 2];
        self.read_float_bits(&mut bits);
        Int::from_words(width, &bits)
    }

    /// The `inrange` bounds of a constant GEP.
    pub fn in_range(self) -> Option<[i64; 2]> {
        let mut bounds = [0; 2];
        self.read_in_range(&mut bounds).then_some(bounds)
    }
}

impl<'c> Block<'c> {
    pub fn as_value(self) -> Value<'c> {
        // SAFETY: the block is live.
        Value::known(unsafe { LLVMBasicBlockAsValue(self.raw()) })
    }

    pub fn function(self) -> Option<Value<'c>> {
        // SAFETY: the block is live.
        Value::from_raw(unsafe { LLVMGetBasicBlockParent(self.raw()) })
    }
}

// Each constructor gives `None` if its arguments do not make a constant of the type.
shim_methods!(impl Type<'c> {
    /// The integer or float with exactly these bits.
    fn number(self, bits: &Words<'_>) -> Option<Value<'c>> = rt_make_number;
    /// [`ValueKind::Zero`], [`ValueKind::Undef`] or [`ValueKind::Poison`].
    fn filler(self, kind: ValueKind) -> Option<Value<'c>> = rt_make_filler;
    fn data(self, elements: Bytes<'_>) -> Option<Value<'c>> = rt_make_data;
    fn aggregate(self, members: Slice<'_, Value<'c>>) -> Option<Value<'c>> = rt_make_aggregate;
    fn splat(self, element: Value<'c>) -> Option<Value<'c>> = rt_make_splat;
    fn inline_assembly(self, parts: &InlineAssembly<'_>) -> Option<Value<'c>> = rt_make_inline_assembly;
});

shim_methods!(impl Context<'c> {
    /// A block's address, `no_cfi`, `dso_local_equivalent` or `ptrauth`.
    fn pointer(self, kind: ValueKind, operands: Slice<'_, Value<'c>>) -> Option<Value<'c>> = rt_make_pointer;
});

shim_methods!(impl Module<'c> {
    /// The constant expression, if LLVM has one for the opcode, or else what the instruction folds to.
    fn expression(self, parts: &Parts<'_, 'c>, in_range: Slice<'_, Words<'_>>) -> Option<Value<'c>> = rt_make_expression;
    /// What a constant comes to under the data layout.
    fn fold(self, constant: Value<'c>) -> Value<'c> = rt_fold_constant;
});
