//! Allocating and freeing.

use super::descriptor::Descriptor;
use super::{ALIGNED_ALLOC, Buffer, GENERIC_FUNCTIONS, Index, fill, passes_bare_pointers, unsupported_layout};
use crate::convert::{Attempt, Old, Rewriter, Scope};
use crate::dialects::llvm::{self, GepIndex};
use crate::dialects::memref::key;
use crate::ir::{AttrData, Body, Flags, NewOp, Opcode, Type, TypeData, Value};

/// What `malloc` gives on 64-bit targets. `aligned_alloc` is asked for no less.
const USUAL_ALIGNMENT: u64 = 16;

#[derive(Clone, Copy)]
pub(crate) enum Library {
    Malloc,
    AlignedAlloc,
}

impl Rewriter<'_> {
    pub(crate) fn allocate(&mut self, function: Library, args: &[Value]) -> Attempt<Value> {
        let name = match (function, self.config.is_on(GENERIC_FUNCTIONS)) {
            (Library::Malloc, false) => "malloc",
            (Library::Malloc, true) => "_mlir_memref_to_llvm_alloc",
            (Library::AlignedAlloc, false) => "aligned_alloc",
            (Library::AlignedAlloc, true) => "_mlir_memref_to_llvm_aligned_alloc",
        };
        Ok(self.call_library(name, args, Type::PTR)?.expect("an allocator returns a pointer"))
    }

    pub(crate) fn free(&mut self, pointer: Value) -> Attempt<()> {
        let name = if self.config.is_on(GENERIC_FUNCTIONS) { "_mlir_memref_to_llvm_free" } else { "free" };
        let pointer = self.in_space(pointer, Type::PTR);
        self.call_library(name, &[pointer], Type::VOID).map(drop)
    }
}

/// A buffer may come to be known by its aligned pointer alone, which must then be the one to free.
pub(super) struct MayPassBarePointers(pub bool);

/// Whether a function passes a memref as a bare pointer, did so before it was lowered, or may after a later pass.
pub(super) fn may_pass_bare_pointers(body: &Body, scope: &Scope<'_>) -> bool {
    let (config, function) = (scope.config, body.root());
    let is_static = |ty: Type| config.is_memref(ty) && config.buffer(ty).is_ok_and(|buffer| buffer.is_wholly_static());
    // With the user's own allocator, a mere guess would ask for a function that may not exist.
    let is_settled = function.symbol_name().and_then(|name| scope.symbol(name)).is_some_and(|it| it.is_being_lowered);
    if !passes_bare_pointers(config, function.attrs()) && (is_settled || config.is_on(GENERIC_FUNCTIONS)) {
        return false;
    }
    if let Some(TypeData::Function { inputs, results }) =
        function.type_attr(key::FUNCTION_TYPE).map(|ty| config.cx.type_data(ty))
    {
        return inputs.iter().chain(results).any(|&ty| is_static(ty));
    }
    let mut casts = body.walk().filter(|op| op.opcode() == Opcode::UnrealizedCast);
    casts.any(|cast| cast.inputs().chain(cast.result()).any(|value| is_static(body.value_type(value))))
}

pub(super) fn allocate(r: &mut Rewriter<'_>, old: &Old) -> Attempt<Value> {
    let buffer = r.buffer(old.result_types[0])?;
    let mut operands = r.all_lowered(&old.operands)?.into_iter();
    let sizes = fill(&buffer.sizes, &mut operands);
    let (offset, strides, count) = if buffer.is_contiguous && buffer.offset == Some(0) {
        let (strides, count) = r.row_major(&sizes);
        (Index::Static(0), strides, r.index_value(count))
    } else if buffer.symbols == 0 || has_strided_attr(r, old.result_types[0]) {
        // The symbols are the offset and then the strides, as far as those are dynamic.
        let (offset, strides) = (fill(&[buffer.offset], &mut operands), fill(&buffer.strides, &mut operands));
        let Some(&offset) = offset.first().filter(|_| strides.len() == sizes.len()) else {
            return Err(unsupported_layout(r, old, old.result_types[0]));
        };
        let count = extent(r, offset, &sizes, &strides);
        (offset, strides, count)
    } else {
        return Err(unsupported_layout(r, old, old.result_types[0]));
    };
    let stated = r.cx.entry(old.attrs, key::ALIGNMENT);
    let (allocated, aligned) = if old.opcode == Opcode::MemRefAlloca {
        let attrs = r.cx.with_entry(old.attrs, llvm::key::ELEM_TYPE, Some(r.cx.type_attr(buffer.item)));
        let attrs = r.cx.with_entry(attrs, key::OPERAND_SEGMENT_SIZES, None);
        let slot = r.value(NewOp::new(Opcode::Alloca).operands(&[count]).attrs(attrs), buffer.pointer);
        (slot, slot)
    } else {
        let alignment = stated.and_then(|alignment| r.cx.as_u64(alignment)).max(vector_alignment(r, &buffer));
        on_heap(r, &buffer, count, alignment)?
    };
    Ok(r.pack(&Descriptor { allocated, aligned, offset, sizes, strides }))
}

fn has_strided_attr(r: &Rewriter<'_>, ty: Type) -> bool {
    let TypeData::MemRef { layout: Some(layout), .. } = *r.cx.type_data(ty) else { return false };
    matches!(r.cx.attr_data(layout), AttrData::Strided { .. })
}

/// How many elements there are up to the furthest one.
fn extent(r: &mut Rewriter<'_>, offset: Index, sizes: &[Index], strides: &[Index]) -> Value {
    let mut count = r.index_add(offset, Index::Static(1));
    for (&size, &stride) in sizes.iter().zip(strides) {
        let last = r.index_add(size, Index::Static(-1));
        let reach = match r.index_mul(last, stride) {
            Index::Static(reach) => Index::Static(reach.max(0)),
            Index::Dynamic(reach) => Index::Dynamic(r.op_with(Opcode::SMax, reach, 0)),
        };
        count = r.index_add(count, reach);
    }
    r.index_value(count)
}

/// Vectors may need more alignment than `malloc` gives.
fn vector_alignment(r: &Rewriter<'_>, buffer: &Buffer) -> Option<u64> {
    let is_vector = matches!(r.cx.type_data(buffer.element), TypeData::Vector { .. });
    r.config.layout.alignment(buffer.item).filter(|_| is_vector)
}

/// The pointer to free, and the pointer to the data.
fn on_heap(r: &mut Rewriter<'_>, buffer: &Buffer, count: Value, alignment: Option<u64>) -> Attempt<(Value, Value)> {
    let (size, size_type) = (r.byte_offset(buffer.item, &[GepIndex::Dynamic(count)]), r.config.size_type());
    let may_be_bare = r.scope.fact::<MayPassBarePointers>().is_some_and(|fact| fact.0);
    let forbids_padding = r.config.is_on(ALIGNED_ALLOC) || alignment.is_some() && may_be_bare;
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
    let allocated = r.in_space(allocated, buffer.pointer);
    let Some(alignment) = alignment.filter(|_| !forbids_padding) else { return Ok((allocated, allocated)) };
    // Stepping over the padding, not casting an integer back, lets LLVM see that the data is a new object.
    let (zero, address) = (r.splat(size_type, 0), r.cast(Opcode::PtrToInt, allocated, size_type));
    let negated = r.op(Opcode::Sub, zero, address);
    let padding = r.op_with(Opcode::And, negated, alignment as i64 - 1);
    Ok((allocated, r.advance(Type::I8, allocated, Index::Dynamic(padding), Flags::empty())))
}

pub(super) fn free(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (_, descriptor) = r.unpack(old.operands[0])?;
    r.free(descriptor.allocated)
}
