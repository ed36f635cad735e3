//! Branches that can go only one way.

use crate::ir::{Attr, AttrData, Body, Dominance, Edge, Int, OpRef, Opcode};
use crate::pass::fold;

/// The edge that a conditional branch or a switch is sure to take.
pub(super) fn known_edge(op: OpRef<'_>) -> Option<Edge> {
    let (body, edges) = (op.body(), op.edges());
    let condition = || fold::scalar(body, op.operands()[0]);
    let known = match op.opcode() {
        Opcode::CondBr | Opcode::CfCondBr => condition().map(|bit| edges[usize::from(bit.is_zero())]),
        Opcode::Switch | Opcode::CfSwitch => condition().and_then(|value| switch_edge(op, &value)),
        _ => return None,
    };
    let course = |&edge: &Edge| (body.edge_target(edge), body.edge_args(edge));
    known.or_else(|| edges.iter().all(|edge| course(edge) == course(&edges[0])).then_some(edges[0]))
}

fn switch_edge(op: OpRef<'_>, value: &Int) -> Option<Edge> {
    let Some(cases) = op.attr("case_values") else { return Some(op.edges()[0]) };
    let AttrData::Dense(_, bytes) = op.context().attr_data(cases) else { return None };
    let mut cases = bytes.chunks(value.width().div_ceil(8) as usize).zip(&op.edges()[1..]);
    Some(*cases.find(|(case, _)| Int::from_bytes(value.width(), case) == *value).map_or(&op.edges()[0], |case| case.1))
}

/// Turns the branch that has `taken` into one with no other edge.
pub(super) fn make_unconditional(body: &mut Body, taken: Edge, dominance: &Dominance) {
    let op = body.op(body.edge_owner(taken));
    let goes_back = |edge: Edge| op.block().is_some_and(|block| dominance.dominates(body.edge_target(edge), block));
    let same_target = |edge| body.edge_target(edge) == body.edge_target(taken);
    let closes_the_same_loop = op.edges().iter().all(|&edge| goes_back(edge) == same_target(edge));
    let attrs = if closes_the_same_loop { loop_attrs(op) } else { Attr::EMPTY_DICT };
    let (opcode, op) = (if op.opcode().is_llvm() { Opcode::Br } else { Opcode::CfBr }, op.id());
    body.keep_only_edge(taken);
    body.set_opcode(op, opcode);
    body.set_operands(op, &[]);
    body.set_attrs(op, attrs);
}

/// What a branch says about its loop. The rest, such as weights, is about a choice that is no longer made.
fn loop_attrs(op: OpRef<'_>) -> Attr {
    let cx = op.context();
    let id = op.attr("rt.md").and_then(|attachments| cx.entry(attachments, "llvm.loop"));
    let attrs = cx.with_entry(Attr::EMPTY_DICT, "rt.md", id.map(|id| cx.dict_attr([("llvm.loop", id)])));
    cx.with_entry(attrs, "loop_annotation", op.attr("loop_annotation"))
}
