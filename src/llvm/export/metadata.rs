//! Metadata nodes, from the module's table. Each is made when something needs it, and no walk recurses.
//!
//! A distinct node is made at once with stand-ins for operands, and filled in later. Only a cycle of uniqued nodes
//! needs a temporary node, and none is left when [`Exporter::node`] returns.

use smallvec::SmallVec;

use super::{Exporter, Made};
use crate::dialects::llvm::key;
use crate::ir::Attr;
use crate::ir::metadata::{Class, Field, Identity, Node, Rest, Slot};
use crate::llvm::sys::{self, NodeParts, NodeTable, Slice, Words};

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Unasked,
    /// A uniqued node that waits for its operands.
    Open,
    Made,
}

pub(super) struct Nodes<'c> {
    table: NodeTable<'c>,
    states: Vec<State>,
    /// Each operand of a distinct node that is still a stand-in: the node, the index, and what belongs there.
    unfilled: Vec<(sys::Metadata<'c>, u32, Node)>,
    /// The uniqued nodes that a temporary one has stood for.
    on_cycles: Vec<Node>,
    /// The open nodes, each with the next field to look at.
    stack: Vec<(Node, usize)>,
}

impl Nodes<'_> {
    pub(super) fn new(len: usize) -> Self {
        Self {
            table: NodeTable::new(len),
            states: vec![State::Unasked; len],
            unfilled: Vec::new(),
            on_cycles: Vec::new(),
            stack: Vec::new(),
        }
    }

    fn state(&self, node: Node) -> Made<State> {
        self.states.get(node.0 as usize).copied().ok_or_else(|| format!("'rt.metadata' has no node {}", node.0))
    }
}

impl<'c> Exporter<'c> {
    /// A node with all that it refers to.
    #[inline]
    pub(super) fn node(&mut self, node: Node) -> Made<sys::Metadata<'c>> {
        if self.nodes.state(node)? == State::Unasked {
            self.make_uniqued_closure(node)?;
            while let Some((owner, index, operand)) = self.nodes.unfilled.pop() {
                self.make_uniqued_closure(operand)?;
                owner.set_operand(index, self.nodes.table.get(operand.0 as usize));
            }
        }
        Ok(self.nodes.table.get(node.0 as usize).ok_or("a metadata node could not be made")?)
    }

    pub(super) fn node_attr(&mut self, attr: Attr) -> Made<sys::Metadata<'c>> {
        self.node(self.cx.as_node(attr).ok_or("expected the number of a metadata node")?)
    }

    /// Whether a node is debug info that the text's lost locations take with them. LLVM removes the rest.
    pub(super) fn is_stripped(&self, node: Option<Node>) -> bool {
        let class = |node| self.module.metadata.class(node);
        self.has_lost_locations && node.is_some_and(|node| !matches!(class(node), Class::Tuple | Class::Location))
    }

    /// Whether a field names a symbol that a pass has removed. As in LLVM, metadata keeps none alive.
    fn is_lost_symbol(&self, field: Field) -> bool {
        let Field::Constant(constant) = field else { return false };
        self.cx.as_symbol(constant).is_some_and(|name| !self.symbols.contains_key(&name))
    }

    /// An attachment such as `callees` or `associated` is not true without each of its symbols.
    pub(super) fn has_lost_symbol(&self, node: Option<Node>) -> bool {
        let table = &self.module.metadata;
        let tuple = node.filter(|&node| table.class(node) == Class::Tuple);
        tuple.is_some_and(|tuple| table.fields(tuple).iter().any(|&field| self.is_lost_symbol(field)))
    }

    /// A node, string or constant as an attribute spells an operand.
    pub(super) fn operand_attr(&mut self, attr: Attr) -> Made<sys::Metadata<'c>> {
        match (self.cx.entry(attr, key::NODE), self.cx.as_bytes(attr)) {
            (Some(node), _) => self.node_attr(node),
            (_, Some(text)) => Ok(self.context.string(text)),
            _ => Ok(self.constant_attr(attr)?.as_metadata()),
        }
    }

    pub(super) fn tuple(&self, identity: Identity, operands: &[Option<sys::Metadata<'c>>]) -> Made<sys::Metadata<'c>> {
        let parts = NodeParts { operands: Slice::new(operands), ..NodeParts::bare(Class::Tuple, identity) };
        Ok(self.context.node(&parts).ok_or("LLVM has no such tuple")?)
    }

    /// Makes a node, after the nodes that it reaches without passing through a distinct one.
    fn make_uniqued_closure(&mut self, root: Node) -> Made<()> {
        let table = &self.module.metadata;
        if self.nodes.state(root)? != State::Unasked {
            return Ok(());
        }
        self.nodes.stack.push((root, 0));
        'nodes: while let Some((node, next)) = self.nodes.stack.pop() {
            if table.identity(node) == Identity::Uniqued {
                self.nodes.states[node.0 as usize] = State::Open;
                for (at, field) in table.fields(node).iter().enumerate().skip(next) {
                    if let Field::Node(operand) = *field
                        && self.nodes.state(operand)? == State::Unasked
                    {
                        self.nodes.stack.extend([(node, at + 1), (operand, 0)]);
                        continue 'nodes;
                    }
                }
            }
            let made = self.make_node(node)?;
            self.nodes.table.set(node.0 as usize, made);
            self.nodes.states[node.0 as usize] = State::Made;
        }
        while let Some(node) = self.nodes.on_cycles.pop() {
            self.nodes.table.resolve(node.0 as usize);
        }
        Ok(())
    }

    fn make_node(&mut self, node: Node) -> Made<sys::Metadata<'c>> {
        let (cx, table) = (self.cx, &self.module.metadata);
        let (class, identity) = (table.class(node), table.identity(node));
        let (named, rest) = table.fields(node).split_at(class.fields().len());
        let mut fields = SmallVec::<[Field; 20]>::new();
        let (mut scalars, mut wide) = (SmallVec::<[u64; 12]>::new(), SmallVec::<[Words<'_>; 2]>::new());
        for (&field, (_, slot)) in named.iter().zip(class.fields()) {
            match (*slot, field) {
                (Slot::Operand(index) | Slot::Text(index), _) => {
                    fields.resize(fields.len().max(usize::from(index) + 1), Field::Null);
                    fields[usize::from(index)] = field;
                }
                (Slot::Optional, _) => scalars.push(field.as_scalar(cx).map_or(0, |value| value.wrapping_add(1))),
                (Slot::Wide, Field::Constant(value)) => wide.push(cx.as_int(value).map(Words::new).unwrap_or_default()),
                (Slot::Wide, _) => wide.push(Words::default()),
                _ => scalars.push(field.as_scalar(cx).unwrap_or(0)),
            }
        }
        match class.rest() {
            Some(Rest::Elements) => scalars.extend(rest.iter().map(|element| element.as_scalar(cx).unwrap_or(0))),
            _ => fields.extend_from_slice(rest),
        }

        let (mut operands, mut later) = (SmallVec::<[_; 20]>::with_capacity(fields.len()), SmallVec::<[_; 8]>::new());
        for (index, &field) in (0..).zip(&fields) {
            operands.push(match field {
                _ if self.is_lost_symbol(field) || (class == Class::Tuple && self.is_stripped(field.as_node())) => None,
                Field::Node(operand) if identity == Identity::Distinct && self.nodes.state(operand)? != State::Made => {
                    later.push((index, operand));
                    // It is not null, because some classes drop null operands at the end.
                    Some(self.context.string(b""))
                }
                _ => self.field_operand(field)?,
            });
        }
        let (operands, scalars, wide) = (Slice::new(&operands), Slice::new(&scalars), Slice::new(&wide));
        let made = self.context.node(&NodeParts { operands, scalars, wide, ..NodeParts::bare(class, identity) });
        let made =
            made.ok_or_else(|| format!("metadata node {} is not a {} that LLVM can have", node.0, class.name()))?;
        self.nodes.unfilled.extend(later.into_iter().map(|(index, operand)| (made, index, operand)));
        Ok(made)
    }

    fn field_operand(&mut self, field: Field) -> Made<Option<sys::Metadata<'c>>> {
        Ok(match field {
            Field::Null => None,
            Field::String(text) => Some(self.context.string(self.cx.bytes(text))),
            Field::Constant(constant) => Some(self.constant_attr(constant)?.as_metadata()),
            Field::Small(number) => Some(self.integer(crate::ir::Type::I64, number.into())?.as_metadata()),
            Field::Node(node) if self.nodes.state(node)? == State::Made => self.nodes.table.get(node.0 as usize),
            Field::Node(node) => {
                self.nodes.on_cycles.push(node);
                Some(self.nodes.table.reserve(node.0 as usize, self.context))
            }
        })
    }
}
