//! The paths that the passes, lowering, import and export use until each has moved to the dialects' folders.
#![allow(unused_imports)]

pub(crate) use crate::dialects::arith::ops as arith;
pub(crate) use crate::dialects::func::access;
pub(crate) use crate::dialects::llvm::{DYNAMIC_INDEX, enums, function_attributes as llvm_attributes};
pub(crate) use crate::dialects::memref::strided;
pub(crate) use crate::dialects::spirv::settings as spirv;
pub(crate) use crate::ir::FORMAT_VERSION;
pub(crate) use crate::ir::def::{Enumeration, Presence, Traits};
pub(crate) use crate::ir::metadata::dwarf;
