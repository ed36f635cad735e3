//! The types that formats leave out and that no signature can give.

use super::functions::is_builtin_only;
use crate::dialects::llvm::key;
use crate::ir::{Context, Type, TypeData};
use crate::text::Draft;

/// The type at the op's `position` in its first operand.
fn member(cx: &Context, op: &Draft) -> Result<Option<Type>, String> {
    let Some(&[mut ty]) = op.operand_types(0) else { return Ok(None) };
    if is_builtin_only(cx.type_data(cx.as_llvm_type(ty))) {
        return Err(format!("expected LLVM IR Dialect type, got '{}'", cx.type_text(ty)));
    }
    for &position in op.get(cx, key::POSITION).map_or(&[][..], |position| cx.numbers(position)) {
        if !matches!(cx.type_data(ty), TypeData::Array { .. } | TypeData::Struct { .. }) {
            return Err(format!("expected LLVM IR structure/array type, got: '{}'", cx.type_text(ty)));
        }
        ty = cx.member_type(ty, position).ok_or_else(|| format!("position out of bounds: {position}"))?;
    }
    Ok(Some(ty))
}

pub(crate) fn extract_value(cx: &Context, op: &mut Draft) -> Result<(), String> {
    member(cx, op).map(|member| op.state_results(0, member))
}

pub(crate) fn insert_value(cx: &Context, op: &mut Draft) -> Result<(), String> {
    member(cx, op).map(|member| op.state_types(1, member))
}

pub(crate) fn cmpxchg(cx: &Context, op: &mut Draft) -> Result<(), String> {
    if let Some(&[ty]) = op.operand_types(1) {
        op.state_results(0, [cx.struct_type(&[ty, Type::I1])]);
    }
    Ok(())
}

pub(crate) fn shuffle(cx: &Context, op: &mut Draft) -> Result<(), String> {
    let len = op.get(cx, key::MASK).map_or(0, |mask| cx.numbers(mask).len() as u64);
    let (Some(&[input]), 1..) = (op.operand_types(0), len) else { return Err("expected a mask".into()) };
    let TypeData::Vector { element, .. } = *cx.type_data(input) else {
        let found = cx.type_text(input);
        return Err(format!("invalid kind of type specified: expected builtin.vector, but found '{found}'"));
    };
    op.state_results(0, [cx.ty(TypeData::Vector { shape: [(len, cx.is_scalable(input))].into(), element })]);
    Ok(())
}
