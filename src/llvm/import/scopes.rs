//! Alias scopes. They are distinct nodes, so a domain has MLIR's spelling only if every use of it can have that.
//!
//! That is known only after the walk, which therefore notes each use that could be native and leaves it for later.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Importer;
use super::attachments::{plain_tuple, string};
use super::function::BodyImporter;
use crate::dialects::llvm::key;
use crate::ir::metadata::Class;
use crate::ir::{Attr, AttrData, Body, Key, Op, Opcode};
use crate::llvm::sys::{self, Attachment, List, MetadataKind};

/// A list of scopes on an op.
#[derive(Clone, Copy)]
pub(super) struct Use<'c> {
    body: usize,
    op: Op,
    list: sys::Metadata<'c>,
    /// The property and LLVM's kind of attachment, or `None` for the argument of a declaration.
    attachment: Option<(Key, u32)>,
}

/// A scope or a domain: a string or itself, a scope's domain, and perhaps a description.
struct Named<'c> {
    id: Option<&'c [u8]>,
    domain: Option<sys::Metadata<'c>>,
    description: Option<&'c [u8]>,
}

fn named(node: sys::Metadata<'_>) -> Option<Named<'_>> {
    let parts = node.parts();
    let operands: List<_> = parts.operands.get().iter().copied().collect::<Option<_>>()?;
    let (&first, rest) = operands.split_first().filter(|_| parts.class == Class::Tuple as u8)?;
    let id = if first == node { None } else { Some(string(first).filter(|_| !parts.distinct)?) };
    let domain = rest.first().copied().filter(|second| second.parts().kind == MetadataKind::Node);
    let description = match rest[usize::from(domain.is_some())..] {
        [] => None,
        [text] => Some(string(text)?),
        _ => return None,
    };
    Some(Named { id, domain, description })
}

/// The domains of a list's scopes, if MLIR can spell them all.
fn domains(list: sys::Metadata<'_>) -> Option<List<sys::Metadata<'_>>> {
    let domain =
        |scope| named(scope)?.domain.filter(|&domain| named(domain).is_some_and(|named| named.domain.is_none()));
    plain_tuple(list).filter(|scopes| !scopes.is_empty())?.into_iter().map(domain).collect()
}

impl<'c> BodyImporter<'_, 'c> {
    #[inline]
    pub(super) fn note_scope_uses(&mut self, op: Op, operands: &[sys::Value<'c>], attachments: &[Attachment<'c>]) {
        let (opcode, body) = (self.body.op(op).opcode(), self.importer.bodies.len());
        for attachment in attachments {
            if let Some(property) = self.importer.scope_property(opcode, attachment) {
                let (list, attachment) = (attachment.node, Some((property, attachment.kind)));
                self.importer.scope_uses.push(Use { body, op, list, attachment });
            }
        }
        if opcode == Opcode::NoAliasScopeDecl {
            let list = operands[0].wrapped_metadata();
            self.importer.scope_uses.extend(list.map(|list| Use { body, op, list, attachment: None }));
        }
    }
}

impl<'c> Importer<'c> {
    /// The property of `opcode` that can hold this attachment, if it is a list of scopes.
    pub(super) fn scope_property(&self, opcode: Opcode, attachment: &Attachment<'c>) -> Option<Key> {
        let property = match self.attachments.kind_name(attachment) {
            b"alias.scope" => key::ALIAS_SCOPES,
            b"noalias" => key::NOALIAS_SCOPES,
            _ => return None,
        };
        (opcode.def().has(property) && opcode.dialect() != "rt").then_some(property)
    }

    /// Gives each noted use its spelling.
    pub(super) fn spell_alias_scopes(&mut self) {
        let uses = std::mem::take(&mut self.scope_uses);
        if uses.is_empty() {
            return;
        }
        self.add_general_lists(&uses);
        let mut spelled = FxHashMap::default();
        for usage in uses {
            if self.metadata.contains(usage.list) {
                self.spell_general(usage);
                continue;
            }
            let scopes = self.native_list(usage.list, &mut spelled);
            let (property, value) = match usage.attachment {
                Some((property, _)) => (property, scopes),
                None => (key::SCOPE, self.cx.items(scopes)[0]),
            };
            self.bodies[usage.body].set_attr(usage.op, property, Some(value));
        }
    }

    /// Puts in the table each list that MLIR cannot spell or that has a domain there, which may bring more domains.
    fn add_general_lists(&mut self, uses: &[Use<'c>]) {
        let (mut lists_of, mut seen) = (FxHashMap::<_, Vec<_>>::default(), FxHashSet::default());
        for usage in uses.iter().filter(|usage| seen.insert((usage.list, usage.attachment.is_some()))) {
            match domains(usage.list).filter(|domains| usage.attachment.is_some() || domains.len() == 1) {
                Some(domains) => {
                    for domain in domains {
                        lists_of.entry(domain).or_default().push(usage.list);
                    }
                }
                None => _ = self.node(usage.list),
            }
        }
        let mut checked = 0;
        while let Some(node) = self.metadata.sources.get(checked) {
            checked += 1;
            for list in lists_of.remove(node).unwrap_or_default() {
                self.node(list);
            }
        }
    }

    fn spell_general(&mut self, usage: Use<'c>) {
        let cx = self.cx;
        let Some((_, kind)) = usage.attachment else {
            let list = cx.array_attr([self.operand_attr(usage.list)]);
            return declare_in_general_form(&mut self.bodies[usage.body], usage.op, list);
        };
        let added = self.general_attachments(&[Attachment { node: usage.list, kind }]);
        let body = &mut self.bodies[usage.body];
        let others = body.op(usage.op).attr(key::RT_MD).map_or(&[][..], |others| cx.entries(others));
        body.set_attr(usage.op, key::RT_MD, Some(cx.dict(others.iter().chain(cx.entries(added)).copied().collect())));
    }

    fn native_list(&self, list: sys::Metadata<'c>, spelled: &mut FxHashMap<sys::Metadata<'c>, Attr>) -> Attr {
        spelled.get(&list).copied().unwrap_or_else(|| {
            let scopes = plain_tuple(list).into_iter().flatten().filter_map(|scope| self.native_scope(scope, spelled));
            let attr = self.cx.array_attr(scopes);
            *spelled.entry(list).or_insert(attr)
        })
    }

    /// A scope or a domain.
    fn native_scope(&self, node: sys::Metadata<'c>, spelled: &mut FxHashMap<sys::Metadata<'c>, Attr>) -> Option<Attr> {
        if let Some(&known) = spelled.get(&node) {
            return Some(known);
        }
        let (cx, Named { id, domain, description }) = (self.cx, named(node)?);
        let domain = domain.and_then(|domain| self.native_scope(domain, spelled));
        let id =
            id.map_or_else(|| cx.attr(AttrData::Distinct(spelled.len() as u64, Attr::UNIT)), |id| cx.string_attr(id));
        let params =
            [("id", Some(id)), ("domain", domain), ("description", description.map(|text| cx.string_attr(text)))];
        let name = if domain.is_some() { "llvm.alias_scope" } else { "llvm.alias_scope_domain" };
        let attr = cx.dialect_attr(name, params.into_iter().filter_map(|(name, value)| Some((name, value?))));
        Some(*spelled.entry(node).or_insert(attr))
    }
}

/// Makes a declaration of a scope declare `list`. MLIR's op needs a scope of its own, so it gets one that nothing uses.
fn declare_in_general_form(body: &mut Body, op: Op, list: Attr) {
    let cx = body.context();
    let id = ("id", cx.string_attr("rt.metadata_args"));
    let unused =
        cx.dialect_attr("llvm.alias_scope", [id, ("domain", cx.dialect_attr("llvm.alias_scope_domain", [id]))]);
    body.set_attr(op, key::SCOPE, Some(unused));
    body.set_attr(op, key::RT_METADATA_ARGS, Some(list));
}
