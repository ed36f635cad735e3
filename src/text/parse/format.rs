//! Ops whose table entry has a format string.

use super::{Draft, Parsed, Parser, fail};
use crate::ir::def::Part;
use crate::ir::def::format::{Format, Piece, Spaced};
use crate::ir::def::signature::{Group, Repeat};
use crate::ir::{Flags, Type};
use crate::text::Directives;
use crate::text::syntax::flags::{self, Group as FlagGroup};

/// A group that the signature lacks takes one value, so that a surplus is reported where it stands.
fn repeat_of(groups: &[Group], group: usize) -> Repeat {
    groups.get(group).map_or(Repeat::Once, |group| group.repeat)
}

impl Parser<'_> {
    /// Reads an op by a format other than its own, such as that of another release of MLIR.
    pub fn by_format(&mut self, op: &mut Draft, format: &'static str) -> Parsed<()> {
        self.formatted_op(op, &Format::new(op.opcode, format))
    }

    pub(super) fn formatted_op(&mut self, op: &mut Draft, format: &Format) -> Parsed<()> {
        // Clauses come in any order, and so may their regions.
        for _ in self.body.op(op.id).regions().len()..op.opcode.def().regions.least() {
            self.body.add_region(op.id);
        }
        self.pieces(op, &format.pieces)?;
        self.resolve_groups(op)
    }

    fn pieces(&mut self, op: &mut Draft, pieces: &[Spaced]) -> Parsed<()> {
        pieces.iter().try_for_each(|spaced| self.piece(op, &spaced.piece))
    }

    fn piece(&mut self, op: &mut Draft, piece: &Piece) -> Parsed<()> {
        match *piece {
            Piece::Word(word) => self.expect_word(word)?,
            Piece::Punctuation(text) if text.len() == 1 => self.expect(text.as_bytes()[0])?,
            Piece::Punctuation(text) => self.expect_text(text)?,
            Piece::Part(part) => self.part(op, part)?,
            Piece::Full(property) => op.set(property.key, self.full_property(op, property)?),
            Piece::Quoted(property) => op.set(property.key, self.quoted_case(op, property)?),
            Piece::FunctionType(operands, results) => {
                op.type_offset = self.at;
                let (inputs, outputs) = self.function_type()?;
                self.state_part_types(op, operands, &inputs)?;
                self.state_part_types(op, results, &outputs)?;
            }
            Piece::Flags => self.flags(op)?,
            Piece::Attributes => self.dictionary(op)?,
            Piece::KeywordAttributes if self.eat_word("attributes") => self.more_attrs(op)?,
            Piece::Properties if self.peek() == b'<' => self.within(b"<>", |parser| parser.more_attrs(op))?,
            Piece::KeywordAttributes | Piece::Properties => {}
            Piece::Optional(ref present, ref absent) => {
                if !self.group_if_present(op, present)? {
                    self.pieces(op, absent)?;
                }
            }
            Piece::Clauses(ref clauses) => self.clauses(op, clauses)?,
            Piece::Directive(name, ref parts) => (Directives::find(op.opcode, name).parse)(self, op, parts)?,
        }
        Ok(())
    }

    pub(super) fn more_attrs(&mut self, op: &mut Draft) -> Parsed<()> {
        let dict = self.dict()?;
        op.dict = self.merged(op.offset, op.dict, dict)?;
        Ok(())
    }

    /// Reads one part of an op, as a format does.
    pub fn part(&mut self, op: &mut Draft, part: Part) -> Parsed<()> {
        let signature = op.opcode.signature();
        match part {
            Part::Operands(group) => {
                let repeat = repeat_of(&signature.operands, group);
                self.repeated(
                    repeat,
                    |parser| parser.peek() == b'%',
                    |parser| parser.operand().map(|operand| op.state_operands(group, [operand])),
                )?;
            }
            Part::OperandsFrom(first) => {
                let last = signature.operands.len().saturating_sub(1);
                for (group, operand) in (first..).zip(self.operands()?) {
                    op.state_operands(group.min(last), [operand]);
                }
            }
            Part::OperandTypes(group) => self.part_types(op, part, repeat_of(&signature.operands, group))?,
            Part::ResultTypes(group) => self.part_types(op, part, repeat_of(&signature.results, group))?,
            Part::AllResultTypes if signature.results.len() == 1 => {
                self.part_types(op, part, signature.results[0].repeat)?;
            }
            Part::OperandTypesFrom(_) | Part::AllResultTypes => self.part_types(op, part, Repeat::Many)?,
            Part::Successor(_) => self.successor(op)?,
            Part::Region(position) => self.numbered_region(op, position, &[])?,
            Part::Property(property) => op.set(property.key, self.property(op, property)?),
        }
        Ok(())
    }

    /// As many items as `repeat` allows. A comma that something else follows is left for the format.
    fn repeated(
        &mut self,
        repeat: Repeat,
        at_item: fn(&Self) -> bool,
        mut item: impl FnMut(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        if repeat != Repeat::Once && !at_item(self) {
            return Ok(());
        }
        loop {
            item(self)?;
            let end = self.end;
            if repeat != Repeat::Many || !self.eat(b',') || !at_item(self) {
                self.seek(end);
                return Ok(());
            }
        }
    }

    fn part_types(&mut self, op: &mut Draft, part: Part, repeat: Repeat) -> Parsed<()> {
        let mut types = super::Types::new();
        op.type_offset = self.at;
        self.repeated(repeat, Self::at_type, |parser| parser.stripped_type(op.opcode).map(|ty| types.push(ty)))?;
        self.state_part_types(op, part, &types)
    }

    fn state_part_types(&self, op: &mut Draft, part: Part, types: &[Type]) -> Parsed<()> {
        match part {
            Part::OperandTypes(group) => op.state_types(group, types.iter().copied()),
            Part::OperandTypesFrom(first) => self.state_types_from(op, first, types)?,
            Part::ResultTypes(group) => op.state_results(group, types.iter().copied()),
            _ => op.state_all_results(types),
        }
        Ok(())
    }

    /// Reads an optional group or a clause if it comes next, and says whether it did.
    fn group_if_present(&mut self, op: &mut Draft, pieces: &[Spaced]) -> Parsed<bool> {
        let (start, first) = (self.at, &pieces[0].piece);
        if matches!(first, Piece::Directive(..) | Piece::Optional(..)) || self.at_piece(first) {
            self.piece(op, first)?;
        }
        if self.at == start {
            return Ok(false);
        }
        self.pieces(op, &pieces[1..]).map(|()| true)
    }

    fn clauses(&mut self, op: &mut Draft, clauses: &[Vec<Spaced>]) -> Parsed<()> {
        let mut seen = 0u64;
        'next: loop {
            for (at, clause) in clauses.iter().enumerate() {
                if let Piece::Word(word) = clause[0].piece
                    && seen >> at & 1 == 1
                    && self.at_word(word)
                {
                    return Err(op.error(self.at, &format!("`{word}` clause can appear at most once")));
                }
                if seen >> at & 1 == 0 && self.group_if_present(op, clause)? {
                    seen |= 1 << at;
                    continue 'next;
                }
            }
            return Ok(());
        }
    }

    #[inline]
    fn at_piece(&self, piece: &Piece) -> bool {
        match *piece {
            Piece::Word(word) => self.at_word(word),
            Piece::Punctuation(text) => self.rest().starts_with(text.as_bytes()),
            Piece::Part(Part::Operands(_) | Part::OperandsFrom(_)) => self.at_operand(),
            Piece::Part(Part::Successor(_)) => self.peek() == b'^',
            Piece::Part(Part::Region(_)) => self.at_dict(),
            Piece::Part(Part::Property(property)) => self.at_property(property),
            Piece::Part(_) | Piece::FunctionType(..) => self.at_type(),
            Piece::Full(_) => self.peek() == b'#',
            Piece::Quoted(_) => self.peek() == b'"',
            _ => false,
        }
    }

    /// The flags that the op's definition has, if any are written.
    #[inline]
    pub fn flags(&mut self, op: &mut Draft) -> Parsed<()> {
        if !self.peek().is_ascii_alphabetic() {
            return Ok(());
        }
        for group in FlagGroup::of(op.opcode) {
            match group.list() {
                Some((word, cases)) if self.eat_word(word) => op.flags |= group.flags(self.flag_list(cases, word)?),
                Some(_) => {}
                None => op.flags |= self.flag_words(op, group.mask())?,
            }
        }
        Ok(())
    }

    /// `exact` or `inbounds|nuw`
    fn flag_words(&mut self, op: &Draft, allowed: Flags) -> Parsed<Flags> {
        let (mut found, mut word) = (Flags::empty(), self.peek_word());
        loop {
            match flags::by_name(word).filter(|&flag| allowed.contains(flag)) {
                Some(flag) => found |= flag,
                None if word == b"none" => {}
                None if word == b"inbounds_flag" => return Err(op.invalid("'inbounds_flag' cannot be used directly.")),
                None if found.is_empty() => return Ok(found),
                None => return fail(self.at, "expected a flag after '|'"),
            }
            self.take(word.len());
            if !self.eat(b'|') {
                return Ok(found);
            }
            word = self.peek_word();
        }
    }
}
