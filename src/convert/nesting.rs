//! Modules inside the module, and ops that stand beside its symbols.

use super::Attempt;
use super::attributes::has_meaning;
use super::linking::{self, Member};
use crate::Diagnostic;
use crate::ir::def::Traits;
use crate::ir::{Attr, Body, Key, Module, OpRef, Opcode};
use crate::threads::with_stack;

pub(super) const LAYOUT_SPEC: Key = Key::new("dlti.dl_spec");

/// Whether an op is a symbol table that LLVM lacks.
pub(super) fn is_module(op: OpRef<'_>) -> bool {
    op.is(Traits::SYMBOL_TABLE) && !op.opcode().is_llvm()
}

/// Whether a top-level op is one that LLVM has only inside a function.
pub(super) fn is_loose(op: OpRef<'_>) -> bool {
    let is_directive = op.opcode().is_llvm() && op.operands().is_empty() && op.results().is_empty();
    !op.is(Traits::SYMBOL) && !is_module(op) && !is_directive && op.opcode() != Opcode::Foreign
}

/// Runs `work` on the contents of a nested module, each in a body of its own.
pub(super) fn with_bodies<T>(module: &mut Body, work: impl FnOnce(&mut Vec<Body>) -> T) -> T {
    let Some(block) = module.root().blocks().next() else { return work(&mut Vec::new()) };
    // Loose ops may use each other's values, so they stay where they are.
    let members: Vec<_> = module.ops(block).filter(|&op| op.is(Traits::SYMBOL) || is_module(op)).collect();
    let (ids, mut bodies): (Vec<_>, Vec<_>) = members.into_iter().map(|op| (op.id(), Body::detached(op))).unzip();
    let outcome = with_stack(|| work(&mut bodies));
    for op in ids {
        module.erase_op(op);
    }
    for body in &bodies {
        module.append_copy(body.root(), block);
    }
    outcome
}

/// Moves the contents of nested modules to the top, since LLVM has one scope, and drops loose ops with no effect.
pub(super) fn flatten(module: &mut Module) -> Attempt<()> {
    let mut members = Vec::with_capacity(module.bodies.len());
    let mut table_count = 1;
    for body in std::mem::take(&mut module.bodies) {
        if body.root().opcode() != Opcode::Module && !is_loose(body.root()) {
            members.push(Member { table: 0, body });
            continue;
        }
        let mut pending: Vec<_> = body.ops(Body::TOP).map(|op| (0, op)).collect();
        pending.reverse();
        while let Some((table, op)) = pending.pop() {
            if op.opcode() == Opcode::Module {
                adopt_settings(module, op)?;
                let inner: Vec<_> = op.blocks().flat_map(|block| body.ops(block)).collect();
                pending.extend(inner.into_iter().rev().map(|op| (table_count, op)));
                table_count += 1;
            } else if !is_loose(op) {
                members.push(Member { table, body: Body::detached(op) });
            } else if !op.is(Traits::PURE) {
                return Err(Diagnostic::error(format!("cannot lower '{}' outside a function", op.name())).at(op));
            }
        }
    }
    if table_count > 1 {
        linking::merge(&mut members)?;
    }
    module.bodies = members.into_iter().map(|member| member.body).collect();
    Ok(())
}

/// Gives the module the target and the like that a nested one states.
fn adopt_settings(module: &mut Module, nested: OpRef<'_>) -> Attempt<()> {
    let cx = nested.context();
    let conflict = |name: &str| Diagnostic::error(format!("cannot merge modules that differ in '{name}'")).at(nested);
    for &(name, value) in cx.entries(nested.attrs()) {
        if !cx.bytes(name).starts_with(b"llvm.") && !has_meaning(cx, name) {
            continue;
        }
        if module.attr(name).is_some_and(|known| known != value) {
            return Err(conflict(&cx.text(name)));
        }
        module.set_attr(name, Some(value));
    }
    // The width of `index` has had its effect, and is no part of LLVM's layout.
    let parts = |spec: Option<Attr>| -> Vec<_> { spec.into_iter().flat_map(|spec| cx.layout_parts(spec)).collect() };
    match (parts(module.attr(LAYOUT_SPEC)), parts(nested.attr(LAYOUT_SPEC))) {
        (outer, inner) if inner.iter().all(|part| outer.contains(part)) => {}
        (outer, inner) if outer.iter().all(|part| inner.contains(part)) => {
            module.set_attr(LAYOUT_SPEC, nested.attr(LAYOUT_SPEC))
        }
        _ => return Err(conflict(LAYOUT_SPEC.name())),
    }
    Ok(())
}
