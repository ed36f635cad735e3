//! How values pass through views, regions and branches.

use super::Effects;
use crate::ir::def::{Segments, Traits};
use crate::ir::{Attr, AttrData, Edge, Int, OpRef, Opcode, Type, Value, key};

/// The hook of an op that only hands values on.
///
/// ```
/// use rtranslate::analysis::{Flow, Paths};
/// use rtranslate::ir::OpRef;
/// use rtranslate::ir::def::{OpDef, op};
///
/// /// Runs its region until some outside event. The operands are the first state, and the results the last.
/// const REPEAT: OpDef = op("any* -> any*").regions(1).on(&Flow::Loop(repeat));
///
/// fn repeat(op: OpRef<'_>, paths: &mut Paths<'_>) {
///     paths.add(op.operands(), op.region_args(0));
///     paths.add(op.yielded(0), op.region_args(0));
///     paths.add(op.yielded(0), op.results());
/// }
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Flow {
    /// Its results refer to the same memory as this group of operands. Sizes, which follow the first result, do not.
    View(usize),
    /// Its regions run at most once, or it has none. Each value that the function leads to is one of its sources.
    Choice(fn(OpRef<'_>, &mut Paths<'_>)),
    /// The same for an op whose regions may run many times. What does not change in them may move in front of it.
    Loop(fn(OpRef<'_>, &mut Paths<'_>)),
}

/// Where a [`Flow`] reports which values become which. Nothing is assumed of a value that no path leads to.
pub struct Paths<'a> {
    flow: &'a mut dyn FnMut(Value, Value),
    condition: &'a mut dyn FnMut(Value, bool) -> bool,
}

impl Paths<'_> {
    /// Says that each of `from` may become its counterpart in `to`.
    pub fn add(&mut self, from: &[Value], to: &[Value]) {
        for (&from, &to) in from.iter().zip(to) {
            (self.flow)(from, to);
        }
    }

    /// Whether an `i1` may have a value, for leaving out the paths that cannot be taken.
    pub fn may_be(&mut self, condition: Value, value: bool) -> bool {
        (self.condition)(condition, value)
    }
}

impl Flow {
    /// Calls `flow` with each value that the op hands on unchanged, and with the value that it becomes. `may_be`
    /// answers [`Paths::may_be`].
    pub fn paths(op: OpRef<'_>, mut may_be: impl FnMut(Value, bool) -> bool, mut flow: impl FnMut(Value, Value)) {
        if let Some(Self::Choice(report) | Self::Loop(report)) = op.opcode().hook() {
            report(op, &mut Paths { flow: &mut flow, condition: &mut may_be });
        }
    }

    /// The value that `view` is a view of, if it is one of a single value.
    pub fn viewed(op: OpRef<'_>, view: Value) -> Option<Value> {
        match *op.opcode().hook()? {
            Self::View(group) if let [source] = *op.group(group) => (op.result() == Some(view)).then_some(source),
            _ => None,
        }
    }
}

/// Calls `flow` with each value that an op hands on, as a view or a branch does, and with the value that then refers to
/// the same memory. Returns whether the op does nothing else with its operands.
///
/// An op with regions reports the paths from their terminators too.
pub fn hands_on(op: OpRef<'_>, mut flow: impl FnMut(Value, Value)) -> bool {
    let body = op.body();
    match op.opcode().hook() {
        Some(&Flow::View(group)) => {
            let is_size = |at: usize, result| at > 0 && body.value_type(result) == Type::INDEX;
            for (_, &result) in op.results().iter().enumerate().filter(|&(at, &result)| !is_size(at, result)) {
                for &source in op.group(group) {
                    flow(source, result);
                }
            }
            true
        }
        Some(_) => {
            Flow::paths(op, |_, _| true, flow);
            true
        }
        None if op.edges().is_empty() => {
            let is_reported = op.parent().is_some_and(|parent| parent.opcode().hook::<Flow>().is_some());
            op.is(Traits::TERMINATOR) && is_reported && op.regions().is_empty() && Effects::of(op).kinds().is_empty()
        }
        None => {
            for &edge in op.edges() {
                for (&passed, &arg) in body.edge_args(edge).iter().zip(body.block_args(body.edge_target(edge))) {
                    flow(passed, arg);
                }
            }
            op.opcode().hook::<Branch>().is_some()
        }
    }
}

/// The hook of a terminator that does nothing but pick a successor. With two, its operand is an `i1` that picks the
/// first if it is true. With any number, the first is the default, and `case_values` has the values of the others.
#[derive(Clone, Copy, Debug)]
pub struct Branch {
    /// The dialect's branch with one successor.
    pub jump: Opcode,
    /// The attributes that are about the branch's loop, and so outlast its choice.
    pub loop_hints: fn(OpRef<'_>) -> Attr,
}

impl Branch {
    /// The edge that a branch takes when its operand has a value.
    pub fn taken(op: OpRef<'_>, operand: &Int) -> Option<Edge> {
        op.opcode().hook::<Self>()?;
        let edges = op.edges();
        if op.opcode().def().segments == Segments::Conditional {
            return Some(edges[usize::from(operand.is_zero())]);
        }
        let Some(cases) = op.attr(key::CASE_VALUES) else { return Some(edges[0]) };
        let AttrData::Dense(_, bytes) = op.context().attr_data(cases) else { return None };
        let mut cases = bytes.chunks(operand.width().div_ceil(8).max(1) as usize).zip(&edges[1..]);
        let found = cases.find(|(case, _)| Int::from_bytes(operand.width(), case) == *operand);
        Some(found.map_or(edges[0], |case| *case.1))
    }
}

/// The hook of a terminator that leaves its function, with its operands as the results.
#[derive(Clone, Copy, Debug)]
pub struct Return {
    /// Whether this call, just before it, demands that its own results be what is returned.
    pub is_tied_to: fn(OpRef<'_>) -> bool,
}

impl Return {
    /// For a dialect with no such calls.
    pub const PLAIN: Self = Self { is_tied_to: |_| false };

    /// Whether an op has this hook.
    pub fn is(op: OpRef<'_>) -> bool {
        op.opcode().hook::<Self>().is_some()
    }

    /// Whether the return after a call has to use its results, as that after a `musttail` call does.
    pub fn must_follow(call: OpRef<'_>) -> bool {
        let end = call.block().and_then(|block| call.body().last_op(block));
        end.and_then(|end| call.body().op(end).opcode().hook::<Self>()).is_some_and(|end| (end.is_tied_to)(call))
    }
}

/// The hook of an op that marks its block as one whose address is taken, so that the block has to exist.
#[derive(Clone, Copy, Debug)]
pub struct BlockTag {
    /// The terminator that such a block gets once it is known never to run.
    pub unreachable: Opcode,
}

impl<'a> OpRef<'a> {
    /// The arguments of the entry block of one of its regions. An empty region has none.
    pub fn region_args(self, region: usize) -> &'a [Value] {
        self.body().entry_block(self.regions()[region]).map_or(&[], |entry| self.body().block_args(entry))
    }

    /// The terminator of the entry block of one of its regions.
    pub fn region_end(self, region: usize) -> Option<Self> {
        let body = self.body();
        Some(body.op(body.last_op(body.entry_block(self.regions()[region])?)?))
    }

    /// The operands of that terminator.
    pub fn yielded(self, region: usize) -> &'a [Value] {
        self.region_end(region).map_or(&[], Self::operands)
    }
}
