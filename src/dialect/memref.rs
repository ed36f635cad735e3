//! The memref dialect.

ops! {
    "memref." after super::scf::END, pub(crate) consts;
}
