//! The record of one op, and the view that reads it.

use std::iter::successors;

use cranelift_entity::packed_option::{PackedOption, ReservedValue};
use cranelift_entity::{EntityList, ListPool};

use super::def::Traits;
use super::{Attr, AttrName, Block, Body, Context, Edge, Flags, Key, Loc, Op, Opcode, Region, Str, Type, Value, key};
use crate::{Diagnostic, Position};

/// The attribute that holds the name of an op of an unknown dialect. Text cannot spell an empty name.
pub(crate) const FOREIGN_NAME: Key = Key::new("");

/// A run of a body's operand slots.
#[derive(Clone, Copy, Default)]
pub(super) struct Slots {
    pub start: u32,
    pub len: u32,
}

impl Slots {
    #[inline]
    pub(super) fn range(self) -> std::ops::Range<usize> {
        self.start as usize..(self.start + self.len) as usize
    }
}

/// An op's results. One alone, which is the usual number, needs no list.
#[derive(Clone, Copy)]
pub(super) struct Results {
    /// The reserved value if there is none.
    first: Value,
    /// Empty unless there are several.
    all: EntityList<Value>,
}

impl Results {
    pub(super) fn new() -> Self {
        Self { first: Value::reserved_value(), all: EntityList::new() }
    }

    #[inline]
    pub(super) fn as_slice<'a>(&'a self, pool: &'a ListPool<Value>) -> &'a [Value] {
        match self.all.is_empty() {
            true => &std::slice::from_ref(&self.first)[..usize::from(!self.first.is_reserved_value())],
            false => self.all.as_slice(pool),
        }
    }

    #[inline]
    pub(super) fn push(&mut self, value: Value, pool: &mut ListPool<Value>) {
        match self.all.is_empty() {
            true if self.first.is_reserved_value() => self.first = value,
            true => self.all = EntityList::from_slice(&[self.first, value], pool),
            false => _ = self.all.push(value, pool),
        }
    }
}

/// The `offset` of an op that was not parsed from text.
pub(super) const NO_OFFSET: u32 = u32::MAX;
/// In place of an offset, for an op that was read from a file with no text.
pub(super) const IN_BINARY_FILE: u32 = u32::MAX - 1;

#[derive(Clone)]
pub(super) struct OpData {
    pub opcode: Opcode,
    pub flags: Flags,
    pub operands: Slots,
    pub results: Results,
    pub edges: EntityList<Edge>,
    pub regions: EntityList<Region>,
    pub attrs: Attr,
    pub loc: Loc,
    /// Where the op's name stands in the text that it was parsed from.
    pub offset: u32,
    pub block: PackedOption<Block>,
    pub previous: PackedOption<Op>,
    pub next: PackedOption<Op>,
}

const _: () = assert!(cfg!(debug_assertions) || size_of::<OpData>() == 56);

/// An op together with its body, for reading.
#[derive(Clone, Copy)]
pub struct OpRef<'a> {
    body: &'a Body,
    id: Op,
    data: &'a OpData,
}

impl<'a> OpRef<'a> {
    #[inline]
    pub(super) fn new(body: &'a Body, id: Op) -> Self {
        Self { body, id, data: &body.ops[id] }
    }

    /// The handle, which stays valid while the body is edited.
    #[inline]
    pub fn id(self) -> Op {
        self.id
    }

    /// The body that holds the op.
    #[inline]
    pub fn body(self) -> &'a Body {
        self.body
    }

    /// The module's types, attributes and strings.
    #[inline]
    pub fn context(self) -> &'a Context {
        &self.body.cx
    }

    /// What kind of op it is.
    #[inline]
    pub fn opcode(self) -> Opcode {
        self.data.opcode
    }

    /// The full name, such as `llvm.add`, also for an op of a dialect that we do not know.
    pub fn name(self) -> &'a str {
        let foreign = || str::from_utf8(self.bytes_attr(FOREIGN_NAME)?).ok();
        (self.opcode() == Opcode::Foreign).then(foreign).flatten().unwrap_or(self.opcode().name())
    }

    /// Whether the op's table entry has all of `traits`.
    #[inline]
    pub fn is(self, traits: Traits) -> bool {
        self.opcode().is(traits)
    }

    /// Its poison and fast-math flags.
    #[inline]
    pub fn flags(self) -> Flags {
        self.data.flags
    }

    /// Its operands, without the values that it passes along edges.
    #[inline]
    pub fn operands(self) -> &'a [Value] {
        &self.body.slots[self.data.operands.range()]
    }

    /// Its operands, then the values that it passes along edges.
    pub fn inputs(self) -> impl Iterator<Item = Value> {
        self.operands().iter().chain(self.edges().iter().flat_map(move |&edge| self.body.edge_args(edge))).copied()
    }

    /// The type of an operand that is known to exist.
    #[inline]
    pub fn operand_type(self, index: usize) -> Type {
        self.body.value_type(self.operands()[index])
    }

    /// The types of some of its body's values, such as its operands or its results.
    pub fn types_of(self, values: &'a [Value]) -> impl ExactSizeIterator<Item = Type> + Clone + use<'a> {
        values.iter().map(move |&value| self.body.value_type(value))
    }

    /// The values that it defines.
    #[inline]
    pub fn results(self) -> &'a [Value] {
        self.data.results.as_slice(&self.body.value_lists)
    }

    /// Its first result.
    #[inline]
    pub fn result(self) -> Option<Value> {
        self.results().first().copied()
    }

    /// The type of its first result, or [`Type::VOID`].
    #[inline]
    pub fn result_type(self) -> Type {
        self.result().map_or(Type::VOID, |result| self.body.value_type(result))
    }

    /// Its successors.
    #[inline]
    pub fn edges(self) -> &'a [Edge] {
        if self.data.edges.is_empty() { &[] } else { self.data.edges.as_slice(&self.body.edge_lists) }
    }

    /// The regions that it holds.
    #[inline]
    pub fn regions(self) -> &'a [Region] {
        if self.data.regions.is_empty() { &[] } else { self.data.regions.as_slice(&self.body.region_lists) }
    }

    /// The blocks of its first region: a function's code or a global's initializer.
    pub fn blocks(self) -> impl Iterator<Item = Block> + Clone {
        self.regions().first().into_iter().flat_map(move |&region| self.body.blocks(region))
    }

    /// The op itself and every op inside it, each before the ops in its regions.
    pub fn walk(self) -> impl Iterator<Item = OpRef<'a>> {
        successors(Some(self.id), move |&op| self.body.next_in_walk(op, Some(self.id))).map(|op| self.body.op(op))
    }

    /// The block that it is in, or `None` once it is erased.
    #[inline]
    pub fn block(self) -> Option<Block> {
        self.data.block.expand()
    }

    /// The op whose region it is in.
    pub fn parent(self) -> Option<OpRef<'a>> {
        Some(self.body.op(self.body.region_owner(self.body.block_region(self.block()?)?)))
    }

    /// Its source location.
    #[inline]
    pub fn loc(self) -> Loc {
        self.data.loc
    }

    /// The file, line and column in its location, if that names any.
    pub fn position(self) -> Option<Position> {
        let place = self.context().file_position(self.loc())?;
        Some(Position::new(self.context().text(place.file), place.line, place.column))
    }

    /// Where its name stands in the text that it was parsed from.
    pub(crate) fn offset(self) -> Option<u32> {
        (self.data.offset < IN_BINARY_FILE).then_some(self.data.offset)
    }

    /// Whether it was read from text or bytecode, and not built by a program.
    pub(crate) fn is_from_file(self) -> bool {
        self.data.offset != NO_OFFSET
    }

    /// The dictionary of all its attributes.
    #[inline]
    pub fn attrs(self) -> Attr {
        self.data.attrs
    }

    /// One attribute.
    #[inline]
    pub fn attr(self, name: impl AttrName) -> Option<Attr> {
        self.context().entry(self.data.attrs, name)
    }

    /// Whether it has an attribute.
    #[inline]
    pub fn has_attr(self, name: impl AttrName) -> bool {
        self.attr(name).is_some()
    }

    /// The name of the symbol that it defines.
    pub fn symbol_name(self) -> Option<Str> {
        self.context().as_str(self.attr(key::SYM_NAME)?)
    }

    /// An integer attribute, read as signed.
    pub fn int_attr(self, name: impl AttrName) -> Option<i64> {
        self.context().as_i64(self.attr(name)?)
    }

    /// The type in a type attribute.
    pub fn type_attr(self, name: impl AttrName) -> Option<Type> {
        self.context().as_type(self.attr(name)?)
    }

    /// The contents of a string attribute.
    pub fn bytes_attr(self, name: impl AttrName) -> Option<&'a [u8]> {
        self.context().as_bytes(self.attr(name)?)
    }

    /// The name in an attribute such as `@name`.
    pub fn symbol_attr(self, name: impl AttrName) -> Option<Str> {
        self.context().as_symbol(self.attr(name)?)
    }

    /// The items of an array attribute; none if it is absent.
    pub fn items_attr(self, name: impl AttrName) -> &'a [Attr] {
        self.attr(name).map_or(&[], |attr| self.context().items(attr))
    }

    /// The numbers of an `array<i32: …>` attribute; none if it is absent.
    pub fn numbers_attr(self, name: impl AttrName) -> &'a [i64] {
        self.attr(name).map_or(&[], |attr| self.context().numbers(attr))
    }
}

impl Diagnostic {
    /// Points at an op: at its text if it was parsed, or else at its source location.
    #[must_use]
    pub fn at(mut self, op: OpRef<'_>) -> Self {
        self.offset = op.offset();
        self.position = op.position().map(Box::new).or(self.position);
        self
    }
}

impl std::fmt::Debug for OpRef<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?} = {}{:?}", self.results(), self.name(), self.operands())
    }
}
