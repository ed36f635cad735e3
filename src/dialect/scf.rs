//! The scf dialect. Each region is one block, whose terminator is in the IR even where the text leaves it out.

use super::Edges::Exactly;
use super::definition::{op, unit};

ops! {
    "scf." after super::cf::END, pub(crate) consts;

    ScfFor "for" = op("A:intorindex, A, A, any* -> any*").custom().regions(1).with(&[unit("unsignedCmp")]);
    ScfIf "if" = op("i1 -> any*").custom().regions(2);
    ScfWhile "while" = op("any* -> any*").custom().regions(2);
    ScfCondition "condition" = op("i1, any* ->").custom().terminator(Exactly(0));
    ScfYield "yield" = op("any* ->").format("{attrs} {?$* : %*}").terminator(Exactly(0));
}
