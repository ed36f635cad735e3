//! The ops, and the rules that their signatures cannot state.

use super::{expand, lower};
use crate::convert::{Lower, Stage};
use crate::ir::def::{Kind, OpDef, Traits, TypeClass, op, ops, required};
use crate::ir::{AttrData, Flags, OpRef, Opcode, TypeData, key};
use crate::verify::{Check, Verifier, Verify, ensure};

pub(super) const CLASSES: &[TypeClass] = &[TypeClass {
    word: "complexfloat",
    description: "complex type with floating-point elements",
    contains: |cx, ty| matches!(*cx.type_data(ty), TypeData::Complex(part) if cx.float_kind(part).is_some()),
}];

const UNARY: OpDef = op("A:complexfloat -> A").format("$* {flags} {attrs} : %0").flags(Flags::FAST).pure();
const TO_REAL: OpDef = UNARY.typed("A:complexfloat -> element(A)");

ops! {
    "complex." as pub(crate) Opcode;

    ComplexCreate "create" = op("real=element(A), imaginary=element(A) -> A:complexfloat").pure()
        .format("$real, $imaginary {attrs} : %r").on(&Lower(Stage::Convert, lower::create));
    ComplexConstant "constant" = op("-> complex").format("@value {attrs} : %r").pure().is(Traits::CONSTANT)
        .with(&[required(key::VALUE, Kind::ArrayOf(&Kind::Any))]).on(&Verify(verify_constant))
        .on(&Lower(Stage::Convert, lower::constant));
    ComplexRe "re", ComplexIm "im" = TO_REAL.on(&Lower(Stage::Convert, lower::part));
    ComplexBitcast "bitcast" = op("any -> any").format("$0 {attrs} : %0 to %r").pure().on(&Verify(verify_bitcast))
        .on(&Lower(Stage::Convert, lower::bitcast));

    ComplexAbs "abs", ComplexAngle "angle" = TO_REAL;
    ComplexNeg "neg", ComplexConj "conj", ComplexSign "sign", ComplexSqrt "sqrt", ComplexRsqrt "rsqrt",
    ComplexExp "exp", ComplexExpM1 "expm1", ComplexLog "log", ComplexLog1p "log1p", ComplexSin "sin",
    ComplexCos "cos", ComplexTan "tan", ComplexTanh "tanh" = UNARY;
    ComplexAdd "add", ComplexSub "sub", ComplexMul "mul", ComplexDiv "div", ComplexPow "pow", ComplexAtan2 "atan2"
        = UNARY.typed("A:complexfloat, A -> A");
    ComplexEq "eq", ComplexNeq "neq" = UNARY.typed("A:complexfloat, A -> i1").flags(Flags::empty());
    ComplexPowI "powi" = UNARY.typed("A:complexfloat, int -> A").format("$0, $1 {flags} {attrs} : %r, %1")
        .on(&Lower(Stage::Expand, expand::integer_power));
}

fn verify_constant<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let (cx, parts) = (verifier.context(), op.items_attr(key::VALUE));
    let element = cx.element_type(op.result_type());
    ensure!(parts.len() == 2, op, "requires 'value' to be a complex constant, represented as array of two values");
    for &part in parts {
        let fits = matches!(*cx.attr_data(part), AttrData::Int(_, ty) | AttrData::Float(_, ty) if ty == element);
        ensure!(fits, op, "requires attribute's elements to be numbers of type {}", verifier.show(element));
    }
    Ok(())
}

fn verify_bitcast<'m>(verifier: &Verifier<'m>, op: OpRef<'m>) -> Check {
    let (cx, from, to) = (verifier.context(), op.operand_type(0), op.result_type());
    let is_complex = |ty| matches!(cx.type_data(ty), TypeData::Complex(_));
    let bits =
        |ty| if is_complex(ty) { cx.scalar_width(cx.element_type(ty)).map(|it| 2 * it) } else { cx.scalar_width(ty) };
    ensure!(
        from == to || is_complex(from) != is_complex(to),
        op,
        "requires that either input or output has a complex type"
    );
    ensure!(bits(from).is_some() && bits(from) == bits(to), op, "casting bitwidths do not match");
    Ok(())
}
