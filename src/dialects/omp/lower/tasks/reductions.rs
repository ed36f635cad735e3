//! Reductions over tasks. The runtime keeps a copy for each thread, and combines them when the task group ends.

use super::super::code::Lowerer;
use super::super::outline::Callback;
use crate::convert::{Attempt, Values};
use crate::dialects::omp::clauses::Binding;
use crate::dialects::omp::lower::data::Reducer;
use crate::ir::{Type, Value};

impl Lowerer<'_> {
    /// Tells the task group that has just begun about the variables that its tasks reduce.
    pub fn register_reductions(&mut self, variables: &[(Reducer<'_>, Value)]) -> Attempt<()> {
        let mut rows = Vec::new();
        for &(reducer, variable) in variables {
            let initialize = self.helper(Callback::helper("identity", &[Type::PTR; 2]), |this, params| {
                let identity = this.identity(reducer, params[1])?;
                this.store(identity, params[0]);
                Ok(())
            })?;
            let finish =
                self.helper(Callback::helper("cleanup", &[Type::PTR]), |this, own| this.clean_up(reducer, own[0]))?;
            let combine = self.helper(Callback::helper("combine", &[Type::PTR; 2]), |this, params| {
                this.combine(reducer, params[0], params[1])
            })?;
            let size = self.size_of(self.recipe_type(reducer.recipe)?);
            // This is a `kmp_taskred_input_t`.
            let row = [variable, variable, size, initialize, finish, combine, self.int32(0)];
            rows.push(Values::from_slice(&row));
        }
        if !rows.is_empty() {
            let args = [self.thread()?, self.int32(rows.len() as i64), self.array_of(&rows)];
            self.evaluate("__kmpc_taskred_init", &args, Type::PTR)?;
        }
        Ok(())
    }

    /// Gives a task's region this thread's copy of each variable that it reduces.
    pub(super) fn join_reductions(&mut self) -> Attempt<()> {
        for variable in [Binding::IN_REDUCTION, Binding::REDUCTION].map(|it| self.variables(self.current, it)).concat()
        {
            let args = [self.thread()?, self.zero(Type::PTR), variable.outer];
            let own = self.evaluate("__kmpc_task_reduction_get_th_data", &args, Type::PTR)?;
            self.substitute(variable.inner, own);
        }
        Ok(())
    }
}
