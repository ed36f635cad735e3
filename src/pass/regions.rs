//! The control flow of regions.

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use crate::analysis::BlockTag;
use crate::ir::{Block, Body, Builder, Dominance, Edge, NewOp, OpRef, Opcode, Region};

/// Whether each edge of a region states the values that it passes. An unknown terminator's edges do not.
pub(crate) fn has_known_edges(body: &Body, region: Region) -> bool {
    let mut terminators = body.blocks(region).filter_map(|block| body.last_op(block)).map(|op| body.op(op));
    terminators.all(|op| op.opcode() != Opcode::Foreign || op.edges().is_empty())
}

/// The edges into each block, also from unreachable ones.
pub(crate) type Incoming = SecondaryMap<Block, SmallVec<[Edge; 2]>>;

pub(crate) fn incoming_edges(body: &Body, regions: &[Region]) -> Incoming {
    let mut incoming = Incoming::with_capacity(body.block_count());
    for block in regions.iter().flat_map(|&region| body.blocks(region)) {
        for &edge in body.block_edges(block) {
            incoming[body.edge_target(edge)].push(edge);
        }
    }
    incoming
}

/// The hook of the op that says that a block's address is taken.
pub(crate) fn tag_of(body: &Body, block: Block) -> Option<&'static BlockTag> {
    body.ops(block).find_map(|op| op.opcode().hook())
}

/// Erases the blocks that never run. One whose address is taken must exist, so it is only emptied.
pub(crate) fn erase_unreachable(body: &mut Body, region: Region, dominance: &Dominance) {
    let unreachable: Vec<_> = body.blocks(region).filter(|&block| !dominance.is_reachable(block)).collect();
    for block in unreachable {
        let Some(tag) = tag_of(body, block) else {
            body.erase_block(block);
            continue;
        };
        let ops: Vec<_> =
            body.ops(block).filter(|op| op.opcode().hook::<BlockTag>().is_none()).map(OpRef::id).collect();
        for op in ops {
            body.erase_op(op);
        }
        body.set_block_args(block, &[]);
        Builder::at_end(body, block).insert(NewOp::new(tag.unreachable));
    }
}
