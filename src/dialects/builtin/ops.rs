//! MLIR's builtin ops, and the row that stands for every op of an unknown dialect.

use super::fold;
use crate::analysis::Flow;
use crate::ir::Opcode;
use crate::ir::def::{Count, op, ops, optional};
use crate::ir::def::{Kind, OpDef, Traits};
use crate::ir::key;
use crate::verify::{Verify, single_block};

const FOREIGN: OpDef = {
    let mut def = op("any* -> any*").is(Traits::REPEATABLE_TEXT);
    def.edges = Count::AtLeast(0);
    def
};

ops! {
    "builtin." as pub Opcode;
    Foreign "unregistered" = FOREIGN;
    Module "module" = op("->").format("{?@sym_name} {attributes} &0")
        .regions(1).is(Traits::SYMBOL_TABLE).is(Traits::ISOLATED)
        .with(&[optional(key::SYM_NAME, Kind::String), optional(key::SYM_VISIBILITY, Kind::String)])
        .on(&Verify(|verifier, op| single_block(op).and_then(|()| verifier.symbol_definition(op))));
    UnrealizedCast "unrealized_conversion_cast" = op("any* -> any*").format("{?$* : %*} to %r {attrs}").pure()
        .on(&Flow::View(0)).on(&fold::CAST);
}
