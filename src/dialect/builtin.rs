//! MLIR's builtin ops, and the row that stands for every op of an unknown dialect.

use super::definition::{op, optional};
use super::{Edges, Kind, OpDef, Traits};

ops! {
    "builtin." after super::START, pub(crate) consts;
    Foreign "unregistered" = OpDef { edges: Edges::AtLeast(0), ..op("any* -> any*") };
    Module "module" = op("->").custom().regions(1).is(Traits::SYMBOL_TABLE).is(Traits::ISOLATED)
        .with(&[optional("sym_name", Kind::String), optional("sym_visibility", Kind::String)]);
    UnrealizedCast "unrealized_conversion_cast" = op("any* -> any*").format("{?$* : %*} to %r {attrs}").pure();
}
