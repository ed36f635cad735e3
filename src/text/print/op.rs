//! One op: its results, its name, its own syntax and its location.

use std::ops::Range;

use smallvec::SmallVec;

use super::Printer;
use crate::ir::def::{Segments, Traits};
use crate::ir::{Attr, AttrData, Block, Flags, Key, OpRef, Opcode, Str, Type, Value, key};
use crate::text::Syntax;
use crate::text::syntax::flags::{self, Group};
use crate::text::syntax::{BLOCK_NAME, VALUE_NAME};

/// `None` if an op cannot be written in its own syntax, so that it takes the generic form. A writer gives up, if at
/// all, before it writes a region.
pub type Fits = Option<()>;

/// Goes on only if some of an op's values have these types, as its parser would take them to.
pub fn have_types(op: OpRef<'_>, values: &[Value], types: impl IntoIterator<Item = Type>) -> Fits {
    op.types_of(values).eq(types).then_some(())
}

/// An op that is being written, and what of it has no place in the text yet.
pub struct Pending<'b> {
    /// The op.
    pub op: OpRef<'b>,
    /// Its attributes, with any displaced names.
    pub(super) attrs: Attr,
    pub(super) flags: Flags,
    placed: SmallVec<[Key; 4]>,
}

impl<'b> Pending<'b> {
    pub(crate) fn new(op: OpRef<'b>, attrs: Attr) -> Self {
        Self { op, attrs, flags: op.flags(), placed: SmallVec::new() }
    }

    /// An attribute, which stays where it is.
    pub fn get(&self, name: Key) -> Option<Attr> {
        self.op.context().entry(self.attrs, name)
    }

    /// An attribute, which from now on stays out of the dictionary.
    pub fn take(&mut self, name: Key) -> Option<Attr> {
        self.take_as(name, Some)
    }

    /// The same, if `read` accepts it.
    pub fn take_as<T>(&mut self, name: Key, read: impl FnOnce(Attr) -> Option<T>) -> Option<T> {
        let value = read(self.get(name)?)?;
        self.placed.push(name);
        Some(value)
    }

    /// The same for a type.
    pub fn take_type(&mut self, name: Key) -> Option<Type> {
        let cx = self.op.context();
        self.take_as(name, |attr| cx.as_type(attr))
    }

    /// The same for a string.
    pub fn take_str(&mut self, name: Key) -> Option<Str> {
        let cx = self.op.context();
        self.take_as(name, |attr| cx.as_str(attr))
    }

    /// `@outer::@inner`
    pub fn take_symbol(&mut self, name: Key) -> Option<Attr> {
        let cx = self.op.context();
        self.take_as(name, |attr| matches!(cx.attr_data(attr), AttrData::Symbol(_)).then_some(attr))
    }

    pub(crate) fn is_placed(&self, name: Key) -> bool {
        self.placed.contains(&name)
    }

    /// Turns the flags that have no place into attributes.
    pub(crate) fn flags_to_attrs(&mut self) {
        if self.flags.is_empty() {
            return;
        }
        let (cx, opcode, flags) = (self.op.context(), self.op.opcode(), std::mem::take(&mut self.flags));
        for group in Group::of(opcode).filter(|group| flags.intersects(group.mask())) {
            self.attrs = cx.with_entry(self.attrs, group.property(opcode), group.attr(cx, opcode, flags));
        }
        for name in flags::names(flags - opcode.def().flags) {
            self.attrs = cx.with_entry(self.attrs, &["rt.", name].concat(), Some(Attr::UNIT));
        }
    }

    /// The entries of the op's dictionary.
    pub(crate) fn rest(&mut self) -> impl Iterator<Item = (Str, Attr)> + Clone {
        self.flags_to_attrs();
        let (cx, pending) = (self.op.context(), &*self);
        cx.entries(self.attrs)
            .iter()
            .copied()
            .filter(move |entry| !pending.placed.iter().any(|key| key.name().as_bytes() == cx.bytes(entry.0)))
    }
}

/// Whether an op has as many of each part as its table entry says.
fn has_its_parts(op: OpRef<'_>) -> bool {
    let def = op.opcode().def();
    def.edges.allows(op.edges().len()) && def.regions.allows(op.regions().len()) && op.check_counts().is_ok()
}

impl Printer<'_> {
    /// An op on a line of its own, with the name of the block `displaced`.
    pub(crate) fn op(&mut self, op: OpRef<'_>, displaced: Option<Block>) {
        let (body, results) = (op.body(), op.results());
        let (mut attrs, mut loc) = (op.attrs(), op.loc());
        match results.first().filter(|&&result| self.names.is_displaced(result)) {
            Some(&result) if op.is(Traits::NAME_IN_LOCATION) => loc = self.named_loc(body, result, loc),
            Some(&result) => attrs = self.with_name(attrs, VALUE_NAME, body.value_name(result)),
            None => {}
        }
        if let Some(block) = displaced {
            attrs = self.with_name(attrs, BLOCK_NAME, body.block_name(block));
        }
        self.new_line();
        self.result_labels(results);
        if op.regions().is_empty() && !op.is(Traits::SYMBOL) {
            self.templated(op, attrs, |printer| printer.operation(op, attrs));
        } else {
            self.operation(op, attrs);
        }
        self.trailing_loc(loc);
        if op.is(Traits::DEBUG) {
            self.subject_comment(loc);
        }
    }

    pub(crate) fn with_name(&self, dict: Attr, key: Key, name: Str) -> Attr {
        self.cx.with_entry(dict, key, Some(self.cx.attr(AttrData::String(name))))
    }

    #[inline(never)]
    fn operation(&mut self, op: OpRef<'_>, attrs: Attr) {
        let (def, syntax) = (op.opcode().def(), op.opcode().def().hook::<Syntax>());
        let is_for_mlir = !self.options.generic && !op.is(Traits::UNKNOWN_TO_MLIR);
        if is_for_mlir && (syntax.is_some() || def.format.is_some()) && has_its_parts(op) {
            let (start, pending) = (self.out.len(), &mut Pending::new(op, attrs));
            if !op.opcode().has_repeatable_text() {
                self.templates.stop_recording();
            }
            if def.segments == Segments::Sized {
                pending.take(key::OPERAND_SEGMENT_SIZES);
            }
            self.text(if op.opcode() == Opcode::Module { "module" } else { op.opcode().name() });
            let fits = match syntax {
                Some(syntax) => (syntax.print)(self, pending),
                None => op.opcode().format().and_then(|format| self.formatted_op(pending, format)),
            };
            match fits {
                Some(()) => return,
                None => self.rewind(start),
            }
        }
        self.generic_op(&mut Pending::new(op, attrs));
    }

    /// ` {attrs}`, for what has no other place.
    pub fn dict(&mut self, pending: &mut Pending<'_>) {
        self.optional_entries(pending.rest());
    }

    /// ` {attrs} : `
    pub fn attrs_and_colon(&mut self, pending: &mut Pending<'_>) {
        self.dict(pending);
        self.text(" : ");
    }

    /// ` attributes {attrs}`, unless there are none.
    pub fn keyword_attrs(&mut self, pending: &mut Pending<'_>) {
        if pending.rest().next().is_some() {
            self.word("attributes");
            self.dict(pending);
        }
    }

    /// `%a, %b`
    pub fn operands(&mut self, op: OpRef<'_>, range: Range<usize>) {
        self.separated(range, |printer, index| printer.operand(op, index));
    }

    /// The same in a pair of brackets, such as `b"()"`.
    pub fn enclosed_operands(&mut self, pair: &[u8; 2], op: OpRef<'_>, range: Range<usize>) {
        self.enclosed(pair, range, |printer, index| printer.operand(op, index));
    }

    /// `i32, f32`
    pub fn operand_types(&mut self, op: OpRef<'_>, range: Range<usize>) {
        self.types(range.map(|index| op.operand_type(index)));
    }

    /// `%a, %b : i32, f32`, or nothing.
    pub fn typed_operands(&mut self, op: OpRef<'_>, range: Range<usize>) {
        self.operands(op, range.clone());
        self.text(if range.is_empty() { "" } else { " : " });
        self.operand_types(op, range);
    }

    /// `(operand types) -> result types`
    pub fn op_type(&mut self, op: OpRef<'_>) {
        let type_of = |&value| op.body().value_type(value);
        self.function_type(op.operands().iter().map(type_of), op.results().iter().map(type_of));
    }
}
