//! The ops.

use super::{key, syntax, verify};
use crate::analysis::Return;
use crate::dialects::llvm::ops::{ARG_ATTRS, NAME, RES_ATTRS};
use crate::ir::def::Count::Exactly;
use crate::ir::def::Kind::Any;
use crate::ir::def::{Kind, op, ops, optional, required};
use crate::ir::def::{OpDef, Traits, TypeClass};
use crate::ir::{Opcode, TypeData};
use crate::verify::Verify;

pub(super) const CLASSES: &[TypeClass] = &[TypeClass {
    word: "spirvints",
    description: "8/16/32/64-bit integer or vector of 8/16/32/64-bit integer values",
    contains: |cx, ty| {
        let has_shape = cx.scalar_type(ty) == ty || matches!(cx.vector_lanes(ty), Some((2 | 3 | 4 | 8 | 16, false)));
        has_shape && matches!(cx.type_data(cx.scalar_type(ty)), TypeData::Int(8 | 16 | 32 | 64, _))
    },
}];

const UNARY: OpDef = op("A:spirvints -> A").format("$0 : %0 {attrs}").pure();
const BINARY: OpDef = op("A:spirvints, A -> A").format("$0, $1 {attrs} : %r").pure();

ops! {
    "spirv." as pub(crate) Opcode;

    SpirvModule "module" = op("->").regions(1).is(Traits::SYMBOL_TABLE).is(Traits::ISOLATED).with(&[
        required(key::ADDRESSING_MODEL, Any), required(key::MEMORY_MODEL, Any), optional(key::VCE_TRIPLE, Any),
        optional(key::SYM_NAME, Kind::String),
    ]).on(&syntax::MODULE).on(&Verify(verify::module));
    SpirvFunc "func" = op("->").regions(1).is(Traits::SYMBOL).is(Traits::ISOLATED).is(Traits::FUNCTION).with(&[
        NAME, required(key::FUNCTION_TYPE, Kind::Type), ARG_ATTRS, RES_ATTRS, required(key::FUNCTION_CONTROL, Any),
        optional(key::LINKAGE_ATTRIBUTES, Any),
    ]).on(&syntax::FUNCTION).on(&Verify(verify::function));
    SpirvConstant "Constant" = op("-> any").pure().is(Traits::LITERAL).with(&[required(key::VALUE, Any)])
        .on(&syntax::CONSTANT).on(&Verify(verify::constant));
    SpirvReturn "Return" = op("->").format("{attrs}").terminator(Exactly(0)).on(&Verify(verify::ret))
        .on(&Return::PLAIN);
    SpirvReturnValue "ReturnValue" = op("any ->").format("$0 {attrs} : %0").terminator(Exactly(0))
        .on(&Verify(verify::ret)).on(&Return::PLAIN);

    SpirvIAdd "IAdd", SpirvIMul "IMul", SpirvBitwiseAnd "BitwiseAnd", SpirvBitwiseOr "BitwiseOr",
    SpirvBitwiseXor "BitwiseXor" = BINARY.is(Traits::COMMUTATIVE);
    SpirvISub "ISub", SpirvSDiv "SDiv", SpirvUDiv "UDiv", SpirvSRem "SRem", SpirvSMod "SMod", SpirvUMod "UMod" = BINARY;
    SpirvSNegate "SNegate" = UNARY.format("$0 {attrs} : %r");
    SpirvNot "Not", SpirvBitCount "BitCount", SpirvBitReverse "BitReverse" = UNARY;
    SpirvShiftLeftLogical "ShiftLeftLogical", SpirvShiftRightLogical "ShiftRightLogical",
    SpirvShiftRightArithmetic "ShiftRightArithmetic"
        = op("A:spirvints, spirvints -> A").format("$0, $1 {attrs} : %0, %1").pure().on(&Verify(verify::shift));
    SpirvBitFieldInsert "BitFieldInsert"
        = op("A:spirvints, A, spirvints, spirvints -> A").format("$0, $1, $2, $3 {attrs} : %0, %2, %3").pure()
        .on(&Verify(verify::bit_field));
    SpirvBitFieldSExtract "BitFieldSExtract", SpirvBitFieldUExtract "BitFieldUExtract"
        = op("A:spirvints, spirvints, spirvints -> A").format("$0, $1, $2 {attrs} : %0, %1, %2").pure()
        .on(&Verify(verify::bit_field));
}
