//! The attributes that belong to an op's definition.

use super::{AttrClass, Enumeration};
use crate::ir::{Key, Type};

/// The values that a property can have.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Kind {
    /// Only its presence matters.
    Unit,
    /// A signless integer of this width. Width 1 is `true` or `false`.
    Int(u32),
    /// An integer of any width.
    AnyInt,
    /// A number of this type, such as [`Type::INDEX`] or [`Type::F64`].
    Scalar(Type),
    /// `"text"`
    String,
    /// A type.
    Type,
    /// `@name`
    Symbol,
    /// `@outer::@inner`
    SymbolPath,
    /// `{a = 1}`
    Dict,
    /// `array<iN: …>` of this width.
    Numbers(u32),
    /// `dense<…>` of integers.
    IntElements,
    /// `affine_map<…>`
    AffineMap,
    /// `affine_set<…>`
    AffineSet,
    /// One of these cases.
    Enum(&'static Enumeration),
    /// The dialect attribute of this name.
    Dialect(&'static str),
    /// `[a, b]`
    ArrayOf(&'static Kind),
    /// Another kind, under the name that messages give it.
    Called(&'static str, &'static Kind),
    /// What a function of the dialect's accepts.
    Where(&'static AttrClass),
    /// Any attribute.
    Any,
}

/// Whether a property or a parameter must be there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Presence {
    /// It must.
    Required,
    /// It need not.
    Optional,
    /// It is absent from the IR while it has its default value, though the generic form states it.
    Defaulted,
}

/// An attribute that belongs to an op's definition. The generic form prints these in `<{…}>`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Property {
    /// Its name.
    pub key: Key,
    /// What it holds.
    pub kind: Kind,
    /// Whether it must be there.
    pub presence: Presence,
    /// The text of its default value, unless that is zero or empty.
    pub default: Option<&'static str>,
    /// For an intrinsic's immediate argument, its position among the arguments of LLVM's call.
    pub argument: Option<u8>,
}

/// A property that must be there.
pub const fn required(key: Key, kind: Kind) -> Property {
    Property { key, kind, presence: Presence::Required, default: None, argument: None }
}

/// A property that may be absent.
pub const fn optional(key: Key, kind: Kind) -> Property {
    Property { presence: Presence::Optional, ..required(key, kind) }
}

/// A property that is absent while it is zero or empty.
pub const fn defaulted(key: Key, kind: Kind) -> Property {
    Property { presence: Presence::Defaulted, ..required(key, kind) }
}

/// A property that is absent while it has the value with this text, such as `"1 : i32"`.
pub const fn defaults_to(key: Key, kind: Kind, text: &'static str) -> Property {
    Property { default: Some(text), ..defaulted(key, kind) }
}

/// A property that is either there or not.
pub const fn unit(key: Key) -> Property {
    optional(key, Kind::Unit)
}

/// A required property that becomes a constant argument of an intrinsic.
pub const fn immediate(position: u8, key: Key, kind: Kind) -> Property {
    Property { argument: Some(position), ..required(key, kind) }
}
