//! The format strings of the op tables, split into pieces. [`Syntax::Format`] describes the language.

use std::sync::OnceLock;

use super::words;
use crate::dialect::{OpDef, Property, Syntax};
use crate::ir::Opcode;

/// How a property is written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::text) enum Style {
    /// Without what its kind already says.
    Short,
    Full,
    Quoted,
}

pub(in crate::text) enum Piece {
    Word(&'static str),
    Punctuation(&'static str),
    Operand(usize),
    OperandsFrom(usize),
    OperandType(usize),
    OperandTypesFrom(usize),
    ResultTypes,
    FunctionType,
    Successor(usize),
    Property(&'static Property, Style),
    Flags,
    Attributes,
    Properties,
    Optional(Vec<Spaced>),
}

pub(in crate::text) struct Spaced {
    pub after_space: bool,
    pub piece: Piece,
}

#[derive(Default)]
pub(in crate::text) struct Format {
    pub pieces: Vec<Spaced>,
    /// The attributes that have a place of their own, and so stay out of the dictionary.
    pub placed: Vec<&'static str>,
}

impl Format {
    #[inline]
    pub(in crate::text) fn of(opcode: Opcode) -> Option<&'static Self> {
        static SPLIT: [OnceLock<Format>; Opcode::COUNT] = [const { OnceLock::new() }; Opcode::COUNT];
        let Syntax::Format(text) = opcode.def().syntax else { return None };
        Some(SPLIT[opcode.index()].get_or_init(|| {
            let mut splitter = Splitter { opcode, def: opcode.def(), rest: text, placed: Vec::new() };
            let mut pieces = splitter.pieces();
            pieces.iter_mut().take(1).for_each(|first| first.after_space = !text.starts_with('('));
            Self { pieces, placed: splitter.placed }
        }))
    }
}

struct Splitter {
    opcode: Opcode,
    def: &'static OpDef,
    rest: &'static str,
    placed: Vec<&'static str>,
}

impl Splitter {
    fn take(&mut self, len: usize) -> &'static str {
        let taken;
        (taken, self.rest) = self.rest.split_at(len);
        taken
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn word(&mut self) -> &'static str {
        self.take(self.rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(self.rest.len()))
    }

    fn pieces(&mut self) -> Vec<Spaced> {
        let mut pieces = Vec::new();
        while !self.rest.is_empty() && !self.eat("}") {
            pieces.push(Spaced { after_space: self.eat(" "), piece: self.piece() });
        }
        pieces
    }

    fn piece(&mut self) -> Piece {
        if words::word_len(self.rest.as_bytes()) > 0 {
            return Piece::Word(self.word());
        }
        match self.take(if self.rest.starts_with("->") { 2 } else { 1 }) {
            "$" => self.indexed(Piece::Operand, Piece::OperandsFrom),
            "%" if self.eat("r") => Piece::ResultTypes,
            "%" => self.indexed(Piece::OperandType, Piece::OperandTypesFrom),
            "^" => self.indexed(Piece::Successor, Piece::Successor),
            "@" => self.property(Style::Short),
            "#" => self.property(Style::Full),
            "\"" => (self.property(Style::Quoted), self.eat("\"")).0,
            "{" if self.eat("?") => Piece::Optional(self.pieces()),
            "{" if self.eat("types}") => Piece::FunctionType,
            "{" if self.eat("attrs}") => Piece::Attributes,
            "{" if self.eat("flags}") => {
                self.placed.extend(super::flags::Group::of(self.opcode).map(|group| group.property(self.opcode)));
                Piece::Flags
            }
            "{" if self.eat("props}") => {
                self.placed.extend(self.def.properties.iter().map(|property| property.name));
                Piece::Properties
            }
            punctuation => Piece::Punctuation(punctuation),
        }
    }

    fn indexed(&mut self, one: fn(usize) -> Piece, many: fn(usize) -> Piece) -> Piece {
        let index = self.word().parse().unwrap_or(0);
        if self.eat("*") { many(index) } else { one(index) }
    }

    fn property(&mut self, style: Style) -> Piece {
        let name = self.word();
        self.placed.push(name);
        Piece::Property(self.def.property(name.as_bytes()).expect("a format names only its op's properties"), style)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_format_has_a_place_for_attributes() {
        for (opcode, format) in Opcode::all().filter_map(|opcode| Some((opcode, Format::of(opcode)?))) {
            assert!(format.pieces.iter().any(|spaced| matches!(spaced.piece, Piece::Attributes)), "{opcode:?}");
        }
    }
}
