//! Target constructs. With no device they run on the host, where the mapped data already is.

use super::code::Lowerer;
use super::refusals;
use super::tasks::Deferral;
use crate::convert::Attempt;
use crate::dialects::omp::attributes::CAPTURE;
use crate::dialects::omp::clauses::{Binding, Bound, operand};
use crate::dialects::omp::{Omp, key};
use crate::ir::{Type, Value};

/// How a region gets a variable.
enum Passed {
    Itself(Value),
    /// It has a variable of its own, which starts with this value.
    Copy(Value),
}

impl Lowerer<'_> {
    /// The region is a task, so that it may wait for others and keeps its settings to itself.
    pub fn target(&mut self) -> Attempt<()> {
        let op = self.current;
        let subprogram = self.take_own_subprogram();
        let mut passed = Vec::new();
        for variable in self.variables(op, Binding::HOST_EVAL) {
            passed.push((variable.inner, Passed::Itself(variable.outer)));
        }
        for variable in [Binding::HAS_DEVICE_ADDR, Binding::MAP].map(|binding| self.variables(op, binding)).concat() {
            passed.push((variable.inner, self.mapped(variable)?));
        }
        let limit = self.clause_as(op, "thread_limit", Type::I32)?;
        let task = self.new_task("target", &[], |this, _| {
            this.frame.subprogram = subprogram.or(this.frame.subprogram);
            if let Some(limit) = limit {
                this.tell("__kmpc_set_thread_limit", &[limit])?;
            }
            this.pass(passed);
            this.inline_body(op)
        })?;
        self.start_task(&task, if self.this().has_attr(key::NOWAIT) { Deferral::Allowed } else { Deferral::Never })
    }

    pub fn target_data(&mut self) -> Attempt<()> {
        let op = self.current;
        for variable in [Binding::USE_DEVICE_ADDR, Binding::USE_DEVICE_PTR].map(|it| self.variables(op, it)).concat() {
            let passed = self.mapped(variable)?;
            self.pass(vec![(variable.inner, passed)]);
        }
        self.inline_body(op)
    }

    fn mapped(&mut self, variable: Bound) -> Attempt<Passed> {
        let Some(entry) = self.read().defining_op(variable.outer).filter(|op| op.opcode() == Omp::MapInfo) else {
            return Err(refusals::unsupported(self.this(), "with a variable that is not an 'omp.map.info'"));
        };
        let address = operand(entry, "var_ptr_ptr").unwrap_or(entry.group("var_ptr")[0]);
        if CAPTURE.keyword_of(entry, key::MAP_CAPTURE_TYPE) != "ByCopy" {
            return Ok(Passed::Itself(address));
        }
        let ty = self.config.lower_type(entry.type_attr(key::VAR_TYPE).unwrap_or(Type::VOID))?;
        let address = self.address(address)?;
        Ok(Passed::Copy(self.load(ty, address)))
    }

    fn pass(&mut self, variables: Vec<(Value, Passed)>) {
        for (inner, passed) in variables {
            let outer = match passed {
                Passed::Itself(value) => value,
                Passed::Copy(value) => self.slot_holding(value),
            };
            self.substitute(inner, outer);
        }
    }
}
