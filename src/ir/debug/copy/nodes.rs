//! The copies of nodes that MLIR does not spell.

use super::{Copier, Purpose};
use crate::ir::metadata::{Class, Field, NewNode, Node, NodeRef, Rewrite};
use crate::ir::{Attr, Context, OpRef, Opcode, key};

/// Whether nodes of a class belong to the function that their scope is in.
pub(super) fn is_local(class: Class) -> bool {
    use Class::{ImportedEntity, Label, LexicalBlock, LexicalBlockFile, LocalVariable};
    matches!(class, LexicalBlock | LexicalBlockFile | LocalVariable | Label | ImportedEntity)
}

pub(super) fn declares_scope(op: OpRef<'_>) -> bool {
    op.opcode() == Opcode::NoAliasScopeDecl
}

/// The scopes of a declaration, as attributes.
pub(super) fn declared_scopes(op: OpRef<'_>) -> Vec<Attr> {
    let cx = op.context();
    let argument = op.attr(key::RT_METADATA_ARGS).and_then(|list| cx.entry(*cx.items(list).first()?, key::NODE));
    match argument.and_then(|list| cx.as_node(list)) {
        Some(list) => {
            cx.node(list).operands().iter().filter_map(|scope| Some(cx.node_attr(scope.as_node()?))).collect()
        }
        None => op.attr(key::SCOPE).into_iter().collect(),
    }
}

/// One of MLIR's attributes with another value for a parameter, or with none.
pub(super) fn with_param(cx: &Context, attr: Attr, param: &str, value: Option<Attr>) -> Attr {
    let Some(shape) = cx.dialect_attr_name(attr).and_then(|name| cx.registry().attribute(name.as_bytes())) else {
        return attr;
    };
    let value_of = |name| if name == param { value } else { cx.entry(attr, name) };
    cx.dialect_attr(shape.name, shape.parameters.iter().filter_map(|it| Some((it.name, value_of(it.name)?))))
}

/// The flags of a function that is made from a part of `original`.
pub(super) fn outlined_flags(original: NodeRef<'_>) -> &'static str {
    let is_optimized = original.node("unit").is_some_and(|unit| unit.number("isOptimized") != 0);
    if is_optimized { "LocalToUnit|Definition|Optimized" } else { "LocalToUnit|Definition" }
}

impl Copier {
    pub(super) fn copy_node(&mut self, node: Node) -> Node {
        let cx = self.cx.clone();
        let old = cx.node(node);
        // Until its copy is known, a cycle leads back to the node itself.
        self.nodes.insert(node, node);
        let new = match (old.class(), &self.purpose) {
            (Class::AssignId, _) => NewNode::like(old).add(),
            (Class::Tuple, _) => self.tuple(old),
            (Class::Location, Purpose::Inlining(_)) => {
                let inlined_at = self.inlined_at(old.get("inlinedAt").as_node());
                NewNode::like(old).set("inlinedAt", inlined_at).add()
            }
            (Class::Location, Purpose::Function(_)) => self.with_copies(old, &["scope", "inlinedAt"]),
            (Class::Subprogram, &Purpose::Function(Some(original))) if original == node => self.new_subprogram(old),
            (class, Purpose::Function(_)) if is_local(class) => self.with_copies(old, &["scope"]),
            _ => node,
        };
        self.nodes.insert(node, new);
        new
    }

    /// What code that was inlined at `call`, if anywhere, is inlined at now.
    pub(super) fn inlined_at(&mut self, call: Option<Node>) -> Option<Node> {
        match (call, &self.purpose) {
            (Some(call), _) => Some(self.node(call)),
            (None, Purpose::Inlining(site)) => site.node,
            (None, _) => None,
        }
    }

    fn field(&mut self, field: Field) -> Field {
        field.as_node().map_or(field, |node| Field::Node(self.node(node)))
    }

    /// The node itself, unless one of these fields has a copy.
    fn with_copies(&mut self, old: NodeRef<'_>, names: &[&str]) -> Node {
        let mut new = None;
        for name in names {
            let copy = self.field(old.get(name));
            if copy != old.get(name) {
                new = Some(new.unwrap_or_else(|| NewNode::like(old)).set(name, copy));
            }
        }
        new.map_or(old.id(), NewNode::add)
    }

    /// A loop ID, an alias scope and a domain are told from others by referring to themselves.
    fn tuple(&mut self, old: NodeRef<'_>) -> Node {
        let (cx, node, operands) = (old.context(), old.id(), old.operands());
        let has_identity = operands.first() == Some(&Field::Node(node));
        let is_scope = || is_scope_or_domain(cx, &operands);
        if has_identity && self.declared_scopes.is_some() && is_scope() && !self.copies_scope(cx.node_attr(node)) {
            return node;
        }
        let reserved = has_identity.then(|| cx.reserve_node());
        self.nodes.insert(node, reserved.unwrap_or(node));
        let mut copies = Vec::with_capacity(operands.len());
        for &operand in &operands {
            let is_location = operand.as_node().is_some_and(|operand| cx.node(operand).class() == Class::Location);
            if !(is_location && matches!(&self.purpose, Purpose::Inlining(site) if site.node.is_none())) {
                copies.push(self.field(operand));
            }
        }
        match reserved {
            Some(reserved) => NewNode::tuple(cx, copies).distinct().define(reserved),
            None if copies == operands => node,
            None => NewNode::like(old).operands(copies).add(),
        }
    }

    fn new_subprogram(&mut self, old: NodeRef<'_>) -> Node {
        let (cx, mut new) = (old.context(), NewNode::like(old));
        let reserved = cx.reserve_node();
        self.nodes.insert(old.id(), reserved);
        if let Some(name) = &self.outlined {
            new = new.text("name", name).text("linkageName", name).word("spFlags", outlined_flags(old));
            new = new.set("declaration", Field::Null).set("retainedNodes", Field::Null);
        } else if let Some(retained) = old.node("retainedNodes") {
            // A local type stays with the original.
            let mut copies = Vec::new();
            for operand in retained.operands() {
                copies.extend(Some(self.field(operand)).filter(|&copy| copy != operand));
            }
            new = new.set("retainedNodes", NewNode::tuple(cx, copies).add());
        }
        new.define(reserved)
    }
}

/// Whether the operands of a tuple that refers to itself are not those of a loop ID.
fn is_scope_or_domain(cx: &Context, operands: &[Field]) -> bool {
    let is_hint = |node: NodeRef<'_>| match node.operands().first() {
        Some(&Field::String(name)) => cx.bytes(name).starts_with(b"llvm."),
        _ => node.class() == Class::Location,
    };
    !operands[1..].iter().filter_map(|operand| operand.as_node()).any(|operand| is_hint(cx.node(operand)))
}
