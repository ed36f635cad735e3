//! An LLVM context that keeps its diagnostics. Without a handler, LLVM prints them and exits on the first error.

use std::cell::RefCell;
use std::ffi::{CStr, c_void};
use std::rc::Rc;

use inkwell::context::Context;
use llvm_sys::LLVMDiagnosticSeverity;
use llvm_sys::core::{
    LLVMContextSetDiagnosticHandler, LLVMDisposeMessage, LLVMGetDiagInfoDescription, LLVMGetDiagInfoSeverity,
};
use llvm_sys::prelude::LLVMDiagnosticInfoRef;

use crate::{Diagnostic, Error, Result, Severity};

type Entries = RefCell<Vec<Diagnostic>>;

/// What a context has reported. It is on the heap because the context points to it, and must outlive the context.
#[derive(Default)]
pub(super) struct Log(Rc<Entries>);

impl Log {
    /// The warnings since the last call, or an error if there was one.
    pub(super) fn take(&self) -> Result<Vec<Diagnostic>> {
        let entries = self.0.take();
        if entries.iter().any(|it| it.severity == Severity::Error) { Err(Error::new(entries)) } else { Ok(entries) }
    }
}

/// The context of one module. Struct names belong to the context, so modules do not share one.
pub(crate) struct Session {
    context: Context,
    log: Log,
}

extern "C" fn record(info: LLVMDiagnosticInfoRef, log: *mut c_void) {
    // SAFETY: LLVM passes a live diagnostic and the pointer that `Session::new` gave it. The description is ours to free.
    unsafe {
        let make = match LLVMGetDiagInfoSeverity(info) {
            LLVMDiagnosticSeverity::LLVMDSError => Diagnostic::error,
            LLVMDiagnosticSeverity::LLVMDSWarning => Diagnostic::warning,
            _ => return,
        };
        let description = LLVMGetDiagInfoDescription(info);
        let message = CStr::from_ptr(description).to_string_lossy().trim_end().to_owned();
        LLVMDisposeMessage(description);
        (*log.cast::<Entries>()).borrow_mut().push(make(message));
    }
}

impl Session {
    pub(crate) fn new() -> Self {
        let session = Self { context: Context::create(), log: Log::default() };
        let log = Rc::as_ptr(&session.log.0).cast_mut().cast();
        // SAFETY: the log lives as long as the context.
        unsafe { LLVMContextSetDiagnosticHandler(session.context.raw(), Some(record), log) };
        session
    }

    pub(crate) fn context(&self) -> &Context {
        &self.context
    }

    /// The warnings that LLVM has given since the last call, or an error if it gave one.
    pub(crate) fn take_diagnostics(&self) -> Result<Vec<Diagnostic>> {
        self.log.take()
    }
}
