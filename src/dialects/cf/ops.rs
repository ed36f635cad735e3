//! The cf dialect.

use super::fold;
use super::lower;
use super::{key, syntax};
use crate::analysis::Effects;
use crate::convert::{Lower, Stage};
use crate::dialects::llvm::ops::BRANCH_WEIGHTS;
use crate::ir::Opcode;
use crate::ir::def::Count::{AtLeast, Exactly};
use crate::ir::def::{Kind, Traits};
use crate::ir::def::{op, ops, optional, required};
use crate::verify::{Verify, branch_weights, switch_cases};

ops! {
    "cf." as pub(crate) Opcode;

    CfBr "br" = op("->").format("^0 {attrs}").terminator(Exactly(1)).on(&fold::BRANCH);
    CfCondBr "cond_br" = op("i1 ->").format("$0 {?weights(@branch_weights)}, ^0, ^1 {attrs}").terminator(Exactly(2))
        .with(&[BRANCH_WEIGHTS]).on(&Verify(|_, op| branch_weights(op))).on(&fold::BRANCH);
    CfSwitch "switch" = op("anyint ->").is(Traits::REPEATABLE_TEXT).terminator(AtLeast(1)).with(&[optional(key::CASE_VALUES, Kind::IntElements)])
        .on(&syntax::SWITCH).on(&Verify(|_, op| switch_cases(op))).on(&fold::BRANCH);
    CfAssert "assert" = op("i1 ->").format("$0, @msg {attrs}").with(&[required(key::MSG, Kind::String)])
        .on(&Effects::NONE.staying()).on(&fold::ASSERT).on(&Lower(Stage::Flatten, lower::assertion));
}
