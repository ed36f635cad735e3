//! To the LLVM dialect, where a vector is nested arrays of its rows.

pub(super) mod lanes;
pub(super) mod masks;
pub(super) mod memory;
pub(super) mod places;
pub(super) mod reduce;
mod rows;
pub(super) mod shuffles;

use super::expand::transfers;
use crate::convert::{Attempt, Old, Rewriter};

/// The option that lets sums and products of floats take any order.
pub(super) const REASSOCIATE: &str = "reassociate-fp-reductions";

pub(super) fn transfer(r: &mut Rewriter<'_>, old: &Old) -> Attempt<()> {
    if transfers::is_final(r, old) { memory::transfer_row(r, old) } else { transfers::split(r, old, None) }
}
