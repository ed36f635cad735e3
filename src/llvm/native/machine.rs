//! One of LLVM's target machines.

use std::sync::Once;

use inkwell::module::Module;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{InitializationConfig, Target, TargetMachine};
use llvm_sys::prelude::LLVMModuleRef;
use llvm_sys::target_machine::{LLVMCodeModel, LLVMTargetMachineRef};

use super::bytes::{Sink, Text, collect, stream};
use super::{CodeModel, Format, OptLevel, RelocationModel, TargetOptions};
use crate::Diagnostic;

/// Mirrors `RtMachineRequest` in `shim/native.cpp`.
#[repr(C)]
struct Request<'a> {
    triple: Text<'a>,
    cpu: Text<'a>,
    features: Text<'a>,
    level: u8,
    relocation_model: u8,
    code_model: LLVMCodeModel,
    function_sections: bool,
    data_sections: bool,
}

unsafe extern "C" {
    safe fn rt_same_architecture(first: Text<'_>, second: Text<'_>) -> bool;
    safe fn rt_same_system(first: Text<'_>, second: Text<'_>) -> bool;
    safe fn rt_normalize_triple(triple: Text<'_>, out: Sink<'_>);
    safe fn rt_target_names(triple: Text<'_>, cpus: Sink<'_>, features: Sink<'_>) -> bool;
    safe fn rt_machine_create(request: &Request<'_>) -> LLVMTargetMachineRef;
    fn rt_machine_index_width(machine: LLVMTargetMachineRef) -> u32;
    fn rt_machine_follow_module(machine: LLVMTargetMachineRef, module: LLVMModuleRef);
    fn rt_machine_adopt(
        machine: LLVMTargetMachineRef,
        module: LLVMModuleRef,
        cpu: Text<'_>,
        features: Text<'_>,
        foreign: bool,
    );
    fn rt_machine_emit(machine: LLVMTargetMachineRef, module: LLVMModuleRef, object: bool, out: Sink<'_>) -> bool;
}

/// Registering the targets takes milliseconds, which translation alone need not spend.
fn register_targets() {
    static DONE: Once = Once::new();
    DONE.call_once(|| Target::initialize_all(&InitializationConfig { disassembler: false, ..Default::default() }));
}

/// The name and description of each architecture that this LLVM compiles for.
pub(crate) fn architectures() -> Vec<(String, String)> {
    register_targets();
    let describe = |it: Target| (it.get_name().to_string_lossy().into(), it.get_description().to_string_lossy().into());
    let mut all: Vec<_> = std::iter::successors(Target::get_first(), Target::get_next).map(describe).collect();
    all.sort();
    all
}

pub(crate) fn host_triple() -> String {
    normalize(&TargetMachine::get_default_triple().as_str().to_string_lossy())
}

/// Fills in the parts that a triple leaves out.
pub(super) fn normalize(triple: &str) -> String {
    collect(|out| rt_normalize_triple(triple.into(), out)).1
}

pub(super) fn same_architecture(first: &str, second: &str) -> bool {
    rt_same_architecture(first.into(), second.into())
}

/// Whether two triples differ at most in the vendor, the environment and the system's version.
pub(super) fn same_platform(first: &str, second: &str) -> bool {
    same_architecture(first, second) && rt_same_system(first.into(), second.into())
}

/// LLVM would only warn of a name that it does not know, and compile for something else.
fn require_known(what: &str, name: &str, known: &str, triple: &str) -> Result<(), Diagnostic> {
    if known.lines().any(|line| line == name) {
        return Ok(());
    }
    let hint = match known.lines().min_by_key(|line| strsim::damerau_levenshtein(line, name)) {
        Some(near) if strsim::damerau_levenshtein(near, name) <= 2 => format!("did you mean '{near}'?"),
        _ => format!("the choices are {}", known.replace('\n', ", ")),
    };
    Err(Diagnostic::error(format!("unknown {what} '{name}' for the target '{triple}'"))
        .with_note(Diagnostic::note(hint)))
}

fn unknown_target(triple: &str) -> Diagnostic {
    let names: Vec<_> = architectures().into_iter().map(|(name, _)| name).collect();
    let hint = Diagnostic::note(format!("this LLVM compiles for {}", names.join(", ")));
    Diagnostic::error(format!("unknown target '{triple}'")).with_note(hint)
}

/// The processor and the features, as LLVM wants them.
fn processor(triple: &str, options: &TargetOptions) -> Result<(String, String), Diagnostic> {
    let ((is_known, known_features), known_cpus) =
        collect(|cpus| collect(|features| rt_target_names(triple.into(), cpus, features)));
    if !is_known {
        return Err(unknown_target(triple));
    }
    let mut features = Vec::new();
    let cpu = match options.cpu.as_deref() {
        None => String::new(),
        Some("native") if !same_architecture(triple, &host_triple()) => {
            return Err(Diagnostic::error(format!(
                "the CPU 'native' is this machine's, not one for the target '{triple}'"
            )));
        }
        Some("native") => {
            features
                .extend(TargetMachine::get_host_cpu_features().to_string().split_terminator(',').map(str::to_owned));
            TargetMachine::get_host_cpu_name().to_string()
        }
        Some(cpu) => require_known("CPU", cpu, &known_cpus, triple).map(|()| cpu.to_owned())?,
    };
    for feature in options.features.iter().map(|feature| feature.trim().to_lowercase()).filter(|it| !it.is_empty()) {
        let name = feature.strip_prefix(['+', '-']);
        require_known("feature", name.unwrap_or(&feature), &known_features, triple)?;
        features.push(if name.is_some() { feature } else { format!("+{feature}") });
    }
    Ok((cpu, features.join(",")))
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

pub(super) struct Machine {
    llvm: TargetMachine,
    pub triple: String,
    cpu: String,
    features: String,
    has_own_code_model: bool,
}

impl Machine {
    pub(super) fn new(triple: String, options: &TargetOptions, level: Option<OptLevel>) -> Result<Self, Diagnostic> {
        register_targets();
        let (cpu, features) = processor(&triple, options)?;
        let raw = rt_machine_create(&Request {
            triple: (&triple).into(),
            cpu: (&cpu).into(),
            features: (&features).into(),
            level: back_end_level(level),
            relocation_model: relocation_model(options.relocation_model),
            code_model: code_model(options.code_model),
            function_sections: options.function_sections,
            data_sections: options.data_sections,
        });
        if raw.is_null() {
            return Err(unknown_target(&triple));
        }
        // SAFETY: the machine is new and not null.
        let llvm = unsafe { TargetMachine::new(raw) };
        Ok(Self { llvm, triple, cpu, features, has_own_code_model: options.code_model.is_some() })
    }

    pub(super) fn raw(&self) -> LLVMTargetMachineRef {
        self.llvm.as_mut_ptr()
    }

    pub(super) fn data_layout(&self) -> String {
        self.llvm.get_target_data().get_data_layout().as_str().to_string_lossy().into_owned()
    }

    pub(super) fn index_width(&self) -> u32 {
        // SAFETY: the machine is alive.
        unsafe { rt_machine_index_width(self.raw()) }
    }

    /// Makes a module this machine's. `made_for` is the triple that it had at first.
    pub(super) fn adopt(&self, module: &Module<'_>, made_for: Option<&str>) {
        let foreign = made_for.is_some_and(|triple| !same_architecture(triple, &self.triple));
        // SAFETY: the machine and the module are alive.
        unsafe {
            rt_machine_adopt(self.raw(), module.as_mut_ptr(), (&self.cpu).into(), (&self.features).into(), foreign);
            if !self.has_own_code_model && !foreign {
                rt_machine_follow_module(self.raw(), module.as_mut_ptr());
            }
        }
    }

    pub(super) fn run_passes(&self, module: &Module<'_>, pipeline: &str) -> Result<(), Diagnostic> {
        let outcome = module.run_passes(pipeline, &self.llvm, PassBuilderOptions::create());
        outcome.map_err(|cause| Diagnostic::error(format!("bad pipeline of LLVM passes: {}", cause.to_string_lossy())))
    }

    /// Makes assembly or an object, which changes the module. Errors in the code go to the module's context.
    pub(super) fn emit(&self, module: &Module<'_>, format: Format) -> Result<Vec<u8>, Diagnostic> {
        let (mut code, is_object) = (Vec::new(), format == Format::Object);
        // SAFETY: the machine and the module are alive.
        if stream(&mut code, |sink| unsafe { rt_machine_emit(self.raw(), module.as_mut_ptr(), is_object, sink) }).0 {
            return Ok(code);
        }
        let what = if is_object { "object files" } else { "assembly" };
        Err(Diagnostic::error(format!("LLVM cannot write {what} for the target '{}'", self.triple)))
    }
}
