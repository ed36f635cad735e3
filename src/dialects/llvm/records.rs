//! The op for a debug record. It exists only in memory: a file has it as `llvm.intr.dbg.*` ops.

use crate::ir::Opcode;
use crate::ir::def::{Traits, op, ops};
use crate::verify::Verify;

ops! {
    "rt." as pub Opcode;

    DebugRecord "record" = op("llvm* ->").is(Traits::DEBUG).is(Traits::LATE_INPUTS).is(Traits::UNKNOWN_TO_MLIR)
        .on(&Verify(|verifier, op| verifier.debug_record(op)));
}
