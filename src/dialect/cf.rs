//! The cf dialect.

use super::Edges::{AtLeast, Exactly};
use super::Kind;
use super::definition::{op, optional, required};
use super::llvm::BRANCH_WEIGHTS;

ops! {
    "cf." after super::arith::END, pub(crate) consts;

    CfBr "br" = op("->").format("^0 {attrs}").terminator(Exactly(1));
    CfCondBr "cond_br" = op("i1 ->").format("$0 {?weights(@branch_weights)}, ^0, ^1 {attrs}").terminator(Exactly(2))
        .with(&[BRANCH_WEIGHTS]);
    CfSwitch "switch" = op("any ->").custom().terminator(AtLeast(1)).with(&[optional("case_values", Kind::IntElements)]);
    CfAssert "assert" = op("i1 ->").format("$0, @msg {attrs}").with(&[required("msg", Kind::String)]);
}
