//! Branches that can go only one way.

use crate::analysis::{self, Branch};
use crate::ir::{Attr, Body, Dominance, Edge, OpRef};

/// The edge that a conditional branch or a switch is sure to take.
pub(super) fn known_edge(op: OpRef<'_>) -> Option<Edge> {
    op.opcode().hook::<Branch>()?;
    let (body, edges) = (op.body(), op.edges());
    let known = analysis::scalar(body, *op.operands().first()?).and_then(|value| Branch::taken(op, &value));
    let course = |&edge: &Edge| (body.edge_target(edge), body.edge_args(edge));
    known.or_else(|| edges.iter().all(|edge| course(edge) == course(&edges[0])).then_some(edges[0]))
}

/// Whether an op is a branch with no choice to make.
pub(super) fn is_jump(op: OpRef<'_>) -> bool {
    op.opcode().hook::<Branch>().is_some_and(|branch| branch.jump == op.opcode())
}

/// Turns the branch that has `taken` into one with no other edge.
pub(super) fn make_unconditional(body: &mut Body, taken: Edge, dominance: &Dominance) {
    let op = body.op(body.edge_owner(taken));
    let branch = op.opcode().hook::<Branch>().expect("only a branch has a known edge");
    let goes_back = |edge: Edge| op.block().is_some_and(|block| dominance.dominates(body.edge_target(edge), block));
    let same_target = |edge| body.edge_target(edge) == body.edge_target(taken);
    let closes_the_same_loop = op.edges().iter().all(|&edge| goes_back(edge) == same_target(edge));
    let attrs = if closes_the_same_loop { (branch.loop_hints)(op) } else { Attr::EMPTY_DICT };
    let op = op.id();
    body.keep_only_edge(taken);
    body.set_opcode(op, branch.jump);
    body.set_operands(op, &[]);
    body.set_attrs(op, attrs);
}
