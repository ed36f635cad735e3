//! What a table entry says about an op.

use super::{Enumeration, Opcode};
use crate::ir::Flags;

bitflags::bitflags! {
    /// What generic code may assume about an op.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub(crate) struct Traits: u16 {
        /// It neither touches memory nor has another effect, so it can go if unused. It may still be undefined.
        const PURE = 1 << 0;
        /// Its two operands may swap.
        const COMMUTATIVE = 1 << 1;
        /// It ends a block.
        const TERMINATOR = 1 << 2;
        /// It has no operands and stands for a constant.
        const CONSTANT = 1 << 3;
        /// It defines the symbol in `sym_name`.
        const SYMBOL = 1 << 4;
        /// Its region holds symbols, and needs no terminator.
        const SYMBOL_TABLE = 1 << 5;
        /// Its regions use no value from outside.
        const ISOLATED = 1 << 6;
        /// It is a function: its entry block's arguments are the parameters.
        const FUNCTION = 1 << 7;
        /// It is a conversion of one operand to another type.
        const CAST = 1 << 8;
        /// It stands for a debug record, and must not change what code is generated.
        const DEBUG = 1 << 9;
    }
}

/// How an op is written, apart from the generic form that every op has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Syntax {
    /// It has no other form.
    Generic,
    /// What follows the op's name, spaced as it prints. Anything not listed here is a literal word or punctuation.
    ///
    /// | Piece | Meaning |
    /// |---|---|
    /// | `$0`, `$*`, `$1*` | One operand; all operands; all from that one on |
    /// | `%0`, `%*`, `%1*`, `%r` | The types of those, or of the results. The signature gives the others |
    /// | `^0` | A successor with its arguments |
    /// | `@name` | A property, without the name of its kind; a unit property takes no text of its own |
    /// | `#name`, `"name"` | A property as any attribute is written; a case of an enumeration in quotes |
    /// | `{flags}` | The op's own flags, if any |
    /// | `{attrs}` | The dictionary of the attributes that have no other place |
    /// | `{props}` | The properties as `<{…}>` |
    /// | `{types}` | `(operand types) -> result types` |
    /// | `{?…}` | A group that is present when the last property or operand in it is |
    Format(&'static str),
    /// The parser and the printer each have a function for it.
    Custom,
}

/// The values that a property can have.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Kind {
    Unit,
    /// A signless integer of this width.
    Int(u32),
    /// An integer of any width.
    AnyInt,
    F64,
    String,
    Type,
    /// `@name`
    Symbol,
    /// `@outer::@inner`
    SymbolPath,
    Dict,
    /// `array<iN: …>` of this width.
    Numbers(u32),
    /// `dense<…>` of integers.
    IntElements,
    Enum(&'static Enumeration),
    /// The dialect attribute of this name.
    Dialect(&'static str),
    ArrayOf(&'static Kind),
    Any,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Presence {
    Required,
    Optional,
    /// Absent from the IR while its value is zero or empty, though the generic form states it.
    Defaulted,
}

/// An attribute that belongs to an op's definition. The generic form prints these in `<{…}>`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Property {
    pub name: &'static str,
    pub kind: Kind,
    pub presence: Presence,
    /// For an intrinsic's immediate argument, its position among the arguments of LLVM's call.
    #[cfg_attr(not(feature = "llvm"), allow(dead_code))]
    pub argument: Option<u8>,
}

pub(super) const fn required(name: &'static str, kind: Kind) -> Property {
    Property { name, kind, presence: Presence::Required, argument: None }
}

pub(super) const fn optional(name: &'static str, kind: Kind) -> Property {
    Property { presence: Presence::Optional, ..required(name, kind) }
}

pub(super) const fn defaulted(name: &'static str, kind: Kind) -> Property {
    Property { presence: Presence::Defaulted, ..required(name, kind) }
}

pub(super) const fn unit(name: &'static str) -> Property {
    optional(name, Kind::Unit)
}

pub(super) const fn immediate(position: u8, name: &'static str, kind: Kind) -> Property {
    Property { argument: Some(position), ..required(name, kind) }
}

/// How many successors an op has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Edges {
    Exactly(u8),
    AtLeast(u8),
}

/// One row of an op table.
#[derive(Clone, Copy, Debug)]
pub(crate) struct OpDef {
    pub name: &'static str,
    /// The types of its operands and results; see [`super::signature`].
    pub signature: &'static str,
    pub syntax: Syntax,
    pub properties: &'static [Property],
    /// The flags that MLIR's definition has a place for. Any other flag is written as a unit attribute, `rt.<flag>`.
    pub flags: Flags,
    pub traits: Traits,
    pub edges: Edges,
    pub regions: u8,
    /// For the general form of an op, the op that MLIR has for the usual case.
    pub stands_for: Option<Opcode>,
}

/// An op with a signature and nothing else.
pub(super) const fn op(signature: &'static str) -> OpDef {
    OpDef::NEW.typed(signature)
}

impl OpDef {
    pub(super) const NEW: Self = Self {
        name: "",
        signature: "->",
        syntax: Syntax::Generic,
        properties: &[],
        flags: Flags::empty(),
        traits: Traits::empty(),
        edges: Edges::Exactly(0),
        regions: 0,
        stands_for: None,
    };

    pub(super) const fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    pub(super) const fn typed(self, signature: &'static str) -> Self {
        Self { signature, ..self }
    }

    pub(super) const fn format(self, format: &'static str) -> Self {
        Self { syntax: Syntax::Format(format), ..self }
    }

    pub(super) const fn custom(self) -> Self {
        Self { syntax: Syntax::Custom, ..self }
    }

    pub(super) const fn with(self, properties: &'static [Property]) -> Self {
        Self { properties, ..self }
    }

    pub(super) const fn flags(self, flags: Flags) -> Self {
        Self { flags, ..self }
    }

    pub(super) const fn is(self, traits: Traits) -> Self {
        Self { traits: self.traits.union(traits), ..self }
    }

    pub(super) const fn pure(self) -> Self {
        self.is(Traits::PURE)
    }

    pub(super) const fn terminator(self, edges: Edges) -> Self {
        Self { edges, ..self.is(Traits::TERMINATOR) }
    }

    pub(super) const fn regions(self, regions: u8) -> Self {
        Self { regions, ..self }
    }

    pub(crate) fn property(&self, name: &[u8]) -> Option<&'static Property> {
        self.properties.iter().find(|property| property.name.as_bytes() == name)
    }
}
