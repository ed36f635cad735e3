//! Instructions. The structs are described in `shim/instruction.h`.

use super::{AttributeList, Block, Bytes, Context, List, Metadata, Module, Out, Slice, Type, Value, collect};
use crate::ir::Flags;

/// The yes-or-no properties of instructions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Marks(u8);

bitflags::bitflags! {
    impl Marks: u8 {
        const VOLATILE = 1;
        const WEAK = 2;
        const INALLOCA = 4;
        const SWIFTERROR = 8;
        const CLEANUP = 16;
        const UNWINDS = 32;
    }
}

/// What an instruction holds besides its operands, type and flags. The numbers are those of LLVM's enumerations.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Details<'c> {
    /// What it allocates, indexes or calls.
    pub ty: Option<Type<'c>>,
    pub attributes: AttributeList<'c>,
    /// A predicate, an atomic operation or a calling convention.
    pub variant: u16,
    pub opcode: u8,
    /// One more than the logarithm, or zero for the data layout's.
    pub alignment: u8,
    pub ordering: u8,
    pub failure_ordering: u8,
    pub sync_scope: u8,
    pub tail: u8,
    pub marks: Marks,
}

layout!(Details<'_>, 32, {
    ty: 0, attributes: 8, variant: 16, opcode: 18, alignment: 19, ordering: 20, failure_ordering: 21,
    sync_scope: 22, tail: 23, marks: 24,
});

impl Details<'_> {
    /// The sync scope of an atomic instruction that names none.
    pub const SYSTEM_SCOPE: u8 = 1;
}

#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Description<'c> {
    pub details: Details<'c>,
    pub ty: Option<Type<'c>>,
    pub name: Bytes<'c>,
    pub location: Option<Metadata<'c>>,
    pub next: Option<Value<'c>>,
    flags: u32,
    pub has_attachments: bool,
    pub has_records: bool,
    pub has_bundles: bool,
}

layout!(Description<'_>, 80, {
    details: 0, ty: 32, name: 40, location: 56, next: 64, flags: 72, has_attachments: 76, has_records: 77,
    has_bundles: 78,
});

impl Description<'_> {
    pub fn flags(&self) -> Flags {
        Flags::from_bits_retain(self.flags)
    }
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Bundle<'a> {
    pub tag: Bytes<'a>,
    pub len: u32,
}

layout!(Bundle<'_>, 24, { tag: 0, len: 16 });

/// Everything that an instruction is made from. A callee or a parent pad is the last operand, and a switch's case
/// values follow its condition.
#[repr(C)]
pub struct Parts<'a, 'c> {
    pub details: Details<'c>,
    pub ty: Type<'c>,
    pub operands: Slice<'a, Value<'c>>,
    pub successors: Slice<'a, Block<'c>>,
    /// A mask, an aggregate's indices, or how many inputs a phi will have.
    pub numbers: Slice<'a, i32>,
    pub bundles: Slice<'a, Bundle<'a>>,
    /// The bits of [`Flags`].
    pub flags: u32,
}

layout!(Parts<'_, '_>, 112, {
    details: 0, ty: 32, operands: 40, successors: 56, numbers: 72, bundles: 88, flags: 104,
});

impl<'c> Parts<'_, 'c> {
    /// An instruction with an opcode, a type and nothing else.
    pub fn bare(opcode: u8, ty: Type<'c>) -> Self {
        let details = Details { opcode, ..Details::default() };
        let (operands, successors, numbers, bundles) = Default::default();
        Self { details, ty, operands, successors, numbers, bundles, flags: 0 }
    }
}

// SAFETY: the shim defines these signatures. A placeholder is resolved once, by `Placeholder`.
unsafe extern "C" {
    safe fn rt_describe<'c>(value: Value<'c>, description: &mut Description<'c>, operands: &mut Out<Value<'c>>);
    safe fn rt_make_placeholder(ty: Type<'_>) -> Value<'_>;
    fn rt_resolve_placeholder<'c>(placeholder: Value<'c>, value: Option<Value<'c>>);
}

impl<'c> Value<'c> {
    /// An instruction or constant with its operands, in the order of [`Parts`].
    #[inline]
    pub fn describe(self) -> (Description<'c>, List<Self>) {
        let mut description = Description::default();
        let operands = collect(|out| rt_describe(self, &mut description, out));
        (description, operands)
    }
}

shim_methods!(impl Value<'c> {
    /// A terminator's successors, or the blocks that a phi's operands come from.
    list targets(self) -> Block<'c> = rt_instruction_blocks;
    /// A shuffle's mask, or the indices into an aggregate.
    list numbers(self) -> i32 = rt_instruction_numbers;
    list bundles(self) -> Bundle<'c> = rt_bundles;
    fn add_incoming(self, input: Value<'c>, from: Block<'c>) = rt_add_incoming;
});

shim_methods!(impl Block<'c> {
    fn first_instruction(self) -> Option<Value<'c>> = rt_first_instruction;
    fn is_address_taken(self) -> bool = rt_is_address_taken;
});

shim_methods!(impl Context<'c> {
    fn sync_scope_name(self, scope: u8) -> Bytes<'c> = rt_sync_scope_name;
});

shim_methods!(impl Module<'c> {
    /// `None` if the parts do not make an instruction of their type.
    fn append(self, block: Block<'c>, parts: &Parts<'_, 'c>, location: Option<Metadata<'c>>) -> Option<Value<'c>>
        = rt_append_instruction;
});

/// A value that instructions may use before its definition exists. When it drops, its uses become the definition, or
/// poison if it was given none.
pub struct Placeholder<'c> {
    value: Value<'c>,
    pub definition: Option<Value<'c>>,
}

impl<'c> Placeholder<'c> {
    pub fn new(ty: Type<'c>) -> Self {
        Self { value: rt_make_placeholder(ty), definition: None }
    }

    /// The handle is for use as an operand only, and must not be kept.
    pub fn value(&self) -> Value<'c> {
        self.value
    }
}

impl Drop for Placeholder<'_> {
    fn drop(&mut self) {
        // SAFETY: the value came from `rt_make_placeholder`, and this is its only owner.
        unsafe { rt_resolve_placeholder(self.value, self.definition) }
    }
}
