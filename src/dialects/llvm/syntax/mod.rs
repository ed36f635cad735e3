//! The syntax that no format can state.

pub(crate) mod attributes;
pub(crate) mod branches;
pub(crate) mod bundles;
pub(crate) mod calls;
pub(crate) mod functions;
pub(crate) mod globals;
pub(crate) mod inference;
pub(crate) mod instructions;
pub(crate) mod newer;
pub(crate) mod older;
