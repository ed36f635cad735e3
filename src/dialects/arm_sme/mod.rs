//! The intrinsic ops of the arm_sme dialect. They work on the tiles of the ZA array, which no value stands for.

use super::arm_sve::{PREDICATE, fills_register};
use crate::convert::{Lower, Stage};
use crate::dialects::llvm::as_intrinsic;
use crate::ir::Type;
use crate::ir::def::{Dialect, Kind, Property, TypeClass, immediate, keys, op, ops};

pub(super) static DIALECTS: &[&Dialect] = &[&DIALECT];

static DIALECT: Dialect =
    Dialect::new("arm_sme", &[&OPS]).with_classes(CLASSES).partial().on(&Lower(Stage::Export, |r, old| {
        as_intrinsic::lower(r, old, &as_intrinsic::renamed(old.opcode, "arm_sme.intr.", "llvm.aarch64.sme."))
    }));

keys! { TILE_ID "tile_id", TILE_MASK "tile_mask" }

const CLASSES: &[TypeClass] = &[
    PREDICATE,
    TypeClass {
        word: "slice",
        description: "a scalable vector of 1, 2, 4, 8 or 16 numbers",
        contains: |cx, ty| {
            fills_register(cx, ty) && cx.scalar_type(ty) != Type::I1 && !cx.is_pointer(cx.scalar_type(ty))
        },
    },
];

const fn tile_at(position: u8) -> Property {
    immediate(position, TILE_ID, Kind::Int(32))
}

struct Sme;

ops! {
    "arm_sme.intr." as Sme;

    LoadRowB "ld1b.horiz", LoadRowH "ld1h.horiz", LoadRowW "ld1w.horiz", LoadRowD "ld1d.horiz", LoadRowQ "ld1q.horiz",
    LoadColumnB "ld1b.vert", LoadColumnH "ld1h.vert", LoadColumnW "ld1w.vert", LoadColumnD "ld1d.vert",
    LoadColumnQ "ld1q.vert",
    StoreRowB "st1b.horiz", StoreRowH "st1h.horiz", StoreRowW "st1w.horiz", StoreRowD "st1d.horiz",
    StoreRowQ "st1q.horiz", StoreColumnB "st1b.vert", StoreColumnH "st1h.vert", StoreColumnW "st1w.vert",
    StoreColumnD "st1d.vert", StoreColumnQ "st1q.vert" = op("predicate, ptr, i32 ->").with(&[tile_at(2)]);
    StoreArray "str" = op("i32, ptr, i32 ->");

    ReadRow "read.horiz", ReadColumn "read.vert" = op("A:slice, bool(A), i32 -> A").with(&[tile_at(2)])
        .relation("failed to verify that the vector, the predicate and the result agree");
    WriteRow "write.horiz", WriteColumn "write.vert" = op("i32, bool(A), A:slice ->").with(&[tile_at(0)])
        .relation("failed to verify that the predicate and the vector have the same shape");
    Zero "zero" = op("->").with(&[immediate(0, TILE_MASK, Kind::Int(32))]);

    Mopa "mopa", Mops "mops", MopaWide "mopa.wide", MopsWide "mops.wide", SMopaWide "smopa.wide",
    SMopsWide "smops.wide", UMopaWide "umopa.wide", UMopsWide "umops.wide", SUMopaWide "sumopa.wide",
    SUMopsWide "sumops.wide", USMopaWide "usmopa.wide", USMopsWide "usmops.wide", SMopaZa32 "smopa.za32",
    SMopsZa32 "smops.za32", UMopaZa32 "umopa.za32", UMopsZa32 "umops.za32"
        = op("predicate, predicate, slice, slice ->").with(&[tile_at(0)]);

    DoublesPerVector "cntsd" = op("-> i64").pure();
}
