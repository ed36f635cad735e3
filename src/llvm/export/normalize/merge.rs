//! The one debug location that stands for the parts of a fused location: as much as they have in common.

use std::iter::successors;

use rustc_hash::FxHashSet;

use super::Normalizer;
use super::locations::Place;
use crate::ir::metadata::{Class, Node};

impl Normalizer<'_> {
    pub(super) fn merge(&mut self, a: Place, b: Place) -> Place {
        if a == b {
            return a;
        }
        let mut merged: Option<Place> = None;
        // Down both stacks of inlined calls, for as long as they are in the same function.
        for (a, b) in self.call_stack(a).into_iter().zip(self.call_stack(b)) {
            let Some(scope) = self.common_scope(a.scope, b.scope) else { break };
            let is_same_line = a.line == b.line && self.table.get(a.scope, "file") == self.table.get(b.scope, "file");
            let line = if is_same_line { a.line } else { 0 };
            let column = if is_same_line && a.column == b.column { a.column } else { 0 };
            merged = Some(Place { line, column, scope, inlined_at: merged.map(|outer| self.location_node(outer)) });
        }
        merged.unwrap_or(Place { line: 0, column: 0, scope: a.scope, inlined_at: None })
    }

    /// A location and the calls that it is inlined at, outermost first.
    fn call_stack(&self, place: Place) -> Vec<Place> {
        let stack = successors(Some(place), |place| Some(self.place_at(place.inlined_at?)));
        let mut stack: Vec<_> = stack.take_while(|_| self.locations.step()).collect();
        stack.reverse();
        stack
    }

    /// The innermost scope around both, if they are in one function.
    fn common_scope(&self, a: Node, b: Node) -> Option<Node> {
        let around_a: FxHashSet<_> = self.scopes(a).collect();
        self.scopes(b).find(|scope| around_a.contains(scope))
    }

    /// A scope and those around it, up to its function.
    fn scopes(&self, scope: Node) -> impl Iterator<Item = Node> {
        successors(Some(scope), |&scope| match self.table.class(scope) {
            Class::LexicalBlock | Class::LexicalBlockFile => self.table.get(scope, "scope").as_node(),
            _ => None,
        })
        .take_while(|_| self.locations.step())
    }
}
