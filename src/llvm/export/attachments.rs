//! Metadata attachments: those in `rt.md`, and those that MLIR has a spelling for.

use smallvec::SmallVec;

use super::{Exporter, Made};
use crate::dialects::llvm::as_intrinsic::ALIASING;
use crate::dialects::llvm::key;
use crate::ir::metadata::Identity;
use crate::ir::{Attr, AttrData, Key, Loc, OpRef, Type};
use crate::llvm::sys::{self, Attachment};

pub(super) type Attachments<'c> = SmallVec<[Attachment<'c>; 2]>;

impl<'c> Exporter<'c> {
    /// The attachments in a dictionary such as `rt.md`.
    pub(super) fn general_attachments(&mut self, dict: Option<Attr>) -> Made<Attachments<'c>> {
        let (cx, mut attachments) = (self.cx, Attachments::new());
        for (name, nodes) in dict.map_or(&[][..], |dict| cx.entries(dict)) {
            let kind = self.context.metadata_kind(cx.bytes(*name));
            for &node in cx.one_or_many(nodes) {
                if !self.is_stripped(cx.as_node(node)) && !self.has_lost_symbol(cx.as_node(node)) {
                    attachments.push(Attachment { node: self.node_attr(node)?, kind });
                }
            }
        }
        Ok(attachments)
    }

    /// The attachments of an instruction. The native ones come last, so that they win.
    pub(super) fn attachments(&mut self, op: OpRef<'_>) -> Made<Attachments<'c>> {
        let mut attachments = self.general_attachments(op.attr(key::RT_MD))?;
        for &(name, value) in self.cx.entries(op.attrs()) {
            let Some(property) = op.opcode().def().property(self.cx.bytes(name)) else { continue };
            if let Some((kind, node)) = self.native_attachment(property.key, value)? {
                attachments.push(Attachment { node, kind: self.context.metadata_kind(kind.as_bytes()) });
            }
        }
        for &(name, value) in op.attr(key::RT_ATTACH).map_or(&[][..], |dict| self.cx.entries(dict)) {
            let name = self.cx.bytes(name);
            let attachment = match ALIASING.into_iter().find(|property| property.name().as_bytes() == name) {
                Some(property) => self.native_attachment(property, value)?.map(|(kind, node)| (kind.as_bytes(), node)),
                None => Some((name, self.tuple(Identity::Uniqued, &[])?)),
            };
            attachments
                .extend(attachment.map(|(kind, node)| Attachment { node, kind: self.context.metadata_kind(kind) }));
        }
        Ok(attachments)
    }

    fn native_attachment(&mut self, property: Key, value: Attr) -> Made<Option<(&'static str, sys::Metadata<'c>)>> {
        let cx = self.cx;
        Ok(Some(match (property, cx.items(value)) {
            (key::TBAA, &[tag]) => ("tbaa", self.native_node(tag)?),
            (key::TBAA, [_, _, ..]) => {
                self.remarks.push("LLVM allows an instruction only one TBAA tag, so these are left out".into());
                return Ok(None);
            }
            (key::ALIAS_SCOPES, [_, ..]) => ("alias.scope", self.native_node(value)?),
            (key::NOALIAS_SCOPES, [_, ..]) => ("noalias", self.native_node(value)?),
            (key::INVARIANT, _) => ("invariant.load", self.tuple(Identity::Uniqued, &[])?),
            (key::INVARIANT_GROUP, _) => ("invariant.group", self.tuple(Identity::Uniqued, &[])?),
            (key::NONTEMPORAL, _) => ("nontemporal", self.numbers_tuple(None, &[1])?),
            (key::BRANCH_WEIGHTS, _) if cx.numbers(value).iter().any(|&weight| weight != 0) => {
                ("prof", self.numbers_tuple(Some("branch_weights"), cx.numbers(value))?)
            }
            _ => return Ok(None),
        }))
    }

    fn numbers_tuple(&mut self, label: Option<&str>, numbers: &[i64]) -> Made<sys::Metadata<'c>> {
        let mut operands: Vec<_> = label.map(|label| Some(self.context.string(label.as_bytes()))).into_iter().collect();
        for &number in numbers {
            operands.push(Some(self.integer(Type::I32, number)?.as_metadata()));
        }
        self.tuple(Identity::Uniqued, &operands)
    }

    /// The node for a TBAA tag or type, an alias scope or domain, or a list of scopes.
    pub(super) fn native_node(&mut self, attr: Attr) -> Made<sys::Metadata<'c>> {
        if let Some(&known) = self.native_nodes.get(&attr) {
            return Ok(known);
        }
        let (cx, mut operands) = (self.cx, Vec::new());
        let is_anonymous = matches!(
            cx.dialect_attr_name(attr),
            Some("llvm.tbaa_root" | "llvm.alias_scope" | "llvm.alias_scope_domain")
        ) && cx.entry(attr, key::ID).is_none_or(|id| cx.as_str(id).is_none());
        // A node with no name is told from the others by referring to itself.
        operands.extend(is_anonymous.then_some(None));
        crate::llvm::with_stack(|| self.add_native_operands(attr, &mut operands))?;
        let node = self.tuple(if is_anonymous { Identity::Distinct } else { Identity::Uniqued }, &operands)?;
        if is_anonymous {
            node.set_operand(0, Some(node));
        }
        Ok(*self.native_nodes.entry(attr).or_insert(node))
    }

    /// These attributes list their parameters in the order of LLVM's operands.
    fn add_native_operands(&mut self, attr: Attr, operands: &mut Vec<Option<sys::Metadata<'c>>>) -> Made<()> {
        let cx = self.cx;
        for part in cx.entries(attr).iter().map(|entry| entry.1).chain(cx.items(attr).iter().copied()) {
            match cx.attr_data(part) {
                AttrData::String(text) => operands.push(Some(self.context.string(cx.bytes(*text)))),
                AttrData::Int(..) if part != Attr::FALSE => {
                    operands.push(Some(self.literal(part, Type::I64)?.as_metadata()))
                }
                AttrData::Array(_) => self.add_native_operands(part, operands)?,
                AttrData::Dialect(name, _) if cx.bytes(*name) == b"llvm.tbaa_member" => {
                    self.add_native_operands(part, operands)?
                }
                AttrData::Dialect(..) => operands.push(Some(self.native_node(part)?)),
                _ => {}
            }
        }
        Ok(())
    }

    pub(super) fn attach(&self, value: sys::Value<'c>, attachments: &[Attachment<'c>]) -> Made<()> {
        match attachments.iter().find(|attachment| !value.attach(attachment)) {
            Some(refused) => {
                let kind = self.context.metadata_kinds()[refused.kind as usize].get();
                Err(format!("that node cannot be attached here as '{}'", String::from_utf8_lossy(kind)))
            }
            None => Ok(()),
        }
    }

    /// The same for an instruction, which MLIR may have inlined.
    #[inline]
    pub(super) fn attach_at(
        &mut self,
        instruction: sys::Value<'c>,
        attachments: &[Attachment<'c>],
        loc: Loc,
    ) -> Made<()> {
        let Some(site) = self.inlining_site(loc)? else { return self.attach(instruction, attachments) };
        let moved = attachments
            .iter()
            .map(|&attachment| Ok(Attachment { node: self.inlined_copy(attachment.node, site)?, ..attachment }));
        let moved = moved.collect::<Made<Attachments<'c>>>()?;
        self.attach(instruction, &moved)
    }
}
