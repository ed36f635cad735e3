//! What the parser and the printer must agree on.

pub(super) mod flags;
pub(super) mod floats;
pub(super) mod segments;
pub(super) mod words;

use crate::ir::def::{Kind, Presence, Property};
use crate::ir::{Attr, Context, Key, OpRef, Type, TypeData};

/// The attribute that holds the properties of an op of an unknown dialect.
pub(crate) const FOREIGN_PROPERTIES: Key = Key::new("<properties>");

/// Where a name goes that MLIR cannot spell: on an op or parameter, in a location, on a block's terminator.
pub(super) const VALUE_NAME: Key = Key::new("rt.name");
pub(super) const NAME_FIELD: Key = Key::new("name");
pub(super) const BLOCK_NAME: Key = Key::new("rt.block_name");

/// The module's attribute that holds the metadata table.
pub(crate) const METADATA: &str = "rt.metadata";

/// The types that are one word in the LLVM dialect.
pub(super) const LLVM_WORD_TYPES: &[(&str, TypeData)] = &[
    ("void", TypeData::Void),
    ("token", TypeData::Token),
    ("label", TypeData::Label),
    ("metadata", TypeData::Metadata),
    ("x86_amx", TypeData::X86Amx),
    ("ppc_fp128", TypeData::Float(crate::ir::FloatKind::PpcF128)),
];

/// The value at which a property is absent from the IR.
pub(super) fn default_value(cx: &Context, property: &Property) -> Option<Attr> {
    match property.kind {
        _ if property.presence != Presence::Defaulted => None,
        _ if let Some(text) = property.default => Some(cx.defined_attr(text)),
        Kind::Int(width) => Some(cx.int_attr(cx.int_type(width), 0)),
        Kind::Numbers(width) => Some(cx.dense_array_attr(cx.int_type(width), [])),
        Kind::Enum(cases) => cases.attr(cx, 0),
        Kind::Dialect(name) => Some(cx.bare_attr(name)),
        Kind::ArrayOf(_) => Some(cx.array_attr([])),
        _ => None,
    }
}

impl OpRef<'_> {
    /// An attribute or, for a property that is absent because it has its default value, that value.
    pub fn attr_or_default(self, key: Key) -> Option<Attr> {
        self.attr(key).or_else(|| default_value(self.context(), self.opcode().def().property(key.name().as_bytes())?))
    }
}

/// How the elements of a `dense<…>` attribute are laid out.
pub(crate) struct Elements {
    pub shape: Vec<u64>,
    /// The type of one number; a complex element has two.
    pub scalar: Type,
    pub width: u32,
    pub complex: bool,
}

impl Elements {
    /// The dimensions and the element type of a type whose shape is static.
    pub(crate) fn shape_of(cx: &Context, ty: Type) -> Option<(Vec<u64>, Type)> {
        match cx.type_data(ty) {
            TypeData::Vector { shape, element } => {
                Some((shape.iter().map(|dimension| dimension.0).collect(), *element))
            }
            TypeData::Tensor { shape, element, .. } | TypeData::MemRef { shape, element, .. } => {
                Some((shape.as_ref()?.iter().copied().collect::<Option<_>>()?, *element))
            }
            _ => None,
        }
    }

    /// `None` unless the type has a static shape and its elements are numbers.
    pub(crate) fn of(cx: &Context, ty: Type) -> Option<Self> {
        let (shape, element) = Self::shape_of(cx, ty)?;
        let scalar = match *cx.type_data(element) {
            TypeData::Complex(part) => part,
            _ => element,
        };
        Some(Self { shape, scalar, width: cx.scalar_width(scalar)?, complex: scalar != element })
    }

    pub(crate) fn count(&self) -> u64 {
        self.shape.iter().fold(1, |count, &len| len.saturating_mul(count))
    }

    /// The bytes of one element.
    pub(crate) fn size(&self) -> usize {
        (self.width.div_ceil(8) as usize) << usize::from(self.complex)
    }
}
