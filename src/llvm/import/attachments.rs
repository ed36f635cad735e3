//! Metadata attachments: in MLIR's own spelling where that is exact, and else as references into the table.

use rustc_hash::FxHashMap;

use super::instruction::Form;
use super::{Attrs, Importer};
use crate::dialects::llvm::key;
use crate::ir::metadata::Class;
use crate::ir::{Attr, Context, Key, Opcode, Type};
use crate::llvm::sys::{self, Attachment, List, MetadataKind};

/// TBAA types that nest deeper than this stay in the table, which nothing walks by recursion.
const DEEPEST_TBAA_TYPE: usize = 64;

pub(super) struct Cache<'c> {
    kinds: Vec<&'c [u8]>,
    is_used: Vec<bool>,
    /// The attributes of an op before and after its attachments.
    attached: FxHashMap<(Opcode, Attr, List<Attachment<'c>>), Attr>,
    /// Each TBAA type that MLIR can spell, with how deep it nests.
    tbaa_types: FxHashMap<sys::Metadata<'c>, Option<(Attr, usize)>>,
}

impl<'c> Cache<'c> {
    pub(super) fn new(context: sys::Context<'c>) -> Self {
        let kinds: Vec<_> = context.metadata_kinds().into_iter().map(|name| name.get()).collect();
        Self {
            is_used: vec![false; kinds.len()],
            kinds,
            attached: FxHashMap::default(),
            tbaa_types: FxHashMap::default(),
        }
    }

    pub(super) fn kind_count(&self) -> usize {
        self.kinds.len()
    }

    /// Empty for a kind that LLVM has added while it upgraded a lazy module, which is then imported anew.
    pub(super) fn kind_name(&self, attachment: &Attachment<'c>) -> &'c [u8] {
        self.kinds.get(attachment.kind as usize).copied().unwrap_or_default()
    }

    /// LLVM prints attachments in the order in which it met their kinds, which matters once there are two.
    pub(super) fn custom_kinds(&self, cx: &Context) -> Option<Attr> {
        let custom = self.kinds.iter().zip(&self.is_used).skip(sys::Context::fixed_metadata_kinds());
        let names: Vec<_> = custom.filter(|(_, is_used)| **is_used).map(|(name, _)| cx.string_attr(name)).collect();
        (names.len() > 1).then(|| cx.array_attr(names))
    }
}

/// The operands of a tuple that is not distinct and has no null operand.
pub(super) fn plain_tuple(node: sys::Metadata<'_>) -> Option<List<sys::Metadata<'_>>> {
    let parts = node.parts();
    let is_plain = parts.kind == MetadataKind::Node && parts.class == Class::Tuple as u8 && !parts.distinct;
    is_plain.then(|| parts.operands.get().iter().copied().collect())?
}

pub(super) fn string<'c>(operand: sys::Metadata<'c>) -> Option<&'c [u8]> {
    Some(operand.parts()).filter(|parts| parts.kind == MetadataKind::String).map(|parts| parts.text.get())
}

/// A constant of this width that is not negative.
fn number(operand: sys::Metadata<'_>, width: u32) -> Option<i64> {
    let constant = operand.parts().value.filter(|constant| matches!(constant.ty().kind(), sys::TypeKind::Int(_)))?;
    constant.int().filter(|value| value.width() == width)?.to_i64().filter(|&value| value >= 0)
}

fn branch_weights(cx: &Context, node: sys::Metadata<'_>, terminator: sys::Value<'_>) -> Option<Attr> {
    let operands = plain_tuple(node)?;
    let (&label, weights) = operands.split_first()?;
    let weights = weights.iter().map(|&weight| number(weight, 32)).collect::<Option<Vec<_>>>()?;
    let is_exact = string(label)? == b"branch_weights" && weights.len() == terminator.targets().len();
    (is_exact && weights.iter().any(|&weight| weight != 0)).then(|| cx.dense_array_attr(Type::I32, weights))
}

impl<'c> Importer<'c> {
    /// The dictionary that `rt.md` holds.
    pub(super) fn general_attachments(&mut self, attachments: &[Attachment<'c>]) -> Attr {
        let mut attrs = Attrs::new(self.cx);
        for same_kind in attachments.chunk_by(|a, b| a.kind == b.kind) {
            if let Some(is_used) = self.attachments.is_used.get_mut(same_kind[0].kind as usize) {
                *is_used = true;
            }
            let value = match same_kind {
                [only] => self.node_attr(only.node),
                _ => self.cx.array_attr(same_kind.iter().map(|attachment| self.node_attr(attachment.node))),
            };
            attrs.set(self.cx.str(self.attachments.kind_name(&same_kind[0])), value);
        }
        attrs.finish()
    }

    /// An op's attributes with its attachments, apart from the alias scopes that it has properties for.
    pub(super) fn attach(&mut self, form: Form, instruction: sys::Value<'c>, attachments: &[Attachment<'c>]) -> Attr {
        let is_ours = |attachment: &&Attachment<'c>| self.scope_property(form.opcode, attachment).is_none();
        let key = (form.opcode, form.attrs, attachments.iter().filter(is_ours).copied().collect::<List<_>>());
        if let Some(&known) = self.attachments.attached.get(&key) {
            return known;
        }
        let (mut attrs, mut general) = (Attrs::extending(self.cx, form.attrs), Vec::new());
        for attachment in &key.2 {
            match self.native_attachment(form.opcode, instruction, attachment) {
                Some((property, value)) => attrs.set(property, value),
                None => general.push(*attachment),
            }
        }
        attrs.dict(key::RT_MD, self.general_attachments(&general));
        *self.attachments.attached.entry(key).or_insert(attrs.finish())
    }

    fn native_attachment(
        &mut self,
        opcode: Opcode,
        instruction: sys::Value<'c>,
        attachment: &Attachment<'c>,
    ) -> Option<(Key, Attr)> {
        let node = attachment.node;
        let property = match self.attachments.kind_name(attachment) {
            b"tbaa" => key::TBAA,
            b"prof" => key::BRANCH_WEIGHTS,
            b"nontemporal" => key::NONTEMPORAL,
            b"invariant.load" => key::INVARIANT,
            b"invariant.group" => key::INVARIANT_GROUP,
            _ => return None,
        };
        if !opcode.def().has(property) || opcode.dialect() == "rt" {
            return None;
        }
        let value = match (property, &plain_tuple(node)?[..]) {
            (key::TBAA, operands) => self.cx.array_attr([self.tbaa_tag(operands)?]),
            (key::BRANCH_WEIGHTS, _) => branch_weights(self.cx, node, instruction)?,
            (key::NONTEMPORAL, &[one]) if number(one, 32) == Some(1) => Attr::UNIT,
            (key::INVARIANT | key::INVARIANT_GROUP, []) => Attr::UNIT,
            _ => return None,
        };
        Some((property, value))
    }

    fn tbaa_tag(&mut self, operands: &[sys::Metadata<'c>]) -> Option<Attr> {
        let cx = self.cx;
        let (&[base, access, offset], rest) = operands.split_first_chunk()?;
        let constant = match rest {
            [] => None,
            &[one] if number(one, 64) == Some(1) => Some(("constant", Attr::TRUE)),
            _ => return None,
        };
        let mut descriptor = |node| self.tbaa_type(node, 0).filter(|&(_, height)| height != 0).map(|(attr, _)| attr);
        let offset = cx.int_attr(Type::I64, number(offset, 64)?);
        let params = [("base_type", descriptor(base)?), ("access_type", descriptor(access)?), ("offset", offset)];
        Some(cx.dialect_attr("llvm.tbaa_tag", params.into_iter().chain(constant)))
    }

    fn tbaa_type(&mut self, node: sys::Metadata<'c>, depth: usize) -> Option<(Attr, usize)> {
        self.attachments.tbaa_types.get(&node).copied().unwrap_or_else(|| {
            let new = (depth < DEEPEST_TBAA_TYPE).then(|| self.new_tbaa_type(node, depth)).flatten();
            *self.attachments.tbaa_types.entry(node).or_insert(new.filter(|&(_, height)| height < DEEPEST_TBAA_TYPE))
        })
    }

    fn new_tbaa_type(&mut self, node: sys::Metadata<'c>, depth: usize) -> Option<(Attr, usize)> {
        let (cx, operands) = (self.cx, plain_tuple(node)?);
        let (&name, rest) = operands.split_first()?;
        let id = ("id", cx.string_attr(string(name)?));
        let (pairs, []) = rest.as_chunks() else { return None };
        if pairs.is_empty() {
            return Some((cx.dialect_attr("llvm.tbaa_root", [id]), 0));
        }
        let (mut members, mut height) = (Vec::new(), 0);
        for &[member, offset] in pairs {
            let (member, below) = self.tbaa_type(member, depth + 1)?;
            height = height.max(below + 1);
            let offset = cx.int_attr(Type::I64, number(offset, 64)?);
            members.push(cx.dialect_attr("llvm.tbaa_member", [("typeDesc", member), ("offset", offset)]));
        }
        Some((cx.dialect_attr("llvm.tbaa_type_desc", [id, ("members", cx.array_attr(members))]), height))
    }
}
