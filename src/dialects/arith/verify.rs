//! The rules of constants, casts and the select. The table states those of the other ops.

use super::key;
use crate::ir::def::Class;
use crate::ir::{Attr, OpRef, Opcode, Signedness, Type, TypeData};
use crate::verify::{Check, Verifier, ensure, fail};

pub(super) fn constant<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let (value, ty) = (op.attr(key::VALUE).unwrap_or(Attr::UNIT), op.result_type());
    let Some(stated) = verifier.cx.attr_type(value) else {
        fail!(op, "value must be an integer, float, or elements attribute");
    };
    ensure!(stated == ty, op, "failed to verify that all of {{value, result}} have same type");
    let has_sign = matches!(verifier.cx.type_data(ty), TypeData::Int(_, Signedness::Signed | Signedness::Unsigned));
    ensure!(!has_sign, op, "integer return type must be signless");
    let is_uniform = !verifier.cx.is_scalable(ty) || verifier.cx.is_splat(value);
    ensure!(is_uniform, op, "initializing a scalable vector needs a splat attribute");
    Ok(())
}

/// Whether two types differ at most in their scalars.
fn same_shape(verifier: &Verifier<'_>, a: Type, b: Type) -> bool {
    match (verifier.cx.type_data(a), verifier.cx.type_data(b)) {
        (TypeData::MemRef { shape: a, .. }, TypeData::MemRef { shape: b, .. }) => a == b,
        (TypeData::MemRef { .. }, _) | (_, TypeData::MemRef { .. }) => false,
        _ => verifier.cx.with_scalar_type(a, Type::I1) == verifier.cx.with_scalar_type(b, Type::I1),
    }
}

pub(super) fn cast<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let (from, to) = (op.operand_type(0), op.result_type());
    ensure!(same_shape(verifier, from, to), op, "requires the same shape for all operands and results");
    let [old, new] = [from, to].map(|ty| verifier.cx.element_type(ty));
    let [old_width, new_width] = [old, new].map(|ty| verifier.cx.scalar_width(ty));
    let has_bits = |ty| is_signless_int(verifier, ty) || verifier.cx.float_kind(ty).is_some();
    let is_compatible = match op.opcode() {
        Opcode::ArithExtSI | Opcode::ArithExtUI | Opcode::ArithExtF | Opcode::ArithScalingExtF => old_width < new_width,
        Opcode::ArithTruncI | Opcode::ArithTruncF | Opcode::ArithScalingTruncF => old_width > new_width,
        Opcode::ArithIndexCast | Opcode::ArithIndexCastUI => {
            old == Type::INDEX && is_signless_int(verifier, new) || new == Type::INDEX && is_signless_int(verifier, old)
        }
        Opcode::ArithBitcast => has_bits(old) && has_bits(new) && old_width == new_width,
        _ => true,
    };
    verifier.cast_compatible(op, is_compatible)
}

fn is_signless_int(verifier: &Verifier<'_>, ty: Type) -> bool {
    verifier.is(ty, Class::IntOrIndex) && ty != Type::INDEX
}

pub(super) fn scaling<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let has_shape = same_shape(verifier, op.operand_type(1), op.result_type());
    ensure!(has_shape, op, "requires the same shape for all operands and results");
    cast(verifier, op)
}

pub(super) fn select<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let (found, expected) = (op.operand_type(0), verifier.cx.with_scalar_type(op.result_type(), Type::I1));
    ensure!(
        found == Type::I1 || found == expected,
        op,
        "expected condition type to have the same shape as the result type, expected {}, but got {}",
        verifier.show(expected),
        verifier.show(found)
    );
    Ok(())
}
