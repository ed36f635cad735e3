//! Global buffers.

use super::descriptor::Descriptor;
use super::{Buffer, Index, fill, unsupported_layout};
use crate::Diagnostic;
use crate::convert::{Attempt, Old, Rewriter};
use crate::dialects::llvm::emit::{case, without};
use crate::dialects::llvm::{self, enums};
use crate::dialects::memref::key;
use crate::ir::{Attr, AttrData, Context, Int, NewOp, Opcode, Type, TypeData, Value, limits};

/// MLIR's allocated pointer for a global, which makes freeing one fail in a way that is easy to recognise.
const NEVER_ALLOCATED: i64 = 0xDEAD_BEEF;

/// The initial value is in row-major order, so the layout must be that too.
fn plain_buffer(r: &Rewriter<'_>, old: &Old, ty: Type) -> Attempt<Buffer> {
    let buffer = r.buffer(ty)?;
    if buffer.is_contiguous && buffer.offset == Some(0) { Ok(buffer) } else { Err(unsupported_layout(r, old, ty)) }
}

pub(super) fn define(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let cx = r.cx;
    let buffer =
        plain_buffer(r, old, r.cx.entry(old.attrs, key::TYPE).and_then(|ty| cx.as_type(ty)).unwrap_or(Type::VOID))?;
    if buffer.rank() > limits::NESTING {
        return Err(Diagnostic::error(format!("cannot lower a global of more than {} dimensions", limits::NESTING)));
    }
    let ty = buffer.sizes.iter().flatten().rfold(buffer.item, |inner, &len| cx.array_type(len as u64, inner));
    let initial = cx.entry(old.attrs, key::INITIAL_VALUE);
    let value = initial.filter(|&value| value != Attr::UNIT).map(|value| r.config.lower_constant(value)).transpose()?;
    // A declaration names a buffer in another file, however private the symbol is.
    let is_hidden = |visibility| initial.is_some() && cx.as_bytes(visibility) != Some(b"public");
    let is_private = cx.entry(old.attrs, key::SYM_VISIBILITY).is_some_and(is_hidden);
    let space = (buffer.address_space != 0).then(|| cx.int_attr(Type::I32, buffer.address_space.into()));
    let attrs = [
        (llvm::key::GLOBAL_TYPE, Some(cx.type_attr(ty))),
        (key::VALUE, value.map(|value| if buffer.rank() == 0 { only_element(cx, value) } else { value })),
        (llvm::key::LINKAGE, case(cx, &enums::LINKAGE, "private").filter(|_| is_private)),
        (llvm::key::ADDR_SPACE, space),
    ];
    let kept = without(cx, old.attrs, &[key::TYPE, key::INITIAL_VALUE, key::SYM_VISIBILITY]);
    let body = r.body();
    body.set_opcode(old.id, Opcode::Global);
    body.set_attrs(old.id, attrs.into_iter().fold(kept, |attrs, (name, value)| cx.with_entry(attrs, name, value)));
    let region = body.add_region(old.id);
    if initial == Some(Attr::UNIT) {
        let block = body.append_block(region);
        let mut initializer = r.at_start(block, old.id);
        let nothing = initializer.undef(ty);
        initializer.ret(Some(nothing));
    }
    Ok(())
}

/// The number, or the pair of a complex number, in a tensor of rank 0.
fn only_element(cx: &Context, tensor: Attr) -> Attr {
    let AttrData::Dense(ty, bytes) = cx.attr_data(tensor) else { return tensor };
    let scalar = |ty: Type, bytes: &[u8]| {
        let bits = Int::from_bytes(cx.scalar_width(ty).unwrap_or(0), bytes);
        cx.attr(if cx.float_kind(ty).is_some() { AttrData::Float(bits, ty) } else { AttrData::Int(bits, ty) })
    };
    match (cx.scalar_type(*ty), cx.type_data(cx.scalar_type(*ty))) {
        (_, &TypeData::Complex(part)) => {
            let (real, imaginary) = bytes.split_at(bytes.len() / 2);
            cx.array_attr([scalar(part, real), scalar(part, imaginary)])
        }
        (element, _) => scalar(element, bytes),
    }
}

pub(super) fn address(r: &mut Rewriter<'_>, old: &Old) -> Attempt<Value> {
    let buffer = plain_buffer(r, old, old.result_types[0])?;
    let attrs = r.cx.with_entry(Attr::EMPTY_DICT, llvm::key::GLOBAL_NAME, r.cx.entry(old.attrs, key::NAME));
    let aligned = r.value(NewOp::new(Opcode::AddressOf).attrs(attrs), buffer.pointer);
    let marker = r.index_value(Index::Static(NEVER_ALLOCATED));
    let allocated = r.cast(Opcode::IntToPtr, marker, buffer.pointer);
    let (allocated, sizes) = (r.scaffold(allocated), fill(&buffer.sizes, &mut std::iter::empty()));
    let (strides, _) = r.row_major(&sizes);
    Ok(r.pack(&Descriptor { allocated, aligned, offset: Index::Static(0), sizes, strides }))
}
