//! Memref descriptors, and the index arithmetic on them.
//!
//! A ranked memref is `{allocated, aligned, offset, sizes[rank], strides[rank]}`. An unranked one is `{rank, pointer}`,
//! and points at such a descriptor.

use std::iter::successors;

use super::Attempt;
use super::rewriter::Rewriter;
use super::types::Buffer;
use crate::ir::{Flags, GepIndex, OpRef, Opcode, Type, Value};

/// How far back a chain of `insertvalue` is searched for a member.
const SEARCH_DEPTH: usize = 64;
const SIZES: i32 = 3;

/// A size, stride, offset or subscript.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Index {
    Static(i64),
    Dynamic(Value),
}

/// A ranked memref, taken apart. What its type states is static.
#[derive(Clone)]
pub(super) struct Descriptor {
    pub allocated: Value,
    pub aligned: Value,
    pub offset: Index,
    pub sizes: Vec<Index>,
    pub strides: Vec<Index>,
}

/// The places of the scalars in a ranked memref's descriptor, in the order in which a call passes them.
pub(super) fn ranked_fields(rank: usize) -> Vec<Vec<i64>> {
    let lists = [3, 4].into_iter().flat_map(|list| (0..rank as i64).map(move |at| vec![list, at]));
    (0..3).map(|field| vec![field]).chain(lists).collect()
}

/// The same for any memref.
pub(super) fn fields(buffer: &Buffer) -> Vec<Vec<i64>> {
    if buffer.is_ranked { ranked_fields(buffer.rank()) } else { vec![vec![0], vec![1]] }
}

/// A list in which each gap takes the next of `values`.
pub(super) fn fill(list: &[Option<i64>], values: &mut impl Iterator<Item = Value>) -> Vec<Index> {
    list.iter().filter_map(|item| item.map(Index::Static).or_else(|| values.next().map(Index::Dynamic))).collect()
}

/// Index arithmetic.
impl Rewriter<'_> {
    pub(super) fn index_value(&mut self, index: Index) -> Value {
        match index {
            Index::Static(number) => self.splat(self.config.index, number),
            Index::Dynamic(value) => value,
        }
    }

    pub(super) fn add(&mut self, lhs: Index, rhs: Index) -> Index {
        match (lhs, rhs) {
            (Index::Static(a), Index::Static(b)) => Index::Static(a.wrapping_add(b)),
            (Index::Static(0), other) | (other, Index::Static(0)) => other,
            _ => self.compute(Opcode::Add, lhs, rhs),
        }
    }

    pub(super) fn mul(&mut self, lhs: Index, rhs: Index) -> Index {
        match (lhs, rhs) {
            (Index::Static(a), Index::Static(b)) => Index::Static(a.wrapping_mul(b)),
            (Index::Static(0), _) | (_, Index::Static(0)) => Index::Static(0),
            (Index::Static(1), other) | (other, Index::Static(1)) => other,
            _ => self.compute(Opcode::Mul, lhs, rhs),
        }
    }

    fn compute(&mut self, opcode: Opcode, lhs: Index, rhs: Index) -> Index {
        let (lhs, rhs) = (self.index_value(lhs), self.index_value(rhs));
        let result = self.binary(opcode, lhs, rhs, Flags::NSW);
        Index::Dynamic(self.scaffold(result))
    }

    /// The sum of the products of two lists.
    pub(super) fn dot(&mut self, lhs: &[Index], rhs: &[Index]) -> Index {
        lhs.iter().zip(rhs).fold(Index::Static(0), |total, (&a, &b)| {
            let term = self.mul(a, b);
            self.add(total, term)
        })
    }

    /// `base` moved by some elements.
    pub(super) fn advance(&mut self, element: Type, base: Value, by: Index, flags: Flags) -> Value {
        if by == Index::Static(0) {
            return base;
        }
        let by = self.index_value(by);
        self.gep(element, base, &[GepIndex::Dynamic(by)], flags)
    }
}

/// Taking descriptors apart and putting them together.
impl Rewriter<'_> {
    /// A member of an aggregate. One that was just inserted needs no op.
    pub(super) fn member(&mut self, aggregate: Value, place: &[i64]) -> Value {
        let body = &*self.body();
        let insertion = |value| body.defining_op(value).filter(|op| op.opcode() == Opcode::InsertValue);
        let overlaps = |op: &OpRef<'_>| op.numbers_attr("position").iter().zip(place).all(|(a, b)| a == b);
        let last = successors(insertion(aggregate), |op| insertion(op.operands()[0])).take(SEARCH_DEPTH).find(overlaps);
        if let Some(op) = last.filter(|op| op.numbers_attr("position") == place) {
            return op.operands()[1];
        }
        let member = self.extract_value(aggregate, place);
        self.scaffold(member)
    }

    pub(super) fn aggregate(&mut self, ty: Type, members: impl IntoIterator<Item = (Vec<i64>, Value)>) -> Value {
        let empty = self.poison(ty);
        members.into_iter().fold(self.scaffold(empty), |aggregate, (place, member)| {
            let filled = self.insert_value(aggregate, member, &place);
            self.scaffold(filled)
        })
    }

    /// Reads a memref, which is not lowered yet. An unranked one is read as far as rank 0.
    pub(super) fn unpack(&mut self, memref: Value) -> Attempt<(Buffer, Descriptor)> {
        let buffer = self.config.memref(self.type_of(memref))?;
        let mut packed = self.lowered(memref)?;
        if !buffer.is_ranked {
            packed = self.load_ranked(packed, self.config.descriptor_type(buffer.pointer, 0));
        }
        let offset = buffer.offset.filter(|_| buffer.is_ranked);
        let descriptor = self.read_descriptor(packed, offset, &buffer.sizes, &buffer.strides);
        Ok((buffer, descriptor))
    }

    pub(super) fn read_descriptor(
        &mut self,
        packed: Value,
        offset: Option<i64>,
        sizes: &[Option<i64>],
        strides: &[Option<i64>],
    ) -> Descriptor {
        let (allocated, aligned) = (self.member(packed, &[0]), self.member(packed, &[1]));
        let mut read = |known: Option<i64>, place: &[i64]| {
            known.map_or_else(|| Index::Dynamic(self.member(packed, place)), Index::Static)
        };
        let offset = read(offset, &[2]);
        let [sizes, strides] = [(3, sizes), (4, strides)]
            .map(|(field, list)| list.iter().zip(0..).map(|(&known, at)| read(known, &[field, at])).collect());
        Descriptor { allocated, aligned, offset, sizes, strides }
    }

    pub(super) fn pack(&mut self, descriptor: &Descriptor) -> Value {
        let Descriptor { allocated, aligned, offset, ref sizes, ref strides } = *descriptor;
        let mut members = vec![allocated, aligned];
        members.extend([&offset].into_iter().chain(sizes).chain(strides).map(|&index| self.index_value(index)));
        let ty = self.config.descriptor_type(self.type_of(aligned), sizes.len());
        self.aggregate(ty, ranked_fields(sizes.len()).into_iter().zip(members))
    }

    /// The address of the first element.
    pub(super) fn start(&mut self, buffer: &Buffer, descriptor: &Descriptor) -> Value {
        self.advance(buffer.item, descriptor.aligned, descriptor.offset, Flags::empty())
    }

    /// Stack room for one value, which it then holds.
    pub(super) fn spill(&mut self, value: Value) -> Value {
        let (ty, one) = (self.type_of(value), self.index_value(Index::Static(1)));
        let slot = self.alloca(ty, one);
        self.store(value, slot);
        slot
    }
}

/// Unranked memrefs, in their lowered form.
impl Rewriter<'_> {
    pub(super) fn unranked(&mut self, rank: Value, descriptor: Value) -> Value {
        let ty = self.cx.struct_type(&[self.config.index, Type::PTR]);
        self.aggregate(ty, [(vec![0], rank), (vec![1], descriptor)])
    }

    pub(super) fn load_ranked(&mut self, unranked: Value, descriptor_type: Type) -> Value {
        let address = self.member(unranked, &[1]);
        self.load(descriptor_type, address)
    }

    /// A descriptor's type and the place in it of one entry of its sizes, which the strides follow.
    fn list_entry(&self, buffer: &Buffer, at: Value) -> (Type, [GepIndex; 3]) {
        let place = [GepIndex::Static(0), GepIndex::Static(SIZES), GepIndex::Dynamic(at)];
        (self.config.descriptor_type(buffer.pointer, 1), place)
    }

    /// Size `at` or, counting on from the rank, a stride.
    pub(super) fn load_extent(&mut self, buffer: &Buffer, unranked: Value, at: Value) -> Value {
        let ((ty, place), descriptor) = (self.list_entry(buffer, at), self.member(unranked, &[1]));
        let (address, index) = (self.gep(ty, descriptor, &place, Flags::empty()), self.config.index);
        self.load(index, address)
    }

    /// How many bytes the descriptor of an unranked memref takes.
    pub(super) fn descriptor_size(&mut self, buffer: &Buffer, rank: Value) -> Value {
        let entries = self.op(Opcode::Add, rank, rank);
        let (ty, place) = self.list_entry(buffer, entries);
        self.byte_offset(ty, &place)
    }
}
