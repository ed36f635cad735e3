//! The rules of ops that compute addresses or access memory.

use super::types::{TargetUse, is_scalable};
use super::{Check, Verifier};
use crate::dialect::signature::Class;
use crate::dialect::{DYNAMIC_INDEX, enums};
use crate::ir::{OpRef, Type, TypeData};

fn ordering(op: OpRef<'_>, name: &str) -> &'static str {
    enums::ORDERING.keyword(enums::ORDERING.of(op, name)).unwrap_or_default()
}

fn is_at_least_monotonic(ordering: &str) -> bool {
    !matches!(ordering, "not_atomic" | "unordered")
}

/// Whether this is MLIR's own op, which takes fewer types than the `rt.*` op that stands for it.
fn is_native(op: OpRef<'_>) -> bool {
    op.opcode().def().stands_for.is_none()
}

impl<'m> Verifier<'m> {
    pub(super) fn alloca(&self, op: OpRef<'m>) -> Check {
        let is_allowed = op.type_attr("elem_type").is_some_and(|ty| self.allows(ty, TargetUse::Memory));
        ensure!(is_allowed, op, "this target extension type cannot be used in alloca");
        Ok(())
    }

    pub(super) fn gep(&self, op: OpRef<'m>) -> Check {
        let indices = op.numbers_attr("rawConstantIndices");
        ensure!(
            indices.iter().filter(|&&index| index == DYNAMIC_INDEX).count() == op.operands().len() - 1,
            op,
            "expected as many dynamic indices as specified in 'rawConstantIndices'"
        );
        let mut ty = op.type_attr("elem_type").unwrap_or(Type::VOID);
        // The first index steps over whole elements.
        for (place, &index) in indices.iter().enumerate().skip(1) {
            ty = match *self.cx.type_data(ty) {
                TypeData::Array { element, .. } | TypeData::Vector { element, .. } => element,
                TypeData::Struct { .. } => {
                    ensure!(index != DYNAMIC_INDEX, op, "expected index {place} indexing a struct to be constant");
                    let Some(field) = self.cx.member_type(ty, index) else {
                        fail!(op, "index {place} indexing a struct is out of bounds");
                    };
                    field
                }
                _ => fail!(op, "type {} cannot be indexed (index #{place})", self.show(ty)),
            };
        }
        Ok(())
    }

    pub(super) fn load(&self, op: OpRef<'m>) -> Check {
        self.dereferenceable(op)?;
        self.access(op, op.result_type(), "release")
    }

    pub(super) fn store(&self, op: OpRef<'m>) -> Check {
        self.access(op, op.operand_type(0), "acquire")
    }

    pub(super) fn dereferenceable(&self, op: OpRef<'m>) -> Check {
        let is_fit = self.is(op.result_type(), Class::Ptr) || !op.has_attr("dereferenceable");
        ensure!(is_fit, op, "expected op to return a single LLVM pointer type");
        Ok(())
    }

    fn access(&self, op: OpRef<'m>, ty: Type, wrong_direction: &str) -> Check {
        let ordering = ordering(op, "ordering");
        if ordering == "not_atomic" {
            ensure!(!op.has_attr("syncscope"), op, "expected syncscope to be null for non-atomic access");
            return Ok(());
        }
        ensure!(self.is_atomic(ty) || !is_native(op), op, "unsupported type {} for atomic access", self.show(ty));
        ensure!(ordering != wrong_direction && ordering != "acq_rel", op, "unsupported ordering '{ordering}'");
        ensure!(op.has_attr("alignment"), op, "expected alignment for atomic access");
        Ok(())
    }

    fn is_atomic(&self, ty: Type) -> bool {
        self.cx.is_pointer(ty) || self.cx.scalar_width(ty).is_some_and(|width| width >= 8 && width.is_power_of_two())
    }

    pub(super) fn atomic_rmw(&self, op: OpRef<'m>) -> Check {
        let ty = op.operand_type(1);
        match enums::ATOMIC_OP.keyword(enums::ATOMIC_OP.of(op, "bin_op")).unwrap_or_default() {
            _ if !is_native(op) => {}
            "xchg" => ensure!(self.is_atomic(ty), op, "unexpected LLVM IR type for 'xchg' bin_op"),
            float if float.starts_with('f') => {
                ensure!(!is_scalable(self.cx, ty), op, "expected LLVM IR fixed vector type");
                let part = if self.is(ty, Class::Vector) { " for vector element" } else { "" };
                ensure!(self.is(ty, Class::Floats), op, "expected LLVM IR floating point type{part}");
            }
            _ => ensure!(
                matches!(self.cx.int_width(ty), Some(8 | 16 | 32 | 64)),
                op,
                "expected LLVM IR integer type of 8, 16, 32 or 64 bits"
            ),
        }
        ensure!(is_at_least_monotonic(ordering(op, "ordering")), op, "expected at least 'monotonic' ordering");
        Ok(())
    }

    pub(super) fn cmpxchg(&self, op: OpRef<'m>) -> Check {
        let ty = op.operand_type(1);
        ensure!(
            op.result_type() == self.cx.struct_type(&[ty, Type::I1]),
            op,
            "failed to verify that result #0 has an LLVM struct type consisting of the type of operand #2 and a bool"
        );
        let is_supported = self.is_atomic(ty) && self.is(ty, Class::Comparable);
        ensure!(is_supported || !is_native(op), op, "unexpected LLVM IR type {}", self.show(ty));
        let (success, failure) = (ordering(op, "success_ordering"), ordering(op, "failure_ordering"));
        ensure!([success, failure].into_iter().all(is_at_least_monotonic), op, "ordering must be at least 'monotonic'");
        ensure!(!matches!(failure, "release" | "acq_rel"), op, "failure ordering cannot be 'release' or 'acq_rel'");
        Ok(())
    }

    pub(super) fn fence(&self, op: OpRef<'m>) -> Check {
        ensure!(
            matches!(ordering(op, "ordering"), "acquire" | "release" | "acq_rel" | "seq_cst"),
            op,
            "can be given only acquire, release, acq_rel, and seq_cst orderings"
        );
        Ok(())
    }
}
