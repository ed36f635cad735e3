//! The integer subset of the spirv dialect. Its own attributes, such as `#spirv.vce<…>`, are kept as their text.

use super::Edges::Exactly;
use super::Kind::{self, Any};
use super::definition::{op, optional, required};
use super::llvm::{ARG_ATTRS, NAME, RES_ATTRS};
use super::{OpDef, Traits};
use crate::ir::{Attr, AttrData, Context, OpRef};

/// A property that holds `#spirv.PROPERTY<Case>`.
pub(crate) struct Setting {
    pub property: &'static str,
    cases: &'static [&'static str],
    /// Whether `|` may join several cases.
    is_set: bool,
}

pub(crate) const ADDRESSING_MODEL: Setting = Setting {
    property: "addressing_model",
    cases: &["Logical", "Physical32", "Physical64", "PhysicalStorageBuffer64"],
    is_set: false,
};
pub(crate) const MEMORY_MODEL: Setting =
    Setting { property: "memory_model", cases: &["Simple", "GLSL450", "OpenCL", "Vulkan"], is_set: false };
pub(crate) const FUNCTION_CONTROL: Setting = Setting {
    property: "function_control",
    cases: &["None", "Inline", "DontInline", "Pure", "Const", "OptNoneINTEL"],
    is_set: true,
};

impl Setting {
    fn cases_in(&self, text: &str) -> Option<Vec<&'static str>> {
        let case = |word: &str| self.cases.iter().copied().find(|&case| case == word.trim());
        text.split('|').map(case).collect::<Option<Vec<_>>>().filter(|cases| self.is_set || cases.len() == 1)
    }

    pub(crate) fn attr(&self, cx: &Context, text: &str) -> Option<Attr> {
        let text = format!("#spirv.{}<{}>", self.property, self.cases_in(text)?.join("|"));
        Some(cx.attr(AttrData::Foreign(cx.str(text))))
    }

    /// The cases that an op has, if its attribute is well formed.
    pub(crate) fn of(&self, op: OpRef<'_>) -> Option<Vec<&'static str>> {
        let AttrData::Foreign(text) = *op.context().attr_data(op.attr(self.property)?) else { return None };
        let text = op.context().text(text);
        self.cases_in(text.strip_prefix("#spirv.")?.strip_prefix(self.property)?.strip_prefix('<')?.strip_suffix('>')?)
    }
}

const UNARY: OpDef = op("A:spirvints -> A").format("$0 : %0 {attrs}").pure();
const BINARY: OpDef = op("A:spirvints, A -> A").format("$0, $1 {attrs} : %r").pure();

ops! {
    "spirv." after super::memref::END, pub(crate) consts;

    SpirvModule "module" = op("->").custom().regions(1).is(Traits::SYMBOL_TABLE).is(Traits::ISOLATED).with(&[
        required("addressing_model", Any), required("memory_model", Any), optional("vce_triple", Any),
        optional("sym_name", Kind::String),
    ]);
    SpirvFunc "func" = op("->").custom().regions(1).is(Traits::SYMBOL).is(Traits::ISOLATED).is(Traits::FUNCTION).with(&[
        NAME, required("function_type", Kind::Type), ARG_ATTRS, RES_ATTRS, required("function_control", Any),
        optional("linkage_attributes", Any),
    ]);
    SpirvConstant "Constant" = op("-> any").custom().pure().is(Traits::CONSTANT).with(&[required("value", Any)]);
    SpirvReturn "Return" = op("->").format("{attrs}").terminator(Exactly(0));
    SpirvReturnValue "ReturnValue" = op("any ->").format("$0 {attrs} : %0").terminator(Exactly(0));

    SpirvIAdd "IAdd", SpirvIMul "IMul", SpirvBitwiseAnd "BitwiseAnd", SpirvBitwiseOr "BitwiseOr",
    SpirvBitwiseXor "BitwiseXor" = BINARY.is(Traits::COMMUTATIVE);
    SpirvISub "ISub", SpirvSDiv "SDiv", SpirvUDiv "UDiv", SpirvSRem "SRem", SpirvSMod "SMod", SpirvUMod "UMod" = BINARY;
    SpirvSNegate "SNegate" = UNARY.format("$0 {attrs} : %r");
    SpirvNot "Not", SpirvBitCount "BitCount", SpirvBitReverse "BitReverse" = UNARY;
    SpirvShiftLeftLogical "ShiftLeftLogical", SpirvShiftRightLogical "ShiftRightLogical",
    SpirvShiftRightArithmetic "ShiftRightArithmetic"
        = op("A:spirvints, spirvints -> A").format("$0, $1 {attrs} : %0, %1").pure();
    SpirvBitFieldInsert "BitFieldInsert"
        = op("A:spirvints, A, spirvints, spirvints -> A").format("$0, $1, $2, $3 {attrs} : %0, %2, %3").pure();
    SpirvBitFieldSExtract "BitFieldSExtract", SpirvBitFieldUExtract "BitFieldUExtract"
        = op("A:spirvints, spirvints, spirvints -> A").format("$0, $1, $2 {attrs} : %0, %1, %2").pure();
}
