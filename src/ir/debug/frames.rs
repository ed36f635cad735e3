//! Debug locations: a line in a scope, and the calls that it is inlined at.

use crate::ir::metadata::{Class, Field, NewNode, Node, NodeRef, spelled};
use crate::ir::{Attr, Body, Context, DebugLoc, FilePosition, Loc, LocData, OpRef, Str};

/// Locations share their parts, so a few lines of text can stand for more frames than any real code has.
const MOST_STEPS: usize = 1 << 16;

/// A place in the source, as a debugger shows it in a backtrace.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Frame<'a> {
    /// The subprogram or block, which also says in which file.
    pub scope: NodeRef<'a>,
    /// The line, or zero for code that belongs to none.
    pub line: u32,
    /// The column, or zero.
    pub column: u32,
}

impl<'a> Frame<'a> {
    fn of(location: NodeRef<'a>) -> Option<Self> {
        Some(Self { scope: location.scope()?, line: location.line(), column: location.number("column") as u32 })
    }

    /// Its `DILocation`.
    pub(super) fn node(self, inlined_at: Option<Node>) -> NewNode<'a> {
        let new = NewNode::new(self.scope.context(), Class::Location).set("scope", self.scope.id());
        new.number("line", self.line).number("column", self.column).set("inlinedAt", inlined_at)
    }

    /// The location in a scope that MLIR does not spell.
    pub(super) fn debug_loc(self, inlined_at: Option<Node>) -> DebugLoc {
        DebugLoc { position: self.position(), scope: self.scope.id(), inlined_at, extra: Attr::EMPTY_DICT }
    }

    fn position(self) -> FilePosition {
        let file = match self.scope.node("file").map(|file| file.get("filename")) {
            Some(Field::String(name)) => name,
            _ => Str::EMPTY,
        };
        FilePosition { file, line: self.line, column: self.column }
    }
}

/// Debug locations.
impl Context {
    /// A line and column in a subprogram or a block.
    pub fn debug_loc(&self, scope: Node, line: u32, column: u32) -> Loc {
        let frame = Frame { scope: self.node(scope), line, column };
        match scope.spelling() {
            Some(attr) => self.fused_loc(Some(attr), &[self.loc(LocData::File(frame.position()))]),
            None => self.loc(LocData::Debug(frame.debug_loc(None))),
        }
    }

    /// The frames of a location, innermost first. Each after the first is the call at which the one before is inlined.
    ///
    /// MLIR lets a location leave out its scope, which is then `function`.
    pub fn frames(&self, loc: Loc, function: Option<Node>) -> Vec<Frame<'_>> {
        let (mut frames, mut pending) = (Vec::new(), vec![(loc, function.filter(|node| node.spelling().is_some()))]);
        let mut steps = 0..MOST_STEPS;
        while let (Some((loc, scope)), Some(_)) = (pending.pop(), steps.next()) {
            let at =
                |scope, start: FilePosition| Frame { scope: self.node(scope), line: start.line, column: start.column };
            match *self.loc_data(loc) {
                LocData::Implicit | LocData::Unknown => {}
                LocData::File(start) | LocData::Range { start, .. } => frames.extend(scope.map(|it| at(it, start))),
                LocData::Name(_, inner) => pending.push((inner, scope)),
                LocData::CallSite { callee, caller } => pending.extend([(caller, scope), (callee, None)]),
                LocData::Fused(metadata, ref parts) => {
                    let stated = metadata.filter(|&attr| self.is_local_scope(attr)).map(Node::spelled);
                    pending.extend(parts.first().map(|&part| (part, stated.or(scope))));
                }
                LocData::Debug(debug) => {
                    frames.push(at(debug.scope, debug.position));
                    let first = debug.inlined_at.map(|call| self.node(call));
                    let calls = std::iter::successors(first, |call| call.node("inlinedAt"));
                    frames.extend(calls.zip(&mut steps).filter_map(|(call, _)| Frame::of(call)));
                }
            }
        }
        frames
    }

    /// Whether one of MLIR's attributes is a scope that code can be in.
    pub(crate) fn is_local_scope(&self, attr: Attr) -> bool {
        spelled::class_of(self, attr).is_some_and(|class| Class::LOCAL_SCOPES.contains(&class))
    }
}

/// Debug locations.
impl<'a> OpRef<'a> {
    /// Where the op is in the source; see [`Context::frames`]. It is empty if the op has no debug location.
    pub fn frames(self) -> Vec<Frame<'a>> {
        self.context().frames(self.loc(), self.subprogram().map(NodeRef::id))
    }
}

/// Debug locations.
impl Body {
    /// Gives the function its `DISubprogram`, and that one's place as its location.
    pub fn set_subprogram(&mut self, subprogram: Node) {
        let (cx, root) = (self.context().clone(), self.root().id());
        let scope = cx.node(subprogram);
        let loc = cx.loc(LocData::File(Frame { scope, line: scope.line(), column: 0 }.position()));
        self.set_attachment(root, "dbg", Some(subprogram).filter(|node| node.spelling().is_none()));
        self.set_loc(root, subprogram.spelling().map_or(loc, |attr| cx.fused_loc(Some(attr), &[loc])));
    }
}
