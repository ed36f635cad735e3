//! Joining a block to its only predecessor.

use super::{Iteration, Regions, branch};
use crate::ir::{Block, Body, Region};
use crate::pass::regions::{Incoming, incoming_edges, tag_of};

impl Iteration<'_> {
    pub(super) fn merge_blocks(&self, body: &mut Body, regions: &[Region]) {
        if self.regions == Regions::Disabled || (self.regions == Regions::Normal && self.disturbed.is_empty()) {
            return;
        }
        let incoming = incoming_edges(body, regions);
        let blocks: Vec<_> = regions.iter().flat_map(|&region| body.blocks(region)).collect();
        // Each chain is joined from its head, so that an op moves only once.
        let heads: Vec<_> = blocks.into_iter().filter(|&block| !self.can_absorb(body, block, &incoming)).collect();
        for head in heads {
            while let &[edge] = body.block_edges(head)
                && self.can_absorb(body, body.edge_target(edge), &incoming)
            {
                let next = body.edge_target(edge);
                body.erase_op(body.edge_owner(edge));
                while let Some(op) = body.first_op(next) {
                    body.move_op(op, head, None);
                }
                body.erase_block(next);
            }
        }
    }

    /// A block with one predecessor has arguments only if a limit has stopped the folder.
    fn can_absorb(&self, body: &Body, block: Block, incoming: &Incoming) -> bool {
        let [edge] = incoming[block][..] else { return false };
        (self.regions == Regions::Aggressive || self.disturbed.contains(&block))
            && branch::is_jump(body.op(body.edge_owner(edge)))
            && body.block_args(block).is_empty()
            && tag_of(body, block).is_none()
    }
}
