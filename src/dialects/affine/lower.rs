//! To scf, arith and memref.

use super::key;
use super::maps::{LOWER, UPPER, arity, map_of, position};
use crate::convert::{Attempt, Old, Rewriter, Values};
use crate::dialects::arith::Combiner;
use crate::dialects::llvm::emit::without;
use crate::dialects::memref::ops::DYNAMIC;
use crate::ir::{AffineExpr, AffineMap, AffineOp, AffineRelation, Attr, Flags, NewOp, Opcode, Predicate, Type, Value};

fn index(r: &mut Rewriter<'_>, number: i64) -> Value {
    r.arith_int(Type::INDEX, number)
}

/// The remainder that has the sign of its positive divisor.
fn modulo(r: &mut Rewriter<'_>, lhs: Value, rhs: Value) -> Value {
    let (remainder, zero) = (r.op(Opcode::ArithRemSI, lhs, rhs), index(r, 0));
    let (is_negative, raised) =
        (r.arith_compare(Predicate::Slt, remainder, zero), r.op(Opcode::ArithAddI, remainder, rhs));
    r.arith_select(is_negative, raised, remainder)
}

/// A map with its operands.
#[derive(Clone, Copy)]
struct Applied<'a>(&'a AffineMap, &'a [Value]);

impl Applied<'_> {
    fn value(self, r: &mut Rewriter<'_>, expr: &AffineExpr) -> Value {
        let (op, [lhs, rhs]) = match expr {
            AffineExpr::Constant(number) => return index(r, *number),
            AffineExpr::Binary(op, parts) => (op, parts.each_ref().map(|part| self.value(r, part))),
            leaf => return self.1[position(self.0, leaf)],
        };
        match op {
            AffineOp::Add => r.op(Opcode::ArithAddI, lhs, rhs),
            AffineOp::Mul => r.binary(Opcode::ArithMulI, lhs, rhs, Flags::NSW),
            AffineOp::Mod => modulo(r, lhs, rhs),
            AffineOp::FloorDiv => r.op(Opcode::ArithFloorDivSI, lhs, rhs),
            AffineOp::CeilDiv => r.op(Opcode::ArithCeilDivSI, lhs, rhs),
        }
    }

    fn values(self, r: &mut Rewriter<'_>) -> Values {
        self.0.results.iter().map(|result| self.value(r, result)).collect()
    }

    /// Some of the results, of which there is at least one, combined by `opcode`.
    fn extreme(self, r: &mut Rewriter<'_>, opcode: Opcode, results: &[AffineExpr]) -> Value {
        let mut extreme = self.value(r, &results[0]);
        for result in &results[1..] {
            let other = self.value(r, result);
            extreme = r.op(opcode, extreme, other);
        }
        extreme
    }
}

pub(super) fn application(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let map = map_of(r.original(old), key::MAP).clone();
    let opcode = if old.opcode == Opcode::AffineMin { Opcode::ArithMinSI } else { Opcode::ArithMaxSI };
    let result = Applied(&map, &old.operands).extreme(r, opcode, &map.results);
    r.replace(old, &[result]);
    Ok(())
}

/// The last `count` elements of the basis. An outer bound before them has no part in the result.
fn inner_sizes(r: &mut Rewriter<'_>, old: &Old, count: usize) -> Vec<Value> {
    let op = r.original(old);
    let (basis, mut dynamic) =
        (op.numbers_attr(key::STATIC_BASIS).to_vec(), op.group("dynamic_basis").to_vec().into_iter());
    let mut sizes = Vec::new();
    for size in basis {
        sizes.extend(if size == DYNAMIC { dynamic.next() } else { Some(index(r, size)) });
    }
    sizes.split_off(sizes.len() - count)
}

pub(super) fn delinearize(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (mut rest, mut indices) = (old.operands[0], Vec::new());
    for size in inner_sizes(r, old, old.results.len() - 1).into_iter().rev() {
        indices.push(modulo(r, rest, size));
        rest = r.op(Opcode::ArithFloorDivSI, rest, size);
    }
    indices.push(rest);
    indices.reverse();
    r.replace(old, &indices);
    Ok(())
}

pub(super) fn linearize(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let indices = r.original(old).group("multi_index").to_vec();
    let mut total = indices[0];
    for (size, &next) in inner_sizes(r, old, indices.len() - 1).into_iter().zip(&indices[1..]) {
        let scaled = r.binary(Opcode::ArithMulI, total, size, Flags::NSW);
        total = r.binary(Opcode::ArithAddI, scaled, next, Flags::NSW);
    }
    r.replace(old, &[total]);
    Ok(())
}

pub(super) fn access(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (map, first) = (map_of(r.original(old), key::MAP).clone(), r.original(old).operand_range("indices").start);
    let subscripts = Applied(&map, &old.operands[first..]).values(r);
    let opcode = match old.opcode {
        Opcode::AffineLoad => Opcode::MemRefLoad,
        Opcode::AffineStore => Opcode::MemRefStore,
        Opcode::AffineVectorLoad => Opcode::VecLoad,
        Opcode::AffineVectorStore => Opcode::VecStore,
        _ => Opcode::MemRefPrefetch,
    };
    let (operands, attrs) = ([&old.operands[..first], &subscripts].concat(), without(r.cx, old.attrs, &[key::MAP]));
    let new = r.insert(NewOp::new(opcode).operands(&operands).results(&old.result_types).attrs(attrs));
    let results = Values::from(r.read().op(new).results());
    r.replace(old, &results);
    Ok(())
}

/// Makes a structured op one of scf, whose regions then end in `terminator`.
fn restructure(
    r: &mut Rewriter<'_>,
    old: &Old,
    (opcode, terminator): (Opcode, Opcode),
    operands: &[Value],
    attrs: Attr,
) {
    let ends: Vec<_> =
        (0..r.original(old).regions().len()).filter_map(|at| r.original(old).region_end(at)).map(Old::of).collect();
    for end in ends {
        r.rename(&end, terminator, end.attrs);
    }
    r.body().set_operands(old.id, operands);
    r.rename(old, opcode, attrs);
}

fn own_attrs(r: &Rewriter<'_>, old: &Old) -> Attr {
    let properties = old.opcode.def().properties.iter().map(|property| property.key);
    without(r.cx, old.attrs, &properties.chain([crate::ir::key::OPERAND_SEGMENT_SIZES]).collect::<Vec<_>>())
}

pub(super) fn counted_loop(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let mut operands = Vec::new();
    for (group, (key, opcode)) in
        [(key::LOWER_BOUND_MAP, Opcode::ArithMaxSI), (key::UPPER_BOUND_MAP, Opcode::ArithMinSI)].into_iter().enumerate()
    {
        let (map, range) = (map_of(r.original(old), key).clone(), r.original(old).operand_range(group));
        operands.push(Applied(&map, &old.operands[range]).extreme(r, opcode, &map.results));
    }
    let step = r.original(old).int_attr(key::STEP).unwrap_or(1);
    operands.push(index(r, step));
    operands.extend(r.original(old).group("inits"));
    restructure(r, old, (Opcode::ScfFor, Opcode::ScfYield), &operands, own_attrs(r, old));
    Ok(())
}

pub(super) fn conditional(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let cx = r.cx;
    let set = cx.entry(old.attrs, key::CONDITION).and_then(|set| cx.as_affine_set(set)).expect("the op is verified");
    let (values, zero) = (Applied(&set.map, &old.operands).values(r), index(r, 0));
    let mut all_hold = None;
    for (value, &relation) in values.into_iter().zip(&set.relations) {
        let holds =
            r.arith_compare(if relation == AffineRelation::Zero { Predicate::Eq } else { Predicate::Sge }, value, zero);
        all_hold = Some(all_hold.map_or(holds, |so_far| r.op(Opcode::ArithAndI, so_far, holds)));
    }
    let condition = all_hold.unwrap_or_else(|| r.arith_int(Type::I1, 1));
    restructure(r, old, (Opcode::ScfIf, Opcode::ScfYield), &[condition], own_attrs(r, old));
    Ok(())
}

pub(super) fn parallel(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (cx, mut rest) = (r.cx, &old.operands[..]);
    let mut groups: [Vec<Value>; 4] = Default::default();
    for (bounds, (side, opcode)) in groups.iter_mut().zip([(LOWER, Opcode::ArithMaxSI), (UPPER, Opcode::ArithMinSI)]) {
        let (stated, divided) = side.of(r.original(old)).expect("the op is verified");
        let (map, results) = (stated.clone(), divided.into_iter().map(<[_]>::to_vec).collect::<Vec<_>>());
        let own;
        (own, rest) = rest.split_at(arity(&map));
        bounds.extend(results.iter().map(|results| Applied(&map, own).extreme(r, opcode, results)));
    }
    let items = |key| cx.entry(old.attrs, key).map_or(&[][..], |list| cx.items(list));
    groups[2] = items(key::STEPS).iter().map(|&step| index(r, cx.as_i64(step).unwrap_or(1))).collect();
    let combiners: Vec<_> = items(key::REDUCTIONS).iter().filter_map(|&kind| Combiner::of(cx, kind)?.opcode).collect();
    groups[3] = combiners.iter().zip(&old.result_types).map(|(&opcode, &ty)| r.arith_identity(opcode, ty)).collect();

    let end = r.original(old).region_end(0).expect("the op is verified").id();
    for (&opcode, &ty) in combiners.iter().zip(&old.result_types) {
        r.build_region(end, &[ty, ty], |r, args| {
            let combined = r.op(opcode, args[0], args[1]);
            r.insert(NewOp::new(Opcode::ScfReduceReturn).operands(&[combined]));
        });
    }
    if groups[0].is_empty() {
        // scf's loop needs a dimension, so one that runs once stands for none.
        let block = r.original(old).blocks().next().expect("the op is verified");
        r.body().add_block_arg(block, Type::INDEX);
        for (group, number) in groups.iter_mut().zip([0, 1, 1]) {
            group.push(index(r, number));
        }
    }
    let attrs = cx.with_group_sizes(own_attrs(r, old), groups.iter().map(Vec::len));
    restructure(r, old, (Opcode::ScfParallel, Opcode::ScfReduce), &groups.concat(), attrs);
    Ok(())
}
