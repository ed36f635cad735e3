//! The names of the scf dialect's attributes.

crate::keys! {
    UNSIGNED_CMP "unsignedCmp",
}
