//! The hook for rewrites that go beyond one op's result.

use std::ops::{Deref, DerefMut};

use super::Constants;
use crate::analysis::Literal;
use crate::ir::{Body, Builder, DataLayout, NewOp, Op, Type, Value};

/// The hook by which `canonicalize` lets an op rewrite itself. It returns whether it changed anything.
///
/// It may change or erase the op and what is in its regions, insert ops before it, and replace the uses of its results.
/// The blocks around the op must stay, unless it has successors: then it may change those and add blocks. Each change
/// must be a step towards an end, since the outcome is simplified in turn.
///
/// ```
/// use rtranslate::ir::def::{OpDef, op};
/// use rtranslate::pass::Simplify;
///
/// /// Runs its region once, with the operands as its arguments.
/// const ONCE: OpDef = op("any* -> any*").regions(1).on(&Simplify(|code, op| {
///     let args = code.op(op).operands().to_vec();
///     let results = code.inline_region(op, 0, &args);
///     code.replace_op(op, &results);
///     true
/// }));
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Simplify(pub fn(&mut Simplifier<'_>, Op) -> bool);

/// The body that a [`Simplify`] hook edits, with the edits that most of them need.
pub struct Simplifier<'a> {
    pub(super) body: &'a mut Body,
    pub(super) constants: &'a mut Constants,
    pub(super) layout: &'a DataLayout,
}

impl Deref for Simplifier<'_> {
    type Target = Body;

    fn deref(&self) -> &Body {
        self.body
    }
}

impl DerefMut for Simplifier<'_> {
    fn deref_mut(&mut self) -> &mut Body {
        self.body
    }
}

impl Simplifier<'_> {
    /// The target's data layout.
    pub fn layout(&self) -> &DataLayout {
        self.layout
    }

    /// A constant for `user`, if its dialect can [materialise](super::Materialize) it.
    pub fn constant(&mut self, user: Op, literal: Literal, ty: Type) -> Option<Value> {
        self.constants.materialize(self.body, user, literal, ty)
    }

    /// Moves the code of a region with one block, or none, in front of its op, where `args` stand for the block's
    /// arguments. Returns the operands of its terminator, which stays behind.
    pub fn inline_region(&mut self, op: Op, region: usize, args: &[Value]) -> Vec<Value> {
        let view = self.op(op);
        let (Some(outer), Some(inner)) = (view.block(), self.entry_block(view.regions()[region])) else {
            return Vec::new();
        };
        for (arg, &value) in self.block_args(inner).to_vec().into_iter().zip(args) {
            self.replace_uses(arg, value);
        }
        while let Some(first) = self.first_op(inner).filter(|&first| self.next_op(first).is_some()) {
            self.move_op(first, outer, Some(op));
        }
        self.op(op).yielded(region).to_vec()
    }

    /// Replaces an op by one that has only the results for which `kept` holds. The others must be unused.
    pub fn keep_results(&mut self, op: Op, kept: &[bool]) -> Op {
        let old = self.op(op);
        let results: Vec<_> = old.results().iter().zip(kept).filter(|pair| *pair.1).map(|pair| *pair.0).collect();
        let types: Vec<_> = results.iter().map(|&result| self.value_type(result)).collect();
        let (operands, regions) = (old.operands().to_vec(), old.regions().to_vec());
        let new = NewOp::new(old.opcode()).flags(old.flags()).attrs(old.attrs()).loc(old.loc());
        let new = Builder::before(self.body, op).insert(new.operands(&operands).results(&types));
        for region in regions {
            let home = self.add_region(new);
            while let Some(block) = self.entry_block(region) {
                self.move_block(block, home, None);
            }
        }
        for (at, result) in results.into_iter().enumerate() {
            let (value, name) = (self.op(new).results()[at], self.value_name(result));
            self.set_value_name(value, name);
            self.replace_uses(result, value);
        }
        self.erase_op(op);
        new
    }
}
