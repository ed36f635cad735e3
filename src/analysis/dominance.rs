//! Predecessors and the dominator tree of one region, by the semi-NCA algorithm. Nothing recurses.

use crate::ir::{Block, Body, Edge, Region};

const NONE: u32 = u32::MAX;

/// The dominator tree of a region, and the predecessors of its blocks.
///
/// It is a snapshot, which does not follow later changes to the edges.
#[derive(Clone, Debug)]
pub struct Dominance {
    /// The lowest block handle of the region; `number` starts there, so that a small region stays cheap.
    base: u32,
    /// Each block's depth-first number, or `NONE` if it is unreachable. The other tables use these numbers.
    number: Vec<u32>,
    blocks: Vec<Block>,
    postorder: Vec<Block>,
    idom: Vec<u32>,
    /// Each block's place in a preorder walk of the dominator tree, and the size of its subtree.
    tree: Vec<(u32, u32)>,
    edge_starts: Vec<u32>,
    /// The edges from reachable blocks with their sources, grouped by target.
    edges: Vec<(u32, Edge)>,
}

impl Dominance {
    /// Analyses a region, such as a function's `regions()[0]`.
    pub fn new(body: &Body, region: Region) -> Self {
        let (base, end) =
            body.blocks(region).fold((NONE, 0), |(low, end), block| (low.min(block.0), end.max(block.0 + 1)));
        let mut this = Self {
            base,
            number: vec![NONE; end.saturating_sub(base) as usize],
            blocks: Vec::new(),
            postorder: Vec::new(),
            idom: Vec::new(),
            tree: Vec::new(),
            edge_starts: Vec::new(),
            edges: Vec::new(),
        };
        if let Some(entry) = body.entry_block(region) {
            this.search(body, region, entry);
            this.find_idoms();
            this.number_tree();
        }
        this
    }

    /// Numbers the reachable blocks and collects their edges. `idom` holds each block's depth-first parent.
    fn search(&mut self, body: &Body, region: Region, entry: Block) {
        let mut found = Vec::new();
        let mut stack = vec![(self.visit(entry, 0), body.block_edges(entry).iter())];
        while let Some((from, edges)) = stack.last_mut() {
            let from = *from;
            let Some(&edge) = edges.next() else {
                self.postorder.push(self.blocks[from as usize]);
                stack.pop();
                continue;
            };
            let target = body.edge_target(edge);
            if body.block_region(target) != Some(region) {
                continue;
            }
            let to = self.number_of(target).unwrap_or_else(|| {
                let to = self.visit(target, from);
                stack.push((to, body.block_edges(target).iter()));
                to
            });
            found.push((to, from, edge));
        }
        found.sort_by_key(|&(to, ..)| to);
        self.edge_starts = vec![0; self.blocks.len() + 1];
        found.iter().for_each(|&(to, ..)| self.edge_starts[to as usize + 1] += 1);
        (1..self.edge_starts.len()).for_each(|at| self.edge_starts[at] += self.edge_starts[at - 1]);
        self.edges = found.into_iter().map(|(_, from, edge)| (from, edge)).collect();
    }

    fn visit(&mut self, block: Block, parent: u32) -> u32 {
        let number = self.blocks.len() as u32;
        self.number[(block.0 - self.base) as usize] = number;
        self.blocks.push(block);
        self.idom.push(parent);
        number
    }

    fn find_idoms(&mut self) {
        let count = self.blocks.len();
        let mut semi: Vec<u32> = (0..count as u32).collect();
        // The forest of finished blocks, with the lowest semidominator on each compressed path.
        let (mut ancestor, mut lowest) = (self.idom.clone(), semi.clone());
        let mut path = Vec::new();
        for block in (1..count).rev() {
            for &(from, _) in self.edges_into(block as u32) {
                let mut at = from as usize;
                while at > block && ancestor[at] as usize > block {
                    path.push(at);
                    at = ancestor[at] as usize;
                }
                while let Some(below) = path.pop() {
                    lowest[below] = lowest[below].min(lowest[at]);
                    ancestor[below] = ancestor[at];
                    at = below;
                }
                semi[block] = semi[block].min(lowest[from as usize]);
            }
            lowest[block] = semi[block];
        }
        for (block, &semi) in semi.iter().enumerate().skip(1) {
            while self.idom[block] > semi {
                self.idom[block] = self.idom[self.idom[block] as usize];
            }
        }
    }

    /// A block's dominator has a lower number than the block, so two sweeps lay the tree out.
    fn number_tree(&mut self) {
        let count = self.blocks.len();
        self.tree = vec![(0, 1); count];
        (1..count).rev().for_each(|block| self.tree[self.idom[block] as usize].1 += self.tree[block].1);
        let mut next_free = vec![1; count];
        for block in 1..count {
            let (parent, size) = (self.idom[block] as usize, self.tree[block].1);
            self.tree[block].0 = next_free[parent];
            next_free[block] = next_free[parent] + 1;
            next_free[parent] += size;
        }
    }

    fn number_of(&self, block: Block) -> Option<u32> {
        self.number.get(block.0.checked_sub(self.base)? as usize).copied().filter(|&number| number != NONE)
    }

    fn edges_into(&self, number: u32) -> &[(u32, Edge)] {
        &self.edges[self.edge_starts[number as usize] as usize..self.edge_starts[number as usize + 1] as usize]
    }

    /// Whether a path leads from the entry block to this one.
    pub fn is_reachable(&self, block: Block) -> bool {
        self.number_of(block).is_some()
    }

    /// Whether every path to `below` passes through `above`. A block dominates itself and every unreachable block.
    pub fn dominates(&self, above: Block, below: Block) -> bool {
        let Some(below) = self.number_of(below) else { return true };
        self.number_of(above).is_some_and(|above| {
            let (start, size) = self.tree[above as usize];
            (start..start + size).contains(&self.tree[below as usize].0)
        })
    }

    /// The immediate dominator, which the entry block and unreachable blocks lack.
    pub fn idom(&self, block: Block) -> Option<Block> {
        self.number_of(block)
            .filter(|&number| number != 0)
            .map(|number| self.blocks[self.idom[number as usize] as usize])
    }

    /// The reachable blocks in a preorder of the dominator tree.
    pub(crate) fn preorder(&self) -> Vec<Block> {
        let mut order = self.blocks.clone();
        self.blocks.iter().zip(&self.tree).for_each(|(&block, &(place, _))| order[place as usize] = block);
        order
    }

    /// The places in [`Self::preorder`] of a block and of all that it dominates; none if it is unreachable.
    pub(crate) fn subtree(&self, block: Block) -> std::ops::Range<u32> {
        let (start, size) = self.number_of(block).map_or((0, 0), |number| self.tree[number as usize]);
        start..start + size
    }

    /// The reachable blocks, each after its predecessors, apart from those that close a cycle.
    pub fn reverse_postorder(&self) -> impl Iterator<Item = Block> {
        self.postorder.iter().rev().copied()
    }

    /// The edges into a block from reachable blocks, each with its source.
    pub fn predecessors(&self, block: Block) -> impl Iterator<Item = (Block, Edge)> {
        let edges = self.number_of(block).map_or(&[][..], |number| self.edges_into(number));
        edges.iter().map(|&(from, edge)| (self.blocks[from as usize], edge))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::ir::{Context, NewOp, Opcode};

    fn reachable_without(graph: &[Vec<usize>], removed: usize) -> Vec<bool> {
        let (mut seen, mut stack) = (vec![false; graph.len()], vec![0]);
        while let Some(at) = stack.pop() {
            if at != removed && !std::mem::replace(&mut seen[at], true) {
                stack.extend(&graph[at]);
            }
        }
        seen
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn agrees_with_the_definition(graph in prop::collection::vec(prop::collection::vec(0..14usize, 0..4), 14)) {
            let mut body = Body::new(&Context::new());
            let function = body.append_op(Body::TOP, NewOp::new(Opcode::Func));
            let region = body.add_region(function);
            let blocks: Vec<_> = graph.iter().map(|_| body.append_block(region)).collect();
            for (&block, targets) in blocks.iter().zip(&graph) {
                let branch = body.append_op(block, NewOp::new(Opcode::IndirectBr));
                targets.iter().for_each(|&target| _ = body.add_edge(branch, blocks[target], &[]));
            }
            let dominance = Dominance::new(&body, region);
            for above in 0..graph.len() {
                for (below, reached) in reachable_without(&graph, above).into_iter().enumerate() {
                    prop_assert_eq!(dominance.dominates(blocks[above], blocks[below]), !reached);
                }
            }
        }
    }
}
