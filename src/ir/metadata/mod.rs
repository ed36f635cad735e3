//! A module's metadata and debug info: one table of nodes that refer to each other by index.
//!
//! Cycles cost nothing and no walk over the table needs to recurse. Ops, locations and the module refer to a node by
//! its index, as an `i64` attribute.

mod class;
pub(crate) mod dwarf;

pub(crate) use class::{Class, Rest, Slot};

pub(crate) use super::handle::Node;
use super::{Attr, Context, Str, Type};

/// One operand or scalar of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Field {
    /// A null operand, or a scalar that is zero, false or absent.
    Null,
    Node(Node),
    String(Str),
    /// A constant operand, a [`Slot::Wide`] scalar, or a scalar that does not fit [`Field::Small`].
    Constant(Attr),
    Small(u32),
}

impl Field {
    /// A scalar that is present even if it is zero. A signed one is its two's complement.
    pub(crate) fn some_scalar(cx: &Context, value: u64) -> Self {
        u32::try_from(value).map_or_else(|_| Self::Constant(cx.int_attr(Type::I64, value as i64)), Self::Small)
    }

    /// A scalar whose default is zero.
    pub(crate) fn scalar(cx: &Context, value: u64) -> Self {
        if value == 0 { Self::Null } else { Self::some_scalar(cx, value) }
    }

    pub(crate) fn as_scalar(self, cx: &Context) -> Option<u64> {
        match self {
            Self::Small(value) => Some(value.into()),
            Self::Constant(value) => cx.as_u64(value),
            _ => None,
        }
    }

    pub(crate) fn as_node(self) -> Option<Node> {
        match self {
            Self::Node(node) => Some(node),
            _ => None,
        }
    }
}

/// Whether a node has an identity of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Identity {
    Uniqued,
    Distinct,
}

#[derive(Clone, Debug)]
struct Entry {
    class: Class,
    identity: Identity,
    start: u32,
    len: u32,
}

/// A node's fields are those that its [`Class`] lists, in that order, then the items of its [`Rest`].
#[derive(Clone, Debug, Default)]
pub(crate) struct Metadata {
    entries: Vec<Entry>,
    fields: Vec<Field>,
}

#[cfg_attr(not(feature = "llvm"), allow(dead_code))]
impl Metadata {
    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(crate) fn contains(&self, node: Node) -> bool {
        (node.0 as usize) < self.len()
    }

    pub(crate) fn nodes(&self) -> impl Iterator<Item = Node> + use<> {
        (0..self.len() as u32).map(Node)
    }

    /// Adds a node. Its fields may name nodes that come later.
    pub(crate) fn push(&mut self, class: Class, identity: Identity, fields: impl IntoIterator<Item = Field>) -> Node {
        let start = self.fields.len() as u32;
        self.fields.extend(fields);
        self.entries.push(Entry { class, identity, start, len: self.fields.len() as u32 - start });
        Node(self.len() as u32 - 1)
    }

    /// Adds a node whose other fields are null. The names must be fields of the class.
    pub(crate) fn push_named(&mut self, class: Class, identity: Identity, fields: &[(&str, Field)]) -> Node {
        let node = self.push(class, identity, class.fields().iter().map(|_| Field::Null));
        fields.iter().for_each(|&(name, value)| self.set(node, name, value));
        node
    }

    /// Adds the nodes of another table, whose references already count from the start of this one.
    pub(crate) fn append(&mut self, other: Self) {
        let base = self.fields.len() as u32;
        self.entries.extend(other.entries.into_iter().map(|entry| Entry { start: entry.start + base, ..entry }));
        self.fields.extend(other.fields);
    }

    pub(crate) fn class(&self, node: Node) -> Class {
        self.entries[node.0 as usize].class
    }

    pub(crate) fn identity(&self, node: Node) -> Identity {
        self.entries[node.0 as usize].identity
    }

    pub(crate) fn fields(&self, node: Node) -> &[Field] {
        let Entry { start, len, .. } = self.entries[node.0 as usize];
        &self.fields[start as usize..][..len as usize]
    }

    /// The fields of every node.
    pub(crate) fn all_fields(&self) -> &[Field] {
        &self.fields
    }

    pub(crate) fn fields_mut(&mut self, node: Node) -> &mut [Field] {
        let Entry { start, len, .. } = self.entries[node.0 as usize];
        &mut self.fields[start as usize..][..len as usize]
    }

    /// A field by name; null if the node's class has none of that name.
    pub(crate) fn get(&self, node: Node, name: &str) -> Field {
        self.class(node).position(name.as_bytes()).map_or(Field::Null, |at| self.fields(node)[at])
    }

    pub(crate) fn set(&mut self, node: Node, name: &str, value: Field) {
        let at = self.class(node).position(name.as_bytes()).expect("the class has that field");
        self.fields_mut(node)[at] = value;
    }
}

impl Context {
    /// How an op, a location or the module refers to a node.
    pub(crate) fn node_attr(&self, node: Node) -> Attr {
        self.int_attr(Type::I64, node.0.into())
    }

    /// The node that an attribute refers to. It may lie past the end of the table until the module is verified.
    pub(crate) fn as_node(&self, attr: Attr) -> Option<Node> {
        u32::try_from(self.as_i64(attr)?).ok().filter(|&index| index != u32::MAX).map(Node)
    }
}
