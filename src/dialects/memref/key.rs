//! The names of the memref dialect's attributes.

pub use crate::ir::key::*;

crate::keys! {
    BARE_POINTER "llvm.bareptr",
    CONSTANT "constant",
    INITIAL_VALUE "initial_value",
    IS_DATA_CACHE "isDataCache",
    IS_WRITE "isWrite",
    KIND "kind",
    LOCALITY_HINT "localityHint",
    NAME "name",
    NONTEMPORAL "nontemporal",
    PERMUTATION "permutation",
    REASSOCIATION "reassociation",
    STATIC_OFFSETS "static_offsets",
    STATIC_OUTPUT_SHAPE "static_output_shape",
    STATIC_SIZES "static_sizes",
    STATIC_STRIDES "static_strides",
    TYPE "type",
}
