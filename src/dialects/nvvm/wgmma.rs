//! The asynchronous products of a group of four warps.

use super::attributes::{OVERFLOW, WGMMA_SCALE_IN, WGMMA_SCALE_OUT, WGMMA_TYPE};
use super::fragments::{ORDER_OF_A, ORDER_OF_B};
use super::instruction::Instruction;
use super::mma::SHAPE;
use super::recipe::{Argument, Intrinsic, Recipe, Select, Selected, when};
use super::tma::placeholders;
use super::{BARE, Nvvm, key};
use crate::ir::def::Kind::{Enum, Int};
use crate::ir::def::{op, ops, optional, required};
use crate::ir::{Type, TypeData};
use crate::verify::{Verdict, require};

ops! {
    "nvvm.wgmma." as pub(super) Nvvm;

    WgmmaFence "fence.aligned" = BARE.on(&Intrinsic("wgmma.fence.sync.aligned"));
    WgmmaCommit "commit.group.sync.aligned" = BARE.on(&Intrinsic("wgmma.commit_group.sync.aligned"));
    WgmmaWait "wait.group.sync.aligned" = op("->").format("{attrs} @group").with(&[required(key::GROUP, Int(64))])
        .by(&Select(|op| Ok(op.calls("wgmma.wait_group.sync.aligned").int(Type::I64, op.number(key::GROUP)))));
    Wgmma "mma_async" = op("inouts=A:struct, descriptorA=i64, descriptorB=i64 -> results=A")
        .format("$descriptorA, $descriptorB, $inouts, @shape, D[@typeD, @scaleD{?, @satfinite}], \
            A[@typeA, @scaleA, @layoutA], B[@typeB, @scaleB, @layoutB] {attrs} : %inouts -> %results")
        .with(&[
            SHAPE, required(key::TYPE_A, Enum(&WGMMA_TYPE)), required(key::TYPE_B, Enum(&WGMMA_TYPE)),
            required(key::TYPE_D, Enum(&WGMMA_TYPE)), required(key::SCALE_D, Enum(&WGMMA_SCALE_OUT)),
            required(key::SCALE_A, Enum(&WGMMA_SCALE_IN)), required(key::SCALE_B, Enum(&WGMMA_SCALE_IN)),
            ORDER_OF_A, ORDER_OF_B, optional(key::SATFINITE, Enum(&OVERFLOW)),
        ])
        .relation("failed to verify that input struct and result struct must be the same type").by(&Select(product));
}

fn require_shape(op: Instruction<'_>, [d, a, b]: [&str; 3]) -> Verdict {
    let depth = match (d, a, b) {
        ("f32" | "f16", "f16", "f16") | ("f32", "bf16", "bf16") => 16,
        ("f32", "tf32", "tf32") => 8,
        ("f32" | "f16", "e4m3" | "e5m2", "e4m3" | "e5m2") | ("s32", "s8" | "u8", "s8" | "u8") => 32,
        ("s32", "b1", "b1") => 256,
        _ => return Err(format!("cannot sum products of {a} and {b} in {d}")),
    };
    let [m, n, k] = op.shape();
    require!([m, k] == [64, depth], "needs m = 64 and k = {depth} for {a}");
    let step = if d == "s32" && n > 32 { 16 } else { 8 };
    require!((8..=256).contains(&n) && n % step == 0, "needs n to be a multiple of {step} up to 256, not {n}");
    Ok(())
}

fn product(op: Instruction<'_>) -> Selected {
    let types @ [d, a, b] = [key::TYPE_D, key::TYPE_A, key::TYPE_B].map(|property| op.case(property));
    require_shape(op, types)?;
    let [m, n, k] = op.shape();
    let count = n as usize / if d == "f16" { 4 } else { 2 };
    let is_uniform = |fields: &[Type]| fields.len() == count && fields.iter().all(|&field| field == fields[0]);
    let result = op.context().type_data(op.result_type());
    let fits = matches!(result, TypeData::Struct { fields: Some(fields), .. } if is_uniform(fields));
    require!(fits, "needs a struct of {count} fields of one type");

    let saturates = op.case(key::SATFINITE) == "satfinite";
    require!(!saturates || matches!(a, "s8" | "u8"), "saturates only sums of products of s8 or u8");
    let scales = [op.number(key::SCALE_A), op.number(key::SCALE_B)];
    let transposes = [op.case(key::LAYOUT_A) == "col", op.case(key::LAYOUT_B) == "row"].map(i64::from);
    let mut settings = vec![op.number(key::SCALE_D)];
    if d == "s32" {
        require!(scales == [1, 1], "cannot negate integer matrices");
    } else {
        settings.extend(scales);
    }
    if matches!(a, "f16" | "bf16") {
        settings.extend(transposes);
    } else {
        require!(transposes == [0, 0], "needs A in layout row and B in layout col, unless they are f16 or bf16");
    }

    // The operands are the results, the accumulators that are tied to them, the descriptors, and the settings.
    let (descriptors, keeps_sum) = (2 * count, 2 * count + 2);
    let suffix = [when(saturates, ".satfinite"), when(a == "b1", ".and.popc")].concat();
    let code = format!(
        "{{\n.reg .pred p;\nsetp.ne.b32 p, ${keeps_sum}, 0;\n\
         wgmma.mma_async.sync.aligned.m{m}n{n}k{k}.{d}.{a}.{b}{suffix} {{{}}}, {}, p{}{};\n}}\n",
        placeholders(0..count),
        placeholders(descriptors..keeps_sum),
        when(settings.len() > 1, ", "),
        placeholders(keeps_sum + 1..keeps_sum + settings.len()),
    );
    let accumulators = (0..count).map(|field| Argument::Tied(op.operand("inouts"), field));
    let settings = settings.into_iter().map(|setting| Argument::Int(Type::I32, setting));
    Ok(Recipe::assembly(code, None).with(accumulators).values(&op.operands()[1..]).with(settings))
}
