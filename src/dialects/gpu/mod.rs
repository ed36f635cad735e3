//! The part of the gpu dialect that is left when all else is lowered: modules of device code, the binaries that they
//! become, and the launches of their kernels.

mod attributes;
mod binary;
#[cfg_attr(not(feature = "llvm"), allow(dead_code, reason = "only LLVM compiles device code"))]
pub(crate) mod device;
mod key;
mod launch;
mod ops;
mod syntax;
mod verify;

use crate::convert::{LowerAttr, LowerModuleAttr, Translated};
use crate::ir::def::Dialect;

pub(super) static DIALECTS: &[&Dialect] = &[&DIALECT];

static DIALECT: Dialect = Dialect::new("gpu", &[&ops::OPS])
    .with_attributes(attributes::ATTRIBUTES)
    .partial()
    .on(&syntax::DIRECTIVES)
    .on(&LowerAttr(|_, attached| Ok(if_for_passes(attached.name))))
    .on(&LowerModuleAttr(|_, name, _| Ok(if_for_passes(name))));

/// These attributes inform MLIR's own passes, which state in the target's dialect whatever LLVM needs of them.
fn if_for_passes(name: &str) -> Translated {
    match name {
        "gpu.container_module" | "gpu.kernel" => Translated::Yes,
        "gpu.known_block_size" | "gpu.known_grid_size" | "gpu.known_cluster_size" => Translated::Yes,
        _ => Translated::No,
    }
}
