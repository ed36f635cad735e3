//! The arith dialect.

use smallvec::smallvec;

use super::Attempt;
use super::hints::{removed_by, show};
use super::rewriter::{Old, Rewriter, Sign, Types, Values, case};
use crate::Diagnostic;
use crate::dialect::{arith, enums};
use crate::ir::{FloatKind, NewOp, Opcode, Predicate, Type, TypeData, Value};

/// How many rows a vector of several dimensions may have, since each takes its own ops.
const ROWS: u64 = 1 << 13;

/// The ops that LLVM has as they are.
fn counterpart(opcode: Opcode) -> Option<Opcode> {
    macro_rules! pairs {
        ($($high:ident $low:ident),*) => { match opcode { $(Opcode::$high => Some(Opcode::$low),)* _ => None } };
    }
    pairs! {
        ArithAddI Add, ArithSubI Sub, ArithMulI Mul, ArithDivSI SDiv, ArithDivUI UDiv, ArithRemSI SRem, ArithRemUI URem,
        ArithAndI And, ArithOrI Or, ArithXOrI Xor, ArithShLI Shl, ArithShRSI AShr, ArithShRUI LShr,
        ArithMaxSI SMax, ArithMaxUI UMax, ArithMinSI SMin, ArithMinUI UMin, ArithCmpI ICmp, ArithSelect Select,
        ArithAddF FAdd, ArithSubF FSub, ArithMulF FMul, ArithDivF FDiv, ArithRemF FRem, ArithNegF FNeg, ArithCmpF FCmp,
        ArithMaximumF Maximum, ArithMinimumF Minimum, ArithMaxNumF MaxNum, ArithMinNumF MinNum,
        ArithExtSI SExt, ArithExtUI ZExt, ArithTruncI Trunc, ArithExtF FpExt, ArithBitcast Bitcast,
        ArithSIToFP SiToFp, ArithUIToFP UiToFp, ArithFPToSI FpToSi, ArithFPToUI FpToUi
    }
}

pub(super) fn lower(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let types: Types = old.result_types.iter().map(|&ty| r.config.lower_type(ty)).collect::<Attempt<_>>()?;
    let operands = r.all_lowered(&old.operands)?;
    let results = match old.opcode {
        Opcode::ArithConstant => smallvec![constant(r, old, types[0])?],
        Opcode::ArithSelect if old.operand_types[0] == Type::I1 => row(r, old, &operands, &types),
        _ if r.config.is_memref(old.result_types[0]) => smallvec![reinterpreted(r, old, operands[0])?],
        _ => {
            check_floats(r, old)?;
            check_rows(r, old.result_types[0])?;
            each_row(r, old, &operands, &types)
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

/// A float that LLVM lacks is only its bits, so there is no arithmetic on it.
fn check_floats(r: &Rewriter<'_>, old: &Old) -> Attempt<()> {
    let is_scaling = matches!(old.opcode, Opcode::ArithScalingExtF | Opcode::ArithScalingTruncF);
    let lacks = |&(at, &ty): &(usize, &Type)| match r.cx.float_kind(r.cx.scalar_type(ty)) {
        Some(FloatKind::F8E8M0FNU) if is_scaling && at == 1 => false,
        kind => kind.is_some_and(|kind| !kind.is_llvm()),
    };
    let lacking = old.operand_types.iter().chain(&old.result_types).enumerate().find(lacks);
    let Some((_, &ty)) = lacking.filter(|_| !matches!(old.opcode, Opcode::ArithBitcast | Opcode::ArithSelect)) else {
        return Ok(());
    };
    let error =
        Diagnostic::error(format!("cannot lower '{}' on {}, which LLVM lacks", old.opcode.name(), show(r.cx, ty)));
    Err(error.with_note(removed_by("--convert-arith-to-apfloat")))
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
fn each_row(r: &mut Rewriter<'_>, old: &Old, operands: &[Value], types: &[Type]) -> Values {
    let TypeData::Array { len, .. } = *r.cx.type_data(types[0]) else { return row(r, old, operands, types) };
    let inner_types: Types = types.iter().filter_map(|&ty| r.cx.member_type(ty, 0)).collect();
    let mut results: Values = types.iter().map(|&ty| r.poison(ty)).collect();
    for at in 0..len as i64 {
        let inner: Values = operands.iter().map(|&operand| r.extract_value(operand, &[at])).collect();
        for (result, part) in results.iter_mut().zip(each_row(r, old, &inner, &inner_types)) {
            *result = r.insert_value(*result, part, &[at]);
        }
    }
    results
}

/// Applies an op to scalars, or to vectors of one dimension.
fn row(r: &mut Rewriter<'_>, old: &Old, operands: &[Value], types: &[Type]) -> Values {
    let (ty, lhs, rhs) = (types[0], operands[0], operands[operands.len() - 1]);
    if let Some(opcode) = counterpart(old.opcode) {
        return smallvec![r.value(old.renamed(opcode).operands(operands), ty)];
    }
    smallvec![match old.opcode {
        Opcode::ArithAddUIExtended => {
            let both = r.cx.struct_type(types);
            let both = r.value(NewOp::new(Opcode::UAddOverflow).operands(operands), both);
            return [0, 1].into_iter().map(|field| r.extract_value(both, &[field])).collect();
        }
        Opcode::ArithMulSIExtended => return wide_product(r, lhs, rhs, Sign::Signed),
        Opcode::ArithMulUIExtended => return wide_product(r, lhs, rhs, Sign::Unsigned),
        Opcode::ArithIndexCast => r.resize(lhs, ty, Sign::Signed),
        Opcode::ArithIndexCastUI => r.resize(lhs, ty, Sign::Unsigned),
        Opcode::ArithCeilDivSI => rounded_quotient(r, lhs, rhs, Rounding::Up),
        Opcode::ArithFloorDivSI => rounded_quotient(r, lhs, rhs, Rounding::Down),
        Opcode::ArithCeilDivUI => unsigned_ceiling(r, lhs, rhs),
        Opcode::ArithTruncF => truncated(r, old, lhs, ty),
        Opcode::ArithScalingExtF => {
            let (value, scale) =
                (r.value(NewOp::new(Opcode::FpExt).operands(&[lhs]).flags(old.flags), ty), scale(r, rhs, ty));
            r.binary(Opcode::FMul, value, scale, old.flags)
        }
        _ => {
            let wide = r.type_of(lhs);
            let scale = scale(r, rhs, wide);
            let scaled = r.binary(Opcode::FDiv, lhs, scale, old.flags);
            truncated(r, old, scaled, ty)
        }
    }]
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

fn truncated(r: &mut Rewriter<'_>, old: &Old, value: Value, ty: Type) -> Value {
    /// LLVM's names for the cases of [`arith::ROUNDING`].
    const MODES: [&str; 5] = ["tonearest", "downward", "upward", "towardzero", "tonearestaway"];
    let cx = r.cx;
    let Some(mode) = cx.entry(old.attrs, "roundingmode").and_then(|mode| arith::ROUNDING.read(cx, mode)) else {
        return r.value(old.renamed(Opcode::FpTrunc).operands(&[value]), ty);
    };
    let attrs = cx.with_entry(old.attrs, "roundingmode", case(cx, &enums::ROUNDING, MODES[mode as usize]));
    let attrs = cx.with_entry(attrs, "fpExceptionBehavior", case(cx, &enums::FP_EXCEPTIONS, "ignore"));
    r.value(NewOp::new(Opcode::ConstrainedFpTrunc).operands(&[value]).attrs(attrs), ty)
}

/// The power of two, as a `ty`, that a scale stands for: only the eight bits of its exponent count.
fn scale(r: &mut Rewriter<'_>, scale: Value, ty: Type) -> Value {
    const MANTISSA_BITS: i64 = 23;
    const NAN_EXPONENT: i64 = 0xFF;
    let (floats, ints) = (r.cx.with_scalar_type(ty, Type::F32), r.cx.with_scalar_type(ty, Type::I32));
    let scale_type = r.type_of(scale);
    let exponent = if r.cx.scalar_type(scale_type) == Type::I8 {
        r.cast(Opcode::ZExt, scale, ints)
    } else {
        let single = r.convert(scale, floats, Opcode::FpTrunc, Opcode::FpExt);
        let bits = r.cast(Opcode::Bitcast, single, ints);
        let high = r.op_with(Opcode::LShr, bits, MANTISSA_BITS);
        r.op_with(Opcode::And, high, NAN_EXPONENT)
    };
    let (is_nan, nan) = (r.compare(Predicate::Eq, exponent, NAN_EXPONENT), r.splat(ints, -1));
    let bits = r.op_with(Opcode::Shl, exponent, MANTISSA_BITS);
    let bits = r.select(is_nan, nan, bits);
    let single = r.cast(Opcode::Bitcast, bits, floats);
    r.convert(single, ty, Opcode::FpTrunc, Opcode::FpExt)
}
