//! The iterations of an `omp.loop_nest`, and the values of its variables in each.
//!
//! A nest is a list of levels: one over the tiles of each tiled loop, one inside each tile, then the other loops. The
//! first few levels are collapsed into the numbers that the wrappers share out, and the rest run in order.

use super::super::code::Lowerer;
use super::{Induction, Span};
use crate::convert::{Attempt, constant_int};
use crate::dialects::llvm::Predicate;
use crate::dialects::llvm::emit::Sign;
use crate::dialects::omp::{Omp, key};
use crate::ir::{Attr, Op, Opcode, Type, Value};

/// One loop, as it was written.
#[derive(Clone, Copy)]
pub(super) struct Dimension {
    pub lower: Value,
    pub step: Value,
    /// An `i64`.
    pub count: Value,
}

pub(super) struct Nest {
    pub op: Op,
    pub dimensions: Vec<Dimension>,
    tiles: Vec<i64>,
    /// The count of each collapsed level.
    pub collapsed: Vec<Value>,
    /// Their product.
    pub count: Value,
}

impl Nest {
    pub fn has_inner_levels(&self) -> bool {
        self.collapsed.len() < self.tiles.len() + self.dimensions.len()
    }
}

/// Appends what a nest does for one of its numbers.
pub(super) type Iteration<'n, 'a> = &'n mut dyn FnMut(&mut Lowerer<'a>) -> Attempt<()>;

impl<'a> Lowerer<'a> {
    pub(super) fn nest(&mut self, op: Op) -> Attempt<Nest> {
        let view = self.read().op(op);
        let (tiles, is_inclusive) = (view.numbers_attr(key::TILE_SIZES).to_vec(), view.has_attr(key::LOOP_INCLUSIVE));
        let depth = view.int_attr(key::COLLAPSE_NUM_LOOPS).unwrap_or(1) as usize;
        let bounds = view.operands().to_vec();
        let (bounds, loops) = (self.all_lowered(&bounds)?, bounds.len() / 3);
        let mut dimensions = Vec::new();
        for at in 0..loops {
            let (lower, upper, step) = (bounds[at], bounds[loops + at], bounds[2 * loops + at]);
            dimensions.push(Dimension { lower, step, count: self.trip_count(lower, upper, step, is_inclusive) });
        }
        // The levels inside tiles are not rectangular, so they are never collapsed.
        let depth = if tiles.is_empty() { depth } else { depth.min(tiles.len()) };
        let mut nest = Nest { op, count: dimensions[0].count, dimensions, tiles, collapsed: Vec::new() };
        for level in 0..depth {
            let count = self.level_count(&nest, level, &[]);
            nest.count = if level == 0 { count } else { self.op(Opcode::Mul, nest.count, count) };
            nest.collapsed.push(count);
        }
        Ok(nest)
    }

    /// No step of this overflows, however near the bounds are to the ends of their type.
    fn trip_count(&mut self, lower: Value, upper: Value, step: Value, is_inclusive: bool) -> Value {
        let (mut low, mut high, mut stride) = (lower, upper, step);
        if constant_int(self.read(), step).is_none_or(|step| step < 0) {
            let ty = self.type_of(step);
            let (is_down, zero) = (self.compare(Predicate::Slt, step, 0), self.splat(ty, 0));
            let negated = self.op(Opcode::Sub, zero, step);
            (low, high) = (self.select(is_down, upper, lower), self.select(is_down, lower, upper));
            stride = self.select(is_down, negated, step);
        }
        let is_empty = self.icmp(if is_inclusive { Predicate::Slt } else { Predicate::Sle }, high, low);
        let mut distance = self.op(Opcode::Sub, high, low);
        if !is_inclusive {
            distance = self.op_with(Opcode::Sub, distance, 1);
        }
        let steps =
            if constant_int(self.read(), step) == Some(1) { distance } else { self.op(Opcode::UDiv, distance, stride) };
        let steps = self.resize(steps, Type::I64, Sign::Unsigned);
        let (count, none) = (self.op_with(Opcode::Add, steps, 1), self.int64(0));
        self.select(is_empty, none, count)
    }

    /// The count of a level, given the numbers of those around it.
    fn level_count(&mut self, nest: &Nest, level: usize, outer: &[Value]) -> Value {
        let tiled = nest.tiles.len();
        if level < tiled {
            let rounded_up = self.op_with(Opcode::Add, nest.dimensions[level].count, nest.tiles[level] - 1);
            return self.op_with(Opcode::UDiv, rounded_up, nest.tiles[level]);
        }
        let (at, count) = (level - tiled, nest.dimensions[level - tiled].count);
        let Some(&size) = nest.tiles.get(at) else { return count };
        let done = self.op_with(Opcode::Mul, outer[at], size);
        let (left, size) = (self.op(Opcode::Sub, count, done), self.int64(size));
        self.smaller(left, size)
    }

    /// The number in each collapsed level, for one of the nest's numbers.
    pub(super) fn split_number(&mut self, nest: &Nest, mut number: Value) -> Vec<Value> {
        let mut numbers = vec![number; nest.collapsed.len()];
        for (level, &count) in nest.collapsed.iter().enumerate().skip(1).rev() {
            numbers[level] = self.op(Opcode::URem, number, count);
            number = self.op(Opcode::UDiv, number, count);
        }
        numbers[0] = number;
        numbers
    }

    /// The value of a loop's variable after some steps.
    pub(super) fn variable_after(&mut self, Dimension { lower, step, .. }: Dimension, steps: Value) -> Value {
        let ty = self.type_of(lower);
        let steps = self.resize(steps, ty, Sign::Unsigned);
        let distance = self.op(Opcode::Mul, steps, step);
        self.op(Opcode::Add, lower, distance)
    }

    /// Appends a loop over some of a nest's numbers. For each, `around` calls the nest's own code once.
    pub(super) fn iterate(
        &mut self,
        nest: &Nest,
        span: Span,
        annotation: Option<Attr>,
        around: impl FnOnce(&mut Self, Value, Iteration<'_, 'a>) -> Attempt<()>,
    ) -> Attempt<()> {
        let view = self.read().op(nest.op);
        let region = view.regions()[0];
        // An iteration's storage ends with it, unless a task is left to use it.
        if !view.walk().any(|op| matches!(op.opcode(), Omp::Task | Omp::Taskloop | Omp::Target)) {
            self.hoist_allocations(region);
        }
        // A variable that is known not to wrap lets LLVM widen it and vectorise.
        let induction = match nest.dimensions[..] {
            [only] if nest.tiles.is_empty() => {
                Some(Induction { start: self.variable_after(only, span.start), step: only.step })
            }
            _ => None,
        };
        self.count_through(span, induction, annotation, |this, number, variable| {
            around(this, number, &mut |this| match variable {
                Some(variable) => this.inline(region, &[variable], &[]).map(drop),
                None => {
                    let numbers = this.split_number(nest, number);
                    this.inner_levels(nest, numbers)
                }
            })
        })
    }

    fn inner_levels(&mut self, nest: &Nest, mut numbers: Vec<Value>) -> Attempt<()> {
        let tiled = nest.tiles.len();
        if numbers.len() < tiled + nest.dimensions.len() {
            let span = Span { start: self.int64(0), end: self.level_count(nest, numbers.len(), &numbers) };
            return self.count_through(span, None, None, |this, number, _| {
                numbers.push(number);
                stacker::maybe_grow(256 << 10, 2 << 20, || this.inner_levels(nest, numbers))
            });
        }
        let mut variables = Vec::new();
        for (at, &dimension) in nest.dimensions.iter().enumerate() {
            let mut steps = numbers[tiled + at];
            if let Some(&size) = nest.tiles.get(at) {
                let done = self.op_with(Opcode::Mul, numbers[at], size);
                steps = self.op(Opcode::Add, done, steps);
            }
            variables.push(self.variable_after(dimension, steps));
        }
        self.inline(self.read().op(nest.op).regions()[0], &variables, &[]).map(drop)
    }
}
