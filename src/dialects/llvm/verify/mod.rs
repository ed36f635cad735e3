//! The rules that the tables cannot state. An `rt.*` op shares only those that LLVM has too.

pub(crate) mod aggregates;
pub(crate) mod attributes;
pub(crate) mod calls;
pub(crate) mod casts;
pub(crate) mod constants;
pub(crate) mod control;
pub(crate) mod functions;
pub(crate) mod globals;
pub(crate) mod layout;
pub(crate) mod memory;
pub(crate) mod parameters;
