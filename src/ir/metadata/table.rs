//! The numbered nodes, as readers make them and writers take them.
//!
//! Nodes refer to each other by index, so cycles cost nothing and no walk over them needs to recurse.

use super::{Class, Field, Identity, Node};

#[derive(Clone, Debug)]
struct Entry {
    class: Class,
    identity: Identity,
    start: u32,
    len: u32,
}

/// A node's fields are those that its [`Class`] lists, in that order, then the items of its [`Rest`].
#[derive(Clone, Debug, Default)]
pub(crate) struct Table {
    entries: Vec<Entry>,
    fields: Vec<Field>,
}

#[cfg_attr(not(feature = "llvm"), allow(dead_code))]
impl Table {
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
        for &(name, value) in fields {
            self.set(node, name, value);
        }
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
