//! Finds the op that one of LLVM's messages is about, by the numbers that export has put on instructions.

use std::sync::{Mutex, MutexGuard, PoisonError};

use inkwell::debug_info::{AsDIScope, DIFlags, DIFlagsConstants, DWARFEmissionKind, DWARFSourceLanguage};
use inkwell::module::Module;
use inkwell::values::{AsValueRef, InstructionValue};
use llvm_sys::core::{
    LLVMConstIntGetZExtValue, LLVMGetMDNodeOperands, LLVMGetMetadata, LLVMGetTypeContext, LLVMTypeOf,
};
use llvm_sys::core::{LLVMGetMDNodeNumOperands, LLVMIsAConstantInt, LLVMSetMetadata};
use llvm_sys::debuginfo::LLVMInstructionSetDebugLoc;

use super::implied::{definitions, instructions};
use crate::llvm::sys::mark_kind;
use crate::{Diagnostic, Severity, Source};

/// The file of the debug info whose lines are our numbers.
pub(super) const NUMBERED_LINES: &str = "<rtranslate>";

#[derive(Default)]
struct Table {
    /// For each number from 1, an empty message at its op.
    places: Vec<Diagnostic>,
    /// Each module's text, with the count of the numbers before its own.
    sources: Vec<(usize, Option<Source>)>,
}

#[derive(Default)]
pub(super) struct Places(Mutex<Table>);

impl Places {
    fn table(&self) -> MutexGuard<'_, Table> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn len(&self) -> usize {
        self.table().places.len()
    }

    pub(super) fn add(&self, places: Vec<Diagnostic>, source: Option<Source>) {
        let mut table = self.table();
        let taken = table.places.len();
        table.sources.push((taken, source));
        table.places.extend(places);
    }

    /// Puts a message at the op with a number. It stays as it is for 0.
    pub(super) fn locate(&self, number: usize, mut message: Diagnostic) -> Diagnostic {
        message.message = self.with_real_lines(&message.message);
        self.place(number, message)
    }

    /// LLVM's own words may quote other locations.
    fn with_real_lines(&self, text: &str) -> String {
        let mut parts = text.split(NUMBERED_LINES);
        let mut mended = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let rest = part.trim_start_matches(|letter: char| letter == ':' || letter.is_ascii_digit());
            let number = part.split(':').nth(1).and_then(|digits| digits.parse().ok()).unwrap_or(0);
            let position = self.place(number, remark(String::new())).position;
            mended += &position.map_or("an unknown place".to_owned(), |position| position.to_string());
            mended += rest;
        }
        mended
    }

    fn place(&self, number: usize, mut message: Diagnostic) -> Diagnostic {
        let table = self.table();
        let Some(place) = number.checked_sub(1).and_then(|index| table.places.get(index)) else { return message };
        message.position.clone_from(&place.position);
        // A remark is for whoever wrote the source, and an error for whoever wrote the op.
        message.offset = place.offset.filter(|_| message.severity != Severity::Remark || place.position.is_none());
        match table.sources.iter().rfind(|(taken, _)| *taken < number) {
            Some((_, Some(source))) => source.locate(message),
            _ => message,
        }
    }
}

pub(super) fn remark(message: String) -> Diagnostic {
    Diagnostic { severity: Severity::Remark, ..Diagnostic::note(message) }
}

/// An instruction's number, or 0.
pub(super) fn number_of(instruction: InstructionValue<'_>) -> usize {
    let (raw, mut operand) = (instruction.as_value_ref(), std::ptr::null_mut());
    // SAFETY: the instruction is live, each result is checked, and there is room for the one operand.
    unsafe {
        let node = LLVMGetMetadata(raw, mark_kind(LLVMGetTypeContext(LLVMTypeOf(raw))));
        if node.is_null() || LLVMGetMDNodeNumOperands(node) != 1 {
            return 0;
        }
        LLVMGetMDNodeOperands(node, &raw mut operand);
        if LLVMIsAConstantInt(operand).is_null() { 0 } else { LLVMConstIntGetZExtValue(operand) as usize }
    }
}

pub(super) fn has_debug_info(module: &Module<'_>) -> bool {
    module.get_global_metadata_size("llvm.dbg.cu") > 0
}

/// A remark has no place but a debug location. This gives a module debug info whose lines are the numbers, of the
/// kind that no object gets.
pub(super) fn turn_numbers_into_lines(module: &Module<'_>) {
    let (language, kind) = (DWARFSourceLanguage::C, DWARFEmissionKind::None);
    let (builder, unit) = module.create_debug_info_builder(
        true,
        language,
        NUMBERED_LINES,
        "",
        "",
        true,
        "",
        0,
        "",
        kind,
        0,
        false,
        false,
        "",
        "",
    );
    let (file, context) = (unit.get_file(), module.get_context());
    let ty = builder.create_subroutine_type(file, None, &[], DIFlags::ZERO);
    for function in definitions(module) {
        let first = instructions(function).map(number_of).find(|&number| number != 0).unwrap_or(0) as u32;
        let name = function.get_name().to_string_lossy();
        let scope = file.as_debug_info_scope();
        let scope =
            builder.create_function(scope, &name, None, file, first, ty, false, true, first, DIFlags::ZERO, true);
        function.set_subprogram(scope);
        for instruction in instructions(function) {
            let line = number_of(instruction) as u32;
            let location = builder.create_debug_location(context, line, 0, scope.as_debug_info_scope(), None);
            // SAFETY: both are live and of one context.
            unsafe { LLVMInstructionSetDebugLoc(instruction.as_value_ref(), location.as_mut_ptr()) };
        }
    }
    builder.finalize();
}

/// Takes the numbers off again, for output that would show them.
pub(super) fn remove_numbers(module: &Module<'_>) {
    // SAFETY: the module's context is alive.
    let kind = unsafe { mark_kind(module.get_context().raw()) };
    for instruction in definitions(module).flat_map(instructions) {
        // SAFETY: the instruction is live, and null removes the attachment.
        unsafe { LLVMSetMetadata(instruction.as_value_ref(), kind, std::ptr::null_mut()) };
    }
}
