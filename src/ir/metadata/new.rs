//! Making nodes.

use super::store::Row;
use super::{Class, Field, Identity, Node, NodeRef, Rest, Slot, spelled};
use crate::ir::{Context, Type};

/// A node that is about to be made. Its fields have the names that LLVM's text gives them, and start as null.
///
/// # Panics
///
/// Each setter panics if the class has no such field, or if the field cannot hold that kind of value.
#[derive(Clone, Debug)]
#[must_use]
pub struct NewNode<'a> {
    cx: &'a Context,
    row: Row,
}

impl<'a> NewNode<'a> {
    /// A node of a class.
    pub fn new(cx: &'a Context, class: Class) -> Self {
        Self { cx, row: Row { class, identity: Identity::Uniqued, fields: vec![Field::Null; class.fields().len()] } }
    }

    /// `!{…}`
    pub fn tuple(cx: &'a Context, operands: impl IntoIterator<Item = impl Into<Field>>) -> Self {
        Self::new(cx, Class::Tuple).operands(operands)
    }

    /// `!DIExpression(…)`: DWARF's operations, each followed by its arguments.
    pub fn expression(cx: &'a Context, elements: &[u64]) -> Self {
        let mut new = Self::new(cx, Class::Expression);
        new.row.fields.extend(elements.iter().map(|&element| Field::some_scalar(cx, element)));
        new
    }

    /// A node with the class and fields of another, which is how to change one.
    pub fn like(original: NodeRef<'a>) -> Self {
        let cx = original.context();
        let identity = if original.is_distinct() { Identity::Distinct } else { Identity::Uniqued };
        let fields = original.fields().into_iter().map(|field| cx.stored(field)).collect();
        Self { cx, row: Row { class: original.class(), identity, fields } }
    }

    /// Makes it differ from every other node, even an equal one.
    pub fn distinct(mut self) -> Self {
        self.row.identity = Identity::Distinct;
        self
    }

    /// Sets a field that holds a node or a constant.
    #[track_caller]
    pub fn set(self, name: &str, value: impl Into<Field>) -> Self {
        let value = self.cx.stored(value.into());
        self.put(name, |slot| match (slot, value) {
            (Slot::Operand(_), _) | (Slot::Text(_), Field::String(_)) | (_, Field::Null) => Some(value),
            (Slot::Text(_), _) | (_, Field::Node(_) | Field::String(_)) => None,
            _ => Some(value),
        })
    }

    /// Sets a field that holds a string. An empty one is null.
    #[track_caller]
    pub fn text(self, name: &str, text: impl AsRef<[u8]>) -> Self {
        let value = if text.as_ref().is_empty() { Field::Null } else { Field::String(self.cx.str(text)) };
        self.set(name, value)
    }

    /// Sets a field that holds a number. A negative one is its two's complement, and true is 1.
    #[track_caller]
    pub fn number(self, name: &str, number: impl Into<u64>) -> Self {
        let (cx, number) = (self.cx, number.into());
        self.put(name, |slot| match slot {
            Slot::Text(_) => None,
            Slot::Operand(_) | Slot::Wide => Some(Field::Constant(cx.int_attr(Type::I64, number as i64))),
            Slot::Optional => Some(Field::some_scalar(cx, number)),
            _ => Some(Field::scalar(cx, number)),
        })
    }

    /// Sets a field by the name of its value, such as `DW_TAG_member`, or of its flags, such as `Definition|Optimized`.
    #[track_caller]
    pub fn word(self, name: &str, word: &str) -> Self {
        let cx = self.cx;
        self.put(name, |slot| match slot {
            Slot::Named(cases) => Some(Field::scalar(cx, cases.value(word.as_bytes())? as u64)),
            Slot::Bits(cases) => Some(Field::scalar(cx, cases.bits(word.as_bytes())? as u64)),
            _ => None,
        })
    }

    /// Replaces the operands of a tuple or a generic node.
    #[track_caller]
    pub fn operands(mut self, operands: impl IntoIterator<Item = impl Into<Field>>) -> Self {
        let class = self.row.class;
        assert!(class.rest() == Some(Rest::Operands), "{} has no list of operands", class.name());
        self.row.fields.truncate(class.fields().len());
        self.row.fields.extend(operands.into_iter().map(|operand| self.cx.stored(operand.into())));
        self
    }

    #[track_caller]
    fn put(mut self, name: &str, value_for: impl FnOnce(Slot) -> Option<Field>) -> Self {
        let class = self.row.class;
        let Some(at) = class.position(name.as_bytes()) else {
            let names: Vec<_> = class.field_names().collect();
            panic!("{} has no field '{name}', only: {}", class.name(), names.join(", "));
        };
        let Some(value) = value_for(class.fields()[at].1) else {
            panic!("the field '{name}' of {} cannot hold that value", class.name());
        };
        self.row.fields[at] = value;
        self
    }

    /// Adds the node to its context.
    #[must_use]
    pub fn add(self) -> Node {
        self.cx.nodes().add(self.row)
    }

    /// Makes it the node that [`Context::reserve_node`] has promised.
    #[track_caller]
    pub fn define(self, reserved: Node) -> Node {
        self.cx.nodes().define(reserved, self.row);
        reserved
    }
}

impl Context {
    /// A field as a row holds it: one of MLIR's attributes as itself, and a list of them as a tuple.
    pub(super) fn stored(&self, field: Field) -> Field {
        match field.as_node().and_then(|node| Some((node, node.spelling()?))) {
            Some((_, attr)) if spelled::class_of(self, attr).is_some() => Field::Constant(attr),
            Some((list, _)) => Field::Node(NewNode::like(self.node(list)).add()),
            None => field,
        }
    }
}
