//! Replacing what attributes and locations refer to.

use super::Node;
use crate::ir::{Attr, AttrData, Context, DebugLoc, Entries, Loc, LocData, Str};
use crate::threads::with_stack;

/// A replacement for each node, attribute and location. Those can share parts many times over, so an implementation
/// remembers its answers.
pub(crate) trait Rewrite: Sized {
    fn node(&mut self, node: Node) -> Node;
    fn attr(&mut self, attr: Attr) -> Attr;
    fn loc(&mut self, loc: Loc) -> Loc;

    /// An attribute with each of its parts replaced.
    fn attr_parts(&mut self, cx: &Context, attr: Attr) -> Attr {
        let old = cx.attr_data(attr);
        let new = with_stack(|| match *old {
            AttrData::Node(node) => Some(AttrData::Node(self.node(node))),
            AttrData::Array(ref items) => Some(AttrData::Array(items.iter().map(|&item| self.attr(item)).collect())),
            AttrData::Dict(ref entries) => Some(AttrData::Dict(values(self, entries))),
            AttrData::Dialect(name, ref params) => Some(AttrData::Dialect(name, values(self, params))),
            AttrData::Loc(loc) => Some(AttrData::Loc(self.loc(loc))),
            _ => None,
        });
        new.filter(|new| new != old).map_or(attr, |new| cx.attr(new))
    }

    /// A location with each of its parts replaced.
    fn loc_parts(&mut self, cx: &Context, loc: Loc) -> Loc {
        let old = cx.loc_data(loc);
        let new = with_stack(|| match *old {
            LocData::Debug(debug) => Some(LocData::Debug(DebugLoc {
                scope: self.node(debug.scope),
                inlined_at: debug.inlined_at.map(|at| self.node(at)),
                extra: self.attr(debug.extra),
                ..debug
            })),
            LocData::Name(name, inner) => Some(LocData::Name(name, self.loc(inner))),
            LocData::CallSite { callee, caller } => {
                Some(LocData::CallSite { callee: self.loc(callee), caller: self.loc(caller) })
            }
            LocData::Fused(metadata, ref parts) => {
                let metadata = metadata.map(|metadata| self.attr(metadata));
                Some(LocData::Fused(metadata, parts.iter().map(|&part| self.loc(part)).collect()))
            }
            _ => None,
        });
        new.filter(|new| new != old).map_or(loc, |new| cx.loc(new))
    }
}

fn values(rewrite: &mut impl Rewrite, entries: &[(Str, Attr)]) -> Entries {
    entries.iter().map(|&(name, value)| (name, rewrite.attr(value))).collect()
}
