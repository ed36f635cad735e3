//! Modules and their symbols.

use std::ffi::{CStr, c_char};

use llvm_sys::core::*;
use llvm_sys::debuginfo::LLVMStripModuleDebugInfo;
use llvm_sys::prelude::LLVMModuleRef;

use super::{AttributeList, AttributeSet, Block, Bytes, Context, Module, Type, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
pub enum SymbolKind {
    #[default]
    Variable,
    Function,
    Alias,
    IFunc,
}

/// A function, variable, alias or ifunc. The small numbers are those of LLVM's enumerations.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Symbol<'a> {
    pub name: Bytes<'a>,
    pub section: Bytes<'a>,
    pub partition: Bytes<'a>,
    pub collector: Bytes<'a>,
    pub comdat: Bytes<'a>,
    pub value_type: Option<Type<'a>>,
    pub function_attributes: AttributeList<'a>,
    pub variable_attributes: AttributeSet<'a>,
    /// Zero for none.
    pub alignment: u64,
    pub address_space: u32,
    pub convention: u32,
    pub kind: SymbolKind,
    pub linkage: u8,
    pub visibility: u8,
    pub dll_storage: u8,
    pub tls_model: u8,
    pub unnamed_addr: u8,
    pub comdat_selection: u8,
    /// One bit each.
    pub sanitizers: u8,
    /// One more than LLVM's number, or zero.
    pub code_model: u8,
    pub has_comdat: bool,
    pub has_collector: bool,
    pub dso_local: bool,
    pub constant: bool,
    pub externally_initialized: bool,
}

layout!(Symbol<'_>, 136, {
    name: 0, section: 16, partition: 32, collector: 48, comdat: 64, value_type: 80, function_attributes: 88,
    variable_attributes: 96, alignment: 104, address_space: 112, convention: 116, kind: 120, linkage: 121,
    visibility: 122, dll_storage: 123, tls_model: 124, unnamed_addr: 125, comdat_selection: 126, sanitizers: 127,
    code_model: 128, has_comdat: 129, has_collector: 130, dso_local: 131, constant: 132, externally_initialized: 133,
});

/// What a symbol refers to.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct SymbolOperands<'c> {
    /// An initializer, an aliasee or a resolver.
    pub definition: Option<Value<'c>>,
    pub personality: Option<Value<'c>>,
    pub prefix: Option<Value<'c>>,
    pub prologue: Option<Value<'c>>,
}

layout!(SymbolOperands<'_>, 32, { definition: 0, personality: 8, prefix: 16, prologue: 24 });

shim_methods!(impl Value<'c> {
    fn read_symbol(self, symbol: &mut Symbol<'c>, operands: &mut SymbolOperands<'c>) = rt_symbol;
    fn is_function(self) -> bool = rt_is_function;
    /// Whether it is a function with a definition, which need not have been read yet.
    fn has_code(self) -> bool = rt_has_code;
    /// Reads a function of a lazy module. False if the file is damaged.
    fn read_function(self) -> bool = rt_read_function;
    /// Frees a function's instructions, so no handle on those may be used afterwards.
    fn shed_function(self) = rt_shed_function;
    /// The type of what a symbol addresses.
    fn value_type(self) -> Option<Type<'c>> = rt_value_type;
    /// False if the definition does not have the type that the symbol needs.
    fn set_symbol_operands(self, operands: &SymbolOperands<'c>) -> bool = rt_set_symbol_operands;
    list parameters(self) -> Value<'c> = rt_parameters;
    list blocks(self) -> Block<'c> = rt_blocks;
    fn append_block(self) -> Block<'c> = rt_append_block;
    /// The name without its overloaded types; empty for anything but an intrinsic that LLVM knows.
    fn intrinsic_name(self) -> Bytes<'c> = rt_intrinsic_name;
});

impl<'c> Value<'c> {
    pub fn symbol(self) -> (Symbol<'c>, SymbolOperands<'c>) {
        let (mut symbol, mut operands) = Default::default();
        self.read_symbol(&mut symbol, &mut operands);
        (symbol, operands)
    }
}

shim_methods!(impl Module<'c> {
    list symbols(self, kind: SymbolKind) -> Value<'c> = rt_symbols;
    /// `None` if no such symbol can have the type.
    fn add_symbol(self, symbol: &Symbol<'_>) -> Option<Value<'c>> = rt_make_symbol;
    /// The overload of an intrinsic that a call of this type needs.
    fn declare_intrinsic(self, name: Bytes<'_>, call_type: Type<'c>) -> Option<Value<'c>> = rt_declare_intrinsic;
    /// False if the text is not a data layout.
    fn set_data_layout(self, text: Bytes<'_>) -> bool = rt_set_data_layout;
    /// Ends the reading of a lazy module. False if that fails, or would have changed the functions that were shed.
    fn finish_reading(self) -> bool = rt_finish_reading;
    /// Sheds a lazy module. See [`crate::llvm::read::is_surely_valid`].
    fn verify_lazily(self) -> bool = rt_verify_lazily;
    fn program_address_space(self) -> u32 = rt_program_address_space;
    fn index_width(self, pointer: Type<'c>) -> u32 = rt_index_width;
});

pub fn is_intrinsic_name(name: &[u8]) -> bool {
    // SAFETY: the shim defines this signature, and only reads the name.
    unsafe extern "C" {
        safe fn rt_is_intrinsic_name(name: Bytes<'_>) -> bool;
    }
    rt_is_intrinsic_name(Bytes::new(name))
}

impl<'c> Module<'c> {
    pub fn of(module: &'c inkwell::module::Module<'_>) -> Self {
        Self::known(module.as_mut_ptr())
    }

    pub fn context(self) -> Context<'c> {
        // SAFETY: the module is live.
        Context::known(unsafe { LLVMGetModuleContext(self.raw()) })
    }

    fn counted_text(self, get: unsafe extern "C" fn(LLVMModuleRef, *mut usize) -> *const c_char) -> Vec<u8> {
        let mut len = 0;
        // SAFETY: the module is live, and `get` is one of its getters.
        let data = unsafe { get(self.raw(), &mut len) };
        Bytes { data: data.cast(), len, ..Bytes::default() }.get().to_vec()
    }

    fn terminated_text(self, get: unsafe extern "C" fn(LLVMModuleRef) -> *const c_char) -> Vec<u8> {
        // SAFETY: the module is live, and `get` is one of its getters, which never gives null.
        unsafe { CStr::from_ptr(get(self.raw())) }.to_bytes().to_vec()
    }

    pub fn source_filename(self) -> Vec<u8> {
        self.counted_text(LLVMGetSourceFileName)
    }

    pub fn assembly(self) -> Vec<u8> {
        self.counted_text(LLVMGetModuleInlineAsm)
    }

    pub fn triple(self) -> Vec<u8> {
        self.terminated_text(LLVMGetTarget)
    }

    pub fn data_layout(self) -> Vec<u8> {
        self.terminated_text(LLVMGetDataLayoutStr)
    }

    pub fn set_source_filename(self, name: &[u8]) {
        // SAFETY: the module is live, and LLVM copies the name.
        unsafe { LLVMSetSourceFileName(self.raw(), name.as_ptr().cast(), name.len()) }
    }

    pub fn set_assembly(self, text: &[u8]) {
        // SAFETY: the module is live, and LLVM copies the text.
        unsafe { LLVMSetModuleInlineAsm2(self.raw(), text.as_ptr().cast(), text.len()) }
    }

    pub fn set_triple(self, triple: &CStr) {
        // SAFETY: the module is live, and LLVM copies the text.
        unsafe { LLVMSetTarget(self.raw(), triple.as_ptr()) }
    }

    /// This may delete instructions and metadata, so no handle on those may be used afterwards.
    pub fn strip_debug_info(self) {
        // SAFETY: the module is live.
        unsafe { LLVMStripModuleDebugInfo(self.raw()) };
    }
}

impl Context<'_> {
    /// The number of a sync scope, if the context has room for it.
    pub fn sync_scope(self, name: &[u8]) -> Option<u8> {
        // SAFETY: the context is live, and LLVM copies the name.
        let scope = unsafe { LLVMGetSyncScopeID(self.raw(), name.as_ptr().cast(), name.len()) };
        Some(scope as u8).filter(|&scope| self.sync_scope_name(scope).get() == name)
    }
}
