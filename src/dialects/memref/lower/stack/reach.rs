//! Following an address on the stack to the block arguments that may come to hold it.
//!
//! Only such an argument can carry it into the next iteration, unless it goes to memory or to unknown code.

use rustc_hash::FxHashSet;

use super::descriptors::is_descriptor;
use super::{Borrowed, descriptors_are_stored};
use crate::analysis::hands_on;
use crate::convert::Scope;
use crate::dialects::memref::lower::only_accesses;
use crate::ir::def::Traits;
use crate::ir::{Body, Definition, OpRef, Opcode, Value, key};

/// How many values one search visits before it gives up, which keeps the time linear.
const MOST_VALUES: usize = 256;

/// The holders of what `start` refers to, or `None` if an op may keep it. `becomes` is asked about each op that does
/// more than hand it on, and gives the results that may refer to it.
fn holders<'a>(
    body: &'a Body,
    start: Value,
    can_hold: impl Fn(Value) -> bool,
    becomes: impl Fn(OpRef<'a>, Value) -> Option<&'a [Value]>,
) -> Option<Vec<Value>> {
    let (mut pending, mut seen, mut holders) = (vec![start], FxHashSet::default(), Vec::new());
    while let Some(value) = pending.pop() {
        if !can_hold(value) || !seen.insert(value) {
            continue;
        }
        if seen.len() > MOST_VALUES {
            return None;
        }
        if let Definition::Argument(_) = body.definition(value) {
            holders.push(value);
        }
        for user in body.users(value) {
            let mut follow = |op| hands_on(op, |from, to| pending.extend((from == value).then_some(to)));
            // The op around a terminator reports where that leads.
            let mut inner = user;
            while let Some(outer) = inner.parent().filter(|_| inner.is(Traits::TERMINATOR)) {
                follow(outer);
                inner = outer;
            }
            if !follow(user) {
                pending.extend(becomes(user, value)?);
            }
        }
    }
    holders.sort_unstable();
    Some(holders)
}

/// The holders of the buffer that an `alloca` makes.
pub(super) fn holders_of_buffer<'a>(alloca: OpRef<'a>, scope: &Scope<'_>) -> Option<Vec<Value>> {
    let (body, buffer) = (alloca.body(), alloca.result().filter(|_| alloca.opcode() == Opcode::MemRefAlloca)?);
    let can_hold = |value| body.context().scalar_width(body.value_type(value)).is_none();
    holders(body, buffer, can_hold, |user: OpRef<'a>, value| {
        if !user.is(Traits::CALL) {
            return only_accesses(user, value).then_some(&[][..]);
        }
        let mut positions = (0..user.operands().len()).filter(|&position| user.operands()[position] == value);
        let (callee, Borrowed(borrowed)) = (user.symbol_attr(key::CALLEE)?, scope.fact()?);
        positions.all(|position| borrowed.contains(&(callee, position))).then(|| user.results())
    })
}

/// The holders of an unranked memref's descriptor. A callee that returns one returns a copy.
pub(super) fn holders_of_descriptor(body: &Body, unranked: Value, scope: &Scope<'_>) -> Option<Vec<Value>> {
    if descriptors_are_stored(scope) {
        return None;
    }
    let can_hold = |value| is_descriptor(scope.config, body.value_type(value));
    holders(body, unranked, can_hold, |user, _| {
        let leaves_function = user.parent().is_some_and(|parent| parent.is(Traits::FUNCTION));
        let is_unknown = user.opcode() == Opcode::Foreign || user.is(Traits::TERMINATOR) && !leaves_function;
        (!is_unknown).then_some(&[][..])
    })
}
