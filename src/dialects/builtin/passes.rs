//! The passes that are about every dialect's lowering.

use crate::convert::{Conversion, INDEX_WIDTH, ROLLBACK};
use crate::dialects::memref::lower::{ALIGNED_ALLOC, BARE_POINTERS, GENERIC_FUNCTIONS};
use crate::pass::{NamedPass, Passes};

pub(super) const PASSES: Passes = Passes(&[
    NamedPass::new("convert-to-llvm", "Lower every higher dialect to the LLVM dialect", |options| {
        let known = [INDEX_WIDTH, BARE_POINTERS, ALIGNED_ALLOC, GENERIC_FUNCTIONS, ROLLBACK];
        Conversion::of_everything().reading(options, &known)
    }),
    NamedPass::new("test-lower-to-llvm", "The same, under the name of MLIR's pipeline", |options| {
        Conversion::of_everything().reading(options, &["reassociate-fp-reductions"])
    }),
    NamedPass::new("reconcile-unrealized-casts", "Remove the conversion casts that cancel out", |options| {
        Conversion::of_casts().reading(options, &[])
    })
    .nestable(),
]);
