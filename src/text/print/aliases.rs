//! Which types, attributes and locations are written once, and under which names.
//!
//! Named structs and the attributes that stand for metadata nodes always are. So is a long type, and an attribute or a
//! location whose repeats would add up, which keeps the text linear in the size of the module.

use rustc_hash::FxHashMap;

use super::Printer;
use super::survey::{Item, ItemMap, Survey};
use super::texts::{Span, Texts};
use super::tokens::append_number;
use crate::ir::{AttrData, Context, LocData, Module, Str, Type, TypeData};
use crate::text::PrintOptions;

/// A type of more bytes than this gets an alias.
const LONG_TYPE: usize = 100;
/// The same for a function type, which is seldom written as such.
const LONG_FUNCTION_TYPE: usize = 1000;
/// An attribute or a location gets an alias if it has at least this many bytes, and its repeats have [`SAVING`].
const LONG: u64 = 40;
const SAVING: u64 = 600;
const LONG_STRING: usize = 1000;
/// How many bytes of a struct's name or an attribute's key make up the name of its alias.
const STEM: usize = 40;

#[derive(Default)]
pub(super) struct Aliases {
    pub texts: Texts,
    /// The alias of each item that has one, and the text of every other type that the module uses.
    pub spans: ItemMap<Span>,
    /// What has an alias, each after its parts.
    pub defined: Vec<Item>,
    /// The names in use, each with the last number that was appended to it.
    taken: FxHashMap<Vec<u8>, u64>,
}

impl Aliases {
    pub(super) fn of(module: &Module, options: &PrintOptions) -> Self {
        let (cx, survey) = (module.context(), Survey::of(module, options));
        let (mut aliases, mut sizes, mut buffer) = (Self::default(), ItemMap::<u32>::default(), Vec::new());
        for &(item, key) in &survey.items {
            if let Item::Type(ty) = item {
                let mut printer = Printer { out: buffer, ..Printer::new(cx, options, &aliases) };
                printer.ty(ty);
                buffer = printer.out;
                aliases.add_type(cx, ty, &buffer);
                buffer.clear();
                continue;
            }
            let mut size = own_size(cx, item) as u64;
            item.parts(cx, |part| size += 2 + u64::from(sizes.get(part)) + aliases.spans.get(part).len() as u64);
            let is_worth_it = size >= LONG && size.saturating_mul(u64::from(survey.uses.get(item) - 1)) >= SAVING;
            match stem(cx, item, key) {
                Stem::Always(stem) => aliases.define(item, b'#', stem),
                Stem::IfRepeated(stem) if is_worth_it => aliases.define(item, b'#', stem),
                _ => *sizes.slot(item) = size.try_into().unwrap_or(u32::MAX),
            }
        }
        aliases.texts.pad();
        aliases
    }

    fn add_type(&mut self, cx: &Context, ty: Type, text: &[u8]) {
        let stem = match cx.type_data(ty) {
            TypeData::Struct { name: Some(name), .. } => {
                let name = cx.bytes(*name);
                let prefixes = [&b"struct."[..], b"class.", b"union."];
                Some(prefixes.iter().find_map(|prefix| name.strip_prefix(*prefix)).unwrap_or(name))
            }
            TypeData::Func { .. } | TypeData::Function { .. } => {
                (text.len() > LONG_FUNCTION_TYPE).then_some(&b"func"[..])
            }
            _ => (text.len() > LONG_TYPE).then_some(&b"type"[..]),
        };
        match stem {
            Some(stem) => self.define(Item::Type(ty), b'!', stem),
            None => self.spans.types[ty] = self.texts.add(text),
        }
    }

    fn define(&mut self, item: Item, sigil: u8, stem: &[u8]) {
        let mut name = vec![sigil];
        for word in stem[..stem.len().min(STEM)].split(|byte| !byte.is_ascii_alphanumeric()).filter(|it| !it.is_empty())
        {
            if name.len() > 1 || word[0].is_ascii_digit() {
                name.push(b'_');
            }
            name.extend_from_slice(word);
        }
        if name.len() == 1 {
            name.extend_from_slice(if sigil == b'!' { b"type" } else { b"attr" });
        }
        let stem_len = name.len();
        while self.taken.contains_key(&name) {
            name.truncate(stem_len);
            let number = self.taken.get_mut(&name).expect("the stem was taken first");
            *number += 1;
            if name[stem_len - 1].is_ascii_digit() {
                name.push(b'_');
            }
            append_number(&mut name, *number);
        }
        *self.spans.slot(item) = self.texts.add(&name);
        self.taken.insert(name, 0);
        self.defined.push(item);
    }
}

/// Whether an attribute or a location may have an alias, and what its name would be made from.
enum Stem<'a> {
    Always(&'a [u8]),
    IfRepeated(&'a [u8]),
    Never,
}

fn stem(cx: &Context, item: Item, key: Str) -> Stem<'_> {
    let last_part = |name| cx.bytes(name).rsplit(|&byte| byte == b'.').next().unwrap_or_default();
    let Item::Attr(attr) = item else { return Stem::IfRepeated(b"loc") };
    match *cx.attr_data(attr) {
        AttrData::Dialect(name, _) => match cx.registry().attribute(cx.bytes(name)) {
            Some(shape) if shape.style.aliased => Stem::Always(last_part(name)),
            Some(_) => Stem::IfRepeated(last_part(name)),
            None => Stem::Never,
        },
        // Ops write these in a short form, or their parts have the alias.
        AttrData::Type(_) | AttrData::Symbol(_) | AttrData::DenseArray(..) | AttrData::Keyword(_) => Stem::Never,
        AttrData::String(text) if cx.bytes(text).len() < LONG_STRING => Stem::Never,
        _ => Stem::IfRepeated(last_part(key)),
    }
}

/// About how many bytes an attribute or a location takes, apart from its parts.
fn own_size(cx: &Context, item: Item) -> usize {
    let len = |string| cx.bytes(string).len();
    let keys = |entries: &[(Str, _)]| entries.iter().map(|entry| len(entry.0) + 3).sum::<usize>();
    match item {
        Item::Type(_) => 0,
        Item::Attr(attr) => match cx.attr_data(attr) {
            AttrData::Int(bits, _) | AttrData::Float(bits, _) => 8 * bits.words().len(),
            AttrData::Node(_) => 8,
            AttrData::String(text) | AttrData::Keyword(text) | AttrData::Foreign(text) => len(*text),
            AttrData::Dict(entries) => keys(entries),
            AttrData::Dialect(name, entries) => len(*name) + keys(entries),
            AttrData::Symbol(path) => path.iter().map(|&name| len(name)).sum(),
            AttrData::DenseArray(_, numbers) => 10 + 3 * numbers.len(),
            AttrData::AffineMap(map) => 20 + 8 * (map.dimensions as usize + map.results.len()),
            AttrData::AffineSet(set) => 20 + 12 * (set.map.dimensions as usize + set.relations.len()),
            AttrData::Dense(_, bytes) => 10 + bytes.len(),
            AttrData::Sparse { indices, values, .. } => {
                own_size(cx, Item::Attr(*indices)) + own_size(cx, Item::Attr(*values))
            }
            _ => 4,
        },
        Item::Loc(loc) => match cx.loc_data(loc) {
            LocData::File(start) | LocData::Range { start, .. } => 10 + len(start.file),
            LocData::Debug(debug) => 30 + len(debug.position.file) + keys(cx.entries(debug.extra)),
            LocData::Name(name, _) => 4 + len(*name),
            _ => 10,
        },
    }
}

impl Printer<'_> {
    /// Writes what stands for an item, if anything does.
    #[inline]
    pub(super) fn use_alias(&mut self, item: Item) -> bool {
        let span = self.aliases.spans.get(item);
        if !span.is_empty() {
            self.aliases.texts.copy(span, &mut self.out);
        }
        !span.is_empty()
    }

    /// `#name = attribute`, on a line of its own.
    pub(super) fn alias_definition(&mut self, item: Item) {
        self.use_alias(item);
        self.text(" = ");
        match item {
            Item::Type(ty) => self.spell_type(ty, "!llvm."),
            Item::Attr(attr) => self.spell_attr(attr),
            Item::Loc(loc) => {
                self.text("loc(");
                self.spell_location(loc);
                self.text(")");
            }
        }
        self.text("\n");
    }
}
