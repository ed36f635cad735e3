//! The rules that the signatures cannot state.

pub(super) mod arithmetic;
pub(super) mod memory;
pub(super) mod shapes;
