//! The rules of functions and their returns.

use super::globals::{comdat_use, initializer_result, linkage};
use crate::dialects::llvm::key;
use crate::ir::def::Class;
use crate::ir::{Attr, Context, Function, OpRef, Opcode, TypeData};
use crate::verify::{Check, Verdict, Verifier, ensure, ensure_plain, fail, noting, op_error, require};

pub(crate) fn function<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let Some(function) = Function::of(op).filter(|it| matches!(verifier.cx.type_data(it.ty()), TypeData::Func { .. }))
    else {
        fail!(op, "attribute 'function_type' failed to satisfy constraint: type attribute of LLVM function type");
    };
    verifier.function_signature(function)?;
    let ty = function.ty();
    ensure!(
        verifier.is(ty, Class::Llvm),
        op,
        "expected LLVM types for arguments and results, got {}",
        verifier.show(ty)
    );
    ensure!(linkage(op) != "common", op, "functions cannot have 'common' linkage");
    comdat_use(verifier, op)?;
    if let Some(features) = op.attr(key::TARGET_FEATURES) {
        target_features(verifier.cx, features).map_err(|message| op_error(op, message))?;
    }
    if op.blocks().next().is_none() {
        let is_external = matches!(linkage(op), "external" | "extern_weak");
        ensure!(is_external, op, "external functions must have 'external' or 'extern_weak' linkage");
    } else if op.has_attr(key::NO_INLINE) {
        ensure_plain!(!op.has_attr(key::ALWAYS_INLINE), op, "no_inline and always_inline attributes are incompatible");
    } else {
        ensure!(!op.has_attr(key::OPTIMIZE_NONE), op, "with optimize_none must also be no_inline");
    }
    Ok(())
}

pub(crate) fn ret<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    if let Some(parent) = verifier.parent().filter(|parent| matches!(parent.opcode(), Opcode::Global | Opcode::Alias)) {
        return initializer_result(verifier, parent, op);
    }
    let Some(function) = verifier.function().filter(|function| function.opcode() == Opcode::Func) else {
        return Ok(());
    };
    let message = match (op.operands(), Function::of(function).map_or(&[][..], Function::result_types)) {
        ([], []) => return Ok(()),
        (_, []) => "expected no operands".into(),
        ([], _) => "expected 1 operand".into(),
        (_, &[expected, ..]) if expected == op.operand_type(0) => return Ok(()),
        (_, &[expected, ..]) => {
            format!("mismatching result types: {} != {}", verifier.show(op.operand_type(0)), verifier.show(expected))
        }
    };
    Err(noting("when returning from function", function)(op_error(op, message)))
}

fn target_features(cx: &Context, attr: Attr) -> Verdict {
    for &feature in cx.entry(attr, key::FEATURES).map_or(&[][..], |features| cx.items(features)) {
        let feature = cx.as_bytes(feature).unwrap_or_default();
        require!(!feature.is_empty(), "target features can not be null or empty");
        require!(matches!(feature[0], b'+' | b'-'), "target features must start with '+' or '-'");
        require!(!feature.contains(&b','), "target features can not contain ','");
    }
    Ok(())
}
