//! Cycles of debug info.
//!
//! An attribute is a tree, in which a struct or a subprogram can refer back to itself. To spell two that refer to each
//! other exactly, each needs a copy of the other inside it, and a group of `n` needs up to `n!` copies. Here each is
//! spelled once. One that is reached again from inside another is a declaration there, as in C, and a debugger finds
//! its definition by name. No attribute then depends on which others MLIR has translated before it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Speller;
use crate::ir::Attr;
use crate::ir::metadata::{Class, Node, NodeRef};

/// MLIR follows attributes by recursion, so a struct that only a longer chain of others leads to is declared.
const DEEPEST: usize = 1000;

/// How much of a struct or a subprogram an attribute states.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Extent {
    Whole,
    Declaration,
}

/// A struct or a subprogram that is being spelled.
struct Open {
    node: Node,
    /// Its `recId`, once something inside has referred to it.
    id: Option<Attr>,
    /// How many times that has happened.
    references: usize,
    /// The attributes that hold such a reference, and so are of use only inside it.
    bound: FxHashMap<Node, Option<Attr>>,
    /// The other nodes between it and the one in hand.
    path: FxHashSet<Node>,
}

#[derive(Default)]
pub(super) struct Recursion {
    open: Vec<Open>,
    is_open: FxHashSet<Node>,
    open_structs: usize,
    /// The structs and subprograms, and what was spelled outside any struct.
    exact: FxHashMap<Node, Option<Attr>>,
    /// What was spelled inside a struct, and so may have declarations for others.
    inner: FxHashMap<Node, Option<Attr>>,
    outermost_path: FxHashSet<Node>,
}

impl Recursion {
    fn path(&mut self) -> &mut FxHashSet<Node> {
        self.open.last_mut().map_or(&mut self.outermost_path, |open| &mut open.path)
    }

    fn references(&self) -> usize {
        self.open.last().map_or(0, |open| open.references)
    }

    fn known(&self, view: NodeRef<'_>) -> Option<Option<Attr>> {
        let node = view.id();
        let bound = self.open.last().and_then(|open| open.bound.get(&node));
        let inner = || self.inner.get(&node).filter(|_| self.open_structs != 0 && !is_small(view));
        bound.or_else(|| self.exact.get(&node)).or_else(inner).copied()
    }
}

/// Whether a node is a struct, or a pointer or the like to one. It costs little to spell anew in each place.
fn is_small<'a>(node: NodeRef<'a>) -> bool {
    const LONGEST: usize = 4;
    let base = |ty: &NodeRef<'a>| ty.node("baseType").filter(|_| ty.class() == Class::DerivedType);
    std::iter::successors(Some(node), base).take(LONGEST).any(can_recur)
}

/// Whether a node is spelled only once, and can refer to itself.
fn can_recur(node: NodeRef<'_>) -> bool {
    match node.class() {
        Class::CompositeType => node.word("tag") != Some("DW_TAG_array_type"),
        Class::Subprogram => node.is_distinct(),
        _ => false,
    }
}

impl Speller<'_> {
    /// The attribute for a node, if MLIR has one.
    pub(super) fn attr(&mut self, node: NodeRef<'_>) -> Option<Attr> {
        let id = node.id();
        if let Some(known) = self.types.known(node) {
            if let Some(open) = self.types.open.last_mut().filter(|open| open.bound.contains_key(&id)) {
                open.references += 1;
            }
            return known;
        }
        crate::llvm::with_stack(|| match self.types.open.last() {
            Some(open) if open.node == id => Some(self.reference_to_itself(node)),
            _ if !can_recur(node) => self.part(node, Extent::Whole),
            _ if self.types.is_open.contains(&id) => self.declaration(node),
            _ if node.class() == Class::CompositeType && self.types.open_structs >= DEEPEST => {
                self.lose("definitions of deeply nested types", "");
                self.declaration(node)
            }
            _ => self.definition(node),
        })
    }

    /// Whether a subprogram is being spelled further out than the innermost struct, where nothing can refer to it.
    pub(super) fn is_out_of_reach(&self, subprogram: Node) -> bool {
        self.types.is_open.contains(&subprogram) && self.types.open.last().is_none_or(|open| open.node != subprogram)
    }

    fn reference_to_itself(&mut self, node: NodeRef<'_>) -> Attr {
        let (cx, open) = (self.cx, self.types.open.last_mut().expect("it is open"));
        open.references += 1;
        let name = if node.class() == Class::Subprogram { "llvm.di_subprogram" } else { "llvm.di_composite_type" };
        cx.dialect_attr(
            name,
            [("recId", *open.id.get_or_insert_with(|| cx.distinct_attr())), ("isRecSelf", Attr::TRUE)],
        )
    }

    fn declaration(&mut self, node: NodeRef<'_>) -> Option<Attr> {
        (node.class() == Class::CompositeType).then(|| self.part(node, Extent::Declaration))?
    }

    fn definition(&mut self, node: NodeRef<'_>) -> Option<Attr> {
        let (id, is_struct) = (node.id(), usize::from(node.class() == Class::CompositeType));
        let (bound, path) = Default::default();
        self.types.open.push(Open { node: id, id: None, references: 0, bound, path });
        self.types.is_open.insert(id);
        self.types.open_structs += is_struct;
        let params = self.params(node, Extent::Whole);
        self.types.open_structs -= is_struct;
        self.types.is_open.remove(&id);
        let recursion = self.types.open.pop().and_then(|open| open.id).map(|id| ("recId", id));
        let attr = params.map(|(name, params)| self.cx.dialect_attr(name, recursion.into_iter().chain(params)));
        *self.types.exact.entry(id).or_insert(attr)
    }

    fn part(&mut self, node: NodeRef<'_>, extent: Extent) -> Option<Attr> {
        let (id, references) = (node.id(), self.types.references());
        // MLIR has no way to spell a cycle that passes through no struct.
        if !self.types.path().insert(id) {
            return None;
        }
        let attr = self.plain_attr(node, extent);
        self.types.path().remove(&id);
        let is_inner = self.types.open_structs != 0;
        let known = match self.types.open.last_mut() {
            Some(open) if open.references != references => &mut open.bound,
            _ if is_inner => &mut self.types.inner,
            _ => &mut self.types.exact,
        };
        known.insert(id, attr);
        attr
    }
}
