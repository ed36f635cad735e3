//! From complex arithmetic to arith and math.

use super::functions::Complex;
use crate::convert::{Attempt, Old, Rewriter};
use crate::dialects::math::formula::Formula;
use crate::dialects::math::power::Ring;
use crate::ir::{NewOp, Opcode, Type, Value};

/// The switch that asks for the schoolbook quotient, which overflows early.
pub(super) const BASIC_DIVISION: &str = "basic-division";

/// Narrower parts are computed as `f32`, and rounded once at the end.
fn working_type(r: &Rewriter<'_>, part: Type) -> Type {
    if r.width(part) < 32 { Type::F32 } else { part }
}

fn parts_of(r: &mut Rewriter<'_>, number: Value) -> [Value; 2] {
    let part = r.cx.element_type(r.type_of(number));
    let working = working_type(r, part);
    [Opcode::ComplexRe, Opcode::ComplexIm].map(|opcode| {
        let value = r.cast(opcode, number, part);
        if working == part { value } else { r.cast(Opcode::ArithExtF, value, working) }
    })
}

pub(super) fn expand(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let (ty, part) = (old.result_types[0], r.cx.element_type(old.operand_types[0]));
    let operands: Vec<_> = old.operands.iter().map(|&operand| parts_of(r, operand)).collect();
    let mut parts = compute(r, old, &operands);
    if ty != Type::I1 && working_type(r, part) != part {
        for value in &mut parts {
            *value = r.cast(Opcode::ArithTruncF, *value, part);
        }
    }
    let result = match parts[..] {
        [only] => only,
        _ => r.value(NewOp::new(Opcode::ComplexCreate).operands(&parts), ty),
    };
    r.replace(old, &[result]);
    Ok(())
}

/// The parts of the result: two, or one for a real number or an `i1`.
fn compute(r: &mut Rewriter<'_>, old: &Old, operands: &[[Value; 2]]) -> Vec<Value> {
    let is_basic = r.config.is_on(BASIC_DIVISION);
    let formula = Formula::new(r, old.flags);
    let number = |[re, im]: [Value; 2]| Complex { re: formula.term(re), im: formula.term(im) };
    let (z, w) = (number(operands[0]), number(operands[operands.len() - 1]));
    let result = match old.opcode {
        Opcode::ComplexAbs => return vec![z.abs().value],
        Opcode::ComplexAngle => return vec![z.angle().value],
        Opcode::ComplexEq => return vec![(z.re.is("oeq", w.re) & z.im.is("oeq", w.im)).value],
        Opcode::ComplexNeq => return vec![(z.re.is("une", w.re) | z.im.is("une", w.im)).value],
        Opcode::ComplexNeg => Complex { re: -z.re, im: -z.im },
        Opcode::ComplexConj => z.conjugate(),
        Opcode::ComplexAdd => z.plus(w),
        Opcode::ComplexSub => Complex { re: z.re - w.re, im: z.im - w.im },
        Opcode::ComplexMul => z.times(w),
        Opcode::ComplexDiv if is_basic => z.times(w.conjugate()).shrunk(w.re * w.re + w.im * w.im),
        Opcode::ComplexDiv => z.over(w),
        Opcode::ComplexSign => z.sign(),
        Opcode::ComplexSqrt => z.sqrt(),
        Opcode::ComplexRsqrt => z.rsqrt(),
        Opcode::ComplexExp => z.exp(),
        Opcode::ComplexExpM1 => z.exp_m1(),
        Opcode::ComplexLog => z.ln(),
        Opcode::ComplexLog1p => z.ln_1p(),
        Opcode::ComplexSin => z.sin(),
        Opcode::ComplexCos => z.cos(),
        Opcode::ComplexTan => z.times_i().tanh().over_i(),
        Opcode::ComplexTanh => z.tanh(),
        Opcode::ComplexPow => z.pow(w),
        Opcode::ComplexAtan2 => w.plus(z.times_i()).over(w.times(w).plus(z.times(z)).sqrt()).ln().over_i(),
        other => unreachable!("{other:?} has a lowering of its own"),
    };
    vec![result.re.value, result.im.value]
}

pub(super) fn integer_power(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    let ty = old.result_types[0];
    let parts = [1.0, 0.0].map(|number| r.arith_float(r.cx.element_type(ty), number));
    let one = r.value(NewOp::new(Opcode::ComplexCreate).operands(&parts), ty);
    Ring { one, multiply: Opcode::ComplexMul, flags: old.flags }.signed_power(r, old, Opcode::ComplexDiv)
}
