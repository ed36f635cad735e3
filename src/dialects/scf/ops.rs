//! The ops. A terminator is in the IR even where the text leaves it out.

use super::fold;
use super::{key, syntax, verify};
use super::{lower, parallel_syntax};
use crate::analysis::{Effects, Speculate};
use crate::convert::{Lower, Stage};
use crate::ir::def::Count::Exactly;
use crate::ir::def::{Kind, Traits, op, ops, optional, required, unit};
use crate::ir::{Key, Opcode};
use crate::verify::Verify;

/// The properties of `scf.forall` with its starts, ends and steps, in the order of its groups of operands.
pub(super) const FORALL_LISTS: [Key; 3] = [key::STATIC_LOWER_BOUND, key::STATIC_UPPER_BOUND, key::STATIC_STEP];

const ONE_BY_ONE: Lower = Lower(Stage::Expand, lower::parallel::to_counted_loops);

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
    ScfExecuteRegion "execute_region" = op("-> any*").regions(1).with(&[unit(key::NO_INLINE)]).pure()
        .on(&syntax::EXECUTE).on(&Verify(verify::execute_region)).on(&fold::YIELD_FLOW).on(&fold::EXECUTE)
        .on(&Lower(Stage::Flatten, lower::execute_region));
    ScfIndexSwitch "index_switch" = op("arg=index -> any*").regions_from(1).ends_with(Opcode::ScfYield).pure()
        .with(&[required(key::CASES, Kind::Numbers(64))]).on(&syntax::SWITCH).on(&Verify(verify::index_switch))
        .on(&fold::YIELD_FLOW).on(&fold::SWITCH).on(&Lower(Stage::Flatten, lower::index_switch));

    ScfParallel "parallel" = op("lowerBound=index*, upperBound=index*, step=index*, initVals=any* -> any*").sized()
        .regions(1).ends_with(Opcode::ScfReduce).pure().on(&parallel_syntax::PARALLEL).on(&Verify(verify::parallel))
        .on(&fold::PARALLEL_FLOW).on(&ONE_BY_ONE);
    ScfReduce "reduce" = op("any* ->").regions_from(0).terminator(Exactly(0)).pure().on(&parallel_syntax::REDUCE)
        .on(&Verify(verify::reduce));
    ScfReduceReturn "reduce.return" = op("result=any ->").format("$0 {attrs} : %0").terminator(Exactly(0)).pure()
        .on(&Verify(verify::reduce_return));
    ScfForall "forall"
        = op("dynamicLowerBound=index*, dynamicUpperBound=index*, dynamicStep=index*, outputs=any* -> any*").sized()
        .regions(1).ends_with(Opcode::ScfInParallel).pure().with(&[
            required(key::STATIC_LOWER_BOUND, Kind::Numbers(64)), required(key::STATIC_UPPER_BOUND, Kind::Numbers(64)),
            required(key::STATIC_STEP, Kind::Numbers(64)), optional(key::MAPPING, Kind::ArrayOf(&Kind::Any)),
        ])
        .on(&parallel_syntax::FORALL).on(&Verify(verify::forall)).on(&fold::FORALL_FLOW).on(&ONE_BY_ONE);
    ScfInParallel "forall.in_parallel" = op("->").regions(1).terminator(Exactly(0)).is(Traits::NO_TERMINATOR).pure()
        .on(&parallel_syntax::IN_PARALLEL).on(&Verify(verify::in_parallel));
}
