//! Sharing numbers among the threads of a team, and among teams.

use super::super::cancellation::Cancelled;
use super::super::code::Lowerer;
use super::super::runtime::Site;
use super::Span;
use crate::convert::Attempt;
use crate::dialects::llvm::Predicate;
use crate::dialects::omp::attributes::{SCHEDULE, SCHEDULE_MODIFIER};
use crate::dialects::omp::key;
use crate::ir::{Block, Op, Opcode, Type, Value};

/// The runtime's `sched_type`.
const STATIC_CHUNKED: i64 = 33;
const STATIC: i64 = 34;
const DYNAMIC: i64 = 35;
const GUIDED: i64 = 36;
const RUNTIME: i64 = 37;
const AUTO: i64 = 38;
/// What each of those is raised by in an ordered loop.
const ORDERED: i64 = 32;
const MONOTONIC: i64 = 1 << 29;
const NONMONOTONIC: i64 = 1 << 30;

pub(crate) struct Schedule {
    /// A `sched_type`, with its modifiers.
    code: i64,
    chunk: Option<Value>,
    /// The runtime must hear of the end of each iteration.
    is_ordered: bool,
    site: Site,
    construct: Cancelled,
}

impl Schedule {
    pub const SECTIONS: Self =
        Self { code: STATIC, chunk: None, is_ordered: false, site: Site::SECTIONS, construct: Cancelled::Sections };
}

/// The variables through which the runtime gives a thread its numbers. Its upper bound is inclusive.
struct Bounds {
    is_last: Value,
    lower: Value,
    upper: Value,
    stride: Value,
}

impl Lowerer<'_> {
    /// The `simd` modifier rounds a chunk up to a width of our choice, which is one.
    pub(super) fn schedule(&mut self, op: Op) -> Attempt<Schedule> {
        let chunk = self.clause_as(op, "schedule_chunk", Type::I64)?;
        let op = self.read().op(op);
        let depth = op.int_attr(key::ORDERED);
        let kind = match SCHEDULE.keyword_of(op, key::SCHEDULE_KIND) {
            "dynamic" => DYNAMIC,
            "guided" => GUIDED,
            "runtime" => RUNTIME,
            "auto" => AUTO,
            _ if chunk.is_some() => STATIC_CHUNKED,
            _ => STATIC,
        };
        let code = match SCHEDULE_MODIFIER.keyword_of(op, key::SCHEDULE_MOD) {
            _ if depth == Some(0) => kind + ORDERED,
            _ if kind <= STATIC => kind,
            modifier if modifier == "monotonic" || depth.is_some() => kind | MONOTONIC,
            _ => kind | NONMONOTONIC,
        };
        Ok(Schedule { code, chunk, is_ordered: depth == Some(0), site: Site::LOOP, construct: Cancelled::Loop })
    }

    /// Appends code that runs `chunk` on each part of `all` that falls to this thread.
    pub fn share_among_threads(
        &mut self,
        schedule: &Schedule,
        all: Span,
        chunk: impl FnOnce(&mut Self, Span) -> Attempt<()>,
    ) -> Attempt<()> {
        let (no, one, last) = (self.int32(0), self.int64(1), self.op_with(Opcode::Sub, all.end, 1));
        let [is_last, lower, upper, stride] = [no, all.start, last, one].map(|value| self.slot_holding(value));
        let bounds = Bounds { is_last, lower, upper, stride };
        let (code, size, done) = (self.int32(schedule.code), schedule.chunk.unwrap_or(one), self.new_block(&[]));
        if !matches!(schedule.code, STATIC | STATIC_CHUNKED) {
            self.call_from(schedule.site, "__kmpc_dispatch_init_8", &[code, all.start, last, one, size], Type::VOID)?;
            return self.take_chunks(&bounds, done, chunk);
        }
        let args = [code, is_last, lower, upper, stride, one, size];
        self.call_from(schedule.site, "__kmpc_for_static_init_8", &args, Type::VOID)?;
        let first = self.assigned(&bounds);
        self.leaving_for(schedule.construct, done, |this| {
            if schedule.chunk.is_none() {
                let end = this.smaller(first.end, all.end);
                return chunk(this, Span { end, ..first });
            }
            let (size, stride) = (this.op(Opcode::Sub, first.end, first.start), this.load(Type::I64, stride));
            this.every_nth_chunk(Span { start: first.start, end: all.end }, size, stride, chunk)
        })?;
        self.fall_into(done, &[]);
        self.call_from(schedule.site, "__kmpc_for_static_fini", &[], Type::VOID).map(drop)
    }

    pub(super) fn end_iteration(&mut self, schedule: &Schedule) -> Attempt<()> {
        if schedule.is_ordered { self.tell("__kmpc_dispatch_fini_8", &[]) } else { Ok(()) }
    }

    fn assigned(&mut self, bounds: &Bounds) -> Span {
        let (start, last) = (self.load(Type::I64, bounds.lower), self.load(Type::I64, bounds.upper));
        Span { start, end: self.op_with(Opcode::Add, last, 1) }
    }

    /// Asks for another chunk, and leaves for `done` if there is none.
    fn next_chunk(&mut self, bounds: &Bounds, done: Block) -> Attempt<()> {
        let args = [bounds.is_last, bounds.lower, bounds.upper, bounds.stride];
        let answer = self.ask("__kmpc_dispatch_next_8", &args, Type::I32)?;
        let has_chunk = self.is_set(answer);
        self.go_on_if(has_chunk, done);
        Ok(())
    }

    fn take_chunks(
        &mut self,
        bounds: &Bounds,
        done: Block,
        chunk: impl FnOnce(&mut Self, Span) -> Attempt<()>,
    ) -> Attempt<()> {
        let (ask, drain) = (self.new_block(&[]), self.new_block(&[]));
        let can_be_cancelled = self.can_be_cancelled(self.current, Cancelled::Loop);
        self.fall_into(ask, &[]);
        self.next_chunk(bounds, done)?;
        let span = self.assigned(bounds);
        self.leaving_for(Cancelled::Loop, drain, |this| chunk(this, span))?;
        self.br(ask, &[]);
        // The runtime reuses a loop's buffer only once each thread has heard that no chunk is left.
        if can_be_cancelled {
            self.enter(drain);
            self.next_chunk(bounds, done)?;
            self.br(drain, &[]);
        }
        self.enter(done);
        Ok(())
    }

    /// Runs `chunk` on the first `size` numbers of `rest`, and then again every `stride` numbers.
    fn every_nth_chunk(
        &mut self,
        rest: Span,
        size: Value,
        stride: Value,
        chunk: impl FnOnce(&mut Self, Span) -> Attempt<()>,
    ) -> Attempt<()> {
        let (head, done) = (self.new_block(&[Type::I64]), self.new_block(&[]));
        self.fall_into(head, &[rest.start]);
        let start = self.arg(0);
        let is_inside = self.icmp(Predicate::Ult, start, rest.end);
        self.go_on_if(is_inside, done);
        let full_end = self.op(Opcode::Add, start, size);
        let end = self.smaller(full_end, rest.end);
        chunk(self, Span { start, end })?;
        let next = self.op(Opcode::Add, start, stride);
        self.br(head, &[next]);
        self.enter(done);
        Ok(())
    }

    /// The same for the teams of a league, where `all` starts at zero. The parts are those that the runtime would give,
    /// but this also works from inside a team's own parallel region.
    pub(super) fn share_among_teams(
        &mut self,
        op: Op,
        all: Span,
        chunk: impl FnOnce(&mut Self, Span) -> Attempt<()>,
    ) -> Attempt<()> {
        let (team, teams) =
            (self.evaluate("omp_get_team_num", &[], Type::I32)?, self.evaluate("omp_get_num_teams", &[], Type::I32)?);
        let [team, teams] = [team, teams].map(|number| self.cast(Opcode::ZExt, number, Type::I64));
        if let Some(size) = self.clause_as(op, "dist_schedule_chunk_size", Type::I64)? {
            let size = self.op_with(Opcode::SMax, size, 1);
            let (start, stride) = (self.op(Opcode::Mul, team, size), self.op(Opcode::Mul, teams, size));
            return self.every_nth_chunk(Span { start, ..all }, size, stride, chunk);
        }
        let (share, extra) = (self.op(Opcode::UDiv, all.end, teams), self.op(Opcode::URem, all.end, teams));
        let [start, end] = [team, self.op_with(Opcode::Add, team, 1)].map(|teams_before| {
            let (even, more) = (self.op(Opcode::Mul, teams_before, share), self.smaller(teams_before, extra));
            self.op(Opcode::Add, even, more)
        });
        chunk(self, Span { start, end })
    }
}
