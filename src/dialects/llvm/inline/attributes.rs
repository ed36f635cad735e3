//! What the attributes of a call and of its two functions say about inlining.

use smallvec::SmallVec;

use super::ops_of;
use crate::dialects::llvm::function_attributes::FUNCTION_ATTRIBUTES;
use crate::dialects::llvm::{enums, key};
use crate::ir::{Attr, Body, Call, Context, Function, OpRef, Type};
use crate::pass::{Splice, Wish};

/// A callee with one of these stays a call.
const PINNING: [&str; 6] =
    ["noinline", "optnone", "naked", "presplitcoroutine", "returns_twice", "instrument-function-entry"];

/// Both functions must agree on whatever starts with one of these, since it changes what their code means or becomes.
const SHARED: [&str; 15] = [
    "strictfp",
    "denormal-fp-math",
    "sanitize_",
    "nosanitize_",
    "disable_sanitizer",
    "safestack",
    "shadowcallstack",
    "noprofile",
    "use-sample-profile",
    "use-soft-float",
    "aarch64_",
    "sign-return-address",
    "branch-protection",
    "target-abi",
    "amdgpu-ieee",
];

/// If the callee has one that starts with one of these, the caller must have it too.
const NEEDED: [&str; 9] = [
    "target-cpu",
    "null_pointer_is_valid",
    "no-builtin",
    "noimplicitfloat",
    "no-jump-tables",
    "probe-stack",
    "stack-probe-size",
    "speculative_load_hardening",
    "vscale_range",
];

/// The caller keeps such a promise only if the callee makes it too.
const PROMISES: [&str; 9] = [
    "mustprogress",
    "no-infs-fp-math",
    "no-nans-fp-math",
    "no-signed-zeros-fp-math",
    "unsafe-fp-math",
    "approx-func-fp-math",
    "less-precise-fpmad",
    "no-trapping-math",
    "profile-sample-accurate",
];

/// From the weakest to the strongest.
const STACK_PROTECTORS: [&str; 3] = ["ssp", "sspstrong", "sspreq"];
const VECTOR_WIDTH: &str = "min-legal-vector-width";

/// LLVM's attributes of a function or a call, under LLVM's names, from all the places where the IR keeps them.
pub(super) struct Attributes<'a>(SmallVec<[(&'a [u8], Attr); 24]>);

impl<'a> Attributes<'a> {
    pub(super) fn of(op: OpRef<'a>) -> Self {
        let (cx, mut all) = (op.context(), SmallVec::new());
        for &(name, value) in cx.entries(op.attrs()) {
            let name = cx.bytes(name);
            let row = FUNCTION_ATTRIBUTES.iter().find(|row| row.0.as_bytes() == name);
            all.extend(row.map(|row| (row.1.as_bytes(), value)));
        }
        all.extend(op.items_attr(key::PASSTHROUGH).iter().filter_map(|&item| passed_through(cx, item)));
        let general = op.attr(key::RT_ATTRS).map_or(&[][..], |general| cx.entries(general));
        all.extend(general.iter().map(|&(name, value)| (cx.bytes(name), value)));
        Self(all)
    }

    fn get(&self, name: &str) -> Option<Attr> {
        self.0.iter().find(|entry| entry.0 == name.as_bytes()).map(|entry| entry.1)
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// Whether `other` has each of these whose name starts with one of `prefixes`.
    fn are_among(&self, other: &Self, prefixes: &[&str]) -> bool {
        let is_chosen = |name: &[u8]| prefixes.iter().any(|prefix| name.starts_with(prefix.as_bytes()));
        self.0.iter().all(|entry| other.0.contains(entry) || !is_chosen(entry.0))
    }

    fn features(&self, cx: &'a Context) -> Vec<&'a [u8]> {
        let Some(features) = self.get("target-features") else { return Vec::new() };
        match cx.entry(features, key::FEATURES) {
            Some(list) => cx.items(list).iter().filter_map(|&feature| cx.as_bytes(feature)).collect(),
            None => cx.as_bytes(features).unwrap_or_default().split(|&byte| byte == b',').collect(),
        }
    }

    fn stack_protector(&self) -> Option<usize> {
        STACK_PROTECTORS.iter().rposition(|level| self.has(level))
    }
}

/// An item of `passthrough` is a name, or a name and a value.
fn passed_through(cx: &Context, item: Attr) -> Option<(&[u8], Attr)> {
    match *cx.items(item) {
        [name, value] => Some((cx.as_bytes(name)?, value)),
        _ => Some((cx.as_bytes(item)?, Attr::UNIT)),
    }
}

pub(crate) fn wish(call: Call<'_>, callee: Function<'_>) -> Wish {
    let (site, callee) = (Attributes::of(*call), Attributes::of(*callee));
    let either = |name| site.has(name) || callee.has(name);
    if site.has("noinline") || PINNING.iter().any(|name| callee.has(name)) {
        Wish::Never
    } else if either("alwaysinline") {
        Wish::Always
    } else if Attributes::of(call.body().root()).has("optnone") {
        Wish::Never
    } else if either("inlinehint") {
        Wish::Hinted
    } else {
        Wish::Usual
    }
}

/// Whether the callee's code would be compiled as it has to be if it were in the caller.
pub(crate) fn are_compatible(caller: OpRef<'_>, callee: OpRef<'_>) -> bool {
    let (cx, outer, inner) = (caller.context(), Attributes::of(caller), Attributes::of(callee));
    let has_features = || {
        let (available, needed) = (outer.features(cx), inner.features(cx));
        // More features can change how a vector is passed.
        let is_vector = |&value: &_| holds_vector(cx, callee.body().value_type(value));
        let passes_vectors = |call: Call<'_>| call.args().iter().chain(call.results()).any(is_vector);
        needed.iter().all(|feature| available.contains(feature))
            && !callee.walk().filter_map(Call::of).any(passes_vectors)
    };
    inner.are_among(&outer, &SHARED)
        && outer.are_among(&inner, &SHARED)
        && inner.are_among(&outer, &NEEDED)
        && inner.stack_protector() <= outer.stack_protector()
        && callee.attr(key::GARBAGE_COLLECTOR) == caller.attr(key::GARBAGE_COLLECTOR)
        && (inner.get("target-features") == outer.get("target-features") || has_features())
}

fn holds_vector(cx: &Context, ty: Type) -> bool {
    // An aggregate counts without a look inside.
    cx.scalar_type(ty) != ty || cx.member_type(ty, 0).is_some()
}

/// Takes from the caller what is no longer true of it.
pub(crate) fn merge(caller: &mut Body, callee: OpRef<'_>) {
    for name in lost_promises(caller.root(), callee) {
        caller.set_attrs(caller.root().id(), without(callee.context(), caller.root().attrs(), name));
    }
}

fn lost_promises(caller: OpRef<'_>, callee: OpRef<'_>) -> Vec<&'static str> {
    let (cx, outer, inner) = (callee.context(), Attributes::of(caller), Attributes::of(callee));
    let mut lost: Vec<_> =
        PROMISES.into_iter().filter(|name| outer.has(name) && outer.get(name) != inner.get(name)).collect();
    let width = |of: &Attributes<'_>| str::from_utf8(cx.as_bytes(of.get(VECTOR_WIDTH)?)?).ok()?.parse::<u64>().ok();
    if width(&outer).is_some_and(|outer| width(&inner).is_none_or(|inner| inner > outer)) {
        lost.push(VECTOR_WIDTH);
    }
    lost
}

fn without(cx: &Context, attrs: Attr, name: &str) -> Attr {
    let property = FUNCTION_ATTRIBUTES.iter().find(|row| row.1 == name);
    let attrs = property.map_or(attrs, |row| cx.with_entry(attrs, row.0, None));
    let general = cx.entry(attrs, key::RT_ATTRS).map(|general| cx.with_entry(general, name, None));
    let attrs = cx.with_entry(attrs, key::RT_ATTRS, general.filter(|&general| general != Attr::EMPTY_DICT));
    let is_kept = |&item: &Attr| passed_through(cx, item).is_none_or(|entry| entry.0 != name.as_bytes());
    let kept: Vec<_> = cx
        .entry(attrs, key::PASSTHROUGH)
        .map_or(&[][..], |all| cx.items(all))
        .iter()
        .copied()
        .filter(is_kept)
        .collect();
    cx.with_entry(attrs, key::PASSTHROUGH, (!kept.is_empty()).then(|| cx.array_attr(kept)))
}

pub(crate) fn linkage_in(cx: &Context, linkage: Attr) -> Option<&'static str> {
    enums::LINKAGE.keyword(enums::LINKAGE.read(cx, linkage)?)
}

/// Whether the linker may choose other code for a function with this linkage.
pub(crate) fn is_replaceable(linkage: &str) -> bool {
    matches!(linkage, "weak" | "linkonce" | "extern_weak" | "common")
}

/// Whether a parameter with these attributes lives in a place that only a real call sets up.
pub(crate) fn is_tied_to_the_call(cx: &Context, param: Attr) -> bool {
    let general = cx.entry(param, key::RT_ATTRS).unwrap_or(Attr::EMPTY_DICT);
    [key::LLVM_INALLOCA, key::LLVM_PREALLOCATED].into_iter().any(|name| cx.entry(param, name).is_some())
        || [key::INALLOCA, key::PREALLOCATED, key::SWIFTERROR].into_iter().any(|name| cx.entry(general, name).is_some())
}

/// The word for how a call relates to its function's frame, if it says anything.
pub(crate) fn tail_kind(op: OpRef<'_>) -> Option<&[u8]> {
    let property = [key::TAIL_CALL_KIND, key::ASM_TAIL_CALL_KIND].into_iter().find(|&name| op.has_attr(name));
    let keyword = property.and_then(|name| enums::TAIL_CALL.keyword(enums::TAIL_CALL.of(op, name)));
    keyword.map(str::as_bytes).or_else(|| op.bytes_attr(key::RT_TAIL))
}

/// Whether a call can be neither copied nor moved to another function.
pub(crate) fn is_tied_to_its_function(call: OpRef<'_>) -> bool {
    tail_kind(call) == Some(b"musttail") || must_stay_in_place(call)
}

/// Whether a call, or each call of a function, has to stay where it is.
pub(super) fn must_stay_in_place(op: OpRef<'_>) -> bool {
    // Neither has a property, and most calls have nothing else.
    (op.has_attr(key::RT_ATTRS) || op.has_attr(key::PASSTHROUGH)) && {
        let attributes = Attributes::of(op);
        attributes.has("returns_twice") || attributes.has("noduplicate")
    }
}

/// A `tail` call promises to leave its function's stack alone, and the inlined code may be handed the caller's.
pub(crate) fn clear_tail_marks(splice: &mut Splice<'_>) {
    for op in ops_of(splice) {
        if tail_kind(splice.body.op(op)) == Some(b"tail") {
            for name in [key::TAIL_CALL_KIND, key::ASM_TAIL_CALL_KIND, key::RT_TAIL] {
                splice.body.set_attr(op, name, None);
            }
        }
    }
}
