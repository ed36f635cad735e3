//! Applies `omp.tile` and `omp.unroll_heuristic` to their canonical loops, before those are lowered.

use rustc_hash::FxHashMap;

use super::super::code::constant_again;
use super::super::refusals::unsupported;
use super::implied_binding;
use crate::convert::{Attempt, Rewriter};
use crate::dialects::llvm::emit::Sign;
use crate::dialects::llvm::{self, Predicate};
use crate::dialects::omp::clauses::{operand, region_arguments};
use crate::dialects::omp::structure::members;
use crate::dialects::omp::{Omp, key};
use crate::ir::{Attr, NewOp, Op, OpRef, Opcode, Value};

/// Settles, in a whole function, what needs the constructs to be still in their places.
pub(crate) fn transform(r: &mut Rewriter<'_>) -> Attempt<()> {
    let body = r.read();
    let bindings: Vec<_> = body.walk().filter_map(|op| Some((op.id(), implied_binding(op)?))).collect();
    let written = body.walk().filter(|op| op.opcode() == Omp::CanonicalLoop);
    let mut loops: FxHashMap<_, _> = written.filter_map(|op| Some((operand(op, "cli")?, op.id()))).collect();
    let is_transformation = |op: &OpRef<'_>| matches!(op.opcode(), Omp::Tile | Omp::UnrollHeuristic);
    let transformations: Vec<_> = body.walk().filter(is_transformation).map(OpRef::id).collect();

    for (op, binding) in bindings {
        r.body().set_attr(op, key::BIND_KIND, Some(binding));
    }
    for id in transformations {
        let op = r.read().op(id);
        let is_tile = op.opcode() == Omp::Tile;
        let applyees = op.group(if is_tile { "applyees" } else { "applyee" }).iter().map(|handle| loops.remove(handle));
        let applyees =
            applyees.collect::<Option<Vec<_>>>().ok_or_else(|| unsupported(op, "before its loop is generated"))?;
        if is_tile {
            let generatees = op.group("generatees").to_vec();
            loops.extend(generatees.into_iter().zip(tile(r, id, &applyees)?));
        } else {
            let unroll = r.cx.dialect_attr("llvm.loop_unroll", [("disable", Attr::FALSE)]);
            let annotation = r.cx.dialect_attr("llvm.loop_annotation", [("unroll", unroll)]);
            r.body().set_attr(applyees[0], llvm::key::LOOP_ANNOTATION, Some(annotation));
        }
        r.body().erase_op(id);
    }
    Ok(())
}

/// Replaces a nest by loops over its tiles and then loops inside a tile, and gives those.
fn tile(r: &mut Rewriter<'_>, op: Op, nest: &[Op]) -> Attempt<Vec<Op>> {
    let body = r.read();
    let is_perfect =
        |pair: &[Op]| members(body.op(pair[0])).all(|it| it.id() == pair[1] || it.opcode() == Omp::Terminator);
    let innermost = body.op(nest[nest.len() - 1]).blocks().collect::<Vec<_>>();
    let is_nested = |pair: &[Op]| body.op(pair[1]).parent().map(OpRef::id) == Some(pair[0]);
    if innermost.is_empty() || !nest.windows(2).all(|pair| is_nested(pair) && is_perfect(pair)) {
        return Err(unsupported(body.op(op), "unless its loops are perfectly nested"));
    }
    let stated = body.op(op).group("sizes").to_vec();
    let r = &mut r.before(nest[0]);
    let (mut counts, mut sizes, mut tile_counts) = (Vec::new(), Vec::new(), Vec::new());
    for (&original, size) in nest.iter().zip(stated) {
        let (count, size) = (r.read().op(original).operands()[0], constant_again(r, size).unwrap_or(size));
        let (count, size) = (r.lowered(count)?, r.lowered(size)?);
        let ty = r.type_of(count);
        let size = r.resize(size, ty, Sign::Unsigned);
        let (whole, rest) = (r.op(Opcode::UDiv, count, size), r.op(Opcode::URem, count, size));
        let has_rest = r.compare(Predicate::Ne, rest, 0);
        let partial = r.resize(has_rest, ty, Sign::Unsigned);
        tile_counts.push(r.op(Opcode::Add, whole, partial));
        counts.push(count);
        sizes.push(size);
    }

    let mut generated = Vec::new();
    let tiles: Vec<_> = tile_counts.into_iter().map(|count| open_loop(r, count, &mut generated)).collect();
    let (mut starts, mut lengths) = (Vec::new(), Vec::new());
    for ((tile, size), count) in tiles.into_iter().zip(sizes).zip(counts) {
        let start = r.op(Opcode::Mul, tile, size);
        let left = r.op(Opcode::Sub, count, start);
        starts.push(start);
        lengths.push(r.op(Opcode::UMin, left, size));
    }
    let offsets: Vec<_> = lengths.into_iter().map(|length| open_loop(r, length, &mut generated)).collect();
    for ((&original, start), offset) in nest.iter().zip(starts).zip(offsets) {
        let (old, new) = (region_arguments(r.read().op(original))[0], r.op(Opcode::Add, start, offset));
        r.substitute(old, new);
    }

    r.br(innermost[0], &[]);
    let home = r.read().op(generated[generated.len() - 1]).regions()[0];
    r.body().set_block_args(innermost[0], &[]);
    for block in innermost {
        r.body().move_block(block, home, None);
    }
    r.body().erase_op(nest[0]);
    Ok(generated)
}

/// Inserts a loop, as the last op of the one before if there is one, and goes on inside it.
fn open_loop(r: &mut Rewriter<'_>, count: Value, generated: &mut Vec<Op>) -> Value {
    let (op, ty) = (r.insert(NewOp::new(Omp::CanonicalLoop).operands(&[count])), r.type_of(count));
    if !generated.is_empty() {
        r.insert(NewOp::new(Omp::Terminator));
    }
    generated.push(op);
    let region = r.body().add_region(op);
    let block = r.body().append_block(region);
    r.move_to_end(block);
    r.body().add_block_arg(block, ty)
}
