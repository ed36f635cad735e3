//! Which memref parameters a function, or something that it calls, may free.
//!
//! `free` takes a descriptor's allocated pointer, so `noalias` on the aligned one would then be false. We follow each
//! descriptor backwards from the ops that free it or let it out of sight, in time linear in the module. Ops that are
//! lowered already are followed too, so the order of the passes does not matter.

use rustc_hash::{FxHashMap, FxHashSet};

use super::access::dictionaries;
use crate::analysis::hands_on;
use crate::dialects::func::access::Access;
use crate::dialects::func::key;
use crate::dialects::llvm;
use crate::dialects::memref::lower::only_accesses;
use crate::dialects::memref::lower::stack::{Borrowed, may_repeat_alloca};
use crate::ir::{Body, OpRef, Opcode, Str, TypeData, Value};

/// A value in one of the module's bodies.
type Node = (usize, Value);

/// The functions' names, and the positions of the parameters.
#[derive(Default)]
pub(super) struct Freed(FxHashSet<(Str, usize)>);

fn params(function: OpRef<'_>) -> Option<&[Value]> {
    function.blocks().next().map(|entry| function.body().block_args(entry))
}

fn accesses(function: OpRef<'_>) -> impl Iterator<Item = Access> {
    let (cx, count) = (function.context(), function.items_attr(key::ARG_ATTRS).len());
    dictionaries(cx, function.attrs(), key::ARG_ATTRS).take(count).map(|dict| Access::of(cx, dict))
}

fn is_nofree(function: OpRef<'_>) -> bool {
    function.items_attr(llvm::key::PASSTHROUGH).iter().any(|&item| function.context().as_bytes(item) == Some(b"nofree"))
}

/// Also gives the parameters that a function with code neither frees nor lets out of sight.
pub(super) fn find(bodies: &[Body]) -> (Freed, Borrowed) {
    let (mut freed, mut borrowed) = (Freed::default(), Borrowed::default());
    let functions = bodies.iter().map(Body::root).enumerate().filter(|(_, op)| op.opcode() == Opcode::FuncFunc);
    let asks = |function: OpRef<'_>| {
        accesses(function).any(|access| access.contains(Access::NO_ALIAS)) || may_repeat_alloca(function.body())
    };
    if !functions.clone().any(|(_, function)| asks(function)) {
        return (freed, borrowed);
    }
    let named = functions.clone().filter_map(|(at, function)| Some((function.symbol_name()?, (at, function))));
    let mut graph = Graph { functions: named.collect(), sources: FxHashMap::default(), lost: Vec::new() };
    for (at, function) in functions {
        for op in function.walk() {
            graph.visit(at, op);
        }
    }
    let lost = graph.spread();
    for (&name, &(at, function)) in &graph.functions {
        for (position, &param) in params(function).unwrap_or_default().iter().enumerate() {
            if !lost.contains(&(at, param)) {
                borrowed.0.insert((name, position));
            } else if !is_nofree(function) {
                freed.0.insert((name, position));
            }
        }
        // A declaration with a C interface becomes a definition that calls unknown code.
        if params(function).is_none() && function.has_attr(key::C_INTERFACE) && !is_nofree(function) {
            freed.0.extend((0..accesses(function).count()).map(|position| (name, position)));
        }
    }
    (freed, borrowed)
}

impl Freed {
    pub(super) fn contains(&self, function: Option<Str>, position: usize) -> bool {
        function.is_some_and(|name| self.0.contains(&(name, position)))
    }
}

struct Graph<'a> {
    functions: FxHashMap<Str, (usize, OpRef<'a>)>,
    /// For each value, those that may become it.
    sources: FxHashMap<Node, Vec<Node>>,
    /// The values that are freed or go out of sight.
    lost: Vec<Node>,
}

impl Graph<'_> {
    fn link(&mut self, from: Node, to: Node) {
        self.sources.entry(to).or_default().push(from);
    }

    fn visit(&mut self, at: usize, op: OpRef<'_>) {
        if hands_on(op, |from, to| self.link((at, from), (at, to))) {
            return;
        }
        let operands = op.operands();
        // Of the scalars in a descriptor, only the first is the allocated pointer.
        let may_be_allocated = |member: Value| {
            let is_aggregate = matches!(
                op.context().type_data(op.body().value_type(member)),
                TypeData::Struct { .. } | TypeData::Array { .. }
            );
            is_aggregate || op.numbers_attr(llvm::key::POSITION).last() == Some(&0)
        };
        match (op.opcode(), op.result()) {
            (Opcode::FuncReturn | Opcode::Return, _) => {}
            (Opcode::ExtractValue, Some(member)) if !may_be_allocated(member) => {}
            (Opcode::ExtractValue, Some(member)) => self.link((at, operands[0]), (at, member)),
            (Opcode::InsertValue, Some(whole)) => {
                self.link((at, operands[0]), (at, whole));
                if may_be_allocated(operands[1]) {
                    self.link((at, operands[1]), (at, whole));
                } else {
                    self.lost.push((at, operands[1]));
                }
            }
            (Opcode::FuncCall, _) => self.visit_call(at, op),
            _ => self.lost.extend(operands.iter().filter(|&&it| !only_accesses(op, it)).map(|&it| (at, it))),
        }
    }

    fn visit_call(&mut self, at: usize, call: OpRef<'_>) {
        let callee = call.symbol_attr(key::CALLEE).and_then(|name| self.functions.get(&name)).copied();
        let promises: Vec<_> = callee.into_iter().flat_map(|(_, callee)| accesses(callee)).collect();
        let is_buffer =
            |&value: &Value| matches!(call.context().type_data(call.body().value_type(value)), TypeData::MemRef { .. });
        let returned: Vec<_> = call.results().iter().copied().filter(is_buffer).collect();
        for (position, &arg) in call.operands().iter().enumerate() {
            // The callee may return what it was given. One result stands for all, which keeps the links few.
            if let Some(&result) = returned.first() {
                self.link((at, arg), (at, result));
            }
            match callee {
                _ if promises.get(position).is_some_and(|access| access.contains(Access::READ_ONLY)) => {}
                Some((_, callee)) if is_nofree(callee) => {}
                Some((home, callee)) if let Some(params) = params(callee) => {
                    self.link((at, arg), (home, params[position]))
                }
                _ => self.lost.push((at, arg)),
            }
        }
        for &result in returned.iter().skip(1) {
            self.link((at, returned[0]), (at, result));
        }
    }

    /// Every value that may become a lost one.
    fn spread(&mut self) -> FxHashSet<Node> {
        let mut lost = FxHashSet::default();
        while let Some(node) = self.lost.pop() {
            if lost.insert(node) {
                self.lost.extend(self.sources.remove(&node).unwrap_or_default());
            }
        }
        lost
    }
}
