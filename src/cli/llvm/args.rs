//! The flags for optimising, compiling, linking and running.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::program::ProgramArgs;
use super::settings::SettingArgs;
use super::target::TargetArgs;
use crate::Source;
use crate::cli::args::Args;
use crate::cli::format::Emit;
use crate::llvm::native::{self, triple};
use crate::llvm::{CompileOptions, ExportOptions, Format, OptLevel};

const LEVELS: &[(&str, OptLevel)] = &[
    ("0", OptLevel::O0),
    ("1", OptLevel::O1),
    ("2", OptLevel::O2),
    ("3", OptLevel::O3),
    ("s", OptLevel::Os),
    ("z", OptLevel::Oz),
];

/// What `opt` calls the annotation pass. Here its flags alone ask for it, and it runs in the dialect.
const ANNOTATION_PASS: &str = "require<func-annotate>";

pub(super) fn one_of<T: Copy + Send + Sync>(table: &'static [(&'static str, T)]) -> impl TypedValueParser<Value = T> {
    let find = |word: String| {
        table.iter().find(|row| row.0.eq_ignore_ascii_case(&word)).map(|row| row.1).ok_or("not a choice")
    };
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
    pub(super) llvm_passes: Option<String>,
    /// Take the definitions that the module lacks from this library of LLVM bitcode
    #[arg(long, value_name = "FILE", conflicts_with = "roundtrip")]
    link_bitcode: Vec<PathBuf>,
    #[command(flatten)]
    pub(super) settings: SettingArgs,

    #[command(flatten, next_help_heading = "The target")]
    pub(super) target: TargetArgs,
    #[command(flatten, next_help_heading = "Programs")]
    pub(super) program: ProgramArgs,
}

impl NativeArgs {
    pub(in crate::cli) fn check(&self, args: &Args) -> Result<(), String> {
        self.program.check(args)?;
        if args.roundtrip && self.options(Emit::Ll).needs_target() {
            return Err("--roundtrip checks that nothing changes, so it takes no optimisation and no target".into());
        }
        Ok(())
    }

    /// Sets LLVM up for the whole process.
    pub(in crate::cli) fn prepare(&self) -> crate::Result<()> {
        self.settings.apply()
    }

    pub(in crate::cli) fn reference_text(&self) -> Option<String> {
        let row = |(name, description)| format!("{name:<12} {description}\n");
        let rows = || native::architectures().into_iter().map(row).collect::<String>();
        self.target.list_targets.then(|| format!("{}\nThe host is {}.\n", rows(), native::host_triple()))
    }

    pub(in crate::cli) fn runs(&self) -> bool {
        self.program.run
    }

    pub(super) fn optimizes(&self) -> bool {
        self.level.is_some() || self.llvm_passes.is_some()
    }

    /// Whether even dialect text must go through LLVM.
    pub(super) fn needs_llvm(&self) -> bool {
        self.optimizes() || self.runs() || !self.link_bitcode.is_empty()
    }

    /// The options, with the libraries read.
    pub(super) fn compile_options(&self, emit: Emit) -> crate::Result<CompileOptions> {
        let libraries = self.link_bitcode.iter().map(Source::read).collect::<crate::Result<_>>()?;
        Ok(CompileOptions { libraries, ..self.options(emit) })
    }

    fn options(&self, emit: Emit) -> CompileOptions {
        let (format, triple_of_format) = match emit {
            _ if self.runs() => (Format::Object, None),
            Emit::Mlir | Emit::Mlirbc | Emit::Ll => (Format::Text, None),
            Emit::Bc => (Format::Bitcode, None),
            Emit::Asm => (Format::Assembly, None),
            Emit::Obj | Emit::Exe | Emit::Shared => (Format::Object, None),
            Emit::Ptx => (Format::Assembly, Some(triple::NVIDIA)),
            Emit::Hsaco => (Format::Object, Some(triple::AMD)),
        };
        let mut target = self.target.options();
        target.cpu = target.cpu.or_else(|| self.program.default_cpu());
        let llvm_only =
            |text: &String| text.split(',').filter(|&pass| pass != ANNOTATION_PASS).collect::<Vec<_>>().join(",");
        CompileOptions {
            format,
            level: self.level,
            passes: self.llvm_passes.as_ref().map(llvm_only),
            target,
            export: ExportOptions { keep_names: self.keep_names, ..ExportOptions::default() },
            libraries: Vec::new(),
            plugins: self.settings.plugins(),
            triple_of_format,
            has_remarks: self.settings.has_remarks(),
        }
    }
}
