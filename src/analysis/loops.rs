//! The natural loops of a region.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::Dominance;
use crate::ir::{Block, Edge};

/// One loop of a [`Loops`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Loop(u32);

#[derive(Clone, Debug)]
struct LoopData {
    header: Block,
    back_edges: Vec<Edge>,
    parent: Option<Loop>,
    depth: u32,
    /// Its part of [`Loops::blocks`].
    blocks: Range<u32>,
}

/// The cycles of blocks that are entered through one block, their header, and how they nest. It is a snapshot.
///
/// A cycle with several entries is no loop. Nor is an op such as `scf.for`, which has a [`Flow::Loop`](super::Flow).
#[derive(Clone, Debug, Default)]
pub struct Loops {
    /// Each comes before those around it.
    loops: Vec<LoopData>,
    /// The innermost loop of each block that has one, and the block's place in `blocks`.
    places: FxHashMap<Block, (Loop, u32)>,
    /// Those of each loop are together, and start with its header.
    blocks: Vec<Block>,
}

impl Loops {
    /// Finds the loops in the region of a dominator tree.
    pub fn new(dominance: &Dominance) -> Self {
        let (mut this, order) = (Self::default(), dominance.preorder());
        // For each loop, one around it that is known so far, or itself; and how many blocks it has.
        let (mut outermost, mut sizes) = (Vec::<u32>::new(), Vec::<u32>::new());
        for &header in order.iter().rev() {
            let is_back = |&(source, _): &(Block, Edge)| dominance.dominates(header, source);
            let (mut pending, back_edges): (Vec<_>, Vec<_>) = dominance.predecessors(header).filter(is_back).unzip();
            if back_edges.is_empty() {
                continue;
            }
            let (number, mut size) = (this.loops.len() as u32, 1);
            this.loops.push(LoopData { header, back_edges, parent: None, depth: 1, blocks: 0..0 });
            this.places.insert(header, (Loop(number), 0));
            outermost.push(number);
            while let Some(mut block) = pending.pop() {
                match this.places.get(&block).map(|place| find_root(&mut outermost, place.0.0)) {
                    Some(inner) if inner == number => continue,
                    Some(inner) => {
                        outermost[inner as usize] = number;
                        this.loops[inner as usize].parent = Some(Loop(number));
                        size += sizes[inner as usize];
                        block = this.loops[inner as usize].header;
                    }
                    None => {
                        this.places.insert(block, (Loop(number), 0));
                        size += 1;
                    }
                }
                pending.extend(dominance.predecessors(block).map(|(source, _)| source));
            }
            sizes.push(size);
        }
        this.lay_out(&order, &sizes);
        this
    }

    /// A header comes before the other blocks of its loop in `order`, and claims the room for them all.
    fn lay_out(&mut self, order: &[Block], sizes: &[u32]) {
        let (mut next_free, mut next_outside) = (vec![0; self.loops.len()], 0);
        self.blocks = order[..self.places.len()].to_vec();
        for block in order {
            let Some((own, place)) = self.places.get_mut(block) else { continue };
            let own = own.0 as usize;
            if self.loops[own].header == *block {
                let parent = self.loops[own].parent.map(|parent| parent.0 as usize);
                let cursor = parent.map_or(&mut next_outside, |parent| &mut next_free[parent]);
                let start = std::mem::replace(cursor, *cursor + sizes[own]);
                self.loops[own].depth = parent.map_or(1, |parent| self.loops[parent].depth + 1);
                self.loops[own].blocks = start..start + sizes[own];
                next_free[own] = start;
            }
            *place = next_free[own];
            next_free[own] += 1;
            self.blocks[*place as usize] = *block;
        }
    }

    fn data(&self, of: Loop) -> &LoopData {
        &self.loops[of.0 as usize]
    }

    /// Every loop, each before those around it.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Loop> + DoubleEndedIterator + use<> {
        (0..self.loops.len() as u32).map(Loop)
    }

    /// The innermost loop that a block is in.
    pub fn innermost(&self, block: Block) -> Option<Loop> {
        self.places.get(&block).map(|place| place.0)
    }

    /// The block through which a loop is entered.
    pub fn header(&self, of: Loop) -> Block {
        self.data(of).header
    }

    /// The edges from inside a loop to its header.
    pub fn back_edges(&self, of: Loop) -> &[Edge] {
        &self.data(of).back_edges
    }

    /// The loop around a loop.
    pub fn parent(&self, of: Loop) -> Option<Loop> {
        self.data(of).parent
    }

    /// How many loops its header is in, so 1 for an outermost loop.
    pub fn depth(&self, of: Loop) -> u32 {
        self.data(of).depth
    }

    /// The blocks of a loop and of those inside it, starting with its header.
    pub fn blocks(&self, of: Loop) -> &[Block] {
        &self.blocks[self.data(of).blocks.start as usize..self.data(of).blocks.end as usize]
    }

    /// Whether a block is among those, in constant time.
    pub fn contains(&self, of: Loop, block: Block) -> bool {
        self.places.get(&block).is_some_and(|place| self.data(of).blocks.contains(&place.1))
    }
}

fn find_root(links: &mut [u32], mut at: u32) -> u32 {
    while links[at as usize] != at {
        links[at as usize] = links[links[at as usize] as usize];
        at = links[at as usize];
    }
    at
}
