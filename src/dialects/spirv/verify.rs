//! The rules that the table cannot state.

use super::key;
use super::settings::{self, Setting};
use crate::dialects::func::verify::builtin_signature;
use crate::ir::{Function, OpRef, Opcode, Type, TypeData};
use crate::verify::{Check, Verifier, ensure, fail, single_block};

fn has_setting(op: OpRef<'_>, setting: &Setting) -> Check {
    ensure!(setting.of(op).is_some(), op, "attribute '{0}' failed to satisfy constraint: #spirv.{0}", setting.property);
    Ok(())
}

fn is_scalar(verifier: &Verifier<'_>, ty: Type) -> bool {
    verifier.cx.scalar_type(ty) == ty
}

fn is_value(verifier: &Verifier<'_>, ty: Type) -> bool {
    let has_shape = match verifier.cx.type_data(ty) {
        TypeData::Vector { shape, .. } => matches!(**shape, [(2 | 3 | 4 | 8 | 16, false)]),
        _ => is_scalar(verifier, ty),
    };
    let scalar = verifier.cx.scalar_type(ty);
    has_shape && scalar != Type::INDEX && matches!(verifier.cx.scalar_width(scalar), Some(1 | 8 | 16 | 32 | 64))
}

pub(super) fn ret<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let Some(function) = verifier.function() else {
        fail!(op, "must appear in a function-like op's block");
    };
    match (op.types_of(op.operands()).next(), results(function)) {
        _ if function.opcode() != Opcode::SpirvFunc => Ok(()),
        (None, []) => Ok(()),
        (None, _) => fail!(op, "cannot be used in functions returning value"),
        (Some(_), []) => fail!(op, "returns 1 value but enclosing function requires 0 results"),
        (Some(found), &[expected, ..]) if found == expected => Ok(()),
        (Some(found), &[expected, ..]) => fail!(
            op,
            "return value's type ({}) mismatch with function's result type ({})",
            verifier.show(found),
            verifier.show(expected)
        ),
    }
}

fn results(function: OpRef<'_>) -> &[Type] {
    Function::of(function).map_or(&[], Function::result_types)
}

pub(super) fn module(_: &Verifier<'_>, op: OpRef<'_>) -> Check {
    single_block(op)?;
    has_setting(op, &settings::ADDRESSING_MODEL)?;
    has_setting(op, &settings::MEMORY_MODEL)?;
    for member in op.blocks().flat_map(|block| op.body().ops(block)) {
        ensure!(
            member.name().starts_with("spirv."),
            member,
            "is in a 'spirv.module', which can only contain spirv.* ops"
        );
    }
    Ok(())
}

pub(super) fn function<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    builtin_signature(verifier, op)?;
    ensure!(results(op).len() <= 1, op, "cannot have more than one result");
    has_setting(op, &settings::FUNCTION_CONTROL)
}

pub(super) fn constant<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let (ty, stated) = (op.result_type(), op.attr(key::VALUE).and_then(|value| verifier.cx.attr_type(value)));
    ensure!(stated == Some(ty), op, "result type ({}) does not match value type", verifier.show(ty));
    ensure!(is_value(verifier, ty), op, "result #0 must be a SPIR-V scalar or vector, but got {}", verifier.show(ty));
    Ok(())
}

pub(super) fn shift<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let [base, amount] = [0, 1].map(|at| verifier.cx.with_scalar_type(op.operand_type(at), Type::I1));
    ensure!(base == amount, op, "requires the same shape for all operands and results");
    Ok(())
}

pub(super) fn bit_field<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let are_scalars = op.types_of(&op.operands()[op.operands().len() - 2..]).all(|ty| is_scalar(verifier, ty));
    ensure!(are_scalars, op, "requires its offset and its count to be 8/16/32/64-bit integers");
    Ok(())
}
