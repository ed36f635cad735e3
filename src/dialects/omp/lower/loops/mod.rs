//! Loop constructs. The iterations are numbered from zero, in 64 bits, and each wrapper takes a part of the numbers.

mod doacross;
mod linear;
mod nest;
mod scan;
mod schedule;
mod simd;
mod transform;

pub(super) use self::doacross::Doacross;
use self::linear::Linear;
use self::nest::Nest;
pub(super) use self::scan::Scan;
pub(super) use self::schedule::Schedule;
pub(super) use self::transform::transform;
use super::cancellation::Cancelled;
use super::code::Lowerer;
use super::data::Reducers;
use crate::convert::Attempt;
use crate::dialects::llvm::{self, Predicate};
use crate::dialects::omp::attributes::BIND;
use crate::dialects::omp::structure::{enclosing, members};
use crate::dialects::omp::{Omp, key};
use crate::ir::{Attr, Flags, Op, OpRef, Opcode, Value};

/// Unsigned numbers from `start` up to, but not including, `end`.
#[derive(Clone, Copy)]
pub(super) struct Span {
    pub start: Value,
    pub end: Value,
}

/// A signed variable that moves along with a loop's count.
#[derive(Clone, Copy)]
pub(super) struct Induction {
    start: Value,
    step: Value,
}

/// Among whom a wrapper shares the iterations.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Among {
    Teams,
    Threads,
    Tasks,
    Lanes,
    Nobody,
}

#[derive(Clone, Copy)]
struct Wrapper {
    op: Op,
    among: Among,
}

impl Among {
    fn of(wrapper: OpRef<'_>) -> Self {
        match wrapper.opcode() {
            Omp::Distribute => Self::Teams,
            Omp::Wsloop => Self::Threads,
            Omp::Taskloop => Self::Tasks,
            Omp::Simd => Self::Lanes,
            Omp::Loop if wrapper.has_attr(key::BIND_KIND) => match BIND.keyword_of(wrapper, key::BIND_KIND) {
                "teams" => Self::Teams,
                "parallel" => Self::Threads,
                _ => Self::Nobody,
            },
            _ => Self::Nobody,
        }
    }
}

/// Gives an `omp.loop` with no `bind` clause the one that its place implies.
pub(super) fn implied_binding(op: OpRef<'_>) -> Option<Attr> {
    let word = match enclosing(op).next().filter(|_| op.opcode() == Omp::Loop && !op.has_attr(key::BIND_KIND))?.opcode()
    {
        Omp::Teams => "teams",
        Omp::Parallel => "parallel",
        _ => return None,
    };
    llvm::emit::case(op.context(), &BIND, word)
}

fn find(wrappers: &[Wrapper], among: Among) -> Option<Op> {
    wrappers.iter().find(|wrapper| wrapper.among == among).map(|wrapper| wrapper.op)
}

impl Lowerer<'_> {
    /// Lowers the current op, which is the outermost wrapper, with all that it wraps.
    pub(super) fn loop_construct(&mut self) -> Attempt<()> {
        let (mut wrappers, mut inner) = (Vec::new(), self.this());
        while inner.opcode() != Omp::LoopNest {
            wrappers.push(Wrapper { op: inner.id(), among: Among::of(inner) });
            inner = members(inner).next().expect("a wrapper holds one op");
        }
        let nest = self.nest(inner.id())?;
        let linear = self.linear_variables(&wrappers, &nest)?;
        let all = Span { start: self.int64(0), end: nest.count };
        match wrappers[0].among {
            Among::Tasks => self.taskloop(all, |this, part| this.wrapped_loop(&wrappers[1..], &nest, linear, part)),
            _ => self.wrapped_loop(&wrappers, &nest, linear, all),
        }
    }

    fn wrapped_loop(&mut self, wrappers: &[Wrapper], nest: &Nest, mut linear: Vec<Linear>, span: Span) -> Attempt<()> {
        let threads = find(wrappers, Among::Threads);
        let annotation = find(wrappers, Among::Lanes).and_then(|simd| self.vectorization(simd, nest));
        let mut environments = Vec::new();
        for wrapper in wrappers {
            environments.push(self.enter_environment(wrapper.op)?);
            self.assume_alignments(wrapper.op)?;
        }
        self.privatize_linear(&mut linear, nest);
        let scan = self.begin_scan(wrappers, nest)?;
        let schedule = threads.filter(|_| scan.is_none()).map(|op| self.schedule(op)).transpose()?;
        let tracked = self.begin_doacross(threads, nest)?;

        let run = |this: &mut Self, part: Span| {
            this.iterate(nest, part, annotation, |this, number, body| {
                this.step_linear(&linear, number);
                this.scan_iteration(scan.as_ref(), |this| this.doacross_iteration(tracked, nest, number, body))?;
                schedule.as_ref().map_or(Ok(()), |schedule| this.end_iteration(schedule))
            })?;
            this.finish_linear(&linear, nest, part)
        };
        let in_team = |this: &mut Self, part: Span| match &schedule {
            Some(schedule) => this.share_among_threads(schedule, part, run),
            None if threads.is_some() => this.on_one_thread(|this| run(this, part)).map(drop),
            None => run(this, part),
        };
        match find(wrappers, Among::Teams) {
            Some(op) => self.share_among_teams(op, span, in_team)?,
            None => in_team(self, span)?,
        }

        if tracked.is_some() {
            self.tell("__kmpc_doacross_fini", &[])?;
        }
        for (wrapper, environment) in wrappers.iter().zip(&environments).rev() {
            let reducers = match wrapper.among {
                Among::Threads => Reducers::Team,
                Among::Teams => Reducers::Unknown,
                _ => Reducers::Alone,
            };
            self.leave_environment(environment, reducers)?;
        }
        threads.map_or(Ok(()), |op| self.closing_barrier(op, Cancelled::Loop))
    }

    pub(super) fn canonical_loop(&mut self) -> Attempt<()> {
        let (count, region) = (self.this().operands()[0], self.this().regions()[0]);
        let (annotation, end) = (self.this().attr(llvm::key::LOOP_ANNOTATION), self.lowered(count)?);
        let ty = self.type_of(end);
        let all = Span { start: self.splat(ty, 0), end };
        self.count_through(all, None, annotation, |this, number, _| this.inline(region, &[number], &[]).map(drop))
    }

    /// Appends a loop. Its `body` gets the number and, if there is one, the induction variable.
    pub(super) fn count_through(
        &mut self,
        span: Span,
        induction: Option<Induction>,
        annotation: Option<Attr>,
        body: impl FnOnce(&mut Self, Value, Option<Value>) -> Attempt<()>,
    ) -> Attempt<()> {
        let starts: Vec<_> = [span.start].into_iter().chain(induction.map(|it| it.start)).collect();
        let types: Vec<_> = starts.iter().map(|&start| self.type_of(start)).collect();
        let (head, done) = (self.new_block(&types), self.new_block(&[]));
        self.fall_into(head, &starts);
        let (number, variable) = (self.arg(0), induction.map(|_| self.arg(1)));
        let is_inside = self.icmp(Predicate::Ult, number, span.end);
        self.go_on_if(is_inside, done);
        body(self, number, variable)?;
        let one = self.splat(types[0], 1);
        let mut next = vec![self.binary(Opcode::Add, number, one, Flags::NUW)];
        // Only the step after the last iteration can wrap, and nothing uses its result.
        next.extend(
            variable.zip(induction).map(|(variable, it)| self.binary(Opcode::Add, variable, it.step, Flags::NSW)),
        );
        let back = self.br(head, &next);
        self.body().set_attr(back, llvm::key::LOOP_ANNOTATION, annotation);
        self.enter(done);
        Ok(())
    }
}
