//! Cancellation, and the barriers that must notice it.
//!
//! The runtime's own cancellation barrier cannot tell a cancelled loop from a cancelled team, and waits for ever for a
//! thread that has finished the region unaware. So a team that can be cancelled has a flag of ours. Each of its
//! barriers waits, reads the flag and waits again, so all threads see the same. Every thread ends at such a barrier.

use super::code::Lowerer;
use super::runtime::Site;
use crate::convert::Attempt;
use crate::dialects::omp::attributes::CANCELLED;
use crate::dialects::omp::{Omp, key};
use crate::ir::{Block, Op, OpRef, Type, Value};

/// The kinds of construct that can be cancelled, with the dialect's numbers. The runtime's are one more.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cancelled {
    Parallel,
    Loop,
    Sections,
    Taskgroup,
}

#[derive(Clone, Copy)]
struct Team {
    /// The address of a word that is set when the team is cancelled.
    flag: Value,
    /// Where a thread goes once all have seen that.
    end: Block,
}

/// The ways out of the constructs around the code.
#[derive(Default)]
pub(super) struct Cancellation {
    exits: [Option<Block>; 4],
    team: Option<Team>,
    /// How many task groups a thread must close on its way out of the team.
    pub open_groups: usize,
}

impl Cancellation {
    /// Whether some threads of the team may never get here.
    pub fn may_lose_threads(&self) -> bool {
        self.team.is_some()
    }
}

impl Lowerer<'_> {
    /// Whether there is a cancellation point of a kind inside an op.
    pub fn can_be_cancelled(&self, op: Op, kind: Cancelled) -> bool {
        let is_point = |op: &OpRef<'_>| matches!(op.opcode(), Omp::Cancel | Omp::CancellationPoint);
        self.read()
            .op(op)
            .walk()
            .filter(is_point)
            .any(|point| CANCELLED.of(point, key::CANCEL_DIRECTIVE) == kind as i64)
    }

    /// Appends code whose cancellation points of a kind lead to `exit`.
    pub fn leaving_for(
        &mut self,
        kind: Cancelled,
        exit: Block,
        code: impl FnOnce(&mut Self) -> Attempt<()>,
    ) -> Attempt<()> {
        let outer = self.frame.cancellation.exits[kind as usize].replace(exit);
        code(self)?;
        self.frame.cancellation.exits[kind as usize] = outer;
        Ok(())
    }

    /// A cleared flag for the team that the current op starts, if that can be cancelled.
    pub fn cancellation_flag(&mut self) -> Option<Value> {
        let is_needed =
            self.this().opcode() == Omp::Parallel && self.can_be_cancelled(self.current, Cancelled::Parallel);
        let zero = is_needed.then(|| self.int32(0))?;
        Some(self.slot_holding(zero))
    }

    pub fn cancellable_team(&mut self, flag: Value, code: impl FnOnce(&mut Self) -> Attempt<()>) -> Attempt<()> {
        let (last_barrier, end) = (self.new_block(&[]), self.new_block(&[]));
        self.frame.cancellation.team = Some(Team { flag, end });
        self.leaving_for(Cancelled::Parallel, last_barrier, code)?;
        self.frame.cancellation.team = None;
        self.fall_into(last_barrier, &[]);
        self.meet(Site::IMPLICIT_BARRIER, flag)?;
        self.fall_into(end, &[]);
        Ok(())
    }

    /// Waits for the team, and gives what all its threads find in the flag.
    fn meet(&mut self, site: Site, flag: Value) -> Attempt<Value> {
        self.call_from(site, "__kmpc_barrier", &[], Type::VOID)?;
        let seen = self.load(Type::I32, flag);
        self.call_from(site, "__kmpc_barrier", &[], Type::VOID)?;
        Ok(seen)
    }

    pub fn barrier(&mut self, site: Site) -> Attempt<()> {
        let Some(Team { flag, end }) = self.frame.cancellation.team else {
            return self.call_from(site, "__kmpc_barrier", &[], Type::VOID).map(drop);
        };
        let seen = self.meet(site, flag)?;
        let (is_cancelled, leave, stay) = (self.is_set(seen), self.new_block(&[]), self.new_block(&[]));
        self.cond_br(is_cancelled, (leave, &[]), (stay, &[]));
        self.enter(leave);
        for _ in 0..self.frame.cancellation.open_groups {
            self.tell("__kmpc_end_taskgroup", &[])?;
        }
        self.br(end, &[]);
        self.enter(stay);
        Ok(())
    }

    /// Leaves a cancelled team before a call of the runtime that waits for all its threads.
    pub fn gather_team(&mut self) -> Attempt<()> {
        if self.frame.cancellation.may_lose_threads() { self.barrier(Site::IMPLICIT_BARRIER) } else { Ok(()) }
    }

    /// The barrier that ends a worksharing construct, unless it has `nowait`.
    pub fn closing_barrier(&mut self, op: Op, kind: Cancelled) -> Attempt<()> {
        if self.read().op(op).has_attr(key::NOWAIT) {
            return Ok(());
        }
        if !self.can_be_cancelled(op, kind) {
            return self.barrier(Site::IMPLICIT_BARRIER);
        }
        // This barrier withdraws the request, which would otherwise cancel the next construct too.
        self.gather_team()?;
        self.call_from(Site::IMPLICIT_BARRIER, "__kmpc_cancel_barrier", &[], Type::I32).map(drop)
    }

    /// `omp.cancel` and `omp.cancellation_point`
    pub fn cancel(&mut self) -> Attempt<()> {
        let number = CANCELLED.of(self.this(), key::CANCEL_DIRECTIVE);
        let exit = self.frame.cancellation.exits[number as usize].expect("the verifier has found the construct");
        let team = self.frame.cancellation.team.filter(|_| number == Cancelled::Parallel as i64);
        let kind = self.int32(number + 1);
        let leave_if = |function: &'static str| {
            move |this: &mut Self| {
                let answer = this.ask(function, &[kind], Type::I32)?;
                let (is_cancelled, leave, stay) = (this.is_set(answer), this.new_block(&[]), this.new_block(&[]));
                this.cond_br(is_cancelled, (leave, &[]), (stay, &[]));
                this.enter(leave);
                if let Some(Team { flag, .. }) = team {
                    this.store_relaxed(answer, flag);
                }
                this.br(exit, &[]);
                this.enter(stay);
                Ok(())
            }
        };
        let (request, check) = (leave_if("__kmpc_cancel"), leave_if("__kmpc_cancellationpoint"));
        match self.clause(self.current, "if_expr")? {
            Some(condition) => self.either(condition, request, check),
            None if self.this().opcode() == Omp::Cancel => request(self),
            None => check(self),
        }
    }
}
