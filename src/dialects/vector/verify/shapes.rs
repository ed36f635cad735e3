//! The ops that move elements about, and those that make masks.

use crate::dialects::memref::ops::DYNAMIC;
use crate::dialects::vector::key;
use crate::dialects::vector::shape::{Dim, count, dims, integers, is_vector, split, vector, vector_or_scalar};
use crate::ir::{OpRef, Opcode, Type};
use crate::verify::{Check, Verifier, ensure};

/// A subscript that makes the result poison.
const POISON: i64 = -1;

/// The dimensions of the first operand and the first result, which must have one type of element.
fn shapes<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check<[&'m [Dim]; 2]> {
    let (cx, types) = (verifier.context(), [op.operand_type(0), op.body().value_type(op.results()[0])]);
    ensure!(cx.scalar_type(types[0]) == cx.scalar_type(types[1]), op, "has different source and result element types");
    Ok(types.map(|ty| dims(cx, ty)))
}

pub(crate) fn broadcast<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let [from, to] = shapes(verifier, op)?;
    ensure!(from.len() <= to.len(), op, "source rank higher than destination rank");
    for (from, to) in from.iter().rev().zip(to.iter().rev()) {
        ensure!(from == to || *from == (1, false), op, "dimension mismatch ({} vs. {})", from.0, to.0);
    }
    Ok(())
}

pub(crate) fn shape_cast<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let [from, to] = shapes(verifier, op)?;
    ensure!(
        count(from) == count(to),
        op,
        "has different number of elements at source ({}) and result ({})",
        count(from),
        count(to)
    );
    let [from, to] = [from, to].map(|shape| shape.iter().filter(|dim| dim.1).count());
    ensure!(from == to, op, "has different number of scalable dims at source ({from}) and result ({to})");
    Ok(())
}

pub(crate) fn bitcast<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let cx = verifier.context();
    let [from, to] = [op.operand_type(0), op.result_type()].map(|ty| {
        let (outer, (lanes, is_scalable)) = split(dims(cx, ty));
        let bits = cx.scalar_width(cx.scalar_type(ty)).map(|width| lanes.saturating_mul(width.into()));
        (outer, is_scalable, bits)
    });
    ensure!(from.0 == to.0, op, "requires the same dimensions, apart from the last");
    ensure!(from == to && from.2.is_some(), op, "source/result bitwidth of the minor 1-D vectors must be equal");
    Ok(())
}

pub(crate) fn transpose<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let ([from, to], order) = (shapes(verifier, op)?, op.numbers_attr(key::PERMUTATION));
    let mut sorted = order.to_vec();
    sorted.sort_unstable();
    ensure!(sorted.into_iter().eq(0..from.len() as i64), op, "requires a permutation of its {} dimensions", from.len());
    ensure!(order.iter().map(|&at| &from[at as usize]).eq(to), op, "requires a result with the transposed dimensions");
    Ok(())
}

pub(crate) fn shuffle<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let (cx, [first, result], mask) = (verifier.context(), shapes(verifier, op)?, op.numbers_attr(key::MASK));
    let (second, element) = (dims(cx, op.operand_type(1)), cx.scalar_type(op.result_type()));
    ensure!(cx.scalar_type(op.operand_type(1)) == element, op, "has different source and result element types");
    ensure!(![first, second].concat().iter().any(|dim| dim.1), op, "requires vectors of fixed length");
    ensure!(first.get(1..) == second.get(1..), op, "requires operands that differ only in their first dimension");
    let expected = [&[(mask.len() as u64, false)], first.get(1..).unwrap_or_default()].concat();
    ensure!(result == expected, op, "requires a result of type {}", verifier.show(vector(cx, &expected, element)));
    let choices: i64 =
        [first, second].iter().map(|shape| shape.first().map_or(1, |dim| dim.0 as i64)).fold(0, i64::saturating_add);
    for (at, chosen) in mask.iter().enumerate() {
        ensure!((POISON..choices).contains(chosen), op, "mask index #{} out of range", at + 1);
    }
    Ok(())
}

pub(crate) fn interleave<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let [from, to] = shapes(verifier, op)?;
    let (half, whole) = if op.opcode() == Opcode::VecInterleave { (from, to) } else { (to, from) };
    let (outer, (lanes, is_scalable)) = split(half);
    ensure!(
        whole == [outer, &[(2 * lanes, is_scalable)]].concat(),
        op,
        "requires a last dimension that is twice the other's"
    );
    Ok(())
}

/// `vector.extract` and `vector.insert`.
pub(crate) fn place<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let (cx, position, is_read) =
        (verifier.context(), op.numbers_attr(key::STATIC_POSITION), op.opcode() == Opcode::VecExtract);
    let (whole, part) =
        if is_read { (op.operand_type(0), op.result_type()) } else { (op.result_type(), op.operand_type(0)) };
    let (shape, element) = (dims(cx, whole), cx.scalar_type(whole));
    let dynamic = position.iter().filter(|&&subscript| subscript == DYNAMIC).count();
    ensure!(dynamic == op.group("dynamic_position").len(), op, "mismatch between dynamic and static positions");
    ensure!(position.len() <= shape.len(), op, "expected position attribute of rank no greater than vector rank");
    for (at, (&subscript, dim)) in position.iter().zip(shape).enumerate() {
        let is_valid = subscript == DYNAMIC || (POISON..dim.0 as i64).contains(&subscript);
        ensure!(is_valid, op, "expected position attribute #{} to be -1 or an index into its dimension", at + 1);
    }
    let expected = vector_or_scalar(cx, &shape[position.len()..], element);
    let stand_in = vector(cx, if is_read { &[(1, false)] } else { &[] }, element);
    let fits = part == expected || !is_vector(cx, expected) && part == stand_in;
    ensure!(fits, op, "expected the part at this position to have type {}", verifier.show(expected));
    Ok(())
}

fn check_slice(op: OpRef<'_>, whole: &[Dim], offsets: &[i64], slice: &[Dim]) -> Check {
    ensure!(
        integers(op, key::STRIDES).iter().all(|&stride| stride == 1),
        op,
        "expected strides to be confined to [1, 2)"
    );
    for (at, ((whole, &offset), slice)) in whole.iter().zip(offsets).zip(slice).enumerate() {
        let end = u64::try_from(offset).ok().and_then(|offset| offset.checked_add(slice.0));
        ensure!(end.is_some_and(|end| end <= whole.0), op, "expected the slice to be within dimension {at}");
        ensure!(
            whole == slice || !whole.1 && !slice.1,
            op,
            "expected the slice to have all of scalable dimension {at}"
        );
    }
    Ok(())
}

pub(crate) fn extract_slice<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let ([whole, slice], [offsets, sizes, strides]) =
        (shapes(verifier, op)?, [key::OFFSETS, key::SIZES, key::STRIDES].map(|key| integers(op, key)));
    let len = offsets.len();
    ensure!(
        sizes.len() == len && strides.len() == len,
        op,
        "expected offsets, sizes and strides attributes of same size"
    );
    ensure!(len <= whole.len(), op, "expected offsets attribute of rank no greater than vector rank");
    let fits = slice.len() == whole.len()
        && slice[len..] == whole[len..]
        && slice.iter().zip(sizes).all(|(dim, size)| dim.0 as i64 == size);
    ensure!(fits, op, "expected a result with these sizes");
    check_slice(op, whole, &offsets, slice)
}

pub(crate) fn insert_slice<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let ([slice, whole], offsets) = (shapes(verifier, op)?, integers(op, key::OFFSETS));
    ensure!(offsets.len() == whole.len(), op, "expected offsets of same size as destination vector rank");
    ensure!(integers(op, key::STRIDES).len() == slice.len(), op, "expected strides of same size as source vector rank");
    ensure!(slice.len() <= whole.len(), op, "expected source rank to be no greater than destination rank");
    check_slice(op, whole, &offsets, &[&vec![(1, false); whole.len() - slice.len()], slice].concat())
}

pub(crate) fn scalable_part<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let [from, to] = shapes(verifier, op)?;
    let (whole, part) = if op.opcode() == Opcode::VecScalableExtract { (from, to) } else { (to, from) };
    ensure!(
        matches!((whole, part), ([(_, true)], [_])),
        op,
        "requires vectors of rank 1, of which the whole is scalable"
    );
    let is_aligned = op.int_attr(key::POS).is_some_and(|start| start >= 0 && (start as u64).is_multiple_of(part[0].0));
    ensure!(is_aligned, op, "requires a position that is a multiple of the part's length");
    Ok(())
}

pub(crate) fn elements<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let (whole, scalars) = match op.opcode() {
        Opcode::VecFromElements => (op.result_type(), op.operands()),
        _ => (op.operand_type(0), op.results()),
    };
    let shape = dims(verifier.context(), whole);
    ensure!(!shape.iter().any(|dim| dim.1), op, "requires a vector of fixed length");
    ensure!(count(shape) == scalars.len() as u64, op, "requires {} elements, but has {}", count(shape), scalars.len());
    Ok(())
}

pub(crate) fn step<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let (cx, ty) = (verifier.context(), op.result_type());
    ensure!(
        dims(cx, ty).len() == 1 && cx.scalar_type(ty) == Type::INDEX,
        op,
        "requires a vector of index values of rank 1"
    );
    Ok(())
}

pub(crate) fn mask_bounds<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let ((outer, lanes), bounds) =
        (split(dims(verifier.context(), op.result_type())), op.numbers_attr(key::MASK_DIM_SIZES));
    let given = if op.opcode() == Opcode::VecCreateMask { op.operands().len() } else { bounds.len() };
    ensure!(given == outer.len() + 1, op, "must specify a bound for each result vector dimension");
    for (&bound, &(len, is_scalable)) in bounds.iter().zip(outer.iter().chain([&lanes])) {
        ensure!(
            (0..=len as i64).contains(&bound),
            op,
            "array attr of size out of bounds of vector result dimension size"
        );
        ensure!(
            !is_scalable || bound == 0 || bound == len as i64,
            op,
            "only supports 'none set' or 'all set' scalable dimensions"
        );
    }
    ensure!(
        !bounds.contains(&0) || bounds.iter().all(|&bound| bound == 0),
        op,
        "expected all mask dim sizes to be zeros, as one is"
    );
    Ok(())
}
