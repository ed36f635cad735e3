//! What an op does besides defining its results.

use crate::dialect::{Traits, enums};
use crate::ir::{Attr, OpRef, Opcode, Str};

const UNORDERED: i64 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Effect {
    /// Its results depend only on its operands.
    Pure,
    /// Its results depend on memory too.
    Reads,
    /// Each result is new.
    Allocates,
    /// It has to stay, but changes no memory.
    Inert,
    /// It may do anything.
    Writes,
}

impl Effect {
    pub(super) fn of(op: OpRef<'_>) -> Self {
        match op.opcode() {
            // An operand bundle may mean anything.
            _ if op.has_attr("rt.op_bundle_sizes") => Self::Writes,
            Opcode::Load if op.has_attr("volatile_") || enums::ORDERING.of(op, "ordering") > UNORDERED => Self::Writes,
            Opcode::Load | Opcode::MaskedLoad | Opcode::MaskedGather | Opcode::ExpandLoad | Opcode::VpLoad => {
                Self::Reads
            }
            // A coroutine may resume on another thread.
            Opcode::ThreadLocalAddress => Self::Reads,
            Opcode::InlineAsm if is_plain_assembly(op) => Self::Reads,
            Opcode::Alloca if !op.has_attr("inalloca") => Self::Allocates,
            Opcode::VScale => Self::Pure,
            Opcode::Br | Opcode::CondBr | Opcode::Switch | Opcode::CfBr | Opcode::CfCondBr | Opcode::CfSwitch => {
                Self::Inert
            }
            Opcode::Assume | Opcode::BlockTag => Self::Inert,
            // These read the rounding mode and may have to raise exceptions, though MLIR calls them pure.
            Opcode::ConstrainedFpExt
            | Opcode::ConstrainedFpTrunc
            | Opcode::ConstrainedSiToFp
            | Opcode::ConstrainedUiToFp => {
                let behavior = enums::FP_EXCEPTIONS.keyword(enums::FP_EXCEPTIONS.of(op, "fpExceptionBehavior"));
                if behavior == Some("strict") { Self::Writes } else { Self::Reads }
            }
            _ if op.is(Traits::DEBUG) => Self::Inert,
            _ if op.is(Traits::PURE) && !op.is(Traits::TERMINATOR) && op.regions().is_empty() => Self::Pure,
            _ => Self::Writes,
        }
    }

    /// Whether the op can go once nothing uses its results.
    pub(super) fn is_removable(self) -> bool {
        matches!(self, Self::Pure | Self::Reads | Self::Allocates)
    }
}

/// Whether inline assembly only computes its results. Like any call, it may write memory unless it says otherwise.
fn is_plain_assembly(op: OpRef<'_>) -> bool {
    let cx = op.context();
    let stated = |name| cx.entry(op.attr("rt.attrs")?, name);
    let only_reads = |&(_, access): &(Str, Attr)| matches!(cx.as_bytes(access), Some(b"none" | b"read"));
    stated("memory").is_some_and(|memory| cx.entries(memory).iter().all(only_reads))
        && op.result().is_some()
        && stated("convergent").is_none()
        && !["has_side_effects", "rt.unwind"].iter().any(|name| op.has_attr(name))
}
