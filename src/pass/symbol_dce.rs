//! `symbol-dce`: removes the symbols that nothing outside the module can use, and nothing in it does.

use rustc_hash::FxHashMap;

use crate::Result;
use crate::analysis::{Binding, Symbol, SymbolTable};
use crate::ir::{Module, OpRef};
use crate::pass::{Options, Pass, Session};

struct SymbolDce;

pub(super) fn build(_: &mut Options<'_>) -> Result<Box<dyn Pass>> {
    Ok(Box::new(SymbolDce))
}

impl Pass for SymbolDce {
    fn name(&self) -> &str {
        "symbol-dce"
    }

    fn run(&self, module: &mut Module, _: &mut Session) -> Result<()> {
        remove_unused(module, |_| true);
        Ok(())
    }
}

/// Removes the unused symbols that are discardable and `may_go`.
pub(super) fn remove_unused(module: &mut Module, may_go: impl Fn(OpRef<'_>) -> bool) {
    let table = SymbolTable::new(module);
    let is_live = find_live(module, &table, may_go);
    let mut keeps_body = vec![true; module.bodies().len()];
    for site in table.symbols().filter(|symbol| !is_live[symbol.index()]).map(|symbol| table.site(symbol)) {
        let body = &mut module.bodies_mut()[site.body];
        if body.root().id() == site.op {
            keeps_body[site.body] = false;
        } else {
            body.erase_op(site.op);
        }
    }
    for (body, _) in module.take_bodies().into_iter().zip(keeps_body).filter(|pair| pair.1) {
        module.push(body);
    }
}

fn find_live(module: &Module, table: &SymbolTable, may_go: impl Fn(OpRef<'_>) -> bool) -> Vec<bool> {
    // What each symbol keeps alive, and what is alive in any case.
    let mut keeps = vec![Vec::<Symbol>::new(); table.symbols().len()];
    let mut pending = table.named_by_module().to_vec();
    let mut group_leaders = FxHashMap::default();
    for symbol in table.symbols() {
        let op = table.site(symbol).in_module(module);
        let (binding, parent) = (Binding::of(op), table.parent(symbol));
        keeps[symbol.index()].extend(parent);
        if !(binding.is_discardable && may_go(op)) {
            parent.map_or(&mut pending, |parent| &mut keeps[parent.index()]).push(symbol);
        }
        if let Some(group) = binding.group {
            let scope = op.parent().map(|scope| (table.site(symbol).body, scope.id()));
            let leader = *group_leaders.entry((scope, group)).or_insert(symbol);
            keeps[leader.index()].push(symbol);
            keeps[symbol.index()].push(leader);
        }
    }
    for reference in table.uses() {
        reference.within.map_or(&mut pending, |user| &mut keeps[user.index()]).push(reference.target);
    }
    let mut is_live = vec![false; keeps.len()];
    while let Some(symbol) = pending.pop() {
        is_live[symbol.index()] = true;
        pending.append(&mut keeps[symbol.index()]);
    }
    is_live
}
