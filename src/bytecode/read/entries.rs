//! Decodes the tables of types and attributes, each entry after those that it refers to.
//!
//! Most attributes are the location of one op, so each waits for the thread that first needs it.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cursor::{Cursor, error};
use super::debug::Fields;
use super::sections::{Entry, File, Place};
use crate::bytecode::codes::attr;
use crate::bytecode::encoding::Layouts;
use crate::ir::{Attr, AttrData, Context, Loc, Str, Type, TypeData, limits};
use crate::text::generic_form::{self, Pieces};
use crate::text::{ParseOptions, Parsed, shown, with_stack};

/// An entry of the table of attributes. Most are locations, which need no attribute made for them.
#[derive(Clone, Copy)]
pub(super) enum Decoded {
    Attr(Attr),
    Loc(Loc),
}

impl Decoded {
    #[inline]
    pub(super) fn attr(self, cx: &Context) -> Attr {
        match self {
            Self::Attr(attr) => attr,
            Self::Loc(loc) => cx.attr(AttrData::Loc(loc)),
        }
    }

    #[inline]
    pub(super) fn loc(self, input: &Cursor<'_>) -> Parsed<Loc> {
        match self {
            Self::Loc(loc) => Ok(loc),
            Self::Attr(_) => input.fail("expected a location"),
        }
    }
}

/// How large an entry would be with all that it refers to spelt out.
#[derive(Clone, Copy, Default)]
struct Extent {
    depth: u32,
    bytes: u32,
}

/// So many entries are worth a task, for work that only glances at each.
const MANY: usize = 1 << 16;

type Table<T> = Vec<OnceLock<(T, Extent)>>;

/// It also says whether LLVM too refers to the entry by name or number, so that nothing spells it out twice.
type Decode<'a, T> = fn(&mut Entries<'a>, Entry<'a>) -> Parsed<(T, bool)>;

/// What the threads have decoded so far.
pub(super) struct Tables<'a> {
    cx: &'a Context,
    options: &'a ParseOptions,
    pub file: &'a File<'a>,
    attrs: Table<Decoded>,
    types: Table<Type>,
    strings: Vec<OnceLock<Str>>,
    /// How many more bytes of text may be written to be read again.
    room: AtomicUsize,
}

impl<'a> Tables<'a> {
    pub(super) fn new(cx: &'a Context, options: &'a ParseOptions, file: &'a File<'a>) -> Self {
        Self {
            cx,
            options,
            file,
            attrs: file.attrs.par_iter().with_min_len(MANY).map(|_| OnceLock::new()).collect(),
            types: vec![OnceLock::new(); file.types.len()],
            strings: vec![OnceLock::new(); file.strings.len()],
            room: AtomicUsize::new(expansion_limit(file) as usize),
        }
    }
}

pub(super) fn expansion_limit(file: &File<'_>) -> u32 {
    limits::ALIAS_TEXT.max(file.bytes.len() as u64 * 64).min((u32::MAX - 1).into()) as u32
}

/// One thread's decoder.
pub(super) struct Entries<'a> {
    pub cx: &'a Context,
    pub options: &'a ParseOptions,
    pub file: &'a File<'a>,
    pub pieces: Pieces<'a>,
    pub layouts: Layouts,
    /// By the index of their dictionary.
    pub debug_fields: FxHashMap<u64, Option<Fields>>,
    /// Neighbouring ops often share a location.
    pub last_loc: Option<(u64, Loc)>,
    tables: &'a Tables<'a>,
    /// The offsets of the entries that are being decoded.
    open: FxHashSet<usize>,
    /// That of the parts of the open entry so far.
    extent: Extent,
    /// How many `distinct` attributes have been given a number.
    identities: u64,
    /// Whether any of those was in a text.
    pub has_split_identities: bool,
}

impl<'a> Entries<'a> {
    pub(super) fn new(tables: &'a Tables<'a>) -> Self {
        let &Tables { cx, options, file, .. } = tables;
        let (debug_fields, last_loc, open, extent, identities, has_split_identities) = Default::default();
        Self {
            cx,
            options,
            file,
            pieces: Pieces::new(cx, options),
            layouts: Layouts::new(file.version),
            debug_fields,
            last_loc,
            tables,
            open,
            extent,
            identities,
            has_split_identities,
        }
    }

    /// Decodes all that may number a `distinct` attribute, so that no other thread has to. The table of nodes is read
    /// in another way.
    pub(super) fn number_identities(&mut self, nodes: Option<u64>) -> Parsed<()> {
        let (file, start) = (self.file, Cursor::default());
        (0..file.types.len()).try_for_each(|index| self.type_at(&start, index as u64).map(drop))?;
        let may_number = |&index: &usize| {
            let is_text = file.entry(file.attrs[index]).is_text;
            (is_text || file.builtin(index as u64, attr::DISTINCT).is_some()) && Some(index as u64) != nodes
        };
        let indices: Vec<_> = (0..file.attrs.len()).into_par_iter().with_min_len(MANY).filter(may_number).collect();
        indices.into_iter().try_for_each(|index| self.decoded_at(&start, index as u64).map(drop))
    }

    #[inline]
    pub(super) fn decoded_at(&mut self, from: &Cursor<'_>, index: u64) -> Parsed<Decoded> {
        let slot = from.look_up(&self.tables.attrs, index, "attribute")?;
        self.resolve(slot, &self.file.attrs[index as usize], Self::decode_attr)
    }

    #[inline]
    pub(super) fn type_at(&mut self, from: &Cursor<'_>, index: u64) -> Parsed<Type> {
        let slot = from.look_up(&self.tables.types, index, "type")?;
        self.resolve(slot, &self.file.types[index as usize], Self::decode_type)
    }

    #[inline]
    fn resolve<T: Copy>(&mut self, slot: &OnceLock<(T, Extent)>, place: &Place, decode: Decode<'a, T>) -> Parsed<T> {
        let &(value, extent) = match slot.get() {
            Some(known) => known,
            // If two threads decode an entry at once, both take the first one's.
            None => self.measured(self.file.entry(*place), decode).map(|new| slot.get_or_init(|| new))?,
        };
        self.extent.depth = self.extent.depth.max(extent.depth + 1);
        self.extent.bytes = self.extent.bytes.saturating_add(extent.bytes);
        Ok(value)
    }

    fn measured<T>(&mut self, entry: Entry<'a>, decode: Decode<'a, T>) -> Parsed<(T, Extent)> {
        if !self.open.insert(entry.data.offset()) {
            return entry.data.fail("a type or an attribute contains itself");
        }
        let outer = std::mem::replace(&mut self.extent, Extent { depth: 0, bytes: entry.data.rest().len() as u32 });
        let decoded = with_stack(|| decode(self, entry));
        let extent = std::mem::replace(&mut self.extent, outer);
        self.open.remove(&entry.data.offset());
        let (value, is_shared) = decoded?;
        // Text does not count the leaves, which here are entries too.
        const LEAVES: usize = 3;
        let limit = expansion_limit(self.file);
        match extent {
            Extent { depth, .. } if depth as usize > limits::NESTING + LEAVES => Err(too_deep(&entry.data)),
            Extent { bytes, .. } if bytes > limit => {
                entry.data.fail(format!("this expands past the limit of {limit} bytes"))
            }
            _ => Ok((value, if is_shared { Extent::default() } else { extent })),
        }
    }

    fn decode_attr(&mut self, Entry { dialect, is_text, mut data }: Entry<'a>) -> Parsed<(Decoded, bool)> {
        let cx = self.cx;
        let decoded = match dialect {
            _ if is_text => {
                self.text(&mut data, |pieces, text| pieces.attr(text)).map(|attr| match *cx.attr_data(attr) {
                    AttrData::Loc(loc) => Decoded::Loc(loc),
                    _ => Decoded::Attr(attr),
                })?
            }
            b"builtin" => self.builtin_attr(&mut data)?,
            _ => Decoded::Attr(self.dialect_attr(dialect, &mut data)?),
        };
        data.finish("an attribute")?;
        Ok((decoded, matches!(decoded, Decoded::Attr(attr) if self.shape_of(attr).is_some_and(|it| it.style.aliased))))
    }

    fn decode_type(&mut self, Entry { dialect, is_text, mut data }: Entry<'a>) -> Parsed<(Type, bool)> {
        let ty = match dialect {
            _ if is_text => self.text(&mut data, |pieces, text| pieces.ty(text))?,
            b"builtin" => self.builtin_type(&mut data)?,
            _ => return Err(unknown_encoding(&data, dialect)),
        };
        data.finish("a type")?;
        Ok((ty, matches!(self.cx.type_data(ty), TypeData::Struct { name: Some(_), .. })))
    }

    /// An entry that is text. MLIR numbers the `distinct` attributes of each one afresh, so they get new numbers here.
    pub(super) fn text<T>(
        &mut self,
        input: &mut Cursor<'a>,
        read: fn(&mut Pieces<'a>, &[u8]) -> Parsed<T>,
    ) -> Parsed<T> {
        let start = input.offset();
        let [text @ .., 0] = input.bytes(input.rest().len() as u64)? else {
            return input.fail("the text of a type or an attribute does not end in a zero");
        };
        let renumbered =
            (!self.file.is_ours && memchr::memmem::find(text, DISTINCT).is_some()).then(|| self.renumber(text));
        self.has_split_identities |= renumbered.is_some();
        read(&mut self.pieces, renumbered.as_deref().unwrap_or(text)).map_err(|found| error(start, found.message))
    }

    fn renumber(&mut self, mut text: &[u8]) -> Vec<u8> {
        let (mut result, mut numbers, mut is_in_string) = (Vec::new(), FxHashMap::default(), false);
        while let Some(&first) = text.first() {
            if let Some(rest) = text.strip_prefix(DISTINCT).filter(|_| !is_in_string) {
                let digits;
                (digits, text) = rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
                let number = *numbers.entry(digits).or_insert_with(|| self.new_identity());
                result.extend(DISTINCT.iter().chain(itoa::Buffer::new().format(number).as_bytes()));
                continue;
            }
            is_in_string ^= first == b'"';
            let len = if first == b'\\' { text.len().min(2) } else { 1 };
            result.extend_from_slice(&text[..len]);
            text = &text[len..];
        }
        result
    }

    pub(super) fn new_identity(&mut self) -> u64 {
        self.identities += 1;
        self.identities - 1
    }

    /// Spells an attribute and reads it again, which holds it to the rules of the text.
    pub(super) fn respell<T>(
        &mut self,
        at: &Cursor<'_>,
        attr: Attr,
        read: fn(&mut Pieces<'a>, &[u8]) -> Parsed<T>,
    ) -> Parsed<T> {
        let text = self.spell(at, attr)?;
        read(&mut self.pieces, &text).map_err(|found| error(at.offset(), found.message))
    }

    pub(super) fn spell(&mut self, at: &Cursor<'_>, attr: Attr) -> Parsed<Vec<u8>> {
        let text = generic_form::spelt_out(self.cx, attr, self.tables.room.load(Ordering::Relaxed));
        let text = text.ok_or_else(|| self.too_large(at))?;
        self.spend(at, text.len())?;
        Ok(text)
    }

    pub(super) fn spend(&mut self, at: &Cursor<'_>, bytes: usize) -> Parsed<()> {
        if bytes == 0 {
            return Ok(());
        }
        let left = self.tables.room.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |room| room.checked_sub(bytes));
        left.map(drop).map_err(|_| self.too_large(at))
    }

    fn too_large(&self, at: &Cursor<'_>) -> Box<crate::Diagnostic> {
        error(at.offset(), format!("the file expands past the limit of {} bytes", expansion_limit(self.file)))
    }

    pub(super) fn ty(&mut self, input: &mut Cursor<'a>) -> Parsed<Type> {
        let index = input.number()?;
        self.type_at(input, index)
    }

    pub(super) fn attr(&mut self, input: &mut Cursor<'a>) -> Parsed<Attr> {
        let index = input.number()?;
        Ok(self.decoded_at(input, index)?.attr(self.cx))
    }

    pub(super) fn optional_attr(&mut self, input: &mut Cursor<'a>) -> Parsed<Option<Attr>> {
        let (index, is_present) = input.flagged()?;
        is_present.then(|| Ok(self.decoded_at(input, index)?.attr(self.cx))).transpose()
    }

    pub(super) fn loc(&mut self, input: &mut Cursor<'a>) -> Parsed<Loc> {
        let index = input.number()?;
        self.decoded_at(input, index)?.loc(input)
    }

    pub(super) fn string_attr(&mut self, input: &mut Cursor<'a>) -> Parsed<Str> {
        let attr = self.attr(input)?;
        self.cx.as_str(attr).map_or_else(|| input.fail("expected a string attribute"), Ok)
    }

    /// The attribute at an index, if it is a string. No other kind is looked into, since a failure would be paid for
    /// twice.
    #[inline]
    pub(super) fn plain_string_at(&mut self, index: u64) -> Option<Str> {
        let mut input = self.file.builtin(index, attr::STRING)?;
        self.string(&mut input).ok().filter(|_| input.is_empty())
    }

    /// The same for an `i64`.
    #[inline]
    pub(super) fn plain_number(&mut self, index: u64) -> Option<i64> {
        let mut input = self.file.builtin(index, attr::INT)?;
        self.ty(&mut input).ok().filter(|&ty| ty == Type::I64)?;
        input.signed().ok().filter(|_| input.is_empty())
    }

    pub(super) fn string(&mut self, input: &mut Cursor<'a>) -> Parsed<Str> {
        let index = input.number()?;
        let bytes = *input.look_up(&self.file.strings, index, "string")?;
        self.extent.bytes = self.extent.bytes.saturating_add(bytes.len() as u32);
        Ok(*self.tables.strings[index as usize].get_or_init(|| self.cx.str(bytes)))
    }
}

const DISTINCT: &[u8] = b"distinct[";

pub(super) fn too_deep(at: &Cursor<'_>) -> Box<crate::Diagnostic> {
    error(at.offset(), format!("nesting is deeper than the limit of {} levels", limits::NESTING))
}

pub(super) fn unknown_encoding(at: &Cursor<'_>, dialect: &[u8]) -> Box<crate::Diagnostic> {
    let dialect = shown(dialect);
    error(at.offset(), format!("this encoding of dialect '{dialect}' is unknown; `mlir-opt` turns the file into text"))
}
