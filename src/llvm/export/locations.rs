//! Debug locations. Where MLIR has inlined code, `callsite(…)` adds a level to each chain of inlined-at nodes.

use rustc_hash::FxHashMap;

use super::function::FunctionExporter;
use super::{Exporter, Made};
use crate::ir::metadata::{Class, Identity};
use crate::ir::{Attr, DebugLoc, Loc, LocData};
use crate::llvm::sys::{self, Location, MetadataKind, NodeParts};

/// Locations share their parts through aliases, so a few lines of them can stand for more than any real one has.
const MOST_PARTS: usize = 1 << 14;

/// Where MLIR has inlined an op: the location of the call, if that has one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Site<'c>(Option<sys::Metadata<'c>>);

#[derive(Default)]
pub(super) struct Cache<'c> {
    /// Neighbouring instructions often share a location.
    last: Option<(DebugLoc, sys::Metadata<'c>)>,
    /// What each node has become in the code that was inlined at a site of this function.
    copies: FxHashMap<(sys::Metadata<'c>, Site<'c>), sys::Metadata<'c>>,
    parts_left: usize,
}

impl Cache<'_> {
    pub(super) fn enter_function(&mut self) {
        if !self.copies.is_empty() {
            self.copies = FxHashMap::default();
        }
    }
}

impl<'c> Exporter<'c> {
    #[inline]
    pub(super) fn location(&mut self, loc: Loc) -> Made<Option<sys::Metadata<'c>>> {
        if loc == Loc::NONE {
            return Ok(None);
        }
        match (self.cx.loc_data(loc), self.locations.last) {
            (LocData::Debug(debug), Some((last, made))) if *debug == last => Ok(Some(made)),
            (LocData::Debug(debug), _) => {
                let made = self.debug_location(debug)?;
                self.locations.last = Some((*debug, made));
                Ok(Some(made))
            }
            // In any other module, what is a debug location has already been made a plain one.
            _ if self.has_nested_locations => {
                self.locations.parts_left = MOST_PARTS;
                self.nested_location(loc, None)
            }
            _ => Ok(None),
        }
    }

    fn debug_location(&mut self, debug: &DebugLoc) -> Made<sys::Metadata<'c>> {
        let mut location = Location {
            scope: Some(self.node(debug.scope)?),
            inlined_at: debug.inlined_at.map(|node| self.node(node)).transpose()?,
            line: debug.position.line,
            column: debug.position.column,
            ..Location::default()
        };
        let mut own_node = None;
        if debug.extra != Attr::EMPTY_DICT {
            for &(name, value) in self.cx.entries(debug.extra) {
                match self.cx.bytes(name) {
                    b"implicit" => location.implicit = true,
                    b"atom_group" => location.atom_group = self.cx.as_u64(value).unwrap_or(0),
                    b"atom_rank" => location.atom_rank = self.cx.as_u64(value).unwrap_or(0) as u8,
                    b"node" => own_node = Some(self.node_attr(value)?),
                    _ => {}
                }
            }
        }
        // An edit to the rest of the location takes effect.
        let own_node = own_node.filter(|node| node.location() == Location { distinct: true, ..location });
        Ok(own_node.unwrap_or_else(|| self.context.location(&location)))
    }

    fn nested_location(&mut self, loc: Loc, caller: Option<sys::Metadata<'c>>) -> Made<Option<sys::Metadata<'c>>> {
        let left = self.locations.parts_left.checked_sub(1);
        self.locations.parts_left =
            left.ok_or_else(|| format!("its location has more than the limit of {MOST_PARTS} parts"))?;
        crate::llvm::with_stack(|| match *self.cx.loc_data(loc) {
            LocData::Debug(ref debug) => {
                let own = self.debug_location(debug)?;
                Ok(Some(caller.map_or(own, |caller| self.inlined_location(own, caller))))
            }
            LocData::CallSite { callee, caller: call } => match self.nested_location(call, caller)? {
                Some(call) => Ok(self.nested_location(callee, Some(call))?.or(Some(call))),
                None => Ok(None),
            },
            LocData::Name(_, inner) => self.nested_location(inner, caller),
            LocData::Fused(_, ref parts) => {
                parts.iter().find_map(|&part| self.nested_location(part, caller).transpose()).transpose()
            }
            _ => Ok(None),
        })
    }

    /// A location whose outermost function has been inlined at `caller`.
    fn inlined_location(&mut self, location: sys::Metadata<'c>, caller: sys::Metadata<'c>) -> sys::Metadata<'c> {
        let (site, mut chain, mut outer) = (Site(Some(caller)), Vec::new(), caller);
        let mut next = Some(location);
        // Only a malformed table has a chain that never ends.
        while let Some(node) = next.filter(|node| node.location().scope.is_some() && chain.len() < MOST_PARTS) {
            if let Some(&known) = self.locations.copies.get(&(node, site)) {
                outer = known;
                break;
            }
            chain.push(node);
            next = node.location().inlined_at;
        }
        for node in chain.into_iter().rev() {
            outer = self.context.location(&Location { inlined_at: Some(outer), ..node.location() });
            self.locations.copies.insert((node, site), outer);
        }
        outer
    }

    /// `None` unless MLIR has inlined the op at this location.
    #[inline]
    pub(super) fn inlining_site(&mut self, mut loc: Loc) -> Made<Option<Site<'c>>> {
        let mut site = None;
        self.locations.parts_left = MOST_PARTS;
        while let (true, &LocData::CallSite { callee, caller }) = (self.has_nested_locations, self.cx.loc_data(loc)) {
            let call = match site {
                Some(Site(None)) => None,
                _ => self.nested_location(caller, site.and_then(|site: Site<'c>| site.0))?,
            };
            (site, loc) = (Some(Site(call)), callee);
        }
        Ok(site)
    }

    /// An assignment's ID belongs to one function, and so do the locations in a loop's; inlined code needs its own.
    pub(super) fn inlined_copy(&mut self, node: sys::Metadata<'c>, site: Site<'c>) -> Made<sys::Metadata<'c>> {
        if let Some(&known) = self.locations.copies.get(&(node, site)) {
            return Ok(known);
        }
        let is_location =
            |operand: &Option<sys::Metadata<'c>>| operand.is_some_and(|operand| operand.location().scope.is_some());
        let parts = node.parts();
        let copy = match parts.operands.get() {
            _ if parts.kind == MetadataKind::Node && parts.class == Class::AssignId as u8 => {
                self.context.node(&NodeParts::bare(Class::AssignId, Identity::Distinct)).unwrap_or(node)
            }
            [first, rest @ ..] if *first == Some(node) && rest.iter().any(is_location) => {
                let moved = rest.iter().filter_map(|operand| match is_location(operand) {
                    true => Some(Some(self.inlined_location((*operand)?, site.0?))),
                    false => Some(*operand),
                });
                let operands: Vec<_> = std::iter::once(None).chain(moved).collect();
                let copy = self.tuple(Identity::Distinct, &operands)?;
                copy.set_operand(0, Some(copy));
                copy
            }
            _ => node,
        };
        Ok(*self.locations.copies.entry((node, site)).or_insert(copy))
    }
}

impl<'c> FunctionExporter<'_, 'c> {
    /// Line 0 of the function, if it has debug info.
    pub(super) fn unknown_location(&mut self) -> Made<Option<sys::Metadata<'c>>> {
        let subprogram = self.exporter.cx.attachment_in(self.body.root().attrs(), "dbg");
        let scope = subprogram.map(|subprogram| self.exporter.node(subprogram)).transpose()?;
        Ok(scope.map(|_| self.exporter.context.location(&Location { scope, ..Location::default() })))
    }
}
