//! `#rocdl.target`, the sets of types that the signatures name, and the rules of the `rocdl.*` attributes.

use super::{key, newer};
use crate::ir::def::shape::Holds::{self, Any, Signed};
use crate::ir::def::shape::Style;
use crate::ir::def::{Kind, Shape, TypeClass, shapes};
use crate::ir::{Attr, AttrName, Context, FloatKind, Key, Str, Type};
use crate::verify::{Verdict, Verifier, has_kind, of_kind, require};

const TEXT: Holds = Holds::String;

pub(super) const ATTRIBUTES: &[Shape] = shapes! {
    "rocdl.target" = Style::BARE.checked(target), {
        O? Signed, triple? TEXT, chip? TEXT, features? TEXT, abi? TEXT, flags? Any, link? Any
    };

    // Later releases have these in place of numbers, which they become as their op is read.
    "rocdl.sched_group_mask" = Style::ENCLOSED, { value: newer::SCHEDULED };
    "rocdl.mfma_perm_b" = Style::ENCLOSED, { value: newer::PERMUTATION };
    "rocdl.mfma_neg_modifier" = Style::ENCLOSED, { value: newer::NEGATION };
    "rocdl.matrix_format" = Style::ENCLOSED, { value: newer::MATRIX_FORMAT };
    "rocdl.wmma_c_modifier" = Style::ENCLOSED, { value: newer::SUM_MODIFIER };
    "rocdl.wmma_matrix_scale" = Style::ENCLOSED, { value: newer::SCALE_ROW };
    "rocdl.wmma_matrix_scale_format" = Style::ENCLOSED, { value: newer::SCALE_FORMAT };
    "rocdl.pre_gfx12_cache_policy" = Style::ENCLOSED, { value: newer::PRE_GFX12 };
    "rocdl.gfx942_cache_policy" = Style::ENCLOSED, { value: newer::GFX942 };
    "rocdl.gfx12_cache_policy" = Style::ENCLOSED, { value: newer::GFX12 };
    "rocdl.gfx12_atomic_cache_policy" = Style::ENCLOSED, { value: newer::GFX12_ATOMIC };
};

fn target(cx: &Context, parameters: &[(Str, Attr)]) -> Verdict {
    let given = |key: Key| parameters.iter().find(|entry| entry.0 == key.interned(cx)).map(|entry| entry.1);
    let text = |key| given(key).and_then(|value| cx.as_bytes(value));
    let level = given(key::LEVEL).and_then(|level| cx.as_i64(level));
    require!(matches!(level, None | Some(0..=3)), "the optimization level must be from 0 to 3");
    require!(text(key::TRIPLE) != Some(b""), "the target triple cannot be empty");
    require!(text(key::CHIP) != Some(b""), "the target chip cannot be empty");
    require!(
        matches!(text(key::ABI), None | Some(b"400" | b"500" | b"600")),
        "the ABI version must be 400, 500 or 600"
    );
    require!(given(key::FLAGS).is_none_or(|flags| has_kind(cx, flags, &Kind::Dict)), "'flags' must be a dictionary");
    let are_files = |link| has_kind(cx, link, &Kind::ArrayOf(&Kind::String));
    require!(given(key::LINK).is_none_or(are_files), "'link' must be an array of strings");
    Ok(())
}

/// A scalar type itself, or the element type of a vector of one dimension.
fn lane_type(cx: &Context, ty: Type) -> Option<Type> {
    Some(cx.scalar_type(ty)).filter(|&lane| lane == ty || cx.vector_lanes(ty).is_some())
}

fn has_lanes_of(cx: &Context, ty: Type, kind: FloatKind) -> bool {
    lane_type(cx, ty).and_then(|lane| cx.float_kind(lane)) == Some(kind)
}

pub(super) const CLASSES: &[TypeClass] = &[
    TypeClass {
        word: "f16s",
        description: "f16 or a vector of it",
        contains: |cx, ty| has_lanes_of(cx, ty, FloatKind::F16),
    },
    TypeClass {
        word: "bf16s",
        description: "bf16 or a vector of it",
        contains: |cx, ty| has_lanes_of(cx, ty, FloatKind::BF16),
    },
    TypeClass {
        word: "f32s",
        description: "f32 or a vector of it",
        contains: |cx, ty| has_lanes_of(cx, ty, FloatKind::F32),
    },
    TypeClass {
        word: "anyints",
        description: "an integer or a vector of integers",
        contains: |cx, ty| lane_type(cx, ty).is_some_and(|lane| cx.int_width(lane).is_some()),
    },
    TypeClass {
        word: "pair",
        description: "a struct of two i32",
        contains: |cx, ty| [0, 1, 2].map(|at| cx.member_type(ty, at)) == [Some(Type::I32), Some(Type::I32), None],
    },
];

const KINDS: &[(Key, Kind)] = &[
    (key::FLAT_WORK_GROUP_SIZE, Kind::String),
    (key::MAX_FLAT_WORK_GROUP_SIZE, Kind::AnyInt),
    (key::REQD_WORK_GROUP_SIZE, Kind::Numbers(32)),
    (key::UNIFORM_WORK_GROUP_SIZE, Kind::Int(1)),
    (key::UNSAFE_FP_ATOMICS, Kind::Int(1)),
    (key::WAVES_PER_EU, Kind::AnyInt),
];

pub(super) fn discardable(verifier: &Verifier<'_>, name: &[u8], value: Attr) -> Verdict {
    match KINDS.iter().find(|row| row.0.name().as_bytes() == name) {
        Some((key, kind)) => of_kind(verifier.context(), key.name(), value, kind),
        None => Ok(()),
    }
}
