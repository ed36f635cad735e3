//! The choices of a compilation.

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

/// The machine to compile for. By default it is the module's, or else the host's, with a generic processor.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct TargetOptions {
    /// A triple such as `aarch64-linux-gnu`, which overrides the module's.
    pub triple: Option<String>,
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
}

impl CompileOptions {
    /// LLVM's pipeline, if one is to run.
    pub(crate) fn pipeline(&self) -> Option<String> {
        self.passes
            .clone()
            .or_else(|| self.level.map(|level| format!("default<{level:?}>")))
            .filter(|it| !it.is_empty())
    }
}
