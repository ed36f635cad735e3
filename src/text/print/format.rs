//! Ops whose table entry has a format string.

use super::Printer;
use super::op::{Fits, Pending};
use crate::dialect::{Kind, Property, Storage};
use crate::ir::{Attr, AttrData};
use crate::text::syntax::default_value;
use crate::text::syntax::flags::{self, Group};
use crate::text::syntax::format::{Format, Piece, Spaced, Style};

/// Whether the last property or operand in an optional group is there.
fn is_present(pending: &Pending<'_>, group: &[Spaced]) -> bool {
    let presence = |spaced: &Spaced| match spaced.piece {
        Piece::Property(property, _) => Some(pending.get(property.name).is_some()),
        Piece::Operand(index) | Piece::OperandsFrom(index) => Some(index < pending.op.operands().len()),
        _ => None,
    };
    group.iter().rev().find_map(presence).unwrap_or(false)
}

impl Printer<'_> {
    pub(super) fn formatted_op(&mut self, pending: &mut Pending<'_>, format: &Format) -> Fits {
        self.pieces(pending, format, &format.pieces)?;
        format.placed.iter().all(|name| pending.is_placed(name.as_bytes()) || pending.get(name).is_none()).then_some(())
    }

    fn pieces(&mut self, pending: &mut Pending<'_>, format: &Format, pieces: &[Spaced]) -> Fits {
        for Spaced { after_space, piece } in pieces {
            // These bring their own space.
            let is_spaced = *after_space && !matches!(piece, Piece::Flags | Piece::Attributes | Piece::Properties);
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
        match *piece {
            Piece::Word(text) | Piece::Punctuation(text) => self.text(text),
            Piece::Operand(index) | Piece::OperandType(index) if index >= op.operands().len() => return None,
            Piece::Operand(index) => self.operand(op, index),
            Piece::OperandType(index) => self.ty(op.operand_type(index)),
            Piece::OperandsFrom(first) => self.operands(op, first..op.operands().len()),
            Piece::OperandTypesFrom(first) => self.operand_types(op, first..op.operands().len()),
            Piece::ResultTypes if op.results().is_empty() => return None,
            Piece::ResultTypes => self.types(op.results().iter().map(|&result| op.body().value_type(result))),
            Piece::FunctionType => self.op_type(op),
            Piece::Successor(index) => self.successor(op, index),
            Piece::Property(property, style) => {
                let value = pending.take(property.name).or_else(|| default_value(cx, property))?;
                self.property(property, style, value)?;
            }
            Piece::Flags => self.flags(pending),
            Piece::Attributes => {
                let is_placed = |key| format.placed.iter().any(|name| name.as_bytes() == cx.bytes(key));
                self.optional_entries(pending.rest().filter(|entry| !is_placed(entry.0)));
            }
            Piece::Properties => self.properties(pending),
            Piece::Optional(ref group) if is_present(pending, group) => self.pieces(pending, format, group)?,
            Piece::Optional(_) => {}
        }
        Some(())
    }

    fn property(&mut self, property: &Property, style: Style, value: Attr) -> Fits {
        let cx = self.cx;
        match (property.kind, style, cx.attr_data(value)) {
            (Kind::Unit, _, data) => return matches!(data, AttrData::Unit).then_some(()),
            (Kind::Enum(cases), ..) => {
                let keyword = cases.keyword(cases.read(cx, value)?)?;
                match cases.storage {
                    _ if style == Style::Quoted => self.quoted(keyword),
                    Storage::Dialect(name) => self.stripped_attr(value, name),
                    Storage::Int(_) => self.text(keyword),
                }
            }
            (_, Style::Full, _) => self.attr(value),
            (Kind::Dialect(name), ..) => self.stripped_attr(value, name),
            (Kind::Int(_) | Kind::F64, _, AttrData::Int(bits, ty) | AttrData::Float(bits, ty)) => {
                self.scalar(bits, *ty)
            }
            (Kind::String, _, AttrData::String(name)) if property.name == "sym_name" => self.symbol(*name),
            (Kind::Numbers(_), _, AttrData::DenseArray(_, numbers)) => {
                self.enclosed(b"[]", numbers.iter().copied(), Self::signed);
            }
            (Kind::ArrayOf(Kind::Int(_)), _, AttrData::Array(items)) => {
                self.enclosed(b"[]", items.iter().copied(), Self::attr);
            }
            _ => self.attr(value),
        }
        Some(())
    }

    /// The flags that the op's definition has, each group after a space.
    pub(super) fn flags(&mut self, pending: &mut Pending<'_>) {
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
