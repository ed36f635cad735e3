//! What an op does besides defining its results.

use crate::dialect::{Traits, enums};
use crate::ir::{OpRef, Opcode};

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
            // These read the rounding mode and raise exceptions, though MLIR calls them pure.
            Opcode::ConstrainedFpExt
            | Opcode::ConstrainedFpTrunc
            | Opcode::ConstrainedSiToFp
            | Opcode::ConstrainedUiToFp => Self::Writes,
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

/// Whether inline assembly claims to do nothing but compute its results.
fn is_plain_assembly(op: OpRef<'_>) -> bool {
    let constraints = op.bytes_attr("constraints").unwrap_or_default();
    let touches_memory = constraints.contains(&b'*') || memchr::memmem::find(constraints, b"{memory}").is_some();
    let is_convergent = op.attr("rt.attrs").is_some_and(|attrs| op.context().entry(attrs, "convergent").is_some());
    !(touches_memory || is_convergent || op.has_attr("has_side_effects") || op.has_attr("rt.unwind"))
}
