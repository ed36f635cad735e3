//! Source locations.

use smallvec::SmallVec;

use super::aliases::{Aliases, Meaning};
use super::seen::Seen;
use super::tokens::{skip, take_number};
use super::{Parsed, Parser, error, fail, shown};
use crate::ir::def::Traits;
use crate::ir::metadata::Node;
use crate::ir::{Attr, Body, DebugLoc, Entries, FilePosition, Loc, LocData, Op, OpRef, Str, Type, Value};
use crate::text::syntax::{NAME_FIELD, words};

/// The `loc(…)` after an op or an argument.
#[derive(Clone, Copy)]
pub(crate) enum Trailing<'a> {
    Known(Loc),
    /// An alias that is defined further down, as MLIR writes them.
    Later(&'a [u8]),
}

/// The parts of earlier locations, by their text.
#[derive(Default)]
pub(super) struct Recent<'a> {
    loc: Option<(&'a [u8], Loc)>,
    file: Option<(&'a [u8], Str)>,
    extras: Seen<Attr>,
}

impl Recent<'_> {
    /// Which ops share a location must not depend on what a thread has read before.
    pub(super) fn forget_loc(&mut self) {
        self.loc = None;
    }
}

/// What has a location.
#[derive(Clone, Copy)]
pub(super) enum Located {
    Op(Op),
    Argument(Value),
}

impl Located {
    /// Sets the location, and takes from it the name of what has no attribute for one.
    pub(super) fn set(self, body: &mut Body, mut loc: Loc) {
        let named = match self {
            Self::Argument(value) => Some(value),
            Self::Op(op) => Some(body.op(op)).filter(|op| op.is(Traits::NAME_IN_LOCATION)).and_then(OpRef::result),
        };
        if let Some(value) = named {
            let (cx, fields) = (body.context(), body.context().loc_fields(loc));
            if let Some(name) = cx.entry(fields, NAME_FIELD).and_then(|name| cx.as_str(name)) {
                loc = cx.with_loc_fields(loc, cx.with_entry(fields, NAME_FIELD, None));
                body.set_value_name(value, name);
            }
        }
        match self {
            Self::Op(op) => body.set_loc(op, loc),
            Self::Argument(value) => body.set_arg_loc(value, loc),
        }
    }
}

/// The location that a [`Trailing::Later`] at `offset` names, once the whole file is read.
pub(super) fn resolve(aliases: &Aliases<'_>, name: &[u8], offset: usize) -> Parsed<Loc> {
    match aliases.meaning(name) {
        Some(Meaning::Loc(loc)) => Ok(loc),
        Some(_) => fail(offset, format!("expected location, but '{}' is another attribute", shown(name))),
        None => fail(offset, "operation location alias was never defined"),
    }
}

impl<'a> Parser<'a> {
    #[inline]
    pub(super) fn trailing_loc(&mut self) -> Parsed<Trailing<'a>> {
        if !self.rest().starts_with(b"loc") {
            return Ok(Trailing::Known(Loc::NONE));
        }
        self.debug_loc().map_or_else(|| self.any_trailing_loc(), |loc| Ok(Trailing::Known(loc)))
    }

    fn any_trailing_loc(&mut self) -> Parsed<Trailing<'a>> {
        if !self.eat_word("loc") {
            return Ok(Trailing::Known(Loc::NONE));
        }
        self.within(b"()", |parser| {
            if parser.peek() != b'#' {
                return parser.location().map(Trailing::Known);
            }
            parser.name(b'#', "location").map(Trailing::Later)
        })
    }

    #[inline]
    pub(super) fn place(&mut self, located: Located, loc: Trailing<'a>) {
        match loc {
            Trailing::Known(Loc::NONE) => {}
            Trailing::Known(loc) => located.set(&mut self.body, loc),
            Trailing::Later(name) => self.scope.later_locs.push((located, name)),
        }
    }

    /// What is inside `loc(…)`.
    pub(super) fn location(&mut self) -> Parsed<Loc> {
        let (cx, start) = (self.cx, self.at);
        let data = match self.peek() {
            b'"' => self.file_or_name()?,
            b'#' => {
                let name = self.name(b'#', "location")?;
                self.use_alias(name)?;
                return resolve(&self.aliases, name, start);
            }
            _ if self.eat_word("fused") => return self.nested(Self::fused),
            _ if self.eat_word("unknown") => return Ok(Loc::UNKNOWN),
            _ if self.eat_word("callsite") => self.nested(|parser| {
                parser.within(b"()", |parser| {
                    let callee = parser.location()?;
                    parser.expect_word("at")?;
                    Ok(LocData::CallSite { callee, caller: parser.location()? })
                })
            })?,
            _ => return Err(self.expected("location instance")),
        };
        Ok(cx.loc(data))
    }

    fn file_or_name(&mut self) -> Parsed<LocData> {
        let mut rest = self.rest();
        let file = match self.plain_file_name(&mut rest) {
            Some(file) => {
                self.seek(self.offset_of(rest));
                file
            }
            None => self.interned_string()?,
        };
        if !self.eat(b':') {
            let child = (self.peek() == b'(').then(|| self.nested(|parser| parser.within(b"()", Self::location)));
            return Ok(LocData::Name(file, child.transpose()?.unwrap_or(Loc::UNKNOWN)));
        }
        let line = self.unsigned32()?;
        let start = FilePosition { file, line, column: if self.eat(b':') { self.unsigned32()? } else { 0 } };
        if !self.eat_word("to") {
            return Ok(LocData::File(start));
        }
        let end_line = if self.peek() == b':' { line } else { self.unsigned32()? };
        self.expect(b':')?;
        Ok(LocData::Range { start, end_line, end_column: self.unsigned32()? })
    }

    /// `<metadata>[parts]`, after `fused`.
    fn fused(&mut self) -> Parsed<Loc> {
        let metadata = (self.peek() == b'<').then(|| self.within(b"<>", Self::attr)).transpose()?;
        let parts: SmallVec<[Loc; 2]> = self.list(b"[]", Self::location)?;
        Ok(match (metadata, &parts[..]) {
            (None, []) => Loc::UNKNOWN,
            (None, &[only]) => only,
            (_, []) => self.cx.fused_loc(metadata, &[Loc::UNKNOWN]),
            _ => self.cx.fused_loc(metadata, &parts),
        })
    }

    /// `loc(fused<{scope = 2, at = 7}>["a.c":4:10])`, spaced as it prints, with no attribute made for its parts.
    #[inline]
    fn debug_loc(&mut self) -> Option<Loc> {
        let text = self.rest();
        let mut rest = text.strip_prefix(b"loc(fused<{scope = ")?;
        if let Some((last, loc)) = self.recent.loc.filter(|last| text.starts_with(last.0)) {
            self.take(last.len());
            return Some(loc);
        }
        let scope = Node::numbered(take_number(&mut rest)?)?;
        let inlined_at =
            if skip(&mut rest, b", at = ") { Some(Node::numbered(take_number(&mut rest)?)?) } else { None };
        let extra = if skip(&mut rest, b", ") { self.extra_fields(&mut rest)? } else { Attr::EMPTY_DICT };
        skip(&mut rest, b"}>[").then_some(())?;
        let file = self.plain_file_name(&mut rest)?;
        let mut coordinate = || skip(&mut rest, b":").then(|| take_number(&mut rest))?;
        let position = FilePosition { file, line: coordinate()?, column: coordinate()? };
        skip(&mut rest, b"])").then_some(())?;
        let loc = self.cx.loc(LocData::Debug(DebugLoc { position, scope, inlined_at, extra }));
        self.recent.loc = Some((self.take(text.len() - rest.len()), loc));
        Some(loc)
    }

    /// A string with no escapes, which is most often the same as the last one.
    #[inline]
    fn plain_file_name(&mut self, rest: &mut &'a [u8]) -> Option<Str> {
        if self.recent.file.is_none_or(|last| !rest.starts_with(last.0)) {
            let inside = rest.strip_prefix(b"\"")?;
            let len = memchr::memchr3(b'"', b'\\', b'\n', inside).filter(|&len| inside[len] == b'"')?;
            self.recent.file = Some((&rest[..len + 2], self.cx.str(&inside[..len])));
        }
        let (text, name) = self.recent.file?;
        *rest = &rest[text.len()..];
        Some(name)
    }

    /// `expr = 4, implicit`, up to the closing brace, if those are words and numbers.
    fn extra_fields(&mut self, rest: &mut &'a [u8]) -> Option<Attr> {
        let (cx, mut fields) = (self.cx, rest.split_off(..memchr::memchr(b'}', rest)?)?);
        let text = fields;
        if let Some(dict) = self.recent.extras.get(text) {
            return Some(dict);
        }
        let mut entries = Entries::new();
        while entries.is_empty() || skip(&mut fields, b", ") {
            let key =
                fields.split_off(..words::word_len(fields)).filter(|&key| !matches!(key, b"" | b"scope" | b"at"))?;
            let value = if skip(&mut fields, b" = ") {
                cx.int_attr(Type::I64, take_number(&mut fields)?.into())
            } else {
                Attr::UNIT
            };
            entries.push((cx.str(key), value));
        }
        let dict =
            Some(cx.debug_extra(entries)).filter(|&dict| fields.is_empty() && self.repeated_key(dict).is_none())?;
        Some(self.recent.extras.insert(text, dict))
    }

    /// `7`, or `7 : i64` as MLIR rewrites it.
    #[inline]
    pub(super) fn node_number(&mut self) -> Parsed<Node> {
        let start = self.at;
        let number = self.eat_decimal().and_then(Node::numbered);
        let number = number.filter(|_| !self.eat(b':') || self.eat_word("i64"));
        number.ok_or_else(|| error(start, "expected the number of a metadata node"))
    }
}
