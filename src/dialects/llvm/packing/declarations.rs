//! Keeping `mlir-opt --mem2reg` away from the debug declarations that it cannot convert.
//!
//! MLIR 22 crashes, or makes invalid code, if a declared slot is assigned its own value, or is written by a `memcpy`,
//! a `memset` or a store of another type. Such a slot's declaration takes the general form, which MLIR only drops.

use cranelift_entity::SecondaryMap;

use super::records::field;
use crate::ir::{Alloca, Body, Load, Op, Opcode, Store, Value};

#[derive(Clone, Copy, Default)]
struct Usage {
    /// Whether a call gets its address, so that MLIR leaves it in memory.
    is_pinned: bool,
    is_written_oddly: bool,
}

pub(super) fn generalize_fragile(body: &mut Body) {
    let slot = |value| body.defining_op(value).and_then(Alloca::of);
    let (mut usages, mut copies, mut declarations) =
        (SecondaryMap::<Value, Usage>::new(), Vec::new(), Vec::<Op>::new());
    for op in body.root().blocks().flat_map(|block| body.ops(block)) {
        match op.opcode() {
            // The module need not be verified.
            Opcode::Store
            | Opcode::Memcpy
            | Opcode::MemcpyInline
            | Opcode::Memmove
            | Opcode::Memset
            | Opcode::MemsetInline
                if op.operands().len() < 2 => {}
            Opcode::DbgDeclare => declarations.push(op.id()),
            Opcode::Store => {
                let Some((store, target)) = Store::of(op).and_then(|store| Some((store, slot(store.address())?)))
                else {
                    continue;
                };
                usages[store.address()].is_written_oddly |= target.element_type() != op.operand_type(0);
                let source = body.defining_op(store.value()).and_then(Load::of).map(Load::address);
                copies.extend(source.filter(|&source| slot(source).is_some()).map(|source| (source, store.address())));
            }
            Opcode::Memcpy | Opcode::MemcpyInline | Opcode::Memmove | Opcode::Memset | Opcode::MemsetInline => {
                usages[op.operands()[0]].is_written_oddly = true;
            }
            Opcode::Call | Opcode::Invoke => {
                for &value in op.operands() {
                    usages[value].is_pinned = true;
                }
            }
            _ => {}
        }
    }
    for (slot, _) in in_cycles(copies) {
        usages[slot].is_written_oddly = true;
    }
    let cx = body.context().clone();
    for declaration in declarations {
        let (usage, loc) = (usages[body.op(declaration).operands()[0]], body.op(declaration).loc());
        if usage.is_written_oddly && !usage.is_pinned && cx.entry(cx.loc_fields(loc), field::VAR).is_some() {
            body.set_opcode(declaration, Opcode::DbgValue);
            let kind = cx.dict_attr([(field::KIND, cx.string_attr("declare"))]);
            body.set_loc(declaration, cx.with_more_loc_fields(loc, kind));
        }
    }
}

/// The copies that lie on a cycle of copies, or between two.
fn in_cycles(copies: Vec<(Value, Value)>) -> Vec<(Value, Value)> {
    after_cycles(after_cycles(copies).into_iter().map(|(from, to)| (to, from)).collect())
}

/// The edges that remain once every node that nothing leads to has been removed.
fn after_cycles(mut edges: Vec<(Value, Value)>) -> Vec<(Value, Value)> {
    edges.sort_unstable();
    let mut entries = SecondaryMap::<Value, u32>::new();
    for &(_, to) in &edges {
        entries[to] += 1;
    }
    let mut free: Vec<_> = edges.iter().map(|&(from, _)| from).filter(|&from| entries[from] == 0).collect();
    free.dedup();
    while let Some(node) = free.pop() {
        for &(_, to) in edges[edges.partition_point(|edge| edge.0 < node)..].iter().take_while(|edge| edge.0 == node) {
            entries[to] -= 1;
            free.extend((entries[to] == 0).then_some(to));
        }
    }
    edges.retain(|&(from, _)| entries[from] != 0);
    edges
}
