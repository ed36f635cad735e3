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

use super::bytes::{Sink, collect};
use super::places::{self, NUMBERED_LINES, Places};
use crate::{Diagnostic, Error, Position, Result, Severity};

unsafe extern "C" {
    fn rt_remark(
        info: LLVMDiagnosticInfoRef,
        pass: Sink<'_>,
        text: Sink<'_>,
        file: Sink<'_>,
        line: &mut u32,
        column: &mut u32,
    ) -> bool;
    fn rt_diagnostic_cookie(info: LLVMDiagnosticInfoRef) -> u64;
}

/// What a context has reported, each with the number of the instruction that it is about, or 0.
type Log = RefCell<Vec<(Diagnostic, usize)>>;

/// The context of one module. Struct names belong to the context, so modules do not share one.
pub(crate) struct Session {
    context: Context,
    /// It is on the heap because the context points to it, and must outlive the context.
    log: Rc<Log>,
}

/// A remark, if it is one that was asked for.
///
/// # Safety
///
/// The diagnostic must be live.
unsafe fn remark(info: LLVMDiagnosticInfoRef) -> Option<(Diagnostic, usize)> {
    let (mut line, mut column) = (0, 0);
    // SAFETY: the caller vouches for the diagnostic.
    let read = |pass: Sink<'_>, text: Sink<'_>, file: Sink<'_>| unsafe {
        rt_remark(info, pass, text, file, &mut line, &mut column)
    };
    let (((is_wanted, file), text), pass) = collect(|pass| collect(|text| collect(|file| { read }(pass, text, file))));
    // The inliner also states the place as a distance in lines from the start of the function.
    let text = text.split_once(" at callsite ").filter(|_| file == NUMBERED_LINES).map_or(&*text, |(text, _)| text);
    let remark = is_wanted.then(|| places::remark(format!("{text} [{pass}]")))?;
    Some(match file.as_str() {
        NUMBERED_LINES => (remark, line as usize),
        "" => (remark, 0),
        _ => (remark.at_position(Position::new(file, line, column)), 0),
    })
}

extern "C" fn record(info: LLVMDiagnosticInfoRef, log: *mut c_void) {
    // SAFETY: LLVM passes a live diagnostic and the pointer that `Session::new` gave it. The description is ours to free.
    unsafe {
        let log = &*log.cast::<Log>();
        let make = match LLVMGetDiagInfoSeverity(info) {
            LLVMDiagnosticSeverity::LLVMDSError => Diagnostic::error,
            LLVMDiagnosticSeverity::LLVMDSWarning => Diagnostic::warning,
            LLVMDiagnosticSeverity::LLVMDSRemark => return log.borrow_mut().extend(remark(info)),
            LLVMDiagnosticSeverity::LLVMDSNote => return,
        };
        let description = LLVMGetDiagInfoDescription(info);
        let message = CStr::from_ptr(description).to_string_lossy().into_owned();
        LLVMDisposeMessage(description);
        // LLVM takes the number for a line.
        let number = rt_diagnostic_cookie(info) as usize;
        let message = message.trim_end().trim_end_matches(&format!(" at line {number}"));
        log.borrow_mut().push((make(message.to_owned()), number));
    }
}

impl Session {
    pub(crate) fn new() -> Self {
        let session = Self { context: Context::create(), log: Rc::default() };
        let log = Rc::as_ptr(&session.log).cast_mut().cast();
        // SAFETY: the log lives as long as the context.
        unsafe { LLVMContextSetDiagnosticHandler(session.context.raw(), Some(record), log) };
        session
    }

    pub(crate) fn context(&self) -> &Context {
        &self.context
    }

    /// The warnings that LLVM has given since the last call, or an error if it gave one.
    pub(crate) fn take_diagnostics(&self) -> Result<Vec<Diagnostic>> {
        let entries: Vec<_> = self.log.take().into_iter().map(|(message, _)| message).collect();
        if entries.iter().any(|it| it.severity == Severity::Error) { Err(Error::new(entries)) } else { Ok(entries) }
    }

    /// All that LLVM has said since the last call, at the ops that it is about.
    pub(super) fn take_located(&self, places: &Places) -> Vec<Diagnostic> {
        self.log.take().into_iter().map(|(message, number)| places.locate(number, message)).collect()
    }
}
