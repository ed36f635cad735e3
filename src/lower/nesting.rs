//! Modules inside the module, and ops that stand beside its symbols.

use rustc_hash::FxHashMap;

use super::Attempt;
use super::linking::{self, Member};
use crate::Diagnostic;
use crate::dialect::Traits;
use crate::ir::{Attr, Block, Body, Module, NewOp, OpRef, Opcode, Value};

pub(super) fn is_module(op: OpRef<'_>) -> bool {
    matches!(op.opcode(), Opcode::Module | Opcode::SpirvModule)
}

/// Whether a top-level op is one that LLVM has only inside a function.
pub(super) fn is_loose(op: OpRef<'_>) -> bool {
    let belongs =
        [Opcode::GlobalCtors, Opcode::GlobalDtors, Opcode::LinkerOptions, Opcode::ModuleFlags, Opcode::Foreign];
    !op.is(Traits::SYMBOL) && !is_module(op) && !belongs.contains(&op.opcode())
}

/// Runs `work` on the contents of a nested module, each in a body of its own.
pub(super) fn with_bodies<T>(module: &mut Body, work: impl FnOnce(&mut Vec<Body>) -> T) -> T {
    let Some(block) = module.root().blocks().next() else { return work(&mut Vec::new()) };
    // Loose ops may use each other's values, so they stay where they are.
    let members: Vec<_> = module.ops(block).filter(|&op| op.is(Traits::SYMBOL) || is_module(op)).collect();
    let (ids, mut bodies): (Vec<_>, Vec<_>) = members.into_iter().map(|op| (op.id(), detached(op))).unzip();
    let outcome = stacker::maybe_grow(64 << 10, 1 << 20, || work(&mut bodies));
    ids.into_iter().for_each(|op| module.erase_op(op));
    bodies.iter().for_each(|body| append_copy(module, block, body.root()));
    outcome
}

/// Moves the contents of nested modules to the top, since LLVM has one scope, and drops loose ops with no effect.
pub(super) fn flatten(module: &mut Module) -> Attempt<()> {
    let mut members = Vec::with_capacity(module.bodies.len());
    let mut table_count = 1;
    for body in std::mem::take(&mut module.bodies) {
        if !is_module(body.root()) && !is_loose(body.root()) {
            members.push(Member { table: 0, body });
            continue;
        }
        let mut pending: Vec<_> = body.ops(Body::TOP).map(|op| (0, op)).collect();
        pending.reverse();
        while let Some((table, op)) = pending.pop() {
            if is_module(op) {
                adopt_settings(module, op)?;
                let inner: Vec<_> = op.blocks().flat_map(|block| body.ops(block)).collect();
                pending.extend(inner.into_iter().rev().map(|op| (table_count, op)));
                table_count += 1;
            } else if !is_loose(op) {
                members.push(Member { table, body: detached(op) });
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
    const SPEC: &str = "dlti.dl_spec";
    let cx = nested.context();
    let conflict = |name: &str| Diagnostic::error(format!("cannot merge modules that differ in '{name}'")).at(nested);
    for &(name, value) in cx.entries(nested.attrs()).iter().filter(|entry| cx.bytes(entry.0).starts_with(b"llvm.")) {
        let name = cx.text(name);
        if module.attr(&name).is_some_and(|known| known != value) {
            return Err(conflict(&name));
        }
        module.set_attr(&name, Some(value));
    }
    // The width of `index` has had its effect, and is no part of LLVM's layout.
    let parts = |spec: Option<Attr>| -> Vec<_> { spec.into_iter().flat_map(|spec| cx.layout_parts(spec)).collect() };
    match (parts(module.attr(SPEC)), parts(nested.attr(SPEC))) {
        (outer, inner) if inner.iter().all(|part| outer.contains(part)) => {}
        (outer, inner) if outer.iter().all(|part| inner.contains(part)) => module.set_attr(SPEC, nested.attr(SPEC)),
        _ => return Err(conflict(SPEC)),
    }
    Ok(())
}

fn detached(op: OpRef<'_>) -> Body {
    let mut body = Body::new(op.context());
    append_copy(&mut body, Body::TOP, op);
    body
}

/// Copies an op that uses no value from outside itself, with everything in it, to the end of `block`.
fn append_copy(body: &mut Body, block: Block, original: OpRef<'_>) {
    let source = original.body();
    let mut blocks: FxHashMap<_, _> = original.block().map(|home| (home, block)).into_iter().collect();
    let mut values = FxHashMap::default();
    let mut copies = |body: &mut Body, originals: &[Value]| -> Vec<Value> {
        let mut copy = |value| {
            let copy = body.create_value(source.value_type(value));
            body.set_value_name(copy, source.value_name(value));
            body.set_arg_loc(copy, source.arg_loc(value));
            copy
        };
        originals.iter().map(|&value| *values.entry(value).or_insert_with(|| copy(value))).collect()
    };
    for op in original.walk() {
        let operands = copies(body, op.operands());
        let new = NewOp::new(op.opcode()).operands(&operands).flags(op.flags()).attrs(op.attrs()).loc(op.loc());
        let copy = body.append_op(op.block().map_or(block, |home| blocks[&home]), new.offset(op.offset()));
        copies(body, op.results()).into_iter().for_each(|result| body.attach_result(copy, result));
        for &edge in op.edges() {
            let args = copies(body, source.edge_args(edge));
            body.add_edge(copy, blocks[&source.edge_target(edge)], &args);
        }
        for &region in op.regions() {
            let new_region = body.add_region(copy);
            for old_block in source.blocks(region) {
                let (new_block, args) = (body.append_block(new_region), copies(body, source.block_args(old_block)));
                body.set_block_name(new_block, source.block_name(old_block));
                body.set_block_args(new_block, &args);
                blocks.insert(old_block, new_block);
            }
        }
    }
}
