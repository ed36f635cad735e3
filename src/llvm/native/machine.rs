//! One of LLVM's target machines.

use std::cell::OnceCell;
use std::sync::{Mutex, PoisonError};

use inkwell::module::Module;
use inkwell::targets::TargetMachine;
use llvm_sys::prelude::LLVMModuleRef;
use llvm_sys::target_machine::{LLVMCodeModel, LLVMTargetMachineRef};

use super::bytes::{File, Sink, Text, collect, file};
use super::plan::{self, Plan};
use super::{CodeModel, ExceptionModel, Format, FpContract, OptLevel, PassPlugin, RelocationModel, recover, triple};
use crate::Diagnostic;

/// Mirrors `RtMachineRequest` in `shim/native.cpp`.
#[repr(C)]
struct Request<'a> {
    triple: Text<'a>,
    cpu: Text<'a>,
    features: Text<'a>,
    abi: Text<'a>,
    split_dwarf_file: Text<'a>,
    code_model: LLVMCodeModel,
    level: u8,
    relocation_model: u8,
    float_abi: u8,
    fp_contract: u8,
    exception_model: u8,
    vector_library: u8,
    function_sections: bool,
    data_sections: bool,
}

layout!(Request<'_>, 96, {
    triple: 0, cpu: 16, features: 32, abi: 48, split_dwarf_file: 64, code_model: 80, level: 84, relocation_model: 85,
    float_abi: 86, fp_contract: 87, exception_model: 88, vector_library: 89, function_sections: 90, data_sections: 91,
});

unsafe extern "C" {
    safe fn rt_machine_create(request: &Request<'_>) -> LLVMTargetMachineRef;
    fn rt_machine_follow_module(machine: LLVMTargetMachineRef, module: LLVMModuleRef);
    fn rt_machine_emit(
        machine: LLVMTargetMachineRef,
        module: LLVMModuleRef,
        object: bool,
        out: File<'_>,
        split_dwarf: File<'_>,
    ) -> bool;
    fn rt_run_passes(
        machine: LLVMTargetMachineRef,
        module: LLVMModuleRef,
        pipeline: Text<'_>,
        plugins: *const PassPlugin,
        count: usize,
        error: Sink<'_>,
    ) -> bool;
    fn rt_swap_switch(name: Text<'_>, value: bool) -> bool;
}

fn code_model(model: Option<CodeModel>) -> LLVMCodeModel {
    match model {
        None => LLVMCodeModel::LLVMCodeModelDefault,
        Some(CodeModel::Tiny) => LLVMCodeModel::LLVMCodeModelTiny,
        Some(CodeModel::Small) => LLVMCodeModel::LLVMCodeModelSmall,
        Some(CodeModel::Kernel) => LLVMCodeModel::LLVMCodeModelKernel,
        Some(CodeModel::Medium) => LLVMCodeModel::LLVMCodeModelMedium,
        Some(CodeModel::Large) => LLVMCodeModel::LLVMCodeModelLarge,
    }
}

/// The value in `llvm::Reloc::Model`.
fn relocation_model(model: RelocationModel) -> u8 {
    match model {
        RelocationModel::Static => 0,
        RelocationModel::Pic => 1,
        RelocationModel::DynamicNoPic => 2,
        RelocationModel::Ropi => 3,
        RelocationModel::Rwpi => 4,
        RelocationModel::RopiRwpi => 5,
    }
}

/// The value in `llvm::CodeGenOptLevel`.
fn back_end_level(level: Option<OptLevel>) -> u8 {
    match level {
        Some(OptLevel::O0) => 0,
        Some(OptLevel::O1) => 1,
        None | Some(OptLevel::O2 | OptLevel::Os | OptLevel::Oz) => 2,
        Some(OptLevel::O3) => 3,
    }
}

impl Plan {
    /// Runs a step of the back end. WebAssembly's reads a process-wide switch, which must agree with each module.
    fn with_switches<T>(&self, step: impl FnOnce() -> T) -> T {
        const SWITCH: &str = "wasm-enable-eh";
        static TURN: Mutex<()> = Mutex::new(());
        if triple::family(&self.triple) != "wasm" {
            return step();
        }
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        if self.exception_model != Some(ExceptionModel::Wasm) {
            return step();
        }
        // SAFETY: the option is a `bool`, and only the back end that holds the lock reads it.
        let swap = |value| unsafe { rt_swap_switch(SWITCH.into(), value) };
        let usual = swap(true);
        let result = step();
        swap(usual);
        result
    }

    fn create(&self) -> Result<TargetMachine, Diagnostic> {
        let options = &self.options;
        let request = Request {
            triple: (&self.triple).into(),
            cpu: (&self.cpu).into(),
            features: (&self.features).into(),
            abi: (&self.abi).into(),
            split_dwarf_file: options.split_dwarf_file.as_deref().unwrap_or_default().into(),
            code_model: code_model(options.code_model),
            level: back_end_level(self.level),
            relocation_model: relocation_model(options.relocation_model),
            float_abi: self.float_abi.map_or(0, |abi| abi as u8),
            fp_contract: options.fp_contract.unwrap_or(FpContract::On) as u8,
            exception_model: self.exception_model.map_or(0, |model| model as u8),
            vector_library: options.vector_library.map_or(0, |library| library as u8),
            function_sections: options.function_sections,
            data_sections: options.data_sections,
        };
        let raw = self.with_switches(|| rt_machine_create(&request));
        if raw.is_null() {
            return Err(plan::unknown_target(&self.triple));
        }
        // SAFETY: the machine is new and not null.
        Ok(unsafe { TargetMachine::new(raw) })
    }
}

/// What the back end writes.
#[derive(Default)]
pub(super) struct Code {
    pub bytes: Vec<u8>,
    pub split_dwarf: Vec<u8>,
}

/// Why it wrote nothing.
pub(super) enum Stop {
    NoSuchOutput,
    Fatal(String),
}

/// LLVM's own machine is made when a module is adopted, since its code has a say.
pub(super) struct Machine {
    pub triple: String,
    pub asked: Plan,
    made: OnceCell<(Plan, TargetMachine)>,
}

impl Machine {
    pub(super) fn new(plan: Plan) -> Self {
        Self { triple: plan.triple.clone(), asked: plan, made: OnceCell::new() }
    }

    fn made(&self) -> &(Plan, TargetMachine) {
        self.made.get().expect("a module has been adopted")
    }

    /// With what the module implies. A machine for this plan, on any thread, compiles as this one does.
    pub(super) fn plan(&self) -> &Plan {
        &self.made().0
    }

    pub(super) fn raw(&self) -> LLVMTargetMachineRef {
        self.made().1.as_mut_ptr()
    }

    /// Sets the machine up for a module, which gets its triple and layout.
    pub(super) fn adopt(&self, module: &Module<'_>) -> Result<(), Diagnostic> {
        if self.made.get().is_none() {
            let plan = self.asked.following(module)?;
            let llvm = plan.create()?;
            self.made.get_or_init(|| (plan, llvm));
        }
        let llvm = &self.made().1;
        module.set_triple(&llvm.get_triple());
        module.set_data_layout(&llvm.get_target_data().get_data_layout());
        Ok(())
    }

    /// Takes over the code model that the front end recorded in the module, unless the user has chosen one.
    pub(super) fn follow_code_model(&self, module: &Module<'_>) {
        if self.asked.options.code_model.is_none() {
            // SAFETY: the machine and the module are alive.
            unsafe { rt_machine_follow_module(self.raw(), module.as_mut_ptr()) };
        }
    }

    pub(super) fn run_passes(
        &self,
        module: &Module<'_>,
        pipeline: &str,
        plugins: &[PassPlugin],
    ) -> Result<(), Diagnostic> {
        // SAFETY: the machine and the module are alive, and the pointer is to that many plugins.
        let (is_done, cause) = collect(|error| unsafe {
            rt_run_passes(self.raw(), module.as_mut_ptr(), pipeline.into(), plugins.as_ptr(), plugins.len(), error)
        });
        if is_done { Ok(()) } else { Err(Diagnostic::error(format!("bad pipeline of LLVM passes: {cause}"))) }
    }

    /// Makes assembly or an object, which changes the module. Other errors go to the module's context.
    pub(super) fn emit(&self, module: &Module<'_>, format: Format) -> Result<Code, Stop> {
        let (mut code, is_object) = (Code::default(), format == Format::Object);
        let (out, split_dwarf) = (file(&mut code.bytes), file(&mut code.split_dwarf));
        // SAFETY: the machine and the module are alive.
        let emit = || unsafe { rt_machine_emit(self.raw(), module.as_mut_ptr(), is_object, out, split_dwarf) };
        // SAFETY: LLVM's objects belong to no thread.
        match self.plan().with_switches(|| unsafe { recover::guarded(emit) }) {
            Ok(true) => Ok(code),
            Ok(false) => Err(Stop::NoSuchOutput),
            Err(reason) => Err(Stop::Fatal(reason)),
        }
    }
}
