//! References to metadata nodes, from ops, locations and other nodes.
//!
//! LLVM's verifier checks what the nodes say. These rules cover what it takes for granted.

use cranelift_entity::EntityRef;

use super::debug::describe;
use super::table::of_kind;
use super::{Question, Verdict, Verifier, require};
use crate::ir::def::Kind;
use crate::ir::metadata::{Class, Field, Node, Origin};
use crate::ir::{Attr, AttrData, Body, DebugLoc, Loc, LocData, Value, key};
use crate::threads::with_stack;

const ANY: &[Class] = &[];

impl Verifier<'_> {
    /// A reference, and the added nodes that it leads to.
    #[inline]
    pub(super) fn node(&self, node: Node, classes: &[Class]) -> Verdict {
        self.one_node(node, classes)?;
        if matches!(node.origin(), Origin::Added(_)) { self.added_nodes(node) } else { Ok(()) }
    }

    #[inline]
    pub(super) fn one_node(&self, id: Node, classes: &[Class]) -> Verdict {
        let (node, len) = (self.cx.node(id), self.module.metadata.len());
        if !node.is_defined() {
            require!(id.origin() == Origin::Numbered, "refers to a node that was reserved but never defined");
            return Err(format!("refers to metadata node {}, but 'rt.metadata' has {len}", id.0));
        }
        require!(
            classes.is_empty() || classes.contains(&node.class()),
            "refers to {}{}, where a {} is needed",
            describe(node),
            if id.origin() == Origin::Numbered { format!(", a {}", node.class().name()) } else { String::new() },
            classes.iter().map(|class| class.name()).collect::<Vec<_>>().join(" or ")
        );
        Ok(())
    }

    fn reference(&self, attr: Attr, classes: &[Class]) -> Verdict {
        self.node(self.cx.as_node(attr).ok_or("expected a reference to a metadata node")?, classes)
    }

    pub(crate) fn attachments(&self, dict: Attr) -> Verdict {
        of_kind(self.cx, "rt.md", dict, &Kind::Dict)?;
        self.cx.entries(dict).iter().try_for_each(|&(_, value)| match self.cx.attr_data(value) {
            AttrData::Array(nodes) => nodes.iter().try_for_each(|&node| self.reference(node, ANY)),
            _ => self.reference(value, ANY),
        })
    }

    pub(crate) fn named_metadata(&self, list: Attr) -> Verdict {
        of_kind(self.cx, "rt.named_metadata", list, &Kind::ArrayOf(&Kind::Dict))?;
        for &entry in self.cx.items(list) {
            let name = self.cx.entry(entry, key::NAME).and_then(|name| self.cx.as_str(name));
            require!(name.is_some(), "each entry of 'rt.named_metadata' needs a 'name'");
            if let Some(nodes) = self.cx.entry(entry, key::NODES) {
                of_kind(self.cx, "nodes", nodes, &Kind::ArrayOf(&Kind::Any))?;
                self.cx.items(nodes).iter().try_for_each(|&node| self.reference(node, ANY))?;
            }
        }
        Ok(())
    }

    pub(crate) fn metadata_arguments(&self, list: Attr) -> Verdict {
        of_kind(self.cx, "rt.metadata_args", list, &Kind::ArrayOf(&Kind::Any))?;
        self.cx.items(list).iter().try_for_each(|&operand| match self.cx.entry(operand, key::NODE) {
            Some(node) => self.reference(node, ANY),
            None => self.constant_operand(operand),
        })
    }

    fn constant_operand(&self, constant: Attr) -> Verdict {
        match self.cx.as_symbol(constant) {
            Some(name) if self.symbol(name).is_none() => {
                Err(format!("refers to '@{}', which is not defined", self.cx.text(name)))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn argument(&self, body: &Body, arg: Value) -> Verdict {
        self.cx.entry(body.arg_attrs(arg), key::RT_MD).map_or(Ok(()), |kinds| self.attachments(kinds))?;
        self.location(body.arg_loc(arg))
    }

    /// The whole location of an op or an argument.
    #[inline]
    pub(super) fn location(&self, loc: Loc) -> Verdict {
        if loc == Loc::NONE {
            return Ok(());
        }
        match self.cx.loc_data(loc) {
            LocData::Debug(debug) => {
                let verdict = self.debug_location(debug).and_then(|()| self.location_fields(debug.extra));
                verdict.map_err(|why| format!("location {why}"))
            }
            _ => self.nested_location(loc),
        }
    }

    fn nested_location(&self, loc: Loc) -> Verdict {
        let data = self.cx.loc_data(loc);
        self.location_part(data)?;
        match data {
            LocData::Name(_, inner) => self.inner_locations(loc, &[*inner]),
            LocData::CallSite { callee, caller } => self.inner_locations(loc, &[*callee, *caller]),
            LocData::Fused(_, parts) => self.inner_locations(loc, parts),
            _ => Ok(()),
        }
    }

    /// Aliases can share a location many times over.
    fn inner_locations(&self, outer: Loc, inner: &[Loc]) -> Verdict {
        if matches!(*inner, [only] if matches!(self.cx.loc_data(only), LocData::File(_) | LocData::Unknown)) {
            return Ok(());
        }
        self.once(Question::Location(outer), |this| {
            with_stack(|| inner.iter().try_for_each(|&loc| this.nested_location(loc)))
        })
    }

    fn location_part(&self, data: &LocData) -> Verdict {
        let LocData::Debug(debug) = data else { return Ok(()) };
        self.debug_nodes(debug)
            .and_then(|()| self.location_fields(debug.extra))
            .map_err(|why| format!("location {why}"))
    }

    pub(super) fn debug_nodes(&self, debug: &DebugLoc) -> Verdict {
        self.node(debug.scope, Class::LOCAL_SCOPES)?;
        debug.inlined_at.map_or(Ok(()), |at| self.node(at, &[Class::Location]))
    }

    #[inline]
    fn location_fields(&self, fields: Attr) -> Verdict {
        if fields == Attr::EMPTY_DICT {
            return Ok(());
        }
        self.cx.entry(fields, key::NODE).map_or(Ok(()), |node| self.reference(node, &[Class::Location]))
    }

    pub(super) fn metadata_table(&self) -> Verdict {
        let table = &self.module.metadata;
        let in_node = |node: Node| move |why| format!("metadata node {} {why}", node.0);
        for node in table.nodes() {
            let mut fields = table.fields(node).iter();
            fields.try_for_each(|&field| self.field(field)).and_then(|()| self.links(node)).map_err(in_node(node))?;
        }
        // The walk that first reached each node. LLVM follows these chains with no check for a cycle.
        let mut reached_by = vec![None; table.len()];
        for start in table.nodes() {
            for node in std::iter::successors(Some(start), |&node| self.outer(node)) {
                match reached_by[node.index()].replace(start) {
                    Some(walk) if walk == start => return Err(in_node(node)("is inside itself".into())),
                    Some(_) => break,
                    None => {}
                }
            }
        }
        Ok(())
    }

    fn field(&self, field: Field) -> Verdict {
        field.as_node().map_or(Ok(()), |node| self.node(node, ANY))
    }

    fn links(&self, node: Node) -> Verdict {
        let table = &self.module.metadata;
        if matches!(table.class(node), Class::Location | Class::LexicalBlock | Class::LexicalBlockFile) {
            let scope = self.cx.node(node).get("scope").as_node().ok_or("needs a node as its 'scope'")?;
            self.node(scope, if table.class(node) == Class::Location { Class::LOCAL_SCOPES } else { ANY })?;
            if let Some(at) = table.get(node, "inlinedAt").as_node() {
                self.node(at, &[Class::Location])?;
            }
        }
        Ok(())
    }

    /// The location that a location is inlined at, or the scope around a block.
    fn outer(&self, node: Node) -> Option<Node> {
        let table = &self.module.metadata;
        match table.class(node) {
            Class::Location => table.get(node, "inlinedAt").as_node(),
            Class::LexicalBlock | Class::LexicalBlockFile => table.get(node, "scope").as_node(),
            _ => None,
        }
    }
}
