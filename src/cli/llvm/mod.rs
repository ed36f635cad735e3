//! The steps of a job that need LLVM.

use std::borrow::Cow;

use super::format::Emit;
use super::job::{Failure, Job};
use super::output::Output;
use crate::ir::Module;
use crate::llvm::native::{self, Session};
pub(super) use crate::llvm::process;
use crate::llvm::{self, ExportOptions, read};
use crate::{Result, Source};

pub(super) fn import(_job: &mut Job<'_>, source: Source) -> Result<Module> {
    let session = Box::leak(Box::new(Session::new()));
    let module = Box::leak(Box::new(read::parse(&source, session.context())?));
    read::verify(module).map_err(|report| read::invalid_input(&source, &report))?;
    read::import_from(module, &source)
}

pub(super) fn export(job: &mut Job<'_>, module: Module, output: &mut Output) -> Result<(), Failure> {
    let session = Box::leak(Box::new(Session::new()));
    let options = ExportOptions { keep_names: job.args.keep_names, index_width: None };
    let exported = llvm::export_unverified(Cow::Owned(module), session.context(), &options)?;
    job.diagnostics.extend(exported.warnings);
    let module = Box::leak(Box::new(exported.module));
    read::verify(module).map_err(|report| read::invalid_output(&report))?;
    match job.emit {
        Emit::Ll => Ok(native::write_text(module, output)?),
        Emit::Bc => Ok(native::write_bitcode(module, output)?),
        _ => Err(crate::Diagnostic::error("native code cannot be written yet").into()),
    }
}
