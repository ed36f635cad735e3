//! The arith dialect.

use smallvec::smallvec;

use super::hints::show;
use super::rewriter::{Old, Rewriter, Sign, Types, Values, constant_int};
use super::{Attempt, arith_float};
use crate::Diagnostic;
use crate::ir::{NewOp, Opcode, Predicate, Type, TypeData, Value};

/// How many rows a vector of several dimensions may have, since each takes its own ops.
const ROWS: u64 = 1 << 13;

/// The ops that LLVM has as they are.
fn counterpart(opcode: Opcode) -> Option<Opcode> {
    macro_rules! pairs {
        ($($high:ident $low:ident),*) => { match opcode { $(Opcode::$high => Some(Opcode::$low),)* _ => None } };
    }
    pairs! {
        ArithAddI Add, ArithSubI Sub, ArithMulI Mul, ArithDivSI SDiv, ArithDivUI UDiv, ArithRemUI URem,
        ArithAndI And, ArithOrI Or, ArithXOrI Xor, ArithShLI Shl, ArithShRSI AShr, ArithShRUI LShr,
        ArithMaxSI SMax, ArithMaxUI UMax, ArithMinSI SMin, ArithMinUI UMin, ArithCmpI ICmp, ArithSelect Select,
        ArithAddF FAdd, ArithSubF FSub, ArithMulF FMul, ArithDivF FDiv, ArithRemF FRem, ArithNegF FNeg, ArithCmpF FCmp,
        ArithMaximumF Maximum, ArithMinimumF Minimum, ArithMaxNumF MaxNum, ArithMinNumF MinNum,
        ArithExtSI SExt, ArithExtUI ZExt, ArithTruncI Trunc, ArithBitcast Bitcast,
        ArithFPToSI FpToSi, ArithFPToUI FpToUi
    }
}

pub(super) fn lower(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let types: Types = old.result_types.iter().map(|&ty| r.config.lower_type(ty)).collect::<Attempt<_>>()?;
    let operands = r.all_lowered(&old.operands)?;
    let results = match old.opcode {
        Opcode::ArithConstant => smallvec![constant(r, old, types[0])?],
        Opcode::ArithSelect if old.operand_types[0] == Type::I1 => row(r, old, &operands, &types)?,
        _ if r.config.is_memref(old.result_types[0]) => smallvec![reinterpreted(r, old, operands[0])?],
        _ => {
            check_rows(r, old.result_types[0])?;
            each_row(r, old, &operands, &types)?
        }
    };
    r.replace(old, &results);
    Ok(())
}

/// `arith.constant` or `spirv.Constant`.
pub(super) fn constant(r: &mut Rewriter<'_>, old: &Old, ty: Type) -> Attempt<Value> {
    let value = r.cx.entry(old.attrs, "value").map(|value| r.config.lower_constant(value)).transpose()?;
    let attrs = r.cx.with_entry(old.attrs, "value", value);
    Ok(r.value(NewOp::new(Opcode::Constant).attrs(attrs), ty))
}

/// A cast of a memref's element type, which costs nothing if the elements keep their size.
fn reinterpreted(r: &mut Rewriter<'_>, old: &Old, descriptor: Value) -> Attempt<Value> {
    let (from, to) = (r.config.memref(old.operand_types[0])?, r.config.memref(old.result_types[0])?);
    if r.width(from.item) == r.width(to.item) && (from.offset, &from.strides) == (to.offset, &to.strides) {
        return Ok(descriptor);
    }
    let (name, from, to) = (old.opcode.name(), show(r.cx, old.operand_types[0]), show(r.cx, old.result_types[0]));
    Err(Diagnostic::error(format!("cannot lower '{name}' from {from} to {to}: the elements would have to be copied")))
}

fn check_rows(r: &Rewriter<'_>, ty: Type) -> Attempt<()> {
    let TypeData::Vector { shape, .. } = r.cx.type_data(ty) else { return Ok(()) };
    // Each level of the nested arrays costs ops, even one of length 1.
    let rows = shape.iter().rev().skip(1).fold(0_u64, |inner, &(len, _)| len.saturating_mul(inner.saturating_add(1)));
    if rows <= ROWS {
        return Ok(());
    }
    Err(Diagnostic::error(format!("cannot lower an op on {}: the limit is {ROWS} rows", show(r.cx, ty))))
}

/// Applies an op to each innermost vector of nested arrays.
fn each_row(r: &mut Rewriter<'_>, old: &Old, operands: &[Value], types: &[Type]) -> Attempt<Values> {
    let TypeData::Array { len, .. } = *r.cx.type_data(types[0]) else { return row(r, old, operands, types) };
    let inner_types: Types = types.iter().filter_map(|&ty| r.cx.member_type(ty, 0)).collect();
    let mut results: Values = types.iter().map(|&ty| r.poison(ty)).collect();
    for at in 0..len as i64 {
        let inner: Values = operands.iter().map(|&operand| r.extract_value(operand, &[at])).collect();
        for (result, part) in results.iter_mut().zip(each_row(r, old, &inner, &inner_types)?) {
            *result = r.insert_value(*result, part, &[at]);
        }
    }
    Ok(results)
}

/// Applies an op to scalars, or to vectors of one dimension.
fn row(r: &mut Rewriter<'_>, old: &Old, operands: &[Value], types: &[Type]) -> Attempt<Values> {
    let (ty, lhs, rhs) = (types[0], operands[0], operands[operands.len() - 1]);
    let result = match (old.opcode, counterpart(old.opcode)) {
        (Opcode::ArithBitcast, _) if r.type_of(lhs) == ty => lhs,
        (Opcode::ArithBitcast, _) => r.cast(Opcode::Bitcast, lhs, ty),
        (_, Some(opcode)) if arith_float::takes_floats(r, old) => arith_float::compute(r, old, opcode, operands, ty)?,
        (_, Some(opcode)) => r.value(old.renamed(opcode).operands(operands), ty),
        (Opcode::ArithAddUIExtended, _) => {
            let both = r.cx.struct_type(types);
            let both = r.value(NewOp::new(Opcode::UAddOverflow).operands(operands), both);
            return Ok(smallvec![r.extract_value(both, &[0]), r.extract_value(both, &[1])]);
        }
        (Opcode::ArithMulSIExtended, _) => return Ok(wide_product(r, lhs, rhs, Sign::Signed)),
        (Opcode::ArithMulUIExtended, _) => return Ok(wide_product(r, lhs, rhs, Sign::Unsigned)),
        (Opcode::ArithIndexCast, _) => r.resize(lhs, ty, Sign::Signed),
        (Opcode::ArithIndexCastUI, _) => r.resize(lhs, ty, Sign::Unsigned),
        (Opcode::ArithRemSI, _) => signed_remainder(r, lhs, rhs),
        (Opcode::ArithCeilDivSI, _) => rounded_quotient(r, lhs, rhs, Rounding::Up),
        (Opcode::ArithFloorDivSI, _) => rounded_quotient(r, lhs, rhs, Rounding::Down),
        (Opcode::ArithCeilDivUI, _) => unsigned_ceiling(r, lhs, rhs),
        (Opcode::ArithSIToFP, _) => arith_float::from_int(r, old, lhs, Sign::Signed)?,
        (Opcode::ArithUIToFP, _) => arith_float::from_int(r, old, lhs, Sign::Unsigned)?,
        (Opcode::ArithScalingExtF, _) => arith_float::scale_up(r, old, lhs, rhs)?,
        (Opcode::ArithScalingTruncF, _) => arith_float::scale_down(r, old, lhs, rhs)?,
        _ => arith_float::convert(r, old, lhs)?,
    };
    Ok(smallvec![result])
}

/// Only a divisor of zero is undefined here, whereas `srem` also traps on the least number and -1.
fn signed_remainder(r: &mut Rewriter<'_>, lhs: Value, rhs: Value) -> Value {
    let ty = r.type_of(lhs);
    if r.width(ty) == 1 {
        return r.splat(ty, 0);
    }
    if constant_int(r.body(), rhs).is_some_and(|divisor| divisor != -1) {
        return r.op(Opcode::SRem, lhs, rhs);
    }
    let (is_minus_one, one) = (r.compare(Predicate::Eq, rhs, -1), r.splat(ty, 1));
    let divisor = r.select(is_minus_one, one, rhs);
    r.op(Opcode::SRem, lhs, divisor)
}

/// The low and the high half of a product.
fn wide_product(r: &mut Rewriter<'_>, lhs: Value, rhs: Value, sign: Sign) -> Values {
    let ty = r.type_of(lhs);
    let wide = r.cx.with_scalar_type(ty, r.cx.int_type(2 * r.width(ty)));
    let (lhs, rhs) = (r.resize(lhs, wide, sign), r.resize(rhs, wide, sign));
    let product = r.op(Opcode::Mul, lhs, rhs);
    let low = r.cast(Opcode::Trunc, product, ty);
    let high = r.op_with(Opcode::LShr, product, r.width(ty).into());
    smallvec![low, r.cast(Opcode::Trunc, high, ty)]
}

enum Rounding {
    Up,
    Down,
}

/// Division rounds toward zero, which is one off if it is inexact and zero lies the other way.
fn rounded_quotient(r: &mut Rewriter<'_>, lhs: Value, rhs: Value, rounding: Rounding) -> Value {
    let (wrong_side, correction) = match rounding {
        Rounding::Up => (Predicate::Sge, 1),
        Rounding::Down => (Predicate::Slt, -1),
    };
    let (quotient, remainder) = (r.op(Opcode::SDiv, lhs, rhs), r.op(Opcode::SRem, lhs, rhs));
    let signs = r.op(Opcode::Xor, lhs, rhs);
    let (inexact, wrong_side) = (r.compare(Predicate::Ne, remainder, 0), r.compare(wrong_side, signs, 0));
    let (is_off, corrected) = (r.op(Opcode::And, inexact, wrong_side), r.op_with(Opcode::Add, quotient, correction));
    r.select(is_off, corrected, quotient)
}

fn unsigned_ceiling(r: &mut Rewriter<'_>, lhs: Value, rhs: Value) -> Value {
    let (quotient, remainder) = (r.op(Opcode::UDiv, lhs, rhs), r.op(Opcode::URem, lhs, rhs));
    let (inexact, next) = (r.compare(Predicate::Ne, remainder, 0), r.op_with(Opcode::Add, quotient, 1));
    r.select(inexact, next, quotient)
}
