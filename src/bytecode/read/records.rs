//! An op's record up to its regions, and the attributes and properties that it refers to.

use smallvec::SmallVec;

use super::cursor::Cursor;
use super::entries::Entries;
use crate::bytecode::Wire;
use crate::bytecode::codes::{has, section, version};
use crate::bytecode::encoding::group_count;
use crate::ir::def::{Kind, Storage};
use crate::ir::{self, Attr, AttrData, FOREIGN_NAME, Key, Loc, Opcode, Type};
use crate::text::generic_form::{self, FOREIGN_PROPERTIES};
use crate::text::{Parsed, shown};

type Indices = SmallVec<[u64; 4]>;

/// An op as the file has it, with indices for its parts.
#[derive(Default)]
pub(super) struct Record<'a> {
    pub start: Cursor<'a>,
    pub name: u64,
    pub loc: u64,
    pub attrs: Option<u64>,
    pub properties: Option<u64>,
    pub results: Indices,
    pub operands: Indices,
    pub successors: Indices,
    pub regions: u64,
    /// Whether its regions number their values afresh.
    pub is_isolated: bool,
    /// Its regions, if they are in a section of their own. Otherwise they come next.
    pub section: Option<Cursor<'a>>,
}

impl<'a> Record<'a> {
    pub(super) fn read(input: &mut Cursor<'a>, version: u64) -> Parsed<Self> {
        let (start, name, parts, loc) = (*input, input.number()?, input.byte()?, input.number()?);
        let mut index = |part| (parts & part != 0).then(|| input.number()).transpose();
        let (attrs, properties) = (index(has::ATTRS)?, index(has::PROPERTIES)?);
        let mut indices = |part| -> Parsed<_> {
            let mut indices = Indices::new();
            for _ in 0..if parts & part != 0 { input.count()? } else { 0 } {
                indices.push(input.number()?);
            }
            Ok(indices)
        };
        let (results, operands, successors) =
            (indices(has::RESULTS)?, indices(has::OPERANDS)?, indices(has::SUCCESSORS)?);
        if parts & has::USE_LISTS != 0 {
            skip_use_lists(input, results.len())?;
        }
        let (regions, is_isolated) = if parts & has::REGIONS != 0 { input.flagged()? } else { (0, false) };
        let has_section = is_isolated && regions > 0 && version >= version::REGION_SECTIONS;
        let section = has_section.then(|| input.section_of(section::OPS)).transpose()?;
        Ok(Self { start, name, loc, attrs, properties, results, operands, successors, regions, is_isolated, section })
    }
}

/// The order of a value's uses means nothing to our IR.
pub(super) fn skip_use_lists(input: &mut Cursor<'_>, values: usize) -> Parsed<()> {
    for _ in 0..if values > 1 { input.count()? } else { 1 } {
        if values > 1 {
            input.number()?;
        }
        for _ in 0..input.flagged()?.0 {
            input.number()?;
        }
    }
    Ok(())
}

impl<'a> Entries<'a> {
    /// The file has no way to leave a location out, so an unknown one stands for none.
    #[inline]
    pub(super) fn loc_at(&mut self, at: &Cursor<'_>, index: u64) -> Parsed<Loc> {
        if let Some((_, loc)) = self.last_loc.filter(|last| last.0 == index) {
            return Ok(loc);
        }
        let loc = self.own_debug_loc(index).map_or_else(|| self.decoded_at(at, index)?.loc(at), Ok)?;
        Ok(self.last_loc.insert((index, if loc == Loc::UNKNOWN { Loc::NONE } else { loc })).1)
    }

    fn attr_at(&mut self, at: &Cursor<'_>, index: u64) -> Parsed<Attr> {
        Ok(self.decoded_at(at, index)?.attr(self.cx))
    }

    fn dict_at(&mut self, at: &Cursor<'_>, index: u64) -> Parsed<ir::Entries> {
        match self.cx.attr_data(self.attr_at(at, index)?) {
            AttrData::Dict(entries) => Ok(entries.clone()),
            _ => at.fail("expected a dictionary of attributes"),
        }
    }

    /// An op's opcode, and its attributes and properties in one dictionary.
    pub(super) fn form(&mut self, record: &Record<'_>) -> Parsed<(Opcode, Attr)> {
        let attrs = record.attrs.map(|index| self.dict_at(&record.start, index)).transpose()?;
        self.form_with(record, attrs.unwrap_or_default())
    }

    /// The same for an op whose dictionary has been read.
    pub(super) fn form_with(&mut self, record: &Record<'_>, mut entries: ir::Entries) -> Parsed<(Opcode, Attr)> {
        let (cx, at) = (self.cx, &record.start);
        let name = at.look_up(&self.file.op_names, record.name, "name of an op")?;
        let opcode = generic_form::opcode(cx, self.options, &name.name).or_else(|error| at.fail(error.message))?;
        if opcode == Opcode::Foreign {
            entries.push((cx.str(FOREIGN_NAME.name()), cx.string_attr(&name.name)));
        }
        if let Some(index) = record.properties {
            let mut input = *at.look_up(&self.file.properties, index, "set of properties")?;
            match (opcode == Opcode::Foreign, name.was_registered) {
                (false, true) => self.properties(&mut input, opcode, record.successors.len(), &mut entries)?,
                (false, false) => entries.extend(self.dict_at(at, input.number()?)?),
                (true, false) => entries.push((cx.str(FOREIGN_PROPERTIES.name()), self.attr_at(at, input.number()?)?)),
                (true, true) => {
                    return at.fail(format!(
                        "only MLIR knows how the properties of '{}' are encoded; give it as text, or write it with \
                         `mlir-opt --emit-bytecode --emit-bytecode-version=4`",
                        shown(&name.name)
                    ));
                }
            }
            if !input.is_empty() {
                return input.fail(format!("the properties of '{}' are not those of MLIR 22", shown(&name.name)));
            }
        }
        let dict = cx.dict(entries);
        match cx.entries(dict).windows(2).find(|pair| pair[0].0 == pair[1].0) {
            Some(pair) => at.fail(format!("attribute '{}' occurs more than once", cx.text(pair[0].0))),
            None => Ok((opcode, dict)),
        }
    }

    fn properties(
        &mut self,
        input: &mut Cursor<'a>,
        opcode: Opcode,
        edges: usize,
        entries: &mut ir::Entries,
    ) -> Parsed<()> {
        let cx = self.cx;
        for &(name, wire) in &*self.layouts.of(opcode) {
            let value = match wire {
                Wire::Attr => Some(self.attr(input)?),
                Wire::OptionalAttr => self.optional_attr(input)?,
                Wire::Sizes => Some(cx.dense_array_attr(Type::I32, sizes(input, group_count(opcode, edges))?)),
                Wire::Bool => (input.byte()? != 0).then_some(Attr::UNIT),
                Wire::LoneNumber if input.byte()? == 0 => None,
                Wire::LoneNumber => Some(cx.array_attr([cx.int_attr(Type::I64, input.number()? as i64)])),
                _ => Some(cx.int_attr(cx.int_type(number_width(opcode, name)), input.number32()?.into())),
            };
            entries.extend(value.map(|value| (cx.str(name.name()), value)));
        }
        Ok(())
    }
}

fn number_width(opcode: Opcode, name: Key) -> u32 {
    match opcode.def().property(name.name().as_bytes()).map(|property| property.kind) {
        Some(Kind::Enum(cases)) if let Storage::Int(width) = cases.storage => width,
        _ => 32,
    }
}

/// The first few sizes, or those that are not zero with their positions in their low bits.
fn sizes(input: &mut Cursor<'_>, len: usize) -> Parsed<Vec<i64>> {
    let (mut sizes, (count, is_sparse)) = (vec![0; len], input.flagged()?);
    let position_bits = if is_sparse && count > 0 { input.number()? } else { 0 };
    if position_bits > 8 {
        return input.fail("invalid sizes of operand groups");
    }
    for next in 0..count {
        let both = input.number()?;
        let position = if is_sparse { both & ((1 << position_bits) - 1) } else { next };
        match (sizes.get_mut(position as usize), i32::try_from(both >> position_bits)) {
            (Some(slot), Ok(size)) => *slot = size.into(),
            _ => return input.fail("invalid sizes of operand groups"),
        }
    }
    Ok(sizes)
}
