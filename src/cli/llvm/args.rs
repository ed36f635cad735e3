//! The flags for optimising, compiling, linking and running.

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::program::ProgramArgs;
use crate::cli::args::Args;
use crate::cli::format::Emit;
use crate::llvm::{CodeModel, CompileOptions, ExportOptions, Format, OptLevel, RelocationModel, TargetOptions, native};

const LEVELS: &[(&str, OptLevel)] = &[
    ("0", OptLevel::O0),
    ("1", OptLevel::O1),
    ("2", OptLevel::O2),
    ("3", OptLevel::O3),
    ("s", OptLevel::Os),
    ("z", OptLevel::Oz),
];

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

/// What `opt` calls the annotation pass. Here its flags alone ask for it, and it runs in the dialect.
const ANNOTATION_PASS: &str = "require<func-annotate>";

pub(super) fn one_of<T: Copy + Send + Sync>(table: &'static [(&'static str, T)]) -> impl TypedValueParser<Value = T> {
    let find = |word: String| table.iter().find(|row| row.0 == word).map(|row| row.1).ok_or("not a choice");
    PossibleValuesParser::new(table.iter().map(|row| row.0)).try_map(find)
}

#[derive(clap::Args)]
#[command(next_help_heading = "LLVM IR and native code")]
pub(in crate::cli) struct NativeArgs {
    /// Give LLVM's values the names that they have in the dialect text
    #[arg(long)]
    keep_names: bool,
    /// Run LLVM's pipeline and back end at this level
    #[arg(short = 'O', value_parser = one_of(LEVELS))]
    level: Option<OptLevel>,
    /// Run these LLVM passes instead, in the syntax of `opt -passes`
    #[arg(long, alias = "passes", value_name = "PIPELINE")]
    llvm_passes: Option<String>,
    /// The triple to compile for [default: the module's, or else the host's]
    #[arg(long, alias = "mtriple", value_name = "TRIPLE")]
    target: Option<String>,
    /// The processor, or `native`, for functions that name none
    #[arg(long, value_name = "CPU")]
    mcpu: Option<String>,
    /// Features to add or remove, such as +avx2,-sse4a
    #[arg(long, value_name = "FEATURES", value_delimiter = ',', allow_hyphen_values = true)]
    mattr: Vec<String>,
    /// How code refers to addresses
    #[arg(long, value_name = "MODEL", value_parser = one_of(RELOCATION_MODELS), default_value = "pic")]
    pub(super) relocation_model: RelocationModel,
    /// How far apart code and data may be
    #[arg(long, value_name = "MODEL", value_parser = one_of(CODE_MODELS))]
    code_model: Option<CodeModel>,
    /// Put each function in a section of its own
    #[arg(long)]
    function_sections: bool,
    /// Put each global in a section of its own
    #[arg(long)]
    data_sections: bool,
    /// Print the architectures that this LLVM compiles for
    #[arg(long, exclusive = true)]
    list_targets: bool,

    #[command(flatten, next_help_heading = "Programs")]
    pub(super) program: ProgramArgs,
}

impl NativeArgs {
    pub(in crate::cli) fn check(&self, args: &Args) -> Result<(), String> {
        self.program.check(args)?;
        if args.roundtrip && (self.optimizes() || self.names_target()) {
            return Err("--roundtrip checks that nothing changes, so it takes no optimisation and no target".into());
        }
        Ok(())
    }

    pub(in crate::cli) fn reference_text(&self) -> Option<String> {
        let row = |(name, description)| format!("{name:<12} {description}\n");
        let rows = || native::architectures().into_iter().map(row).collect::<String>();
        self.list_targets.then(|| format!("{}\nThe host is {}.\n", rows(), native::host_triple()))
    }

    pub(in crate::cli) fn runs(&self) -> bool {
        self.program.run
    }

    pub(super) fn optimizes(&self) -> bool {
        self.level.is_some() || self.llvm_passes.is_some()
    }

    fn names_target(&self) -> bool {
        self.target.is_some() || self.mcpu.is_some() || !self.mattr.is_empty()
    }

    pub(super) fn compile_options(&self, emit: Emit) -> CompileOptions {
        let format = match emit {
            _ if self.program.run => Format::Object,
            Emit::Mlir | Emit::Ll => Format::Text,
            Emit::Bc => Format::Bitcode,
            Emit::Asm => Format::Assembly,
            Emit::Obj | Emit::Exe | Emit::Shared => Format::Object,
        };
        let target = TargetOptions {
            triple: self.target.clone(),
            cpu: self.mcpu.clone().or_else(|| self.program.default_cpu()),
            features: self.mattr.clone(),
            relocation_model: self.relocation_model,
            code_model: self.code_model,
            function_sections: self.function_sections,
            data_sections: self.data_sections,
            ..TargetOptions::default()
        };
        let llvm_only =
            |text: &String| text.split(',').filter(|&pass| pass != ANNOTATION_PASS).collect::<Vec<_>>().join(",");
        let export = ExportOptions { keep_names: self.keep_names, ..ExportOptions::default() };
        CompileOptions {
            format,
            level: self.level,
            passes: self.llvm_passes.as_ref().map(llvm_only),
            target,
            export,
            libraries: Vec::new(),
        }
    }
}
