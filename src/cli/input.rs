//! The modules in a job's files.

use std::io::{self, Read};
use std::path::Path;

use super::args::Args;
use super::format::Language;
use super::{backend, split};
use crate::{Diagnostic, Result, Source};

pub(super) const STDIN: &str = "<stdin>";

/// One module, not yet parsed.
#[derive(Clone)]
pub(super) struct Input {
    pub source: Source,
    pub language: Language,
    /// Its place among the modules of a bitcode file.
    #[cfg_attr(not(feature = "llvm"), allow(dead_code))]
    pub position: usize,
}

fn read_file(path: &Path) -> Result<Source> {
    if path != "-" {
        return backend::process::map_large_file(path).map_or_else(|| Source::read(path), Ok);
    }
    let mut bytes = Vec::new();
    io::stdin().read_to_end(&mut bytes).map_err(|cause| Diagnostic::error(format!("cannot read: {cause}")))?;
    Ok(Source::new(STDIN, bytes))
}

/// The modules in a file, or in standard input for `-`.
pub(super) fn read(path: &Path, args: &Args) -> Result<Vec<Input>> {
    let source = read_file(path)?;
    let language = Language::choose(args, &source)?;
    if source.is_bitcode() {
        let module = |position| Input { source: source.clone(), language, position };
        return Ok((0..backend::module_count(&source)).map(module).collect());
    }
    if crate::bytecode::is_bytecode(source.bytes()) {
        return Ok(vec![Input { source, language, position: 0 }]);
    }
    let marker = args.testing.split_input_file.as_deref().unwrap_or(split::NEXT_MODULE);
    Ok(split::pieces(&source, marker).into_iter().map(|source| Input { source, language, position: 0 }).collect())
}
