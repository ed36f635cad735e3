//! The nodes that are attached to ops, and those that have a name in the module.

use super::{Node, NodeRef};
use crate::ir::{Attr, AttrData, Body, Context, Module, Op, OpRef, key};

impl Context {
    /// The attributes for the one node of a kind of attachment, or for its several.
    pub(crate) fn one_or_many<'a>(&'a self, nodes: &'a Attr) -> &'a [Attr] {
        match self.attr_data(*nodes) {
            AttrData::Array(nodes) => nodes,
            _ => std::slice::from_ref(nodes),
        }
    }

    /// The first node of a kind that is attached in a dictionary of attributes.
    pub(crate) fn attachment_in(&self, attrs: Attr, kind: &str) -> Option<Node> {
        let nodes = self.entry(self.entry(attrs, key::RT_MD)?, kind)?;
        self.as_node(*self.one_or_many(&nodes).first()?)
    }

    /// The attributes of an op or a block's argument, with another attachment of a kind or with none.
    pub fn with_attachment(&self, attrs: Attr, kind: &str, node: Option<Node>) -> Attr {
        self.with_attachments(attrs, kind, node.map(|node| self.node_attr(node)))
    }

    pub(crate) fn with_attachments(&self, attrs: Attr, kind: &str, nodes: Option<Attr>) -> Attr {
        let attachments = self.with_entry(self.entry(attrs, key::RT_MD).unwrap_or(Attr::EMPTY_DICT), kind, nodes);
        self.with_entry(attrs, key::RT_MD, Some(attachments).filter(|&all| all != Attr::EMPTY_DICT))
    }
}

/// Metadata. What MLIR has a property for, such as `tbaa`, is among the op's attributes instead.
impl<'a> OpRef<'a> {
    /// The node that is attached as a kind, such as `range` or `llvm.loop`.
    pub fn attachment(self, kind: &str) -> Option<NodeRef<'a>> {
        self.context().attachment_in(self.attrs(), kind).map(|node| self.context().node(node))
    }

    /// Each attached node with its kind. A function or a global may have several of one kind.
    pub fn attachments(self) -> impl Iterator<Item = (&'a [u8], NodeRef<'a>)> {
        let cx = self.context();
        let kinds = cx.entries(self.attr(key::RT_MD).unwrap_or(Attr::EMPTY_DICT));
        kinds.iter().flat_map(move |(kind, nodes)| {
            cx.one_or_many(nodes).iter().filter_map(move |&node| Some((cx.bytes(*kind), cx.node(cx.as_node(node)?))))
        })
    }
}

/// Metadata.
impl Body {
    /// Attaches a node to an op, in place of any of that kind; `None` only removes those.
    pub fn set_attachment(&mut self, op: Op, kind: &str, node: Option<Node>) {
        self.set_attrs(op, self.context().with_attachment(self.op(op).attrs(), kind, node));
    }
}

/// Named metadata.
impl Module {
    fn named_entries(&self) -> &[Attr] {
        self.attr(key::RT_NAMED_METADATA).map_or(&[], |list| self.context().items(list))
    }

    fn named_position(&self, name: &str) -> Option<usize> {
        let (cx, name) = (self.context(), self.context().string_attr(name));
        self.named_entries().iter().position(|&entry| cx.entry(entry, key::NAME) == Some(name))
    }

    /// The nodes under a name, such as `llvm.dbg.cu`.
    pub fn named_metadata(&self, name: &str) -> Vec<Node> {
        let cx = self.context();
        let nodes = self.named_position(name).and_then(|at| cx.entry(self.named_entries()[at], key::NODES));
        nodes.map_or(&[][..], |nodes| cx.items(nodes)).iter().filter_map(|&node| cx.as_node(node)).collect()
    }

    /// Replaces the nodes under a name. With no nodes, the name goes too.
    pub fn set_named_metadata(&mut self, name: &str, nodes: &[Node]) {
        let (cx, mut entries) = (self.context().clone(), self.named_entries().to_vec());
        let list = cx.array_attr(nodes.iter().map(|&node| cx.node_attr(node)));
        let new = (!nodes.is_empty()).then(|| cx.dict_attr([(key::NAME, cx.string_attr(name)), (key::NODES, list)]));
        let old = self.named_position(name).map_or(entries.len()..entries.len(), |at| at..at + 1);
        entries.splice(old, new);
        self.set_attr(key::RT_NAMED_METADATA, (!entries.is_empty()).then(|| cx.array_attr(entries)));
    }
}
