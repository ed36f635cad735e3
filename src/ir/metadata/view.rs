//! Reading nodes.

use std::borrow::Cow;

use super::{Class, Field, Identity, Node, Slot, spelled};
use crate::ir::{Attr, Context};

/// A node with its context. Fields have the names that LLVM's text gives them; one that the class lacks reads as null.
#[derive(Clone, Copy)]
pub struct NodeRef<'a> {
    cx: &'a Context,
    id: Node,
    class: Class,
    content: Content<'a>,
}

#[derive(Clone, Copy)]
enum Content<'a> {
    Row(Identity, &'a [Field]),
    Spelled(Attr),
    Missing,
}

/// Reading metadata.
impl Context {
    /// What a node is. One that is only reserved reads as an empty tuple.
    #[inline]
    pub fn node(&self, id: Node) -> NodeRef<'_> {
        match (self.nodes().row(id), id.spelling()) {
            (Some((class, identity, fields)), _) => {
                NodeRef { cx: self, id, class, content: Content::Row(identity, fields) }
            }
            (_, Some(attr)) => {
                let attr = spelled::whole(self, attr);
                let class = spelled::class_of(self, attr).unwrap_or(Class::Tuple);
                NodeRef { cx: self, id: Node::spelled(attr), class, content: Content::Spelled(attr) }
            }
            _ => NodeRef { cx: self, id, class: Class::Tuple, content: Content::Missing },
        }
    }
}

/// Any node.
impl<'a> NodeRef<'a> {
    /// Its handle.
    pub fn id(self) -> Node {
        self.id
    }

    /// The context that holds it.
    pub fn context(self) -> &'a Context {
        self.cx
    }

    /// Its class.
    pub fn class(self) -> Class {
        self.class
    }

    /// Whether it differs from every other node, even an equal one.
    pub fn is_distinct(self) -> bool {
        match self.content {
            Content::Row(identity, _) => identity == Identity::Distinct,
            Content::Spelled(attr) => spelled::identity(self.cx, self.class, attr) == Identity::Distinct,
            Content::Missing => false,
        }
    }

    /// False if it is only reserved, or if its number is past the end of the table.
    pub(crate) fn is_defined(self) -> bool {
        !matches!(self.content, Content::Missing)
    }

    /// A field.
    pub fn get(self, name: &str) -> Field {
        let Some(at) = self.class.position(name.as_bytes()) else { return Field::Null };
        match self.content {
            Content::Row(_, fields) => self.loaded(fields[at]),
            _ => self.fields().get(at).copied().unwrap_or(Field::Null),
        }
    }

    /// A field that holds a node.
    pub fn node(self, name: &str) -> Option<Self> {
        self.get(name).as_node().map(|node| self.cx.node(node))
    }

    /// A field that holds a string, with any invalid UTF-8 replaced.
    pub fn text(self, name: &str) -> Option<Cow<'a, str>> {
        match self.get(name) {
            Field::String(text) => Some(self.cx.text(text)),
            _ => None,
        }
    }

    /// A field that holds a number, a truth value or flags; zero if it holds none.
    pub fn number(self, name: &str) -> u64 {
        self.get(name).as_scalar(self.cx).unwrap_or(0)
    }

    /// The name of a field's value, such as `DW_TAG_member`.
    pub fn word(self, name: &str) -> Option<&'static str> {
        match self.class.fields()[self.class.position(name.as_bytes())?].1 {
            Slot::Named(cases) => cases.keyword(self.number(name) as i64),
            _ => None,
        }
    }

    /// The operands of a tuple or a generic node, or the numbers of an expression.
    pub fn operands(self) -> Vec<Field> {
        let mut fields = self.fields();
        fields.split_off(self.class.fields().len().min(fields.len()))
    }

    /// Those of its class, then its operands.
    pub(crate) fn fields(self) -> Vec<Field> {
        match self.content {
            Content::Row(_, fields) => fields.iter().map(|&field| self.loaded(field)).collect(),
            Content::Spelled(attr) => spelled::fields(self.cx, self.class, attr),
            Content::Missing => Vec::new(),
        }
    }

    /// The inverse of `Context::stored`.
    #[inline]
    fn loaded(self, field: Field) -> Field {
        match field {
            Field::Constant(attr) => self.cx.as_node(attr).map_or(field, Field::Node),
            _ => field,
        }
    }
}

impl std::fmt::Debug for NodeRef<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut shown = f.debug_struct(self.class.name());
        for name in self.class.field_names() {
            match self.get(name) {
                Field::Null => continue,
                Field::String(text) => shown.field(name, &self.cx.text(text)),
                Field::Node(node) => shown.field(name, &node),
                _ => shown.field(name, &self.number(name)),
            };
        }
        if self.class.rest().is_some() {
            shown.field("operands", &self.operands());
        }
        shown.finish()
    }
}
