//! Which language an input is in, and what an output should be.

use std::path::Path;

use clap::ValueEnum;

use super::args::Args;
use crate::bytecode::is_bytecode;
use crate::{Diagnostic, Result, Source};

/// What can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub(super) enum Emit {
    Mlir,
    Mlirbc,
    #[value(alias = "llvm-ir", alias = "llvm")]
    Ll,
    #[value(alias = "llvm-bc")]
    Bc,
    Asm,
    Obj,
    Exe,
    Shared,
    Ptx,
    Hsaco,
}

/// The first extension of each kind is the one that `--out-dir` gives.
const EXTENSIONS: &[(&str, Emit)] = &[
    ("mlir", Emit::Mlir),
    ("mlirbc", Emit::Mlirbc),
    ("ll", Emit::Ll),
    ("bc", Emit::Bc),
    ("s", Emit::Asm),
    ("asm", Emit::Asm),
    ("o", Emit::Obj),
    ("obj", Emit::Obj),
    ("", Emit::Exe),
    ("exe", Emit::Exe),
    ("so", Emit::Shared),
    ("dylib", Emit::Shared),
    ("dll", Emit::Shared),
    ("ptx", Emit::Ptx),
    ("hsaco", Emit::Hsaco),
];

/// Extensions that promise what we do not write, each with the way to get it.
const FOREIGN_EXTENSIONS: &[(&str, &str)] = &[
    ("a lib", "an archive; `ar` makes that of objects"),
    ("cubin fatbin", "code for an NVIDIA GPU; `ptxas` makes that of PTX"),
    ("wasm wat", "WebAssembly; ask for it with --emit=obj, --emit=exe or --emit=asm"),
    ("spv", "SPIR-V; ask for it with --emit=obj"),
    ("elf", "native code; ask for it with --emit=obj or --emit=exe"),
];

/// The extension that tells a file's kind, in lower case: `so` for `libm.so.6`.
pub(super) fn extension(path: &Path) -> Option<String> {
    let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
    let is_versioned = name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.').ends_with(".so");
    if is_versioned { Some("so".into()) } else { Some(path.extension()?.to_string_lossy().to_ascii_lowercase()) }
}

impl Emit {
    fn of_path(path: &Path) -> Option<Self> {
        if path.file_name()? == "a.out" {
            return Some(Self::Exe);
        }
        let extension = extension(path)?;
        EXTENSIONS.iter().find(|row| row.0 == extension).map(|row| row.1)
    }

    fn of_flags(args: &Args) -> Option<Self> {
        let short = [(args.llvm_text, Self::Ll), (args.object, Self::Obj), (args.emit_bytecode, Self::Mlirbc)];
        args.emit.or(short.iter().find(|flag| flag.0).map(|flag| flag.1))
    }

    /// Refuses an output whose name promises a format that it would not get.
    pub(super) fn check_name(args: &Args) -> Result<(), String> {
        let is_chosen = Self::of_flags(args).is_some();
        let Some(extension) = args.output.as_deref().and_then(extension).filter(|_| !is_chosen) else { return Ok(()) };
        match FOREIGN_EXTENSIONS.iter().find(|row| row.0.split(' ').any(|known| known == extension)) {
            Some((_, meaning)) => Err(format!("an output that ends in '.{extension}' stands for {meaning}")),
            None => Ok(()),
        }
    }

    /// A flag decides, or else the extension, unless `--import-llvm` or `--export-llvm` rules that out.
    pub(super) fn choose(args: &Args) -> Self {
        let named = args.output.as_deref().and_then(Self::of_path);
        Self::of_flags(args).unwrap_or(match named {
            None | Some(Self::Mlir | Self::Mlirbc) if args.export_llvm => Self::Ll,
            Some(Self::Ll) if args.import_llvm => Self::Mlir,
            named => named.unwrap_or(Self::Mlir),
        })
    }

    pub(super) fn extension(self) -> &'static str {
        EXTENSIONS.iter().find(|&&(_, emit)| emit == self).map_or("", |&(name, _)| name)
    }

    /// Whether it is one of MLIR's formats.
    pub(super) fn is_dialect(self) -> bool {
        matches!(self, Self::Mlir | Self::Mlirbc)
    }

    pub(super) fn is_binary(self) -> bool {
        matches!(self, Self::Mlirbc | Self::Bc | Self::Obj | Self::Exe | Self::Shared | Self::Hsaco)
    }

    /// Whether one file of this kind can hold several modules, one after another.
    pub(super) fn has_pieces(self) -> bool {
        matches!(self, Self::Mlir | Self::Ll | Self::Bc)
    }
}

/// What can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Language {
    /// MLIR's text or bytecode.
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
            Some(Emit::Mlir | Emit::Mlirbc) => Some(Self::Dialect),
            _ => None,
        };
        match (source.bytes(), Self::of_contents(source)) {
            ([0xFF, 0xFE, ..] | [0xFE, 0xFF, ..], _) => refuse("the file is in UTF-16", "save it as UTF-8"),
            (bytes, _) if is_bytecode(bytes) && args.import_llvm => refuse(
                "the file is MLIR bytecode, but --import-llvm reads LLVM IR",
                "use --export-llvm to get LLVM IR, or neither flag to let the output's extension choose",
            ),
            (bytes, _) if is_bytecode(bytes) => Ok(Self::Dialect),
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
