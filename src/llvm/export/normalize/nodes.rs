//! Reading a dialect attribute's parameters, and making nodes and their operands.

use super::Normalizer;
use crate::dialects::llvm::key;
use crate::ir::metadata::{Class, Field, Identity, Node};
use crate::ir::{Attr, AttrData, Context, Type};
use crate::threads::with_stack;

impl<'a> Normalizer<'a> {
    /// The items of a parameter that is a list; none if it is absent.
    pub(super) fn list(&self, attr: Attr, param: &str) -> &'a [Attr] {
        self.cx.entry(attr, param).map_or(&[], |list| self.cx.items(list))
    }

    /// A parameter that is a number or a truth value, read as unsigned.
    pub(super) fn number(&self, attr: Attr, param: &str) -> Option<u64> {
        self.cx.as_u64(self.cx.entry(attr, param)?)
    }

    /// A parameter that is a string or a word, as an operand.
    pub(super) fn string(&self, attr: Attr, param: &str) -> Field {
        self.text(self.cx.entry(attr, param).and_then(|value| self.cx.as_bytes(value)).unwrap_or_default())
    }

    pub(super) fn text(&self, bytes: impl AsRef<[u8]>) -> Field {
        Field::String(self.cx.str(bytes))
    }

    pub(super) fn int(&self, ty: Type, value: u64) -> Field {
        Field::Constant(self.cx.int_attr(ty, value as i64))
    }

    pub(super) fn tuple(&mut self, operands: impl IntoIterator<Item = Field>) -> Field {
        Field::Node(self.tuple_node(Identity::Uniqued, operands))
    }

    pub(super) fn tuple_node(&mut self, identity: Identity, operands: impl IntoIterator<Item = Field>) -> Node {
        self.table.push(Class::Tuple, identity, operands)
    }

    /// The node for a dialect attribute. Each attribute is translated once, however many others hold it.
    pub(super) fn translate(&mut self, attr: Attr) -> Field {
        if let Some(&known) = self.translated.get(&attr) {
            return known;
        }
        // What this stands for depends on where it is, so it is not remembered.
        if let Some(&around) = self.cx.entry(attr, key::REC_ID).and_then(|id| self.open.get(&id)) {
            return Field::Node(around);
        }
        let field = with_stack(|| self.translate_new(attr));
        self.translated.insert(attr, field);
        field
    }

    pub(super) fn translate_all(&mut self, attrs: &[Attr]) -> Vec<Field> {
        attrs.iter().map(|&attr| self.translate(attr)).collect()
    }

    fn translate_new(&mut self, attr: Attr) -> Field {
        match self.cx.dialect_attr_name(attr).unwrap_or_default() {
            "llvm.access_group" => Field::Node(self.tuple_node(Identity::Distinct, [])),
            "llvm.loop_annotation" => self.loop_id(attr),
            "llvm.mmra_tag" => self.tuple([self.string(attr, "prefix"), self.string(attr, "suffix")]),
            "" if matches!(self.cx.attr_data(attr), AttrData::Array(_)) => {
                let operands = self.translate_all(self.cx.items(attr));
                self.tuple(operands)
            }
            _ => self.debug_node(attr),
        }
    }

    /// A node that has a number, for one that MLIR may spell.
    pub(super) fn numbered(&mut self, node: Node) -> Node {
        node.spelling().and_then(|attr| self.translate(attr).as_node()).unwrap_or(node)
    }

    /// The same for each node in the value of `rt.md` or its like.
    pub(super) fn with_numbers(&mut self, attr: Attr) -> Attr {
        let cx = self.cx;
        match cx.attr_data(attr) {
            _ if !has_spelled_node(cx, attr) => attr,
            AttrData::Array(items) => cx.array_attr(items.iter().map(|&item| self.with_numbers(item))),
            AttrData::Dict(entries) => {
                cx.dict(entries.iter().map(|&(name, it)| (name, self.with_numbers(it))).collect())
            }
            _ => cx.node_attr(self.numbered(Node::spelled(attr))),
        }
    }

    /// Nodes that were added beside MLIR's may refer to those.
    pub(super) fn number_operands(&mut self) {
        for node in self.table.nodes().take(self.imported_nodes) {
            for at in 0..self.table.fields(node).len() {
                if let Field::Constant(attr) = self.table.fields(node)[at]
                    && self.cx.as_node(attr).is_some()
                {
                    self.table.fields_mut(node)[at] = self.translate(attr);
                }
            }
        }
    }
}

/// Whether an attribute is one of MLIR's for debug info, or a list or dictionary with one inside.
pub(super) fn has_spelled_node(cx: &Context, attr: Attr) -> bool {
    match cx.attr_data(attr) {
        AttrData::Array(items) => items.iter().any(|&item| has_spelled_node(cx, item)),
        AttrData::Dict(entries) => entries.iter().any(|entry| has_spelled_node(cx, entry.1)),
        _ => cx.as_node(attr).is_some_and(|node| node.spelling().is_some()),
    }
}
