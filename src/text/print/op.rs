//! One op: its results, its name, its own syntax and its location.

use std::ops::Range;

use smallvec::SmallVec;

use super::Printer;
use crate::dialect::signature::{Repeat, Term};
use crate::dialect::{Edges, Enumeration, Syntax, Traits};
use crate::ir::{Attr, AttrData, Block, Flags, OpRef, Opcode, Str, Type};
use crate::text::syntax::flags::{self, Group};
use crate::text::syntax::format::Format;
use crate::text::syntax::{BLOCK_NAME, VALUE_NAME};

/// `None` if an op cannot be written in its own syntax, so that it takes the generic form. A writer gives up, if at
/// all, before it writes a region.
pub(super) type Fits = Option<()>;

/// An op that is being written, and what of it has no place in the text yet.
pub(super) struct Pending<'b> {
    pub op: OpRef<'b>,
    /// Its attributes, with any displaced names.
    pub attrs: Attr,
    pub flags: Flags,
    placed: SmallVec<[&'static str; 8]>,
}

impl<'b> Pending<'b> {
    pub(super) fn new(op: OpRef<'b>, attrs: Attr) -> Self {
        Self { op, attrs, flags: op.flags(), placed: SmallVec::new() }
    }

    pub(super) fn get(&self, name: &str) -> Option<Attr> {
        self.op.context().entry(self.attrs, name)
    }

    /// An attribute, which from now on stays out of the dictionary.
    pub(super) fn take(&mut self, name: &'static str) -> Option<Attr> {
        self.take_as(name, Some)
    }

    /// The same, if `read` accepts it.
    pub(super) fn take_as<T>(&mut self, name: &'static str, read: impl FnOnce(Attr) -> Option<T>) -> Option<T> {
        let value = read(self.get(name)?)?;
        self.placed.push(name);
        Some(value)
    }

    pub(super) fn take_type(&mut self, name: &'static str) -> Option<Type> {
        let cx = self.op.context();
        self.take_as(name, |attr| cx.as_type(attr))
    }

    pub(super) fn take_str(&mut self, name: &'static str) -> Option<Str> {
        let cx = self.op.context();
        self.take_as(name, |attr| cx.as_str(attr))
    }

    /// `@outer::@inner`
    pub(super) fn take_symbol(&mut self, name: &'static str) -> Option<Attr> {
        let cx = self.op.context();
        self.take_as(name, |attr| matches!(cx.attr_data(attr), AttrData::Symbol(_)).then_some(attr))
    }

    pub(super) fn is_placed(&self, name: &[u8]) -> bool {
        self.placed.iter().any(|placed| placed.as_bytes() == name)
    }

    /// Turns the flags that have no place into attributes.
    pub(super) fn flags_to_attrs(&mut self) {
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
    pub(super) fn rest(&mut self) -> impl Iterator<Item = (Str, Attr)> + Clone {
        self.flags_to_attrs();
        let (cx, pending) = (self.op.context(), &*self);
        cx.entries(self.attrs).iter().copied().filter(move |entry| !pending.is_placed(cx.bytes(entry.0)))
    }
}

/// Whether an op has as many of each part as its table entry says.
fn has_its_parts(op: OpRef<'_>) -> bool {
    let allows = |terms: &[(Term, Repeat)], count: usize| match terms.last() {
        Some((_, Repeat::Many)) => count + 1 >= terms.len(),
        Some((_, Repeat::Optional)) if count + 1 == terms.len() => true,
        _ => count == terms.len(),
    };
    let (def, signature) = (op.opcode().def(), op.opcode().signature());
    let has_edges = match def.edges {
        Edges::Exactly(count) => op.edges().len() == count.into(),
        Edges::AtLeast(count) => op.edges().len() >= count.into(),
    };
    has_edges
        && op.regions().len() == def.regions.into()
        && allows(&signature.operands, op.operands().len())
        && allows(&signature.results, op.results().len())
}

impl Printer<'_> {
    /// An op on a line of its own, with the name of the block `displaced`.
    pub(super) fn op(&mut self, op: OpRef<'_>, displaced: Option<Block>) {
        let (body, results) = (op.body(), op.results());
        let (mut attrs, mut loc) = (op.attrs(), op.loc());
        match results.first().filter(|&&result| self.names.is_displaced(result)) {
            Some(&result) if op.opcode() == Opcode::LandingPad => loc = self.named_loc(body, result, loc),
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
    }

    pub(super) fn with_name(&self, dict: Attr, key: &str, name: Str) -> Attr {
        self.cx.with_entry(dict, key, Some(self.cx.attr(AttrData::String(name))))
    }

    #[inline(never)]
    fn operation(&mut self, op: OpRef<'_>, attrs: Attr) {
        if !self.options.generic && op.opcode().def().syntax != Syntax::Generic && has_its_parts(op) {
            let (start, pending) = (self.out.len(), &mut Pending::new(op, attrs));
            self.text(if op.opcode() == Opcode::Module { "module" } else { op.opcode().name() });
            let fits = match Format::of(op.opcode()) {
                Some(format) => self.formatted_op(pending, format),
                None => self.custom_op(pending),
            };
            match fits {
                Some(()) => return,
                None => self.rewind(start),
            }
        }
        self.generic_op(&mut Pending::new(op, attrs));
    }

    /// What follows the op's name. The op has as many operands, results, successors and regions as it should.
    fn custom_op(&mut self, pending: &mut Pending<'_>) -> Fits {
        match pending.op.opcode() {
            Opcode::Gep => self.gep(pending),
            Opcode::Alloca => self.alloca(pending),
            Opcode::Call | Opcode::Invoke => self.call(pending),
            Opcode::CallIntrinsic => self.call_intrinsic(pending),
            Opcode::Assume => self.assume(pending),
            Opcode::Switch => self.switch(pending),
            Opcode::IndirectBr => self.indirect_branch(pending),
            Opcode::LandingPad => self.landing_pad(pending),
            Opcode::Func => self.llvm_function(pending),
            Opcode::FuncFunc => self.func_function(pending),
            Opcode::Global => self.global(pending),
            Opcode::Alias => self.alias(pending),
            Opcode::IFunc => self.ifunc(pending),
            Opcode::Comdat => self.comdat(pending),
            Opcode::Module => self.inner_module(pending),
            Opcode::ArithConstant => self.arith_constant(pending),
            _ => self.high_op(pending),
        }
    }

    /// ` {attrs}`, for what has no other place.
    pub(super) fn dict(&mut self, pending: &mut Pending<'_>) {
        self.optional_entries(pending.rest());
    }

    /// ` attributes {attrs}`, unless there are none.
    pub(super) fn keyword_attrs(&mut self, pending: &mut Pending<'_>) {
        if pending.rest().next().is_some() {
            self.word("attributes");
            self.dict(pending);
        }
    }

    /// ` keyword`, if the op has a unit property.
    pub(super) fn unit_keyword(&mut self, pending: &mut Pending<'_>, keyword: &str, property: &'static str) {
        if pending.take_as(property, |attr| (attr == Attr::UNIT).then_some(())).is_some() {
            self.word(keyword);
        }
    }

    /// ` case`, if the op has a property.
    pub(super) fn case_keyword(&mut self, pending: &mut Pending<'_>, property: &'static str, cases: &Enumeration) {
        let keyword = pending.take_as(property, |attr| cases.keyword(cases.read(self.cx, attr)?));
        keyword.into_iter().filter(|keyword| !keyword.is_empty()).for_each(|keyword| self.word(keyword));
    }

    /// `%a, %b`
    pub(super) fn operands(&mut self, op: OpRef<'_>, range: Range<usize>) {
        self.separated(range, |printer, index| printer.operand(op, index));
    }

    /// `i32, f32`
    pub(super) fn operand_types(&mut self, op: OpRef<'_>, range: Range<usize>) {
        self.types(range.map(|index| op.operand_type(index)));
    }

    /// `%a, %b : i32, f32`, or nothing.
    pub(super) fn typed_operands(&mut self, op: OpRef<'_>, range: Range<usize>) {
        self.operands(op, range.clone());
        self.text(if range.is_empty() { "" } else { " : " });
        self.operand_types(op, range);
    }

    /// `(operand types) -> result types`
    pub(super) fn op_type(&mut self, op: OpRef<'_>) {
        let type_of = |&value| op.body().value_type(value);
        self.function_type(op.operands().iter().map(type_of), op.results().iter().map(type_of));
    }
}
