//! Source locations.

use smallvec::SmallVec;

use super::aliases::{Aliases, Meaning};
use super::{Parsed, Parser, error, fail, shown};
use crate::ir::metadata::Node;
use crate::ir::{Attr, AttrData, Body, DebugLoc, Entries, FilePosition, Loc, LocData, Op, Opcode, Str, Value};
use crate::text::syntax::NAME_FIELD;

/// The `loc(…)` after an op or an argument.
#[derive(Clone, Copy)]
pub(super) enum Trailing<'a> {
    Known(Loc),
    /// An alias that is defined further down, as MLIR writes them.
    Later(&'a [u8]),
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
            Self::Op(op) => body.op(op).result().filter(|_| body.op(op).opcode() == Opcode::LandingPad),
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

    /// A string that is most often the same as the last one.
    fn file_name(&mut self) -> Parsed<Str> {
        let (start, (text, name)) = (self.at, self.last_file);
        if !text.is_empty() && self.rest().starts_with(text) {
            self.seek(start + text.len());
            return Ok(name);
        }
        let name = self.interned_string()?;
        self.last_file = (&self.text[start..self.end], name);
        Ok(name)
    }

    fn file_or_name(&mut self) -> Parsed<LocData> {
        let file = self.file_name()?;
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
        let start = self.at;
        if let Some(debug) = self.debug_loc() {
            return Ok(self.cx.loc(LocData::Debug(debug)));
        }
        self.seek(start);
        let metadata = (self.peek() == b'<').then(|| self.within(b"<>", Self::attr)).transpose()?;
        let parts: SmallVec<[Loc; 2]> = self.list(b"[]", Self::location)?;
        Ok(match (metadata, &parts[..]) {
            (None, []) => Loc::UNKNOWN,
            (None, &[only]) => only,
            (_, []) => self.cx.fused_loc(metadata, &[Loc::UNKNOWN]),
            _ => self.cx.fused_loc(metadata, &parts),
        })
    }

    /// `<{scope = 2, at = 7}>["a.c":4:10]`, with no attribute made for its parts. For anything else it gives up before
    /// it reads something nested, so that reading again costs little.
    fn debug_loc(&mut self) -> Option<DebugLoc> {
        let (mut scope, mut inlined_at, mut extra) = (None, None, Entries::new());
        self.eat_text("<{").then_some(())?;
        loop {
            let key = Some(self.peek_word()).filter(|key| !key.is_empty())?;
            self.take(key.len());
            match key {
                b"scope" if scope.is_none() => scope = Some(self.node_field()?),
                b"at" if inlined_at.is_none() => inlined_at = Some(self.node_field()?),
                b"scope" | b"at" => return None,
                _ => extra.push((self.cx.str(key), self.simple_field()?)),
            }
            if !self.eat(b',') {
                break;
            }
        }
        self.eat_text("}>[").then_some(())?;
        let place = match self.peek() {
            b'#' => self.location().map(|loc| self.cx.loc_data(loc).clone()),
            b'"' if self.at_file_position() => self.file_or_name(),
            _ => return None,
        };
        let (Ok(LocData::File(position)), true) = (place, self.eat(b']')) else { return None };
        let extra = Some(self.cx.dict(extra)).filter(|&extra| self.repeated_key(extra).is_none())?;
        Some(DebugLoc { position, scope: scope?, inlined_at, extra })
    }

    fn at_file_position(&self) -> bool {
        self.closing_quote(self.at).is_some_and(|quote| self.byte(quote + 1) == b':')
    }

    fn node_field(&mut self) -> Option<Node> {
        self.eat(b'=').then_some(())?;
        self.node_number().ok()
    }

    /// `7`, or `7 : i64` as MLIR rewrites it.
    #[inline]
    pub(super) fn node_number(&mut self) -> Parsed<Node> {
        let start = self.at;
        let number = self.eat_decimal().filter(|&number| number < u32::MAX.into());
        let number = number.filter(|_| !self.eat(b':') || self.eat_word("i64"));
        number.map(|number| Node(number as u32)).ok_or_else(|| error(start, "expected the number of a metadata node"))
    }

    fn simple_field(&mut self) -> Option<Attr> {
        match self.eat(b'=') {
            false => Some(Attr::UNIT),
            true if self.peek() == b'"' => Some(self.cx.attr(AttrData::String(self.interned_string().ok()?))),
            true => Some(self.cx.node_attr(self.node_number().ok()?)),
        }
    }
}
