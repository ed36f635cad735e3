//! The intrinsic ops of the arm_sve dialect.

use crate::convert::{Lower, Stage};
use crate::dialects::llvm::as_intrinsic;
use crate::ir::def::{Dialect, Kind, TypeClass, immediate, keys, op, ops};
use crate::ir::{Context, Type};

pub(super) static DIALECTS: &[&Dialect] = &[&DIALECT];

static DIALECT: Dialect = Dialect::new("arm_sve", &[&OPS]).with_classes(CLASSES).on(&Lower(Stage::Export, |r, old| {
    as_intrinsic::lower(r, old, &as_intrinsic::renamed(old.opcode, "arm_sve.intr.", "llvm.aarch64.sve."))
}));

keys! { LANE "lane" }

/// Whether a type is a scalable vector with as many lanes as a register can be divided into.
pub(super) fn fills_register(cx: &Context, ty: Type) -> bool {
    matches!(cx.vector_lanes(ty), Some((1 | 2 | 4 | 8 | 16, true)))
}

pub(super) const PREDICATE: TypeClass = TypeClass {
    word: "predicate",
    description: "a scalable vector of 1, 2, 4, 8 or 16 i1",
    contains: |cx, ty| fills_register(cx, ty) && cx.scalar_type(ty) == Type::I1,
};

const CLASSES: &[TypeClass] = &[
    PREDICATE,
    TypeClass {
        word: "scalable",
        description: "a scalable vector",
        contains: |cx, ty| matches!(cx.vector_lanes(ty), Some((_, true))),
    },
];

struct Sve;

ops! {
    "arm_sve.intr." as Sve;

    Add "add", Sub "sub", Mul "mul", SDiv "sdiv", UDiv "udiv", FAdd "fadd", FSub "fsub", FMul "fmul", FDiv "fdiv",
    SDot "sdot", UDot "udot", SMmla "smmla", UMmla "ummla", USMmla "usmmla"
        = op("scalable, scalable, scalable -> llvm").pure();
    BfMmla "bfmmla" = op("acc=vector<[4]xf32>, src1=vector<[8]xbf16>, src2=vector<[8]xbf16> -> vector<[4]xf32>")
        .format("$acc, $src1, $src2 {attrs} : %src1 to %r").pure();

    FromSvbool "convert.from.svbool" = op("vector<[16]xi1> -> predicate").pure();
    ToSvbool "convert.to.svbool" = op("predicate -> vector<[16]xi1>").pure();
    PSel "psel" = op("vector<[16]xi1>, predicate, i32 -> vector<[16]xi1>").pure();
    WhileLt "whilelt" = op("i64, i64 -> predicate").pure();

    DupQLane "dupq_lane" = op("scalable -> llvm").with(&[immediate(1, LANE, Kind::Int(64))]).pure();
    Zip2 "zip.x2" = op("scalable, scalable -> llvm").pure();
    Zip4 "zip.x4" = op("scalable, scalable, scalable, scalable -> llvm").pure();
}
