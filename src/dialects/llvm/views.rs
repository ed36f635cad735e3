//! Typed views of the ops that passes match most.

use super::ops::ROWS;
use super::{DYNAMIC_INDEX, GepIndex, key};
use crate::ir::def::views;
use crate::ir::{Opcode, Type};

views! {
    ROWS;

    /// A stack allocation.
    pub struct Alloca = Opcode::Alloca | Opcode::RtAlloca {
        /// The type of each element.
        property element_type: Type = key::ELEM_TYPE;
        /// The number of elements.
        operand count = "arraySize";
    }

    /// A load from memory.
    pub struct Load = Opcode::Load | Opcode::RtLoad {
        /// The address.
        operand address = "addr";
        /// Whether it is volatile.
        property is_volatile: bool = key::VOLATILE;
        /// Whether it is atomic.
        property is_atomic: bool = key::ORDERING;
        /// The alignment in bytes, if it is stated.
        property alignment: Option<u64> = key::ALIGNMENT;
    }

    /// A store to memory.
    pub struct Store = Opcode::Store | Opcode::RtStore {
        /// The value that is stored.
        operand value = "value";
        /// The address.
        operand address = "addr";
        /// Whether it is volatile.
        property is_volatile: bool = key::VOLATILE;
        /// Whether it is atomic.
        property is_atomic: bool = key::ORDERING;
        /// The alignment in bytes, if it is stated.
        property alignment: Option<u64> = key::ALIGNMENT;
    }

    /// An address computation.
    pub struct Gep = Opcode::Gep | Opcode::RtGep {
        /// The pointer that it starts from.
        operand base = "base";
        /// The type that the first index steps over.
        property element_type: Type = key::ELEM_TYPE;
    }
}

impl<'a> Gep<'a> {
/// The indices, in order.
pub fn indices(self) -> impl Iterator<Item = GepIndex> + use<'a> {
    let mut dynamic = self.0.operands()[1..].iter();
    self.0.numbers_attr(key::RAW_CONSTANT_INDICES).iter().map_while(move |&number| match number {
        DYNAMIC_INDEX => dynamic.next().map(|&value| GepIndex::Dynamic(value)),
        _ => Some(GepIndex::Static(number as i32)),
    })
}
}
