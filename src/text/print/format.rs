//! Ops whose table entry has a format string.

use std::ops::Range;

use super::{Fits, Pending, Printer};
use crate::ir::def::format::{Format, Piece, Spaced};
use crate::ir::def::{Enumeration, Kind, Part, Property, Storage};
use crate::ir::{Attr, AttrData, Key, Loc, OpRef, Value, key};
use crate::text::Directives;
use crate::text::syntax::default_value;
use crate::text::syntax::flags::{self, Group};

/// The operands that a part is about.
fn operand_range(op: OpRef<'_>, part: Part) -> Range<usize> {
    match part {
        Part::Operands(group) | Part::OperandTypes(group) => op.operand_range(group),
        Part::OperandsFrom(group) | Part::OperandTypesFrom(group) => op.operand_range(group).start..op.operands().len(),
        _ => 0..0,
    }
}

/// The operands or results that a part is about.
fn values(op: OpRef<'_>, part: Part) -> &[Value] {
    match part {
        Part::ResultTypes(group) => op.result_group(group),
        Part::AllResultTypes => op.results(),
        _ => &op.operands()[operand_range(op, part)],
    }
}

impl Pending<'_> {
    /// Whether the op has anything to state for a part.
    pub fn has(&self, part: Part) -> bool {
        match part {
            Part::Property(property) => self.get(property.key).is_some(),
            Part::Successor(position) => position < self.op.edges().len(),
            Part::Region(position) => self.op.body().entry_block(self.op.regions()[position]).is_some(),
            _ => !values(self.op, part).is_empty(),
        }
    }

    /// Whether the op has anything to state in an optional group or a clause.
    fn has_any(&self, pieces: &[Spaced]) -> bool {
        // The type of a value that is written elsewhere is there in any case, so it decides only if nothing else can.
        let is_type = |piece: &Piece| {
            use Part::{AllResultTypes, OperandTypes, OperandTypesFrom, ResultTypes};
            matches!(piece, Piece::Part(OperandTypes(_) | OperandTypesFrom(_) | ResultTypes(_) | AllResultTypes))
        };
        let mut pieces = pieces.iter().map(|spaced| &spaced.piece);
        let has_anchor = pieces.clone().any(|piece| matches!(piece, Piece::Part(_)) && !is_type(piece));
        pieces.any(|piece| match piece {
            _ if is_type(piece) && has_anchor => false,
            Piece::Part(part) => self.has(*part),
            Piece::Full(property) | Piece::Quoted(property) => self.has(Part::Property(property)),
            Piece::Directive(_, parts) => parts.iter().any(|&part| self.has(part)),
            Piece::Optional(inner, _) => !has_anchor && self.has_any(inner),
            Piece::Flags => self.flags.intersects(self.op.opcode().def().flags),
            _ => false,
        })
    }
}

impl Printer<'_> {
    pub(super) fn formatted_op(&mut self, pending: &mut Pending<'_>, format: &Format) -> Fits {
        // An attribute with the name of the flags' property would read back as flags.
        let opcode = pending.op.opcode();
        if format.has_flags && Group::of(opcode).any(|group| pending.get(group.property(opcode)).is_some()) {
            return None;
        }
        self.pieces(pending, format, &format.pieces)?;
        format.placed.iter().all(|&key| pending.is_placed(key) || pending.get(key).is_none()).then_some(())
    }

    fn pieces(&mut self, pending: &mut Pending<'_>, format: &Format, pieces: &[Spaced]) -> Fits {
        for Spaced { after_space, piece } in pieces {
            let brings_space =
                matches!(piece, Piece::Flags | Piece::Attributes | Piece::KeywordAttributes | Piece::Properties);
            let is_spaced = *after_space && !brings_space && self.out.last() != Some(&b' ');
            self.text(if is_spaced { " " } else { "" });
            let start = self.out.len();
            self.piece(pending, format, piece)?;
            if is_spaced && self.out.len() == start {
                self.out.pop();
            }
        }
        Some(())
    }

    fn piece(&mut self, pending: &mut Pending<'_>, format: &Format, piece: &Piece) -> Fits {
        let (cx, op) = (self.cx, pending.op);
        let types = |part| values(op, part).iter().map(|&value| op.body().value_type(value));
        match *piece {
            Piece::Word(text) | Piece::Punctuation(text) => self.text(text),
            Piece::Part(part) => self.part(pending, part)?,
            Piece::Full(property) => self.attr(pending.take_or_default(property)?),
            Piece::Quoted(property @ &Property { kind: Kind::Enum(cases), .. }) => {
                self.quoted(cases.keyword(cases.read(cx, pending.take_or_default(property)?)?)?);
            }
            Piece::Quoted(_) => return None,
            Piece::FunctionType(operands, results) => self.function_type(types(operands), types(results)),
            Piece::Flags => self.flags(pending),
            Piece::Attributes | Piece::KeywordAttributes => {
                let is_placed = |name| format.placed.iter().any(|key| key.name().as_bytes() == cx.bytes(name));
                let rest = pending.rest().filter(|entry| !is_placed(entry.0));
                if matches!(piece, Piece::KeywordAttributes) && rest.clone().next().is_some() {
                    self.word("attributes");
                }
                self.optional_entries(rest);
            }
            Piece::Properties => self.properties(pending, &format.placed),
            Piece::Optional(ref present, _) if pending.has_any(present) => self.pieces(pending, format, present)?,
            Piece::Optional(_, ref absent) => self.pieces(pending, format, absent)?,
            Piece::Clauses(ref clauses) => {
                let present: Vec<_> = clauses.iter().filter(|clause| pending.has_any(clause)).collect();
                for (position, clause) in present.into_iter().enumerate() {
                    self.text(if position > 0 { " " } else { "" });
                    self.pieces(pending, format, clause)?;
                }
            }
            Piece::Directive(name, ref parts) => (Directives::find(op.opcode(), name).print)(self, pending, parts)?,
        }
        Some(())
    }

    /// Writes one part of an op, as a format does.
    pub fn part(&mut self, pending: &mut Pending<'_>, part: Part) -> Fits {
        let op = pending.op;
        match part {
            Part::Operands(_) | Part::OperandsFrom(_) => self.operands(op, operand_range(op, part)),
            // A word that follows could be taken for a type.
            Part::AllResultTypes if op.results().is_empty() => return None,
            Part::Successor(position) => self.successor(op, position),
            // The parser would give it a block.
            Part::Region(_) if !pending.has(part) && op.opcode().def().implies_block() => return None,
            Part::Region(position) => self.numbered_region(op, position, super::Implied::empty()),
            Part::Property(property) => self.property(property, pending.take_or_default(property)?)?,
            _ => self.types(values(op, part).iter().map(|&value| op.body().value_type(value))),
        }
        Some(())
    }

    fn property(&mut self, property: &Property, value: Attr) -> Fits {
        let cx = self.cx;
        match (property.kind, cx.attr_data(value)) {
            (Kind::Unit, data) => return matches!(data, AttrData::Unit).then_some(()),
            (Kind::Enum(cases), _) => {
                let keyword = cases.keyword(cases.read(cx, value)?)?;
                match cases.storage {
                    Storage::Dialect(name) => self.stripped_attr(value, name),
                    Storage::Int(_) => self.key(cx.str(keyword)),
                }
            }
            (Kind::Dialect(name), _) => self.stripped_attr(value, name),
            (Kind::Int(_) | Kind::Scalar(_), AttrData::Int(bits, ty) | AttrData::Float(bits, ty)) => {
                self.scalar(bits, *ty);
            }
            (Kind::String, AttrData::String(name)) if property.key == key::SYM_NAME => self.symbol(*name),
            (Kind::Numbers(_), AttrData::DenseArray(_, numbers)) => {
                self.enclosed(b"[]", numbers.iter().copied(), Self::signed);
            }
            (Kind::ArrayOf(Kind::Int(..64)), AttrData::Array(items)) => {
                self.enclosed(b"[]", items.iter().copied(), Self::attr);
            }
            _ => self.attr(value),
        }
        Some(())
    }

    /// Whether `loc(…)` will follow an op.
    pub fn writes_location(&self, op: OpRef<'_>) -> bool {
        self.options.locations && op.loc() != Loc::NONE
    }

    /// ` keyword`, if the op has a unit property.
    pub fn unit_keyword(&mut self, pending: &mut Pending<'_>, keyword: &str, property: Key) {
        if pending.take_as(property, |attr| (attr == Attr::UNIT).then_some(())).is_some() {
            self.word(keyword);
        }
    }

    /// ` case`, if the op has a property.
    pub fn case_keyword(&mut self, pending: &mut Pending<'_>, property: Key, cases: &Enumeration) {
        let keyword = pending.take_as(property, |attr| cases.keyword(cases.read(self.cx, attr)?));
        if let Some(keyword) = keyword.filter(|keyword| !keyword.is_empty()) {
            self.word(keyword);
        }
    }

    /// The flags that the op's definition has, each group after a space.
    pub fn flags(&mut self, pending: &mut Pending<'_>) {
        let (opcode, set) = (pending.op.opcode(), pending.flags);
        for group in Group::of(opcode).filter(|group| set.intersects(group.mask())) {
            if let Some((word, cases)) = group.list() {
                self.word(word);
                self.flag_list(cases.keywords(group.to_bits(set)).unwrap_or_default().as_bytes());
                continue;
            }
            for (index, name) in flags::names(set & group.mask()).enumerate() {
                self.text(if index == 0 { " " } else { "|" });
                self.text(name);
            }
        }
        pending.flags -= opcode.def().flags;
    }
}

impl Pending<'_> {
    fn take_or_default(&mut self, property: &Property) -> Option<Attr> {
        self.take(property.key).or_else(|| default_value(self.op.context(), property))
    }
}
