//! The names of the gpu dialect's attributes.

pub(super) use crate::ir::key::*;

crate::keys! {
    CHIP "chip",
    FEATURES "features",
    FLAGS "flags",
    FORMAT "format",
    GPU_KERNEL "gpu.kernel",
    ABI "abi",
    KERNEL "kernel",
    KERNELS "kernels",
    LEVEL "O",
    LINK "link",
    METADATA "metadata",
    NAME "name",
    OBJECT "object",
    OBJECTS "objects",
    OFFLOADING_HANDLER "offloadingHandler",
    PROPERTIES "properties",
    SECTION "section",
    TARGET "target",
    TARGETS "targets",
    TRIPLE "triple",
}
