//! The rules of the ops that give another memref for the same data.

use super::strided::{Layout, MemRef, View};
use super::verify::{may_agree, memref, shapes_may_agree};
use crate::Diagnostic;
use crate::ir::{Attr, AttrData, OpRef, Type, TypeData};
use crate::verify::{Check, Verifier, ensure, fail};

fn spelled(number: Option<i64>) -> String {
    number.map_or_else(|| "dynamic".to_owned(), |number| number.to_string())
}

/// The lists of a view, which are to have these lengths.
fn lists(op: OpRef<'_>, lengths: [usize; 3]) -> Result<View, Diagnostic> {
    let view = View::of(op.context(), op.attrs());
    let named = [("offset", &view.offsets), ("size", &view.sizes), ("stride", &view.strides)];
    for ((name, list), expected) in named.into_iter().zip(lengths) {
        ensure!(list.len() == expected, op, "expected {expected} {name} values, got {}", list.len());
        if let Some(number) = list.iter().flatten().find(|&&number| number < 0 && name != "stride") {
            fail!(op, "expected {name}s to be non-negative, but got {number}");
        }
    }
    for (group, expected) in ["offsets", "sizes", "strides"].into_iter().zip(view.operand_counts()) {
        let found = op.group(group).len();
        ensure!(found == expected, op, "expected {expected} dynamic {group}, got {found}");
    }
    Ok(view)
}

fn in_bounds(op: OpRef<'_>, view: &View, source: &MemRef) -> Check {
    for (at, &extent) in source.sizes.iter().enumerate() {
        let (Some(extent), Some(offset)) = (extent, view.offsets[at]) else { continue };
        ensure!(offset < extent, op, "offset {at} is out-of-bounds: {offset} >= {extent}");
        let (Some(size @ 1..), Some(stride)) = (view.sizes[at], view.strides[at]) else { continue };
        let last = i128::from(offset) + i128::from(size - 1) * i128::from(stride);
        ensure!(last < extent.into(), op, "slice along dimension {at} runs out-of-bounds: {last} >= {extent}");
    }
    Ok(())
}

pub(super) fn strided<'m>(verifier: &Verifier<'m>, op: OpRef<'m>, ty: Type) -> Result<(MemRef, Layout), Diagnostic> {
    let memref = memref(verifier, ty);
    let Some(layout) = memref.layout.clone() else {
        fail!(op, "expected a strided layout, but got {}", verifier.show(ty))
    };
    Ok((memref, layout))
}

pub(super) fn same_data<'m>(verifier: &Verifier<'m>, op: OpRef<'m>, source: &MemRef, result: &MemRef) -> Check {
    for (agree, what) in
        [(source.space == result.space, "memory spaces"), (source.element == result.element, "element types")]
    {
        ensure!(
            agree,
            op,
            "different {what} specified for source type {} and result type {}",
            verifier.show(op.operand_type(0)),
            verifier.show(op.result_type())
        );
    }
    Ok(())
}

pub(super) fn cast<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let (from, to) = (memref(verifier, op.operand_type(0)), memref(verifier, op.result_type()));
    let layouts_may_agree = match (&from.layout, &to.layout) {
        _ if !from.is_ranked || !to.is_ranked => from.is_ranked || to.is_ranked,
        (Some(a), Some(b)) => {
            // The stride of a dimension of size 1 is never used.
            let mut strides = a.strides.iter().zip(&b.strides).zip(from.sizes.iter().zip(&to.sizes));
            may_agree((&a.offset, &b.offset))
                && strides.all(|(pair, sizes)| may_agree(pair) || *sizes.0 == Some(1) || *sizes.1 == Some(1))
        }
        _ => layout_attr(verifier, op.operand_type(0)) == layout_attr(verifier, op.result_type()),
    };
    let is_same_data = from.element == to.element && from.space == to.space;
    verifier.cast_compatible(op, is_same_data && shapes_may_agree(&from, &to) && layouts_may_agree)
}

pub(super) fn layout_attr(verifier: &Verifier<'_>, ty: Type) -> Option<Attr> {
    if let TypeData::MemRef { layout, .. } = *verifier.cx.type_data(ty) { layout } else { None }
}

pub(super) fn subview<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let (source, layout) = strided(verifier, op, op.operand_type(0))?;
    let (result, stated) = strided(verifier, op, op.result_type())?;
    let view = lists(op, [source.rank(); 3])?;
    same_data(verifier, op, &source, &result)?;
    let sliced = view.sliced(&layout);
    if view.kept_dimensions(&sliced, &result).is_some() && sliced.offset == stated.offset {
        return in_bounds(op, &view, &source);
    }
    let shape = Some(view.sizes.iter().map(|size| size.map(|size| size as u64)).collect());
    let layout = Some(verifier.cx.attr(AttrData::Strided { strides: sliced.strides.into(), offset: sliced.offset }));
    let expected = verifier.cx.ty(TypeData::MemRef { shape, element: source.element, layout, space: source.space });
    fail!(op, "expected result type to be {} or a rank-reduced version", verifier.show(expected))
}

pub(super) fn reinterpret_cast<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let (result, layout) = strided(verifier, op, op.result_type())?;
    let view = lists(op, [1, result.rank(), result.rank()])?;
    same_data(verifier, op, &memref(verifier, op.operand_type(0)), &result)?;
    let parts = [
        ("size", &result.sizes[..], &view.sizes),
        ("offset", &[layout.offset][..], &view.offsets),
        ("stride", &layout.strides[..], &view.strides),
    ];
    for (name, stated, given) in parts {
        for (at, (&stated, &given)) in stated.iter().zip(given).enumerate() {
            ensure!(
                stated.is_none() || stated == given,
                op,
                "expected result type with {name} = {} instead of {}{}",
                spelled(given),
                spelled(stated),
                if name == "offset" { String::new() } else { format!(" in dim = {at}") }
            );
        }
    }
    Ok(())
}

pub(super) fn strided_metadata<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let MemRef { element, space, sizes, .. } = strided(verifier, op, op.operand_type(0))?.0;
    let base = verifier.cx.ty(TypeData::MemRef { shape: Some([].into()), element, layout: None, space });
    ensure!(
        op.result_type() == base,
        op,
        "result #0 must be {}, but got {}",
        verifier.show(base),
        verifier.show(op.result_type())
    );
    let (expected, found) = (2 + 2 * sizes.len(), op.results().len());
    ensure!(found == expected, op, "requires {expected} results, but found {found}");
    Ok(())
}
