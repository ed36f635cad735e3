//! The rules of functions, calls and returns.

use super::key;
use crate::Diagnostic;
use crate::ir::def::Class;
use crate::ir::{Function, OpRef, Opcode, Str, Type, TypeData};
use crate::verify::{Check, Verifier, ensure, fail, first_mismatch, noting};

/// The rules of a function whose type is a builtin function type.
pub(crate) fn builtin_signature<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    match Function::of(op).filter(|function| verifier.is(function.ty(), Class::Function)) {
        Some(function) => verifier.function_signature(function),
        None => fail!(op, "attribute 'function_type' failed to satisfy constraint: type attribute of function type"),
    }
}

pub(super) fn function<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    builtin_signature(verifier, op)?;
    let is_public = op.bytes_attr(key::SYM_VISIBILITY).is_none_or(|visibility| visibility == b"public");
    ensure!(op.blocks().next().is_some() || !is_public, op, "symbol declaration cannot have public visibility");
    Ok(())
}

pub(super) fn ret<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let function = verifier.parent().filter(|parent| parent.opcode() == Opcode::FuncFunc);
    let Some((function, results)) = function.and_then(Function::of).map(|it| (it, it.result_types())) else {
        fail!(op, "expects parent op 'func.func'");
    };
    let name = || verifier.cx.text(function.symbol_name().unwrap_or(Str::EMPTY));
    let (found, expected) = (op.operands().len(), results.len());
    ensure!(found == expected, op, "has {found} operands, but enclosing function (@{}) returns {expected}", name());
    let Some((index, found, expected)) = first_mismatch(op, op.operands(), results) else { return Ok(()) };
    let (found, expected, name) = (verifier.show(found), verifier.show(expected), name());
    let message = format!(
        "type of return operand {index} ({found}) doesn't match function result type ({expected}) in function @{name}"
    );
    Err(Diagnostic::error(message).at(op))
}

pub(super) fn call<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let name = op.symbol_attr(key::CALLEE).unwrap_or(Str::EMPTY);
    let callee = verifier.lookup(name).filter(|callee| callee.op.opcode() == Opcode::FuncFunc);
    let Some((callee, TypeData::Function { inputs, results })) =
        callee.and_then(|callee| Some((callee.op, verifier.cx.type_data(callee.function_type?))))
    else {
        fail!(op, "'{}' does not reference a valid function", verifier.cx.text(name));
    };
    matches_callee(verifier, op, inputs, results).map_err(noting("callee declared here", callee))
}

fn matches_callee<'m>(verifier: &Verifier<'m>, op: OpRef<'m>, inputs: &[Type], results: &[Type]) -> Check {
    ensure!(op.operands().len() == inputs.len(), op, "incorrect number of operands for callee");
    if let Some((index, found, expected)) = first_mismatch(op, op.operands(), inputs) {
        fail!(
            op,
            "operand type mismatch: expected operand type {}, but provided {} for operand number {index}",
            verifier.show(expected),
            verifier.show(found)
        );
    }
    ensure!(op.results().len() == results.len(), op, "incorrect number of results for callee");
    if let Some((index, found, expected)) = first_mismatch(op, op.results(), results) {
        fail!(op, "result type mismatch at index {index}: {} != {}", verifier.show(found), verifier.show(expected));
    }
    Ok(())
}

pub(super) fn indirect_call<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let TypeData::Function { inputs, results } = verifier.cx.type_data(op.operand_type(0)) else {
        fail!(op, "operand #0 must be function type, but got {}", verifier.show(op.operand_type(0)));
    };
    for (role, stated, values) in [("input", inputs, &op.operands()[1..]), ("result", results, op.results())] {
        let agree = op.types_of(values).eq(stated.iter().copied());
        ensure!(agree, op, "failed to verify that callee {role} types match {role} types");
    }
    Ok(())
}

pub(super) fn constant<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let name = op.symbol_attr(key::VALUE).unwrap_or(Str::EMPTY);
    let Some(function) = verifier.lookup(name).filter(|symbol| symbol.op.opcode() == Opcode::FuncFunc) else {
        fail!(op, "reference to undefined function '{}'", verifier.cx.text(name));
    };
    ensure!(function.function_type == Some(op.result_type()), op, "reference to function with mismatched type");
    Ok(())
}
