//! The symbols that lowering adds: declarations, constants and functions.

use rustc_hash::{FxHashMap, FxHashSet};

use super::linking::rename_symbols;
use super::rewriter::Work;
use super::{Rewriter, Scope};
use crate::ir::{Attr, Body, NewOp, Str, key};

/// Starts the name that a shared symbol has until all bodies are lowered. Only then is its number known.
const PROVISIONAL: &str = "\0";

/// What the lowering of one top-level op has added.
#[derive(Default)]
pub(super) struct NewSymbols {
    /// Those that other ops may ask for too, and that go at the start of the module.
    pub common: Vec<Body>,
    /// Those that follow the op.
    pub own: Vec<Body>,
    names: FxHashSet<Str>,
    fresh_count: usize,
}

impl Rewriter<'_> {
    /// A top-level op with one empty region, which is in no module yet.
    pub fn new_symbol(&self, root: NewOp<'_>) -> Body {
        let mut body = Body::new(self.cx);
        let root = body.append_op(Body::TOP, root.offset(self.read().root().offset()));
        body.add_region(root);
        body
    }

    /// Calls `edit` with a rewriter that stands before the root of such a body. From there,
    /// [`at_start`](Self::at_start) and its like reach the blocks.
    pub fn edit_symbol<T>(&mut self, body: &mut Body, edit: impl FnOnce(&mut Rewriter<'_>) -> T) -> T {
        let (root, mut work) = (body.root().id(), Work::default());
        std::mem::swap(&mut work.symbols, &mut self.work.symbols);
        let outcome = edit(&mut Rewriter::new(body, root, self.scope, &mut work));
        std::mem::swap(&mut work.symbols, &mut self.work.symbols);
        work.remove_unused_scaffolding(body);
        outcome
    }

    /// A name that no symbol has, such as `main.parallel.0`. `purpose` must have no dot.
    pub fn fresh_name(&mut self, purpose: &str) -> Str {
        let owner = self.read().root().symbol_name().unwrap_or(Str::EMPTY);
        loop {
            let suffix = format!(".{purpose}.{}", self.work.symbols.fresh_count);
            self.work.symbols.fresh_count += 1;
            let name = self.cx.str([self.cx.bytes(owner), suffix.as_bytes()].concat());
            if self.scope.symbol(name).is_none() {
                return name;
            }
        }
    }

    /// Adds a symbol after the one that is being lowered. Its ops are lowered in their turn.
    pub fn add_symbol(&mut self, body: Body) {
        self.work.symbols.own.push(body);
    }

    /// Sees to it that the module has a symbol of this name. If it has none, `build` makes one. It must make the same
    /// whichever op asks.
    pub fn declare(&mut self, name: Str, build: impl FnOnce(&mut Self) -> Body) {
        if self.scope.symbol(name).is_none() && self.work.symbols.names.insert(name) {
            let mut body = build(self);
            body.set_attr(body.root().id(), key::SYM_NAME, Some(self.cx.string_attr(self.cx.bytes(name))));
            self.work.symbols.common.push(body);
        }
    }

    /// The name of a private symbol that all ops share who ask with the same `prefix` and `identity`. `build` makes it,
    /// and need not name it. The name is good only for references such as `@name`; it becomes `prefix_N` in the end.
    pub fn share(&mut self, prefix: &str, identity: Attr, build: impl FnOnce(&mut Self) -> Body) -> Str {
        let name = self.cx.str(format!("{PROVISIONAL}{prefix}{PROVISIONAL}{identity:?}"));
        self.declare(name, build);
        name
    }
}

/// Puts what each body has added in its place, in an order that does not depend on the threads.
pub(super) fn merge(lowered: Vec<(Body, NewSymbols)>, scope: &Scope<'_>) -> Vec<Body> {
    let cx = &scope.config.cx;
    let (mut common, mut members) = (Vec::new(), Vec::with_capacity(lowered.len()));
    let (mut seen, mut final_names, mut counts) = (FxHashSet::default(), FxHashMap::default(), FxHashMap::default());
    for (body, added) in lowered {
        let (first_common, first_member, mut has_provisional) = (common.len(), members.len(), false);
        for mut symbol in added.common {
            let Some(name) = symbol.root().symbol_name() else { continue };
            let text = cx.text(name);
            let prefix = text.strip_prefix(PROVISIONAL).and_then(|rest| rest.split(PROVISIONAL).next());
            has_provisional |= prefix.is_some();
            if !seen.insert(name) {
                continue;
            }
            if let Some(prefix) = prefix {
                let numbers = counts.entry(prefix.to_owned()).or_insert(0_u64..);
                let mut candidates = numbers.map(|number| cx.str(format!("{prefix}_{number}")));
                let free = candidates.find(|&candidate| scope.symbol(candidate).is_none()).unwrap_or(name);
                symbol.set_attr(symbol.root().id(), key::SYM_NAME, Some(cx.string_attr(cx.bytes(free))));
                final_names.insert(name, free);
            }
            common.push(symbol);
        }
        members.extend([body].into_iter().chain(added.own).filter(|body| body.first_op(Body::TOP).is_some()));
        if has_provisional {
            for user in common[first_common..].iter_mut().chain(&mut members[first_member..]) {
                rename_symbols(user, &final_names);
            }
        }
    }
    common.append(&mut members);
    common
}
