//! Memref descriptors.
//!
//! A ranked memref is `{allocated, aligned, offset, sizes[rank], strides[rank]}`. An unranked one is `{rank, pointer}`,
//! and points at such a descriptor.

use super::{Buffer, Index};
use crate::convert::{Attempt, Rewriter};
use crate::dialects::llvm::GepIndex;
use crate::dialects::memref::strided::MemRef;
use crate::ir::{Flags, Opcode, Type, Value};

const SIZES: i32 = 3;

/// A ranked memref, taken apart. What its type states is static.
#[derive(Clone)]
pub(crate) struct Descriptor {
    pub allocated: Value,
    pub aligned: Value,
    pub offset: Index,
    pub sizes: Vec<Index>,
    pub strides: Vec<Index>,
}

impl Descriptor {
    /// Makes static whatever its type states.
    pub(crate) fn settle(&mut self, ty: &MemRef) {
        let Some(layout) = &ty.layout else { return };
        let stated = [&layout.offset].into_iter().chain(&ty.sizes).chain(&layout.strides);
        for (index, stated) in
            [&mut self.offset].into_iter().chain(&mut self.sizes).chain(&mut self.strides).zip(stated)
        {
            *index = stated.map_or(*index, Index::Static);
        }
    }
}

/// The places of the scalars in a ranked memref's descriptor, in the order in which a call passes them.
pub(crate) fn ranked_fields(rank: usize) -> Vec<Vec<i64>> {
    let lists = [3, 4].into_iter().flat_map(|list| (0..rank as i64).map(move |at| vec![list, at]));
    (0..3).map(|field| vec![field]).chain(lists).collect()
}

/// The same for any memref.
pub(crate) fn fields(buffer: &Buffer) -> Vec<Vec<i64>> {
    if buffer.is_ranked { ranked_fields(buffer.rank()) } else { vec![vec![0], vec![1]] }
}

/// Taking descriptors apart and putting them together.
impl Rewriter<'_> {
    /// Reads a memref, which is not lowered yet. An unranked one is read as far as rank 0.
    pub(crate) fn unpack(&mut self, memref: Value) -> Attempt<(Buffer, Descriptor)> {
        let buffer = self.buffer(self.type_of(memref))?;
        let mut packed = self.lowered(memref)?;
        if !buffer.is_ranked {
            packed = self.load_ranked(packed, self.config.descriptor_type(buffer.pointer, 0));
        }
        let offset = buffer.offset.filter(|_| buffer.is_ranked);
        let descriptor = self.read_descriptor(packed, offset, &buffer.sizes, &buffer.strides);
        Ok((buffer, descriptor))
    }

    pub(crate) fn read_descriptor(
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

    pub(crate) fn pack(&mut self, descriptor: &Descriptor) -> Value {
        let Descriptor { allocated, aligned, offset, ref sizes, ref strides } = *descriptor;
        let mut members = vec![allocated, aligned];
        members.extend([&offset].into_iter().chain(sizes).chain(strides).map(|&index| self.index_value(index)));
        let ty = self.config.descriptor_type(self.type_of(aligned), sizes.len());
        self.aggregate(ty, ranked_fields(sizes.len()).into_iter().zip(members))
    }

    /// The address of the first element.
    pub(crate) fn start(&mut self, buffer: &Buffer, descriptor: &Descriptor) -> Value {
        self.advance(buffer.item, descriptor.aligned, descriptor.offset, Flags::empty())
    }

    /// The address of the element of a ranked memref at `indices`. Neither is lowered yet.
    pub fn element_address(&mut self, memref: Value, indices: &[Value]) -> Attempt<Value> {
        let (buffer, descriptor) = self.unpack(memref)?;
        let subscripts: Vec<_> = self.all_lowered(indices)?.into_iter().map(Index::Dynamic).collect();
        let (start, distance) = (self.start(&buffer, &descriptor), self.dot(&subscripts, &descriptor.strides));
        Ok(self.advance(buffer.item, start, distance, Flags::empty()))
    }
}

/// Unranked memrefs, in their lowered form.
impl Rewriter<'_> {
    pub(crate) fn unranked(&mut self, rank: Value, descriptor: Value) -> Value {
        let ty = self.cx.struct_type(&[self.config.index, Type::PTR]);
        self.aggregate(ty, [(vec![0], rank), (vec![1], descriptor)])
    }

    pub(crate) fn load_ranked(&mut self, unranked: Value, descriptor_type: Type) -> Value {
        let address = self.member(unranked, &[1]);
        self.load(descriptor_type, address)
    }

    /// A descriptor's type and the place in it of one entry of its sizes, which the strides follow.
    fn list_entry(&self, buffer: &Buffer, at: Value) -> (Type, [GepIndex; 3]) {
        let place = [GepIndex::Static(0), GepIndex::Static(SIZES), GepIndex::Dynamic(at)];
        (self.config.descriptor_type(buffer.pointer, 1), place)
    }

    /// Where size `at` is or, counting on from the rank, a stride.
    pub(crate) fn extent_address(&mut self, buffer: &Buffer, unranked: Value, at: Value) -> Value {
        let ((ty, place), descriptor) = (self.list_entry(buffer, at), self.member(unranked, &[1]));
        self.gep(ty, descriptor, &place, Flags::empty())
    }

    pub(crate) fn load_extent(&mut self, buffer: &Buffer, unranked: Value, at: Value) -> Value {
        let (address, index) = (self.extent_address(buffer, unranked, at), self.config.index);
        self.load(index, address)
    }

    /// How many bytes the descriptor of an unranked memref takes.
    pub(crate) fn descriptor_size(&mut self, buffer: &Buffer, rank: Value) -> Value {
        let entries = self.op(Opcode::Add, rank, rank);
        let (ty, place) = self.list_entry(buffer, entries);
        self.byte_offset(ty, &place)
    }
}
