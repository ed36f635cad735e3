//! Addresses, the stack, and plain and atomic access to memory.

use std::iter::successors;

use super::{AtomicOp, AtomicOrdering};
use crate::dialects::llvm::{DYNAMIC_INDEX, key};
use crate::ir::def::Traits;
use crate::ir::{Attr, Builder, Flags, Loc, NewOp, Op, Opcode, Type, Value};

/// One index of a GEP.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GepIndex {
    /// A number in the op itself. An index that selects a struct field must be one.
    Static(i32),
    /// An operand.
    Dynamic(Value),
}

/// Memory. [`Builder::edit_last`] makes an access volatile, or gives it an alignment.
impl Builder<'_> {
    /// `llvm.getelementptr`, with flags among [`Flags::INBOUNDS`], [`Flags::NUSW`] and [`Flags::NUW`].
    pub fn gep(&mut self, element: Type, base: Value, indices: &[GepIndex], flags: Flags) -> Value {
        let (cx, mut operands, mut ty) = (self.context(), vec![base], self.type_of(base));
        let numbers = indices.iter().map(|&index| match index {
            GepIndex::Static(number) => number.into(),
            GepIndex::Dynamic(value) => {
                operands.push(value);
                DYNAMIC_INDEX
            }
        });
        let numbers = cx.dense_array_attr(Type::I32, numbers);
        // A vector of indices gives a vector of addresses.
        for &index in &operands[1..] {
            if cx.is_pointer(ty) {
                ty = cx.with_scalar_type(self.type_of(index), ty);
            }
        }
        let attrs = cx.dict_attr([(key::ELEM_TYPE, cx.type_attr(element)), (key::RAW_CONSTANT_INDICES, numbers)]);
        self.value(NewOp::new(Opcode::Gep).operands(&operands).flags(flags).attrs(attrs), ty)
    }

    /// The address of a field in the struct of type `ty` at `base`.
    pub fn field_address(&mut self, ty: Type, base: Value, field: i32) -> Value {
        self.gep(ty, base, &[GepIndex::Static(0), GepIndex::Static(field)], Flags::INBOUNDS)
    }

    /// Room on the stack, in address space 0, for `count` elements. In a loop it takes more each time.
    pub fn alloca(&mut self, element: Type, count: Value) -> Value {
        let attrs = self.context().dict_attr([(key::ELEM_TYPE, self.context().type_attr(element))]);
        self.value(NewOp::new(Opcode::Alloca).operands(&[count]).attrs(attrs), Type::PTR)
    }

    /// Room for one value that is taken once, at the start of the function, where optimisers look for it.
    ///
    /// # Panics
    ///
    /// If the builder is in no function.
    #[track_caller]
    pub fn stack_slot(&mut self, ty: Type) -> Value {
        let owner = self.body.op(self.body.region_owner(self.region()));
        let function = successors(Some(owner), |op| op.parent()).find(|op| op.is(Traits::FUNCTION));
        let entry = function.and_then(|function| function.blocks().next()).expect("the builder is in a function");
        let mut start = Builder::at_start(&mut self.body, entry);
        start.set_loc(Loc::NONE);
        let one = start.int(Type::I32, 1);
        start.alloca(ty, one)
    }

    /// `llvm.load`, with the type's ABI alignment.
    pub fn load(&mut self, ty: Type, address: Value) -> Value {
        self.value(NewOp::new(Opcode::Load).operands(&[address]), ty)
    }

    /// `llvm.store`, with the type's ABI alignment.
    pub fn store(&mut self, value: Value, address: Value) -> Op {
        self.insert(NewOp::new(Opcode::Store).operands(&[value, address]))
    }

    /// `llvm.intr.memcpy`, for ranges that do not overlap.
    pub fn memcpy(&mut self, target: Value, source: Value, bytes: Value) -> Op {
        self.fill(Opcode::Memcpy, &[target, source, bytes])
    }

    /// `llvm.intr.memmove`, for ranges that may overlap.
    pub fn memmove(&mut self, target: Value, source: Value, bytes: Value) -> Op {
        self.fill(Opcode::Memmove, &[target, source, bytes])
    }

    /// `llvm.intr.memset`, with a `byte` of type `i8`.
    pub fn memset(&mut self, target: Value, byte: Value, bytes: Value) -> Op {
        self.fill(Opcode::Memset, &[target, byte, bytes])
    }

    fn fill(&mut self, opcode: Opcode, operands: &[Value]) -> Op {
        let attrs = self.context().dict_attr([(key::IS_VOLATILE, Attr::FALSE)]);
        self.insert(NewOp::new(opcode).operands(operands).attrs(attrs))
    }
}

/// Atomics.
impl Builder<'_> {
    /// An atomic `llvm.load`. Its alignment, in bytes, should be at least the size of the type.
    pub fn atomic_load(&mut self, ty: Type, address: Value, ordering: AtomicOrdering, alignment: u64) -> Value {
        let value = self.load(ty, address);
        self.edit_last().set_ordering(ordering).set_alignment(alignment);
        value
    }

    /// An atomic `llvm.store`, with the same rule.
    pub fn atomic_store(&mut self, value: Value, address: Value, ordering: AtomicOrdering, alignment: u64) -> Op {
        self.store(value, address);
        self.edit_last().set_ordering(ordering).set_alignment(alignment).id()
    }

    /// `llvm.atomicrmw`, which gives what the memory held before.
    pub fn atomic_rmw(&mut self, op: AtomicOp, address: Value, value: Value, ordering: AtomicOrdering) -> Value {
        let cx = self.context();
        let attrs = cx.dict_attr([(key::BIN_OP, op.attr(cx)), (key::ORDERING, ordering.attr(cx))]);
        self.value(NewOp::new(Opcode::AtomicRmw).operands(&[address, value]).attrs(attrs), self.type_of(value))
    }

    /// `llvm.cmpxchg`, which gives a struct: what the memory held before, and whether `new` has replaced it.
    pub fn cmpxchg(
        &mut self,
        address: Value,
        expected: Value,
        new: Value,
        success: AtomicOrdering,
        failure: AtomicOrdering,
    ) -> Value {
        let cx = self.context();
        let attrs =
            cx.dict_attr([(key::SUCCESS_ORDERING, success.attr(cx)), (key::FAILURE_ORDERING, failure.attr(cx))]);
        let ty = cx.struct_type(&[self.type_of(expected), Type::I1]);
        self.value(NewOp::new(Opcode::CmpXchg).operands(&[address, expected, new]).attrs(attrs), ty)
    }

    /// `llvm.fence`
    pub fn fence(&mut self, ordering: AtomicOrdering) -> Op {
        let attrs = self.context().dict_attr([(key::ORDERING, ordering.attr(self.context()))]);
        self.insert(NewOp::new(Opcode::Fence).attrs(attrs))
    }
}
