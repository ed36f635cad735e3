//! Finding the values of one body that are constant on every path that can run.
//!
//! Each value starts as one that never exists, and only ever moves down to a constant and then to any value. So each
//! use is looked at no more than three times.

use cranelift_entity::{EntitySet, SecondaryMap};
use rustc_hash::FxHashMap;

use crate::analysis::{Branch, Flow, Lanes, Literal};
use crate::ir::{Block, Body, DataLayout, Edge, Int, Op, OpRef, Opcode, Value};
use crate::pass::Evaluate;

/// A constant, and an op whose dialect can make it.
pub(super) type Constant = (Literal, Opcode);

#[derive(Clone, Copy, Default)]
pub(super) enum Fact {
    #[default]
    Never,
    Is(Constant),
    Any,
}

impl Fact {
    pub(super) fn constant(self) -> Option<Constant> {
        if let Self::Is(constant) = self { Some(constant) } else { None }
    }

    /// What is known of a value that may be either.
    pub(super) fn or(self, other: Self) -> Self {
        match (self, other) {
            (Self::Never, fact) | (fact, Self::Never) => fact,
            (Self::Is(first), Self::Is(second)) if first.0 == second.0 => self,
            _ => Self::Any,
        }
    }
}

pub(super) struct Solver<'a> {
    body: &'a Body,
    layout: &'a DataLayout,
    facts: SecondaryMap<Value, Fact>,
    /// The values that each becomes unchanged, along the paths that are known to run.
    links: FxHashMap<Value, Vec<Value>>,
    /// The ops whose paths depend on each condition.
    watchers: FxHashMap<Value, Vec<Op>>,
    blocks: EntitySet<Block>,
    edges: EntitySet<Edge>,
    /// The ops that have been reached.
    ops: EntitySet<Op>,
    pending_blocks: Vec<Block>,
    changed: Vec<Value>,
}

impl<'a> Solver<'a> {
    pub(super) fn solve(body: &'a Body, layout: &'a DataLayout) -> SecondaryMap<Value, Fact> {
        let (facts, links, watchers, blocks, edges, ops, pending_blocks, changed) = Default::default();
        let mut solver = Self { body, layout, facts, links, watchers, blocks, edges, ops, pending_blocks, changed };
        solver.reach_op(body.root());
        loop {
            if let Some(value) = solver.changed.pop() {
                solver.spread(value);
            } else if let Some(block) = solver.pending_blocks.pop() {
                for op in body.ops(block) {
                    solver.reach_op(op);
                }
            } else {
                return solver.facts;
            }
        }
    }

    fn learn(&mut self, value: Value, fact: Fact) {
        let (old, new) = (self.facts[value], self.facts[value].or(fact));
        if std::mem::discriminant(&old) != std::mem::discriminant(&new) {
            self.facts[value] = new;
            self.changed.push(value);
        }
    }

    fn give_up(&mut self, values: impl IntoIterator<Item = Value>) {
        for value in values {
            self.learn(value, Fact::Any);
        }
    }

    fn link(&mut self, from: Value, to: Value) {
        self.links.entry(from).or_default().push(to);
        self.learn(to, self.facts[from]);
    }

    fn spread(&mut self, value: Value) {
        for at in 0..self.links.get(&value).map_or(0, Vec::len) {
            self.learn(self.links[&value][at], self.facts[value]);
        }
        for watcher in self.watchers.remove(&value).unwrap_or_default() {
            self.follow_paths(self.body.op(watcher));
        }
        for user in self.body.users(value) {
            if !self.ops.contains(user.id()) {
                continue;
            } else if user.edges().is_empty() {
                self.evaluate(user);
            } else if user.operands().first() == Some(&value) {
                self.branch(user);
            }
        }
    }

    fn reach_block(&mut self, block: Block) {
        if self.blocks.insert(block) {
            self.pending_blocks.push(block);
        }
    }

    fn reach_op(&mut self, op: OpRef<'a>) {
        self.ops.insert(op.id());
        if !op.edges().is_empty() {
            self.branch(op);
        }
        if let Some(literal) = op.result().and_then(|result| Literal::of(self.body, result)) {
            // Each use of `undef` may see another value.
            let fact = if literal == Literal::Undef { Fact::Any } else { Fact::Is((literal, op.opcode())) };
            return self.learn(op.results()[0], fact);
        } else if self.evaluate(op) {
            return;
        }
        let mut led_to = Vec::new();
        Flow::paths(op, |_, _| true, |_, to| led_to.push(to));
        led_to.sort_unstable();
        let is_loose = |value: &Value| led_to.binary_search(value).is_err();
        self.give_up(op.results().iter().copied().filter(is_loose));
        // The regions of an unknown op need not run from their start.
        for at in (0..op.regions().len()).filter(|_| op.opcode() != Opcode::Foreign) {
            self.give_up(op.region_args(at).iter().copied().filter(is_loose));
            if let Some(entry) = self.body.entry_block(op.regions()[at]) {
                self.reach_block(entry);
            }
        }
        if !led_to.is_empty() {
            self.follow_paths(op);
        }
    }

    fn follow_paths(&mut self, op: OpRef<'_>) {
        let (mut conditions, mut paths) = (Vec::new(), Vec::new());
        let may_be = |condition, wanted: bool| {
            conditions.push(condition);
            !matches!(self.facts[condition], Fact::Never)
                && self.number(condition).is_none_or(|bit| bit.is_zero() != wanted)
        };
        Flow::paths(op, may_be, |from, to| paths.push((from, to)));
        conditions.dedup();
        for condition in conditions {
            self.watchers.entry(condition).or_default().push(op.id());
        }
        for (from, to) in paths {
            self.link(from, to);
        }
    }

    fn number(&self, value: Value) -> Option<Int> {
        let (literal, _) = self.facts[value].constant()?;
        Lanes::of_literal(self.body.context(), literal, self.body.value_type(value))?.splat().cloned()
    }

    /// Returns whether the op is one that can be evaluated.
    fn evaluate(&mut self, op: OpRef<'_>) -> bool {
        if Evaluate::of(op).is_none() {
            return false;
        } else if op.operands().iter().any(|&operand| matches!(self.facts[operand], Fact::Never)) {
            return true;
        }
        let known = |value| self.facts[value].constant().map(|constant| constant.0);
        let literals = Evaluate::literals(op, known, self.layout);
        for (at, &result) in op.results().iter().enumerate() {
            self.learn(result, literals.as_ref().map_or(Fact::Any, |all| Fact::Is((all[at], op.opcode()))));
        }
        true
    }

    fn branch(&mut self, op: OpRef<'_>) {
        let condition = op.operands().first().copied().filter(|_| op.opcode().hook::<Branch>().is_some());
        if condition.is_some_and(|condition| matches!(self.facts[condition], Fact::Never)) {
            return;
        }
        let taken = condition.and_then(|condition| Branch::taken(op, &self.number(condition)?));
        for &edge in op.edges().iter().filter(|&&edge| taken.is_none_or(|taken| taken == edge)) {
            if !self.edges.insert(edge) {
                continue;
            }
            let target = self.body.edge_target(edge);
            let (passed, args) = (self.body.edge_args(edge), self.body.block_args(target));
            if op.opcode() == Opcode::Foreign {
                self.give_up(args.iter().copied());
            }
            for (&from, &to) in passed.iter().zip(args) {
                self.link(from, to);
            }
            self.reach_block(target);
        }
    }
}
