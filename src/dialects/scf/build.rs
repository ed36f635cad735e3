//! Emitting loops and conditionals from a lowering hook. Each closure gets a rewriter for its region.

use crate::convert::{Rewriter, Types, Values};
use crate::ir::{NewOp, Opcode, Type, Value};

impl Rewriter<'_> {
    /// `scf.for` over `[start, end, step]`, which are integers or `index`. `each` takes the counter and the carried
    /// values, and returns the next ones.
    pub fn counted_loop<E>(
        &mut self,
        bounds: [Value; 3],
        initial: &[Value],
        each: impl FnOnce(&mut Rewriter<'_>, Value, &[Value]) -> Result<Values, E>,
    ) -> Result<Values, E> {
        let operands = [&bounds, initial].concat();
        let types: Types = operands[2..].iter().map(|&value| self.type_of(value)).collect();
        let op = self.insert(NewOp::new(Opcode::ScfFor).operands(&operands).results(&types[1..]));
        self.build_region(op, &types, |r, args| each(r, args[0], &args[1..]).map(|next| r.scf_yield(&next)))?;
        Ok(self.read().op(op).results().into())
    }

    /// `scf.if`, whose branches each give values of `types`.
    pub fn conditional<E>(
        &mut self,
        condition: Value,
        types: &[Type],
        if_true: impl FnOnce(&mut Rewriter<'_>) -> Result<Values, E>,
        if_false: impl FnOnce(&mut Rewriter<'_>) -> Result<Values, E>,
    ) -> Result<Values, E> {
        let op = self.insert(NewOp::new(Opcode::ScfIf).operands(&[condition]).results(types));
        self.build_region(op, &[], |r, _| if_true(r).map(|values| r.scf_yield(&values)))?;
        self.build_region(op, &[], |r, _| if_false(r).map(|values| r.scf_yield(&values)))?;
        Ok(self.read().op(op).results().into())
    }

    /// An `scf.while` that runs `each` at least once. That takes the carried values, and returns whether to go on and
    /// the next ones.
    pub fn repeat_while<E>(
        &mut self,
        initial: &[Value],
        each: impl FnOnce(&mut Rewriter<'_>, &[Value]) -> Result<(Value, Values), E>,
    ) -> Result<Values, E> {
        let types: Types = initial.iter().map(|&value| self.type_of(value)).collect();
        let op = self.insert(NewOp::new(Opcode::ScfWhile).operands(initial).results(&types));
        self.build_region(op, &types, |r, args| {
            let (goes_on, next) = each(r, args)?;
            r.insert(NewOp::new(Opcode::ScfCondition).operands(&[&[goes_on], &next[..]].concat()));
            Ok(())
        })?;
        self.build_region(op, &types, |r, args| r.scf_yield(args));
        Ok(self.read().op(op).results().into())
    }

    pub(super) fn scf_yield(&mut self, values: &[Value]) {
        self.insert(NewOp::new(Opcode::ScfYield).operands(values));
    }
}
