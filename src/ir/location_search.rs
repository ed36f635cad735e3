//! Searches through nested locations.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::{Attr, Context, Loc, LocData};

impl Context {
    /// The first answer of `find` for a location or one inside it, outermost first.
    pub(crate) fn find_in_loc<T>(&self, loc: Loc, find: &mut impl FnMut(&LocData) -> Option<T>) -> Option<T> {
        let mut pending = SmallVec::<[Loc; 8]>::new();
        // Aliases can share a location many times over, but it is worth remembering only in a large one.
        let (mut steps, mut seen) = (0, FxHashSet::default());
        let mut next = Some(loc);
        while let Some(loc) = next {
            steps += 1;
            if steps <= 64 || seen.insert(loc) {
                let data = self.loc_data(loc);
                if let Some(found) = find(data) {
                    return Some(found);
                }
                match data {
                    LocData::Name(_, inner) => pending.push(*inner),
                    LocData::CallSite { callee, caller } => pending.extend([*caller, *callee]),
                    LocData::Fused(_, parts) => pending.extend(parts.iter().rev().copied()),
                    _ => {}
                }
            }
            next = pending.pop();
        }
        None
    }

    /// The `#llvm.di_subprogram` in a function's location.
    pub(crate) fn subprogram_in(&self, loc: Loc) -> Option<Attr> {
        self.find_in_loc(loc, &mut |data| match *data {
            LocData::Fused(Some(attr), _) if self.dialect_attr_name(attr) == Some("llvm.di_subprogram") => Some(attr),
            _ => None,
        })
    }
}
