//! From the attributes that an op was written with to those that the IR keeps: flags and names move out of the
//! dictionary, and properties at their default go.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Draft, Parsed, Parser};
use crate::ir::def::Traits;
use crate::ir::{Attr, Block, Entries, Flags, Key, Op, Opcode, Str, key};
use crate::text::Upgrade;
use crate::text::syntax::flags::{self, Group};
use crate::text::syntax::{BLOCK_NAME, VALUE_NAME, default_value};

pub(crate) type Properties = SmallVec<[(Key, Attr); 3]>;

#[derive(Clone, Copy)]
pub(super) struct Settled {
    attrs: Attr,
    flags: Flags,
    value_name: Option<Str>,
    block_name: Option<Str>,
}

/// Most ops are written with the same attributes as an earlier one.
pub(super) type Memo = FxHashMap<(Opcode, Attr, Properties), Settled>;

impl Parser<'_> {
    #[inline]
    pub(super) fn settle(&mut self, op: &mut Draft, block: Block) -> Parsed<()> {
        if op.dict == Attr::EMPTY_DICT && op.properties.is_empty() {
            self.body.set_flags(op.id, op.flags);
            return Ok(());
        }
        let key = (op.opcode, op.dict, std::mem::take(&mut op.properties));
        let traits = op.opcode.def().traits;
        let settled = match self.settled.get(&key) {
            Some(&settled) => settled,
            None => {
                let settled = self.sort_out(op, &key.2)?;
                self.settled.extend((!traits.contains(Traits::SYMBOL)).then_some((key, settled)));
                settled
            }
        };
        self.one_offs += usize::from(settled.value_name.or(settled.block_name).is_some());
        self.body.set_attrs(op.id, settled.attrs);
        self.body.set_flags(op.id, op.flags | settled.flags);
        if let Some((name, result)) = settled.value_name.and_then(|name| Some((name, self.body.op(op.id).result()?))) {
            self.body.set_value_name(result, name);
        }
        if let Some(name) = settled.block_name {
            self.body.set_block_name(block, name);
        }
        if traits.contains(Traits::FUNCTION) {
            self.name_parameters(op.id);
        }
        Ok(())
    }

    fn sort_out(&self, op: &Draft, properties: &Properties) -> Parsed<Settled> {
        let cx = self.cx;
        let mut written = self.merged(op.offset, cx.dict_attr(properties.iter().copied()), op.dict)?;
        if let Some(Upgrade(upgrade)) = op.opcode.hook() {
            written = upgrade(cx, written);
        }
        let mut settled = Settled { attrs: written, flags: Flags::empty(), value_name: None, block_name: None };
        let mut kept = Entries::new();
        for &(key, value) in cx.entries(written) {
            if !self.absorb(op, cx.bytes(key), value, &mut settled)? {
                kept.push((key, value));
            }
        }
        if kept.len() < cx.entries(written).len() {
            settled.attrs = cx.dict(kept);
        }
        Ok(settled)
    }

    /// Whether the IR holds an attribute in another way.
    fn absorb(&self, op: &Draft, name: &[u8], value: Attr, settled: &mut Settled) -> Parsed<bool> {
        let cx = self.cx;
        if let Some(property) = op.opcode.def().property(name) {
            return Ok(default_value(cx, property) == Some(value));
        }
        if let Some(group) = Group::of(op.opcode).find(|group| group.property(op.opcode).name().as_bytes() == name) {
            let invalid =
                || op.invalid(&format!("attribute '{}' failed to satisfy constraint", group.property(op.opcode)));
            let flags = group.read(cx, op.opcode, value).ok_or_else(invalid)?;
            if flags.intersects(Flags::INBOUNDS) && !flags.contains(Flags::NUSW) {
                return Err(op.invalid("'inbounds_flag' cannot be used directly."));
            }
            settled.flags |= flags;
            return Ok(true);
        }
        match (name.strip_prefix(b"rt.").and_then(flags::by_name), cx.as_str(value)) {
            (Some(flag), _) if value == Attr::UNIT => settled.flags |= flag,
            (_, Some(text)) if name == VALUE_NAME.name().as_bytes() => settled.value_name = Some(text),
            (_, Some(text)) if name == BLOCK_NAME.name().as_bytes() => settled.block_name = Some(text),
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Moves `rt.name` from the attributes of a function's parameters to their values.
    fn name_parameters(&mut self, function: Op) {
        let (cx, op) = (self.cx, self.body.op(function));
        let name_in = |dict| cx.as_str(cx.entry(dict, VALUE_NAME)?);
        let dicts = op.items_attr(key::ARG_ATTRS);
        let Some(entry) = op.blocks().next().filter(|_| dicts.iter().any(|&dict| name_in(dict).is_some())) else {
            return;
        };
        let mut dicts = dicts.to_vec();
        for (dict, parameter) in dicts.iter_mut().zip(self.body.block_args(entry).to_vec()) {
            if let Some(name) = name_in(*dict) {
                self.body.set_value_name(parameter, name);
                *dict = cx.with_entry(*dict, VALUE_NAME, None);
            }
        }
        self.body.set_attr(function, key::ARG_ATTRS, self.dict_list(&dicts));
    }

    /// The dictionaries of arguments or results as an array, unless all are empty.
    pub(super) fn dict_list(&self, dicts: &[Attr]) -> Option<Attr> {
        dicts.iter().any(|&dict| dict != Attr::EMPTY_DICT).then(|| self.cx.array_attr(dicts.iter().copied()))
    }
}
