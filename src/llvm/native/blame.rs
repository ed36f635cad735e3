//! Finds the calls that a back end has failed on. Its own message rarely says, so each kind of call is compiled alone.

use std::ffi::CString;

use inkwell::attributes::AttributeLoc;
use inkwell::module::Module;
use inkwell::values::{AsValueRef, FunctionValue, InstructionOpcode, InstructionValue};
use llvm_sys::core::*;
use llvm_sys::debuginfo::LLVMInstructionSetDebugLoc;
use llvm_sys::prelude::LLVMValueRef;
use rustc_hash::FxHashSet;

use super::adopt::{CPU, FEATURES, attribute};
use super::implied::{definitions, instructions};
use super::machine::Machine;
use super::places::{self, Places};
use super::plan::Plan;
use super::{Format, Session, triple};
use crate::Diagnostic;

/// Each costs a compilation, and a thread that sleeps for ever.
const MOST_CULPRITS: usize = 10;

/// The words that follow `llvm.` in the names of a target's intrinsics.
const FAMILIES: &str =
    "aarch64 amdgcn arm bpf dx hexagon loongarch mips nvvm ppc r600 riscv s390 spv ve wasm x86 xcore";

/// A call of an intrinsic or of inline assembly.
#[derive(Clone, Copy)]
pub(super) struct Call<'ctx> {
    pub instruction: InstructionValue<'ctx>,
    caller: FunctionValue<'ctx>,
    /// `None` for assembly.
    pub intrinsic: Option<FunctionValue<'ctx>>,
}

pub(super) fn special_calls<'ctx>(module: &Module<'ctx>) -> Vec<Call<'ctx>> {
    let mut calls = Vec::new();
    for caller in definitions(module) {
        for instruction in instructions(caller).filter(|it| it.get_opcode() == InstructionOpcode::Call) {
            // SAFETY: the instruction is a call, and its callee is taken for a function only if it is one.
            let (intrinsic, is_assembly) = unsafe {
                let callee = LLVMGetCalledValue(instruction.as_value_ref());
                (FunctionValue::new(LLVMIsAFunction(callee)), !LLVMIsAInlineAsm(callee).is_null())
            };
            if is_assembly || intrinsic.is_some_and(|function| function.get_intrinsic_id() != 0) {
                calls.push(Call { instruction, caller, intrinsic });
            }
        }
    }
    calls
}

impl<'ctx> Call<'ctx> {
    fn callee(self) -> LLVMValueRef {
        // SAFETY: the instruction is a call.
        unsafe { LLVMGetCalledValue(self.instruction.as_value_ref()) }
    }

    /// The intrinsic's name, or the text of the assembly.
    pub(super) fn text(self) -> String {
        if let Some(intrinsic) = self.intrinsic {
            return intrinsic.get_name().to_string_lossy().into_owned();
        }
        let mut len = 0;
        // SAFETY: the callee is inline assembly, whose text has the length that LLVM gives.
        unsafe {
            let text = LLVMGetInlineAsmAsmString(self.callee(), &raw mut len);
            String::from_utf8_lossy(std::slice::from_raw_parts(text.cast(), len)).into_owned()
        }
    }

    /// Each argument, and whether it must stay a constant.
    fn arguments(self) -> Vec<(LLVMValueRef, bool)> {
        let raw = self.instruction.as_value_ref();
        // SAFETY: the instruction is a call, and has that many operands.
        let argument = |position| unsafe {
            let value = LLVMGetOperand(raw, position);
            let is_number = !LLVMIsAConstantInt(value).is_null() || !LLVMIsAConstantFP(value).is_null();
            (value, is_number || LLVMTypeIsSized(LLVMTypeOf(value)) == 0)
        };
        // SAFETY: as above.
        (0..unsafe { LLVMGetNumArgOperands(raw) }).map(argument).collect()
    }

    /// A module that makes only this call. It is invalid if the call cannot do without its surroundings.
    fn alone(self, like: &Module<'ctx>) -> Module<'ctx> {
        let (context, arguments) = (like.get_context(), self.arguments());
        let (module, builder) = (context.create_module("probe"), context.create_builder());
        module.set_triple(&like.get_triple());
        // SAFETY: all belongs to one context. The copy gives up each operand that belongs to the other module, unless
        // it is a token or metadata, and then the verifier refuses it.
        unsafe {
            let variables = arguments.iter().filter(|(_, is_fixed)| !is_fixed);
            let mut params: Vec<_> = variables.map(|&(value, _)| LLVMTypeOf(value)).collect();
            params.push(LLVMPointerTypeInContext(context.raw(), 0));
            let ty =
                LLVMFunctionType(LLVMVoidTypeInContext(context.raw()), params.as_mut_ptr(), params.len() as u32, 0);
            let raw = LLVMAddFunction(module.as_mut_ptr(), c"probe".as_ptr(), ty);
            let function = FunctionValue::new(raw).expect("LLVM gives a function");
            for attribute in self.caller.attributes(AttributeLoc::Function).into_iter().filter(|it| it.is_string()) {
                function.add_attribute(AttributeLoc::Function, attribute);
            }
            builder.position_at_end(context.append_basic_block(function, ""));

            let copy = LLVMInstructionClone(self.instruction.as_value_ref());
            LLVMInsertIntoBuilder(builder.as_mut_ptr(), copy);
            LLVMInstructionSetDebugLoc(copy, std::ptr::null_mut());
            let variable_positions = (0..).zip(&arguments).filter(|(_, (_, is_fixed))| !is_fixed);
            for (param, (position, _)) in (0..).zip(variable_positions) {
                LLVMSetOperand(copy, position, LLVMGetParam(raw, param));
            }
            if let Some(intrinsic) = self.intrinsic {
                let name = CString::from(intrinsic.get_name());
                let declared = LLVMAddFunction(module.as_mut_ptr(), name.as_ptr(), LLVMGetCalledFunctionType(copy));
                LLVMSetOperand(copy, LLVMGetNumOperands(copy) as u32 - 1, declared);
            }
            if LLVMTypeIsSized(LLVMTypeOf(copy)) != 0 {
                LLVMBuildStore(builder.as_mut_ptr(), copy, LLVMGetLastParam(raw));
            }
            LLVMBuildRetVoid(builder.as_mut_ptr());
        }
        module
    }

    fn fails_alone(self, like: &Module<'ctx>, plan: &Plan, session: &Session, format: Format) -> bool {
        let (probe, machine) = (self.alone(like), Machine::new(plan.clone()));
        if probe.verify().is_err() || machine.adopt(&probe).is_err() {
            return false;
        }
        let has_stopped = machine.emit(&probe, format).is_err();
        session.take_diagnostics().is_err() || has_stopped
    }

    /// Places a message at the call's op. One that has none gets the name of its function.
    pub(super) fn locate(self, message: Diagnostic, places: &Places) -> Diagnostic {
        let message = places.locate(places::number_of(self.instruction), message);
        if message.position.as_ref().is_some_and(|position| position.line != 0) {
            return message;
        }
        message.with_note(Diagnostic::note(format!("in the function @{}", self.caller.get_name().to_string_lossy())))
    }

    fn explain(self, plan: &Plan) -> Diagnostic {
        let (name, triple) = (self.text(), &plan.triple);
        let family = name.split('.').nth(1).filter(|word| FAMILIES.split(' ').any(|known| known == *word));
        let what = if self.intrinsic.is_some() { format!("'{name}'") } else { "this inline assembly".to_owned() };
        let advice = match family {
            _ if self.intrinsic.is_none() => "check its constraints, or choose a processor with --mcpu",
            Some(family) if family != triple::family(triple) => {
                let error = Diagnostic::error(format!("{what} is for another target than '{triple}'"));
                return error.with_note(Diagnostic::note("name its target with --target"));
            }
            Some(_) => "choose a processor that has it with --mcpu, or add its feature with --mattr",
            None => "call a function of a library instead; --link-bitcode links one",
        };
        let cpu = attribute(self.caller, CPU).or_else(|| Some(plan.cpu.clone()).filter(|cpu| !cpu.is_empty()));
        let processor = cpu.map_or("the default processor".to_owned(), |cpu| format!("the processor '{cpu}'"));
        Diagnostic::error(format!("{processor} of the target '{triple}' does not support {what}"))
            .with_note(Diagnostic::note(advice))
    }
}

/// An error for the first call of each kind that cannot be compiled.
pub(super) fn culprits(
    module: &Module<'_>,
    plan: &Plan,
    session: &Session,
    format: Format,
    places: &Places,
) -> Vec<Diagnostic> {
    let mut calls = special_calls(module);
    // A call that a pass has made has no number, so one that has goes first.
    calls.sort_by_key(|call| places::number_of(call.instruction).wrapping_sub(1));
    let (mut tried, mut blamed, mut errors) = (FxHashSet::default(), FxHashSet::default(), Vec::new());
    for call in calls {
        let kind = (call.callee(), attribute(call.caller, CPU), attribute(call.caller, FEATURES));
        // Only a target's own intrinsics take their meaning from their constants.
        let is_general =
            call.intrinsic.is_some() && !FAMILIES.split(' ').any(|it| call.text().split('.').nth(1) == Some(it));
        let constants: Vec<_> = call.arguments().into_iter().filter(|argument| argument.1 && !is_general).collect();
        if blamed.contains(&kind) || !tried.insert((kind.clone(), constants)) {
            continue;
        }
        if call.fails_alone(module, plan, session, format) {
            errors.push(call.locate(call.explain(plan), places));
            blamed.insert(kind);
        }
        if errors.len() == MOST_CULPRITS {
            break;
        }
    }
    errors
}
