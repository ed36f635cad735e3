//! Format strings, split into pieces. [`OpDef::format`](super::OpDef::format) describes the language.

use super::signature::Group;
use super::{Property, Traits};
use crate::ir::{Key, Opcode};

/// A part of an op that a format gives a place.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Part {
    /// A group of operands.
    Operands(usize),
    /// The operands of this group and of all that follow it.
    OperandsFrom(usize),
    /// The types of a group of operands.
    OperandTypes(usize),
    /// The types of this group of operands and of all that follow it.
    OperandTypesFrom(usize),
    /// The types of a group of results.
    ResultTypes(usize),
    /// The types of all results.
    AllResultTypes,
    /// A successor.
    Successor(usize),
    /// A region.
    Region(usize),
    /// A property.
    Property(&'static Property),
}

pub(crate) enum Piece {
    Word(&'static str),
    Punctuation(&'static str),
    Part(Part),
    /// A property as any attribute is written.
    Full(&'static Property),
    /// A case of an enumeration, in quotes.
    Quoted(&'static Property),
    /// The types of some operands, and of some results.
    FunctionType(Part, Part),
    Flags,
    Attributes,
    KeywordAttributes,
    Properties,
    /// What is written if it has anything to state, and what is written otherwise.
    Optional(Vec<Spaced>, Vec<Spaced>),
    Clauses(Vec<Vec<Spaced>>),
    Directive(&'static str, Vec<Part>),
}

pub(crate) struct Spaced {
    pub after_space: bool,
    pub piece: Piece,
}

pub(crate) struct Format {
    pub pieces: Vec<Spaced>,
    /// The properties that have a place of their own, and so stay out of the dictionary.
    pub placed: Vec<Key>,
    pub has_flags: bool,
    /// Whether the format itself keeps the promises of [`Traits::REPEATABLE_TEXT`].
    is_repeatable: bool,
}

impl Format {
    /// Panics if the text is malformed, which is a bug in the table.
    pub(crate) fn new(opcode: Opcode, text: &'static str) -> Self {
        let format = Self { pieces: Vec::new(), placed: Vec::new(), has_flags: false, is_repeatable: true };
        let mut splitter = Splitter { opcode, rest: text, format };
        let mut pieces = splitter.pieces();
        splitter.require(splitter.rest.is_empty(), "has a stray bracket");
        if let Some(first) = pieces.first_mut() {
            first.after_space = !text.starts_with(['(', '[']);
        }
        let is_open = !opcode.is(Traits::TERMINATOR) && may_end_in_operand(opcode, &pieces);
        Self { pieces, is_repeatable: splitter.format.is_repeatable && !is_open, ..splitter.format }
    }
}

/// Whether a `%name` after these pieces could be more of them.
fn may_end_in_operand(opcode: Opcode, pieces: &[Spaced]) -> bool {
    let is_varying = |group: &Group| group.repeat != super::signature::Repeat::Once;
    let starts_with_operand = |pieces: &[Spaced]| {
        matches!(pieces.first(), Some(Spaced { piece: Piece::Part(Part::Operands(_) | Part::OperandsFrom(_)), .. }))
    };
    for Spaced { piece, .. } in pieces.iter().rev() {
        match piece {
            Piece::Part(Part::Operands(group)) => return is_varying(&opcode.signature().operands[*group]),
            Piece::Part(Part::OperandsFrom(_)) => return true,
            Piece::Optional(present, _) if starts_with_operand(present) => return true,
            Piece::Optional(..) | Piece::Clauses(_) => {}
            Piece::Flags | Piece::Attributes | Piece::KeywordAttributes | Piece::Properties => {}
            _ => return false,
        }
    }
    false
}

impl Opcode {
    /// Whether the parser's and the printer's caches may hold ops of this kind.
    pub(crate) fn has_repeatable_text(self) -> bool {
        self.is(Traits::REPEATABLE_TEXT) || self.format().is_some_and(|format| format.is_repeatable)
    }
}

struct Splitter {
    opcode: Opcode,
    rest: &'static str,
    format: Format,
}

impl Splitter {
    fn require(&self, condition: bool, problem: &str) {
        assert!(condition, "the format of '{}' {problem}, before `{}`", self.opcode.name(), self.rest);
    }

    fn take(&mut self, len: usize) -> &'static str {
        let taken;
        (taken, self.rest) = self.rest.split_at(len);
        taken
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn close(&mut self) {
        let is_closed = self.eat("}");
        self.require(is_closed, "lacks a '}'");
    }

    fn word(&mut self) -> &'static str {
        self.take(self.rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(self.rest.len()))
    }

    /// Up to the end of the text, of a group or of a clause.
    fn pieces(&mut self) -> Vec<Spaced> {
        let mut pieces = Vec::new();
        loop {
            let after_space = self.eat(" ");
            if self.rest.is_empty() || self.rest.starts_with(['}', '|']) || self.rest.starts_with("{:") {
                return pieces;
            }
            pieces.push(Spaced { after_space, piece: self.piece() });
        }
    }

    fn piece(&mut self) -> Piece {
        if self.rest.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            return Piece::Word(self.word());
        }
        if let Some(part) = self.part() {
            return Piece::Part(part);
        }
        match self.take(if self.rest.starts_with("->") { 2 } else { 1 }) {
            "\\" => Piece::Punctuation(self.take(1)),
            "#" => Piece::Full(self.property()),
            "\"" => {
                let property = self.property();
                self.eat("\"");
                Piece::Quoted(property)
            }
            "{" => {
                let piece = self.braced();
                self.close();
                piece
            }
            punctuation => Piece::Punctuation(punctuation),
        }
    }

    fn braced(&mut self) -> Piece {
        if self.eat("?") {
            return self.optional();
        }
        if self.rest.starts_with('|') {
            let mut clauses = Vec::new();
            while self.eat("|") {
                clauses.push(self.pieces());
            }
            return Piece::Clauses(clauses);
        }
        if self.eat("=") {
            self.format.is_repeatable = false;
            return Piece::Directive(self.word(), self.parts());
        }
        match (self.word(), &self.parts()[..]) {
            ("types", []) => Piece::FunctionType(Part::OperandTypesFrom(0), Part::AllResultTypes),
            ("types", &[inputs, results]) => Piece::FunctionType(inputs, results),
            ("attrs", []) => Piece::Attributes,
            ("attributes", []) => Piece::KeywordAttributes,
            ("props", []) => Piece::Properties,
            (word, parts) => {
                self.require(word == "flags" && parts.is_empty(), "has an unknown piece");
                self.format.has_flags = true;
                Piece::Flags
            }
        }
    }

    fn optional(&mut self) -> Piece {
        let (present, mut absent) = (self.pieces(), Vec::new());
        self.require(!present.is_empty(), "has an empty group");
        if self.eat("{:") {
            absent = self.pieces();
            self.close();
        }
        Piece::Optional(present, absent)
    }

    fn parts(&mut self) -> Vec<Part> {
        std::iter::from_fn(|| if self.eat(" ") { self.part() } else { None }).collect()
    }

    fn part(&mut self) -> Option<Part> {
        let sigil = ["$", "%", "^", "&", "@"].into_iter().find(|sigil| self.eat(sigil))?;
        if sigil == "@" {
            return Some(Part::Property(self.property()));
        }
        let (name, signature) = (self.word(), self.opcode.signature());
        let among = |groups: &[Group]| groups.iter().position(|group| group.name == name && !name.is_empty());
        let number = name.parse().ok().or_else(|| among(&signature.operands));
        if self.eat("*") {
            let first = number.unwrap_or(0);
            return Some(if sigil == "$" { Part::OperandsFrom(first) } else { Part::OperandTypesFrom(first) });
        }
        let part = match sigil {
            "$" => number.map(Part::Operands),
            "^" => number.map(Part::Successor),
            "&" => number.map(Part::Region),
            _ if name == "r" => Some(Part::AllResultTypes),
            _ => number.map(Part::OperandTypes).or_else(|| among(&signature.results).map(Part::ResultTypes)),
        };
        self.require(part.is_some(), "names an unknown group");
        part
    }

    fn property(&mut self) -> &'static Property {
        let property = self.opcode.def().property(self.word().as_bytes());
        let Some(property) = property else {
            panic!("the format of '{}' names an unknown property, before `{}`", self.opcode.name(), self.rest);
        };
        self.format.placed.push(property.key);
        property
    }
}
