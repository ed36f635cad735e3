//! The ops. The operands of a map or a set are its dimensions, then its symbols.

use super::{fold, key, loop_syntax, lower, verify};
use crate::analysis::{Effects, Speculate};
use crate::convert::{Attempt, Lower, Old, Rewriter, Stage};
use crate::dialects::arith::COMBINER;
use crate::dialects::memref::key::{IS_DATA_CACHE, IS_WRITE, LOCALITY_HINT};
use crate::ir::def::Kind::{AffineMap, AffineSet, ArrayOf, Enum, Int, IntElements, Numbers, Scalar};
use crate::ir::def::{Count, OpDef, Property, op, ops, required, unit};
use crate::ir::{Opcode, Type};
use crate::verify::Verify;

const fn expand(function: fn(&mut Rewriter<'_>, &Old) -> Attempt<()>) -> Lower {
    Lower(Stage::Expand, function)
}

const MAP: Property = required(key::MAP, AffineMap);
const BASIS: Property = required(key::STATIC_BASIS, Numbers(64));

const OF_MAP: OpDef = op("index* -> index")
    .format("{=applied $0 @map} {attrs}")
    .with(&[MAP])
    .pure()
    .on(&Verify(verify::application))
    .on(&fold::EVALUATE)
    .on(&fold::FOLD)
    .on(&fold::SPECULATE)
    .on(&expand(lower::application));
const ACCESS: OpDef = op("->").with(&[MAP]).on(&Verify(verify::access)).on(&expand(lower::access));
const READ: Effects = Effects::NONE.reading(0);
const WRITE: Effects = Effects::NONE.writing(1);
const STRUCTURED: OpDef = op("->").regions(1).ends_with(Opcode::AffineYield).on(&Effects::NONE.with_regions());

ops! {
    "affine." as pub(crate) Opcode;

    AffineApply "apply", AffineMin "min", AffineMax "max" = OF_MAP;
    AffineDelinearize "delinearize_index" = op("linear_index=index, dynamic_basis=index* -> index*").with(&[BASIS])
        .format("$linear_index into {=basis $dynamic_basis @static_basis} {attrs} : %r").pure()
        .on(&Verify(verify::basis)).on(&expand(lower::delinearize));
    AffineLinearize "linearize_index" = op("multi_index=index*, dynamic_basis=index* -> index").sized()
        .with(&[BASIS, unit(key::DISJOINT)]).pure()
        .format("{?disjoint@disjoint} [$multi_index] by {=basis $dynamic_basis @static_basis} {attrs} : %r")
        .on(&Verify(verify::basis)).on(&Speculate::ALWAYS).on(&expand(lower::linearize));

    AffineLoad "load" = ACCESS.typed("memref=A:ranked, indices=index* -> element(A)").on(&READ)
        .format("$memref{=subscripts $indices @map} {attrs} : %memref");
    AffineStore "store" = ACCESS.typed("value=element(A), memref=A:ranked, indices=index* ->").on(&WRITE)
        .format("$value, $memref{=subscripts $indices @map} {attrs} : %memref");
    AffineVectorLoad "vector_load" = ACCESS.typed("memref=ranked, indices=index* -> anyvector").on(&READ)
        .format("$memref{=subscripts $indices @map} {attrs} : %memref, %r");
    AffineVectorStore "vector_store" = ACCESS.typed("value=anyvector, memref=ranked, indices=index* ->").on(&WRITE)
        .format("$value, $memref{=subscripts $indices @map} {attrs} : %memref, %value");
    AffinePrefetch "prefetch" = ACCESS.typed("memref=ranked, indices=index* ->").on(&READ.staying())
        .with(&[required(IS_WRITE, Int(1)), required(LOCALITY_HINT, Int(32)), required(IS_DATA_CACHE, Int(1)), MAP])
        .format("$memref{=subscripts $indices @map}, {=choice @isWrite}, locality<@localityHint>, \
            {=choice @isDataCache} {attrs} : %memref");

    AffineFor "for" = STRUCTURED.typed("lowerBoundOperands=index*, upperBoundOperands=index*, inits=any* -> any*")
        .sized().with(&[
            required(key::LOWER_BOUND_MAP, AffineMap), required(key::UPPER_BOUND_MAP, AffineMap),
            required(key::STEP, Scalar(Type::INDEX)),
        ])
        .on(&loop_syntax::FOR).on(&Verify(verify::counted_loop)).on(&fold::FOR_FLOW).on(&expand(lower::counted_loop));
    AffineParallel "parallel" = STRUCTURED.typed("mapOperands=index* -> any*").with(&[
            required(key::REDUCTIONS, ArrayOf(&Enum(&COMBINER))), required(key::STEPS, ArrayOf(&Int(64))),
            required(key::LOWER_BOUNDS_MAP, AffineMap), required(key::LOWER_BOUNDS_GROUPS, IntElements),
            required(key::UPPER_BOUNDS_MAP, AffineMap), required(key::UPPER_BOUNDS_GROUPS, IntElements),
        ])
        .on(&loop_syntax::PARALLEL).on(&Verify(verify::parallel)).on(&expand(lower::parallel));
    AffineIf "if" = STRUCTURED.typed("index* -> any*").regions(2).with(&[required(key::CONDITION, AffineSet)])
        .format("{=applied $0 @condition} {=arrow %r} &0 {?else &1} {attrs}")
        .on(&Verify(verify::conditional)).on(&fold::IF_FLOW).on(&expand(lower::conditional));
    AffineYield "yield" = op("any* ->").format("{attrs} {?$* : %*}").terminator(Count::Exactly(0)).pure()
        .on(&Verify(verify::terminator));
}
