//! Source locations.

use super::metadata::Node;
use super::{Attr, AttrData, Context, Entries, Loc, Str, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct FilePosition {
    pub file: Str,
    pub line: u32,
    pub column: u32,
}

/// `fused<{scope = 2, at = 7, …}>["a.c":4:10]`: an LLVM debug location. Nearly every op of a debug build has one, so
/// it is kept apart from other fused locations.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct DebugLoc {
    pub position: FilePosition,
    pub scope: Node,
    pub inlined_at: Option<Node>,
    /// The dictionary's other entries, such as a debug record's fields.
    pub extra: Attr,
}

#[derive(Clone, Debug, PartialEq, Eq)]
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
        let node = |attr| (self.attr_type(attr) == Some(Type::I64)).then(|| self.as_node(attr))?;
        let scope = node(self.entry(fields, "scope")?)?;
        let inlined_at = match self.entry(fields, "at") {
            Some(at) => Some(node(at)?),
            None => None,
        };
        let is_extra = |entry: &(Str, Attr)| !matches!(self.bytes(entry.0), b"scope" | b"at");
        let extra: Entries = entries.iter().copied().filter(is_extra).collect();
        Some(DebugLoc { position, scope, inlined_at, extra: self.dict(extra) })
    }

    /// The dictionary of fields that a location carries, apart from `scope` and `at`. It looks through what MLIR's
    /// passes wrap around a location.
    pub(crate) fn loc_fields(&self, mut loc: Loc) -> Attr {
        loop {
            loc = match self.loc_data(loc) {
                LocData::Debug(debug) => return debug.extra,
                LocData::Fused(Some(fields), _) if matches!(self.attr_data(*fields), AttrData::Dict(_)) => {
                    return *fields;
                }
                LocData::CallSite { callee: inner, .. } | LocData::Name(_, inner) => *inner,
                LocData::Fused(_, parts) if !parts.is_empty() => parts[0],
                _ => return Attr::EMPTY_DICT,
            }
        }
    }

    /// `loc` with other fields; see [`Context::loc_fields`].
    pub(crate) fn with_loc_fields(&self, loc: Loc, fields: Attr) -> Loc {
        if self.loc_fields(loc) == fields {
            return loc;
        }
        match *self.loc_data(loc) {
            LocData::Debug(debug) => self.loc(LocData::Debug(DebugLoc { extra: fields, ..debug })),
            LocData::CallSite { callee, caller } => {
                self.loc(LocData::CallSite { callee: self.with_loc_fields(callee, fields), caller })
            }
            LocData::Fused(Some(old), ref parts) if old == self.loc_fields(loc) => match **parts {
                [Loc::UNKNOWN] if fields == Attr::EMPTY_DICT => Loc::NONE,
                [only] if fields == Attr::EMPTY_DICT => only,
                _ => self.fused_loc(Some(fields).filter(|&fields| fields != Attr::EMPTY_DICT), parts),
            },
            LocData::Name(name, inner) if self.loc_fields(loc) != Attr::EMPTY_DICT => {
                self.loc(LocData::Name(name, self.with_loc_fields(inner, fields)))
            }
            LocData::Fused(metadata, ref parts) if self.loc_fields(loc) != Attr::EMPTY_DICT => {
                let mut parts = parts.to_vec();
                parts[0] = self.with_loc_fields(parts[0], fields);
                self.fused_loc(metadata, &parts)
            }
            LocData::Implicit => self.fused_loc(Some(fields), &[Loc::UNKNOWN]),
            _ => self.fused_loc(Some(fields), &[loc]),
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
