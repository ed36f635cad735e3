//! The types and attributes, and what they are in LLVM.

use super::{key, syntax};
use crate::convert::{AddressSpace, LowerType};
use crate::ir::def::shape::Holds::{self, Any, Integer, Unsigned};
use crate::ir::def::shape::Style;
use crate::ir::def::{LlvmType, Shape, TypeClass, shapes};
use crate::ir::{Attr, Context, Str, Type, TypeData};
use crate::verify::{Verdict, require};

pub(super) const TYPES: &[Shape] = shapes! {
    "ptr.ptr" = Style::ENCLOSED.checked(has_space), { memorySpace: Any };
    "ptr.ptr_metadata" = Style::ENCLOSED, { type: Holds::Type };
};

pub(super) const ATTRIBUTES: &[Shape] = shapes! {
    "ptr.generic_space" = Style::BARE, {};
    "ptr.null" = Style::custom(&syntax::NULL), { type: Holds::Type };
    "ptr.address" = Style::custom(&syntax::ADDRESS), { value: Integer, type: Holds::Type };
    "ptr.spec" = Style::NAMED, { size: Unsigned(32), abi: Unsigned(32), preferred: Unsigned(32), index? Unsigned(32) };
};

fn has_space(cx: &Context, parameters: &[(Str, Attr)]) -> Verdict {
    require!(cx.attr_type(parameters[0].1).is_none(), "expected a memory space, such as #ptr.generic_space");
    Ok(())
}

pub(super) fn is_pointer(cx: &Context, ty: Type) -> bool {
    cx.dialect_type_name(ty) == Some("ptr.ptr")
}

pub(super) const CLASSES: &[TypeClass] = &[
    TypeClass { word: "pointer", description: "pointer type", contains: is_pointer },
    TypeClass {
        word: "pointers",
        description: "pointer type, or a vector of that",
        contains: |cx, ty| is_pointer(cx, cx.scalar_type(ty)),
    },
    TypeClass {
        word: "metadata",
        description: "pointer metadata type",
        contains: |cx, ty| cx.dialect_type_name(ty) == Some("ptr.ptr_metadata"),
    },
];

/// The memory space of a pointer or a memref.
pub(super) fn memory_space(cx: &Context, ty: Type) -> Option<Attr> {
    match *cx.type_data(ty) {
        TypeData::MemRef { space, .. } => space,
        _ => cx.type_parameter(ty, key::MEMORY_SPACE),
    }
}

/// A pointer into one of LLVM's address spaces may stand wherever a type of the llvm dialect may.
pub(super) const LLVM_TYPE: LlvmType = LlvmType(|cx, ty| {
    let number = cx.as_u64(cx.entry(memory_space(cx, ty)?, key::SPACE_NUMBER)?)?;
    Some(cx.ty(TypeData::Ptr(number.try_into().ok()?)))
});

pub(super) const ADDRESS_SPACE: AddressSpace =
    AddressSpace(|config, space| (config.cx.dialect_attr_name(space) == Some("ptr.generic_space")).then_some(0));

/// The metadata of a memref is its whole descriptor.
pub(super) const LOWER: LowerType = LowerType(|config, ty| {
    let cx = &config.cx;
    match cx.dialect_type_name(ty)? {
        "ptr.ptr_metadata" => Some(config.lower_type(cx.as_type(cx.type_parameter(ty, key::TYPE)?)?)),
        "ptr.ptr" if let Some(native) = LLVM_TYPE.0(cx, ty) => Some(Ok(native)),
        "ptr.ptr" => Some(Ok(cx.ty(TypeData::Ptr(config.address_space(memory_space(cx, ty)?)?)))),
        _ => None,
    }
});
