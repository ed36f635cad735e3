//! How a dialect's attributes and its ops' properties are laid out in a file.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::ir::def::{Presence, Registry, Segments, Shape};
use crate::ir::{Key, Module, Opcode, key};
use crate::text::generic_form;

/// How one parameter or property is stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wire {
    /// The index of an attribute.
    Attr,
    OptionalAttr,
    /// A list of attributes, which may be absent.
    Attrs,
    /// A number, or a case of an enumeration.
    Number,
    OptionalNumber,
    /// A list of numbers, which may be absent.
    Numbers,
    /// A list of one number, or of none.
    LoneNumber,
    /// A byte that is zero or one. As a property, it says whether a unit attribute is there.
    Bool,
    /// The index of a string.
    Text,
    /// The sizes of the groups of operands.
    Sizes,
}

/// The hook of a dialect for which MLIR has encodings that do not follow from our definitions.
pub(crate) struct Encodings {
    /// Each attribute with a binary encoding, at its code, and how its first parameters are stored.
    pub attributes: &'static [(&'static str, &'static [Wire])],
    /// The shapes among those that occur only inside others, so that the dialect does not list them.
    pub inner_shapes: &'static [Shape],
    /// Ops, and those of their properties that are not stored as their definitions imply. The ones that are not
    /// attributes in MLIR come in the order of its definition.
    pub properties: &'static [PropertyRow],
    /// Repairs a module from MLIR's writer, which gives a `distinct` attribute a new identity in each text that has it.
    pub mend_identities: Option<fn(&mut Module)>,
}

type PropertyRow = (&'static [&'static str], &'static [(&'static str, Wire)]);

impl Encodings {
    pub(super) const NONE: Self = Self::of_properties(&[]);

    pub(crate) const fn of_properties(properties: &'static [PropertyRow]) -> Self {
        Self { attributes: &[], inner_shapes: &[], properties, mend_identities: None }
    }

    pub(super) fn shape(&self, registry: &Registry, name: &str) -> Option<&'static Shape> {
        registry.attribute(name.as_bytes()).or_else(|| self.inner_shapes.iter().find(|shape| shape.name == name))
    }
}

impl Wire {
    /// Whether MLIR holds such a property as plain data, which no dictionary of attributes can set.
    pub(super) fn is_native(self) -> bool {
        !matches!(self, Self::Attr | Self::OptionalAttr | Self::Sizes)
    }
}

/// The properties of each op in one version of the format, worked out once.
pub(super) struct Layouts {
    version: u64,
    known: FxHashMap<Opcode, Arc<[(Key, Wire)]>>,
}

impl Layouts {
    pub(super) fn new(version: u64) -> Self {
        Self { version, known: FxHashMap::default() }
    }

    pub(super) fn of(&mut self, opcode: Opcode) -> Arc<[(Key, Wire)]> {
        Arc::clone(self.known.entry(opcode).or_insert_with(|| properties(opcode, self.version).into()))
    }
}

/// An op's properties in the order of a file: attributes by name, then the others, then the sizes of its groups.
fn properties(opcode: Opcode, version: u64) -> Vec<(Key, Wire)> {
    let mut all = Vec::new();
    for property in opcode.def().properties {
        all.push((property.key, if property.presence == Presence::Required { Wire::Attr } else { Wire::OptionalAttr }));
    }
    for (name, is_number) in generic_form::flag_properties(opcode) {
        all.push((name, if is_number { Wire::Number } else { Wire::OptionalAttr }));
    }
    for name in generic_form::size_properties(opcode) {
        let is_sparse = name == key::OPERAND_SEGMENT_SIZES && version >= super::codes::version::SPARSE_SIZES;
        all.push((name, if is_sparse { Wire::Sizes } else { Wire::Attr }));
    }
    let rows = opcode.hook().unwrap_or(&Encodings::NONE).properties.iter();
    for &(name, wire) in rows.filter(|row| row.0.contains(&opcode.name())).flat_map(|row| row.1) {
        all.retain(|property| property.0.name() != name);
        all.push((Key::new(name), wire));
    }
    all.sort_by_key(|&(name, wire)| match wire {
        Wire::Attr | Wire::OptionalAttr => (0, name.name()),
        Wire::Sizes => (2, ""),
        _ => (1, ""),
    });
    all
}

/// How many sizes [`Wire::Sizes`] stands for.
pub(super) fn group_count(opcode: Opcode, successors: usize) -> usize {
    match opcode.def().segments {
        Segments::Conditional => 1 + successors,
        Segments::Bundled => 2 + successors,
        Segments::Switch => 3,
        _ => opcode.signature().operands.len(),
    }
}
