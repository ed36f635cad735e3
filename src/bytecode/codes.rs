//! The numbers that the format gives to its parts.

pub(super) const MAGIC: &[u8] = b"ML\xEFR";
pub(super) const PADDING: u8 = 0xCB;
/// The producer of files in which the numbers of `distinct` attributes hold across entries.
pub(super) const PRODUCER: &str = "rtranslate";

macro_rules! codes {
    ($($(#[$doc:meta])* $group:ident: $ty:ty { $($name:ident $value:literal)* })*) => {$(
        $(#[$doc])*
        pub(super) mod $group {
            $(pub(in crate::bytecode) const $name: $ty = $value;)*
        }
    )*};
}

codes! {
    /// The first version with each feature.
    version: u64 {
        DIALECT_VERSIONS 1 REGION_SECTIONS 2 USE_LISTS 3 OPTIONAL_LOCATIONS 4 PROPERTIES 5 SPARSE_SIZES 6 LATEST 6
    }
    section: u8 {
        STRINGS 0 DIALECTS 1 ENTRIES 2 ENTRY_SIZES 3 OPS 4 RESOURCES 5 RESOURCE_SIZES 6 DIALECT_VERSION 7 PROPERTIES 8
        ALIGNED 0x80
    }
    /// Which parts an op has.
    has: u8 { ATTRS 1 RESULTS 2 OPERANDS 4 SUCCESSORS 8 REGIONS 16 USE_LISTS 32 PROPERTIES 64 }
    resource: u8 { BLOB 0 }
    attr: u64 {
        ARRAY 0 DICT 1 STRING 2 TYPED_STRING 3 SYMBOL 4 SYMBOL_PATH 5 TYPE 6 UNIT 7 INT 8 FLOAT 9 CALL_SITE 10
        FILE_POSITION 11 FUSED 12 FUSED_WITH_METADATA 13 NAME 14 UNKNOWN 15 RESOURCE 16 DENSE_ARRAY 17 DENSE 18
        DENSE_STRINGS 19 SPARSE 20 DISTINCT 21 FILE_RANGE 22
    }
    ty: u64 {
        INT 0 INDEX 1 FUNCTION 2 BF16 3 F16 4 F32 5 F64 6 F80 7 F128 8 COMPLEX 9 MEMREF 10 MEMREF_IN_SPACE 11 NONE 12
        TENSOR 13 ENCODED_TENSOR 14 TUPLE 15 UNRANKED_MEMREF 16 UNRANKED_MEMREF_IN_SPACE 17 UNRANKED_TENSOR 18 VECTOR 19
        SCALABLE_VECTOR 20
    }
}
