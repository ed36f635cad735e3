//! The choices of a compilation.

use super::PassPlugin;
use crate::Source;
use crate::llvm::ExportOptions;

/// What [`compile`](super::compile) writes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// LLVM's text.
    Text,
    /// LLVM's bitcode.
    Bitcode,
    /// The target's assembly language.
    Assembly,
    /// An object file in the target's format.
    #[default]
    Object,
}

/// How hard LLVM optimises, as with `-O`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum OptLevel {
    /// Compile as fast as possible.
    O0,
    /// Optimise where it is cheap.
    O1,
    /// Optimise for speed.
    O2,
    /// Optimise for speed, even if the code grows.
    O3,
    /// Optimise for speed, but not if the code grows.
    Os,
    /// Optimise for size.
    Oz,
}

/// How code refers to addresses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RelocationModel {
    /// Fixed addresses.
    Static,
    /// Position-independent code.
    #[default]
    Pic,
    /// Fixed code that may refer to shared libraries, on Darwin.
    DynamicNoPic,
    /// Position-independent code and constants, on ARM.
    Ropi,
    /// Position-independent writable data, on ARM.
    Rwpi,
    /// Both of those.
    RopiRwpi,
}

/// How far apart code and data may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum CodeModel {
    /// Within about a megabyte.
    Tiny,
    /// Within a few gigabytes.
    Small,
    /// At the top of the address space.
    Kernel,
    /// Code is near, and large data may be anywhere.
    Medium,
    /// Anywhere.
    Large,
}

/// Where floats are passed, on the targets that have a choice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FloatAbi {
    /// In integer registers.
    Soft = 1,
    /// In floating-point registers.
    Hard = 2,
}

/// When a product and a sum become one instruction, which rounds once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FpContract {
    /// Wherever that is faster.
    Fast = 0,
    /// Where the code allows it.
    On = 1,
    /// Only where the result stays the same.
    Off = 2,
}

/// How exceptions unwind the stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ExceptionModel {
    /// By DWARF's tables.
    Dwarf = 1,
    /// By `setjmp` and `longjmp`.
    SjLj = 2,
    /// By the tables of ARM's ABI.
    Arm = 3,
    /// By Windows' tables.
    Windows = 4,
    /// By WebAssembly's instructions.
    Wasm = 5,
}

/// Which functions keep a frame pointer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FramePointer {
    /// Only those that need one.
    None,
    /// Those that call others.
    NonLeaf,
    /// All of them.
    All,
}

impl FramePointer {
    /// The value of LLVM's attribute.
    pub(crate) const fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::NonLeaf => "non-leaf",
            Self::All => "all",
        }
    }
}

/// A library of maths functions on vectors, which vectorised loops may call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum VectorLibrary {
    /// Apple's Accelerate.
    Accelerate = 1,
    /// Darwin's `libsystem_m`.
    DarwinLibSystem = 2,
    /// The GNU C library's `libmvec`.
    Libmvec = 3,
    /// IBM's MASS.
    Massv = 4,
    /// Intel's SVML.
    Svml = 5,
    /// SLEEF.
    Sleef = 6,
    /// Arm's Performance Libraries.
    ArmPl = 7,
    /// AMD's LibM.
    AmdLibm = 8,
}

/// The machine to compile for. By default it is the module's, or else the host's, with a generic processor.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TargetOptions {
    /// A triple such as `aarch64-linux-gnu`, which overrides the module's.
    pub triple: Option<String>,
    /// An architecture as `llc -march` names it, which replaces that of the triple.
    pub architecture: Option<String>,
    /// A processor, or `native`, for the functions that name none.
    pub cpu: Option<String>,
    /// Features to add or remove, such as `+avx2` or `-sse4a`.
    pub features: Vec<String>,
    /// Position-independent by default.
    pub relocation_model: RelocationModel,
    /// By default the module's, or else the target's.
    pub code_model: Option<CodeModel>,
    /// Put each function in a section of its own.
    pub function_sections: bool,
    /// Put each global in a section of its own.
    pub data_sections: bool,
    /// An ABI such as `lp64d` or `elfv2`. By default the module's, or else the target's, as are the next two.
    pub abi: Option<String>,
    /// Where floats are passed.
    pub float_abi: Option<FloatAbi>,
    /// How exceptions unwind the stack.
    pub exception_model: Option<ExceptionModel>,
    /// Overrides what each function says of its frame pointer.
    pub frame_pointer: Option<FramePointer>,
    /// By default, floats are fused where the code allows it.
    pub fp_contract: Option<FpContract>,
    /// By default, a loop that calls a maths function stays scalar.
    pub vector_library: Option<VectorLibrary>,
    /// Leaves most debug info out of the object, which names this file for it. Its contents are
    /// [`Compiled::split_dwarf`](super::Compiled::split_dwarf).
    pub split_dwarf_file: Option<String>,
}

impl TargetOptions {
    pub(crate) fn names_triple(&self) -> bool {
        self.triple.is_some() || self.architecture.is_some()
    }
}

/// How to compile.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CompileOptions {
    /// What to write.
    pub format: Format,
    /// The level of LLVM's pipeline and back end. With none, no IR pass runs and the back end works as at `O2`.
    pub level: Option<OptLevel>,
    /// A pipeline in the syntax of `opt -passes`, which runs in place of the level's.
    pub passes: Option<String>,
    /// The machine.
    pub target: TargetOptions,
    /// How the dialect becomes LLVM IR.
    pub export: ExportOptions,
    /// Libraries of LLVM bitcode, from which the module takes the definitions that it lacks.
    pub libraries: Vec<Source>,
    /// Their passes can be named in `passes`, and join the level's pipeline where they ask to.
    pub plugins: Vec<PassPlugin>,
    /// The target that the kind of output calls for.
    pub(crate) triple_of_format: Option<&'static str>,
    /// Whether LLVM has been asked for remarks.
    pub(crate) has_remarks: bool,
}

impl CompileOptions {
    /// Whether the work depends on a target. Otherwise it is plain translation, which adds none to the module.
    pub(crate) fn needs_target(&self) -> bool {
        let TargetOptions { cpu, features, abi, frame_pointer, .. } = &self.target;
        let is_named = self.target.names_triple() || cpu.is_some() || !features.is_empty() || abi.is_some();
        let is_native = matches!(self.format, Format::Assembly | Format::Object);
        is_named || is_native || frame_pointer.is_some() || self.pipeline().is_some()
    }

    /// LLVM's pipeline, if one is to run.
    pub(crate) fn pipeline(&self) -> Option<String> {
        self.passes
            .clone()
            .or_else(|| self.level.map(|level| format!("default<{level:?}>")))
            .filter(|it| !it.is_empty())
    }
}
