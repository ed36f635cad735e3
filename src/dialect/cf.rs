//! The cf dialect.

ops! {
    "cf." after super::arith::END, pub(crate) consts;
}
