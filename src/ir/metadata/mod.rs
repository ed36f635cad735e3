//! LLVM's metadata: a graph of nodes that ops, locations and the module refer to.
//!
//! A node never changes, and belongs to the [`Context`], so any thread can read one with [`Context::node`] or add one
//! with [`NewNode`]. The nodes of a file keep their numbers. Those that are added get theirs when the module is
//! written, in the order of first use, so the output is the same for any number of threads, and a node that nothing
//! uses leaves no trace.
//!
//! MLIR's `#llvm.di_*` attributes are nodes too, with the classes and fields that LLVM has for them.

mod attachments;
mod class;
pub(crate) mod dwarf;
mod new;
mod numbering;
mod rewrite;
pub(crate) mod spelled;
mod store;
mod table;
mod view;

pub use class::Class;
pub(crate) use class::{Rest, Slot};
pub use new::NewNode;
pub(crate) use rewrite::Rewrite;
pub(crate) use store::Store;
pub(crate) use table::Table;
pub use view::NodeRef;

pub use super::handle::Node;
use super::{Attr, AttrData, Context, Str, Type};

/// One operand or scalar of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Field {
    /// A null operand, or a scalar that is zero, false or absent.
    Null,
    /// Another node.
    Node(Node),
    /// A string.
    String(Str),
    /// A constant, such as a number with its type or a symbol; or a scalar that does not fit [`Field::Small`].
    Constant(Attr),
    /// A scalar. As an operand, it is an `i64` constant.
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

    /// The number, if it is a scalar or an integer constant.
    pub fn as_scalar(self, cx: &Context) -> Option<u64> {
        match self {
            Self::Small(value) => Some(value.into()),
            Self::Constant(value) => cx.as_u64(value),
            _ => None,
        }
    }

    /// The node, if it is one.
    pub fn as_node(self) -> Option<Node> {
        match self {
            Self::Node(node) => Some(node),
            _ => None,
        }
    }
}

impl From<Node> for Field {
    fn from(node: Node) -> Self {
        Self::Node(node)
    }
}

impl From<Option<Node>> for Field {
    fn from(node: Option<Node>) -> Self {
        node.map_or(Self::Null, Self::Node)
    }
}

/// Whether a node has an identity of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Identity {
    Uniqued,
    Distinct,
}

/// Where a node is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Origin {
    /// In a [`Table`].
    Numbered,
    /// At this index of the context's own list.
    Added(usize),
    /// Nowhere: it is a view of one of MLIR's attributes.
    Spelled(Attr),
}

impl Node {
    const ADDED: u32 = 1 << 30;
    const SPELLED: u32 = 1 << 31;

    /// The node that a file means by a number. It may lie past the end of the table until the module is verified.
    #[inline]
    pub(crate) fn numbered(number: impl TryInto<u32>) -> Option<Self> {
        number.try_into().ok().filter(|&number| number < Self::ADDED).map(Self)
    }

    fn added(index: usize) -> Self {
        Self(Self::numbered(index).expect("a context holds at most 2^30 nodes").0 | Self::ADDED)
    }

    pub(crate) fn spelled(attr: Attr) -> Self {
        Self(attr.0 | Self::SPELLED)
    }

    #[inline]
    pub(crate) fn origin(self) -> Origin {
        match self.0 {
            ..Self::ADDED => Origin::Numbered,
            Self::ADDED..Self::SPELLED => Origin::Added((self.0 - Self::ADDED) as usize),
            _ => Origin::Spelled(Attr(self.0 - Self::SPELLED)),
        }
    }

    /// MLIR's attribute, if that is how the node is spelled.
    #[inline]
    pub(crate) fn spelling(self) -> Option<Attr> {
        match self.origin() {
            Origin::Spelled(attr) => Some(attr),
            _ => None,
        }
    }
}

/// Nodes as attributes.
impl Context {
    /// An attribute that refers to a node.
    pub fn node_attr(&self, node: Node) -> Attr {
        match self.stored(Field::Node(node)) {
            Field::Constant(spelling) => spelling,
            field => self.attr(AttrData::Node(field.as_node().unwrap_or(node))),
        }
    }

    /// The node that an attribute refers to, or is.
    #[inline]
    pub fn as_node(&self, attr: Attr) -> Option<Node> {
        match *self.attr_data(attr) {
            AttrData::Node(node) => Some(node),
            AttrData::Dialect(..) => spelled::class_of(self, attr).map(|_| Node::spelled(attr)),
            _ => None,
        }
    }

    /// The same for an attribute of a file, which has a number for a reference.
    #[inline]
    pub(crate) fn as_node_or_number(&self, attr: Attr) -> Option<Node> {
        self.as_i64(attr).map_or_else(|| self.as_node(attr), Node::numbered)
    }
}
