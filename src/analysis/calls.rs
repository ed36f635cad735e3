//! Which function calls which.

use super::{Site, Symbol, SymbolTable};
use crate::ir::def::Traits;
use crate::ir::{Call, Module};

/// A direct call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CallEdge {
    /// The function that the call is in.
    pub caller: Symbol,
    /// The function that it names.
    pub callee: Symbol,
    /// The op.
    pub call: Site,
}

#[derive(Clone, Debug, Default)]
struct Node {
    calls: Vec<CallEdge>,
    callers: Vec<CallEdge>,
    is_address_taken: bool,
}

/// The direct calls between the functions of a module. It is a snapshot.
#[derive(Clone, Debug)]
pub struct CallGraph {
    functions: Vec<Symbol>,
    nodes: Vec<Node>,
}

impl CallGraph {
    /// Analyses a module, of which `symbols` is the table.
    pub fn new(module: &Module, symbols: &SymbolTable) -> Self {
        let is_function = |&symbol: &Symbol| symbols.site(symbol).in_module(module).is(Traits::FUNCTION);
        let mut nodes = vec![Node::default(); symbols.symbols().len()];
        for reference in symbols.uses().iter().filter(|reference| is_function(&reference.target)) {
            let (callee, name) = (reference.target, symbols.site(reference.target).in_module(module).symbol_name());
            let is_call = Call::of(reference.user.in_module(module)).is_some_and(|call| call.callee() == name);
            match reference.within.filter(is_function) {
                Some(caller) if is_call => {
                    let edge = CallEdge { caller, callee, call: reference.user };
                    nodes[caller.index()].calls.push(edge);
                    nodes[callee.index()].callers.push(edge);
                }
                _ => nodes[callee.index()].is_address_taken = true,
            }
        }
        for symbol in symbols.named_by_module() {
            nodes[symbol.index()].is_address_taken = true;
        }
        Self { functions: symbols.symbols().filter(is_function).collect(), nodes }
    }

    /// The functions, declarations included, in the module's order.
    pub fn functions(&self) -> &[Symbol] {
        &self.functions
    }

    /// The direct calls in a function, in order.
    pub fn calls(&self, caller: Symbol) -> &[CallEdge] {
        &self.nodes[caller.index()].calls
    }

    /// The direct calls of a function.
    pub fn callers(&self, callee: Symbol) -> &[CallEdge] {
        &self.nodes[callee.index()].callers
    }

    /// Whether anything but a direct call names a function.
    pub fn is_address_taken(&self, function: Symbol) -> bool {
        self.nodes[function.index()].is_address_taken
    }

    /// The functions, each after those that it calls, apart from the calls that close a cycle.
    pub fn bottom_up(&self) -> Vec<Symbol> {
        let (mut order, mut is_seen) = (Vec::with_capacity(self.functions.len()), vec![false; self.nodes.len()]);
        for &root in &self.functions {
            let mut path = Vec::new();
            let mut next = Some(root);
            loop {
                if let Some(function) = next.filter(|function| !is_seen[function.index()]) {
                    is_seen[function.index()] = true;
                    path.push((function, self.calls(function).iter()));
                }
                let Some((function, calls)) = path.last_mut() else { break };
                next = calls.next().map(|edge| edge.callee);
                if next.is_none() {
                    order.push(*function);
                    path.pop();
                }
            }
        }
        order
    }

    /// The largest sets of functions that can all reach each other, each after the sets that it calls.
    pub fn components(&self) -> Vec<Vec<Symbol>> {
        let (mut components, mut is_placed) = (Vec::new(), vec![false; self.nodes.len()]);
        // From the top, whatever calls a function and has no set yet is in a cycle with it.
        for root in self.bottom_up().into_iter().rev() {
            let (mut members, mut pending) = (Vec::new(), vec![root]);
            while let Some(function) = pending.pop() {
                if !std::mem::replace(&mut is_placed[function.index()], true) {
                    members.push(function);
                    pending.extend(self.callers(function).iter().map(|edge| edge.caller));
                }
            }
            if !members.is_empty() {
                members.sort_unstable();
                components.push(members);
            }
        }
        components.reverse();
        components
    }
}
