//! A file has a number where the IR has a reference to a node. Writers need no help with that, but only its place
//! tells a reader which numbers are references.

use rustc_hash::FxHashMap;

use super::key;
use crate::ir::{Attr, AttrData, Body, Context, Key, Op};

/// What each dictionary of attributes has become.
#[derive(Default)]
pub(super) struct Known(FxHashMap<Attr, Attr>);

impl Known {
    pub(super) fn convert(&mut self, body: &mut Body, ops: &[Op]) {
        for &op in ops {
            let old = body.op(op).attrs();
            let new = *self.0.entry(old).or_insert_with(|| in_op(body.context(), old));
            body.set_attrs(op, new);
        }
    }
}

fn in_op(cx: &Context, attrs: Attr) -> Attr {
    let attrs = map_entry(cx, attrs, key::RT_MD, |kinds| attachments(cx, kinds));
    map_entry(cx, attrs, key::RT_METADATA_ARGS, |list| {
        map_items(cx, list, |operand| map_entry(cx, operand, key::NODE, |number| reference(cx, number)))
    })
}

pub(super) fn in_module(cx: &Context, attrs: Attr) -> Attr {
    map_entry(cx, attrs, key::RT_NAMED_METADATA, |list| {
        map_items(cx, list, |named| map_entry(cx, named, key::NODES, |nodes| references(cx, nodes)))
    })
}

/// The value of `rt.md`.
pub(super) fn attachments(cx: &Context, kinds: Attr) -> Attr {
    let AttrData::Dict(entries) = cx.attr_data(kinds) else { return kinds };
    cx.dict(entries.iter().map(|&(kind, nodes)| (kind, references(cx, nodes))).collect())
}

/// One, or a list.
fn references(cx: &Context, numbers: Attr) -> Attr {
    reference(cx, map_items(cx, numbers, |number| reference(cx, number)))
}

fn reference(cx: &Context, number: Attr) -> Attr {
    cx.as_node_or_number(number).map_or(number, |node| cx.node_attr(node))
}

fn map_entry(cx: &Context, dict: Attr, key: Key, map: impl FnOnce(Attr) -> Attr) -> Attr {
    match (cx.attr_data(dict), cx.entry(dict, key)) {
        (AttrData::Dict(_), Some(value)) => cx.with_entry(dict, key, Some(map(value))),
        _ => dict,
    }
}

fn map_items(cx: &Context, list: Attr, map: impl Fn(Attr) -> Attr) -> Attr {
    let AttrData::Array(items) = cx.attr_data(list) else { return list };
    cx.array_attr(items.iter().copied().map(map))
}
