//! To the LLVM dialect.

pub(super) mod division;
mod float;

use smallvec::smallvec;

use crate::Diagnostic;
use crate::convert::{Attempt, Old, Rewriter, Values, constant_int, show};
use crate::dialects::llvm::{Predicate, Sign};
use crate::ir::{NewOp, Opcode, Type, TypeData, Value};

/// The ops that LLVM has as they are.
fn counterpart(opcode: Opcode) -> Option<Opcode> {
    paired_with! { opcode in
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
    let (types, operands) = (r.lowered_types(&old.result_types)?, r.all_lowered(&old.operands)?);
    let results = match old.opcode {
        Opcode::ArithConstant => smallvec![r.lower_literal(old)?],
        Opcode::ArithSelect if old.operand_types[0] == Type::I1 => row(r, old, &operands, &types)?,
        _ if let TypeData::MemRef { .. } = r.cx.type_data(old.result_types[0]) => {
            smallvec![reinterpreted(r, old, operands[0])?]
        }
        _ => r.each_row(&operands, &types, &mut |r, operands, types| row(r, old, operands, types))?,
    };
    r.replace(old, &results);
    Ok(())
}

/// A cast of a memref's element type, which costs nothing if the elements keep their size.
fn reinterpreted(r: &mut Rewriter<'_>, old: &Old, descriptor: Value) -> Attempt<Value> {
    let (from, to) = (r.buffer(old.operand_types[0])?, r.buffer(old.result_types[0])?);
    if r.width(from.item) == r.width(to.item) && (from.offset, &from.strides) == (to.offset, &to.strides) {
        return Ok(descriptor);
    }
    let (name, from, to) = (old.opcode.name(), show(r.cx, old.operand_types[0]), show(r.cx, old.result_types[0]));
    Err(Diagnostic::error(format!("cannot lower '{name}' from {from} to {to}: the elements would have to be copied")))
}

/// Applies an op to scalars, or to vectors of one dimension.
fn row(r: &mut Rewriter<'_>, old: &Old, operands: &[Value], types: &[Type]) -> Attempt<Values> {
    let (ty, lhs, rhs) = (types[0], operands[0], operands[operands.len() - 1]);
    let result = match (old.opcode, counterpart(old.opcode)) {
        (Opcode::ArithBitcast, _) if r.type_of(lhs) == ty => lhs,
        (Opcode::ArithBitcast, _) => r.cast(Opcode::Bitcast, lhs, ty),
        (_, Some(opcode)) if float::takes_floats(r, old) => float::compute(r, old, opcode, operands, ty)?,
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
        (Opcode::ArithSIToFP, _) => float::from_int(r, old, lhs, Sign::Signed)?,
        (Opcode::ArithUIToFP, _) => float::from_int(r, old, lhs, Sign::Unsigned)?,
        (Opcode::ArithScalingExtF, _) => float::scale_up(r, old, lhs, rhs)?,
        (Opcode::ArithScalingTruncF, _) => float::scale_down(r, old, lhs, rhs)?,
        _ => float::convert(r, old, lhs)?,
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

/// Whether an op computes with floats of one type.
pub(super) fn is_float_arithmetic(opcode: Opcode) -> bool {
    use Opcode as O;
    matches!(counterpart(opcode), Some(O::FAdd | O::FSub | O::FMul | O::FDiv | O::FRem | O::FNeg | O::FCmp))
        || matches!(counterpart(opcode), Some(O::Maximum | O::Minimum | O::MaxNum | O::MinNum))
}
