//! Between the IR and the form that MLIR's files can hold. Every reader ends with [`Module::unpack`], and every writer
//! starts with [`Module::pack`], so nothing else knows that form.
//!
//! A packed module has only what MLIR has, given that a reference to a node is written as its number, an `i64`; that a
//! debug location is written as `fused<{scope = …}>[…]`; and that the table of nodes is the attribute `rt.metadata`.

use std::borrow::Cow;

use super::{Attr, AttrData, Context, DebugLoc, Loc, LocData, Module};

/// The hook of a dialect that has more in memory than MLIR has a place for.
pub(crate) struct Packing {
    pub is_needed: fn(&Module) -> bool,
    pub pack: fn(&mut Module),
    /// Takes any version of the format. It leaves what is malformed as it is, for the verifier to report.
    pub unpack: fn(&mut Module),
}

impl Module {
    fn packings(&self) -> Vec<&'static Packing> {
        self.context().registry().dialects().filter_map(|dialect| dialect.hook()).collect()
    }

    pub(crate) fn unpack(&mut self) {
        for packing in self.packings() {
            (packing.unpack)(self);
        }
    }

    /// Leaves the module fit only to be written.
    pub(crate) fn pack(&mut self) {
        if std::mem::replace(&mut self.is_packed, true) {
            return;
        }
        for packing in self.packings() {
            (packing.pack)(self);
        }
        self.number_nodes();
    }

    /// The same for a module that its owner still needs.
    pub(crate) fn packed(&self) -> Cow<'_, Self> {
        let is_needed = || self.has_unnumbered_nodes() || self.packings().iter().any(|it| (it.is_needed)(self));
        let mut module = Cow::Borrowed(self);
        if !self.is_packed && is_needed() {
            module.to_mut().pack();
        }
        module
    }
}

/// What a location carries in a file.
impl Context {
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

    /// `loc` with more fields.
    pub(crate) fn with_more_loc_fields(&self, loc: Loc, more: Attr) -> Loc {
        let mut fields = self.loc_fields(loc);
        if fields == Attr::EMPTY_DICT {
            return self.with_loc_fields(loc, more);
        }
        for &(name, value) in self.entries(more) {
            fields = self.with_entry(fields, name, Some(value));
        }
        self.with_loc_fields(loc, fields)
    }
}
