//! The rules that the table cannot state.

pub(super) mod atomics;
pub(super) mod constructs;
pub(super) mod devices;
pub(super) mod loops;
pub(super) mod recipes;
pub(super) mod synchronization;
pub(super) mod transformations;
