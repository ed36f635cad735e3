//! `!name = type` and `#name = attribute`, and the text of unknown dialects, which may use them.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Parsed, Parser, error, fail, shown};
use crate::ir::{Attr, AttrData, Loc, Str, Type, TypeData, limits};
use crate::text::print;
use crate::text::syntax::words;

/// What an alias stands for.
#[derive(Clone, Copy)]
pub(super) enum Meaning {
    /// A type and, for an old typed pointer, what it points to.
    Type(Type, Option<Type>),
    Attr(Attr),
    Loc(Loc),
}

/// How large something would be with its aliases spelt out.
#[derive(Clone, Copy, Default)]
pub(super) struct Extent {
    pub depth: usize,
    pub bytes: u64,
}

#[derive(Clone, Copy)]
struct Alias {
    meaning: Meaning,
    depth: u16,
    bytes: u32,
}

/// Each name includes its `!` or `#`.
#[derive(Clone, Default)]
pub(super) struct Aliases<'a> {
    named: FxHashMap<&'a [u8], Alias>,
    /// `#loc0`, `#loc1` and so on, of which MLIR writes one or two for every op.
    numbered: Vec<Option<Alias>>,
}

impl<'a> Aliases<'a> {
    fn number(name: &[u8]) -> Option<usize> {
        let digits =
            name.strip_prefix(b"#loc").filter(|digits| matches!(digits, [b'1'..=b'9', ..]) && digits.len() < 9)?;
        digits.iter().try_fold(0, |number, &digit| Some(number * 10 + (digit as char).to_digit(10)? as usize))
    }

    fn get(&self, name: &[u8]) -> Option<&Alias> {
        Self::number(name).and_then(|number| self.numbered.get(number)?.as_ref()).or_else(|| self.named.get(name))
    }

    pub(super) fn meaning(&self, name: &[u8]) -> Option<Meaning> {
        self.get(name).map(|alias| alias.meaning)
    }

    /// Numbers from `bound` on are too sparse for a table.
    fn insert(&mut self, name: &'a [u8], alias: Alias, bound: usize) {
        match Self::number(name).filter(|&number| number < bound) {
            Some(number) => {
                self.numbered.resize(self.numbered.len().max(number + 1), None);
                self.numbered[number] = Some(alias);
            }
            None => _ = self.named.insert(name, alias),
        }
    }
}

impl<'a> Parser<'a> {
    pub(super) fn alias_definition(&mut self) -> Parsed<()> {
        let (start, sigil) = (self.at, self.peek());
        let what = if sigil == b'!' { "type" } else { "attribute" };
        let name = self.name(sigil, "alias")?;
        if name.contains(&b'.') {
            return fail(start, format!("{what} names with a '.' are reserved for dialect-defined names"));
        }
        if self.aliases.get(name).is_some() {
            return fail(start, format!("redefinition of {what} alias id '{}'", shown(&name[1..])));
        }
        self.expect(b'=')?;
        self.extent = Extent::default();
        // One level down nothing is found by its text, which would leave its extent uncounted.
        let meaning = self.nested(|parser| match sigil {
            b'!' => parser.type_and_pointee().map(|(ty, pointee)| Meaning::Type(ty, pointee)),
            _ if parser.eat_word("loc") => parser.within(b"()", Self::location).map(Meaning::Loc),
            _ => parser.attr().map(Meaning::Attr),
        })?;
        let bytes = if self.is_shared(meaning) { 0 } else { self.extent.bytes + (self.end - start) as u64 };
        if bytes > limits::ALIAS_TEXT.max(self.text.len() as u64) {
            let limit = limits::ALIAS_TEXT;
            return fail(start, format!("alias '{}' expands past the limit of {limit} bytes", shown(name)));
        }
        // Chains of debug-info nodes are as long as the program makes them, so they do not count as nesting.
        let is_node = matches!(meaning, Meaning::Attr(_)) && bytes == 0;
        let alias =
            Alias { meaning, depth: if is_node { 0 } else { self.extent.depth as u16 - 1 }, bytes: bytes as u32 };
        Arc::make_mut(&mut self.aliases).insert(name, alias, self.text.len() / 16);
        Ok(())
    }

    /// Whether LLVM too refers to this by name or number, so that nothing ever spells it out twice.
    fn is_shared(&self, meaning: Meaning) -> bool {
        match meaning {
            Meaning::Type(ty, _) => matches!(self.cx.type_data(ty), TypeData::Struct { name: Some(_), .. }),
            Meaning::Attr(attr) => self.shape_of(attr).is_some_and(|shape| shape.style.aliased),
            Meaning::Loc(_) => false,
        }
    }

    /// Whether the name that was just read is an alias, and not the start of a dialect's type or attribute.
    #[inline]
    pub(super) fn is_alias(&self, name: &[u8]) -> bool {
        self.byte(self.end) != b'<' && !name.contains(&b'.')
    }

    pub(super) fn use_alias(&mut self, name: &'a [u8]) -> Parsed<Meaning> {
        let offset = self.offset_of(name);
        let undefined = || error(offset, format!("undefined symbol alias id '{}'", shown(&name[1..])));
        let alias = *self.aliases.get(name).ok_or_else(undefined)?;
        self.reach(alias.depth.into(), offset)?;
        self.extent.bytes += u64::from(alias.bytes);
        Ok(alias.meaning)
    }

    pub(super) fn attr_alias(&mut self, name: &'a [u8]) -> Parsed<Attr> {
        Ok(match self.use_alias(name)? {
            Meaning::Attr(attr) => attr,
            Meaning::Loc(loc) => self.cx.attr(AttrData::Loc(loc)),
            Meaning::Type(ty, _) => self.cx.type_attr(ty),
        })
    }

    /// The text from `start` to the last token, with its aliases spelt out, since they are not kept.
    pub(super) fn foreign_text(&mut self, start: usize) -> Parsed<Str> {
        let (mut text, mut copied, mut at) = (Vec::new(), start, start + 1);
        while let Some(skipped) = memchr::memchr3(b'"', b'#', b'!', &self.text[at.min(self.end)..self.end]) {
            at += skipped;
            if self.text[at] == b'"' {
                at = self.closing_quote(at).map_or(self.end, |quote| quote + 1);
                continue;
            }
            let name = &self.text[at..at + 1 + words::name_len(&self.text[at + 1..])];
            if self.aliases.get(name).is_some() {
                let attr = self.attr_alias(name)?;
                let too_long = || {
                    let limit = limits::ALIAS_TEXT;
                    error(at, format!("the aliases in unknown dialects expand past the limit of {limit} bytes"))
                };
                text.extend_from_slice(&self.text[copied..at]);
                let room = (limits::ALIAS_TEXT as usize).saturating_sub(self.spelt_out);
                let spelling = print::spelt_out(self.cx, attr, room).ok_or_else(too_long)?;
                self.spelt_out += spelling.len();
                text.extend(spelling);
                copied = at + name.len();
            }
            at += name.len();
        }
        text.extend_from_slice(&self.text[copied..self.end]);
        Ok(self.cx.str(text))
    }
}
