//! Conversions between formats of floats, and arithmetic on packed values.

use super::attributes::{PERMUTATION, ROUNDING, SATURATION, SIGNEDNESS};
use super::instruction::Instruction;
use super::recipe::{Recipe, Select, Selected, when};
use super::{Nvvm, flag, key};
use crate::ir::def::Kind::{self, Enum};
use crate::ir::def::{OpDef, Property, defaulted, op, ops, required};
use crate::ir::{FloatKind, Key, Type};
use crate::verify::require;

const ROUND: Property = defaulted(key::RND, Enum(&ROUNDING));
const SATURATE: Property = defaulted(key::SAT, Enum(&SATURATION));
const RELU: Property = flag(key::RELU);
const TO: Property = required(key::DST_TY, Kind::Type);
const FROM: Property = required(key::SRC_TYPE, Kind::Type);
const SIGN_OF_A: Property = required(key::A_TYPE, Enum(&SIGNEDNESS));
const SIGN_OF_B: Property = required(key::B_TYPE, Enum(&SIGNEDNESS));

/// Formats of floats, each with its name in PTX.
type Formats = &'static [(FloatKind, &'static str)];
const E4M3: (FloatKind, &str) = (FloatKind::F8E4M3FN, "e4m3");
const E5M2: (FloatKind, &str) = (FloatKind::F8E5M2, "e5m2");
const EXPONENT: (FloatKind, &str) = (FloatKind::F8E8M0FNU, "ue8m0");
const F8: Formats = &[E4M3, E5M2];
const F6: Formats = &[(FloatKind::F6E2M3FN, "e2m3"), (FloatKind::F6E3M2FN, "e3m2")];
const F4: Formats = &[(FloatKind::F4E2M1FN, "e2m1")];

const fn to_halves(signature: &'static str) -> OpDef {
    const MODES: &[Property] = &[ROUND, SATURATE, RELU];
    op(signature).format("$src_hi, $src_lo{?, $random_bits} {attrs} : %dst").with(MODES).pure()
}

const FROM_TWO: OpDef =
    op("a=f32, b=f32 -> dst=i16|vector<2xi8>").format("$a, $b {attrs} : %dst(@dstTy)").with(&[RELU, TO]).pure();
const FROM_PAIR: OpDef =
    op("a=vector<2xf16> -> dst=i16|vector<2xi8>").format("$a {attrs} : %a -> %dst(@dstTy)").with(&[RELU, TO]).pure();
const FROM_FOUR: OpDef = op("src=vector<4xf32>, rbits=i32 -> dst=vector<4xi8>")
    .format("$src, $rbits {attrs} : %src -> %dst(@dstTy)")
    .with(&[RELU, TO])
    .pure();
const WIDEN: OpDef = op("src=vector<2xi8> -> dst=vector<2xf16>")
    .format("$src {attrs} : %src(@srcType) -> %dst")
    .with(&[RELU, FROM])
    .pure();
const DOT: OpDef =
    op("a=vector<4xi8>, b=vector<4xi8>, c=i32 -> res=i32").format("$a @a_type, $b @b_type, $c {attrs} : %a, %b").pure();

ops! {
    "nvvm." as pub(super) Nvvm;

    ToTf32 "convert.float.to.tf32" = op("src=f32 -> res=i32").format("$src {attrs}").with(&[ROUND, SATURATE, RELU])
        .pure().by(&Select(to_tf32));
    TwoToF16 "convert.f32x2.to.f16x2" = to_halves("src_hi=f32, src_lo=f32, random_bits=i32? -> dst=vector<2xf16>")
        .by(&Select(|op| two_to_halves(op, "f16")));
    TwoToBf16 "convert.f32x2.to.bf16x2" = to_halves("src_hi=f32, src_lo=f32, random_bits=i32? -> dst=vector<2xbf16>")
        .by(&Select(|op| two_to_halves(op, "bf16")));
    TwoToF8 "convert.f32x2.to.f8x2" = FROM_TWO.with(&[ROUND, SATURATE, RELU, TO]).by(&Select(two_to_f8));
    TwoToF6 "convert.f32x2.to.f6x2" = FROM_TWO.by(&Select(|op| two_to_tiny(op, F6)));
    TwoToF4 "convert.f32x2.to.f4x2" = FROM_TWO.typed("a=f32, b=f32 -> dst=i8").by(&Select(|op| two_to_tiny(op, F4)));
    F16ToF8 "convert.f16x2.to.f8x2" = FROM_PAIR.by(&Select(halves_to_f8));
    Bf16ToF8 "convert.bf16x2.to.f8x2" = FROM_PAIR.typed("a=vector<2xbf16> -> dst=i16|vector<2xi8>")
        .with(&[ROUND, SATURATE, TO]).by(&Select(|op| to_exponents(op, "bf16x2")));
    FourToF8 "convert.f32x4.to.f8x4" = FROM_FOUR.by(&Select(|op| from_four(op, F8)));
    FourToF6 "convert.f32x4.to.f6x4" = FROM_FOUR.by(&Select(|op| from_four(op, F6)));
    FourToF4 "convert.f32x4.to.f4x4" = FROM_FOUR.typed("src=vector<4xf32>, rbits=i32 -> dst=i16")
        .by(&Select(|op| from_four(op, F4)));

    F8ToF16 "convert.f8x2.to.f16x2" = WIDEN.by(&Select(|op| widen(op, F8)));
    F6ToF16 "convert.f6x2.to.f16x2" = WIDEN.by(&Select(|op| widen(op, F6)));
    F4ToF16 "convert.f4x2.to.f16x2" = WIDEN.typed("src=i8 -> dst=vector<2xf16>").by(&Select(|op| widen(op, F4)));
    F8ToBf16 "convert.f8x2.to.bf16x2" = WIDEN.typed("src=vector<2xi8> -> dst=vector<2xbf16>").with(&[FROM])
        .by(&Select(from_exponents));

    Reciprocal "rcp.approx.ftz.f" = op("arg=f32 -> res=f32").format("$arg {attrs} : %res").pure();
    Permute "prmt" = op("lo=i32, hi=i32?, selector=i32 -> res=i32")
        .format("@mode $selector, $lo{?, $hi} {attrs} : %res")
        .with(&[required(key::MODE, Enum(&PERMUTATION))]).pure().by(&Select(permute));
    DotOfFour "dot.accumulate.4way" = DOT.with(&[SIGN_OF_A, SIGN_OF_B])
        .by(&Select(|op| Ok(dot(op, "idp4a").values(op.group("c")))));
    DotOfTwo "dot.accumulate.2way" = DOT.typed("a=vector<2xi16>, b=vector<4xi8>, c=i32 -> res=i32")
        .with(&[SIGN_OF_A, SIGN_OF_B, required(key::B_HI, Kind::Int(1))])
        .by(&Select(|op| Ok(dot(op, "idp2a").flag(op.is_set(key::B_HI)).values(op.group("c")))));
}

/// PTX's name for the type in a property, which must be among `formats`.
fn format_in(op: Instruction<'_>, property: Key, formats: Formats) -> Result<&'static str, String> {
    let kind = op.type_attr(property).and_then(|ty| op.context().float_kind(ty));
    let found = formats.iter().find(|format| Some(format.0) == kind).map(|format| format.1);
    found.ok_or_else(|| {
        let names: Vec<_> = formats.iter().map(|format| format.0.name()).collect();
        format!("requires '{property}' to be {}", names.join(" or "))
    })
}

fn relu(op: Instruction<'_>) -> &'static str {
    when(op.is_set(key::RELU), ".relu")
}

fn saturation(op: Instruction<'_>) -> &'static str {
    when(op.case(key::SAT) == "satfinite", ".satfinite")
}

fn to_tf32(op: Instruction<'_>) -> Selected {
    let rounding = op.case_among(key::RND, if op.is_set(key::RELU) { &["rn", "rz"] } else { &["rn", "rz", "rna"] })?;
    Ok(op.calls(format!("f2tf32.{rounding}{}{}", relu(op), saturation(op))))
}

fn two_to_halves(op: Instruction<'_>, half: &str) -> Selected {
    let rounding = op.case_among(key::RND, &["rn", "rz", "rs"])?;
    require!(op.has("random_bits") == (rounding == "rs"), "takes random bits if, and only if, it rounds by rs");
    Ok(op.calls(format!("ff2{half}x2.{rounding}{}{}", relu(op), saturation(op))))
}

fn two_to_f8(op: Instruction<'_>) -> Selected {
    let format = format_in(op, key::DST_TY, &[E4M3, E5M2, EXPONENT])?;
    if format == EXPONENT.1 {
        return to_exponents(op, "ff");
    }
    op.case_among(key::RND, &["rn"])?;
    op.case_among(key::SAT, &["satfinite"])?;
    Ok(op.calls(format!("ff.to.{format}x2.rn{}", relu(op))).returning(Type::I16))
}

fn two_to_tiny(op: Instruction<'_>, formats: Formats) -> Selected {
    let format = format_in(op, key::DST_TY, formats)?;
    Ok(op.calls(format!("ff.to.{format}x2.rn{}.satfinite", relu(op))).returning(Type::I16))
}

fn halves_to_f8(op: Instruction<'_>) -> Selected {
    Ok(op.calls(format!("f16x2.to.{}x2.rn{}", format_in(op, key::DST_TY, F8)?, relu(op))).returning(Type::I16))
}

fn to_exponents(op: Instruction<'_>, source: &str) -> Selected {
    let (format, rounding) = (format_in(op, key::DST_TY, &[EXPONENT])?, op.case_among(key::RND, &["rz", "rp"])?);
    require!(!op.is_set(key::RELU), "takes no 'relu' for a format without a sign");
    Ok(op.calls(format!("{source}.to.{format}x2.{rounding}{}", saturation(op))).returning(Type::I16))
}

fn from_four(op: Instruction<'_>, formats: Formats) -> Selected {
    Ok(op.calls(format!("f32x4.to.{}x4.rs{}.satfinite", format_in(op, key::DST_TY, formats)?, relu(op))))
}

fn widen(op: Instruction<'_>, formats: Formats) -> Selected {
    let name = format!("{}x2.to.f16x2.rn{}", format_in(op, key::SRC_TYPE, formats)?, relu(op));
    Ok(Recipe::intrinsic(name).converted(op.operand("src"), Type::I16))
}

fn from_exponents(op: Instruction<'_>) -> Selected {
    let name = format!("{}x2.to.bf16x2", format_in(op, key::SRC_TYPE, &[EXPONENT])?);
    Ok(Recipe::intrinsic(name).converted(op.operand("src"), Type::I16))
}

fn permute(op: Instruction<'_>) -> Selected {
    let mode = op.case(key::MODE);
    let takes_two = matches!(mode, "default" | "f4e" | "b4e");
    require!(op.has("hi") == takes_two, "takes {} 'hi' operand in mode {mode}", if takes_two { "a" } else { "no" });
    Ok(if mode == "default" { op.calls("prmt") } else { op.calls(format!("prmt.{mode}")) })
}

fn dot(op: Instruction<'_>, family: &str) -> Recipe {
    let sign = |property| if op.case(property) == "signed" { 's' } else { 'u' };
    let call = Recipe::intrinsic(format!("{family}.{}.{}", sign(key::A_TYPE), sign(key::B_TYPE)));
    call.converted(op.operand("a"), Type::I32).converted(op.operand("b"), Type::I32)
}
