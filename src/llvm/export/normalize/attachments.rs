//! The attributes of ops, functions and globals that LLVM has as attached metadata.

use super::Normalizer;
use super::nodes::has_spelled_node;
use crate::dialects::llvm::key;
use crate::ir::metadata::Field;
use crate::ir::{Attr, AttrData, Body, Context, Key, Op, Type};

/// In the order in which MLIR attaches them. LLVM has kinds of the same names, but does not predefine them.
const KERNEL_HINTS: [Key; 4] =
    [key::VEC_TYPE_HINT, key::WORK_GROUP_SIZE_HINT, key::REQD_WORK_GROUP_SIZE, key::INTEL_REQD_SUB_GROUP_SIZE];

const OTHERS: [Key; 6] = [
    key::ACCESS_GROUPS,
    key::DBG_EXPRS,
    key::DEREFERENCEABLE,
    key::FUNCTION_ENTRY_COUNT,
    key::LLVM_MMRA,
    key::LOOP_ANNOTATION,
];

fn spellings() -> impl Iterator<Item = Key> {
    KERNEL_HINTS.into_iter().chain(OTHERS)
}

/// The attributes that refer to nodes.
const REFERRING: [Key; 2] = [key::RT_MD, key::RT_METADATA_ARGS];

/// Whether an op's dictionary has one of these attributes, or refers to a node that MLIR spells.
pub(super) fn any_in(cx: &Context, attrs: Attr) -> bool {
    spellings().any(|name| cx.entry(attrs, name).is_some())
        || REFERRING.iter().any(|&name| cx.entry(attrs, name).is_some_and(|nodes| has_spelled_node(cx, nodes)))
}

impl Normalizer<'_> {
    /// Moves an op's attributes to `rt.md`.
    pub(super) fn attach(&mut self, body: &mut Body, op: Op) {
        let old = body.op(op).attrs();
        if old == Attr::EMPTY_DICT {
            return;
        }
        let new = self.rewritten.get(&old).copied().unwrap_or_else(|| self.with_attachments(old));
        self.rewritten.insert(old, new);
        body.set_attrs(op, new);
    }

    pub(super) fn with_attachments(&mut self, mut attrs: Attr) -> Attr {
        let cx = self.cx;
        for name in REFERRING {
            attrs = cx.with_entry(attrs, name, cx.entry(attrs, name).map(|nodes| self.with_numbers(nodes)));
        }
        for name in spellings() {
            attrs = self.rewrite(attrs, name);
        }
        attrs
    }

    fn rewrite(&mut self, attrs: Attr, name: Key) -> Attr {
        let cx = self.cx;
        let Some(value) = cx.entry(attrs, name) else { return attrs };
        let rest = cx.with_entry(attrs, name, None);
        if name == key::DBG_EXPRS {
            return self.with_variables(rest, value);
        }
        if KERNEL_HINTS.contains(&name) && !self.kinds.contains(&cx.string_attr(name.name())) {
            self.kinds.push(cx.string_attr(name.name()));
        }
        match self.attachment(name, value) {
            (kind, Field::Node(node)) => cx.with_attachment(rest, kind, Some(node)),
            _ => rest,
        }
    }

    /// The kind and the node that an attribute stands for.
    fn attachment(&mut self, attribute: Key, value: Attr) -> (&'static str, Field) {
        let (cx, name) = (self.cx, attribute.name());
        let number = cx.as_u64(value).unwrap_or(0);
        match attribute {
            key::LOOP_ANNOTATION => ("llvm.loop", self.translate(value)),
            key::ACCESS_GROUPS => ("llvm.access.group", self.one_or_many(value)),
            key::LLVM_MMRA => ("mmra", self.one_or_many(value)),
            key::FUNCTION_ENTRY_COUNT => ("prof", self.tuple([self.text(name), self.int(Type::I64, number)])),
            key::DEREFERENCEABLE => {
                let kind = if self.number(value, "mayBeNull") == Some(1) { "dereferenceable_or_null" } else { name };
                (kind, self.tuple([self.int(Type::I64, self.number(value, "bytes").unwrap_or(0))]))
            }
            key::VEC_TYPE_HINT => {
                let ty = cx.entry(value, key::HINT).map(|ty| ("type", ty));
                let example = Field::Constant(cx.dict_attr(ty.into_iter().chain([("value", cx.string_attr("undef"))])));
                (name, self.tuple([example, self.int(Type::I32, self.number(value, "is_signed").unwrap_or(0))]))
            }
            key::INTEL_REQD_SUB_GROUP_SIZE => (name, self.tuple([self.int(Type::I32, number)])),
            _ => {
                let sizes = cx.numbers(value).iter().map(|&size| Field::Constant(cx.int_attr(Type::I32, size)));
                (name, self.tuple(sizes))
            }
        }
    }

    /// A list of one stands for its item.
    fn one_or_many(&mut self, value: Attr) -> Field {
        let AttrData::Array(items) = self.cx.attr_data(value) else { return self.translate(value) };
        match self.translate_all(items)[..] {
            [] => Field::Null,
            [only] => only,
            ref many => self.tuple(many.iter().copied()),
        }
    }

    fn with_variables(&mut self, attrs: Attr, expressions: Attr) -> Attr {
        let cx = self.cx;
        let nodes: Vec<_> = self.translate_all(cx.items(expressions)).into_iter().filter_map(Field::as_node).collect();
        if nodes.is_empty() {
            return attrs;
        }
        for &node in &nodes {
            self.add_to_unit(node);
        }
        cx.with_attachments(attrs, "dbg", Some(cx.array_attr(nodes.into_iter().map(|node| cx.node_attr(node)))))
    }
}
