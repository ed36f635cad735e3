//! The arith dialect.

use super::lower;
use super::{key, syntax, verify};
use crate::analysis::Flow;
use crate::convert::{Lower, Stage};
use crate::dialects::llvm::effects::SELECT;
use crate::dialects::llvm::enums;
use crate::ir::def::{Kind, OpDef, Property, Traits};
use crate::ir::def::{enumerations, op, ops, optional, required};
use crate::ir::{Flags, Opcode};
use crate::verify::Verify;

enumerations! {
    // The numbers are those of `llvm.fcmp`.
    CMPF in Int(64): "false" 0, "oeq" 1, "ogt" 2, "oge" 3, "olt" 4, "ole" 5, "one" 6, "ord" 7, "ueq" 8, "ugt" 9,
        "uge" 10, "ult" 11, "ule" 12, "une" 13, "uno" 14, "true" 15;
    ROUNDING in Int(32): "to_nearest_even" 0, "downward" 1, "upward" 2, "toward_zero" 3, "to_nearest_away" 4;
}

const ROUNDING_MODE: Property = optional(key::ROUNDINGMODE, Kind::Enum(&ROUNDING));

const INT_BINARY: OpDef = op("A:intlike, A -> A").format("$0, $1 {flags} {attrs} : %r").pure();
const FLOAT_BINARY: OpDef = INT_BINARY.typed("A:floatlike, A -> A").flags(Flags::FAST);
const COMPARISON: OpDef = op("->").format("@predicate, $0, $1 {flags} {attrs} : %0").pure();
const CAST: OpDef = op("any -> any").format("$0 {flags} {attrs} : %0 to %r").pure().on(&Verify(verify::cast));
const INT_CAST: OpDef = CAST.typed("fixedintlike -> fixedintlike");
const FLOAT_CAST: OpDef = CAST.typed("floatlike -> floatlike").flags(Flags::FAST);
const SCALING: OpDef = FLOAT_CAST.typed("floatlike, floatlike -> floatlike").on(&Verify(verify::scaling));

ops! {
    "arith." as pub(crate) Opcode;

    ArithConstant "constant" = op("-> any").is(Traits::REPEATABLE_TEXT).pure().is(Traits::LITERAL).with(&[required(key::VALUE, Kind::Any)])
        .on(&syntax::CONSTANT).on(&Verify(verify::constant));
    ArithSelect "select" = op("boollike, A:any, A -> A").is(Traits::REPEATABLE_TEXT).pure()
        .on(&syntax::SELECT).on(&Verify(verify::select)).on(&SELECT);

    ArithAddI "addi", ArithMulI "muli" = INT_BINARY.flags(Flags::OVERFLOW).is(Traits::COMMUTATIVE);
    ArithSubI "subi", ArithShLI "shli" = INT_BINARY.flags(Flags::OVERFLOW);
    ArithDivSI "divsi", ArithDivUI "divui", ArithShRSI "shrsi", ArithShRUI "shrui" = INT_BINARY.flags(Flags::EXACT);
    ArithRemSI "remsi", ArithRemUI "remui" = INT_BINARY;
    ArithCeilDivSI "ceildivsi", ArithCeilDivUI "ceildivui", ArithFloorDivSI "floordivsi"
        = INT_BINARY.on(&Lower(Stage::Expand, lower::division::expand));
    ArithAndI "andi", ArithOrI "ori", ArithXOrI "xori", ArithMaxSI "maxsi", ArithMaxUI "maxui", ArithMinSI "minsi",
    ArithMinUI "minui" = INT_BINARY.is(Traits::COMMUTATIVE);
    ArithAddUIExtended "addui_extended" = INT_BINARY.typed("A:intlike, A -> A, bool(A)").is(Traits::COMMUTATIVE);
    ArithMulSIExtended "mulsi_extended", ArithMulUIExtended "mului_extended"
        = op("A:intlike, A -> A, A").format("$0, $1 {attrs} : %0").pure().is(Traits::COMMUTATIVE);
    ArithCmpI "cmpi" = COMPARISON.typed("A:intlike, A -> bool(A)")
        .with(&[required(key::PREDICATE, Kind::Enum(&enums::ICMP))]);

    ArithAddF "addf", ArithSubF "subf", ArithMulF "mulf", ArithDivF "divf", ArithRemF "remf", ArithMaximumF "maximumf",
    ArithMinimumF "minimumf", ArithMaxNumF "maxnumf", ArithMinNumF "minnumf" = FLOAT_BINARY;
    ArithNegF "negf" = FLOAT_BINARY.typed("A:floatlike -> A").format("$0 {flags} {attrs} : %r");
    ArithCmpF "cmpf" = COMPARISON.typed("A:floatlike, A -> bool(A)").flags(Flags::FAST)
        .with(&[required(key::PREDICATE, Kind::Enum(&CMPF))]);

    ArithExtSI "extsi", ArithExtUI "extui" = INT_CAST;
    ArithTruncI "trunci" = INT_CAST.flags(Flags::OVERFLOW);
    ArithExtF "extf" = FLOAT_CAST;
    ArithTruncF "truncf" = FLOAT_CAST.with(&[ROUNDING_MODE]).format("$0 {?@roundingmode} {flags} {attrs} : %0 to %r");
    ArithScalingExtF "scaling_extf" = SCALING.format("$0, $1 {flags} {attrs} : %0, %1 to %r");
    ArithScalingTruncF "scaling_truncf" = SCALING.with(&[ROUNDING_MODE])
        .format("$0, $1 {?@roundingmode} {flags} {attrs} : %0, %1 to %r");
    ArithSIToFP "sitofp", ArithUIToFP "uitofp" = CAST.typed("fixedintlike -> floatlike");
    ArithFPToSI "fptosi", ArithFPToUI "fptoui" = CAST.typed("floatlike -> fixedintlike");
    ArithIndexCast "index_cast", ArithIndexCastUI "index_castui", ArithBitcast "bitcast" = CAST.on(&Flow::View(0));
}
