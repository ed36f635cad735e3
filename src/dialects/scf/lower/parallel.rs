//! From loops whose iterations may run in any order to loops that run them one by one.

use crate::Diagnostic;
use crate::convert::{Attempt, Old, Rewriter, Values};
use crate::dialects::memref::ops::DYNAMIC;
use crate::dialects::scf::ops::FORALL_LISTS;
use crate::ir::{Attr, Block, NewOp, Opcode, Type, Value, limits};

/// The start, end and step of each dimension of an `scf.parallel` or `scf.forall`.
pub(crate) fn bounds(r: &mut Rewriter<'_>, old: &Old) -> Vec<[Value; 3]> {
    let cx = r.cx;
    let [starts, ends, steps] = [0, 1, 2].map(|group| {
        let mut operands = Values::from(r.original(old).group(group)).into_iter();
        let Some(numbers) = r.cx.entry(old.attrs, FORALL_LISTS[group]) else { return operands.collect() };
        let value =
            |&number: &i64| if number == DYNAMIC { operands.next() } else { Some(r.arith_int(Type::INDEX, number)) };
        cx.numbers(numbers).iter().filter_map(value).collect::<Values>()
    });
    (0..starts.len()).map(|at| [starts[at], ends[at], steps[at]]).collect()
}

/// The block of an `scf.parallel`, or of an `scf.forall` that works on buffers.
pub(crate) fn loop_body(r: &Rewriter<'_>, old: &Old) -> Attempt<Block> {
    if old.opcode == Opcode::ScfForall && !old.results.is_empty() {
        r.lowered_types(&old.result_types)?;
    }
    Ok(r.original(old).blocks().next().expect("the op has its block"))
}

/// Nested `scf.for` ops, which carry the reductions.
pub(crate) fn to_counted_loops(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (block, bounds) = (loop_body(r, old)?, bounds(r, old));
    if bounds.len() > limits::NESTING {
        return Err(Diagnostic::error(format!("cannot lower a loop of more than {} dimensions", limits::NESTING)));
    }
    let initial = Values::from(r.original(old).group(3));
    let results = nest(r, block, &bounds, &mut Vec::new(), &initial)?;
    r.replace(old, &results);
    Ok(())
}

fn nest(
    r: &mut Rewriter<'_>,
    block: Block,
    bounds: &[[Value; 3]],
    counters: &mut Vec<Value>,
    totals: &[Value],
) -> Attempt<Values> {
    if let Some((&outer, inner)) = bounds.split_first() {
        return r.counted_loop(outer, totals, |r, counter, totals| {
            counters.push(counter);
            nest(r, block, inner, counters, totals)
        });
    }
    let end = r.inline_ops(block, counters);
    let (mut next, terms) = (Values::new(), Values::from(r.read().op(end).operands()));
    for (position, (&total, term)) in totals.iter().zip(terms).enumerate() {
        let reduction = r.read().entry_block(r.read().op(end).regions()[position]).expect("a reduction has a block");
        next.extend(r.inline_block(reduction, &[total, term]).operands);
    }
    Ok(next)
}

/// `scf.forall` as `scf.parallel`.
pub(crate) fn to_parallel(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (block, bounds) = (loop_body(r, old)?, bounds(r, old));
    if bounds.is_empty() {
        return to_counted_loops(r, old);
    }
    let operands: Values = (0..3).flat_map(|group| bounds.iter().map(move |dimension| dimension[group])).collect();
    let attrs = r.cx.with_group_sizes(Attr::EMPTY_DICT, [bounds.len(), bounds.len(), bounds.len(), 0]);
    let op = r.insert(NewOp::new(Opcode::ScfParallel).operands(&operands).attrs(attrs));
    r.build_region(op, &vec![Type::INDEX; bounds.len()], |r, counters| {
        r.inline_ops(block, counters);
        r.insert(NewOp::new(Opcode::ScfReduce));
    });
    r.replace(old, &[]);
    Ok(())
}
