//! Loops whose iterations wait for particular others: `ordered(N)` with `omp.ordered`.
//!
//! The runtime needs the bounds of every loop that it tracks, and the nest has only those of the collapsed ones. If the
//! dependences reach deeper, an iteration waits for all of the outer iteration that it names, which is no less.

use super::super::code::Lowerer;
use super::nest::{Iteration, Nest};
use crate::convert::{Attempt, Values};
use crate::dialects::llvm::Predicate;
use crate::dialects::llvm::emit::Sign;
use crate::dialects::omp::attributes::DOACROSS;
use crate::dialects::omp::{Omp, key};
use crate::ir::{Op, Opcode, Type, Value};

/// How many loops the dependences name, and how many of those the runtime tracks.
#[derive(Clone, Copy)]
pub(super) struct Depth {
    named: usize,
    tracked: usize,
}

/// The iteration that the code is in.
#[derive(Clone)]
pub(crate) struct Doacross {
    depth: Depth,
    /// The variables of the tracked loops, in 64 bits.
    position: Values,
}

impl<'a> Lowerer<'a> {
    pub(super) fn begin_doacross(&mut self, worksharing: Option<Op>, nest: &Nest) -> Attempt<Option<Depth>> {
        let named = worksharing.and_then(|op| self.read().op(op).int_attr(key::ORDERED)).unwrap_or(0) as usize;
        if named == 0 || !self.read().op(nest.op).walk().any(|op| op.opcode() == Omp::Ordered) {
            return Ok(None);
        }
        let (depth, mut rows) = (Depth { named, tracked: named.min(nest.collapsed.len()) }, Vec::new());
        for &dimension in &nest.dimensions[..depth.tracked] {
            let count = self.op_with(Opcode::UMax, dimension.count, 1);
            let steps = self.op_with(Opcode::Sub, count, 1);
            let bounds = [dimension.lower, self.variable_after(dimension, steps), dimension.step];
            rows.push(bounds.iter().map(|&bound| self.resize(bound, Type::I64, Sign::Signed)).collect());
        }
        let args = [self.int32(depth.tracked as i64), self.array_of(&rows)];
        self.tell("__kmpc_doacross_init", &args).map(|()| Some(depth))
    }

    pub(super) fn doacross_iteration(
        &mut self,
        depth: Option<Depth>,
        nest: &Nest,
        number: Value,
        body: Iteration<'_, 'a>,
    ) -> Attempt<()> {
        let Some(depth) = depth else { return body(self) };
        let mut position = Values::new();
        for (steps, &dimension) in self.split_number(nest, number).into_iter().zip(&nest.dimensions[..depth.tracked]) {
            let variable = self.variable_after(dimension, steps);
            position.push(self.resize(variable, Type::I64, Sign::Signed));
        }
        let outer = self.frame.doacross.replace(Doacross { depth, position: position.clone() });
        body(self)?;
        self.frame.doacross = outer;
        if depth.tracked < depth.named { self.name_iteration("__kmpc_doacross_post", position) } else { Ok(()) }
    }

    /// `omp.ordered`
    pub fn doacross_point(&mut self) -> Attempt<()> {
        let Some(Doacross { depth, position }) = self.frame.doacross.clone() else {
            return Err(super::super::refusals::unsupported(self.this(), "on another thread than its loop"));
        };
        let is_sink = DOACROSS.keyword_of(self.this(), key::DOACROSS_DEPEND_TYPE) == "dependsink";
        for vector in self.this().operands().to_vec().chunks(depth.named) {
            let vector = self.all_lowered(&vector[..depth.tracked])?;
            let other: Values = vector.into_iter().map(|value| self.resize(value, Type::I64, Sign::Signed)).collect();
            if depth.tracked == depth.named {
                self.name_iteration(if is_sink { "__kmpc_doacross_wait" } else { "__kmpc_doacross_post" }, other)?;
            } else if is_sink {
                // This thread has itself run the earlier parts of its own outer iteration.
                let mut is_other = self.splat(Type::I1, 0);
                for (&own, &named) in position.iter().zip(&other) {
                    let differs = self.icmp(Predicate::Ne, own, named);
                    is_other = self.op(Opcode::Or, is_other, differs);
                }
                self.when(is_other, |this| this.name_iteration("__kmpc_doacross_wait", other))?;
            }
        }
        Ok(())
    }

    fn name_iteration(&mut self, function: &str, position: Values) -> Attempt<()> {
        let vector = self.array_of(&[position]);
        self.tell(function, &[vector])
    }
}
