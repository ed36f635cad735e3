//! The views that may have to build the descriptor of an unranked memref.

use smallvec::smallvec;

use super::copy::repeat;
use super::descriptor::Descriptor;
use super::{Buffer, Index};
use crate::convert::{Attempt, Old, Rewriter};
use crate::dialects::llvm::{GepIndex, Sign};
use crate::ir::{Flags, Opcode, Value};

/// A new unranked memref, for the result of `old`, whose sizes and strides are still to be stored.
fn begin_unranked(r: &mut Rewriter<'_>, old: &Old, buffer: &Buffer, rank: Value, head: &Descriptor) -> Attempt<Value> {
    let bytes = r.descriptor_size(buffer, rank);
    let (slot, head) = (r.dynamic_descriptor_slot(old.results[0], buffer, rank, bytes)?, r.pack(head));
    r.store(head, slot);
    Ok(r.unranked(rank, slot))
}

fn store_extent(r: &mut Rewriter<'_>, buffer: &Buffer, unranked: Value, at: Value, extent: Value) {
    let address = r.extent_address(buffer, unranked, at);
    r.store(extent, address);
}

pub(super) fn reshape(r: &mut Rewriter<'_>, old: &Old) -> Attempt<Value> {
    let (result, (from, source)) = (r.buffer(old.result_types[0])?, r.unpack(old.operands[0])?);
    let (list, shape) = r.unpack(old.operands[1])?;
    let first_size = r.start(&list, &shape);
    let load_size = |r: &mut Rewriter<'_>, at: Index| {
        let distance = r.index_mul(at, shape.strides[0]);
        let address = r.advance(list.item, first_size, distance, Flags::empty());
        let size = r.load(list.item, address);
        r.resize(size, r.config.index, Sign::Signed)
    };
    if result.is_ranked {
        let size = |(known, at): (&Option<i64>, i64)| {
            known.map_or_else(|| Index::Dynamic(load_size(r, Index::Static(at))), Index::Static)
        };
        let sizes: Vec<_> = result.sizes.iter().zip(0..).map(size).collect();
        // An unranked source may have an offset, which the result's type has no place for.
        let (aligned, (strides, _)) = (r.start(&from, &source), r.row_major(&sizes));
        return Ok(r.pack(&Descriptor {
            allocated: source.allocated,
            aligned,
            offset: Index::Static(0),
            sizes,
            strides,
        }));
    }
    let (rank, one) = (r.index_value(shape.sizes[0]), r.index_value(Index::Static(1)));
    let unranked =
        begin_unranked(r, old, &result, rank, &Descriptor { sizes: Vec::new(), strides: Vec::new(), ..source })?;
    let last = r.op(Opcode::Sub, rank, one);
    repeat(r, shape.sizes[0], &[one], |r, step, stride| {
        let at = r.op(Opcode::Sub, last, step);
        let (size, stride_at) = (load_size(r, Index::Dynamic(at)), r.op(Opcode::Add, rank, at));
        store_extent(r, &result, unranked, at, size);
        store_extent(r, &result, unranked, stride_at, stride[0]);
        smallvec![r.op(Opcode::Mul, stride[0], size)]
    });
    Ok(unranked)
}

pub(super) fn space_cast(r: &mut Rewriter<'_>, old: &Old) -> Attempt<Value> {
    let (to, (from, mut descriptor)) = (r.buffer(old.result_types[0])?, r.unpack(old.operands[0])?);
    descriptor.allocated = r.in_space(descriptor.allocated, to.pointer);
    descriptor.aligned = r.in_space(descriptor.aligned, to.pointer);
    if to.is_ranked {
        return Ok(r.pack(&descriptor));
    }
    let source = r.lowered(old.operands[0])?;
    let (rank, zero) = (r.member(source, &[0]), r.index_value(Index::Static(0)));
    let unranked = begin_unranked(r, old, &to, rank, &descriptor)?;
    let (old_extents, new_extents) = (r.extent_address(&from, source, zero), r.extent_address(&to, unranked, zero));
    let (count, index) = (r.op(Opcode::Add, rank, rank), r.config.index);
    let bytes = r.byte_offset(index, &[GepIndex::Dynamic(count)]);
    r.memcpy(new_extents, old_extents, bytes);
    Ok(unranked)
}
