//! How MLIR's bytecode stores the properties that are not attributes there.

use crate::bytecode::Encodings;
use crate::bytecode::Wire::{Bool, LoneNumber, Number};

#[rustfmt::skip]
pub(super) static ENCODINGS: Encodings = Encodings::of_properties(&[
    (&["ptr.ptr_add", "ptr.ptr_diff"], &[("flags", Number)]),
    (&["ptr.gather", "ptr.scatter", "ptr.masked_load", "ptr.masked_store"], &[("alignment", LoneNumber)]),
    (&["ptr.load", "ptr.store"], &[("alignment", LoneNumber), ("volatile_", Bool), ("nontemporal", Bool)]),
    (&["ptr.load"], &[("invariant", Bool)]),
    (&["ptr.load", "ptr.store"], &[("invariantGroup", Bool), ("ordering", Number)]),
]);
