//! `sccp`: replaces the values that are constant on every path that can run, also across the calls of local functions.

mod solver;

use rayon::prelude::*;

use self::solver::{Constant, Fact, Solver};
use crate::Result;
use crate::analysis::{Binding, CallGraph, Effect, Literal, Return, Site, Symbol, SymbolTable};
use crate::ir::def::Traits;
use crate::ir::{Body, Call, DataLayout, Function, Module, OpRef, Value};
use crate::pass::{Constants, Options, Pass, Session};

/// How often a function is solved again because its callers or callees have told it something.
const MOST_VISITS: u8 = 8;

struct Sccp;

pub(super) fn build(_: &mut Options<'_>) -> Result<Box<dyn Pass>> {
    Ok(Box::new(Sccp))
}

impl Pass for Sccp {
    fn name(&self) -> &str {
        "sccp"
    }

    fn run(&self, module: &mut Module, session: &mut Session) -> Result<()> {
        session.for_each_code(module, propagate);
        if session.is_on_module() {
            propagate_across_calls(module);
        }
        Ok(())
    }
}

fn propagate(body: &mut Body, layout: &DataLayout) {
    let (facts, mut constants) = (Solver::solve(body, layout), Constants::default());
    for (value, fact) in facts.iter() {
        let source = body.defining_op(value);
        let (Some(constant), false) = (fact.constant(), source.is_some_and(|op| op.is(Traits::CONSTANT))) else {
            continue;
        };
        let source = source.filter(|op| op.regions().is_empty()).map(OpRef::id);
        replace(body, &mut constants, value, constant);
        if let Some(op) = source.map(|op| body.op(op))
            && !op.is(Traits::TERMINATOR)
            && !op.results().iter().any(|&result| body.is_used(result))
            && Effect::of(op).is_removable()
        {
            body.erase_op(op.id());
        }
    }
}

/// Makes the users of a value use a constant, and returns whether there were any.
fn replace(body: &mut Body, constants: &mut Constants, value: Value, (literal, maker): Constant) -> bool {
    let Some(near) = body.defining_block(value).filter(|_| body.is_used(value)) else { return false };
    let Some(constant) = constants.materialize_as(body, near, maker, literal, body.value_type(value)) else {
        return false;
    };
    body.replace_uses(value, constant);
    true
}

/// What a value is, going by the op that defines it.
fn stated(body: &Body, value: Value) -> Fact {
    match (Literal::of(body, value), body.defining_op(value)) {
        (Some(literal), Some(op)) if literal != Literal::Undef => Fact::Is((literal, op.opcode())),
        _ => Fact::Any,
    }
}

/// The functions whose every call is in sight, and what passes between them and their callers.
struct Program {
    table: SymbolTable,
    graph: CallGraph,
    /// By symbol.
    is_local: Vec<bool>,
    /// By body.
    visits: Vec<u8>,
}

fn propagate_across_calls(module: &mut Module) {
    for position in 0..module.bodies().len() {
        let root = module.bodies()[position].root();
        if root.is(Traits::SYMBOL_TABLE) && root.walk().any(|op| op.is(Traits::FUNCTION)) {
            module.within_nested(position, propagate_across_calls);
        }
    }
    let (table, layout) = (SymbolTable::new(module), DataLayout::of(module));
    let graph = CallGraph::new(module, &table);
    let is_local = |symbol| {
        let op = table.site(symbol).in_module(module);
        op.parent().is_none()
            && op.blocks().next().is_some()
            && Binding::of(op).is_local
            && !graph.is_address_taken(symbol)
    };
    let is_local = table.symbols().map(is_local).collect();
    let mut changed = graph.functions().to_vec();
    let mut program = Program { table, graph, is_local, visits: vec![0; module.bodies().len()] };
    let mut bodies: Vec<_> = module.take_bodies().into_iter().map(Some).collect();
    while !changed.is_empty() {
        changed = program.tell_neighbours(&mut bodies, &changed);
        let positions = changed.iter().map(|&function| program.table.site(function).body);
        let mut round: Vec<_> = positions.filter_map(|at| Some((at, bodies[at].take()?))).collect();
        round.par_iter_mut().for_each(|(_, body)| propagate(body, &layout));
        for (at, body) in round {
            bodies[at] = Some(body);
        }
    }
    for body in bodies.into_iter().flatten() {
        module.push(body);
    }
}

impl Program {
    /// Passes on what these functions return and what they give their callees. Returns those that learn something.
    fn tell_neighbours(&mut self, bodies: &mut [Option<Body>], functions: &[Symbol]) -> Vec<Symbol> {
        let is_local = |function: &Symbol| self.is_local[function.index()];
        let mut callees: Vec<_> =
            functions.iter().flat_map(|&it| self.graph.calls(it)).map(|edge| edge.callee).collect();
        callees.retain(is_local);
        callees.sort_unstable();
        callees.dedup();
        let mut learners = Vec::new();
        for callee in callees {
            if self.pass_arguments(bodies, callee) {
                learners.push(callee);
            }
        }
        for &callee in functions.iter().filter(|function| is_local(function)) {
            self.pass_results(bodies, callee, &mut learners);
        }
        learners.sort_unstable();
        learners.dedup();
        learners.retain(|&function| self.visits[self.table.site(function).body] < MOST_VISITS);
        for &function in &learners {
            self.visits[self.table.site(function).body] += 1;
        }
        learners
    }

    fn pass_arguments(&self, bodies: &mut [Option<Body>], callee: Symbol) -> bool {
        let site = self.table.site(callee);
        let params = Function::of(op_at(bodies, site)).map_or(Vec::new(), |function| function.params().to_vec());
        let (mut has_learnt, mut constants) = (false, Constants::default());
        for (at, param) in params.into_iter().enumerate() {
            if !op_at(bodies, site).body().is_used(param) {
                continue;
            }
            let mut fact = Fact::Never;
            for call in self.graph.callers(callee).iter().filter_map(|edge| Call::of(op_at(bodies, edge.call))) {
                // A function that hands its own argument on learns nothing from that.
                if !(std::ptr::eq(call.body(), op_at(bodies, site).body()) && call.args()[at] == param) {
                    fact = fact.or(stated(call.body(), call.args()[at]));
                }
                if matches!(fact, Fact::Any) {
                    break;
                }
            }
            if let (Some(constant), Some(body)) = (fact.constant(), &mut bodies[site.body]) {
                has_learnt |= replace(body, &mut constants, param, constant);
            }
        }
        has_learnt
    }

    fn pass_results(&self, bodies: &mut [Option<Body>], callee: Symbol, learners: &mut Vec<Symbol>) {
        let function = op_at(bodies, self.table.site(callee));
        let (body, mut facts) = (function.body(), Vec::new());
        for end in function
            .blocks()
            .filter_map(|block| body.last_op(block))
            .map(|end| body.op(end))
            .filter(|&end| Return::is(end))
        {
            facts.resize(end.operands().len(), Fact::Never);
            for (fact, &value) in facts.iter_mut().zip(end.operands()) {
                *fact = fact.or(stated(body, value));
            }
        }
        for (at, constant) in facts.into_iter().enumerate().filter_map(|(at, fact)| Some((at, fact.constant()?))) {
            for edge in self.graph.callers(callee) {
                let Some(body) = &mut bodies[edge.call.body] else { continue };
                let result = body.op(edge.call.op).results()[at];
                if !Return::must_follow(body.op(edge.call.op))
                    && replace(body, &mut Constants::default(), result, constant)
                {
                    learners.push(edge.caller);
                }
            }
        }
    }
}

fn op_at(bodies: &[Option<Body>], site: Site) -> OpRef<'_> {
    bodies[site.body].as_ref().expect("every body is in its place between rounds").op(site.op)
}
