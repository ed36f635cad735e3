//! The global variables that only their compile unit lists. MLIR knows a variable only from a global that holds it.

use rustc_hash::FxHashMap;

use super::Speller;
use crate::dialects::llvm::key;
use crate::ir::metadata::{NodeRef, dwarf};
use crate::ir::{Body, Module, Opcode};

/// Whether an expression gives a variable's value, and so needs no address.
fn is_constant(expression: NodeRef<'_>) -> bool {
    let names: Vec<_> = expression.numbers().into_iter().map(|it| dwarf::OPERATION.keyword(it as i64)).collect();
    matches!(names[..], [Some("DW_OP_constu" | "DW_OP_consts"), _, Some("DW_OP_stack_value")])
}

impl Speller<'_> {
    /// Any global can hold those that are constants.
    pub(super) fn globals_without_storage(&mut self, module: &mut Module) {
        let cx = self.cx;
        let lists = module.named_metadata("llvm.dbg.cu").into_iter().filter_map(|unit| cx.node(unit).node("globals"));
        let listed: Vec<_> = lists.flat_map(NodeRef::operands).filter_map(|it| Some(cx.node(it.as_node()?))).collect();
        let mut mentions = FxHashMap::<_, usize>::default();
        for global in &listed {
            *mentions.entry(global.get("var")).or_default() += 1;
        }
        let is_global = |body: &&mut Body| body.root().opcode() == Opcode::Global;
        let host = module.bodies.iter_mut().find(is_global);
        let mut held = host.as_ref().map_or(Vec::new(), |host| host.root().items_attr(key::DBG_EXPRS).to_vec());
        for global in listed {
            if self.counted.contains(&global.id()) {
                continue;
            }
            let fits =
                host.is_some() && mentions[&global.get("var")] == 1 && global.node("expr").is_some_and(is_constant);
            match fits.then(|| self.attr(global)).flatten() {
                Some(attr) => held.push(attr),
                None => self.lose("global variables with no storage", ""),
            }
        }
        if let Some(host) = host.filter(|_| !held.is_empty()) {
            host.set_attr(host.root().id(), key::DBG_EXPRS, Some(cx.array_attr(held)));
        }
    }
}
