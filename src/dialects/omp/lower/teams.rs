//! The constructs that start threads: `parallel` and `teams`.

use super::code::Lowerer;
use super::data::Reducers;
use super::outline::Callback;
use super::runtime::Site;
use crate::convert::Attempt;
use crate::dialects::llvm::Predicate;
use crate::dialects::omp::attributes::PROC_BIND;
use crate::dialects::omp::key;
use crate::ir::{Opcode, Type, Value};

impl Lowerer<'_> {
    pub fn parallel(&mut self) -> Attempt<()> {
        let op = self.current;
        let (code, captured) = self.team_function("parallel")?;
        if let Some(count) = self.clause_as(op, "num_threads", Type::I32)? {
            self.tell("__kmpc_push_num_threads", &[count])?;
        }
        if self.this().has_attr(key::PROC_BIND_KIND) {
            let policy = match PROC_BIND.keyword_of(self.this(), key::PROC_BIND_KIND) {
                "close" => self.int32(3),
                "spread" => self.int32(4),
                _ => self.int32(2),
            };
            self.tell("__kmpc_push_proc_bind", &[policy])?;
        }
        let Some(condition) = self.clause(op, "if_expr")? else { return self.fork("__kmpc_fork_call", code, captured) };
        let condition = self.cast(Opcode::ZExt, condition, Type::I32);
        let args = [self.ident(Site::PLAIN), self.int32(1), code, condition, captured];
        self.call_c("__kmpc_fork_call_if", &args, Type::VOID).map(drop)
    }

    pub fn teams(&mut self) -> Attempt<()> {
        let op = self.current;
        let (code, captured) = self.team_function("teams")?;
        let unstated = self.int32(0);
        let mut most = self.clause_as(op, "num_teams_upper", Type::I32)?.unwrap_or(unstated);
        let mut least = self.clause_as(op, "num_teams_lower", Type::I32)?.unwrap_or(most);
        let threads = self.clause_as(op, "thread_limit", Type::I32)?.unwrap_or(unstated);
        if let Some(condition) = self.clause(op, "if_expr")? {
            let one = self.int32(1);
            (least, most) = (self.select(condition, least, one), self.select(condition, most, one));
        }
        if (most, threads) != (unstated, unstated) {
            self.tell("__kmpc_push_num_teams_51", &[least, most, threads])?;
        }
        self.fork("__kmpc_fork_teams", code, captured)
    }

    /// Runs the region in one team of the league, which is a valid way to share out a `workdistribute`.
    pub fn first_team(&mut self) -> Attempt<()> {
        let team = self.evaluate("omp_get_team_num", &[], Type::I32)?;
        let is_first = self.compare(Predicate::Eq, team, 0);
        self.when(is_first, |this| this.inline_body(this.current))
    }

    /// The function that each new thread runs, and the address of what it captures.
    fn team_function(&mut self, purpose: &'static str) -> Attempt<(Value, Value)> {
        let (op, region) = (self.current, self.this().regions()[0]);
        let cancelled = self.cancellation_flag();
        let callback = Callback { purpose, params: &[Type::PTR; 3], result: Type::VOID, record: (2, &[]) };
        let function = self.outline(callback, |this, params| {
            this.frame.thread = Some(this.load(Type::I32, params[0]));
            this.hoist_allocations(region);
            let environment = this.enter_environment(op)?;
            match cancelled {
                Some(flag) => this.cancellable_team(flag, |this| this.inline_body(op))?,
                None => this.inline_body(op)?,
            }
            this.leave_environment(&environment, Reducers::Team)
        })?;
        let captured = self.slot(function.record);
        self.store_captured(&function, captured)?;
        Ok((self.function_address(&function), captured))
    }
}
