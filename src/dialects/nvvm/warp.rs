//! Exchanges of values among the threads of a warp.

use super::attributes::{MATCH, REDUX, SHUFFLE, VOTE};
use super::instruction::Instruction;
use super::recipe::{Recipe, Select, Selected, when};
use super::{COLLECTIVE, Nvvm, flag, key};
use crate::ir::Type;
use crate::ir::def::Kind::Enum;
use crate::ir::def::{op, ops, required, unit};
use crate::verify::require;

ops! {
    "nvvm." as pub(super) Nvvm;

    Shuffle "shfl.sync" = op("thread_mask=i32, val=i32|f32, offset=i32, mask_and_clamp=i32 -> res=i32|f32|struct")
        .format("@kind $thread_mask, $val, $offset, $mask_and_clamp {attrs} : %val -> %res")
        .with(&[required(key::KIND, Enum(&SHUFFLE)), unit(key::RETURN_VALUE_AND_IS_VALID)])
        .on(&COLLECTIVE).by(&Select(shuffle));
    Vote "vote.sync" = op("mask=i32, pred=i1 -> res=i32|i1").format("@kind $mask, $pred {attrs} -> %res")
        .with(&[required(key::KIND, Enum(&VOTE))]).on(&COLLECTIVE).by(&Select(vote));
    Match "match.sync" = op("thread_mask=i32, val=i32|i64 -> res=i32|struct")
        .format("@kind $thread_mask, $val {attrs} : %val -> %res")
        .with(&[required(key::KIND, Enum(&MATCH))]).on(&COLLECTIVE).by(&Select(match_value));
    Redux "redux.sync" = op("val=A:i32|f32, mask_and_clamp=i32 -> res=A")
        .format("@kind $val, $mask_and_clamp {attrs} : %val -> %res")
        .with(&[required(key::KIND, Enum(&REDUX)), flag(key::ABS), flag(key::NAN)])
        .relation("failed to verify that all of {res, val} have same type").on(&COLLECTIVE).by(&Select(reduce));
    Elect "elect.sync" = op("membermask=i32? -> pred=i1").format("{?$membermask} {attrs} -> %pred")
        .on(&COLLECTIVE).by(&Select(elect));
}

fn shuffle(op: Instruction<'_>) -> Selected {
    let (cx, value, says_if_valid) = (op.context(), op.type_of("val"), op.is_set(key::RETURN_VALUE_AND_IS_VALID));
    op.require_result(if says_if_valid { cx.struct_type(&[value, Type::I1]) } else { value })?;
    let ty = if value == Type::F32 { "f32" } else { "i32" };
    Ok(op.calls(format!("shfl.sync.{}.{ty}{}", op.case(key::KIND), when(says_if_valid, "p"))))
}

fn vote(op: Instruction<'_>) -> Selected {
    let kind = op.case(key::KIND);
    op.require_result(if kind == "ballot" { Type::I32 } else { Type::I1 })?;
    Ok(op.calls(format!("vote.{kind}.sync")))
}

fn match_value(op: Instruction<'_>) -> Selected {
    let (cx, kind) = (op.context(), op.case(key::KIND));
    op.require_result(if kind == "all" { cx.struct_type(&[Type::I32, Type::I1]) } else { Type::I32 })?;
    Ok(op.calls(format!("match.{kind}.sync.{}{}", cx.type_text(op.type_of("val")), when(kind == "all", "p"))))
}

fn reduce(op: Instruction<'_>) -> Selected {
    let (kind, is_float) = (op.case(key::KIND), op.result_type() == Type::F32);
    let (is_absolute, keeps_nan) = (op.is_set(key::ABS), op.is_set(key::NAN));
    op.require_result(if matches!(kind, "fmin" | "fmax") { Type::F32 } else { Type::I32 })?;
    require!(is_float || !(is_absolute || keeps_nan), "takes 'abs' and 'nan' only for f32");
    Ok(op.calls(format!("redux.sync.{kind}{}{}", when(is_absolute, ".abs"), when(keeps_nan, ".NaN"))))
}

fn elect(op: Instruction<'_>) -> Selected {
    let lane_and_outcome = op.context().struct_type(&[Type::I32, Type::I1]);
    Ok(Recipe::intrinsic("elect.sync").value_or(op.optional("membermask"), Type::I32, -1).returning(lane_and_outcome))
}
