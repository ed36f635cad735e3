//! Source locations.

use rustc_hash::FxHashMap;

use super::metadata::Node;
use super::{Attr, AttrData, Context, Entries, Loc, Str, Type, key};
use crate::threads::with_stack;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct FilePosition {
    pub file: Str,
    pub line: u32,
    pub column: u32,
}

/// `fused<{scope = 2, at = 7, …}>["a.c":4:10]`: an LLVM debug location. Nearly every op of a debug build has one, so
/// it is kept apart from other fused locations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct DebugLoc {
    pub position: FilePosition,
    pub scope: Node,
    pub inlined_at: Option<Node>,
    /// The rest of the `DILocation`. In a packed module, also whatever else the location carries.
    pub extra: Attr,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum LocData {
    /// No `loc(…)` was written. Where a location is needed, the op's place in the text serves.
    Implicit,
    Unknown,
    File(FilePosition),
    /// `"a.c":4:10 to 5:2`
    Range {
        start: FilePosition,
        end_line: u32,
        end_column: u32,
    },
    /// `"name"(child)`
    Name(Str, Loc),
    CallSite {
        callee: Loc,
        caller: Loc,
    },
    Fused(Option<Attr>, Box<[Loc]>),
    Debug(DebugLoc),
}

impl Loc {
    /// No location; nothing is printed for it.
    pub const NONE: Self = Self(0);
    /// `loc(unknown)`
    pub const UNKNOWN: Self = Self(1);
}

pub(super) fn predefined() -> impl Iterator<Item = LocData> {
    [LocData::Implicit, LocData::Unknown].into_iter()
}

/// The locations inside attributes. Equal ones must be the same, or equal attributes and types would differ.
#[derive(Default)]
pub(super) struct Unique {
    by_data: FxHashMap<LocData, Loc>,
    by_handle: FxHashMap<Loc, Loc>,
}

impl Unique {
    /// It is always a copy: which op had it first depends on the threads, and would show in the printer's aliases.
    pub(super) fn of(&mut self, cx: &Context, loc: Loc) -> Loc {
        if let Some(&known) = self.by_handle.get(&loc) {
            return known;
        }
        let mut part = |part| with_stack(|| self.of(cx, part));
        let data = match cx.loc_data(loc) {
            LocData::Implicit => return Loc::NONE,
            LocData::Unknown => return Loc::UNKNOWN,
            &LocData::Name(name, inner) => LocData::Name(name, part(inner)),
            &LocData::CallSite { callee, caller } => LocData::CallSite { callee: part(callee), caller: part(caller) },
            LocData::Fused(metadata, parts) => LocData::Fused(*metadata, parts.iter().copied().map(part).collect()),
            leaf @ (LocData::File(_) | LocData::Range { .. } | LocData::Debug(_)) => leaf.clone(),
        };
        let unique = *self.by_data.entry(data).or_insert_with_key(|data| cx.loc(data.clone()));
        self.by_handle.insert(loc, unique);
        unique
    }
}

impl Context {
    /// `"file":line:column`
    pub fn file_loc(&self, file: &str, line: u32, column: u32) -> Loc {
        self.loc(LocData::File(FilePosition { file: self.str(file), line, column }))
    }

    /// `fused<metadata>[parts]`
    pub(crate) fn fused_loc(&self, metadata: Option<Attr>, parts: &[Loc]) -> Loc {
        let debug = metadata.and_then(|fields| self.as_debug_loc(fields, parts));
        self.loc(debug.map_or_else(|| LocData::Fused(metadata, parts.into()), LocData::Debug))
    }

    fn as_debug_loc(&self, fields: Attr, parts: &[Loc]) -> Option<DebugLoc> {
        let (&[part], AttrData::Dict(entries)) = (parts, self.attr_data(fields)) else { return None };
        let LocData::File(position) = *self.loc_data(part) else { return None };
        let node = |attr| (self.attr_type(attr) == Some(Type::I64)).then(|| self.as_node_or_number(attr))?;
        let scope = node(self.entry(fields, "scope")?)?;
        let inlined_at = match self.entry(fields, "at") {
            Some(at) => Some(node(at)?),
            None => None,
        };
        let is_extra = |entry: &(Str, Attr)| !matches!(self.bytes(entry.0), b"scope" | b"at");
        let extra = self.debug_extra(entries.iter().copied().filter(is_extra).collect());
        Some(DebugLoc { position, scope, inlined_at, extra })
    }

    /// [`DebugLoc::extra`], from the entries that a file has.
    pub(crate) fn debug_extra(&self, entries: Entries) -> Attr {
        let extra = self.dict(entries);
        let own_node = self.entry(extra, key::NODE).and_then(|number| self.as_node_or_number(number));
        own_node.map_or(extra, |node| self.with_entry(extra, key::NODE, Some(self.node_attr(node))))
    }

    /// Only the place of a location, for new code that is not the statement that the old one was.
    pub(crate) fn without_details(&self, loc: Loc) -> Loc {
        match *self.loc_data(loc) {
            LocData::Debug(debug) if debug.extra != Attr::EMPTY_DICT => {
                self.loc(LocData::Debug(DebugLoc { extra: Attr::EMPTY_DICT, ..debug }))
            }
            _ => loc,
        }
    }

    /// The innermost place in a file that a location names.
    pub(crate) fn file_position(&self, mut loc: Loc) -> Option<FilePosition> {
        loop {
            loc = match self.loc_data(loc) {
                LocData::Implicit | LocData::Unknown => return None,
                LocData::File(start) | LocData::Range { start, .. } => return Some(*start),
                LocData::Debug(debug) => return Some(debug.position),
                LocData::Name(_, inner) | LocData::CallSite { callee: inner, .. } => *inner,
                LocData::Fused(_, parts) => *parts.iter().find(|&&part| part != Loc::UNKNOWN)?,
            }
        }
    }
}
