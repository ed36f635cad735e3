//! What a front end tells its own back end through flags, and a module shows only in its code.

use inkwell::module::Module;
use inkwell::values::{AsValueRef, FunctionValue, InstructionValue};
use llvm_sys::LLVMCallConv;
use llvm_sys::core::{
    LLVMGetMDString, LLVMGetModuleFlag, LLVMGetPersonalityFn, LLVMGetValueName2, LLVMMetadataAsValue,
};

use super::adopt::{CPU, FEATURES, attribute};
use super::{ExceptionModel, FloatAbi, triple};

pub(super) fn definitions<'ctx>(module: &Module<'ctx>) -> impl Iterator<Item = FunctionValue<'ctx>> {
    module.get_functions().filter(|function| function.get_first_basic_block().is_some())
}

pub(super) fn instructions(function: FunctionValue<'_>) -> impl Iterator<Item = InstructionValue<'_>> {
    function.get_basic_block_iter().flat_map(|block| block.get_instructions())
}

/// The processor and the features of the first function that names a processor.
pub(super) fn processor(module: &Module<'_>) -> Option<(String, String)> {
    definitions(module).find_map(|it| Some((attribute(it, CPU)?, attribute(it, FEATURES).unwrap_or_default())))
}

/// The module flag `target-abi`.
pub(super) fn abi(module: &Module<'_>) -> Option<String> {
    const FLAG: &str = "target-abi";
    let mut len = 0;
    // SAFETY: the module is alive; each result is checked for null, and the last has the length that LLVM gives.
    unsafe {
        let flag = LLVMGetModuleFlag(module.as_mut_ptr(), FLAG.as_ptr().cast(), FLAG.len());
        if flag.is_null() {
            return None;
        }
        let text = LLVMGetMDString(LLVMMetadataAsValue(module.get_context().raw(), flag), &raw mut len);
        (len > 0).then(|| String::from_utf8_lossy(std::slice::from_raw_parts(text.cast(), len as usize)).into_owned())
    }
}

/// The features without which LLVM would fall back to another of RISC-V's ABIs.
pub(super) fn riscv_features(abi: &str) -> &'static str {
    match abi.chars().last() {
        Some('f') => "+f",
        Some('d') => "+d",
        Some('e') => "+e",
        _ => "",
    }
}

/// Where the triple says otherwise, a front end spells the float ABI out as the convention of every function. The calls
/// that the back end adds must follow it too.
pub(super) fn arm_float_abi(module: &Module<'_>) -> Option<FloatAbi> {
    let functions = module.get_functions().filter(|function| function.get_intrinsic_id() == 0);
    let mut conventions: Vec<_> = functions.map(FunctionValue::get_call_conventions).collect();
    conventions.retain(|&convention| convention != LLVMCallConv::LLVMFastCallConv as u32);
    conventions.dedup();
    match conventions[..] {
        [only] if only == LLVMCallConv::LLVMARMAAPCSVFPCallConv as u32 => Some(FloatAbi::Hard),
        [only] if only == LLVMCallConv::LLVMARMAAPCSCallConv as u32 => Some(FloatAbi::Soft),
        _ => None,
    }
}

fn personality(function: FunctionValue<'_>) -> Option<String> {
    let mut len = 0;
    // SAFETY: the function has a personality, whose name has the length that LLVM gives.
    function.has_personality_function().then(|| unsafe {
        let name = LLVMGetValueName2(LLVMGetPersonalityFn(function.as_value_ref()), &raw mut len);
        if len == 0 {
            String::new()
        } else {
            String::from_utf8_lossy(std::slice::from_raw_parts(name.cast(), len)).into()
        }
    })
}

/// A personality routine works with one way of unwinding, which need not be the target's usual one.
pub(super) fn exception_model(module: &Module<'_>, triple: &str) -> Option<ExceptionModel> {
    let is_windows = triple::system(triple) == "windows";
    module.get_functions().filter_map(personality).find_map(|name| match name.as_str() {
        "__gxx_wasm_personality_v0" => Some(ExceptionModel::Wasm),
        "__gxx_personality_v0" | "__gcc_personality_v0" if is_windows => Some(ExceptionModel::Dwarf),
        _ => name.ends_with("_personality_sj0").then_some(ExceptionModel::SjLj),
    })
}
