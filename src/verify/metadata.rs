//! References into the metadata table, from ops, locations and the table itself.
//!
//! LLVM's verifier checks what the nodes say. These rules cover what it takes for granted.

use cranelift_entity::EntityRef;

use super::table::of_kind;
use super::{Question, Verdict, Verifier, require};
use crate::ir::def::Kind;
use crate::ir::metadata::{Class, Field, Node};
use crate::ir::{Attr, AttrData, Loc, LocData};

const ANY: &[Class] = &[];
const LOCAL_SCOPES: &[Class] = &[Class::Subprogram, Class::LexicalBlock, Class::LexicalBlockFile];

/// The classes of the node that a location's field names.
fn location_field(name: &[u8]) -> Option<&'static [Class]> {
    Some(match name {
        b"var" => &[Class::LocalVariable],
        b"expr" | b"address_expr" => &[Class::Expression],
        b"label" => &[Class::Label],
        b"id" => &[Class::AssignId],
        b"node" => &[Class::Location],
        b"empty" => ANY,
        _ => return None,
    })
}

impl Verifier<'_> {
    #[inline]
    fn node(&self, node: Node, classes: &[Class]) -> Verdict {
        let table = &self.module.metadata;
        require!(table.contains(node), "refers to metadata node {}, but 'rt.metadata' has {}", node.0, table.len());
        let class = table.class(node);
        require!(
            classes.is_empty() || classes.contains(&class),
            "refers to metadata node {}, a {}, where a {} is needed",
            node.0,
            class.name(),
            classes.iter().map(|class| class.name()).collect::<Vec<_>>().join(" or ")
        );
        Ok(())
    }

    fn reference(&self, attr: Attr, classes: &[Class]) -> Verdict {
        self.node(self.cx.as_node(attr).ok_or("expected the number of a metadata node")?, classes)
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
            let name = self.cx.entry(entry, "name").and_then(|name| self.cx.as_str(name));
            require!(name.is_some(), "each entry of 'rt.named_metadata' needs a 'name'");
            if let Some(nodes) = self.cx.entry(entry, "nodes") {
                of_kind(self.cx, "nodes", nodes, &Kind::ArrayOf(&Kind::AnyInt))?;
                self.cx.items(nodes).iter().try_for_each(|&node| self.reference(node, ANY))?;
            }
        }
        Ok(())
    }

    pub(crate) fn metadata_arguments(&self, list: Attr) -> Verdict {
        of_kind(self.cx, "rt.metadata_args", list, &Kind::ArrayOf(&Kind::Any))?;
        self.cx.items(list).iter().try_for_each(|&operand| match self.cx.entry(operand, "node") {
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

    #[inline]
    pub(super) fn location(&self, loc: Loc) -> Verdict {
        if loc == Loc::NONE {
            return Ok(());
        }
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
            stacker::maybe_grow(64 << 10, 1 << 20, || inner.iter().try_for_each(|&loc| this.location(loc)))
        })
    }

    fn location_part(&self, data: &LocData) -> Verdict {
        let verdict = match *data {
            LocData::Debug(debug) => self
                .node(debug.scope, LOCAL_SCOPES)
                .and_then(|()| debug.inlined_at.map_or(Ok(()), |at| self.node(at, &[Class::Location])))
                .and_then(|()| self.location_fields(debug.extra)),
            // In other text, a dictionary in a location is the user's own.
            LocData::Fused(Some(fields), _) if self.is_imported && self.cx.dialect_attr_name(fields).is_none() => {
                self.location_fields(fields)
            }
            _ => Ok(()),
        };
        verdict.map_err(|why| format!("location {why}"))
    }

    fn location_fields(&self, fields: Attr) -> Verdict {
        self.cx.entries(fields).iter().try_for_each(|&(name, value)| match self.cx.bytes(name) {
            b"md" => self.attachments(value),
            name => location_field(name).map_or(Ok(()), |classes| self.reference(value, classes)),
        })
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
            let scope = table.get(node, "scope").as_node().ok_or("needs a node as its 'scope'")?;
            self.node(scope, if table.class(node) == Class::Location { LOCAL_SCOPES } else { ANY })?;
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
