//! The rules of ops that build or take apart structs, arrays and vectors.

use super::types::{is_scalable, lanes};
use super::{Check, Verifier};
use crate::Diagnostic;
use crate::dialect::signature::Class;
use crate::ir::{OpRef, Opcode, Type, TypeData};

/// The largest vector, in bits, that `vector.insert` and `vector.extract` take.
const SUBVECTOR_BITS: u64 = 1 << 17;

impl<'m> Verifier<'m> {
    /// The type at an op's `position` in its first operand.
    fn member(&self, op: OpRef<'m>) -> Result<Type, Diagnostic> {
        op.numbers_attr("position").iter().try_fold(op.operand_type(0), |ty, &index| {
            ensure!(self.is(ty, Class::Aggregate), op, "expected LLVM IR structure/array type, got: {}", self.show(ty));
            let Some(member) = self.cx.member_type(ty, index) else { fail!(op, "position out of bounds: {index}") };
            Ok(member)
        })
    }

    pub(super) fn extract_value(&self, op: OpRef<'m>) -> Check {
        let member = self.member(op)?;
        ensure!(
            member == op.result_type(),
            op,
            "Type mismatch: extracting from {} should produce {} but this op returns {}",
            self.show(op.operand_type(0)),
            self.show(member),
            self.show(op.result_type())
        );
        Ok(())
    }

    pub(super) fn insert_value(&self, op: OpRef<'m>) -> Check {
        let (container, value) = (op.operand_type(0), op.operand_type(1));
        ensure!(
            self.member(op)? == value,
            op,
            "Type mismatch: cannot insert {} into {}",
            self.show(value),
            self.show(container)
        );
        Ok(())
    }

    pub(super) fn shuffle(&self, op: OpRef<'m>) -> Check {
        let (input, mask) = (op.operand_type(0), op.numbers_attr("mask"));
        let is_scalable = is_scalable(self.cx, input);
        if is_scalable && op.opcode() == Opcode::ShuffleVector {
            ensure!(mask.iter().all(|&lane| lane == 0), op, "expected a splat operation for scalable vectors");
        }
        let result = op.result_type();
        ensure!(
            lanes(self.cx, result) == Some((mask.len() as u64, is_scalable))
                && self.cx.scalar_type(result) == self.cx.scalar_type(input),
            op,
            "result must have the operands' element type and one element for each in the mask, but got {}",
            self.show(result)
        );
        Ok(())
    }

    pub(super) fn sincos(&self, op: OpRef<'m>) -> Check {
        let (operand, result) = (op.operand_type(0), op.result_type());
        ensure!(
            matches!(self.cx.type_data(result), TypeData::Struct { fields: Some(fields), .. } if **fields == [operand; 2]),
            op,
            "expected result type to be an homogeneous struct with two elements matching the operand type, but got {}",
            self.show(result)
        );
        Ok(())
    }

    pub(super) fn subvector(&self, op: OpRef<'m>, whole: Type, part: Type, doing: &str) -> Check {
        let bits = |ty| {
            let width = self.cx.scalar_width(self.cx.scalar_type(ty)).unwrap_or(0);
            lanes(self.cx, ty).map_or(0, |(len, _)| len.saturating_mul(width.into()))
        };
        let is_small = bits(whole).max(bits(part)) <= SUBVECTOR_BITS;
        ensure!(is_small, op, "failed to verify that vectors are not bigger than 2^17 bits.");
        let fits = is_scalable(self.cx, whole) || !is_scalable(self.cx, part);
        ensure!(fits, op, "failed to verify that it is not {doing} fixed-length vectors.");
        Ok(())
    }

    pub(super) fn interleave(&self, op: OpRef<'m>) -> Check {
        let (half, whole) = (op.operand_type(0), op.result_type());
        let doubled = lanes(self.cx, half).map(|(len, is_scalable)| (len.saturating_mul(2), is_scalable));
        ensure!(
            lanes(self.cx, whole) == doubled && self.cx.scalar_type(whole) == self.cx.scalar_type(half),
            op,
            "failed to verify that result has twice as many elements as 'vec1'"
        );
        Ok(())
    }

    /// An operand that has one pointer for each element of `data`.
    pub(super) fn lane_pointers(&self, op: OpRef<'m>, index: usize, data: Type) -> Check {
        let pointers = op.operand_type(index);
        let expected = self.cx.with_scalar_type(data, self.cx.scalar_type(pointers));
        ensure!(pointers == expected, op, "expected operand #{} type to be {}", index + 1, self.show(expected));
        Ok(())
    }
}
