//! The ops.

use super::{binary, device, key, launch, syntax, verify};
use crate::dialects::llvm::ops::NAME;
use crate::ir::def::Kind::{Any, ArrayOf, Dialect, SymbolPath};
use crate::ir::def::{Traits, defaults_to, op, ops, optional, required, views};
use crate::ir::{AttrData, Str, Value};
use crate::verify::Verify;

pub(super) struct Gpu;

ops! {
    "gpu." as pub(super) Gpu;

    Module "module" = op("->").regions(1).is(Traits::SYMBOL).is(Traits::SYMBOL_TABLE).is(Traits::ISOLATED)
        .format("@sym_name {?<#offloadingHandler>} {?@targets} {attributes} &0")
        .with(&[NAME, optional(key::TARGETS, ArrayOf(&Any)), optional(key::OFFLOADING_HANDLER, Any)])
        .on(&Verify(verify::module)).on(&device::CONFIGURE).on(&device::LOWER);
    Binary "binary" = op("->").is(Traits::SYMBOL).on(&syntax::BINARY)
        .with(&[
            NAME, required(key::OBJECTS, ArrayOf(&Dialect("gpu.object"))),
            defaults_to(key::OFFLOADING_HANDLER, Any, "#gpu.select_object"),
        ]).on(&Verify(verify::binary)).on(&binary::LOWER);
    LaunchFunc "launch_func" = op("asyncDependencies=!gpu.async.token*, \
            gridSizeX=A:index|i32|i64, gridSizeY=A, gridSizeZ=A, blockSizeX=A, blockSizeY=A, blockSizeZ=A, \
            clusterSizeX=A?, clusterSizeY=A?, clusterSizeZ=A?, dynamicSharedMemorySize=i32?, kernelOperands=any*, \
            asyncObject=any? -> asyncToken=!gpu.async.token?").sized()
        .format("{?{=async %asyncToken}} {?[$asyncDependencies]} {?<$asyncObject : %asyncObject>} @kernel \
            {?clusters in ($clusterSizeX, $clusterSizeY, $clusterSizeZ)} \
            blocks in ($gridSizeX, $gridSizeY, $gridSizeZ) threads in ($blockSizeX, $blockSizeY, $blockSizeZ) \
            {=size_type %gridSizeX} {?dynamic_shared_memory_size $dynamicSharedMemorySize} \
            {?args({=typed $kernelOperands})} {attrs}")
        .with(&[required(key::KERNEL, SymbolPath)]).on(&Verify(verify::launch)).on(&launch::LOWER);
}

views! {
    ROWS;
    pub(super) struct Launch = Gpu::LaunchFunc {
        operands dependencies = "asyncDependencies";
        optional shared_bytes = "dynamicSharedMemorySize";
        operands arguments = "kernelOperands";
        optional stream = "asyncObject";
    }
}

impl Launch<'_> {
    /// The sizes of a cluster if there are any, those of the grid, then those of a block.
    pub(super) fn sizes(self) -> Vec<Value> {
        let cluster = self.operand_range("clusterSizeX").start..self.operand_range("clusterSizeZ").end;
        let others = self.operand_range("gridSizeX").start..cluster.start;
        [&self.operands()[cluster], &self.operands()[others]].concat()
    }

    /// The names of the module or binary, and of the kernel in it.
    pub(super) fn path(self) -> Option<[Str; 2]> {
        match self.context().attr_data(self.attr(key::KERNEL)?) {
            AttrData::Symbol(path) => path[..].try_into().ok(),
            _ => None,
        }
    }
}
