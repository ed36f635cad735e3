//! The members of aggregate types.

use crate::ir::{Context, DataLayout, Type, TypeData};

/// Whether every bit of a type's bytes is part of its value, so that a load and a store copy them all.
pub(crate) fn is_dense(cx: &Context, ty: Type, layout: &DataLayout) -> bool {
    let bits =
        leaves(cx, ty, layout).and_then(|leaves| leaves.iter().map(|leaf| layout.bits(leaf.ty)).sum::<Option<u64>>());
    bits.is_some_and(|bits| Some(bits / 8) == layout.store_size(ty) && bits % 8 == 0)
}

/// A member of an aggregate that has no members itself.
pub(crate) struct Member {
    pub position: Vec<i64>,
    pub offset: u64,
    pub ty: Type,
}

/// LLVM makes poor code of a big aggregate value, so passes take only small ones apart or out of memory.
const MAX_MEMBERS: usize = 32;

/// The innermost members of a type, in order, unless it is big. Any type but an aggregate is its own only member.
pub(crate) fn leaves(cx: &Context, ty: Type, layout: &DataLayout) -> Option<Vec<Member>> {
    let (mut found, mut pending) = (Vec::new(), vec![Member { position: Vec::new(), offset: 0, ty }]);
    for _ in 0..4 * MAX_MEMBERS {
        let Some(outer) = pending.pop() else { return Some(found) };
        let count = match cx.type_data(outer.ty) {
            TypeData::Array { len, .. } => usize::try_from(*len).ok()?,
            TypeData::Struct { fields, .. } => fields.as_ref()?.len(),
            _ => {
                found.push(outer);
                continue;
            }
        };
        (count <= MAX_MEMBERS.saturating_sub(found.len() + pending.len())).then_some(())?;
        for at in (0..count as i64).rev() {
            let offset = outer.offset.checked_add(layout.offset(outer.ty, at as u64)?)?;
            pending.push(Member {
                position: [&outer.position[..], &[at]].concat(),
                offset,
                ty: cx.member_type(outer.ty, at)?,
            });
        }
    }
    None
}

pub(crate) fn is_aggregate(cx: &Context, ty: Type) -> bool {
    matches!(cx.type_data(ty), TypeData::Array { .. } | TypeData::Struct { .. })
}
