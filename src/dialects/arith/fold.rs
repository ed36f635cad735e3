//! Folds. Most ops mean what one of LLVM's does, and share its.

use super::key;
use crate::analysis::bits::{self, Sign};
use crate::analysis::literal::NARROW_INDEX;
use crate::analysis::{self, Lane, Speculate};
use crate::dialects::llvm::effects::is_safe_divisor;
use crate::dialects::llvm::fold::{Like, can_evaluate, evaluate_as, integer};
use crate::ir::{DataLayout, Int, OpRef, Opcode, Type};
use crate::pass::{Evaluate, Evaluator, Fold, Folded, Inputs, Materialize};

pub(super) const FOLD: Fold = Fold(fold);
pub(super) const EVALUATE: Evaluate = Evaluate::Table(evaluator);
/// Also for the dialects that have no constants of their own.
pub(crate) const MATERIALIZE: Materialize = Materialize::Literal(Opcode::ArithConstant);
pub(super) const SPECULATE: Speculate = Speculate(|op| is_always_defined(op.opcode(), op));

/// The op of the LLVM dialect that means the same.
pub(crate) fn counterpart(opcode: Opcode) -> Option<Opcode> {
    paired_with! { opcode in
        ArithAddI Add, ArithSubI Sub, ArithMulI Mul, ArithDivSI SDiv, ArithDivUI UDiv, ArithRemSI SRem, ArithRemUI URem,
        ArithAndI And, ArithOrI Or, ArithXOrI Xor, ArithShLI Shl, ArithShRSI AShr, ArithShRUI LShr,
        ArithMaxSI SMax, ArithMaxUI UMax, ArithMinSI SMin, ArithMinUI UMin, ArithCmpI ICmp, ArithSelect Select,
        ArithAddF FAdd, ArithSubF FSub, ArithMulF FMul, ArithDivF FDiv, ArithRemF FRem, ArithNegF FNeg, ArithCmpF FCmp,
        ArithMaximumF Maximum, ArithMinimumF Minimum, ArithMaxNumF MaxNum, ArithMinNumF MinNum,
        ArithExtSI SExt, ArithExtUI ZExt, ArithTruncI Trunc, ArithExtF FpExt, ArithTruncF FpTrunc, ArithBitcast Bitcast,
        ArithSIToFP SiToFp, ArithUIToFP UiToFp, ArithFPToSI FpToSi, ArithFPToUI FpToUi
    }
}

fn is_rounded_division(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::ArithCeilDivSI | Opcode::ArithCeilDivUI | Opcode::ArithFloorDivSI)
}

/// Whether `op`, which means what `opcode` does, is defined for any operands that it may get.
pub(crate) fn is_always_defined(opcode: Opcode, op: OpRef<'_>) -> bool {
    let is_division = is_rounded_division(opcode)
        || matches!(counterpart(opcode), Some(Opcode::SDiv | Opcode::UDiv | Opcode::SRem | Opcode::URem));
    !is_division || is_safe_divisor(op, op.operands()[1])
}

/// One lane of an op that means what the binary `opcode` does.
pub(crate) fn evaluate_binary(opcode: Opcode, inputs: Inputs<'_>) -> Option<Lane> {
    if is_rounded_division(opcode) {
        Some(rounded_division(opcode, inputs))
    } else {
        evaluate_as(counterpart(opcode)?, inputs)
    }
}

fn evaluator(op: OpRef<'_>) -> Option<Evaluator> {
    Some(match op.opcode() {
        opcode if is_rounded_division(opcode) => |it| evaluate_binary(it.op.opcode(), it),
        Opcode::ArithTruncF if op.int_attr(key::ROUNDINGMODE).is_some_and(|mode| mode != TO_NEAREST_EVEN) => {
            return None;
        }
        Opcode::ArithIndexCast => |it| Some(Some(bits::resize(&it.args[0], it.width, Sign::Signed))),
        Opcode::ArithIndexCastUI => |it| Some(Some(bits::resize(&it.args[0], it.width, Sign::Unsigned))),
        Opcode::ArithBitcast => |it| Some(Some(it.args[0].clone())),
        Opcode::ArithAddUIExtended => |it| match it.result {
            0 => Some(Some(bits::add(&it.args[0], &it.args[1]))),
            _ => Some(Some(Int::new(
                1,
                integer::overflows(Opcode::Add, &it.args[0], &it.args[1], Sign::Unsigned).into(),
            ))),
        },
        Opcode::ArithMulSIExtended => |inputs| Some(half_of_product(inputs, Sign::Signed)),
        Opcode::ArithMulUIExtended => |inputs| Some(half_of_product(inputs, Sign::Unsigned)),
        opcode if can_evaluate(counterpart(opcode)?) => |it| evaluate_as(counterpart(it.op.opcode())?, it),
        _ => return None,
    })
}

const TO_NEAREST_EVEN: i64 = 0;

fn rounded_division(opcode: Opcode, Inputs { args, width, .. }: Inputs<'_>) -> Lane {
    let sign = if opcode == Opcode::ArithCeilDivUI { Sign::Unsigned } else { Sign::Signed };
    let (quotient, remainder) = bits::divide(&args[0], &args[1], sign)?;
    let is_negative = sign == Sign::Signed && args[0].is_negative() != args[1].is_negative();
    let correction = match (opcode == Opcode::ArithFloorDivSI, is_negative) {
        _ if remainder.is_zero() => 0,
        (true, true) => -1,
        (false, false) => 1,
        _ => 0,
    };
    Some(bits::add(&quotient, &Int::new(width, correction)))
}

fn half_of_product(Inputs { args, result, width, .. }: Inputs<'_>, sign: Sign) -> Lane {
    let product = bits::multiply(&bits::resize(&args[0], 2 * width, sign), &bits::resize(&args[1], 2 * width, sign));
    Some(bits::resize(&bits::changed(&product, |bits| bits.lshr_(result * width as usize)), width, sign))
}

fn fold(op: OpRef<'_>, layout: &DataLayout) -> Option<Folded> {
    match op.opcode() {
        Opcode::ArithIndexCast | Opcode::ArithIndexCastUI => index_round_trip(op, layout),
        Opcode::ArithBitcast if op.operand_type(0) == op.result_type() => Some(op.operands()[0].into()),
        opcode if is_rounded_division(opcode) => {
            (analysis::scalar(op.body(), op.operands()[1])?.to_u64()? == 1).then(|| op.operands()[0].into())
        }
        _ => Like::new(op, counterpart)?.fold(),
    }
}

/// A cast that undoes another, through a type that is wide enough whatever the width of `index` is.
fn index_round_trip(op: OpRef<'_>, layout: &DataLayout) -> Option<Folded> {
    let is_cast = |inner: &OpRef<'_>| matches!(inner.opcode(), Opcode::ArithIndexCast | Opcode::ArithIndexCastUI);
    let inner = op.body().defining_op(op.operands()[0]).filter(is_cast)?;
    let cx = op.context();
    let [from, middle] = [inner.operand_type(0), inner.result_type()].map(|ty| cx.scalar_type(ty));
    let keeps_all = match from {
        Type::INDEX => cx.int_width(middle)? >= layout.index_width().max(64),
        _ => cx.int_width(from)? <= layout.index_width().min(NARROW_INDEX),
    };
    (keeps_all && inner.operand_type(0) == op.result_type()).then(|| inner.operands()[0].into())
}
