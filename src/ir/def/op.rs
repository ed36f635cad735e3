//! What a table entry says about an op.

use std::any::Any;

use super::Property;
use super::hooks::Hooks;
use crate::ir::{Flags, Key, Opcode};

bitflags::bitflags! {
    /// What generic code may assume about an op.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Traits: u32 {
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
        /// It is a function: its entry block's arguments are the parameters, and `function_type` is its type.
        const FUNCTION = 1 << 7;
        /// It is a conversion of one operand to another type.
        const CAST = 1 << 8;
        /// It stands for a debug record, and must not change what code is generated.
        const DEBUG = 1 << 9;
        /// It calls the function that `callee` names or, with no such property, its first operand.
        const CALL = 1 << 10;
        /// It is a [`CONSTANT`](Self::CONSTANT) whose number, string or elements are in `value`.
        const LITERAL = 1 << 11 | Self::CONSTANT.bits();
        /// Its blocks need no terminator.
        const NO_TERMINATOR = 1 << 12;
        /// It may name a value that is defined later.
        const LATE_INPUTS = 1 << 13;
        /// MLIR drops its attributes, so the text keeps its result's name in its location.
        const NAME_IN_LOCATION = 1 << 14;
        /// MLIR does not know it, so the text has all its attributes in the plain dictionary.
        const UNKNOWN_TO_MLIR = 1 << 15;
        /// The parser and the printer may reuse its text for another op. That takes two promises of its syntax
        /// functions. The text follows from the opcode, flags, attributes and types alone, apart from the names of
        /// operands and successors. And it does not end in an optional operand, unless the op is a terminator.
        ///
        /// A format with no directive needs no such promise, since the engines can see what it does.
        const REPEATABLE_TEXT = 1 << 16;
    }
}

/// How many successors or regions an op has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Count {
    /// This many.
    Exactly(u8),
    /// This many or more.
    AtLeast(u8),
}

impl Count {
    /// The smallest number that it allows.
    pub fn least(self) -> usize {
        let (Self::Exactly(count) | Self::AtLeast(count)) = self;
        count.into()
    }

    /// Whether it allows a number.
    pub fn allows(self, count: usize) -> bool {
        count == self.least() || count > self.least() && matches!(self, Self::AtLeast(_))
    }
}

/// How the generic form's one list of operands divides among an op's groups and its successors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Segments {
    /// All are the op's own. Groups that vary in size are all equally long.
    Whole,
    /// All are the op's own, and the IR keeps the size of each group in `operandSegmentSizes`.
    Sized,
    /// All go to the one successor.
    Branch,
    /// The op's own, then those of each of two successors.
    Conditional,
    /// The op's own, the default's, then those of all cases.
    Switch,
    /// The op's own, then those of each successor, which this attribute counts.
    Counted(Key),
    /// The arguments, those of each successor, then those of all bundles.
    Bundled,
}

/// One row of an op table. Start from [`op`], and add to it with the methods.
#[derive(Clone, Copy, Debug)]
pub struct OpDef {
    /// The full name.
    pub name: &'static str,
    /// Its groups of operands and results; see [`signature`](super::signature).
    pub signature: &'static str,
    /// See [`OpDef::format`].
    pub format: Option<&'static str>,
    /// The attributes that belong to it.
    pub properties: &'static [Property],
    /// The flags that MLIR's definition has a place for. Any other flag is written as a unit attribute, `rt.<flag>`.
    pub flags: Flags,
    /// What generic code may assume.
    pub traits: Traits,
    /// How its operands divide.
    pub segments: Segments,
    /// How many successors it has.
    pub edges: Count,
    /// How many regions it has.
    pub regions: Count,
    /// The op that ends each of its regions, and that the text may leave out.
    pub implicit_terminator: Option<Opcode>,
    /// What a message calls the rule that relates its types, if not the usual.
    pub relation: Option<&'static str>,
    /// For the general form of an op, the op that MLIR has for the usual case.
    pub stands_for: Option<Opcode>,
    hooks: Hooks<8>,
}

/// An op with a [signature](super::signature) and nothing else.
pub const fn op(signature: &'static str) -> OpDef {
    OpDef {
        name: "",
        signature,
        format: None,
        properties: &[],
        flags: Flags::empty(),
        traits: Traits::empty(),
        segments: Segments::Whole,
        edges: Count::Exactly(0),
        regions: Count::Exactly(0),
        implicit_terminator: None,
        relation: None,
        stands_for: None,
        hooks: Hooks::NONE,
    }
}

impl OpDef {
    #[doc(hidden)]
    pub const fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    /// Replaces the signature.
    pub const fn typed(self, signature: &'static str) -> Self {
        Self { signature, ..self }
    }

    /// Sets what follows the op's name, spaced as it prints. Anything not listed here is a literal word or
    /// punctuation, as is whatever follows a backslash. A group of operands or results goes by its number or its name.
    ///
    /// | Piece | Meaning |
    /// |---|---|
    /// | `$0`, `$name` | A group of operands |
    /// | `$*`, `$1*` | All operands; all from that group on |
    /// | `%0`, `%name`, `%*`, `%1*` | The types of those; `%name` may also be a group of results |
    /// | `%r` | The types of all results. The signature or an `Infer` hook gives the types that are not stated |
    /// | `^0`, `&0` | A successor with its arguments; a region |
    /// | `@name` | A property, without the name of its kind; a unit property takes no text of its own |
    /// | `#name`, `"name"` | A property as any attribute is written; a case of an enumeration in quotes |
    /// | `{flags}` | The op's own flags, if any |
    /// | `{attrs}`, `{attributes}` | The dictionary of what has no other place; the same after that keyword |
    /// | `{props}` | The properties that have no other place, as `<{…}>` |
    /// | `{types}`, `{types %a %r}` | `(operand types) -> result types`, of all or of these |
    /// | `{?…}`, `{?…{:…}}` | Text that is there if an operand, property or region in it is; and else the rest |
    /// | `{\|…\|…}` | Clauses of that kind, which may come in any order |
    /// | `{=name $a %a @b}` | What the `Directive` of this name reads and writes for these parts |
    pub const fn format(self, format: &'static str) -> Self {
        Self { format: Some(format), ..self }
    }

    /// Replaces the properties.
    pub const fn with(self, properties: &'static [Property]) -> Self {
        Self { properties, ..self }
    }

    /// Replaces the flags that the syntax has a place for.
    pub const fn flags(self, flags: Flags) -> Self {
        Self { flags, ..self }
    }

    /// Adds traits.
    pub const fn is(self, traits: Traits) -> Self {
        Self { traits: self.traits.union(traits), ..self }
    }

    /// Adds [`Traits::PURE`].
    pub const fn pure(self) -> Self {
        self.is(Traits::PURE)
    }

    /// Makes it end a block, with this many successors.
    pub const fn terminator(self, edges: Count) -> Self {
        let segments = match edges {
            Count::Exactly(0) => self.segments,
            Count::Exactly(1) => Segments::Branch,
            Count::Exactly(_) => Segments::Conditional,
            Count::AtLeast(_) => Segments::Switch,
        };
        Self { edges, segments, ..self.is(Traits::TERMINATOR) }
    }

    /// Makes the IR keep the size of each group of operands.
    pub const fn sized(self) -> Self {
        self.divided(Segments::Sized)
    }

    /// Sets how its operands divide.
    pub const fn divided(self, segments: Segments) -> Self {
        Self { segments, ..self }
    }

    /// Gives it this many regions.
    pub const fn regions(self, count: u8) -> Self {
        Self { regions: Count::Exactly(count), ..self }
    }

    /// Gives it this many regions or more.
    pub const fn regions_from(self, count: u8) -> Self {
        Self { regions: Count::AtLeast(count), ..self }
    }

    /// Names the op that ends each region, which the text may then leave out.
    pub const fn ends_with(self, terminator: Opcode) -> Self {
        Self { implicit_terminator: Some(terminator), ..self }
    }

    /// Sets what a message calls the rule that relates its types.
    pub const fn relation(self, rule: &'static str) -> Self {
        Self { relation: Some(rule), ..self }
    }

    /// Adds behaviour, such as `&Verify(check)`. An engine finds a hook by its type, and the last one added counts.
    pub const fn on(self, hook: &'static (dyn Any + Send + Sync)) -> Self {
        Self { hooks: self.hooks.with(hook), ..self }
    }

    /// The op's own hook of a type. [`Opcode::hook`] also asks its dialect.
    #[inline]
    pub fn hook<H: Any>(&self) -> Option<&'static H> {
        self.hooks.find()
    }

    /// Whether a region that is written as `{}` has a block all the same.
    pub(crate) fn implies_block(&self) -> bool {
        self.implicit_terminator.is_some() || self.traits.contains(Traits::SYMBOL_TABLE)
    }

    /// The property with a name.
    pub fn property(&self, name: &[u8]) -> Option<&'static Property> {
        self.properties.iter().find(|property| property.key.name().as_bytes() == name)
    }

    /// Whether it has a property.
    pub const fn has(&self, key: Key) -> bool {
        let mut at = 0;
        while at < self.properties.len() && !self.properties[at].key.is(key) {
            at += 1;
        }
        at < self.properties.len()
    }
}
