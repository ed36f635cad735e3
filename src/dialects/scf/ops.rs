//! The ops. Each region is one block, whose terminator is in the IR even where the text leaves it out.

use super::lower;
use crate::convert::{Lower, Stage};
use crate::analysis::{Effects, Speculate};
use super::fold;
use super::{key, syntax, verify};
use crate::ir::Opcode;
use crate::ir::def::Count::Exactly;
use crate::ir::def::{op, ops, unit};
use crate::verify::Verify;

ops! {
    "scf." as pub(crate) Opcode;

    ScfFor "for" = op("lowerBound=A:intorindex, upperBound=A, step=A, initArgs=any* -> any*").regions(1)
        .ends_with(Opcode::ScfYield).with(&[unit(key::UNSIGNED_CMP)]).on(&syntax::FOR).on(&Verify(verify::counted_loop))
        .pure().on(&fold::FOR_FLOW).on(&fold::FOR).on(&Lower(Stage::Flatten, lower::counted_loop));
    ScfIf "if" = op("condition=i1 -> any*").regions(2).ends_with(Opcode::ScfYield).on(&syntax::IF)
        .on(&Verify(verify::conditional)).pure().on(&Speculate::ALWAYS).on(&fold::IF_FLOW).on(&fold::IF)
        .on(&Lower(Stage::Flatten, lower::conditional));
    ScfWhile "while" = op("inits=any* -> any*").regions(2).on(&syntax::WHILE).on(&Verify(verify::while_loop))
        .on(&Effects::NONE.staying().with_regions()).on(&fold::WHILE_FLOW).on(&fold::WHILE)
        .on(&Lower(Stage::Flatten, lower::general_loop));
    ScfCondition "condition" = op("condition=i1, args=any* ->").format("($condition) {attrs} {?$args : %args}")
        .terminator(Exactly(0)).on(&Verify(verify::region_terminator)).pure();
    ScfYield "yield" = op("any* ->").format("{attrs} {?$* : %*}").terminator(Exactly(0))
        .on(&Verify(verify::region_terminator)).pure();
}
