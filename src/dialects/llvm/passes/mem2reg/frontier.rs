//! Dominance frontiers, at a cost that follows the size of the answer.
//!
//! The frontier of a block is the targets of those edges that start in its subtree of the dominator tree and end no
//! deeper than it. With edges in the preorder of their sources, the subtree is a range, and a tree of minima finds the
//! shallow targets in it. Stored frontiers would take quadratic room in a nest of loops, and a walk of the subtree
//! quadratic time in a long function.

use std::ops::Range;

use crate::ir::{Block, Body, Dominance};

const TAKEN: u32 = u32::MAX;

/// Blocks are known by their places in [`Dominance::preorder`].
pub(super) struct Frontiers {
    pub blocks: Vec<Block>,
    depths: Vec<u32>,
    /// Where each block's edges start in `targets`.
    starts: Vec<u32>,
    targets: Vec<u32>,
    /// A binary heap whose leaves are the depths of `targets`, and whose other nodes are the least below them.
    minima: Vec<u32>,
    /// The nodes that [`Self::take`] has changed, with what they held.
    undo: Vec<(u32, u32)>,
}

impl Frontiers {
    pub(super) fn new(body: &Body, dominance: &Dominance) -> Self {
        let (blocks, place) = (dominance.preorder(), |block| dominance.subtree(block).start);
        let (mut depths, mut starts, mut targets) = (Vec::new(), Vec::new(), Vec::new());
        for &block in &blocks {
            depths.push(dominance.idom(block).map_or(0, |idom| depths[place(idom) as usize] + 1));
            starts.push(targets.len() as u32);
            let successors = body.block_edges(block).iter().map(|&edge| body.edge_target(edge));
            targets.extend(successors.filter(|&target| dominance.idom(target) != Some(block)).map(place));
        }
        starts.push(targets.len() as u32);
        let leaves = targets.len().next_power_of_two();
        let mut minima = vec![TAKEN; 2 * leaves];
        targets.iter().zip(leaves..).for_each(|(&target, leaf)| minima[leaf] = depths[target as usize]);
        (1..leaves).rev().for_each(|node| minima[node] = minima[2 * node].min(minima[2 * node + 1]));
        Self { blocks, depths, starts, targets, minima, undo: Vec::new() }
    }

    /// Adds a block's frontier to `found`. No edge is reported twice until [`Self::reset`].
    pub(super) fn take(&mut self, dominance: &Dominance, place: u32, found: &mut Vec<u32>) {
        let subtree = dominance.subtree(self.blocks[place as usize]);
        let wanted = self.starts[subtree.start as usize]..self.starts[subtree.end as usize];
        self.take_below(1, 0..self.minima.len() as u32 / 2, (&wanted, self.depths[place as usize]), found);
    }

    fn take_below(&mut self, node: usize, span: Range<u32>, query: (&Range<u32>, u32), found: &mut Vec<u32>) {
        let (wanted, depth) = query;
        if self.minima[node] > depth || span.end <= wanted.start || wanted.end <= span.start {
            return;
        }
        self.undo.push((node as u32, self.minima[node]));
        self.minima[node] = if span.len() == 1 {
            found.push(self.targets[span.start as usize]);
            TAKEN
        } else {
            let middle = span.start.midpoint(span.end);
            self.take_below(2 * node, span.start..middle, query, found);
            self.take_below(2 * node + 1, middle..span.end, query, found);
            self.minima[2 * node].min(self.minima[2 * node + 1])
        };
    }

    pub(super) fn reset(&mut self) {
        self.undo.drain(..).rev().for_each(|(node, minimum)| self.minima[node as usize] = minimum);
    }
}
