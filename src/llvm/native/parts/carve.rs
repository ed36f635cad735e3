//! Turns a copy of the whole module into one part of it.

use inkwell::module::Module;
use llvm_sys::LLVMLinkage::{self, *};
use llvm_sys::LLVMVisibility;
use llvm_sys::comdat::LLVMSetComdat;
use llvm_sys::core::*;
use llvm_sys::prelude::{LLVMModuleRef, LLVMValueRef};

use super::cut::{Cut, Role};
use super::graph::{Graph, Kind, Linkage};
use super::survey::{Global, LARGE_DATA, globals};
use crate::Diagnostic;
use crate::llvm::native::bytes::{Sink, collect};
use crate::llvm::native::write_bitcode;

unsafe extern "C" {
    fn rt_delete_body(function: LLVMValueRef);
    fn rt_read_bodies(module: LLVMModuleRef, error: Sink<'_>) -> bool;
    fn rt_erase_if_unused(global: LLVMValueRef);
    fn rt_replace_with_declaration(global: LLVMValueRef) -> LLVMValueRef;
    fn rt_forget_debug_variables(module: LLVMModuleRef, variables: *const LLVMValueRef, count: usize);
}

/// The module as bitcode for the parts after the first, which have no use for its large data.
pub(super) fn bitcode_for_others(module: &Module<'_>, graph: &Graph) -> Vec<u8> {
    let (globals, mut bitcode) = (globals(module), Vec::new());
    let is_large = |&id: &usize| globals[id].kind == Kind::Variable && graph.symbols[id].size >= LARGE_DATA;
    let large = graph.pinned.iter().copied().filter(is_large).map(|id| globals[id].raw);
    // SAFETY: the variables are alive and defined, and each gets its own initialiser back.
    unsafe {
        let hidden: Vec<_> = large.map(|variable| (variable, LLVMGetInitializer(variable))).collect();
        for &(variable, data) in &hidden {
            LLVMSetInitializer(variable, LLVMGetPoison(LLVMTypeOf(data)));
        }
        write_bitcode(module, &mut bitcode).expect("a vector takes any bytes");
        for &(variable, data) in &hidden {
            LLVMSetInitializer(variable, data);
        }
    }
    bitcode
}

impl Global {
    fn set_linkage(self, linkage: LLVMLinkage) {
        // SAFETY: the symbol is alive.
        unsafe { LLVMSetLinkage(self.raw, linkage) };
    }

    /// Lets the other parts, and nothing else, refer to a local symbol. Demanglers and profilers know the suffix.
    fn publish(self, id: usize, fingerprint: u64) {
        let mut name = self.name();
        if name.is_empty() {
            name = format!("unnamed.{id}").into();
        }
        name.extend(format!(".llvm.{fingerprint}").bytes());
        self.set_linkage(LLVMExternalLinkage);
        // SAFETY: the symbol is alive, and the name is copied.
        unsafe {
            LLVMSetValueName2(self.raw, name.as_ptr().cast(), name.len());
            LLVMSetVisibility(self.raw, LLVMVisibility::LLVMHiddenVisibility);
        }
    }

    /// Keeps the optimiser from dropping a definition that this part may not use.
    fn retain(self) {
        match self.linkage() {
            LLVMLinkOnceODRLinkage => self.set_linkage(LLVMWeakODRLinkage),
            LLVMLinkOnceAnyLinkage => self.set_linkage(LLVMWeakAnyLinkage),
            _ => {}
        }
    }

    /// `shim/passes.cpp` spares such a function most of the pipeline.
    fn mark_for_inlining(self) {
        // SAFETY: the symbol is alive and is a function, and LLVM copies the texts.
        unsafe { LLVMAddTargetDependentFunctionAttr(self.raw, c"rt.for-inlining".as_ptr(), c"".as_ptr()) };
    }

    fn leave_comdat(self) {
        // SAFETY: the symbol is alive, and is a function or a variable.
        unsafe { LLVMSetComdat(self.raw, std::ptr::null_mut()) };
    }
}

/// Leaves what the part defines or borrows, and declarations of what that refers to. The module may be read lazily.
///
/// `fingerprint` keeps the names that the parts share apart from those of any other module.
pub(super) fn carve(
    module: &Module<'_>,
    graph: &Graph,
    cut: &Cut,
    part: usize,
    fingerprint: u64,
) -> Result<(), Diagnostic> {
    let (mut elsewhere, mut variables_elsewhere, mut declared) = (Vec::new(), Vec::new(), Vec::new());
    for (id, global) in globals(module).into_iter().enumerate() {
        let (linkage, role) = (graph.symbols[id].linkage, cut.parts[part].roles.get(&id).copied());
        if linkage == Linkage::Declared {
            declared.push(global);
            continue;
        }
        let home = cut.shared.get(&id).copied();
        let is_own_copy = role == Some(Role::Defines) && home != Some(part);
        if home.is_some() && !is_own_copy {
            if linkage == Linkage::Local { global.publish(id, fingerprint) } else { global.retain() }
        }
        if role != Some(Role::Defines) && global.kind == Kind::Variable {
            variables_elsewhere.push(global.raw);
        }
        let is_for_inlining = role == Some(Role::Borrows) || (is_own_copy && cut.vanishing.contains(&id));
        if is_for_inlining && global.kind == Kind::Function {
            global.mark_for_inlining();
        }
        match role {
            Some(Role::Defines) => {}
            Some(Role::Borrows) => {
                global.set_linkage(LLVMAvailableExternallyLinkage);
                global.leave_comdat();
            }
            None => elsewhere.push(global),
        }
    }
    // SAFETY: the module and its symbols are alive, and each call fits the symbol's kind. None is used once erased.
    unsafe {
        rt_forget_debug_variables(module.as_mut_ptr(), variables_elsewhere.as_ptr(), variables_elsewhere.len());
        for variable in variables_elsewhere {
            LLVMGlobalClearMetadata(variable);
        }
        for function in elsewhere.iter().filter(|global| global.kind == Kind::Function) {
            rt_delete_body(function.raw);
        }
        let (is_read, cause) = collect(|error| rt_read_bodies(module.as_mut_ptr(), error));
        if !is_read {
            return Err(Diagnostic::error(format!("LLVM cannot read back a part of the module: {cause}")));
        }
        for global in &mut elsewhere {
            match global.kind {
                Kind::Function => {}
                Kind::Variable => LLVMSetInitializer(global.raw, std::ptr::null_mut()),
                Kind::Alias => global.raw = rt_replace_with_declaration(global.raw),
            }
            global.set_linkage(LLVMExternalLinkage);
            global.leave_comdat();
        }
        // Debug info may name a symbol that no part shares, and forgets it once it is gone.
        for global in elsewhere {
            rt_erase_if_unused(global.raw);
        }
        if part > 0 {
            // Even an unused one may reach the linker, and the first part's assembly may define it as local.
            for global in declared {
                rt_erase_if_unused(global.raw);
            }
            LLVMSetModuleInlineAsm2(module.as_mut_ptr(), c"".as_ptr(), 0);
        }
    }
    Ok(())
}
