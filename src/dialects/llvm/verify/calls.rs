//! The rules of calls.

use super::control::unwinds_to_landing_pad;
use crate::Diagnostic;
use crate::dialects::llvm::{enums, key};
use crate::ir::def::Class;
use crate::ir::{Loc, OpRef, Opcode, Str, Type, TypeData, Value};
use crate::verify::{Check, Verifier, branch_weights, ensure, ensure_plain, fail, first_mismatch, noting, op_error};

const DECLARED_HERE: &str = "callee declared here";

/// An op's operands without those of its bundles.
pub(crate) fn without_bundles(op: OpRef<'_>) -> Result<&[Value], Diagnostic> {
    let (sizes, tags) = (op.numbers_attr(key::OP_BUNDLE_SIZES), op.items_attr(key::OP_BUNDLE_TAGS));
    let are_strings = tags.iter().all(|&tag| op.context().as_str(tag).is_some());
    ensure_plain!(are_strings, op, "operand bundle tag must be a StringAttr");
    ensure_plain!(
        sizes.len() == tags.len(),
        op,
        "expected {} operand bundle tags, but actually got {}",
        sizes.len(),
        tags.len()
    );
    let own = sizes.iter().try_fold(op.operands().len(), |left, &size| left.checked_sub(size.try_into().ok()?));
    let Some(own) = own else { fail!(op, "'op_bundle_sizes' counts more operands than there are") };
    Ok(&op.operands()[..own])
}

pub(crate) fn inline_asm(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    let kind = enums::TAIL_CALL.keyword(enums::TAIL_CALL.of(op, key::ASM_TAIL_CALL_KIND));
    ensure!(kind != Some("musttail"), op, "tail call kind 'musttail' is not supported by this operation");
    Ok(())
}

pub(crate) fn call<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let operands = without_bundles(op)?;
    let callee = op.symbol_attr(key::CALLEE);
    let arguments = if callee.is_some() { operands } else { without_callee(verifier, op, operands)? };
    let stated = op.type_attr(key::VAR_CALLEE_TYPE);
    if let Some(stated) = stated {
        variadic_type(verifier, op, stated, arguments)?;
    }
    if let Some(callee) = callee {
        direct_call(verifier, op, callee, stated, arguments)?;
    }
    verifier.call_parameters(op, arguments)
}

pub(crate) fn invoke<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    if op.opcode() == Opcode::CallBr {
        verifier.properties(op, Opcode::Invoke.def().properties).map_err(|message| op_error(op, message))?;
    }
    branch_weights(op)?;
    if op.opcode() != Opcode::Invoke && op.has_attr(key::ASM_STRING) {
        verifier.properties(op, Opcode::InlineAsm.def().properties).map_err(|message| op_error(op, message))?;
        return verifier.call_parameters(op, without_bundles(op)?);
    }
    call(verifier, op)?;
    if op.opcode() == Opcode::Invoke { unwinds_to_landing_pad(op) } else { Ok(()) }
}

pub(crate) fn call_intrinsic<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let is_named_well = op.bytes_attr(key::INTRIN).is_some_and(|name| name.starts_with(b"llvm."));
    ensure!(is_named_well, op, "intrinsic name must start with 'llvm.'");
    verifier.call_parameters(op, without_bundles(op)?)
}

fn without_callee<'m>(
    verifier: &Verifier<'m>,
    op: OpRef<'m>,
    operands: &'m [Value],
) -> Result<&'m [Value], Diagnostic> {
    let Some((&callee, arguments)) = operands.split_first() else {
        fail!(op, "must have either a `callee` attribute or at least an operand");
    };
    let ty = op.body().value_type(callee);
    ensure!(verifier.is(ty, Class::Ptr), op, "indirect call expects a pointer as callee: {}", verifier.show(ty));
    Ok(arguments)
}

fn variadic_type<'m>(verifier: &Verifier<'m>, op: OpRef<'m>, stated: Type, arguments: &[Value]) -> Check {
    let TypeData::Func { result, ref params, variadic: true } = *verifier.cx.type_data(stated) else {
        fail!(op, "expected var_callee_type to be a variadic function type");
    };
    let count = arguments.len();
    ensure!(params.len() <= count, op, "expected var_callee_type to have at most {count} parameters");
    if let Some((_, found, expected)) = first_mismatch(op, arguments, params) {
        fail!(op, "var_callee_type parameter type mismatch: {} != {}", verifier.show(expected), verifier.show(found));
    }
    ensure!(result == Type::VOID || op.result().is_some(), op, "expected var_callee_type to return void");
    ensure!(
        result == op.result_type(),
        op,
        "var_callee_type return type mismatch: {} != {}",
        verifier.show(result),
        verifier.show(op.result_type())
    );
    Ok(())
}

fn direct_call<'m>(
    verifier: &Verifier<'m>,
    op: OpRef<'m>,
    name: Str,
    stated: Option<Type>,
    arguments: &[Value],
) -> Check {
    let Some(callee) = verifier.lookup(name) else {
        fail!(op, "'{}' does not reference a symbol in the current scope", verifier.cx.text(name));
    };
    let ty = match callee.op.opcode() {
        Opcode::Func => callee.function_type,
        Opcode::IFunc => callee.op.type_attr(key::I_FUNC_TYPE),
        _ => None,
    };
    let Some(ty) = ty else {
        fail!(op, "'{}' does not reference a valid LLVM function or IFunc", verifier.cx.text(name));
    };
    let TypeData::Func { result, ref params, variadic } = *verifier.cx.type_data(ty) else {
        fail!(op, "callee does not have a functional type: {}", verifier.show(ty));
    };
    if op.opcode() == Opcode::Call {
        ensure!(stated.is_some() || !variadic, op, "missing var_callee_type attribute for vararg call");
        inlinable_call(verifier, op, callee.op)?;
    }
    let fixed = if variadic { &arguments[..params.len().min(arguments.len())] } else { arguments };
    matches_callee(verifier, op, fixed, params, result).map_err(noting(DECLARED_HERE, callee.op))
}

fn matches_callee<'m>(
    verifier: &Verifier<'m>,
    op: OpRef<'m>,
    arguments: &[Value],
    params: &[Type],
    result: Type,
) -> Check {
    let (found, expected) = (arguments.len(), params.len());
    ensure!(found == expected, op, "incorrect number of operands ({found}) for callee (expecting: {expected})");
    if let Some((index, found, expected)) = first_mismatch(op, arguments, params) {
        fail!(op, "operand type mismatch for operand {index}: {} != {}", verifier.show(found), verifier.show(expected));
    }
    match (op.result(), result) {
        (None, Type::VOID) => {}
        (None, _) => fail!(op, "expected function call to produce a value"),
        (Some(_), Type::VOID) => fail!(op, "calling function with void result must not produce values"),
        (Some(_), _) => {
            let found = op.result_type();
            ensure!(found == result, op, "result type mismatch: {} != {}", verifier.show(found), verifier.show(result));
        }
    }
    Ok(())
}

/// Inlining needs the call's location for the callee's debug info.
fn inlinable_call<'m>(verifier: &Verifier<'m>, op: OpRef<'m>, callee: OpRef<'m>) -> Check {
    let has_subprogram = |function: OpRef<'_>| verifier.cx.subprogram_in(function.loc()).is_some();
    let is_inlinable = || callee.blocks().next().is_some() && has_subprogram(callee);
    let caller = verifier.function();
    ensure_plain!(
        op.loc() != Loc::UNKNOWN || !caller.is_some_and(has_subprogram) || !is_inlinable(),
        op,
        "inlinable function call in a function with a DISubprogram location must have a debug location"
    );
    Ok(())
}

pub(crate) fn assume(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    ensure!(without_bundles(op)?.len() == 1, op, "takes one operand apart from its operand bundles");
    Ok(())
}

/// Immediate arguments have places in an intrinsic's lists of attributes too, so its operands do not give the types.
pub(crate) fn intrinsic_parameters<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    verifier.call_parameters(op, &[])
}
