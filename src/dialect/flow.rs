//! Which values may refer to the same buffer.

use crate::ir::{OpRef, Opcode, Value};

/// If an op only hands values on, as a view or a branch does, calls `flow` with each and with the value it becomes.
pub(crate) fn hands_on(op: OpRef<'_>, mut flow: impl FnMut(Value, Value)) -> bool {
    let body = op.body();
    let args = |op: OpRef<'_>, region: usize| {
        body.entry_block(op.regions()[region]).map_or(&[][..], |block| body.block_args(block))
    };
    let mut pairs = |from: &[Value], to: &[Value]| from.iter().zip(to).for_each(|(&from, &to)| flow(from, to));
    let (operands, parent) = (op.operands(), op.parent().unwrap_or(op));
    match (op.opcode(), parent.opcode()) {
        (Opcode::MemRefCast | Opcode::MemRefSubView | Opcode::MemRefReinterpretCast | Opcode::MemRefMetadata, _)
        | (Opcode::ArithBitcast | Opcode::ArithIndexCast | Opcode::ArithIndexCastUI, _) => {
            pairs(&operands[..1], op.results())
        }
        (Opcode::UnrealizedCast, _) if op.results().len() == 1 => {
            operands.chunks(1).for_each(|one| pairs(one, op.results()))
        }
        (Opcode::ArithSelect | Opcode::Select, _) => operands[1..].chunks(1).for_each(|one| pairs(one, op.results())),
        (Opcode::ScfFor, _) => [&args(op, 0)[1..], op.results()].into_iter().for_each(|to| pairs(&operands[3..], to)),
        (Opcode::ScfYield, Opcode::ScfFor) => {
            [&args(parent, 0)[1..], parent.results()].into_iter().for_each(|to| pairs(operands, to))
        }
        (Opcode::ScfYield, Opcode::ScfIf) => pairs(operands, parent.results()),
        (Opcode::ScfWhile, _) => pairs(operands, args(op, 0)),
        (Opcode::ScfYield, Opcode::ScfWhile) => pairs(operands, args(parent, 0)),
        (Opcode::ScfCondition, _) => {
            [args(parent, 1), parent.results()].into_iter().for_each(|to| pairs(&operands[1..], to))
        }
        _ if op.edges().is_empty() => return false,
        (opcode, _) => {
            op.edges().iter().for_each(|&edge| pairs(body.edge_args(edge), body.block_args(body.edge_target(edge))));
            // Any other terminator, such as an `invoke`, also does something with its operands.
            return opcode.dialect() == "cf" || matches!(opcode, Opcode::Br | Opcode::CondBr | Opcode::Switch);
        }
    }
    true
}
