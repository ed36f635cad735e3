//! The names of the vector dialect's attributes.

pub use crate::dialects::llvm::key::{KIND, MASK, NONTEMPORAL, POS};
pub use crate::ir::key::*;

crate::keys! {
    IN_BOUNDS "in_bounds",
    INCLUSIVE "inclusive",
    INDEXING_MAPS "indexing_maps",
    ITERATOR_TYPES "iterator_types",
    MASK_DIM_SIZES "mask_dim_sizes",
    OFFSETS "offsets",
    PERMUTATION "permutation",
    PERMUTATION_MAP "permutation_map",
    PUNCTUATION "punctuation",
    REDUCTION_DIM "reduction_dim",
    REDUCTION_DIMS "reduction_dims",
    SIZES "sizes",
    STATIC_POSITION "static_position",
    STRIDES "strides",
    STRING_LITERAL "stringLiteral",
}
