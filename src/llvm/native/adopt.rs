//! Fits the functions of an exported module to the target.

use inkwell::attributes::AttributeLoc;
use inkwell::module::Module;
use inkwell::targets::TargetData;
use inkwell::values::{AsValueRef, FunctionValue, InstructionOpcode, InstructionValue};
use llvm_sys::LLVMAtomicOrdering::LLVMAtomicOrderingNotAtomic;
use llvm_sys::core::{
    LLVMGetAlignment, LLVMGetAllocatedType, LLVMGetOperand, LLVMGetOrdering, LLVMSetAlignment, LLVMTypeIsSized,
    LLVMTypeOf,
};
use llvm_sys::prelude::LLVMModuleRef;
use llvm_sys::target::LLVMABIAlignmentOfType;

use super::implied::{definitions, instructions};
use super::plan::Plan;
use super::triple;
use crate::Diagnostic;
use crate::llvm::sys;

unsafe extern "C" {
    fn rt_apply_llc_flags(module: LLVMModuleRef);
}

pub(super) const CPU: &str = "target-cpu";
pub(super) const FEATURES: &str = "target-features";

pub(super) fn attribute(function: FunctionValue<'_>, name: &str) -> Option<String> {
    let found = function.get_string_attribute(AttributeLoc::Function, name)?;
    Some(found.get_string_value().to_string_lossy().into_owned())
}

/// inkwell's own accessor keeps a pointer that dangles once the shim has set a layout.
pub(super) fn layout(module: &Module<'_>) -> TargetData {
    TargetData::create(&String::from_utf8_lossy(&sys::Module::of(module).data_layout()))
}

/// Removes the processors and features of another architecture.
pub(super) fn forget_processor(module: &Module<'_>) {
    for function in module.get_functions() {
        for name in [CPU, "tune-cpu", FEATURES] {
            function.remove_string_attribute(AttributeLoc::Function, name);
        }
    }
}

/// Gives each function the processor and the features. As with `llc`, its own processor wins. The warning is for a
/// processor that then changes nothing.
pub(super) fn set_processor(module: &Module<'_>, plan: &Plan) -> Option<Diagnostic> {
    let Plan { cpu, features, options, .. } = plan;
    // SAFETY: the module is alive.
    unsafe { rt_apply_llc_flags(module.as_mut_ptr()) };
    if cpu.is_empty() && features.is_empty() && options.frame_pointer.is_none() {
        return None;
    }
    let is_gpu = triple::is_gpu(&plan.triple);
    for function in module.get_functions().filter(|function| function.get_intrinsic_id() == 0) {
        let set = |name, value: &str| {
            function.add_attribute(AttributeLoc::Function, module.get_context().create_string_attribute(name, value));
        };
        // All the code of a GPU is for one processor.
        if !cpu.is_empty() && is_gpu && attribute(function, CPU).is_some_and(|own| own != *cpu) {
            function.remove_string_attribute(AttributeLoc::Function, CPU);
            function.remove_string_attribute(AttributeLoc::Function, FEATURES);
        }
        if !cpu.is_empty() && attribute(function, CPU).is_none() {
            set(CPU, cpu);
        }
        match attribute(function, FEATURES).filter(|own| !own.is_empty()) {
            _ if features.is_empty() => {}
            Some(own) => set(FEATURES, &format!("{own},{features}")),
            None => set(FEATURES, features),
        }
        if let Some(choice) = options.frame_pointer {
            set("frame-pointer", choice.name());
        }
    }
    let own = attribute(definitions(module).next()?, CPU)?;
    let is_unused =
        !cpu.is_empty() && definitions(module).all(|function| attribute(function, CPU).as_ref() != Some(cpu));
    is_unused.then(|| {
        let advice = "--mattr adds features to every function, and --annotate-overwrite can replace 'target-cpu'";
        Diagnostic::warning(format!("the CPU '{cpu}' changes no function, because each names its own, such as '{own}'"))
            .with_note(Diagnostic::note(advice))
    })
}

/// LLVM fills in the alignments that a text leaves out as it reads, and one that was read before its target was known
/// has the defaults. A slot can always be aligned more, and an access can always promise less.
pub(super) fn mend_default_alignments(module: &Module<'_>) {
    let (default, target) = (TargetData::create(""), layout(module));
    for instruction in definitions(module).flat_map(instructions) {
        mend_alignment(instruction, &default, &target);
    }
}

fn mend_alignment(instruction: InstructionValue<'_>, default: &TargetData, target: &TargetData) {
    let (raw, opcode) = (instruction.as_value_ref(), instruction.get_opcode());
    // SAFETY: each call fits the opcode that was checked, and the type is asked for its alignment only if it has a size.
    unsafe {
        let ty = match opcode {
            InstructionOpcode::Alloca => LLVMGetAllocatedType(raw),
            InstructionOpcode::Load => LLVMTypeOf(raw),
            InstructionOpcode::Store => LLVMTypeOf(LLVMGetOperand(raw, 0)),
            _ => return,
        };
        if LLVMTypeIsSized(ty) == 0 {
            return;
        }
        let (own, needed) = (LLVMGetAlignment(raw), LLVMABIAlignmentOfType(target.as_mut_ptr(), ty));
        let is_wrong = if opcode == InstructionOpcode::Alloca {
            own < needed && own >= LLVMABIAlignmentOfType(default.as_mut_ptr(), ty)
        } else {
            own > needed
                && own == LLVMABIAlignmentOfType(default.as_mut_ptr(), ty)
                && LLVMGetOrdering(raw) == LLVMAtomicOrderingNotAtomic
        };
        if is_wrong {
            LLVMSetAlignment(raw, needed);
        }
    }
}
