//! The debug info in this dialect's attributes.

use super::key;
use crate::ir::{Attr, AttrData, Context};
use crate::pass::StripDebugInfo;

pub(super) const STRIP: StripDebugInfo = StripDebugInfo(|cx, attrs| {
    let hints = cx.entry(attrs, key::LOOP_ANNOTATION).map(|annotation| without_locations(cx, annotation));
    cx.with_entry(cx.with_entry(attrs, key::DBG_EXPRS, None), key::LOOP_ANNOTATION, hints)
});

/// The hints for a loop may hold those for the loops that it becomes.
fn without_locations(cx: &Context, hints: Attr) -> Attr {
    let AttrData::Dialect(name, params) = cx.attr_data(hints) else { return hints };
    let kept = params.iter().filter(|param| !matches!(cx.attr_data(param.1), AttrData::Loc(_)));
    cx.attr(AttrData::Dialect(*name, kept.map(|&(param, value)| (param, without_locations(cx, value))).collect()))
}
