//! Metadata, attachments and debug records.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::ptr::NonNull;

use llvm_sys::core::{LLVMGetMDKindIDInContext, LLVMMDStringInContext2, LLVMMetadataAsValue, LLVMValueAsMetadata};

use super::{Bytes, Context, Metadata, Module, Slice, Value, Words};
use crate::ir::metadata::{Class, Identity};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
#[allow(dead_code, reason = "the shim makes them")]
pub enum MetadataKind {
    String,
    /// A constant or a local value.
    Value,
    ArgList,
    Node,
}

#[repr(C)]
pub struct MetadataParts<'c> {
    pub text: Bytes<'c>,
    pub value: Option<Value<'c>>,
    pub operands: Slice<'c, Option<Metadata<'c>>>,
    pub kind: MetadataKind,
    /// An index into [`crate::ir::metadata::Class::ALL`].
    pub class: u8,
    pub distinct: bool,
}

layout!(MetadataParts<'_>, 48, { text: 0, value: 16, operands: 24, kind: 40, class: 41, distinct: 42 });

/// What a node is made from; `shim/nodes.cpp` says how the fields are laid out.
#[repr(C)]
pub struct NodeParts<'a, 'c> {
    pub operands: Slice<'a, Option<Metadata<'c>>>,
    pub scalars: Slice<'a, u64>,
    pub wide: Slice<'a, Words<'a>>,
    pub class: u8,
    pub distinct: bool,
}

layout!(NodeParts<'_, '_>, 56, { operands: 0, scalars: 16, wide: 32, class: 48, distinct: 49 });

impl NodeParts<'_, '_> {
    /// A node with no fields.
    pub fn bare(class: Class, identity: Identity) -> Self {
        let (operands, scalars, wide) = Default::default();
        Self { operands, scalars, wide, class: class as u8, distinct: identity == Identity::Distinct }
    }
}

/// A `DILocation`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
#[repr(C)]
pub struct Location<'c> {
    pub scope: Option<Metadata<'c>>,
    pub inlined_at: Option<Metadata<'c>>,
    pub atom_group: u64,
    pub line: u32,
    pub column: u32,
    pub atom_rank: u8,
    pub implicit: bool,
    pub distinct: bool,
}

layout!(Location<'_>, 40, {
    scope: 0, inlined_at: 8, atom_group: 16, line: 24, column: 28, atom_rank: 32, implicit: 33, distinct: 34,
});

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(C)]
pub struct Attachment<'c> {
    pub node: Metadata<'c>,
    pub kind: u32,
}

layout!(Attachment<'_>, 16, { node: 0, kind: 8 });

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(u8)]
pub enum RecordKind {
    Declare,
    #[default]
    Value,
    Assign,
    DeclareValue,
    Label,
}

/// A debug record.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Record<'c> {
    pub location: Option<Metadata<'c>>,
    /// The variable or the label.
    pub subject: Option<Metadata<'c>>,
    pub value: Option<Metadata<'c>>,
    pub expression: Option<Metadata<'c>>,
    pub id: Option<Metadata<'c>>,
    pub address: Option<Metadata<'c>>,
    pub address_expression: Option<Metadata<'c>>,
    pub kind: RecordKind,
}

layout!(Record<'_>, 64, {
    location: 0, subject: 8, value: 16, expression: 24, id: 32, address: 40, address_expression: 48, kind: 56,
});

shim_methods!(impl Metadata<'c> {
    fn parts(self) -> MetadataParts<'c> = rt_metadata_parts;
    list scalars(self) -> u64 = rt_node_scalars;
    list wide_scalars(self) -> Words<'c> = rt_node_wide_scalars;
    /// Its scope is `None` unless the node is a `DILocation`.
    fn location(self) -> Location<'c> = rt_location;
    /// Changes only a distinct node.
    fn set_operand(self, index: u32, operand: Option<Metadata<'c>>) = rt_set_node_operand;
});

shim_methods!(impl Value<'c> {
    /// What a metadata argument holds.
    fn wrapped_metadata(self) -> Option<Metadata<'c>> = rt_wrapped_metadata;
    /// Those of a symbol, or those of an instruction apart from its location.
    list attachments(self) -> Attachment<'c> = rt_attachments;
    /// False if the node cannot be attached here.
    fn attach(self, attachment: &Attachment<'c>) -> bool = rt_attach;
    /// The records that come before an instruction.
    list records(self) -> Record<'c> = rt_records;
    /// False if a part of the record is missing or of the wrong class.
    fn add_record(self, record: &Record<'c>) -> bool = rt_add_record;
});

shim_methods!(impl Context<'c> {
    /// `None` if the class must be distinct and the parts say that it is not.
    fn node(self, parts: &NodeParts<'_, 'c>) -> Option<Metadata<'c>> = rt_make_node;
    fn location(self, location: &Location<'c>) -> Metadata<'c> = rt_make_location;
    fn arg_list(self, values: Slice<'_, Value<'c>>) -> Option<Metadata<'c>> = rt_make_arg_list;
    /// The names of the kinds of attachment, by number.
    list metadata_kinds(self) -> Bytes<'c> = rt_metadata_kinds;
});

shim_methods!(impl Module<'c> {
    list named_metadata(self) -> Bytes<'c> = rt_named_metadata;
    list named_metadata_nodes(self, name: Bytes<'_>) -> Metadata<'c> = rt_named_metadata_nodes;
    fn add_named_metadata(self, name: Bytes<'_>, nodes: Slice<'_, Metadata<'c>>) = rt_add_named_metadata;
});

impl<'c> Context<'c> {
    /// How many kinds of attachment every context starts with.
    pub fn fixed_metadata_kinds() -> usize {
        rt_fixed_metadata_kinds() as usize
    }

    pub fn metadata_kind(self, name: &[u8]) -> u32 {
        // SAFETY: the context is live, and LLVM copies the name.
        unsafe { LLVMGetMDKindIDInContext(self.raw(), name.as_ptr().cast(), name.len() as u32) }
    }

    pub fn string(self, text: &[u8]) -> Metadata<'c> {
        // SAFETY: the context is live, and LLVM copies the text.
        Metadata::known(unsafe { LLVMMDStringInContext2(self.raw(), text.as_ptr().cast(), text.len()) })
    }

    /// Metadata as the argument of a call.
    pub fn wrap(self, metadata: Metadata<'c>) -> Value<'c> {
        // SAFETY: both are live.
        Value::known(unsafe { LLVMMetadataAsValue(self.raw(), metadata.raw()) })
    }
}

impl<'c> Value<'c> {
    pub fn as_metadata(self) -> Metadata<'c> {
        // SAFETY: the value is live.
        Metadata::known(unsafe { LLVMValueAsMetadata(self.raw()) })
    }
}

// SAFETY: the shim defines these signatures. `NodeTable` owns the table, and checks each index.
unsafe extern "C" {
    safe fn rt_fixed_metadata_kinds() -> u32;
    safe fn rt_node_table_new(len: usize) -> NonNull<c_void>;
    fn rt_node_table_free(table: NonNull<c_void>);
    fn rt_node_table_get<'c>(table: NonNull<c_void>, index: usize) -> Option<Metadata<'c>>;
    fn rt_node_table_reserve(table: NonNull<c_void>, index: usize, context: Context<'_>) -> Metadata<'_>;
    fn rt_node_table_set(table: NonNull<c_void>, index: usize, node: Metadata<'_>);
    fn rt_node_table_resolve(table: NonNull<c_void>, index: usize);
}

/// Nodes by index. While a cycle is open, uniquing may replace a node, and only this table follows that.
pub struct NodeTable<'c> {
    table: NonNull<c_void>,
    len: usize,
    nodes: PhantomData<Metadata<'c>>,
}

impl<'c> NodeTable<'c> {
    pub fn new(len: usize) -> Self {
        Self { table: rt_node_table_new(len), len, nodes: PhantomData }
    }

    fn checked(&self, index: usize) -> usize {
        assert!(index < self.len);
        index
    }

    pub fn get(&self, index: usize) -> Option<Metadata<'c>> {
        // SAFETY: the table is live and the index is in it.
        unsafe { rt_node_table_get(self.table, self.checked(index)) }
    }

    /// The node or, if there is none yet, a stand-in that [`NodeTable::set`] replaces.
    pub fn reserve(&mut self, index: usize, context: Context<'c>) -> Metadata<'c> {
        // SAFETY: the table is live and the index is in it.
        unsafe { rt_node_table_reserve(self.table, self.checked(index), context) }
    }

    pub fn set(&mut self, index: usize, node: Metadata<'c>) {
        // SAFETY: the table is live and the index is in it.
        unsafe { rt_node_table_set(self.table, self.checked(index), node) }
    }

    /// Closes the cycles that a node is on, once no stand-in is left in them.
    pub fn resolve(&mut self, index: usize) {
        // SAFETY: the table is live and the index is in it.
        unsafe { rt_node_table_resolve(self.table, self.checked(index)) }
    }
}

impl Drop for NodeTable<'_> {
    fn drop(&mut self) {
        // SAFETY: this is the table's only owner, and `'c` keeps the context alive.
        unsafe { rt_node_table_free(self.table) }
    }
}
