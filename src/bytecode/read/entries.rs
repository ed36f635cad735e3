//! Decodes the tables of types and attributes, each entry after those that it refers to.

use rustc_hash::FxHashMap;

use super::cursor::{Cursor, error};
use super::sections::{Entry, File};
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
    bytes: u64,
}

#[derive(Clone, Copy)]
enum State<T> {
    Encoded,
    Open,
    Done(T, Extent),
}

pub(super) struct Entries<'a> {
    pub cx: &'a Context,
    pub file: &'a File<'a>,
    pub pieces: Pieces<'a>,
    attrs: Vec<State<Decoded>>,
    types: Vec<State<Type>>,
    strings: Vec<Option<Str>>,
    /// That of the parts of the open entry so far.
    extent: Extent,
    /// How many `distinct` attributes have been given a number.
    identities: u64,
    /// How many more bytes of text may be written to be read again.
    room: usize,
}

impl<'a> Entries<'a> {
    pub(super) fn new(cx: &'a Context, options: &'a ParseOptions, file: &'a File<'a>) -> Self {
        Self {
            cx,
            file,
            pieces: Pieces::new(cx, options),
            attrs: vec![State::Encoded; file.attrs.len()],
            types: vec![State::Encoded; file.types.len()],
            strings: vec![None; file.strings.len()],
            extent: Extent::default(),
            identities: 0,
            room: Self::expansion_limit(file) as usize,
        }
    }

    fn expansion_limit(file: &File<'_>) -> u64 {
        limits::ALIAS_TEXT.max(file.len as u64 * 64)
    }

    pub(super) fn all(&mut self) -> Parsed<(Vec<Decoded>, Vec<Type>)> {
        let (file, start) = (self.file, Cursor::default());
        let types = (0..file.types.len()).map(|index| self.type_at(&start, index as u64)).collect::<Parsed<_>>()?;
        let attrs = (0..file.attrs.len()).map(|index| self.decoded_at(&start, index as u64)).collect::<Parsed<_>>()?;
        Ok((attrs, types))
    }

    /// Leaves out an attribute that is read in another way.
    pub(super) fn skip(&mut self, index: usize) {
        self.attrs[index] = State::Done(Decoded::Attr(Attr::UNIT), Extent::default());
    }

    pub(super) fn decoded_at(&mut self, from: &Cursor<'_>, index: u64) -> Parsed<Decoded> {
        let entry = *from.look_up(&self.file.attrs, index, "attribute")?;
        self.resolve(entry, |it| &mut it.attrs[index as usize], Self::decode_attr)
    }

    fn type_at(&mut self, from: &Cursor<'_>, index: u64) -> Parsed<Type> {
        let entry = *from.look_up(&self.file.types, index, "type")?;
        self.resolve(entry, |it| &mut it.types[index as usize], Self::decode_type)
    }

    /// `decode` also says whether LLVM too refers to the entry by name or number, so that nothing spells it out twice.
    fn resolve<T: Copy>(
        &mut self,
        entry: Entry<'a>,
        state: impl Fn(&mut Self) -> &mut State<T>,
        decode: fn(&mut Self, Entry<'a>) -> Parsed<(T, bool)>,
    ) -> Parsed<T> {
        let (value, extent) = match *state(self) {
            State::Done(value, extent) => (value, extent),
            State::Open => return entry.data.fail("a type or an attribute contains itself"),
            State::Encoded => {
                *state(self) = State::Open;
                let own = Extent { depth: 0, bytes: entry.data.rest().len() as u64 };
                let outer = std::mem::replace(&mut self.extent, own);
                let (value, is_shared) = with_stack(|| decode(self, entry))?;
                self.check_extent(&entry.data)?;
                let extent = std::mem::replace(&mut self.extent, outer);
                let extent = if is_shared { Extent::default() } else { extent };
                *state(self) = State::Done(value, extent);
                (value, extent)
            }
        };
        self.extent.depth = self.extent.depth.max(extent.depth + 1);
        self.extent.bytes = self.extent.bytes.saturating_add(extent.bytes);
        Ok(value)
    }

    fn check_extent(&self, at: &Cursor<'_>) -> Parsed<()> {
        // Text does not count the leaves, which here are entries too.
        const LEAVES: usize = 3;
        let limit = Self::expansion_limit(self.file);
        match self.extent {
            Extent { depth, .. } if depth as usize > limits::NESTING + LEAVES => Err(too_deep(at)),
            Extent { bytes, .. } if bytes > limit => at.fail(format!("this expands past the limit of {limit} bytes")),
            _ => Ok(()),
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
        let text = generic_form::spelt_out(self.cx, attr, self.room);
        let text = text.ok_or_else(|| self.too_large(at))?;
        self.room -= text.len();
        Ok(text)
    }

    pub(super) fn spend(&mut self, at: &Cursor<'_>, bytes: usize) -> Parsed<()> {
        self.room = self.room.checked_sub(bytes).ok_or_else(|| self.too_large(at))?;
        Ok(())
    }

    fn too_large(&self, at: &Cursor<'_>) -> Box<crate::Diagnostic> {
        error(at.offset(), format!("the file expands past the limit of {} bytes", Self::expansion_limit(self.file)))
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

    pub(super) fn string(&mut self, input: &mut Cursor<'a>) -> Parsed<Str> {
        let index = input.number()?;
        let bytes = *input.look_up(&self.file.strings, index, "string")?;
        self.extent.bytes = self.extent.bytes.saturating_add(bytes.len() as u64);
        Ok(*self.strings[index as usize].get_or_insert_with(|| self.cx.str(bytes)))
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
