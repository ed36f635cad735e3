//! `inline`: puts the code of small functions in place of their calls.
//!
//! A function is finished, and simplified, before it is inlined anywhere. Those that need only finished ones form a
//! level, and the functions of a level change in parallel.

mod rules;
mod splice;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub use self::rules::{Inline, InlineRules, Splice, Wish};
use self::splice::Summary;
use super::symbol_dce::remove_unused;
use crate::analysis::{Binding, CallGraph, SymbolTable};
use crate::ir::def::Traits;
use crate::ir::{Body, Call, DataLayout, Function, Module, Op};
use crate::pass::{Options, Pass, Pipeline, RunOptions, Session};
use crate::{Diagnostic, Result};

/// How many times the cost limit a callee may have if it is hinted, or if it then goes away.
const HINTED: u64 = 3;
const ONLY_CALL: u64 = 8;

/// The cost limit of a callee that must be inlined. Without one, a few functions could double the code at each level.
const HUGE: u64 = 10_000;

struct Inliner {
    cost_limit: u64,
    /// The most that a callee may cost, in per cent of what its caller does.
    threshold: Option<u64>,
    max_iterations: u32,
    default_pipeline: Pipeline,
    /// Each with the name of the op that it is for.
    op_pipelines: Vec<(String, Pipeline)>,
}

pub(super) fn build(options: &mut Options<'_>) -> Result<Box<dyn Pass>> {
    let registry = options.registry().clone();
    let nested = |anchor: &str, passes: &str| {
        let mut pipeline = Pipeline::with_registry(registry.clone());
        pipeline.push_text(&format!("builtin.module({anchor}({passes}))"))?;
        Ok::<_, crate::Error>(pipeline)
    };
    let mut op_pipelines = Vec::new();
    for item in options.list("op-pipelines") {
        let parts = item.strip_suffix(')').and_then(|item| item.split_once('('));
        let Some((anchor, passes)) = parts else {
            return Err(Diagnostic::error(format!(
                "each of 'op-pipelines' must be like 'func.func(cse)', not '{item}'"
            ))
            .into());
        };
        op_pipelines.push((anchor.trim().to_owned(), nested(anchor, passes)?));
    }
    Ok(Box::new(Inliner {
        cost_limit: options.number("cost-limit")?.unwrap_or(50),
        threshold: options.number::<i64>("inlining-threshold")?.and_then(|percent| percent.try_into().ok()),
        max_iterations: options.number("max-iterations")?.unwrap_or(4),
        default_pipeline: nested("any", options.text("default-pipeline").unwrap_or("canonicalize"))?,
        op_pipelines,
    }))
}

impl Pass for Inliner {
    fn name(&self) -> &str {
        "inline"
    }

    fn run(&self, module: &mut Module, session: &mut Session) -> Result<()> {
        self.inline_all(module, session)?;
        remove_unused(module, |symbol| Function::of(symbol).and_then(Function::entry_block).is_some());
        Ok(())
    }
}

impl Inliner {
    fn inline_all(&self, module: &mut Module, session: &mut Session) -> Result<()> {
        for position in 0..module.bodies().len() {
            let root = module.bodies()[position].root();
            if root.is(Traits::SYMBOL_TABLE) && root.walk().any(|op| op.is(Traits::FUNCTION)) {
                module.within_nested(position, |nested| self.inline_all(nested, session))?;
            }
        }
        let (levels, mut run) = Run::start(self, module);
        let outcome = run.finish_levels(module, &levels, session);
        for body in run.bodies.into_iter().flatten() {
            module.push(body);
        }
        outcome
    }
}

/// One run over one module, whose bodies it holds. The module has only those that a pipeline is running on.
struct Run<'a> {
    inliner: &'a Inliner,
    table: SymbolTable,
    layout: DataLayout,
    /// By the name of the dialect.
    rules: FxHashMap<&'static str, Box<dyn InlineRules>>,
    /// The rest go by the position of the body.
    bodies: Vec<Option<Body>>,
    summaries: Vec<Option<Summary>>,
    has_one_call: Vec<bool>,
}

/// A function of the level in hand.
struct Caller {
    position: usize,
    /// The direct calls that have had their chance.
    judged: FxHashSet<Op>,
}

impl<'a> Run<'a> {
    /// Also returns the positions of the bodies in each level.
    fn start(inliner: &'a Inliner, module: &mut Module) -> (Vec<Vec<usize>>, Self) {
        let (table, count) = (SymbolTable::new(module), module.bodies().len());
        let graph = CallGraph::new(module, &table);
        let (mut levels, mut next_levels, mut has_one_call) = (Vec::new(), vec![0; count], vec![false; count]);
        for function in graph.bottom_up() {
            let (position, op) = (table.site(function).body, table.site(function).in_module(module));
            if op.parent().is_some() || op.blocks().next().is_none() {
                continue;
            }
            let level =
                graph.calls(function).iter().map(|edge| next_levels[table.site(edge.callee).body]).max().unwrap_or(0);
            next_levels[position] = level + 1;
            levels.resize(levels.len().max(level + 1), Vec::new());
            levels[level].push(position);
            has_one_call[position] = table.users(function).len() == 1 && Binding::of(op).is_local;
        }
        let dialects = module.context().registry().dialects();
        let rules =
            dialects.filter_map(|dialect| Some((dialect.name(), dialect.hook::<Inline>()?.0(module)))).collect();
        let (layout, bodies) = (DataLayout::of(module), module.take_bodies().into_iter().map(Some).collect());
        (levels, Self { inliner, table, layout, rules, bodies, summaries: vec![None; count], has_one_call })
    }

    fn finish_levels(&mut self, module: &mut Module, levels: &[Vec<usize>], session: &mut Session) -> Result<()> {
        for level in levels {
            self.finish_level(module, level, session)?;
        }
        Ok(())
    }

    fn finish_level(&mut self, module: &mut Module, level: &[usize], session: &mut Session) -> Result<()> {
        let mut open: Vec<_> =
            level.iter().map(|&position| Caller { position, judged: FxHashSet::default() }).collect();
        for iteration in 0..self.inliner.max_iterations.max(1) {
            let mut round: Vec<_> = open.drain(..).map(|caller| (self.take(caller.position), caller)).collect();
            let changes: Vec<_> =
                round.par_iter_mut().map(|(body, caller)| self.inline_calls(body, &mut caller.judged)).collect();
            // Simplifying may turn an indirect call into a direct one, which the next iteration then finds.
            for ((body, caller), has_changed) in round.into_iter().zip(changes) {
                self.bodies[caller.position] = Some(body);
                if has_changed || iteration == 0 {
                    open.push(caller);
                }
            }
            if open.is_empty() {
                break;
            }
            self.simplify(module, &open, session)?;
        }
        let summary = |&position: &usize| Function::of(self.bodies[position].as_ref()?.root()).map(Summary::of);
        for (&position, summary) in level.iter().zip(level.par_iter().map(summary).collect::<Vec<_>>()) {
            self.summaries[position] = summary;
        }
        Ok(())
    }

    fn take(&mut self, position: usize) -> Body {
        self.bodies[position].take().expect("the body is in its place")
    }

    fn simplify(&mut self, module: &mut Module, callers: &[Caller], session: &mut Session) -> Result<()> {
        let special = &self.inliner.op_pipelines;
        let mut batches = vec![Vec::new(); special.len() + 1];
        for caller in callers {
            let name = self.bodies[caller.position].as_ref().map(|body| body.root().name());
            batches[special.iter().position(|it| Some(&*it.0) == name).unwrap_or(special.len())].push(caller.position);
        }
        let pipelines = special.iter().map(|it| &it.1).chain([&self.inliner.default_pipeline]);
        for (pipeline, batch) in pipelines.zip(batches).filter(|(_, batch)| !batch.is_empty()) {
            for &position in &batch {
                module.push(self.take(position));
            }
            let report = pipeline.run(module, &RunOptions::default().assuming_valid());
            for (position, body) in batch.into_iter().zip(module.take_bodies()) {
                self.bodies[position] = Some(body);
            }
            for warning in report?.warnings {
                session.warn(warning);
            }
        }
        Ok(())
    }

    /// Returns whether any call was inlined.
    fn inline_calls(&self, body: &mut Body, judged: &mut FxHashSet<Op>) -> bool {
        let direct_calls = |body: &Body| -> Vec<_> {
            body.walk().filter_map(Call::of).filter(|call| call.callee().is_some()).map(|call| call.id()).collect()
        };
        let own_cost = || Function::of(body.root()).map_or(0, |caller| Summary::of(caller).cost) + 1;
        let share = self.inliner.threshold.map_or(u64::MAX, |percent| percent.saturating_mul(own_cost()) / 100);
        let mut has_changed = false;
        // From the end, so that the ops after a call move only once.
        for call in direct_calls(body).into_iter().rev().filter(|call| !judged.contains(call)) {
            if let Some((callee, rules)) = Call::of(body.op(call)).and_then(|call| self.choose(call, share)) {
                splice::inline(body, call, callee, rules, &self.layout);
                has_changed = true;
            }
        }
        judged.extend(direct_calls(body));
        has_changed
    }

    /// The callee and the rules for a call that is to be inlined. `share` is what the threshold allows.
    fn choose(&self, call: Call<'_>, share: u64) -> Option<(Function<'_>, &dyn InlineRules)> {
        let position = self.table.site(self.table.named(call.callee()?)?).body;
        let (summary, callee) = (self.summaries[position]?, Function::of(self.bodies[position].as_ref()?.root())?);
        let dialect = call.opcode().dialect();
        let rules = &**self.rules.get(dialect).filter(|_| callee.opcode().dialect() == dialect)?;
        let wish = rules.wish(call, callee);
        let limit = match wish {
            Wish::Never => return None,
            Wish::Always => self.inliner.cost_limit.max(HUGE),
            _ if summary.cost >= share => return None,
            _ if self.has_one_call[position] => self.inliner.cost_limit.saturating_mul(ONLY_CALL),
            Wish::Hinted => self.inliner.cost_limit.saturating_mul(HINTED),
            Wish::Usual => self.inliner.cost_limit,
        };
        (summary.cost <= limit && summary.fits(call, callee, rules, wish)).then_some((callee, rules))
    }
}
