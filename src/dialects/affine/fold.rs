//! The values of maps whose operands are known, and how values flow through the structured ops.

use super::key;
use super::maps::{map_of, position};
use crate::analysis::{Flow, Literal, Speculate};
use crate::ir::{AffineExpr, AffineMap, AffineOp, Int, OpRef, Opcode, Type};
use crate::pass::{Evaluate, Fold, Folded, Inputs};

pub(super) const EVALUATE: Evaluate = Evaluate::With(|Inputs { op, args, width, .. }| {
    let args: Vec<_> = args.iter().map(Int::to_i64).collect::<Option<_>>()?;
    Some(Some(Int::new(width, value(op, &args)?)))
});

pub(super) const FOLD: Fold = Fold(|op, _| {
    let map = map_of(op, key::MAP);
    match map.results[..] {
        [ref leaf @ (AffineExpr::Dimension(_) | AffineExpr::Symbol(_))] => {
            Some(op.operands()[position(map, leaf)].into())
        }
        _ => value(op, &[]).map(|number| Folded::from(Literal::int(op.context(), Type::INDEX, number))),
    }
});

pub(super) const SPECULATE: Speculate = Speculate(|op| map_of(op, key::MAP).results.iter().all(has_safe_divisors));

pub(super) const FOR_FLOW: Flow = Flow::Loop(|op, paths| {
    for sources in [op.group("inits"), op.yielded(0)] {
        paths.add(sources, &op.region_args(0)[1..]);
        paths.add(sources, op.results());
    }
});

pub(super) const IF_FLOW: Flow = Flow::Choice(|op, paths| {
    for region in 0..2 {
        paths.add(op.yielded(region), op.results());
    }
});

/// The result of an `apply`, a `min` or a `max`, if it needs no operand beyond `args`.
fn value(op: OpRef<'_>, args: &[i64]) -> Option<i64> {
    let map = map_of(op, key::MAP);
    let results: Vec<_> = map.results.iter().map(|result| evaluate(map, result, args)).collect::<Option<_>>()?;
    if op.opcode() == Opcode::AffineMin { results.into_iter().min() } else { results.into_iter().max() }
}

fn evaluate(map: &AffineMap, expr: &AffineExpr, args: &[i64]) -> Option<i64> {
    match expr {
        AffineExpr::Constant(number) => Some(*number),
        AffineExpr::Binary(op, parts) => op.apply(evaluate(map, &parts[0], args)?, evaluate(map, &parts[1], args)?),
        leaf => args.get(position(map, leaf)).copied(),
    }
}

fn has_safe_divisors(expr: &AffineExpr) -> bool {
    let AffineExpr::Binary(op, parts) = expr else { return true };
    let is_safe = matches!(op, AffineOp::Add | AffineOp::Mul) || parts[1].as_constant() > Some(0);
    is_safe && parts.iter().all(has_safe_divisors)
}
