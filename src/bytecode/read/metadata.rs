//! The table `rt.metadata`. We write it as one text. MLIR's writer makes an attribute of each row and of each field, and
//! those are spelt out here, so that the parser of the text reads both.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::cursor::Cursor;
use super::entries::{Entries, Tables, expansion_limit};
use super::sections::Entry;
use crate::bytecode::codes::attr;
use crate::ir::metadata::Table;
use crate::ir::{self, Attr};
use crate::text::Parsed;
use crate::text::generic_form::{self, METADATA};

/// How many rows one task spells.
const PIECE: usize = 1 << 10;
/// A row, a list of operands in it, and one of those.
const LEVELS: usize = 3;

/// The table in a module's dictionary.
#[derive(Clone, Copy)]
pub(super) struct Found<'a> {
    pub index: u64,
    entry: Entry<'a>,
    dict: Cursor<'a>,
}

pub(super) fn find<'a>(entries: &mut Entries<'a>, dict: u64) -> Parsed<Option<Found<'a>>> {
    let file = entries.file;
    let Some(dict) = file.builtin(dict, attr::DICT) else { return Ok(None) };
    let mut input = dict;
    for _ in 0..input.count()? {
        let (name, index) = (entries.string_attr(&mut input)?, input.number()?);
        if entries.cx.bytes(name) == METADATA.as_bytes() {
            let entry = file.entry(*input.look_up(&file.attrs, index, "attribute")?);
            return Ok(Some(Found { index, entry, dict }));
        }
    }
    Ok(None)
}

/// The module's dictionary, with a unit in place of the table.
pub(super) fn beside<'a>(entries: &mut Entries<'a>, Found { mut dict, .. }: Found<'a>) -> Parsed<ir::Entries> {
    let all = dict.list(|input| {
        let name = entries.string_attr(input)?;
        let is_table = entries.cx.bytes(name) == METADATA.as_bytes();
        Ok((name, if is_table { input.number().map(|_| Attr::UNIT)? } else { entries.attr(input)? }))
    })?;
    dict.finish("an attribute")?;
    Ok(entries.cx.entries(entries.checked_dict(&dict, all)?).into())
}

pub(super) fn read<'a>(
    entries: &mut Entries<'a>,
    tables: &'a Tables<'a>,
    Found { index, mut entry, .. }: Found<'a>,
) -> Parsed<Table> {
    if entry.is_text {
        return entries.text(&mut entry.data, |pieces, text| pieces.table(text));
    }
    if let Some(table) = spell_rows(tables, index).and_then(|text| entries.pieces.table(&text).ok()) {
        return Ok(table);
    }
    // As an attribute like any other, it gets the error that is due.
    let nodes = entries.decoded_at(&entry.data, index)?.attr(entries.cx);
    entries.respell(&entry.data, nodes, |pieces, text| pieces.table(text))
}

/// The table's text, with no attribute made of its usual parts. `None` if anything is wrong with it.
fn spell_rows<'a>(tables: &'a Tables<'a>, index: u64) -> Option<Vec<u8>> {
    let mut input = tables.file.builtin(index, attr::ARRAY)?;
    let rows: Vec<u64> = input.list(Cursor::number).ok().filter(|_| input.is_empty())?;
    let room = AtomicUsize::new(expansion_limit(tables.file) as usize);
    let piece = |(position, rows): (usize, &[u64])| {
        let mut speller =
            Speller { entries: Entries::new(tables), out: Vec::new(), room: room.load(Ordering::Relaxed) };
        for (offset, &row) in rows.iter().enumerate() {
            speller.out.extend_from_slice(if position + offset == 0 { b"\n  " } else { b",\n  " });
            speller.value(row, LEVELS)?;
        }
        room.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |room| room.checked_sub(speller.out.len())).ok()?;
        Some(speller.out)
    };
    let pieces: Vec<_> = rows.par_chunks(PIECE).enumerate().map(piece).collect::<Option<_>>()?;
    let pieces = [&b"["[..]].into_iter().chain(pieces.iter().map(Vec::as_slice)).chain([&b"\n]"[..]]);
    Some(pieces.collect::<Vec<_>>().concat())
}

struct Speller<'a> {
    entries: Entries<'a>,
    out: Vec<u8>,
    /// The length that `out` must stay within.
    room: usize,
}

impl Speller<'_> {
    fn value(&mut self, index: u64, levels: usize) -> Option<()> {
        let (file, room) = (self.entries.file, self.room.checked_sub(self.out.len())?);
        let container = |code| file.builtin(index, code).filter(|_| levels > 0);
        if let Some(number) = self.entries.plain_number(index) {
            self.out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
        } else if let Some(string) = self.entries.plain_string_at(index) {
            generic_form::append_string(&mut self.out, self.entries.cx.bytes(string));
        } else if let Some(mut input) = container(attr::DICT) {
            let mut last = &b""[..];
            self.enclosed(b"{}", &mut input, |speller, input| {
                let name = speller.entries.plain_string_at(input.number().ok()?)?;
                last = Some(speller.entries.cx.bytes(name)).filter(|&name| name > last)?;
                speller.field(last, input.number().ok()?, levels - 1)
            })?;
        } else if let Some(mut input) = container(attr::ARRAY) {
            self.enclosed(b"[]", &mut input, |speller, input| speller.value(input.number().ok()?, levels - 1))?;
        } else {
            let other = self.entries.decoded_at(&Cursor::default(), index).ok()?.attr(self.entries.cx);
            self.out.extend(generic_form::spelt_out(self.entries.cx, other, room)?);
        }
        Some(())
    }

    fn field(&mut self, name: &[u8], value: u64, levels: usize) -> Option<()> {
        self.out.extend_from_slice(Some(name).filter(|name| generic_form::is_word(name))?);
        if self.entries.file.builtin(value, attr::UNIT).is_some_and(|rest| rest.is_empty()) {
            return Some(());
        }
        self.out.extend_from_slice(b" = ");
        self.value(value, levels)
    }

    /// A count and that many items, which must be all of the input.
    fn enclosed(
        &mut self,
        &[open, close]: &[u8; 2],
        input: &mut Cursor<'_>,
        mut item: impl FnMut(&mut Self, &mut Cursor<'_>) -> Option<()>,
    ) -> Option<()> {
        self.out.push(open);
        for position in 0..input.count().ok()? {
            self.out.extend_from_slice(if position == 0 { b"" } else { b", " });
            item(self, input)?;
        }
        self.out.push(close);
        input.is_empty().then_some(())
    }
}
