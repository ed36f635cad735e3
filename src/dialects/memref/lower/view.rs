//! The ops that give another descriptor for the same data.

use super::descriptor::Descriptor;
use super::{Index, fill};
use crate::convert::{Attempt, Old, Rewriter, Values};
use crate::dialects::memref::strided::{Layout, View};
use crate::ir::Value;

pub(super) fn cast(r: &mut Rewriter<'_>, old: &Old) -> Attempt<Value> {
    let (from, to) = (r.buffer(old.operand_types[0])?, r.buffer(old.result_types[0])?);
    let source = r.lowered(old.operands[0])?;
    Ok(match (from.is_ranked, to.is_ranked) {
        (true, false) => {
            let (result, ty) = (old.results[0], r.type_of(source));
            let (rank, slot) = (r.index_value(Index::Static(from.rank() as i64)), r.descriptor_slot(result, ty)?);
            r.store(source, slot);
            r.unranked(rank, slot)
        }
        (false, true) => r.load_ranked(source, r.config.descriptor_type(to.pointer, to.rank())),
        _ => source,
    })
}

/// A view's offsets, sizes and strides.
fn lists(r: &mut Rewriter<'_>, old: &Old, view: &View) -> Attempt<[Vec<Index>; 3]> {
    let mut operands = r.all_lowered(&old.operands[1..])?.into_iter();
    Ok([&view.offsets, &view.sizes, &view.strides].map(|list| fill(list, &mut operands)))
}

pub(super) fn subview(r: &mut Rewriter<'_>, old: &Old) -> Attempt<Value> {
    let (view, result) = (View::of(r.cx, old.attrs), r.buffer(old.result_types[0])?);
    let ((buffer, source), [offsets, sizes, steps]) = (r.unpack(old.operands[0])?, lists(r, old, &view)?);
    let sliced = view.sliced(&Layout { offset: buffer.offset, strides: buffer.strides.clone() });
    let kept = view.kept_dimensions(&sliced, &result).expect("the verifier matched the dimensions");
    let distance = r.dot(&offsets, &source.strides);
    let descriptor = Descriptor {
        offset: r.index_add(source.offset, distance),
        sizes: kept.iter().map(|&at| sizes[at]).collect(),
        strides: kept.iter().map(|&at| r.index_mul(source.strides[at], steps[at])).collect(),
        ..source
    };
    Ok(r.pack(&descriptor))
}

pub(super) fn reinterpret(r: &mut Rewriter<'_>, old: &Old) -> Attempt<Value> {
    r.buffer(old.result_types[0])?;
    let ((_, source), [offsets, sizes, strides]) =
        (r.unpack(old.operands[0])?, lists(r, old, &View::of(r.cx, old.attrs))?);
    Ok(r.pack(&Descriptor { offset: offsets[0], sizes, strides, ..source }))
}

pub(super) fn metadata(r: &mut Rewriter<'_>, old: &Old) -> Attempt<Values> {
    let (_, source) = r.unpack(old.operands[0])?;
    let base = r.pack(&Descriptor { offset: Index::Static(0), sizes: Vec::new(), strides: Vec::new(), ..source });
    let numbers = [source.offset].into_iter().chain(source.sizes).chain(source.strides);
    Ok([base].into_iter().chain(numbers.map(|number| r.index_value(number))).collect())
}
