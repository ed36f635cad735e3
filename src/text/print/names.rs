//! The labels of a body's values and blocks.
//!
//! A value or block keeps its own name if MLIR can spell it and no other in scope has it. Otherwise it gets a number,
//! and its name, if it has one, is *displaced*: written in an attribute or a location.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashSet;

use super::Printer;
use super::texts::{Span, Texts};
use super::tokens::append_number;
use crate::ir::def::Traits;
use crate::ir::{Block, Body, OpRef, Region, Str, Value};
use crate::text::syntax::words::Named;
use crate::text::with_stack;

/// The next numbers for `%7` and `%arg7`.
#[derive(Clone, Copy, Default)]
struct Counters {
    values: u64,
    arguments: u64,
}

#[derive(Default)]
pub(super) struct Names {
    texts: Texts,
    values: Vec<Span>,
    blocks: Vec<Span>,
    /// For results that share a label, as in `%x:2`, that text under the first.
    groups: rustc_hash::FxHashMap<Value, Span>,
    displaced_values: FxHashSet<Value>,
    displaced_blocks: FxHashSet<Block>,
    next: Counters,
    /// The names of the values in scope, and those of them that the open regions define, outermost first.
    in_scope: FxHashSet<Str>,
    defined: Vec<Str>,
    block_names: FxHashSet<Str>,
}

impl Names {
    /// Labels everything in `body`. The numbers of its values start at `first_number`.
    pub(super) fn assign(&mut self, body: &Body, first_number: u64) {
        self.texts.clear();
        for (labels, len) in [(&mut self.values, body.value_count()), (&mut self.blocks, body.block_count())] {
            labels.clear();
            labels.resize(len, Span::default());
        }
        self.groups.clear();
        self.displaced_values.clear();
        self.displaced_blocks.clear();
        self.next = Counters { values: first_number, arguments: 0 };
        self.label_ops(body, Body::TOP);
        self.leave_scope(0);
        self.texts.pad();
    }

    fn label_ops(&mut self, body: &Body, block: Block) {
        // Only with several regions can a value that is used before its definition meet another of its name.
        let is_nested = body.region_count() > 1;
        for op in body.ops(block) {
            if is_nested {
                op.inputs().for_each(|input| self.label_early(body, input));
            }
            let results = op.results();
            let is_named = results.iter().any(|&result| body.value_name(result) != Str::EMPTY);
            if !is_named {
                self.label_results(body, results);
            }
            if !op.regions().is_empty() {
                self.label_regions(op);
            }
            if is_named {
                self.label_results(body, results);
                results.iter().for_each(|&result| self.note_definition(body, result));
            }
        }
    }

    fn label_regions(&mut self, op: OpRef<'_>) {
        let outside = self.next;
        op.regions().iter().for_each(|&region| with_stack(|| self.label_region(op.body(), region)));
        if op.is(Traits::ISOLATED) {
            self.next = outside;
        }
    }

    fn label_region(&mut self, body: &Body, region: Region) {
        let outer = self.defined.len();
        body.blocks(region).zip(0..).for_each(|(block, number)| self.label_block(body, block, number));
        if !self.block_names.is_empty() {
            body.blocks(region).for_each(|block| _ = self.block_names.remove(&body.block_name(block)));
        }
        for (index, block) in body.blocks(region).enumerate() {
            for &argument in body.block_args(block) {
                self.label_value(body, argument, if index == 0 { Place::Parameter } else { Place::Other });
                self.note_definition(body, argument);
            }
            self.label_ops(body, block);
        }
        self.leave_scope(outer);
    }

    fn note_definition(&mut self, body: &Body, value: Value) {
        if body.value_name(value) != Str::EMPTY && !self.is_displaced(value) {
            self.defined.push(body.value_name(value));
        }
    }

    fn leave_scope(&mut self, outer: usize) {
        self.defined.drain(outer..).for_each(|name| _ = self.in_scope.remove(&name));
    }

    fn label_early(&mut self, body: &Body, value: Value) {
        if self.values[value.index()].is_empty() {
            match body.defining_op(value) {
                Some(op) => self.label_results(body, op.results()),
                None if body.defining_block(value).is_some() => self.label_value(body, value, Place::Other),
                None => {}
            }
        }
    }

    #[inline]
    fn label_results(&mut self, body: &Body, results: &[Value]) {
        match *results {
            [] => {}
            [only] => self.label_value(body, only, Place::Other),
            [first, ..] if !self.values[first.index()].is_empty() => {}
            [first, ..] if results.iter().all(|&result| body.value_name(result) == body.value_name(first)) => {
                self.label_group(body, results);
            }
            _ => results.iter().for_each(|&result| self.label_value(body, result, Place::Other)),
        }
    }

    /// `%x#0`, `%x#1` and so on.
    fn label_group(&mut self, body: &Body, results: &[Value]) {
        self.label_value(body, results[0], Place::Other);
        let label = self.texts.get(self.values[results[0].index()]).to_vec();
        let mut numbered = |separator, number| {
            self.texts.add_with(|text| {
                text.extend(label.iter().chain(&[separator]));
                append_number(text, number as u64);
            })
        };
        self.groups.insert(results[0], numbered(b':', results.len()));
        for (number, result) in results.iter().enumerate() {
            self.values[result.index()] = numbered(b'#', number);
        }
        if self.is_displaced(results[0]) {
            self.displaced_values.extend(results);
        }
    }

    #[inline]
    fn label_value(&mut self, body: &Body, value: Value, place: Place) {
        if !self.values[value.index()].is_empty() {
            return;
        }
        let name = body.value_name(value);
        if name != Str::EMPTY {
            let bytes = body.context().bytes(name);
            if Named::Value.can_spell(bytes) && self.in_scope.insert(name) {
                self.values[value.index()] = self.named(b'%', bytes);
                return;
            }
            self.displaced_values.insert(value);
        }
        let Counters { values, arguments } = &mut self.next;
        self.values[value.index()] = self.texts.add_with(|text| {
            text.push(b'%');
            if place == Place::Parameter {
                text.extend_from_slice(b"arg");
            }
            let counter = if place == Place::Parameter { arguments } else { values };
            append_number(text, *counter);
            *counter += 1;
        });
    }

    fn label_block(&mut self, body: &Body, block: Block, number: u64) {
        let name = body.block_name(block);
        if name != Str::EMPTY {
            let bytes = body.context().bytes(name);
            if Named::Block.can_spell(bytes) && self.block_names.insert(name) {
                self.blocks[block.index()] = self.named(b'^', bytes);
                return;
            }
            self.displaced_blocks.insert(block);
        }
        self.blocks[block.index()] = self.texts.add_with(|text| {
            text.extend_from_slice(b"^bb");
            append_number(text, number);
        });
    }

    fn named(&mut self, sigil: u8, name: &[u8]) -> Span {
        self.texts.add_with(|text| {
            text.push(sigil);
            text.extend_from_slice(name);
        })
    }

    #[inline]
    pub(super) fn is_displaced(&self, value: Value) -> bool {
        !self.displaced_values.is_empty() && self.displaced_values.contains(&value)
    }

    #[inline]
    pub(super) fn is_block_displaced(&self, block: Block) -> bool {
        !self.displaced_blocks.is_empty() && self.displaced_blocks.contains(&block)
    }

    #[inline]
    pub(super) fn write_value(&self, value: Value, out: &mut Vec<u8>) {
        match self.values[value.index()] {
            span if span.is_empty() => out.extend_from_slice(b"<<UNKNOWN SSA VALUE>>"),
            span => self.texts.copy(span, out),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    /// An argument of a region's first block.
    Parameter,
    Other,
}

impl Printer<'_> {
    /// The label of a value. For an operand, [`Printer::operand`] is faster.
    #[inline]
    pub fn value(&mut self, value: Value) {
        self.templates.stop_recording();
        self.names.write_value(value, &mut self.out);
    }

    #[inline]
    pub(crate) fn block_label(&mut self, block: Block) {
        match self.names.blocks[block.index()] {
            span if span.is_empty() => self.text("^INVALIDBLOCK"),
            span => self.names.texts.copy(span, &mut self.out),
        }
    }

    /// `%a, %b = ` or `%x:2 = `, if there are results.
    #[inline]
    pub(crate) fn result_labels(&mut self, results: &[Value]) {
        match *results {
            [] => return,
            [only] => self.value(only),
            [first, ..] if let Some(&group) = self.names.groups.get(&first) => {
                self.names.texts.copy(group, &mut self.out)
            }
            _ => self.separated(results.iter().copied(), Self::value),
        }
        self.text(" = ");
    }
}
