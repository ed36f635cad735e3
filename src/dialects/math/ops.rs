//! The ops. Each applies to scalars, and lane by lane to vectors and tensors.

use super::power;
use crate::convert::{Lower, Stage};
use crate::ir::def::{OpDef, op, ops};
use crate::ir::{Flags, OpRef, Opcode, Type};
use crate::verify::{Check, Verifier, Verify, ensure};

const INTEGER: OpDef = op("A:intlike -> A").format("$* {flags} {attrs} : %0").pure();
const FLOAT: OpDef = INTEGER.typed("A:floatlike -> A").flags(Flags::FAST);

ops! {
    "math." as pub(crate) Opcode;

    MathAbsF "absf", MathCeil "ceil", MathFloor "floor", MathRound "round", MathRoundEven "roundeven",
    MathTrunc "trunc", MathSqrt "sqrt", MathRsqrt "rsqrt", MathCbrt "cbrt", MathExp "exp", MathExp2 "exp2",
    MathExpM1 "expm1", MathLog "log", MathLog2 "log2", MathLog10 "log10", MathLog1p "log1p", MathSin "sin",
    MathCos "cos", MathTan "tan", MathAsin "asin", MathAcos "acos", MathAtan "atan", MathSinh "sinh", MathCosh "cosh",
    MathTanh "tanh", MathAsinh "asinh", MathAcosh "acosh", MathAtanh "atanh", MathErf "erf", MathErfc "erfc" = FLOAT;
    MathAtan2 "atan2", MathCopySign "copysign", MathPowF "powf" = FLOAT.typed("A:floatlike, A -> A");
    MathFma "fma" = FLOAT.typed("A:floatlike, A, A -> A");
    MathClampF "clampf" = FLOAT.typed("value=A:floatlike, min=A, max=A -> A")
        .format("$value to [$min, $max] {flags} {attrs} : %r");
    MathSinCos "sincos" = FLOAT.typed("A:floatlike -> A, A");
    MathIsFinite "isfinite", MathIsInf "isinf", MathIsNan "isnan", MathIsNormal "isnormal"
        = FLOAT.typed("A:floatlike -> bool(A)").format("$0 {attrs} : %0");
    MathFPowI "fpowi" = FLOAT.typed("A:floatlike, intlike -> A").format("$0, $1 {flags} {attrs} : %0, %1")
        .on(&Verify(verify_shapes)).on(&Lower(Stage::Expand, power::of_floats));

    MathAbsI "absi", MathCtlz "ctlz", MathCttz "cttz", MathCtPop "ctpop" = INTEGER;
    MathIPowI "ipowi" = INTEGER.typed("A:intlike, A -> A").on(&Lower(Stage::Expand, power::of_integers));
}

fn verify_shapes<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let [base, exponent] = [0, 1].map(|at| verifier.context().with_scalar_type(op.operand_type(at), Type::I1));
    ensure!(base == exponent, op, "requires the same shape for all operands and results");
    Ok(())
}

/// The intrinsic that means the same.
pub(super) fn counterpart(opcode: Opcode) -> Option<Opcode> {
    paired_with! { opcode in
        MathAbsF Fabs, MathCeil Ceil, MathFloor Floor, MathRound Round, MathRoundEven RoundEven, MathTrunc FTrunc,
        MathSqrt Sqrt, MathExp Exp, MathExp2 Exp2, MathLog Log, MathLog2 Log2, MathLog10 Log10, MathSin Sin,
        MathCos Cos, MathTan Tan, MathAsin Asin, MathAcos Acos, MathAtan Atan, MathSinh Sinh, MathCosh Cosh,
        MathTanh Tanh, MathAtan2 Atan2, MathCopySign CopySign, MathPowF Pow, MathFma Fma,
        MathAbsI Abs, MathCtlz Ctlz, MathCttz Cttz, MathCtPop CtPop
    }
}
