//! `memref.copy`: one `memcpy`, or loops. Unlike MLIR's, it needs no run-time library.

use std::convert::Infallible;

use smallvec::smallvec;

use super::descriptor::Descriptor;
use super::{Buffer, Index};
use crate::Diagnostic;
use crate::convert::{Attempt, Old, Rewriter, Values};
use crate::dialects::llvm::{GepIndex, Predicate};
use crate::ir::{Flags, Opcode, Type, Value, limits};

/// Something of the source and the same of the target.
type Both<T> = [T; 2];

pub(super) fn copy(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let buffers = [r.buffer(old.operand_types[0])?, r.buffer(old.operand_types[1])?];
    let Some(rank) = buffers.iter().find(|buffer| buffer.is_ranked).map(|buffer| buffer.rank()) else {
        return copy_unranked(r, old, &buffers);
    };
    let sides = [with_rank(r, old.operands[0], rank)?, with_rank(r, old.operands[1], rank)?];
    let (item, starts) = (buffers[0].item, [0, 1].map(|side| r.start(&buffers[side], &sides[side])));
    let surer = |(&a, &b): (&Index, &Index)| if matches!(a, Index::Static(_)) { a } else { b };
    let sizes: Vec<_> = sides[0].sizes.iter().zip(&sides[1].sizes).map(surer).collect();
    if buffers.iter().all(|buffer| buffer.is_ranked && buffer.is_contiguous) {
        let (_, count) = r.row_major(&sizes);
        let count = r.index_value(count);
        let bytes = r.byte_offset(item, &[GepIndex::Dynamic(count)]);
        r.memcpy(starts[1], starts[0], bytes);
    } else if rank > limits::NESTING {
        return Err(Diagnostic::error(format!(
            "cannot lower a strided copy of more than {} dimensions",
            limits::NESTING
        )));
    } else {
        let dimensions: Vec<_> =
            (0..rank).map(|at| (sizes[at], sides.each_ref().map(|side| side.strides[at]))).collect();
        copy_nest(r, item, starts, &dimensions);
    }
    Ok(())
}

/// A memref's descriptor, when the other side of the copy tells its rank.
fn with_rank(r: &mut Rewriter<'_>, memref: Value, rank: usize) -> Attempt<Descriptor> {
    let buffer = r.buffer(r.type_of(memref))?;
    if buffer.is_ranked {
        return Ok(r.unpack(memref)?.1);
    }
    let (unranked, unknown) = (r.lowered(memref)?, vec![None; rank]);
    let packed = r.load_ranked(unranked, r.config.descriptor_type(buffer.pointer, rank));
    Ok(r.read_descriptor(packed, None, &unknown, &unknown))
}

/// One loop for each dimension, which is a size and two strides.
fn copy_nest(r: &mut Rewriter<'_>, item: Type, starts: Both<Value>, dimensions: &[(Index, Both<Index>)]) {
    let Some((&(size, strides), inner)) = dimensions.split_first() else {
        let value = r.load(item, starts[0]);
        r.store(value, starts[1]);
        return;
    };
    repeat(r, size, &[], |r, at, _| {
        let starts = advance_both(r, item, starts, at, strides);
        copy_nest(r, item, starts, inner);
        Values::new()
    });
}

fn advance_both(
    r: &mut Rewriter<'_>,
    item: Type,
    starts: Both<Value>,
    steps: Value,
    strides: Both<Index>,
) -> Both<Value> {
    [0, 1].map(|side| {
        let distance = r.index_mul(Index::Dynamic(steps), strides[side]);
        r.advance(item, starts[side], distance, Flags::empty())
    })
}

/// Copies row by row, and finds each row by dividing its number by the outer sizes.
fn copy_unranked(r: &mut Rewriter<'_>, old: &Old, buffers: &Both<Buffer>) -> Attempt<()> {
    let (item, memrefs) = (buffers[0].item, r.all_lowered(&old.operands)?);
    let heads = [r.unpack(old.operands[0])?.1, r.unpack(old.operands[1])?.1];
    let starts = [0, 1].map(|side| r.start(&buffers[side], &heads[side]));
    let (rank, one) = (r.member(memrefs[0], &[0]), r.index_value(Index::Static(1)));
    let size = |r: &mut Rewriter<'_>, at| r.load_extent(&buffers[0], memrefs[0], at);
    let strides = |r: &mut Rewriter<'_>, at| {
        let at = r.op(Opcode::Add, rank, at);
        [0, 1].map(|side| Index::Dynamic(r.load_extent(&buffers[side], memrefs[side], at)))
    };
    // At rank 0 the last dimension is -1, whose size and stride are both read from the offset. That is harmless.
    let (last, is_scalar) = (r.op(Opcode::Sub, rank, one), r.compare(Predicate::Eq, rank, 0));
    let row_size = size(r, last);
    let row = (Index::Dynamic(r.select(is_scalar, one, row_size)), strides(r, last));
    let rows = repeat(r, Index::Dynamic(last), &[one], |r, at, count| {
        let size = size(r, at);
        smallvec![r.op(Opcode::Mul, count[0], size)]
    });
    repeat(r, Index::Dynamic(rows[0]), &[], |r, number, _| {
        let found = repeat(r, Index::Dynamic(last), &[number, starts[0], starts[1]], |r, step, state| {
            let inner = r.op(Opcode::Sub, last, step);
            let at = r.op(Opcode::Sub, inner, one);
            let (size, strides) = (size(r, at), strides(r, at));
            let subscript = r.op(Opcode::URem, state[0], size);
            let [source, target] = advance_both(r, item, [state[1], state[2]], subscript, strides);
            smallvec![r.op(Opcode::UDiv, state[0], size), source, target]
        });
        copy_nest(r, item, [found[1], found[2]], &[row]);
        Values::new()
    });
    Ok(())
}

/// An `scf.for` from 0 to `count`. `each` takes the counter and the carried values, and returns the next ones.
pub(super) fn repeat(
    r: &mut Rewriter<'_>,
    count: Index,
    initial: &[Value],
    each: impl FnOnce(&mut Rewriter<'_>, Value, &[Value]) -> Values,
) -> Values {
    let bounds = [Index::Static(0), count, Index::Static(1)].map(|bound| r.index_value(bound));
    let Ok(results) = r.counted_loop(bounds, initial, |r, at, carried| Ok::<_, Infallible>(each(r, at, carried)));
    results
}
