//! The spirv dialect.

ops! {
    "spirv." after super::memref::END, pub(crate) consts;
}
