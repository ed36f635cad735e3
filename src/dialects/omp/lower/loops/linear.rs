//! Linear variables: each iteration has its own, which follows from its number.

use super::super::code::Lowerer;
use super::super::runtime::Site;
use super::nest::{Dimension, Nest};
use super::{Among, Span, Wrapper, find};
use crate::convert::Attempt;
use crate::dialects::llvm::Predicate;
use crate::dialects::llvm::emit::Sign;
use crate::dialects::omp::clauses::operands;
use crate::dialects::omp::key;
use crate::dialects::omp::structure::ancestors;
use crate::ir::{OpRef, Opcode, Type, Value};

pub(super) struct Linear {
    original: Value,
    ty: Type,
    kind: Kind,
}

enum Kind {
    /// It moves like a loop's variable. `own` is its address once that is known.
    Stepped { motion: Dimension, own: Option<Value> },
    /// Flang lists the loop's own variable as both private and linear, to give the original its final value.
    LoopVariable,
}

impl Lowerer<'_> {
    /// Reads the values that the linear variables start from.
    pub(super) fn linear_variables(&mut self, wrappers: &[Wrapper], nest: &Nest) -> Attempt<Vec<Linear>> {
        let (cx, mut all) = (self.cx, Vec::<Linear>::new());
        for wrapper in wrappers {
            let op = self.read().op(wrapper.op);
            let (privates, steps) = (operands(op, "private_vars").to_vec(), operands(op, "linear_step_vars").to_vec());
            let types: Vec<_> = op.items_attr(key::LINEAR_VAR_TYPES).iter().filter_map(|&ty| cx.as_type(ty)).collect();
            for ((original, step), ty) in operands(op, "linear_vars").to_vec().into_iter().zip(steps).zip(types) {
                let ty = self.config.lower_type(ty)?;
                let kind = if all.iter().any(|known| known.original == original) {
                    continue;
                } else if !privates.contains(&original) {
                    let (lower, step) = (self.load(ty, original), self.resize(step, ty, Sign::Signed));
                    Kind::Stepped { motion: Dimension { lower, step, count: nest.count }, own: None }
                } else if self.read().op(nest.op).walk().any(|op| op.operands().contains(&original)) {
                    // The body stores the final value itself.
                    continue;
                } else {
                    Kind::LoopVariable
                };
                all.push(Linear { original, ty, kind });
            }
        }
        // No thread may finish the last iteration, and write the originals, before all have read them.
        if find(wrappers, Among::Threads).is_some() && all.iter().any(|it| matches!(it.kind, Kind::Stepped { .. })) {
            self.barrier(Site::IMPLICIT_BARRIER)?;
        }
        Ok(all)
    }

    pub(super) fn privatize_linear(&mut self, variables: &mut [Linear], nest: &Nest) {
        for Linear { original, ty, kind } in variables {
            if let Kind::Stepped { own, .. } = kind {
                let slot = *own.insert(self.slot(*ty));
                let is_inside = |user: OpRef<'_>| ancestors(user).any(|outer| outer.id() == nest.op);
                self.body().replace_uses_if(*original, slot, is_inside);
            }
        }
    }

    pub(super) fn step_linear(&mut self, variables: &[Linear], number: Value) {
        for variable in variables {
            if let Kind::Stepped { motion, own: Some(own) } = variable.kind {
                let value = self.variable_after(motion, number);
                self.store(value, own);
            }
        }
    }

    /// Gives the originals their values from the last iteration, if `part` has just run it.
    pub(super) fn finish_linear(&mut self, variables: &[Linear], nest: &Nest, part: Span) -> Attempt<()> {
        if variables.is_empty() {
            return Ok(());
        }
        let (is_at_end, has_run) =
            (self.icmp(Predicate::Eq, part.end, nest.count), self.icmp(Predicate::Ult, part.start, part.end));
        let has_run_last = self.op(Opcode::And, is_at_end, has_run);
        self.when(has_run_last, |this| {
            for &Linear { original, ty, ref kind } in variables {
                let value = match *kind {
                    Kind::Stepped { own: Some(own), .. } => this.load(ty, own),
                    _ => this.variable_after(nest.dimensions[0], nest.dimensions[0].count),
                };
                let value = this.resize(value, ty, Sign::Signed);
                this.store(value, original);
            }
            Ok(())
        })
    }
}
