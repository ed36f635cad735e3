//! `memset`, `memcpy` and `memmove`.

use crate::analysis;
use crate::dialects::llvm::key;
use crate::ir::{Attr, Context, OpRef, Opcode, Type};

/// One that is not volatile and has a constant length. Operand 0 is its target, and operand 1 its source or byte.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Transfer {
    pub is_fill: bool,
    pub len: u64,
    /// What it promises about each of its pointers.
    pub alignments: [u64; 2],
}

impl Transfer {
    pub(crate) fn of(op: OpRef<'_>) -> Option<Self> {
        let cx = op.context();
        let len = match (op.opcode(), op.operands()) {
            (Opcode::Memset | Opcode::Memcpy | Opcode::Memmove, &[_, _, len]) => {
                analysis::scalar(op.body(), len)?.to_u64()?
            }
            (Opcode::MemsetInline | Opcode::MemcpyInline, [_, _]) => cx.as_u64(op.attr(key::LEN)?)?,
            _ => return None,
        };
        let stated = |at: usize| cx.as_u64(cx.entry(*op.items_attr(key::ARG_ATTRS).get(at)?, key::LLVM_ALIGN)?);
        let alignments = [0, 1].map(|at| stated(at).filter(|bytes| bytes.is_power_of_two()).unwrap_or(1));
        let is_fill = matches!(op.opcode(), Opcode::Memset | Opcode::MemsetInline);
        (op.attr(key::IS_VOLATILE) != Some(Attr::TRUE)).then_some(Self { is_fill, len, alignments })
    }
}

pub(crate) fn alignment_attr(cx: &Context, bytes: u64) -> Attr {
    cx.int_attr(Type::I64, bytes as i64)
}
