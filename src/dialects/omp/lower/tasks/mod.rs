//! Tasks, their groups and their dependences.

mod record;
mod reductions;

pub(super) use self::record::Task;
use super::code::Lowerer;
use super::loops::Span;
use crate::convert::{Attempt, Values};
use crate::dialects::omp::attributes::TASK_DEPENDENCE;
use crate::dialects::omp::clauses::{Binding, operands};
use crate::dialects::omp::key;
use crate::ir::{Opcode, Type, Value};

/// The runtime's flags for each of the dialect's kinds of dependence.
const DEPENDENCE_FLAGS: [i64; 5] = [1, 3, 3, 4, 8];

/// Whether a task may run later, or on another thread.
#[derive(Clone, Copy)]
pub(super) enum Deferral {
    Allowed,
    If(Value),
    Never,
}

impl Lowerer<'_> {
    pub fn task(&mut self) -> Attempt<()> {
        let op = self.current;
        let task = self.new_task("task", &[], |this, _| this.inline_body(op))?;
        let condition = self.clause(op, "if_expr")?;
        self.start_task(&task, condition.map_or(Deferral::Allowed, Deferral::If))
    }

    pub fn start_task(&mut self, task: &Task<'_>, deferral: Deferral) -> Attempt<()> {
        let defer = |this: &mut Self| match this.dependences()? {
            Some(list) => {
                this.ask("__kmpc_omp_task_with_deps", &[&[task.address], &list[..]].concat(), Type::I32).map(drop)
            }
            None => this.ask("__kmpc_omp_task", &[task.address], Type::I32).map(drop),
        };
        let run_now = |this: &mut Self| {
            this.wait_for_dependences()?;
            this.tell("__kmpc_omp_task_begin_if0", &[task.address])?;
            let (cx, args) = (this.cx, [this.thread()?, task.address]);
            this.call(cx.bytes(task.function), &args, Type::I32);
            this.tell("__kmpc_omp_task_complete_if0", &[task.address])
        };
        match deferral {
            Deferral::Allowed => defer(self),
            Deferral::If(condition) => self.either(condition, defer, run_now),
            Deferral::Never => run_now(self),
        }
    }

    /// The runtime cuts `all` into parts, and gives each to a copy of one task, whose code `run` appends.
    pub fn taskloop(&mut self, all: Span, run: impl FnOnce(&mut Self, Span) -> Attempt<()>) -> Attempt<()> {
        let op = self.current;
        let create_tasks = |this: &mut Self| {
            let task = this.new_task("taskloop", &[Type::I64; 2], |this, bounds| {
                let (start, last) = (this.load(Type::I64, bounds[0]), this.load(Type::I64, bounds[1]));
                let end = this.op_with(Opcode::Add, last, 1);
                run(this, Span { start, end })
            })?;
            let last = this.op_with(Opcode::Sub, all.end, 1);
            this.store(all.start, task.extras[0]);
            this.store(last, task.extras[1]);
            let condition = this.clause(op, "if_expr")?.map(|condition| this.cast(Opcode::ZExt, condition, Type::I32));
            let (cut, amount) =
                match (this.clause_as(op, "grainsize", Type::I64)?, this.clause_as(op, "num_tasks", Type::I64)?) {
                    (Some(size), _) => (1, size),
                    (_, Some(count)) => (2, count),
                    _ => (0, this.int64(0)),
                };
            let is_strict = this.this().has_attr(key::GRAINSIZE_MOD) || this.this().has_attr(key::NUM_TASKS_MOD);
            let (yes, step, cut, strict) =
                (this.int32(1), this.int64(1), this.int32(cut), this.int32(is_strict.into()));
            let (condition, duplicate) = (condition.unwrap_or(yes), this.duplicator(&task)?);
            // The second `yes` says that any task group is ours to make.
            let args =
                [task.address, condition, task.extras[0], task.extras[1], step, yes, cut, amount, strict, duplicate];
            this.tell("__kmpc_taskloop_5", &args)
        };
        if self.this().has_attr(key::NOGROUP) {
            create_tasks(self)
        } else {
            self.in_taskgroup(Binding::REDUCTION, create_tasks)
        }
    }

    pub fn taskgroup(&mut self) -> Attempt<()> {
        let op = self.current;
        for variable in self.variables(op, Binding::TASK_REDUCTION) {
            self.substitute(variable.inner, variable.outer);
        }
        self.hoist_allocations(self.this().regions()[0]);
        self.in_taskgroup(Binding::TASK_REDUCTION, |this| this.inline_body(op))
    }

    fn in_taskgroup(&mut self, reductions: Binding, code: impl FnOnce(&mut Self) -> Attempt<()>) -> Attempt<()> {
        self.tell("__kmpc_taskgroup", &[])?;
        let variables = self.variables(self.current, reductions).into_iter();
        let variables =
            variables.map(|variable| Ok((self.reducer(variable)?, variable.outer))).collect::<Attempt<Vec<_>>>()?;
        self.register_reductions(&variables)?;
        self.frame.cancellation.open_groups += 1;
        code(self)?;
        self.frame.cancellation.open_groups -= 1;
        self.tell("__kmpc_end_taskgroup", &[])
    }

    /// With `nowait` this is an empty task, which may also run at once.
    pub fn taskwait(&mut self) -> Attempt<()> {
        if self.this().operands().is_empty() {
            return self.ask("__kmpc_omp_taskwait", &[], Type::I32).map(drop);
        }
        self.wait_for_dependences()
    }

    pub fn taskyield(&mut self) -> Attempt<()> {
        let part = self.int32(0);
        self.ask("__kmpc_omp_taskyield", &[part], Type::I32).map(drop)
    }

    pub fn wait_for_dependences(&mut self) -> Attempt<()> {
        match self.dependences()? {
            Some(list) => self.tell("__kmpc_omp_wait_deps", &list),
            None => Ok(()),
        }
    }

    /// The four arguments that list the current op's dependences, if it has any.
    fn dependences(&mut self) -> Attempt<Option<[Value; 4]>> {
        let (cx, size_type) = (self.cx, self.config.size_type());
        let (variables, kinds) =
            (operands(self.this(), "depend_vars").to_vec(), self.this().items_attr(key::DEPEND_KINDS).to_vec());
        let mut rows = Vec::new();
        for (variable, kind) in variables.into_iter().zip(kinds) {
            let (address, flags) =
                (self.address(variable)?, DEPENDENCE_FLAGS[TASK_DEPENDENCE.read(cx, kind).unwrap_or(0) as usize]);
            // The runtime compares addresses alone, whatever the length.
            let row = [
                self.cast(Opcode::PtrToInt, address, size_type),
                self.splat(size_type, 1),
                self.splat(Type::I8, flags),
            ];
            rows.push(Values::from_slice(&row));
        }
        if rows.is_empty() {
            return Ok(None);
        }
        Ok(Some([self.int32(rows.len() as i64), self.array_of(&rows), self.int32(0), self.zero(Type::PTR)]))
    }
}
