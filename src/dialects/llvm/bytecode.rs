//! How MLIR's bytecode stores the dialect's attributes and properties.

use crate::bytecode::Encodings;
use crate::bytecode::Wire::{Attr, Attrs, Bool, Number, Numbers, OptionalAttr as Maybe, OptionalNumber, Text};
use crate::ir::def::shape::Holds::{List, Signed, Word};
use crate::ir::def::shape::Style;
use crate::ir::def::shapes;
use crate::ir::metadata::dwarf;

#[rustfmt::skip]
pub(super) static ENCODINGS: Encodings = Encodings {
    attributes: &[
        ("llvm.di_basic_type", &[Number, Text, Number, Number]),
        ("llvm.di_compile_unit", &[Attr, Number, Attr, Maybe, Bool, Number, Number]),
        ("llvm.di_composite_type", &[
            Maybe, Bool, Number, Maybe, Maybe, Number, Maybe, Maybe, Number, Number, Number, Maybe, Maybe, Maybe, Maybe,
            Attrs,
        ]),
        ("llvm.di_derived_type", &[Number, Maybe, Maybe, Number, Number, Number, OptionalNumber, Maybe]),
        ("llvm.di_expression_elem", &[Number, Numbers]),
        ("llvm.di_expression", &[Attrs]),
        ("llvm.di_file", &[Text, Text]),
        ("llvm.di_global_variable", &[Maybe, Maybe, Maybe, Attr, Number, Attr, Bool, Bool, Number]),
        ("llvm.di_global_variable_expression", &[Attr, Maybe]),
        ("llvm.di_imported_entity", &[Number, Attr, Attr, Maybe, Number, Maybe, Attrs]),
        ("llvm.di_label", &[Attr, Maybe, Maybe, Number]),
        ("llvm.di_lexical_block", &[Attr, Maybe, Number, Number]),
        ("llvm.di_lexical_block_file", &[Attr, Maybe, Number]),
        ("llvm.di_local_variable", &[Attr, Maybe, Maybe, Number, Number, Number, Maybe, Number]),
        ("llvm.di_namespace", &[Maybe, Maybe, Bool]),
        ("llvm.di_subprogram", &[
            Maybe, Bool, Maybe, Maybe, Maybe, Maybe, Maybe, Maybe, Number, Number, Number, Maybe, Attrs, Attrs,
        ]),
        ("llvm.di_subrange", &[Maybe; 4]),
        ("llvm.di_subroutine_type", &[Number, Attrs]),
        ("llvm.loop_annotation", &[
            Maybe, Maybe, Maybe, Maybe, Maybe, Maybe, Maybe, Maybe, Maybe, Maybe, Maybe, Maybe, Maybe, Maybe, Attrs,
        ]),
    ],
    inner_shapes: shapes! {
        "llvm.di_expression_elem" = Style::BARE, {
            opcode: Word(&dwarf::OPERATION, "debug info operation encoding"), arguments~ List(&Signed)
        };
    },
    properties: &[
        (&["llvm.call", "llvm.call_intrinsic", "llvm.invoke", "llvm.intr.assume"], &[("op_bundle_sizes", Attr)]),
        (&["llvm.mlir.global", "llvm.mlir.alias", "llvm.mlir.ifunc"], &[("linkage", Attr)]),
    ],
    mend_identities: Some(super::domains::join),
};
