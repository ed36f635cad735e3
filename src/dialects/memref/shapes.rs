//! The rules of the views that give their data another shape, element type or address space.

use super::key;
use super::ops::DYNAMIC;
use super::strided::{Layout, MemRef, groups, permutation, product};
use super::verify::memref;
use super::views::{layout_attr, same_data, strided};
use crate::Diagnostic;
use crate::ir::{AttrData, OpRef, Type, TypeData};
use crate::verify::{Check, Verifier, ensure, fail};

/// Whether a type states no layout but the usual one.
pub(super) fn is_plain(verifier: &Verifier<'_>, ty: Type) -> bool {
    layout_attr(verifier, ty)
        .is_none_or(|layout| verifier.cx.as_affine_map(layout).is_some_and(|map| map.is_identity()))
}

/// Fails unless the result has these sizes and this layout. `what` names the result in the message.
fn expect_result<'m>(
    verifier: &Verifier<'m>,
    op: OpRef<'m>,
    what: &str,
    sizes: &[Option<i64>],
    layout: Option<Layout>,
) -> Check {
    let (result, stated) = strided(verifier, op, op.result_type())?;
    let has_layout = layout.as_ref().map_or(is_plain(verifier, op.result_type()), |layout| *layout == stated);
    if result.sizes == sizes && has_layout {
        return same_data(verifier, op, &memref(verifier, op.operand_type(0)), &result);
    }
    let shape = Some(sizes.iter().map(|size| size.map(|size| size as u64)).collect());
    let layout = layout.map(|it| verifier.cx.attr(AttrData::Strided { strides: it.strides.into(), offset: it.offset }));
    let expected = verifier.cx.ty(TypeData::MemRef { shape, element: result.element, layout, space: result.space });
    fail!(op, "expected {what} type to be {} but found {}", verifier.show(expected), verifier.show(op.result_type()))
}

/// The dimensions of `expanded` that each one of `collapsed` stands for.
fn reassociation(op: OpRef<'_>, collapsed: &MemRef, expanded: &MemRef) -> Result<Vec<Vec<usize>>, Diagnostic> {
    let (groups, rank) = (groups(op.context(), op.attrs()), collapsed.rank());
    ensure!(
        groups.len() == rank,
        op,
        "invalid number of reassociation groups: found {}, expected {rank}",
        groups.len()
    );
    if rank == 0 {
        let are_ones = expanded.sizes.iter().all(|&size| size == Some(1));
        ensure!(are_ones, op, "rank 0 memrefs can only be extended/collapsed with/from ones");
        return Ok(groups);
    }
    let is_in_order = groups.iter().flatten().copied().eq(0..expanded.rank()) && !groups.iter().any(Vec::is_empty);
    ensure!(is_in_order, op, "reassociation indices must be contiguous, and cover the expanded rank");
    for (at, (group, &size)) in groups.iter().zip(&collapsed.sizes).enumerate() {
        match (size, group.iter().try_fold(1_i64, |total, &part| Some(total.saturating_mul(expanded.sizes[part]?)))) {
            (Some(size), Some(total)) => {
                ensure!(size == total, op, "collapsed dim size ({size}) must equal reassociation group size ({total})")
            }
            (None, None) => {}
            _ => fail!(op, "collapsed dim ({at}) must be dynamic if and only if reassociation group is dynamic"),
        }
    }
    Ok(groups)
}

pub(super) fn expand<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let ((source, layout), result) = (strided(verifier, op, op.operand_type(0))?, memref(verifier, op.result_type()));
    let (groups, stated) = (reassociation(op, &source, &result)?, op.numbers_attr(key::STATIC_OUTPUT_SHAPE));
    let (found, rank) = (stated.len(), result.rank());
    ensure!(
        found == rank,
        op,
        "expected number of static shape bounds to be equal to the output rank ({rank}) but found {found} inputs instead"
    );
    let dynamic = stated.iter().filter(|&&size| size == DYNAMIC).count();
    ensure!(dynamic == op.group(1).len(), op, "mismatch in dynamic dims in output_shape and static_output_shape");
    if let Some(at) = (0..rank).find(|&at| result.sizes[at].is_some_and(|size| size != stated[at])) {
        fail!(op, "invalid output shape provided at pos {at}");
    }
    let mut strides = vec![Some(1); rank];
    for (group, &innermost) in groups.iter().zip(&layout.strides) {
        let mut stride = innermost;
        for &at in group.iter().rev() {
            strides[at] = stride;
            stride = product(stride, result.sizes[at]);
        }
    }
    let layout = (!is_plain(verifier, op.operand_type(0))).then_some(Layout { strides, ..layout });
    expect_result(verifier, op, "expanded", &result.sizes, layout)
}

pub(super) fn collapse<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let ((source, layout), result) = (strided(verifier, op, op.operand_type(0))?, memref(verifier, op.result_type()));
    let mut strides = Vec::new();
    for group in reassociation(op, &result, &source)? {
        // The stride of a dimension of size 1 is never used, and a dynamic size may be 1.
        let last = group.iter().copied().rfind(|&at| source.sizes[at] != Some(1)).unwrap_or(group[0]);
        let innermost = layout.strides[last].filter(|_| source.sizes[last].is_some() || last == group[0]);
        let mut expected = innermost;
        for at in (group[0]..last).rev() {
            expected = product(expected, source.sizes[at + 1]);
            let has_gap = source.sizes[at] != Some(1) && expected.zip(layout.strides[at]).is_some_and(|(a, b)| a != b);
            ensure!(!has_gap, op, "invalid source layout map or collapsing non-contiguous dims");
        }
        strides.push(innermost);
    }
    let layout = (!is_plain(verifier, op.operand_type(0))).then_some(Layout { strides, ..layout });
    expect_result(verifier, op, "collapsed", &result.sizes, layout)
}

pub(super) fn transpose<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let (source, layout) = strided(verifier, op, op.operand_type(0))?;
    let Some(order) = permutation(op.context(), op.attrs()) else { fail!(op, "expected a permutation map") };
    ensure!(order.len() == source.rank(), op, "expected a permutation map of same rank as the input");
    let permuted = |list: &[Option<i64>]| order.iter().map(|&at| list[at]).collect::<Vec<_>>();
    let layout = Layout { strides: permuted(&layout.strides), ..layout };
    expect_result(verifier, op, "transposed", &permuted(&source.sizes), Some(layout))
}

pub(super) fn view<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let (from, to) = (op.operand_type(0), op.result_type());
    let (source, result) = (memref(verifier, from), memref(verifier, to));
    let is_bytes = source.rank() == 1 && source.element == Type::I8;
    ensure!(
        is_bytes,
        op,
        "operand #0 must be 1D memref of 8-bit signless integer values, but got {}",
        verifier.show(from)
    );
    for (ty, role) in [(from, "base"), (to, "result")] {
        ensure!(is_plain(verifier, ty), op, "unsupported map for {role} memref type {}", verifier.show(ty));
    }
    ensure!(
        source.space == result.space,
        op,
        "different memory spaces specified for base memref type {} and view memref type {}",
        verifier.show(from),
        verifier.show(to)
    );
    ensure!(
        op.group("sizes").len() == result.dynamic_sizes(),
        op,
        "incorrect number of size operands for type {}",
        verifier.show(to)
    );
    Ok(())
}

pub(super) fn reshape<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let [source, shape, result] =
        [op.operand_type(0), op.operand_type(1), op.result_type()].map(|ty| memref(verifier, ty));
    let is_list = shape.rank() == 1 && verifier.cx.int_width(shape.element).is_some();
    ensure!(
        is_list,
        op,
        "operand #1 must be 1D memref of signless integer or index values, but got {}",
        verifier.show(op.operand_type(1))
    );
    ensure!(
        source.element == result.element,
        op,
        "element types of source and destination memref types should be the same"
    );
    for (ty, role) in [(op.operand_type(0), "source"), (op.result_type(), "result")] {
        ensure!(is_plain(verifier, ty), op, "{role} memref type should have identity affine map");
    }
    if result.is_ranked {
        let Some(length) = shape.sizes[0] else {
            fail!(op, "cannot use shape operand with dynamic length to reshape to statically-ranked memref type")
        };
        ensure!(length == result.rank() as i64, op, "length of shape operand differs from the result's memref rank");
    }
    same_data(verifier, op, &source, &result)
}

pub(super) fn space_cast<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let (from, to) = (memref(verifier, op.operand_type(0)), memref(verifier, op.result_type()));
    let is_alike = from.is_ranked == to.is_ranked && from.element == to.element && from.layout == to.layout;
    verifier.cast_compatible(op, is_alike && from.sizes == to.sizes)
}
