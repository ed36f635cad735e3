//! Allocating and freeing.

use crate::Diagnostic;
use crate::ir::{Flags, GepIndex, NewOp, Opcode, Type, TypeData, Value};
use crate::lower::Attempt;
use crate::lower::descriptor::{Descriptor, Index, fill};
use crate::lower::hints::{NORMALIZE, removed_by, show};
use crate::lower::rewriter::{Old, Rewriter};
use crate::lower::runtime::Library;
use crate::lower::types::Buffer;

/// What `malloc` gives on 64-bit targets. `aligned_alloc` is asked for no less.
const USUAL_ALIGNMENT: u64 = 16;

/// The strides of a contiguous buffer, and its number of elements.
pub(super) fn row_major(r: &mut Rewriter<'_>, sizes: &[Index]) -> (Vec<Index>, Index) {
    let mut strides = vec![Index::Static(1); sizes.len()];
    let count = strides.iter_mut().zip(sizes).rfold(Index::Static(1), |inner, (stride, &size)| {
        *stride = inner;
        r.mul(inner, size)
    });
    (strides, count)
}

/// The type of a buffer that we are to make, whose layout must therefore be the plain one.
pub(super) fn plain_buffer(r: &Rewriter<'_>, old: &Old, ty: Type) -> Attempt<Buffer> {
    let buffer = r.config.memref(ty)?;
    if buffer.is_contiguous && buffer.offset == Some(0) {
        return Ok(buffer);
    }
    let message = format!("cannot lower '{}' of {}: its layout is not row-major", old.opcode.name(), show(r.cx, ty));
    Err(Diagnostic::error(message).with_note(removed_by(NORMALIZE)))
}

pub(super) fn allocate(r: &mut Rewriter<'_>, old: &Old) -> Attempt<Value> {
    let buffer = plain_buffer(r, old, old.result_types[0])?;
    let sizes = fill(&buffer.sizes, &mut r.all_lowered(&old.operands)?.into_iter());
    let (strides, count) = row_major(r, &sizes);
    let count = r.index_value(count);
    let (allocated, aligned) = if old.opcode == Opcode::MemRefAlloca {
        let attrs = r.cx.with_entry(old.attrs, "elem_type", Some(r.cx.type_attr(buffer.item)));
        let slot = r.value(NewOp::new(Opcode::Alloca).operands(&[count]).attrs(attrs), buffer.pointer);
        (slot, slot)
    } else {
        let stated = r.cx.entry(old.attrs, "alignment").and_then(|alignment| r.cx.as_u64(alignment));
        on_heap(r, &buffer, count, stated.max(vector_alignment(r, &buffer)))?
    };
    Ok(r.pack(&Descriptor { allocated, aligned, offset: Index::Static(0), sizes, strides }))
}

/// Vectors may need more alignment than `malloc` gives.
fn vector_alignment(r: &Rewriter<'_>, buffer: &Buffer) -> Option<u64> {
    let is_vector = matches!(r.cx.type_data(buffer.element), TypeData::Vector { .. });
    r.config.layout.alignment(buffer.item).filter(|_| is_vector)
}

/// The pointer to free, and the pointer to the data.
fn on_heap(r: &mut Rewriter<'_>, buffer: &Buffer, count: Value, alignment: Option<u64>) -> Attempt<(Value, Value)> {
    let (size, size_type) = (r.byte_offset(buffer.item, &[GepIndex::Dynamic(count)]), r.config.size_type());
    let forbids_padding = r.config.aligned_alloc || alignment.is_some() && r.scope.may_pass_bare_pointers;
    let allocated = if forbids_padding {
        // C wants the size to be a multiple of the alignment.
        let alignment = alignment.unwrap_or(0).max(USUAL_ALIGNMENT) as i64;
        let padded = r.op_with(Opcode::Add, size, alignment - 1);
        let args = [r.splat(size_type, alignment), r.op_with(Opcode::And, padded, -alignment)];
        r.allocate(Library::AlignedAlloc, &args)?
    } else {
        let padded = alignment.map_or(size, |alignment| r.op_with(Opcode::Add, size, alignment as i64));
        r.allocate(Library::Malloc, &[padded])?
    };
    let allocated = in_space(r, allocated, buffer.pointer);
    let Some(alignment) = alignment.filter(|_| !forbids_padding) else { return Ok((allocated, allocated)) };
    // Stepping over the padding, not casting an integer back, lets LLVM see that the data is a new object.
    let (zero, address) = (r.splat(size_type, 0), r.cast(Opcode::PtrToInt, allocated, size_type));
    let negated = r.op(Opcode::Sub, zero, address);
    let padding = r.op_with(Opcode::And, negated, alignment as i64 - 1);
    Ok((allocated, r.advance(Type::I8, allocated, Index::Dynamic(padding), Flags::empty())))
}

fn in_space(r: &mut Rewriter<'_>, pointer: Value, ty: Type) -> Value {
    if r.type_of(pointer) == ty { pointer } else { r.cast(Opcode::AddrSpaceCast, pointer, ty) }
}

pub(super) fn free(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (_, descriptor) = r.unpack(old.operands[0])?;
    let allocated = in_space(r, descriptor.allocated, Type::PTR);
    r.call_library(Library::Free, &[allocated]).map(drop)
}
