//! The ops that give another descriptor for the same data.

use super::descriptor::Descriptor;
use super::{Index, fill};
use crate::convert::{Attempt, Old, Rewriter, Values};
use crate::dialects::llvm;
use crate::dialects::memref::key;
use crate::dialects::memref::ops::DYNAMIC;
use crate::dialects::memref::strided::{MemRef, View, groups, permutation};
use crate::ir::{Flags, NewOp, Opcode, Type, Value};

pub(super) fn cast(r: &mut Rewriter<'_>, old: &Old) -> Attempt<Value> {
    let (from, to) = (r.buffer(old.operand_types[0])?, r.buffer(old.result_types[0])?);
    let source = r.lowered(old.operands[0])?;
    Ok(match (from.is_ranked, to.is_ranked) {
        (true, false) => {
            let rank = r.index_value(Index::Static(from.rank() as i64));
            let slot = r.descriptor_slot(old.results[0], r.type_of(source))?;
            r.store(source, slot);
            r.unranked(rank, slot)
        }
        (false, true) => r.load_ranked(source, r.config.descriptor_type(to.pointer, to.rank())),
        _ => source,
    })
}

fn memref(r: &Rewriter<'_>, ty: Type) -> MemRef {
    MemRef::of(r.cx, ty).expect("the signature requires a memref")
}

/// The offset, sizes and strides of a view, from those of its source and from its other `operands`. They may all be
/// lowered values, or all be of type `index`.
pub(crate) fn derive(r: &mut Rewriter<'_>, old: &Old, source: Descriptor, operands: &[Value]) -> Descriptor {
    let (cx, result, mut operands) = (r.cx, memref(r, old.result_types[0]), operands.iter().copied());
    let mut view = match old.opcode {
        Opcode::MemRefSubView | Opcode::MemRefReinterpretCast => {
            let lists = View::of(cx, old.attrs);
            let [offsets, sizes, strides] =
                [&lists.offsets, &lists.sizes, &lists.strides].map(|list| fill(list, &mut operands));
            if old.opcode == Opcode::MemRefSubView {
                let layout = memref(r, old.operand_types[0]).layout.expect("the verifier requires strides");
                let kept = lists.kept_dimensions(&lists.sliced(&layout), &result).expect("the verifier matched them");
                slice(r, source, [&offsets, &sizes, &strides], &kept)
            } else {
                Descriptor { offset: offsets[0], sizes, strides, ..source }
            }
        }
        Opcode::MemRefExpandShape => {
            let stated = r.original(old).numbers_attr(key::STATIC_OUTPUT_SHAPE).iter();
            let stated: Vec<_> = stated.map(|&size| (size != DYNAMIC).then_some(size)).collect();
            expand(r, source, fill(&stated, &mut operands), &groups(cx, old.attrs))
        }
        Opcode::MemRefCollapseShape => collapse(r, source, &groups(cx, old.attrs), &result),
        _ => {
            let order = permutation(cx, old.attrs).expect("the verifier requires a permutation");
            let permuted = |list: &[Index]| order.iter().map(|&at| list[at]).collect();
            Descriptor { sizes: permuted(&source.sizes), strides: permuted(&source.strides), ..source }
        }
    };
    view.settle(&result);
    view
}

fn slice(
    r: &mut Rewriter<'_>,
    source: Descriptor,
    [offsets, sizes, steps]: [&[Index]; 3],
    kept: &[usize],
) -> Descriptor {
    let distance = r.dot(offsets, &source.strides);
    Descriptor {
        offset: r.index_add(source.offset, distance),
        sizes: kept.iter().map(|&at| sizes[at]).collect(),
        strides: kept.iter().map(|&at| r.index_mul(source.strides[at], steps[at])).collect(),
        ..source
    }
}

fn expand(r: &mut Rewriter<'_>, source: Descriptor, sizes: Vec<Index>, groups: &[Vec<usize>]) -> Descriptor {
    let mut strides = vec![Index::Static(1); sizes.len()];
    for (group, &innermost) in groups.iter().zip(&source.strides) {
        let mut stride = innermost;
        for &at in group.iter().rev() {
            strides[at] = stride;
            stride = r.index_mul(stride, sizes[at]);
        }
    }
    Descriptor { sizes, strides, ..source }
}

fn collapse(r: &mut Rewriter<'_>, source: Descriptor, groups: &[Vec<usize>], result: &MemRef) -> Descriptor {
    let (mut sizes, mut strides) = (Vec::new(), Vec::new());
    for group in groups {
        let (mut size, mut stride) = (source.sizes[group[0]], source.strides[group[0]]);
        for &at in &group[1..] {
            size = r.index_mul(size, source.sizes[at]);
            // A dimension of size 1 may have any stride, so the innermost of the others counts.
            if !result.is_contiguous {
                stride = r.index_if_one(source.sizes[at], stride, source.strides[at]);
            }
        }
        sizes.push(size);
        strides.push(stride);
    }
    if result.is_contiguous {
        strides = r.row_major(&sizes).0;
    }
    Descriptor { sizes, strides, ..source }
}

/// Any op that [`derive`] knows.
pub(super) fn restride(r: &mut Rewriter<'_>, old: &Old) -> Attempt<Value> {
    r.buffer(old.result_types[0])?;
    let ((_, source), operands) = (r.unpack(old.operands[0])?, r.all_lowered(&old.operands[1..])?);
    let view = derive(r, old, source, &operands);
    Ok(r.pack(&view))
}

/// `memref.view`
pub(super) fn typed_bytes(r: &mut Rewriter<'_>, old: &Old) -> Attempt<Value> {
    let ((_, source), operands) = (r.unpack(old.operands[0])?, r.all_lowered(&old.operands[1..])?);
    let sizes = fill(&r.buffer(old.result_types[0])?.sizes, &mut operands[1..].iter().copied());
    let aligned = r.advance(Type::I8, source.aligned, Index::Dynamic(operands[0]), Flags::empty());
    let (strides, _) = r.row_major(&sizes);
    Ok(r.pack(&Descriptor { allocated: source.allocated, aligned, offset: Index::Static(0), sizes, strides }))
}

pub(super) fn metadata(r: &mut Rewriter<'_>, old: &Old) -> Attempt<Values> {
    let (_, source) = r.unpack(old.operands[0])?;
    let base = r.pack(&Descriptor { offset: Index::Static(0), sizes: Vec::new(), strides: Vec::new(), ..source });
    let numbers = [source.offset].into_iter().chain(source.sizes).chain(source.strides);
    Ok([base].into_iter().chain(numbers.map(|number| r.index_value(number))).collect())
}

pub(super) fn aligned_pointer(r: &mut Rewriter<'_>, old: &Old) -> Attempt<Value> {
    let ((_, source), index) = (r.unpack(old.operands[0])?, r.config.index);
    Ok(r.cast(Opcode::PtrToInt, source.aligned, index))
}

/// States that the first element is aligned.
pub(super) fn assume_alignment(r: &mut Rewriter<'_>, old: &Old) -> Attempt<Value> {
    let (cx, (buffer, descriptor)) = (r.cx, r.unpack(old.operands[0])?);
    let bytes = r.original(old).int_attr(key::ALIGNMENT).unwrap_or(1);
    let operands = [r.splat(Type::I1, 1), r.start(&buffer, &descriptor), r.splat(Type::I64, bytes)];
    let attrs = cx.dict_attr([
        (key::OP_BUNDLE_SIZES, cx.dense_array_attr(Type::I32, [2])),
        (llvm::key::OP_BUNDLE_TAGS, cx.array_attr([cx.string_attr("align")])),
    ]);
    r.insert(NewOp::new(Opcode::Assume).operands(&operands).attrs(attrs));
    r.lowered(old.operands[0])
}
