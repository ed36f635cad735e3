//! An op's generic form apart from its text, for other formats that hold ops in that form.

use std::borrow::Cow;

pub(crate) use super::parse::newer_version;
pub(crate) use super::print::append_string;
use super::syntax::flags::Group;
pub(crate) use super::syntax::words::is_word;
use super::syntax::{BLOCK_NAME, NAME_FIELD, VALUE_NAME, default_value};
pub(crate) use super::syntax::{Elements, FOREIGN_PROPERTIES, METADATA};
use super::{ParseOptions, Parsed, Parser, Pending, Types, Values};
use crate::ir::def::{Segments, Traits};
use crate::ir::metadata::Table;
use crate::ir::{
    Attr, AttrData, AttrName, Block, Body, Context, Entries, Flags, Key, Loc, OpRef, Opcode, Str, Type, Value, key,
};

/// An op without its regions, and with its attributes and properties in one dictionary.
pub(crate) struct GenericOp<'a> {
    pub opcode: Opcode,
    pub attrs: Attr,
    /// With those that it passes to its successors.
    pub operands: Values,
    pub results: Types,
    pub successors: &'a [Block],
}

/// Reads texts that each hold one thing, and have no aliases.
pub(crate) struct Pieces<'a> {
    cx: &'a Context,
    options: &'a ParseOptions,
}

impl<'a> Pieces<'a> {
    pub(crate) fn new(cx: &'a Context, options: &'a ParseOptions) -> Self {
        Self { cx, options }
    }

    pub(crate) fn ty(&self, text: &[u8]) -> Parsed<Type> {
        Parser::read_piece(self.cx, self.options, text, |parser| parser.ty())
    }

    pub(crate) fn attr(&self, text: &[u8]) -> Parsed<Attr> {
        Parser::read_piece(self.cx, self.options, text, |parser| parser.attr())
    }

    /// The value of `rt.metadata`.
    pub(crate) fn table(&self, text: &[u8]) -> Parsed<Table> {
        Parser::read_table(self.cx, self.options, text)
    }
}

/// The whole text of an attribute, unless that is longer than `limit`.
pub(crate) fn spelt_out(cx: &Context, attr: Attr, limit: usize) -> Option<Vec<u8>> {
    super::print::spelt_out(cx, attr, limit)
}

/// The op that a name in quotes stands for.
pub(crate) fn opcode(cx: &Context, options: &ParseOptions, name: &[u8]) -> Parsed<Opcode> {
    Parser::without_text(cx, options).generic_opcode(name)
}

/// The properties that hold an op's flags, and whether each is a plain number.
pub(crate) fn flag_properties(opcode: Opcode) -> impl Iterator<Item = (Key, bool)> {
    Group::of(opcode).map(move |group| {
        let is_number = group == Group::Gep || group == Group::Overflow && opcode.owner().flags.overflow_attr.is_none();
        (group.property(opcode), is_number)
    })
}

/// The properties that say how an op's operands divide.
pub(crate) fn size_properties(opcode: Opcode) -> impl Iterator<Item = Key> {
    let segments = opcode.def().segments;
    segments.attribute_names().chain((segments == Segments::Sized).then_some(key::OPERAND_SEGMENT_SIZES))
}

/// An op's operands, with those that it passes to its successors.
pub(crate) fn operands(op: OpRef<'_>) -> impl Iterator<Item = Value> {
    op.opcode().def().segments.operands(op)
}

/// `attrs` with the properties that say how those divide.
pub(crate) fn with_sizes(op: OpRef<'_>, attrs: Attr) -> Attr {
    op.opcode().def().segments.state(op, attrs)
}

/// `attrs` with an op's flags, and with the properties that are at their default.
pub(crate) fn attributes(op: OpRef<'_>, attrs: Attr) -> Attr {
    let (cx, opcode) = (op.context(), op.opcode());
    let mut entries: Entries = Pending::new(op, attrs).rest().collect();
    if !op.is(Traits::UNKNOWN_TO_MLIR) {
        let defaults = opcode.def().properties.iter().map(|property| (property.key, default_value(cx, property)));
        // Some ops have no default for their fast-math flags, and MLIR supplies it to the others.
        let groups = Group::of(opcode).filter(|&group| group != Group::FastMath);
        let flags = groups.map(|group| (group.property(opcode), group.attr(cx, opcode, Flags::empty())));
        for (name, value) in defaults.chain(flags) {
            let name = name.interned(cx);
            if entries.iter().all(|entry| entry.0 != name) {
                entries.extend(value.map(|value| (name, value)));
            }
        }
    }
    cx.dict(entries)
}

fn with_name(cx: &Context, dict: Attr, key: Key, name: Str) -> Attr {
    if name == Str::EMPTY { dict } else { cx.with_entry(dict, key, Some(cx.attr(AttrData::String(name)))) }
}

fn named_loc(cx: &Context, loc: Loc, name: Str) -> Loc {
    if name == Str::EMPTY { loc } else { cx.with_loc_fields(loc, with_name(cx, cx.loc_fields(loc), NAME_FIELD, name)) }
}

/// An op's attributes and location, with the names of its result, of its parameters and of the block that it ends.
pub(crate) fn with_names(op: OpRef<'_>) -> (Attr, Loc) {
    let (cx, body, mut attrs, mut loc) = (op.context(), op.body(), op.attrs(), op.loc());
    match op.results().first().map(|&result| body.value_name(result)) {
        Some(name) if op.is(Traits::NAME_IN_LOCATION) => loc = named_loc(cx, loc, name),
        Some(name) => attrs = with_name(cx, attrs, VALUE_NAME, name),
        None => {}
    }
    if let Some(block) = op.block().filter(|&block| body.last_op(block) == Some(op.id())) {
        attrs = with_name(cx, attrs, BLOCK_NAME, body.block_name(block));
    }
    let parameters = parameter_block(op).map_or(&[][..], |entry| body.block_args(entry));
    if parameters.iter().any(|&parameter| body.value_name(parameter) != Str::EMPTY) {
        let dicts = op.items_attr(key::ARG_ATTRS).iter().copied().chain(std::iter::repeat(Attr::EMPTY_DICT));
        let named = dicts.zip(parameters).map(|(dict, &it)| with_name(cx, dict, VALUE_NAME, body.value_name(it)));
        attrs = cx.with_entry(attrs, key::ARG_ATTRS, Some(cx.array_attr(named)));
    }
    (attrs, loc)
}

fn parameter_block(op: OpRef<'_>) -> Option<Block> {
    if op.is(Traits::FUNCTION) { op.blocks().next() } else { None }
}

/// The location of a block's argument, with its name unless it is a function's parameter.
pub(crate) fn named_arg_loc(body: &Body, block: Block, argument: Value) -> Loc {
    let owner = body.block_region(block).map(|region| body.op(body.region_owner(region)));
    let name = if owner.and_then(parameter_block) == Some(block) { Str::EMPTY } else { body.value_name(argument) };
    named_loc(body.context(), body.arg_loc(argument), name)
}

/// MLIR's layout of elements differs from ours in that eight `i1`s share a byte.
impl Elements {
    /// Our bytes for MLIR's, if those have the right size.
    pub(crate) fn unpack(&self, mut bytes: Vec<u8>) -> Option<Vec<u8>> {
        let (count, size, len) = (self.count(), self.size() as u64, bytes.len() as u64);
        match (self.width, &bytes[..]) {
            (_, []) if count == 0 => Some(bytes),
            (1, &[all @ (0 | 0xFF)]) if !self.complex => Some(vec![all & 1]),
            (1, _) if !self.complex && len == count.div_ceil(8) => {
                Some((0..count as usize).map(|index| bytes[index / 8] >> (index % 8) & 1).collect())
            }
            (width @ 1.., _)
                if (width > 1 || self.complex) && (len == size || Some(len) == count.checked_mul(size)) =>
            {
                let top = u8::MAX >> (width.next_multiple_of(8) - width);
                let scalar = width.div_ceil(8) as usize;
                bytes.iter_mut().skip(scalar - 1).step_by(scalar).for_each(|byte| *byte &= top);
                Some(bytes)
            }
            _ => None,
        }
    }

    /// MLIR's bytes for ours, unless it has no plain layout for such elements.
    pub(crate) fn pack<'b>(&self, bytes: &'b [u8]) -> Option<Cow<'b, [u8]>> {
        let byte = |bits: &[u8]| bits.iter().rev().fold(0, |byte, bit| byte << 1 | bit);
        match (self.width, self.complex, bytes) {
            (0, ..) | (1, true, _) => None,
            (1, _, [all]) => Some(vec![all.wrapping_neg()].into()),
            (1, ..) => Some(bytes.chunks(8).map(byte).collect()),
            _ => Some(bytes.into()),
        }
    }
}
