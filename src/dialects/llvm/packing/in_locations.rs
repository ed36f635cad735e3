//! MLIR gives a block's argument no attributes, and drops those of a landing pad, so a file has them in the location.

use super::{key, references};
use crate::ir::{Attr, AttrName, Body, Context, Flags, Key, Loc, Op};

const ATTACHMENTS: Key = Key::new("md");

const FLAGS: [(Flags, Key); 7] = [
    (Flags::NNAN, Key::new("nnan")),
    (Flags::NINF, Key::new("ninf")),
    (Flags::NSZ, Key::new("nsz")),
    (Flags::ARCP, Key::new("arcp")),
    (Flags::CONTRACT, Key::new("contract")),
    (Flags::AFN, Key::new("afn")),
    (Flags::REASSOC, Key::new("reassoc")),
];

/// Whether a location now carries anything.
pub(super) fn pack(body: &mut Body, landing_pads: &[Op]) -> bool {
    let (cx, args) = (body.context().clone(), body.annotated_args());
    for &arg in &args {
        let loc = with_fields(&cx, body.arg_loc(arg), body.arg_flags(arg), body.arg_attrs(arg));
        body.set_arg_loc(arg, loc);
        body.set_arg_flags(arg, Flags::empty());
        body.set_arg_attrs(arg, Attr::EMPTY_DICT);
    }
    for &pad in landing_pads {
        let loc = with_fields(&cx, body.op(pad).loc(), Flags::empty(), body.op(pad).attrs());
        body.set_loc(pad, loc);
        body.set_attr(pad, key::RT_MD, None);
    }
    !args.is_empty() || !landing_pads.is_empty()
}

fn with_fields(cx: &Context, loc: Loc, flags: Flags, attrs: Attr) -> Loc {
    let mut fields = cx.with_entry(cx.loc_fields(loc), ATTACHMENTS, cx.entry(attrs, key::RT_MD));
    for &(_, name) in FLAGS.iter().filter(|row| flags.contains(row.0)) {
        fields = cx.with_entry(fields, name, Some(Attr::UNIT));
    }
    cx.with_loc_fields(loc, fields)
}

pub(super) fn unpack(body: &mut Body, landing_pads: &[Op]) {
    let cx = body.context().clone();
    let has_fields = |&(_, loc): &(_, Loc)| cx.loc_fields(loc) != Attr::EMPTY_DICT;
    for (arg, loc) in body.located_args().filter(has_fields).collect::<Vec<_>>() {
        let (loc, flags, attachments) = take_fields(&cx, loc);
        body.set_arg_loc(arg, loc);
        body.set_arg_flags(arg, flags);
        body.set_arg_attrs(arg, cx.with_entry(Attr::EMPTY_DICT, key::RT_MD, attachments));
    }
    for &pad in landing_pads {
        if let (loc, _, attachments @ Some(_)) = take_fields(&cx, body.op(pad).loc()) {
            body.set_loc(pad, loc);
            body.set_attr(pad, key::RT_MD, attachments);
        }
    }
}

fn take_fields(cx: &Context, loc: Loc) -> (Loc, Flags, Option<Attr>) {
    let (mut flags, mut attachments, mut kept) = (Flags::empty(), None, crate::ir::Entries::new());
    for &(name, value) in cx.entries(cx.loc_fields(loc)) {
        match FLAGS.iter().find(|row| row.1.interned(cx) == name) {
            Some(&(flag, _)) => flags |= flag,
            None if name == ATTACHMENTS.interned(cx) => attachments = Some(references::attachments(cx, value)),
            None => kept.push((name, value)),
        }
    }
    (cx.with_loc_fields(loc, cx.dict(kept)), flags, attachments)
}
