//! Which language an input is in, and what an output should be.

use std::path::Path;

use clap::ValueEnum;

use super::args::Args;
use crate::{Diagnostic, Result, Source};

/// What can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum Emit {
    Mlir,
    #[value(alias = "llvm-ir", alias = "llvm")]
    Ll,
    #[value(alias = "llvm-bc")]
    Bc,
    Asm,
    Obj,
    Exe,
}

/// The first extension of each kind is the one that `--out-dir` gives.
const EXTENSIONS: [(&str, Emit); 9] = [
    ("mlir", Emit::Mlir),
    ("ll", Emit::Ll),
    ("bc", Emit::Bc),
    ("s", Emit::Asm),
    ("asm", Emit::Asm),
    ("o", Emit::Obj),
    ("obj", Emit::Obj),
    ("", Emit::Exe),
    ("exe", Emit::Exe),
];

impl Emit {
    fn of_path(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        EXTENSIONS.iter().find(|(name, _)| extension.eq_ignore_ascii_case(name)).map(|&(_, emit)| emit)
    }

    /// A flag decides, or else the extension, unless `--import-llvm` or `--export-llvm` rules that out.
    pub(super) fn choose(args: &Args) -> Self {
        let named = args.output.as_deref().and_then(Self::of_path);
        args.emit.or(args.llvm_text.then_some(Self::Ll)).or(args.object.then_some(Self::Obj)).unwrap_or(match named {
            None | Some(Self::Mlir) if args.export_llvm => Self::Ll,
            Some(Self::Ll) if args.import_llvm => Self::Mlir,
            named => named.unwrap_or(Self::Mlir),
        })
    }

    pub(super) fn extension(self) -> &'static str {
        EXTENSIONS.iter().find(|&&(_, emit)| emit == self).map_or("", |&(name, _)| name)
    }

    pub(super) fn is_binary(self) -> bool {
        matches!(self, Self::Bc | Self::Obj | Self::Exe)
    }
}

/// What can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Language {
    Dialect,
    /// LLVM's text or bitcode.
    Llvm,
}

impl Language {
    /// What the first line shows, if it could start only one of the two.
    fn of_contents(source: &Source) -> Option<Self> {
        const LLVM: [&str; 9] =
            [";", "@", "$", "define ", "declare ", "target ", "source_filename", "attributes #", "module asm"];
        const DIALECT: [&str; 7] = ["//", "#", "\"", "module", "builtin.", "llvm.", "func."];
        let line = source.bytes().trim_ascii_start().split(|&byte| byte == b'\n').next()?;
        let starts = |prefix: &&str| line.starts_with(prefix.as_bytes());
        let defines = |what: &&str| memchr::memmem::find(line, what.as_bytes()).is_some();
        let is_definition =
            ["%", "!"].iter().any(starts) && ["= type ", "= !{", "= distinct !", "= !DI"].iter().any(defines);
        if source.is_bitcode() || LLVM.iter().any(starts) || is_definition {
            return Some(Self::Llvm);
        }
        DIALECT.iter().any(starts).then_some(Self::Dialect)
    }

    /// A flag decides, or else the contents, or else the extension.
    pub(super) fn choose(args: &Args, source: &Source) -> Result<Self> {
        let refuse = |message: &str, advice: &str| {
            Err(source.error([Diagnostic::error(message).with_note(Diagnostic::note(advice))]))
        };
        let named = || match Emit::of_path(source.name().as_ref()) {
            Some(Emit::Ll | Emit::Bc) => Some(Self::Llvm),
            Some(Emit::Mlir) => Some(Self::Dialect),
            _ => None,
        };
        match (source.bytes(), Self::of_contents(source)) {
            ([0xFF, 0xFE, ..] | [0xFE, 0xFF, ..], _) => refuse("the file is in UTF-16", "save it as UTF-8"),
            ([b'M', b'L', 0xEF, b'R', ..], _) => {
                refuse("the file is MLIR bytecode, not text", "`mlir-opt --mlir-print-debuginfo` turns it into text")
            }
            (_, Some(Self::Llvm)) if args.export_llvm => refuse(
                "the file is LLVM IR, but --export-llvm reads dialect text",
                "use --import-llvm to get dialect text, or neither flag to let the output's extension choose",
            ),
            (_, Some(Self::Dialect)) if args.import_llvm && named() != Some(Self::Llvm) => refuse(
                "the file is dialect text, but --import-llvm reads LLVM IR",
                "use --export-llvm to get LLVM IR, or neither flag to let the output's extension choose",
            ),
            _ if args.import_llvm => Ok(Self::Llvm),
            _ if args.export_llvm => Ok(Self::Dialect),
            (_, Some(Self::Llvm)) => Ok(Self::Llvm),
            _ => Ok(named().unwrap_or(Self::Dialect)),
        }
    }
}
