//! The attributes of ops, functions and globals that LLVM has as attached metadata.

use super::Normalizer;
use crate::ir::metadata::Field;
use crate::ir::{Attr, AttrData, Body, Context, Op, Type};

/// In the order in which MLIR attaches them. LLVM has kinds of the same names, but does not predefine them.
const KERNEL_HINTS: [&str; 4] =
    ["vec_type_hint", "work_group_size_hint", "reqd_work_group_size", "intel_reqd_sub_group_size"];

const OTHERS: [&str; 6] =
    ["access_groups", "dbg_exprs", "dereferenceable", "function_entry_count", "llvm.mmra", "loop_annotation"];

fn spellings() -> impl Iterator<Item = &'static str> {
    KERNEL_HINTS.into_iter().chain(OTHERS)
}

/// Whether an op's dictionary has one of these attributes.
pub(super) fn any_in(cx: &Context, attrs: Attr) -> bool {
    cx.entries(attrs).iter().map(|entry| cx.bytes(entry.0)).any(|name| spellings().any(|ours| ours.as_bytes() == name))
}

impl Normalizer<'_> {
    /// Moves an op's attributes to `rt.md`.
    pub(super) fn attach(&mut self, body: &mut Body, op: Op) {
        let old = body.op(op).attrs();
        if old == Attr::EMPTY_DICT {
            return;
        }
        let new = self.rewritten.get(&old).copied().unwrap_or_else(|| {
            let new =
                if any_in(self.cx, old) { spellings().fold(old, |attrs, name| self.rewrite(attrs, name)) } else { old };
            self.rewritten.insert(old, new);
            new
        });
        body.set_attrs(op, new);
    }

    fn rewrite(&mut self, attrs: Attr, name: &'static str) -> Attr {
        let cx = self.cx;
        let Some(value) = cx.entry(attrs, name) else { return attrs };
        let rest = cx.with_entry(attrs, name, None);
        if name == "dbg_exprs" {
            return self.with_variables(rest, value);
        }
        if KERNEL_HINTS.contains(&name) && !self.kinds.contains(&cx.string_attr(name)) {
            self.kinds.push(cx.string_attr(name));
        }
        match self.attachment(name, value) {
            (kind, Field::Node(node)) => self.with_attachment(rest, kind, cx.node_attr(node)),
            _ => rest,
        }
    }

    /// The kind and the node that an attribute stands for.
    fn attachment(&mut self, name: &'static str, value: Attr) -> (&'static str, Field) {
        let cx = self.cx;
        let number = cx.as_u64(value).unwrap_or(0);
        match name {
            "loop_annotation" => ("llvm.loop", self.translate(value)),
            "access_groups" => ("llvm.access.group", self.one_or_many(value)),
            "llvm.mmra" => ("mmra", self.one_or_many(value)),
            "function_entry_count" => ("prof", self.tuple([self.text(name), self.int(Type::I64, number)])),
            "dereferenceable" => {
                let kind = if self.number(value, "mayBeNull") == Some(1) { "dereferenceable_or_null" } else { name };
                (kind, self.tuple([self.int(Type::I64, self.number(value, "bytes").unwrap_or(0))]))
            }
            "vec_type_hint" => {
                let ty = cx.entry(value, "hint").map(|ty| ("type", ty));
                let example = Field::Constant(cx.dict_attr(ty.into_iter().chain([("value", cx.string_attr("undef"))])));
                (name, self.tuple([example, self.int(Type::I32, self.number(value, "is_signed").unwrap_or(0))]))
            }
            "intel_reqd_sub_group_size" => (name, self.tuple([self.int(Type::I32, number)])),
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
        nodes.iter().for_each(|&node| self.add_to_unit(node));
        self.with_attachment(attrs, "dbg", cx.array_attr(nodes.into_iter().map(|node| cx.node_attr(node))))
    }

    /// MLIR's spelling replaces an attachment of the same kind.
    pub(super) fn with_attachment(&self, attrs: Attr, kind: &str, nodes: Attr) -> Attr {
        let attachments = self.cx.entry(attrs, "rt.md").unwrap_or(Attr::EMPTY_DICT);
        self.cx.with_entry(attrs, "rt.md", Some(self.cx.with_entry(attachments, kind, Some(nodes))))
    }
}
