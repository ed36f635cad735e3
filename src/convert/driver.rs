//! Applying the hooks to the bodies of a module.

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::hints::one_for_each_remedy;
use super::rewriter::Work;
use super::symbols::{self, NewSymbols};
use super::{Attempt, Config, Lower, Old, Prepare, Rewriter, Scope, Stage, Survey, casts, names, nesting};
use crate::ir::def::{Dialect, Traits};
use crate::ir::{Body, Module, Op, OpRef, Value};
use crate::{Diagnostic, Result};

/// How often ops may give rise to others that need lowering. Only hooks that undo each other get that far.
const MOST_ROUNDS: usize = 1 << 12;

type Choose = dyn Fn(OpRef<'_>) -> Option<Lower> + Send + Sync;
type Selects<'a> = &'a (dyn Fn(&Body) -> bool + Sync);

/// Which ops to lower, and how.
pub(super) struct Plan {
    pub choose: Box<Choose>,
    /// Whether the ops that the hooks emit are lowered too, whatever `choose` says of them.
    pub lowers_new_ops: bool,
    /// Whether to remove the casts that cancel out.
    pub reconciles: bool,
}

impl Plan {
    pub(super) fn everything(last: Stage) -> Self {
        let choose = move |op: OpRef<'_>| op.opcode().hook::<Lower>().copied().filter(|hook| hook.0 <= last);
        Self { choose: Box::new(choose), lowers_new_ops: false, reconciles: true }
    }

    /// Lowers the top-level ops that `selects` accepts, and adds the symbols that they then need.
    pub(super) fn run(&self, module: &mut Module, config: &Config, selects: Selects<'_>) -> Result<()> {
        self.run_in_table(&mut module.bodies, config, selects)
            .map_err(|problems| module.error(one_for_each_remedy(problems)))
    }

    fn run_in_table(
        &self,
        bodies: &mut Vec<Body>,
        config: &Config,
        selects: Selects<'_>,
    ) -> Result<(), Vec<Diagnostic>> {
        for table in bodies.iter_mut().filter(|body| body.root().is(Traits::SYMBOL_TABLE) && selects(body)) {
            if nesting::is_module(table.root()) {
                let config = config.nested(table.root());
                nesting::with_bodies(table, |inner| self.run_in_table(inner, &config, &|_| true))?;
            }
        }
        let mut scope = Scope::new(config, bodies, |body| selects(body) && (self.choose)(body.root()).is_some());
        let found: Vec<_> = bodies.par_iter().map(|body| dialects_of(body.walk())).collect();
        for dialect in config.cx.registry().dialects() {
            if let Some(Survey(survey)) = dialect.hook()
                && found.iter().flatten().any(|&used| std::ptr::eq(used, dialect))
            {
                survey(&mut scope, bodies);
            }
        }
        let has_work =
            |body: &Body, dialects: &[_]| !dialects.is_empty() && selects(body) && !nesting::is_loose(body.root());
        let lower = |(body, dialects): (&mut Body, &Vec<_>)| match has_work(body, dialects) {
            true => self.lower_with_additions(body, &scope),
            false => Ok(NewSymbols::default()),
        };
        let outcomes: Vec<_> = bodies.par_iter_mut().zip(&found).map(lower).collect();
        let problems: Vec<_> = outcomes.iter().filter_map(|outcome| outcome.as_ref().err().cloned()).collect();
        if !problems.is_empty() {
            return Err(problems);
        }
        *bodies = symbols::merge(bodies.drain(..).zip(outcomes.into_iter().flatten()).collect(), &scope);
        Ok(())
    }

    fn lower_with_additions(&self, body: &mut Body, scope: &Scope<'_>) -> Attempt<NewSymbols> {
        let mut added = NewSymbols::default();
        self.lower(body, body.op_count(), scope, &mut added)?;
        let (mut common, mut own) = (Vec::new(), Vec::new());
        while !(added.common.is_empty() && added.own.is_empty()) {
            let (mut new_common, mut new_own) = (std::mem::take(&mut added.common), std::mem::take(&mut added.own));
            for new in new_common.iter_mut().chain(&mut new_own) {
                self.lower(new, 0, scope, &mut added)?;
            }
            common.append(&mut new_common);
            own.append(&mut new_own);
        }
        (added.common, added.own) = (common, own);
        Ok(added)
    }

    /// The ops numbered from `first_new` on are the work of hooks.
    fn lower(&self, body: &mut Body, first_new: usize, scope: &Scope<'_>, added: &mut NewSymbols) -> Attempt<()> {
        let (old_values, old_blocks) = (body.value_count(), body.block_count());
        let mut run = Run {
            plan: self,
            scope,
            first_new,
            work: Work::default(),
            declined: FxHashSet::default(),
            has_lowered: false,
        };
        std::mem::swap(&mut run.work.symbols, added);
        run.lower(body)?;
        if self.reconciles && run.has_lowered {
            run.lower_stray_args(body)?;
        }
        std::mem::swap(&mut run.work.symbols, added);
        run.work.remove_unused_scaffolding(body);
        if self.reconciles {
            casts::reconcile(body);
        }
        if body.value_count() > old_values || body.block_count() > old_blocks {
            names::make_distinct(body);
        }
        Ok(())
    }
}

/// The dialects of those ops that LLVM lacks.
fn dialects_of<'a>(ops: impl Iterator<Item = OpRef<'a>>) -> Vec<&'static Dialect> {
    let mut dialects: Vec<&'static Dialect> = Vec::new();
    for op in ops.filter(|op| !op.opcode().is_llvm()) {
        let dialect = op.opcode().owner();
        if !dialects.iter().any(|&known| std::ptr::eq(known, dialect)) {
            dialects.push(dialect);
        }
    }
    dialects
}

/// The lowering of one body.
struct Run<'a> {
    plan: &'a Plan,
    scope: &'a Scope<'a>,
    first_new: usize,
    work: Work,
    /// The ops that their hooks have left as they were.
    declined: FxHashSet<Op>,
    has_lowered: bool,
}

impl Run<'_> {
    fn lower(&mut self, body: &mut Body) -> Attempt<()> {
        let mut is_prepared = false;
        for _ in 0..MOST_ROUNDS {
            let mut pending = self.pending(body);
            let Some(stage) = pending.iter().map(|(_, hook)| hook.0).min() else { return Ok(()) };
            if stage > Stage::Expand && !std::mem::replace(&mut is_prepared, true) {
                for dialect in dialects_of(pending.iter().map(|&(op, _)| body.op(op))) {
                    dialect.hook::<Prepare>().inspect(|Prepare(prepare)| prepare(body, self.scope));
                }
                pending = self.pending(body);
            }
            pending.retain(|(_, hook)| hook.0 == stage);
            if let Stage::Flatten | Stage::Export = stage {
                sort_for_splitting(body, &mut pending);
            }
            for (op, hook) in pending {
                self.apply(body, op, hook)?;
            }
        }
        let Some(&(op, _)) = self.pending(body).first() else { return Ok(()) };
        Err(Diagnostic::error(format!("the lowering of '{}' does not end", body.op(op).name())).at(body.op(op)))
    }

    /// A branch lowers the arguments of its target, which leaves those of the blocks that nothing leads to.
    fn lower_stray_args(&mut self, body: &mut Body) -> Attempt<()> {
        let regions = body.walk().filter(|op| op.opcode().is_llvm()).flat_map(OpRef::regions);
        let blocks = regions.flat_map(|&region| body.blocks(region).skip(1));
        let is_high =
            |&arg: &Value| self.scope.config.lower_type(body.value_type(arg)).ok() != Some(body.value_type(arg));
        let strays: Vec<_> = blocks.filter(|&block| body.block_args(block).iter().any(is_high)).collect();
        for block in strays {
            let Some(first) = body.first_op(block) else { continue };
            let outcome = Rewriter::new(body, first, self.scope, &mut self.work).lower_block_args(block);
            outcome.map_err(|problem| problem.at(body.op(first)))?;
        }
        Ok(())
    }

    fn hook(&self, op: OpRef<'_>) -> Option<Lower> {
        if op.opcode().is_llvm() || self.declined.contains(&op.id()) {
            return None;
        }
        let is_followed = self.plan.lowers_new_ops && op.id().0 as usize >= self.first_new;
        let own = || op.opcode().hook::<Lower>().copied().filter(|hook| is_followed && hook.0 < Stage::Export);
        (self.plan.choose)(op).or_else(own)
    }

    /// The ops that are ready to be lowered, each before those inside it.
    fn pending(&self, body: &Body) -> Vec<(Op, Lower)> {
        let (mut pending, mut opening) = (Vec::new(), FxHashSet::default());
        // The contents of a nested module have had their turn.
        let is_table = body.first_op(Body::TOP).is_some() && nesting::is_module(body.root());
        for op in body.walk().take(if is_table { 1 } else { usize::MAX }) {
            let Some(hook) = self.hook(op) else { continue };
            if hook.0 == Stage::Flatten {
                if op.parent().is_some_and(|parent| is_structured(parent) && !opening.contains(&parent.id())) {
                    continue;
                }
                opening.insert(op.id());
            }
            pending.push((op.id(), hook));
        }
        pending
    }

    fn apply(&mut self, body: &mut Body, op: Op, Lower(stage, lower): Lower) -> Attempt<()> {
        // The hook of another op may have taken this one with it, or have declined to open the region around it.
        let must_wait = || stage == Stage::Flatten && body.op(op).parent().is_some_and(is_structured);
        if body.op(op).block().is_none() || must_wait() {
            return Ok(());
        }
        let old = Old::of(body.op(op));
        self.has_lowered = true;
        if let Err(error) = lower(&mut Rewriter::new(body, op, self.scope, &mut self.work), &old) {
            let has_place = error.offset.is_some() || error.position.is_some();
            return Err(if has_place { error } else { error.at(body.op(op)) });
        }
        if body.op(op).block().is_some() && body.op(op).opcode() == old.opcode {
            self.declined.insert(op);
        }
        Ok(())
    }
}

/// Whether the regions of an op must stay as they are until its own hook has taken them apart.
fn is_structured(op: OpRef<'_>) -> bool {
    let stage = op.opcode().hook::<Lower>().map(|hook| hook.0);
    let is_inlined = stage.is_some_and(|stage| stage <= Stage::Flatten) && !op.is(Traits::FUNCTION);
    is_inlined
        || op.is(Traits::TERMINATOR)
        || op.opcode().def().implicit_terminator.is_some() && stage != Some(Stage::Export)
}

/// Going from the outside in and from the end back moves every op and block only once.
fn sort_for_splitting(body: &Body, pending: &mut [(Op, Lower)]) {
    let mut depths = FxHashMap::default();
    for op in body.walk().filter(|op| !op.regions().is_empty()) {
        let depth = op.parent().map_or(1, |parent| depths[&parent.id()] + 1);
        depths.insert(op.id(), depth);
    }
    pending.reverse();
    pending.sort_by_cached_key(|&(op, _)| body.op(op).parent().map_or(0_usize, |parent| depths[&parent.id()]));
}
