//! Whether a constant's value fits its type.

use rustc_hash::FxHashSet;

use crate::dialects::llvm::key;
use crate::ir::def::Class;
use crate::ir::{Attr, AttrData, Context, FloatKind, OpRef, Str, Type, TypeData};
use crate::threads::with_stack;
use crate::verify::{Check, Question, TargetUse, Verdict, Verifier, ensure, op_error, require};

pub(crate) fn is_byte_array(cx: &Context, ty: Type, text: Str) -> bool {
    *cx.type_data(ty) == TypeData::Array { len: cx.bytes(text).len() as u64, element: Type::I8 }
}

pub(crate) fn is_zero(cx: &Context, value: Attr) -> bool {
    let (mut pending, mut seen) = (vec![value], FxHashSet::default());
    while let Some(value) = pending.pop() {
        match cx.attr_data(value) {
            AttrData::Int(bits, _) | AttrData::Float(bits, _) if bits.is_zero() => {}
            AttrData::Dense(_, bytes) if bytes.iter().all(|&byte| byte == 0) => {}
            AttrData::Sparse { values, .. } => pending.push(*values),
            AttrData::Array(items) => pending.extend(items.iter().filter(|&&item| seen.insert(item))),
            _ if cx.dialect_attr_name(value) == Some("llvm.zero") => {}
            _ => return false,
        }
    }
    true
}

/// A float may stand for an integer of its width, because LLVM lacks some of MLIR's formats.
fn float_fits(cx: &Context, kind: FloatKind, ty: Type) -> Verdict {
    match *cx.type_data(ty) {
        // MLIR has no attribute of this format.
        TypeData::Float(FloatKind::PpcF128) => {}
        TypeData::Float(expected) => require!(kind == expected, "attribute and type have different float semantics"),
        TypeData::Int(width, _) => require!(width == kind.width(), "expected integer type of width {}", kind.width()),
        _ => {}
    }
    Ok(())
}

fn struct_fits(cx: &Context, value: Attr, fields: &[Type]) -> Verdict {
    let AttrData::Array(items) = cx.attr_data(value) else {
        return Err("expected array attribute for struct type".into());
    };
    require!(items.len() == fields.len(), "expected array attribute of size {}", fields.len());
    for (index, (&item, &field)) in items.iter().zip(fields).enumerate() {
        let is_scalar = cx.scalar_width(field).is_some();
        require!(is_scalar, "expected struct element types to be floating point type or integer type");
        let (AttrData::Int(_, ty) | AttrData::Float(_, ty)) = *cx.attr_data(item) else {
            return Err("expected element of array attribute to be floating point or integer".into());
        };
        require!(ty == field, "struct element at index {index} is of wrong type");
    }
    Ok(())
}

fn elements_fit(cx: &Context, value: Attr, stated: Type, ty: Type) -> Verdict {
    if cx.nested_types(ty).any(|ty| cx.is_scalable(ty)) {
        require!(cx.is_splat(value), "scalable vector type requires a splat attribute");
        return Ok(());
    }
    require!(cx.innermost_type(ty) != ty, "expected vector or array type");
    let (Some(expected), Some(found)) = (cx.element_count(ty), cx.element_count(stated)) else {
        return Err("has more elements than can be counted".into());
    };
    require!(expected == found, "type and attribute have a different number of elements: {expected} vs. {found}");
    let element = cx.innermost_type(ty);
    match *cx.type_data(cx.innermost_type(stated)) {
        TypeData::Float(kind) => float_fits(cx, kind, element),
        TypeData::Int(..) if cx.int_width(element).is_none() => {
            Err("expected integer element type for integer elements attribute".into())
        }
        _ => Ok(()),
    }
}

pub(crate) fn constant<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let value = op.attr(key::VALUE).unwrap_or(Attr::UNIT);
    value_fits(verifier, value, op.result_type()).map_err(|message| op_error(op, message))
}

fn value_fits(verifier: &Verifier<'_>, value: Attr, ty: Type) -> Verdict {
    let cx = verifier.cx;
    match (cx.attr_data(value), cx.type_data(ty)) {
        (AttrData::Int(..), TypeData::Int(..)) => Ok(()),
        (&AttrData::String(text), _) if is_byte_array(cx, ty, text) => Ok(()),
        (&AttrData::String(text), _) => {
            Err(format!("expected array type of {} i8 elements for the string constant", cx.bytes(text).len()))
        }
        (_, TypeData::Struct { fields, .. }) => struct_fits(cx, value, fields.as_deref().unwrap_or_default()),
        (_, TypeData::Target { .. }) => Err("does not support target extension type.".into()),
        (AttrData::Int(..), _) => Err("expected integer type".into()),
        (&AttrData::Float(_, stated), _) => cx.float_kind(stated).map_or(Ok(()), |kind| float_fits(cx, kind, ty)),
        (&(AttrData::Dense(stated, _) | AttrData::Sparse { ty: stated, .. } | AttrData::Resource(stated, _)), _) => {
            elements_fit(cx, value, stated, ty)
        }
        (AttrData::Array(_), _) => array_fits(verifier, value, ty, 0),
        _ => Err("only supports integer, float, string or elements attributes".into()),
    }
}

/// Nested lists stand only for arrays of structs; other arrays have elements attributes.
fn array_fits(verifier: &Verifier<'_>, value: Attr, ty: Type, dimension: usize) -> Verdict {
    let cx = verifier.cx;
    let TypeData::Array { len, element } = *cx.type_data(ty) else {
        return Err("expected array or struct type for array attribute".into());
    };
    let (items, found) = (cx.items(value), cx.items(value).len());
    require!(
        found as u64 == len,
        "array attribute size does not match array type size in dimension {dimension}: {found} vs. {len}"
    );
    require!(
        verifier.is(element, Class::Aggregate),
        "for array with an array attribute must have a struct element type"
    );
    for (index, &item) in items.iter().enumerate() {
        if !matches!(cx.dialect_attr_name(item), Some("llvm.zero" | "llvm.undef")) {
            verifier
                .once(Question::Constant(item, element), |this| item_fits(this, item, element, dimension, index))?;
        }
    }
    Ok(())
}

fn item_fits(verifier: &Verifier<'_>, item: Attr, ty: Type, dimension: usize, index: usize) -> Verdict {
    const LIST: &str = "must be a zero, or undef, or array attribute";
    let is_list = matches!(verifier.cx.attr_data(item), AttrData::Array(_));
    let TypeData::Struct { fields, .. } = verifier.cx.type_data(ty) else {
        require!(is_list, "nested attribute for sub-array in dimension {dimension} at index {index} {LIST}");
        return with_stack(|| array_fits(verifier, item, ty, dimension + 1));
    };
    require!(is_list, "nested attribute for struct element at index {index} {LIST}");
    let (found, expected) = (verifier.cx.items(item).len(), fields.as_ref().map_or(0, |fields| fields.len()));
    require!(
        found == expected,
        "nested array attribute size for struct element at index {index} must match struct size: {found} vs. \
         {expected}"
    );
    Ok(())
}

pub(crate) fn zero<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    ensure!(
        verifier.allows(op.result_type(), TargetUse::Zero),
        op,
        "target extension type does not support zero-initializer"
    );
    Ok(())
}
