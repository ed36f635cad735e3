//! The binary encodings of MLIR's builtin attributes and locations.

use smallvec::{SmallVec, smallvec};

use super::cursor::Cursor;
use super::entries::{Decoded, Entries, unknown_encoding};
use crate::bytecode::codes::attr;
use crate::ir::{self, Attr, AttrData, FilePosition, Loc, LocData, Str};
use crate::text::Parsed;

impl<'a> Entries<'a> {
    pub(super) fn builtin_attr(&mut self, input: &mut Cursor<'a>) -> Parsed<Decoded> {
        let cx = self.cx;
        let data = match input.number()? {
            attr::UNKNOWN => return Ok(Decoded::Loc(Loc::UNKNOWN)),
            attr::FILE_POSITION => {
                let file = self.string_attr(input)?;
                LocData::File(FilePosition { file, line: input.number32()?, column: input.number32()? })
            }
            attr::FILE_RANGE => self.file_range(input)?,
            attr::NAME => LocData::Name(self.string_attr(input)?, self.loc(input)?),
            attr::CALL_SITE => LocData::CallSite { callee: self.loc(input)?, caller: self.loc(input)? },
            attr::FUSED_WITH_METADATA if let Some(loc) = self.debug_loc(input) => return Ok(Decoded::Loc(loc)),
            code @ (attr::FUSED | attr::FUSED_WITH_METADATA) => {
                let parts: SmallVec<[Loc; 2]> = input.list(|input| self.loc(input))?;
                let metadata = (code == attr::FUSED_WITH_METADATA).then(|| self.attr(input)).transpose()?;
                return Ok(Decoded::Loc(
                    cx.fused_loc(metadata, if parts.is_empty() { &[Loc::UNKNOWN] } else { &parts }),
                ));
            }
            code => return self.plain_attr(code, input).map(Decoded::Attr),
        };
        Ok(Decoded::Loc(cx.loc(data)))
    }

    fn file_range(&mut self, input: &mut Cursor<'a>) -> Parsed<LocData> {
        let (file, numbers): (_, Vec<u32>) = (self.string_attr(input)?, input.list(Cursor::number32)?);
        let at = |line, column| FilePosition { file, line, column };
        Ok(match numbers[..] {
            [] => LocData::File(at(0, 0)),
            [line] => LocData::File(at(line, 0)),
            [line, column] => LocData::File(at(line, column)),
            [line, column, end_column] => LocData::Range { start: at(line, column), end_line: line, end_column },
            [line, column, end_line, end_column] => LocData::Range { start: at(line, column), end_line, end_column },
            _ => return input.fail("a range has at most 4 numbers"),
        })
    }

    fn plain_attr(&mut self, code: u64, input: &mut Cursor<'a>) -> Parsed<Attr> {
        let cx = self.cx;
        let data = match code {
            attr::UNIT => AttrData::Unit,
            attr::ARRAY => AttrData::Array(input.list(|input| self.attr(input))?),
            attr::DICT => return self.dict(input),
            attr::STRING => AttrData::String(self.string(input)?),
            // The type means nothing to any op of ours.
            attr::TYPED_STRING => AttrData::String((self.string(input)?, self.ty(input)?).0),
            attr::SYMBOL => AttrData::Symbol(smallvec![self.string_attr(input)?]),
            attr::SYMBOL_PATH => {
                let root = self.string_attr(input)?;
                let nested: Vec<Str> = input.list(|input| {
                    cx.as_symbol(self.attr(input)?).map_or_else(|| input.fail("expected a symbol"), Ok)
                })?;
                AttrData::Symbol(std::iter::once(root).chain(nested).collect())
            }
            attr::TYPE => AttrData::Type(self.ty(input)?),
            attr::INT => {
                let ty = self.ty(input)?;
                let Some(width) = cx.int_width(ty) else { return input.fail("expected an integer type") };
                self.spend(input, width as usize / 64 * 8)?;
                AttrData::Int(input.bits(width)?, ty)
            }
            attr::FLOAT => {
                let ty = self.ty(input)?;
                let Some(kind) = cx.float_kind(ty) else { return input.fail("expected a floating-point type") };
                AttrData::Float(input.bits(kind.width())?, ty)
            }
            attr::DISTINCT => {
                let inner = self.attr(input)?;
                AttrData::Distinct(self.new_identity(), inner)
            }
            attr::RESOURCE => {
                AttrData::Resource(self.shaped_type(input)?, input.pick(&self.file.resource_names, "resource")?)
            }
            attr::DENSE_ARRAY => self.dense_array(input)?,
            attr::DENSE => return self.dense(input),
            attr::DENSE_STRINGS => self.dense_strings(input)?,
            attr::SPARSE => self.sparse(input)?,
            _ => return Err(unknown_encoding(input, b"builtin")),
        };
        Ok(cx.attr(data))
    }

    fn dict(&mut self, input: &mut Cursor<'a>) -> Parsed<Attr> {
        let entries: ir::Entries = input.list(|input| Ok((self.string_attr(input)?, self.attr(input)?)))?;
        self.checked_dict(input, entries)
    }

    pub(super) fn checked_dict(&self, input: &Cursor<'_>, entries: ir::Entries) -> Parsed<Attr> {
        let dict = self.cx.dict(entries);
        match self.cx.entries(dict) {
            [(Str::EMPTY, _), ..] => input.fail("expected valid attribute name"),
            entries if entries.windows(2).any(|pair| pair[0].0 == pair[1].0) => {
                input.fail("a dictionary repeats a key")
            }
            _ => Ok(dict),
        }
    }
}
