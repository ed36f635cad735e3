//! Large constant arrays as plain bytes, for output in which their type leaves no trace.
//!
//! LLVM has an object for each row of a nested array, which for small rows takes many times the memory of the data, and
//! its back end writes any array but one of bytes number by number.

use crate::dialects::llvm::key;
use crate::ir::{Attr, AttrData, Body, Context, DataLayout, Module, Opcode, Str, Type, TypeData};

type Resources<'a> = rustc_hash::FxHashMap<Str, &'a [u8]>;

/// From this many bytes on, an array of aggregates is worth it.
const NESTED_SIZE: u64 = 1 << 10;
/// The same for an array of numbers, which only takes longer.
const FLAT_SIZE: u64 = 1 << 20;
/// What LLVM gives a large global that asks for no alignment.
const LARGE_ALIGNMENT: u64 = 16;

/// The width of the numbers in a type, if it is made of one kind and has at least one.
fn number_width(cx: &Context, mut ty: Type) -> Option<u32> {
    loop {
        ty = match *cx.type_data(ty) {
            TypeData::Array { element, .. } | TypeData::Complex(element) | TypeData::Tensor { element, .. } => element,
            TypeData::Vector { element, .. } => return cx.scalar_width(element).filter(|width| width % 8 == 0),
            TypeData::Struct { fields: Some(ref fields), .. } => match **fields {
                [real, imaginary] if real == imaginary => real,
                _ => return None,
            },
            _ => return cx.scalar_width(ty),
        };
    }
}

/// A global's value, and the op that holds it: the global, or the one constant in its region.
fn value_of(global: &Body) -> Option<(Attr, crate::ir::Op)> {
    let mut ops = global.walk();
    let holder = match (ops.next()?, ops.next(), ops.next(), ops.next()) {
        (root, None, ..) => root,
        (_, Some(constant), Some(_return), None) if constant.opcode() == Opcode::Constant => constant,
        _ => return None,
    };
    Some((holder.attr(key::VALUE)?, holder.id()))
}

/// The value as the target's bytes, if it is large and they can be had without looking at each number.
fn as_bytes(
    cx: &Context,
    resources: &Resources<'_>,
    layout: &DataLayout,
    value: Attr,
    ty: Type,
) -> Option<(Attr, u64)> {
    let (container, bytes, resource) = match *cx.attr_data(value) {
        AttrData::Dense(container, ref bytes) => (container, &**bytes, None),
        AttrData::Resource(container, name) => (container, *resources.get(&name)?, Some(name)),
        _ => return None,
    };
    let TypeData::Array { element, .. } = *cx.type_data(ty) else { return None };
    let (size, width) = (bytes.len() as u64, number_width(cx, container)?);
    let is_large =
        size >= if cx.scalar_width(element).is_some_and(|width| width >= 8) { FLAT_SIZE } else { NESTED_SIZE };
    let is_simple = width < 8 || matches!(width, 8 | 16 | 32 | 64 | 128);
    // Equal sizes rule out padding, and a splat.
    let fits = || {
        number_width(cx, ty) == Some(width)
            && layout.size(ty) == Some(size)
            && cx.element_count(ty) == cx.element_count(container)
    };
    if !is_large || !is_simple || !fits() {
        return None;
    }
    let tensor = cx.ty(TypeData::Tensor { shape: Some([Some(size)].into()), element: Type::I8, encoding: None });
    let is_swapped = layout.is_big_endian() && width > 8;
    if let Some(name) = resource.filter(|_| !is_swapped && width >= 8) {
        return Some((cx.attr(AttrData::Resource(tensor, name)), size));
    }
    let mut bytes = bytes.to_vec();
    if is_swapped {
        bytes.chunks_exact_mut(width as usize / 8).for_each(<[u8]>::reverse);
    } else if width < 8 {
        bytes.iter_mut().for_each(|byte| *byte &= (1 << width) - 1);
    }
    Some((cx.attr(AttrData::Dense(tensor, bytes.into())), size))
}

pub(super) fn flatten(module: &mut Module) {
    let (cx, layout) = (module.context().clone(), DataLayout::of(module));
    let mut bodies = std::mem::take(&mut module.bodies);
    let resources = module.resources_by_name();
    for body in &mut bodies {
        let root = body.root();
        let Some(ty) = root.type_attr(key::GLOBAL_TYPE).filter(|_| root.opcode() == Opcode::Global) else { continue };
        let Some((value, holder)) = value_of(body) else { continue };
        let Some((bytes, size)) = as_bytes(&cx, &resources, &layout, value, ty) else { continue };
        let natural = layout.alignment(ty).unwrap_or(1);
        let alignment = match root.int_attr(key::ALIGNMENT).filter(|&stated| stated > 0) {
            Some(stated) if root.has_attr(key::SECTION) => stated as u64,
            Some(stated) => natural.max(stated as u64),
            None => natural.max(LARGE_ALIGNMENT),
        };
        let (root, flat) = (root.id(), cx.array_type(size, Type::I8));
        body.set_attr(root, key::GLOBAL_TYPE, Some(cx.type_attr(flat)));
        body.set_attr(root, key::ALIGNMENT, Some(cx.int_attr(Type::I64, alignment as i64)));
        body.set_attr(holder, key::VALUE, Some(bytes));
        if let Some(result) = body.op(holder).result() {
            body.set_value_type(result, flat);
        }
    }
    module.bodies = bodies;
}
