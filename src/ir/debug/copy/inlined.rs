//! The call at which code is inlined.

use crate::ir::debug::Frame;
use crate::ir::metadata::{Node, NodeRef};
use crate::ir::{Context, Loc, LocData, OpRef};

pub(super) struct Site {
    call: Loc,
    /// The call's `DILocation`, unless the caller has no debug info.
    pub node: Option<Node>,
    /// The callee's subprogram.
    callee: Option<Node>,
}

/// The `DILocation` of the first frame, which is inlined at the others and then at `outermost`.
fn chain(frames: &[Frame<'_>], outermost: Option<Node>) -> Option<Node> {
    frames.iter().rev().fold(outermost, |outer, frame| Some(frame.node(outer).add()))
}

impl Site {
    pub(super) fn new(call: OpRef<'_>, callee: Option<Node>) -> Self {
        let (cx, caller) = (call.context(), call.subprogram().map(NodeRef::id));
        let Some(caller) = caller else { return Self { call: call.loc(), node: None, callee } };
        let loc = if call.frames().is_empty() {
            cx.debug_loc(caller, 0, 0)
        } else {
            with_scope(cx, call.loc(), Some(caller))
        };
        // Two calls at one line and column are still two.
        let node = match *cx.loc_data(loc) {
            LocData::Debug(debug) => {
                let (line, column) = (debug.position.line, debug.position.column);
                Frame { scope: cx.node(debug.scope), line, column }.node(debug.inlined_at)
            }
            _ => {
                let frames = cx.frames(loc, Some(caller));
                frames[0].node(chain(&frames[1..], None))
            }
        };
        Self { call: loc, node: Some(node.distinct().add()), callee }
    }

    pub(super) fn keeps_record(&self, cx: &Context, loc: Loc) -> bool {
        self.node.is_some()
            && (matches!(cx.loc_data(loc), LocData::Debug(_)) || !cx.frames(loc, self.callee).is_empty())
    }

    /// What any location becomes, other than a plain debug location in a caller with debug info.
    pub(super) fn other_location(&self, cx: &Context, loc: Loc) -> Loc {
        let is_stated = |loc| !matches!(loc, Loc::NONE | Loc::UNKNOWN);
        let frames = cx.frames(loc, self.callee);
        match frames.split_first() {
            // Code with no debug info is a part of its call.
            None if self.node.is_some() && self.callee.is_none() => self.call,
            None if self.node.is_none() && is_stated(loc) && is_stated(self.call) => {
                cx.loc(LocData::CallSite { callee: loc, caller: self.call })
            }
            None => loc,
            Some((first, calls)) if first.scope.id().spelling().is_none() => match self.node {
                Some(site) => cx.loc(LocData::Debug(first.debug_loc(chain(calls, Some(site))))),
                None => cx.loc(LocData::File(first.debug_loc(None).position)),
            },
            Some(_) => cx.loc(LocData::CallSite { callee: with_scope(cx, loc, self.callee), caller: self.call }),
        }
    }
}

/// A location that means the same outside the function that it is in.
fn with_scope(cx: &Context, loc: Loc, function: Option<Node>) -> Loc {
    let states_scope = cx.frames(loc, None).len() == cx.frames(loc, function).len();
    if states_scope { loc } else { cx.fused_loc(function.and_then(Node::spelling), &[loc]) }
}
