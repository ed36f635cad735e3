//! Arithmetic on sizes, strides and offsets, which folds what is static.
//!
//! Values of type `index` give arith ops, and lowered ones give LLVM's.

use crate::convert::Rewriter;
use crate::dialects::llvm::{GepIndex, Predicate};
use crate::ir::{Flags, Opcode, Type, Value};

/// A size, stride, offset or subscript.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Index {
    Static(i64),
    Dynamic(Value),
}

/// A list in which each gap takes the next of `values`.
pub(crate) fn fill(list: &[Option<i64>], values: &mut impl Iterator<Item = Value>) -> Vec<Index> {
    list.iter().filter_map(|item| item.map(Index::Static).or_else(|| values.next().map(Index::Dynamic))).collect()
}

impl Rewriter<'_> {
    /// As a lowered value.
    pub(crate) fn index_value(&mut self, index: Index) -> Value {
        self.index_as(index, self.config.index)
    }

    /// As a value of type `ty`, which is `index` or what that is lowered to.
    pub(crate) fn index_as(&mut self, index: Index, ty: Type) -> Value {
        match index {
            Index::Static(number) if ty == Type::INDEX => self.arith_int(ty, number),
            Index::Static(number) => self.splat(ty, number),
            Index::Dynamic(value) => value,
        }
    }

    pub(crate) fn index_add(&mut self, lhs: Index, rhs: Index) -> Index {
        match (lhs, rhs) {
            (Index::Static(a), Index::Static(b)) => Index::Static(a.wrapping_add(b)),
            (Index::Static(0), other) | (other, Index::Static(0)) => other,
            (Index::Dynamic(value), other) | (other, Index::Dynamic(value)) => {
                self.compute([Opcode::ArithAddI, Opcode::Add], value, other)
            }
        }
    }

    pub(crate) fn index_mul(&mut self, lhs: Index, rhs: Index) -> Index {
        match (lhs, rhs) {
            (Index::Static(a), Index::Static(b)) => Index::Static(a.wrapping_mul(b)),
            (Index::Static(0), _) | (_, Index::Static(0)) => Index::Static(0),
            (Index::Static(1), other) | (other, Index::Static(1)) => other,
            (Index::Dynamic(value), other) | (other, Index::Dynamic(value)) => {
                self.compute([Opcode::ArithMulI, Opcode::Mul], value, other)
            }
        }
    }

    fn compute(&mut self, [high, low]: [Opcode; 2], lhs: Value, rhs: Index) -> Index {
        let ty = self.type_of(lhs);
        let rhs = self.index_as(rhs, ty);
        let result = self.binary(if ty == Type::INDEX { high } else { low }, lhs, rhs, Flags::NSW);
        Index::Dynamic(self.scaffold(result))
    }

    /// `if_one` where `tested` is 1, and else `other`.
    pub(crate) fn index_if_one(&mut self, tested: Index, if_one: Index, other: Index) -> Index {
        let Index::Dynamic(tested) = tested else { return if tested == Index::Static(1) { if_one } else { other } };
        let ty = self.type_of(tested);
        let [one, if_one, other] = [Index::Static(1), if_one, other].map(|index| self.index_as(index, ty));
        Index::Dynamic(if ty == Type::INDEX {
            let is_one = self.arith_compare(Predicate::Eq, tested, one);
            self.arith_select(is_one, if_one, other)
        } else {
            let is_one = self.icmp(Predicate::Eq, tested, one);
            self.select(is_one, if_one, other)
        })
    }

    /// The sum of the products of two lists.
    pub(crate) fn dot(&mut self, lhs: &[Index], rhs: &[Index]) -> Index {
        let mut total = Index::Static(0);
        for (&a, &b) in lhs.iter().zip(rhs) {
            let term = self.index_mul(a, b);
            total = self.index_add(total, term);
        }
        total
    }

    /// The strides of a contiguous buffer, and its number of elements.
    pub(crate) fn row_major(&mut self, sizes: &[Index]) -> (Vec<Index>, Index) {
        let (mut strides, mut count) = (vec![Index::Static(1); sizes.len()], Index::Static(1));
        for (stride, &size) in strides.iter_mut().zip(sizes).rev() {
            *stride = count;
            count = self.index_mul(count, size);
        }
        (strides, count)
    }

    /// `base` moved by some elements.
    pub(crate) fn advance(&mut self, element: Type, base: Value, by: Index, flags: Flags) -> Value {
        if by == Index::Static(0) {
            return base;
        }
        let by = self.index_value(by);
        self.gep(element, base, &[GepIndex::Dynamic(by)], flags)
    }
}
