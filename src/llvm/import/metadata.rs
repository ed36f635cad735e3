//! Metadata nodes, into the module's table.

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use super::Importer;
use crate::dialects::llvm::key;
use crate::ir::metadata::{self, Class, Field, Identity, Node, Rest, Slot, dwarf};
use crate::ir::{Attr, Context};
use crate::llvm::sys::{self, MetadataKind, ValueKind};

/// A node gets its index when it is first seen, and its fields when its turn comes, so that no walk recurses.
#[derive(Default)]
pub(super) struct Table<'c> {
    pub table: metadata::Table,
    /// Every node that has an index, in order.
    pub sources: Vec<sys::Metadata<'c>>,
    fields: FxHashMap<sys::Metadata<'c>, Field>,
    references: SecondaryMap<Node, Option<Attr>>,
}

impl<'c> Table<'c> {
    pub(super) fn contains(&self, node: sys::Metadata<'c>) -> bool {
        self.fields.contains_key(&node)
    }
}

impl<'c> Importer<'c> {
    /// Adds a node, and all that it refers to, to the table.
    pub(super) fn node(&mut self, node: sys::Metadata<'c>) -> Node {
        let field = self.operand(Some(node));
        self.fill_table();
        field.as_node().unwrap_or_else(|| {
            self.refuse("a string or value where a metadata node must be");
            Node(0)
        })
    }

    pub(super) fn node_attr(&mut self, node: sys::Metadata<'c>) -> Attr {
        let (cx, node) = (self.cx, self.node(node));
        *self.metadata.references[node].get_or_insert_with(|| cx.node_attr(node))
    }

    /// A node, string or constant as an attribute spells an operand.
    pub(super) fn operand_attr(&mut self, operand: sys::Metadata<'c>) -> Attr {
        match self.operand(Some(operand)) {
            Field::Node(_) => self.cx.dict_attr([(key::NODE, self.node_attr(operand))]),
            Field::Constant(constant) => constant,
            _ => self.cx.string_attr(operand.parts().text.get()),
        }
    }

    fn operand(&mut self, operand: Option<sys::Metadata<'c>>) -> Field {
        let Some(operand) = operand else { return Field::Null };
        if let Some(&known) = self.metadata.fields.get(&operand) {
            return known;
        }
        let parts = operand.parts();
        let field = match (parts.kind, parts.value) {
            (MetadataKind::String, _) => return Field::String(self.cx.str(parts.text.get())),
            (MetadataKind::Node, _) => {
                self.metadata.sources.push(operand);
                Field::Node(Node(self.metadata.sources.len() as u32 - 1))
            }
            (_, Some(value)) if value.kind() != ValueKind::Local => Field::Constant(self.constant_attr(value)),
            _ => {
                self.refuse("a metadata node that refers to a function's own values");
                Field::Null
            }
        };
        *self.metadata.fields.entry(operand).or_insert(field)
    }

    fn fill_table(&mut self) {
        let mut fields = Vec::new();
        while let Some(&node) = self.metadata.sources.get(self.metadata.table.len()) {
            let parts = node.parts();
            let class = Class::ALL[usize::from(parts.class)];
            self.read_fields(node, class, parts.operands.get(), &mut fields);
            let identity = if parts.distinct { Identity::Distinct } else { Identity::Uniqued };
            self.metadata.table.push(class, identity, fields.drain(..));
        }
    }

    fn read_fields(
        &mut self,
        node: sys::Metadata<'c>,
        class: Class,
        operands: &[Option<sys::Metadata<'c>>],
        fields: &mut Vec<Field>,
    ) {
        let cx = self.cx;
        let (scalars, mut wide) = (node.scalars(), 0);
        let mut scalars = scalars.iter().copied();
        let drops_elements = self.options.drop_composite_elements && class == Class::CompositeType;
        for &(name, slot) in class.fields() {
            fields.push(match slot {
                // LLVM refuses a vector with no length.
                _ if drops_elements && name == "elements" && !is_vector(cx, fields) => Field::Null,
                Slot::Operand(index) | Slot::Text(index) => {
                    self.operand(operands.get(usize::from(index)).copied().flatten())
                }
                Slot::Optional => scalars
                    .next()
                    .and_then(|packed| packed.checked_sub(1))
                    .map_or(Field::Null, |value| Field::some_scalar(cx, value)),
                Slot::Wide => {
                    wide += 1;
                    Field::Constant(cx.wide_int_attr(node.wide_scalars()[wide - 1].to_int()))
                }
                _ => Field::scalar(cx, scalars.next().unwrap_or(0)),
            });
        }
        match class.rest() {
            Some(Rest::Operands) => {
                let named = usize::from(class == Class::Generic);
                fields.extend(operands.iter().skip(named).map(|&operand| self.operand(operand)));
            }
            Some(Rest::Elements) => fields.extend(scalars.map(|element| Field::some_scalar(cx, element))),
            None => {}
        }
    }
}

/// Whether the first fields of a composite type make it a vector.
fn is_vector(cx: &Context, fields: &[Field]) -> bool {
    let flags = Class::CompositeType.position(b"flags").and_then(|at| fields.get(at)?.as_scalar(cx));
    flags.zip(dwarf::FLAGS.value(b"Vector")).is_some_and(|(flags, vector)| flags & vector as u64 != 0)
}
