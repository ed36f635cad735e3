//! The regions that passes may change.

use super::Dominance;
use crate::ir::def::Traits;
use crate::ir::{Body, DataLayout, Opcode, Region};

/// The regions of a body that hold code, outermost first.
///
/// Those in an unknown op or in unreachable code are left out, because there an op may use its own result. So are
/// those in a module that is nested twice and has a data layout of its own.
pub fn code_regions(body: &Body) -> Vec<Region> {
    let (mut found, mut owners) = (Vec::new(), vec![body.root()]);
    while let Some(owner) = owners.pop() {
        for &region in owner.regions().iter().filter(|_| owner.opcode() != Opcode::Foreign) {
            if !owner.is(Traits::SYMBOL_TABLE) && body.entry_block(region).is_some() {
                found.push(region);
            }
            let mut dominance = None;
            for op in body.blocks(region).flat_map(|block| body.ops(block)).filter(|op| !op.regions().is_empty()) {
                let dominance = dominance.get_or_insert_with(|| Dominance::new(body, region));
                if op.block().is_some_and(|block| dominance.is_reachable(block))
                    && DataLayout::stated_in(body.context(), op.attrs()).is_none()
                {
                    owners.push(op);
                }
            }
        }
    }
    found
}
