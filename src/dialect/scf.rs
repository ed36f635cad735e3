//! The scf dialect.

ops! {
    "scf." after super::cf::END, pub(crate) consts;
}
