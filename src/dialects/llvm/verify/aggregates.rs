//! The rules of ops that build or take apart structs, arrays and vectors.

use crate::Diagnostic;
use crate::dialects::llvm::key;
use crate::ir::def::Class;
use crate::ir::{OpRef, Opcode, Type, TypeData};
use crate::verify::{Check, Verifier, ensure, fail};

/// The largest vector, in bits, that `vector.insert` and `vector.extract` take.
const SUBVECTOR_BITS: u64 = 1 << 17;

/// The type at an op's `position` in its first operand.
fn member<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Result<Type, Diagnostic> {
    op.numbers_attr(key::POSITION).iter().try_fold(op.operand_type(0), |ty, &index| {
        ensure!(
            verifier.is(ty, Class::Aggregate),
            op,
            "expected LLVM IR structure/array type, got: {}",
            verifier.show(ty)
        );
        let Some(member) = verifier.cx.member_type(ty, index) else { fail!(op, "position out of bounds: {index}") };
        Ok(member)
    })
}

pub(crate) fn extract_value<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let member = member(verifier, op)?;
    ensure!(
        member == op.result_type(),
        op,
        "Type mismatch: extracting from {} should produce {} but this op returns {}",
        verifier.show(op.operand_type(0)),
        verifier.show(member),
        verifier.show(op.result_type())
    );
    Ok(())
}

pub(crate) fn insert_value<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let (container, value) = (op.operand_type(0), op.operand_type(1));
    ensure!(
        member(verifier, op)? == value,
        op,
        "Type mismatch: cannot insert {} into {}",
        verifier.show(value),
        verifier.show(container)
    );
    Ok(())
}

pub(crate) fn shuffle<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let (input, mask) = (op.operand_type(0), op.numbers_attr(key::MASK));
    let is_scalable = verifier.cx.is_scalable(input);
    if is_scalable && op.opcode() == Opcode::ShuffleVector {
        ensure!(mask.iter().all(|&lane| lane == 0), op, "expected a splat operation for scalable vectors");
    }
    let result = op.result_type();
    ensure!(
        verifier.cx.vector_lanes(result) == Some((mask.len() as u64, is_scalable))
            && verifier.cx.scalar_type(result) == verifier.cx.scalar_type(input),
        op,
        "result must have the operands' element type and one element for each in the mask, but got {}",
        verifier.show(result)
    );
    Ok(())
}

pub(crate) fn sincos<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let (operand, result) = (op.operand_type(0), op.result_type());
    ensure!(
        matches!(verifier.cx.type_data(result), TypeData::Struct { fields: Some(fields), .. } if **fields == [operand; 2]),
        op,
        "expected result type to be an homogeneous struct with two elements matching the operand type, but got {}",
        verifier.show(result)
    );
    Ok(())
}

fn subvector<'m>(verifier: &Verifier<'m>, op: OpRef<'m>, whole: Type, part: Type, doing: &str) -> Check {
    let bits = |ty| {
        let width = verifier.cx.scalar_width(verifier.cx.scalar_type(ty)).unwrap_or(0);
        verifier.cx.vector_lanes(ty).map_or(0, |(len, _)| len.saturating_mul(width.into()))
    };
    let is_small = bits(whole).max(bits(part)) <= SUBVECTOR_BITS;
    ensure!(is_small, op, "failed to verify that vectors are not bigger than 2^17 bits.");
    let fits = verifier.cx.is_scalable(whole) || !verifier.cx.is_scalable(part);
    ensure!(fits, op, "failed to verify that it is not {doing} fixed-length vectors.");
    Ok(())
}

pub(crate) fn interleave<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let (half, whole) = (op.operand_type(0), op.result_type());
    let doubled = verifier.cx.vector_lanes(half).map(|(len, is_scalable)| (len.saturating_mul(2), is_scalable));
    ensure!(
        verifier.cx.vector_lanes(whole) == doubled && verifier.cx.scalar_type(whole) == verifier.cx.scalar_type(half),
        op,
        "failed to verify that result has twice as many elements as 'vec1'"
    );
    Ok(())
}

/// An operand that has one pointer for each element of `data`.
fn lane_pointers<'m>(verifier: &Verifier<'m>, op: OpRef<'m>, index: usize, data: Type) -> Check {
    let pointers = op.operand_type(index);
    let expected = verifier.cx.with_scalar_type(data, verifier.cx.scalar_type(pointers));
    ensure!(pointers == expected, op, "expected operand #{} type to be {}", index + 1, verifier.show(expected));
    Ok(())
}

pub(crate) fn vector_extract<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    subvector(verifier, op, op.operand_type(0), op.result_type(), "extracting scalable from")
}

pub(crate) fn vector_insert<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    subvector(verifier, op, op.operand_type(0), op.operand_type(1), "inserting scalable into")
}

pub(crate) fn gather<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    lane_pointers(verifier, op, 0, op.result_type())
}

pub(crate) fn scatter<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    lane_pointers(verifier, op, 1, op.operand_type(0))
}
