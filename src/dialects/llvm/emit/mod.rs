//! What lowering hooks use to emit the LLVM dialect. Most of it is methods of the [`Rewriter`](crate::convert::Rewriter).

mod aggregates;
mod calls;
pub(crate) mod float;
mod ints;

pub use self::float::{FloatCast, Rounding};
pub use self::ints::Sign;
use super::{enums, key};
use crate::convert::Claim;
use crate::ir::def::Enumeration;
use crate::ir::{Attr, Context, Key, OpRef, Opcode};

/// `attrs` without some of its entries.
pub(crate) fn without(cx: &Context, attrs: Attr, names: &[Key]) -> Attr {
    names.iter().fold(attrs, |attrs, &name| cx.with_entry(attrs, name, None))
}

/// The attribute for a case of an enumeration, which is absent if that case is the default.
pub(crate) fn case(cx: &Context, enumeration: &Enumeration, keyword: &str) -> Option<Attr> {
    enumeration.attr(cx, enumeration.value(keyword.as_bytes())?)
}

/// `#llvm.memory_effects<…>` with the same access, such as `read`, to every kind of memory.
pub(crate) fn memory_effects(cx: &Context, access: &str) -> Attr {
    let kinds = ["other", "argMem", "inaccessibleMem", "errnoMem", "targetMem0", "targetMem1"];
    cx.dialect_attr("llvm.memory_effects", kinds.map(|kind| (kind, cx.keyword_attr(access))))
}

/// How firmly a symbol holds its name.
pub(super) fn claim(symbol: OpRef<'_>) -> Claim {
    let linkage = symbol.attr(key::LINKAGE).and_then(|linkage| enums::LINKAGE.read(symbol.context(), linkage));
    let has_linkage = |names: &[&str]| names.iter().any(|name| enums::LINKAGE.value(name.as_bytes()) == linkage);
    if symbol.opcode() == Opcode::Comdat || has_linkage(&["private", "internal"]) {
        Claim::Local
    } else if symbol.blocks().next().is_none() && !symbol.has_attr(key::VALUE) {
        Claim::Declaration
    } else if symbol.bytes_attr(key::SYM_VISIBILITY) == Some(b"private") {
        Claim::Local
    } else if has_linkage(&["linkonce", "linkonce_odr", "weak", "weak_odr", "common", "available_externally"]) {
        Claim::Weak
    } else {
        Claim::Definition
    }
}
