//! From loops whose iterations may run in any order to OpenMP's, which use every core.

use std::iter::successors;

use super::parallel::{bounds, loop_body, to_counted_loops};
use crate::analysis::Effects;
use crate::convert::{Attempt, Old, Rewriter, Values};
use crate::dialects::omp::{Omp, key};
use crate::ir::{Attr, Block, NewOp, Op, OpRef, Opcode, Type, Value};

/// The option that sets the number of threads.
pub(crate) const THREADS: &str = "num-threads";

/// Whether an op is a parallel loop that is in no other. One team of threads is enough for a nest.
pub(crate) fn is_outermost(op: OpRef<'_>) -> bool {
    let is_parallel = |op: OpRef<'_>| matches!(op.opcode(), Opcode::ScfParallel | Opcode::ScfForall);
    let mut ancestors = successors(op.parent(), |inner| inner.parent());
    is_parallel(op) && !ancestors.any(|outer| is_parallel(outer) || outer.opcode() == Omp::Parallel)
}

/// One reduction of a loop.
struct Reduction {
    /// The region of `scf.reduce` that combines two values.
    block: Block,
    /// The lowered type of those.
    ty: Type,
    /// Where the result is kept.
    total: Value,
    /// The `omp.declare_reduction` by which each thread keeps a total of its own. Without one, they take turns.
    recipe: Option<Attr>,
}

pub(crate) fn convert(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (block, bounds) = (loop_body(r, old)?, bounds(r, old));
    if bounds.is_empty() {
        return to_counted_loops(r, old);
    }
    let (end, initial) = (r.terminator_of(block).id, Values::from(r.original(old).group(3)));
    let mut reductions = Vec::new();
    for (position, &start) in initial.iter().enumerate() {
        let block = r.read().entry_block(r.read().op(end).regions()[position]).expect("a reduction has a block");
        let start = r.lowered(start)?;
        let (ty, total) = (r.type_of(start), r.frame_slot(old.id, r.type_of(start)));
        r.store(start, total);
        reductions.push(Reduction { block, ty, total, recipe: recipe(r, block, ty) });
    }
    let limits: Values = (0..3).flat_map(|part| bounds.iter().map(move |dimension| dimension[part])).collect();
    let limits: Values = limits.into_iter().map(|limit| r.cast(Opcode::ArithIndexCast, limit, Type::I64)).collect();
    let threads = r.config.number(THREADS).filter(|&count| count != 0).map(|count| r.splat(Type::I32, count.into()));
    let team = construct(r, NewOp::new(Omp::Parallel), "num_threads", threads.as_slice());
    r.build_region(team, &[], |r, _| {
        share_iterations(r, block, &limits, &reductions)?;
        r.insert(NewOp::new(Omp::Terminator));
        Attempt::Ok(())
    })?;
    let results: Values = reductions.iter().map(|reduction| r.load(reduction.ty, reduction.total)).collect();
    r.replace(old, &results);
    Ok(())
}

/// An OpenMP op with operands in only one of its groups.
fn construct(r: &mut Rewriter<'_>, new: NewOp<'_>, group: &str, operands: &[Value]) -> Op {
    let op = r.insert(new.operands(operands));
    let (cx, made) = (r.cx, r.read().op(op));
    let sizes = made.opcode().signature().operands.iter().map(|it| if it.name == group { operands.len() } else { 0 });
    let attrs = cx.with_group_sizes(made.attrs(), sizes);
    r.body().set_attrs(op, attrs);
    op
}

fn share_iterations(r: &mut Rewriter<'_>, block: Block, limits: &[Value], reductions: &[Reduction]) -> Attempt<()> {
    let (cx, rank) = (r.cx, limits.len() / 3);
    let (recipes, totals): (Vec<_>, Values) = reductions.iter().filter_map(|it| Some((it.recipe?, it.total))).unzip();
    let attrs =
        cx.with_entry(Attr::EMPTY_DICT, key::REDUCTION_SYMS, (!totals.is_empty()).then(|| cx.array_attr(recipes)));
    let sharing = construct(r, NewOp::new(Omp::Wsloop).attrs(attrs), "reduction_vars", &totals);
    r.build_region(sharing, &vec![Type::PTR; totals.len()], |r, own_totals| {
        let depth = (rank > 1).then(|| cx.int_attr(Type::I64, rank as i64));
        let attrs = cx.with_entry(Attr::EMPTY_DICT, key::COLLAPSE_NUM_LOOPS, depth);
        let nest = r.insert(NewOp::new(Omp::LoopNest).operands(limits).attrs(attrs));
        r.build_region(nest, &vec![Type::I64; rank], |r, counters| {
            let counters: Values = counters.iter().map(|&it| r.cast(Opcode::ArithIndexCast, it, Type::INDEX)).collect();
            if r.read().ops(block).flat_map(OpRef::walk).any(|op| Effects::of(op).is_on_stack()) {
                let scope = r.insert(NewOp::new(Opcode::MemRefAllocaScope));
                r.build_region(scope, &[], |r, _| {
                    iteration(r, block, &counters, reductions, own_totals)?;
                    Attempt::Ok(r.insert(NewOp::new(Opcode::MemRefAllocaScopeReturn)))
                })?;
            } else {
                iteration(r, block, &counters, reductions, own_totals)?;
            }
            r.insert(NewOp::new(Omp::Yield));
            Ok(())
        })
    })
}

fn iteration(
    r: &mut Rewriter<'_>,
    block: Block,
    counters: &[Value],
    reductions: &[Reduction],
    own_totals: &[Value],
) -> Attempt<()> {
    let end = r.inline_ops(block, counters);
    let mut own_totals = own_totals.iter();
    for (reduction, term) in reductions.iter().zip(Values::from(r.read().op(end).operands())) {
        if let Some(&own) = reduction.recipe.and_then(|_| own_totals.next()) {
            accumulate(r, reduction, own, term)?;
            continue;
        }
        let turn = r.insert(NewOp::new(Omp::Critical));
        r.build_region(turn, &[], |r, _| {
            accumulate(r, reduction, reduction.total, term)?;
            Attempt::Ok(r.insert(NewOp::new(Omp::Terminator)))
        })?;
    }
    Ok(())
}

fn accumulate(r: &mut Rewriter<'_>, reduction: &Reduction, total: Value, term: Value) -> Attempt<()> {
    let before = r.load(reduction.ty, total);
    let after = r.inline_block(reduction.block, &[before, term]).operands[0];
    let after = r.lowered(after)?;
    r.store(after, total);
    Ok(())
}

/// The op that is all that a reduction's block does.
fn only_op(r: &Rewriter<'_>, block: Block) -> Option<Opcode> {
    let (body, mut ops) = (r.read(), r.read().ops(block));
    let (op, end, &[a, b]) = (ops.next()?, ops.next()?, body.block_args(block)) else { return None };
    let takes_both = op.operands() == [a, b] || op.operands() == [b, a];
    (takes_both && end.opcode() == Opcode::ScfReduceReturn && end.operands() == op.results()).then(|| op.opcode())
}

/// Whether an op has a neutral value of the lowered type `ty`. A float that LLVM lacks is an integer by now.
fn has_identity(r: &Rewriter<'_>, opcode: Opcode, ty: Type) -> bool {
    use Opcode as O;
    let on_floats = [O::ArithAddF, O::ArithMulF, O::ArithMaximumF, O::ArithMinimumF, O::ArithMaxNumF, O::ArithMinNumF];
    let on_bits = [O::ArithAddI, O::ArithMulI, O::ArithAndI, O::ArithOrI, O::ArithXOrI];
    let extremes = [O::ArithMaxSI, O::ArithMaxUI, O::ArithMinSI, O::ArithMinUI];
    r.cx.float_kind(ty).is_some() && on_floats.contains(&opcode)
        || r.cx.int_width(ty).is_some() && (on_bits.contains(&opcode) || extremes.contains(&opcode))
}

/// The name of the `omp.declare_reduction` for a block that is one op with a neutral value.
fn recipe(r: &mut Rewriter<'_>, block: Block, ty: Type) -> Option<Attr> {
    let opcode = only_op(r, block).filter(|&opcode| has_identity(r, opcode, ty))?;
    let cx = r.cx;
    let root = NewOp::new(Omp::DeclareReduction).attrs(cx.dict_attr([(key::TYPE, cx.type_attr(ty))]));
    let mut symbol = r.new_symbol(root);
    r.edit_symbol(&mut symbol, |r| {
        let root = r.read().root().id();
        let give = |r: &mut Rewriter<'_>, value| r.insert(NewOp::new(Omp::Yield).operands(&[value]));
        r.build_region(root, &[ty], |r, _| {
            // Adding a positive zero would turn a sum of negative zeros positive.
            let value =
                if opcode == Opcode::ArithAddF { r.arith_float(ty, -0.0) } else { r.arith_identity(opcode, ty) };
            give(r, value)
        });
        r.build_region(root, &[ty; 2], |r, pair| {
            let combined = r.op(opcode, pair[0], pair[1]);
            give(r, combined)
        });
        while r.read().root().regions().len() < Omp::DeclareReduction.def().regions.least() {
            r.body().add_region(root);
        }
    });
    let identity = cx.array_attr([cx.string_attr(opcode.name()), cx.type_attr(ty)]);
    let name = r.share("reduction", identity, |_| symbol);
    Some(cx.symbol_attr(cx.bytes(name)))
}
