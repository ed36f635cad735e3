//! The attributes that dialects encode themselves, read by their [`Encodings`] and held to their shapes.

use super::cursor::Cursor;
use super::entries::{Entries, unknown_encoding};
use crate::bytecode::{Encodings, Wire};
use crate::ir::def::shape::{Holds, Parameter};
use crate::ir::def::{Presence, Shape};
use crate::ir::{self, Attr, AttrData, LocData, Type};
use crate::text::Parsed;

impl<'a> Entries<'a> {
    pub(super) fn shape_of(&self, attr: Attr) -> Option<&'static Shape> {
        self.cx.registry().attribute(self.cx.dialect_attr_name(attr)?.as_bytes())
    }

    pub(super) fn dialect_attr(&mut self, dialect: &[u8], input: &mut Cursor<'a>) -> Parsed<Attr> {
        let (cx, code) = (self.cx, input.number()?);
        let encodings = cx.registry().dialect_of(dialect).and_then(|it| it.hook()).unwrap_or(&Encodings::NONE);
        let row = usize::try_from(code).ok().and_then(|code| encodings.attributes.get(code));
        let row = row.and_then(|&(name, wires)| Some((encodings.shape(cx.registry(), name)?, wires)));
        let (shape, wires) = row.ok_or_else(|| unknown_encoding(input, dialect))?;
        let mut entries = ir::Entries::new();
        for (parameter, &wire) in shape.parameters.iter().zip(wires) {
            match self.parameter(input, parameter, wire)? {
                Some(value) if self.fits(parameter.holds, value) => entries.push((cx.str(parameter.name), value)),
                None if parameter.presence != Presence::Required => {}
                _ => return input.fail(format!("invalid parameter '{}' of {}", parameter.name, shape.name)),
            }
        }
        if let Some(rule) = shape.style.rule {
            rule(cx, &entries).or_else(|problem| input.fail(problem))?;
        }
        Ok(cx.attr(AttrData::Dialect(cx.str(shape.name), entries)))
    }

    fn parameter(&mut self, input: &mut Cursor<'a>, parameter: &Parameter, wire: Wire) -> Parsed<Option<Attr>> {
        let (cx, is_required) = (self.cx, parameter.presence == Presence::Required);
        let number = match wire {
            Wire::Attr => return self.attr(input).map(Some),
            Wire::OptionalAttr => return self.optional_attr(input),
            Wire::Text => return Ok(Some(cx.attr(AttrData::String(self.string(input)?)))),
            Wire::Attrs | Wire::Numbers => return self.optional_list(input, wire),
            Wire::OptionalNumber => Some(input.flagged()?).filter(|both| both.1).map(|both| both.0),
            Wire::Bool => Some(input.byte()?.into()).filter(|&number| is_required || number != 0),
            _ => Some(input.number()?).filter(|&number| is_required || number != 0),
        };
        let Some(number) = number else { return Ok(None) };
        let value = match parameter.holds {
            Holds::Bool => Some(if number == 0 { Attr::FALSE } else { Attr::TRUE }),
            Holds::Word(cases, _) => cases.keyword(number as i64).map(|word| cx.keyword_attr(word)),
            Holds::Bits(cases, _) => cases.keywords(number as i64).map(|words| cx.keyword_attr(&words)),
            Holds::Unsigned(width) if number.checked_shr(width).is_some_and(|high| high != 0) => None,
            _ => Some(cx.int_attr(Type::I64, number as i64)),
        };
        value.map_or_else(|| input.fail(format!("{number} is invalid for '{}'", parameter.name)), |it| Ok(Some(it)))
    }

    fn optional_list(&mut self, input: &mut Cursor<'a>, wire: Wire) -> Parsed<Option<Attr>> {
        if input.byte()? == 0 {
            return Ok(None);
        }
        let items: Vec<Attr> = input.list(|input| match wire {
            Wire::Numbers => Ok(self.cx.int_attr(Type::I64, input.number()? as i64)),
            _ => self.optional_attr(input)?.map_or_else(|| input.fail("expected an attribute"), Ok),
        })?;
        Ok((!items.is_empty()).then(|| self.cx.array_attr(items)))
    }

    /// Whether an attribute that an entry refers to is of the right kind.
    fn fits(&self, holds: Holds, value: Attr) -> bool {
        match (holds, self.cx.attr_data(value)) {
            (Holds::Bool, _) => matches!(value, Attr::TRUE | Attr::FALSE),
            (Holds::String, data) => matches!(data, AttrData::String(_)),
            (Holds::Distinct, data) => matches!(data, AttrData::Distinct(..)),
            (Holds::FusedLoc, data) => {
                matches!(data, &AttrData::Loc(loc) if matches!(self.cx.loc_data(loc), LocData::Fused(..) | LocData::Debug(_)))
            }
            (Holds::Of(name), _) => self.cx.dialect_attr_name(value) == Some(name),
            (Holds::Member(family), _) => {
                self.shape_of(value).is_some_and(|shape| shape.style.families & family.bits == family.bits)
            }
            (Holds::List(item), _) => self.cx.items(value).iter().all(|&it| self.fits(*item, it)),
            _ => true,
        }
    }
}
