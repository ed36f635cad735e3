//! Source locations.

use rustc_hash::FxHashMap;

use super::Printer;
use super::survey::Item;
use super::texts::{Span, Texts};
use super::tokens::append_string;
use crate::ir::{Attr, DebugLoc, FilePosition, Loc, LocData, Str};
use crate::text::with_stack;

/// Each file's name in quotes, and the colon after it.
#[derive(Default)]
pub(super) struct Files {
    texts: Texts,
    spans: FxHashMap<Str, Span>,
}

impl Printer<'_> {
    /// ` loc(…)`, after an op or an argument that has a location.
    #[inline]
    pub(super) fn trailing_loc(&mut self, loc: Loc) {
        if loc != Loc::NONE && self.options.locations {
            self.text(" loc(");
            self.location(loc);
            self.text(")");
        }
    }

    /// What is inside `loc(…)`.
    pub(super) fn location(&mut self, loc: Loc) {
        if !self.use_alias(Item::Loc(loc)) {
            self.spell_location(loc);
        }
    }

    /// The location itself and not its alias.
    pub(super) fn spell_location(&mut self, loc: Loc) {
        match self.cx.loc_data(loc) {
            LocData::Debug(debug) => self.debug_loc(debug),
            LocData::File(position) => self.file_position(position),
            _ if self.out.len() > self.limit => {}
            LocData::Implicit | LocData::Unknown => self.text("unknown"),
            &LocData::Range { start, end_line, end_column } => {
                self.file_position(&start);
                self.text(" to ");
                if end_line != start.line {
                    self.unsigned(end_line);
                }
                self.text(":");
                self.unsigned(end_column);
            }
            &LocData::Name(name, inner) => {
                self.string(name);
                if inner != Loc::UNKNOWN {
                    with_stack(|| self.enclosed(b"()", [inner], Self::location));
                }
            }
            &LocData::CallSite { callee, caller } => with_stack(|| {
                self.text("callsite(");
                self.location(callee);
                self.text(" at ");
                self.location(caller);
                self.text(")");
            }),
            LocData::Fused(metadata, parts) => with_stack(|| {
                self.text("fused");
                if metadata.is_some() {
                    self.enclosed(b"<>", *metadata, Self::attr);
                }
                self.enclosed(b"[]", parts.iter().copied(), Self::location);
            }),
        }
    }

    fn debug_loc(&mut self, debug: &DebugLoc) {
        self.text("fused<{scope = ");
        self.unsigned(debug.scope.0);
        if let Some(node) = debug.inlined_at {
            self.text(", at = ");
            self.unsigned(node.0);
        }
        if debug.extra != Attr::EMPTY_DICT {
            self.text(", ");
            self.separated(self.cx.entries(debug.extra).iter().copied(), Self::short_entry);
        }
        self.text("}>[");
        self.file_position(&debug.position);
        self.text("]");
    }

    #[inline]
    fn file_position(&mut self, position: &FilePosition) {
        let Files { texts, spans } = &mut self.files;
        let span = *spans.entry(position.file).or_insert_with(|| {
            let span = texts.add_with(|text| {
                append_string(text, self.cx.bytes(position.file));
                text.push(b':');
            });
            texts.pad();
            span
        });
        texts.copy(span, &mut self.out);
        self.unsigned(position.line);
        self.text(":");
        self.unsigned(position.column);
    }
}
