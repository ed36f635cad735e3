//! The definitions of a dialect's types and attributes: their parameters, and how they are written.

use std::any::Any;

use super::{Enumeration, Presence};
use crate::ir::{Attr, Context, Str, Type};

/// A set of attributes that a parameter can ask for, such as the scopes of debug info.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Family {
    /// A shape is in the family if its [`Style`] has all these bits.
    pub bits: u8,
    /// What a message calls one of them.
    pub description: &'static str,
}

/// What a parameter holds.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Holds {
    /// A bare number of at most this many bits, kept as an `i64`.
    Unsigned(u32),
    /// A bare number that may be negative, kept as an `i64`.
    Signed,
    /// `true` or `false`.
    Bool,
    /// `"text"`
    String,
    /// An integer attribute, with its type.
    Integer,
    /// A floating-point attribute, with its type.
    Float,
    /// A type.
    Type,
    /// `@name`
    Symbol,
    /// `distinct[0]<>`
    Distinct,
    /// `loc(fused<…>[…])`
    FusedLoc,
    /// Any attribute.
    Any,
    /// One case, kept as a keyword. The text says what it is, for messages.
    Word(&'static Enumeration, &'static str),
    /// Any number of cases, kept as one keyword in which `|` joins them.
    Bits(&'static Enumeration, &'static str),
    /// The attribute of this name, which may be written without it.
    Of(&'static str),
    /// An attribute of this family.
    Member(Family),
    /// `a, b`, kept as an array.
    List(&'static Holds),
    /// `{a, b}`, kept as an array.
    Braced(&'static Holds),
    /// `[a, b]`, kept as an array.
    Bracketed(&'static Holds),
}

/// One parameter of a type or an attribute.
#[derive(Clone, Copy, Debug)]
pub struct Parameter {
    /// Its name in MLIR's definition.
    pub name: &'static str,
    /// What it holds.
    pub holds: Holds,
    /// Whether it must be there.
    pub presence: Presence,
}

/// How the parameters are written.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Layout {
    /// `<a = 1, b = 2>`, in any order.
    Named,
    /// The same, or nothing at all if there are none.
    NamedOrBare,
    /// In order, with these texts before, between and after them. `[" ", ""]` is one bare value.
    Between(&'static [&'static str]),
    /// `<nnan, ninf>`
    FlagList,
    /// As this `text::ShapeSyntax` reads and writes them.
    Custom(&'static (dyn Any + Send + Sync)),
}

/// Says what is wrong with the parameters of a type or an attribute, if anything is.
pub type ShapeRule = fn(&Context, &[(Str, Attr)]) -> Result<(), String>;

/// The parts of a [`Shape`] that its name and parameters do not give.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Style {
    /// How its parameters are written.
    pub layout: Layout,
    /// The bits of the families that it is in.
    pub families: u8,
    /// Whether it is written once, under an alias.
    pub aliased: bool,
    /// What its parameters must meet beyond their kinds.
    pub rule: Option<ShapeRule>,
}

impl Style {
    /// `<a = 1, b = 2>`
    pub const NAMED: Self = Self::new(Layout::Named);
    /// The same, or nothing.
    pub const BARE: Self = Self::new(Layout::NamedOrBare);
    /// `<a>`
    pub const ENCLOSED: Self = Self::between(&["<", ">"]);
    /// `<a, b>`
    pub const PAIR: Self = Self::between(&["<", ", ", ">"]);
    /// One value with nothing around it, as in `#dialect<name value>`.
    pub const PLAIN: Self = Self::between(&[" ", ""]);

    /// A style with this layout, no family, no alias and no rule.
    pub const fn new(layout: Layout) -> Self {
        Self { layout, families: 0, aliased: false, rule: None }
    }

    /// See [`Layout::Between`].
    pub const fn between(texts: &'static [&'static str]) -> Self {
        Self::new(Layout::Between(texts))
    }

    /// See [`Layout::Custom`].
    pub const fn custom(syntax: &'static (dyn Any + Send + Sync)) -> Self {
        Self::new(Layout::Custom(syntax))
    }

    /// Adds it to a family.
    pub const fn among(self, family: Family) -> Self {
        Self { families: self.families | family.bits, ..self }
    }

    /// Has it written once, under an alias.
    pub const fn aliased(self) -> Self {
        Self { aliased: true, ..self }
    }

    /// Has its parameters checked as they are read.
    pub const fn checked(self, rule: ShapeRule) -> Self {
        Self { rule: Some(rule), ..self }
    }
}

/// The definition of a type or an attribute.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    /// The full name, such as `llvm.tbaa_tag`.
    pub name: &'static str,
    /// How it is written.
    pub style: Style,
    /// Its parameters, in order.
    pub parameters: &'static [Parameter],
}

/// A dialect's hook: for one of its types that may stand wherever a type of the llvm dialect may, that type.
pub struct LlvmType(pub fn(&Context, Type) -> Option<Type>);

impl Context {
    /// A scalar or a vector as the llvm dialect has it; see [`LlvmType`]. Any other type stays as it is.
    pub(crate) fn as_llvm_type(&self, ty: Type) -> Type {
        let scalar = self.scalar_type(ty);
        let dialect = self.dialect_type_name(scalar).and_then(|name| self.registry().dialect_of(name.as_bytes()));
        let native = dialect.and_then(|dialect| dialect.hook::<LlvmType>()?.0(self, scalar));
        native.map_or(ty, |native| self.with_scalar_type(ty, native))
    }
}

/// Makes a table of [`Shape`]s. A row is `"name", … = style, { parameter: holds, … };`. In place of the colon, `?`
/// marks an optional parameter, and `~` one that is left out while it is zero, false or empty.
#[macro_export]
macro_rules! shapes {
    (@presence :) => { $crate::ir::def::Presence::Required };
    (@presence ?) => { $crate::ir::def::Presence::Optional };
    (@presence ~) => { $crate::ir::def::Presence::Defaulted };
    (@parameters { $($name:ident $mark:tt $holds:expr),* }) => {
        &[$($crate::ir::def::shape::Parameter {
            name: stringify!($name),
            holds: $holds,
            presence: $crate::shapes!(@presence $mark),
        }),*]
    };
    ($($($name:literal),+ = $style:expr, $parameters:tt;)*) => {
        &[$($($crate::ir::def::Shape {
            name: $name,
            style: $style,
            parameters: $crate::shapes!(@parameters $parameters),
        },)+)*]
    };
}
