//! The flags that describe the machine, under `llc`'s names.

use std::path::PathBuf;

use super::args::one_of;
use crate::llvm::{
    CodeModel, ExceptionModel, FloatAbi, FpContract, FramePointer, RelocationModel, TargetOptions, VectorLibrary,
};

const RELOCATION_MODELS: &[(&str, RelocationModel)] = &[
    ("pic", RelocationModel::Pic),
    ("static", RelocationModel::Static),
    ("dynamic-no-pic", RelocationModel::DynamicNoPic),
    ("ropi", RelocationModel::Ropi),
    ("rwpi", RelocationModel::Rwpi),
    ("ropi-rwpi", RelocationModel::RopiRwpi),
];

const CODE_MODELS: &[(&str, CodeModel)] = &[
    ("tiny", CodeModel::Tiny),
    ("small", CodeModel::Small),
    ("kernel", CodeModel::Kernel),
    ("medium", CodeModel::Medium),
    ("large", CodeModel::Large),
];

const FLOAT_ABIS: &[(&str, Option<FloatAbi>)] =
    &[("default", None), ("soft", Some(FloatAbi::Soft)), ("hard", Some(FloatAbi::Hard))];

const FRAME_POINTERS: &[(&str, FramePointer)] =
    &[("all", FramePointer::All), ("non-leaf", FramePointer::NonLeaf), ("none", FramePointer::None)];

const CONTRACTIONS: &[(&str, FpContract)] =
    &[("fast", FpContract::Fast), ("on", FpContract::On), ("off", FpContract::Off)];

const EXCEPTION_MODELS: &[(&str, Option<ExceptionModel>)] = &[
    ("default", None),
    ("dwarf", Some(ExceptionModel::Dwarf)),
    ("sjlj", Some(ExceptionModel::SjLj)),
    ("arm", Some(ExceptionModel::Arm)),
    ("wineh", Some(ExceptionModel::Windows)),
    ("wasm", Some(ExceptionModel::Wasm)),
];

const VECTOR_LIBRARIES: &[(&str, Option<VectorLibrary>)] = &[
    ("none", None),
    ("Accelerate", Some(VectorLibrary::Accelerate)),
    ("Darwin_libsystem_m", Some(VectorLibrary::DarwinLibSystem)),
    ("LIBMVEC", Some(VectorLibrary::Libmvec)),
    ("MASSV", Some(VectorLibrary::Massv)),
    ("SVML", Some(VectorLibrary::Svml)),
    ("sleefgnuabi", Some(VectorLibrary::Sleef)),
    ("ArmPL", Some(VectorLibrary::ArmPl)),
    ("AMDLIBM", Some(VectorLibrary::AmdLibm)),
];

#[derive(clap::Args)]
pub(super) struct TargetArgs {
    /// The triple to compile for [default: the module's, or the host's]
    #[arg(long, alias = "mtriple", value_name = "TRIPLE")]
    target: Option<String>,
    /// Another architecture for that triple, from --list-targets
    #[arg(long, value_name = "ARCH")]
    march: Option<String>,
    /// The processor, or `native`, for functions that name none
    #[arg(long, value_name = "CPU")]
    mcpu: Option<String>,
    /// Features to add or remove, such as +avx2,-sse4a
    #[arg(long, value_name = "FEATURES", value_delimiter = ',', allow_hyphen_values = true)]
    mattr: Vec<String>,
    /// The ABI, such as lp64d or elfv2
    #[arg(long, value_name = "ABI")]
    target_abi: Option<String>,
    /// Whether floats are passed in integer or floating-point registers
    #[arg(long, value_name = "ABI", value_parser = one_of(FLOAT_ABIS))]
    float_abi: Option<Choice<FloatAbi>>,
    /// How exceptions unwind the stack
    #[arg(long, value_name = "MODEL", value_parser = one_of(EXCEPTION_MODELS))]
    exception_model: Option<Choice<ExceptionModel>>,
    /// Which functions keep a frame pointer
    #[arg(long, value_name = "WHICH", value_parser = one_of(FRAME_POINTERS))]
    frame_pointer: Option<FramePointer>,
    /// When a product and a sum are fused [default: on]
    #[arg(long, value_name = "WHEN", value_parser = one_of(CONTRACTIONS))]
    fp_contract: Option<FpContract>,
    /// The maths library that vectorised loops may call
    #[arg(long, value_name = "LIBRARY", value_parser = one_of(VECTOR_LIBRARIES), ignore_case = true)]
    vector_library: Option<Choice<VectorLibrary>>,
    /// How code refers to addresses
    #[arg(long, value_name = "MODEL", value_parser = one_of(RELOCATION_MODELS), default_value = "pic")]
    pub relocation_model: RelocationModel,
    /// How far apart code and data may be
    #[arg(long, value_name = "MODEL", value_parser = one_of(CODE_MODELS))]
    code_model: Option<CodeModel>,
    /// Put each function in a section of its own
    #[arg(long)]
    function_sections: bool,
    /// Put each global in a section of its own
    #[arg(long)]
    data_sections: bool,
    /// Put most debug info in this file, which the object names
    #[arg(long, value_name = "FILE", conflicts_with_all = ["run", "out_dir"])]
    split_dwarf_file: Option<String>,
    /// Write that file here, and leave its name in the object as it is
    #[arg(long, value_name = "FILE", requires = "split_dwarf_file")]
    split_dwarf_output: Option<PathBuf>,
    /// Print the architectures that this LLVM compiles for
    #[arg(long, exclusive = true)]
    pub list_targets: bool,
}

/// A value, or the word that asks for the default.
type Choice<T> = Option<T>;

impl TargetArgs {
    pub(super) fn options(&self) -> TargetOptions {
        TargetOptions {
            triple: self.target.clone(),
            architecture: self.march.clone(),
            cpu: self.mcpu.clone(),
            features: self.mattr.clone(),
            abi: self.target_abi.clone(),
            float_abi: self.float_abi.flatten(),
            exception_model: self.exception_model.flatten(),
            frame_pointer: self.frame_pointer,
            fp_contract: self.fp_contract,
            vector_library: self.vector_library.flatten(),
            relocation_model: self.relocation_model,
            code_model: self.code_model,
            function_sections: self.function_sections,
            data_sections: self.data_sections,
            split_dwarf_file: self.split_dwarf_file.clone(),
        }
    }

    pub(super) fn split_dwarf_path(&self) -> Option<PathBuf> {
        self.split_dwarf_output.clone().or_else(|| self.split_dwarf_file.as_ref().map(PathBuf::from))
    }
}
