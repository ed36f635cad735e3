//! Choosing the blocks in which a slot may need an argument.

use super::frontier::Frontiers;
use crate::ir::Dominance;

/// The search for a slot's live range may take this many steps for each block that touches the slot. It only spares
/// work: without it more arguments are proposed, and those that nothing uses are dropped later.
const LIVENESS_STEPS: usize = 64;

/// What one block does with a slot.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    /// The block's place in [`Dominance::preorder`].
    pub place: u32,
    /// Whether it needs the value from before the block.
    pub reads_first: bool,
    pub writes: bool,
}

/// Marks on blocks, each valid only while it holds the number of the slot in hand.
#[derive(Clone, Copy, Default)]
struct Marks {
    touched: u32,
    live: u32,
    joined: u32,
}

pub(super) struct Placer<'a> {
    dominance: &'a Dominance,
    frontiers: &'a mut Frontiers,
    marks: Vec<Marks>,
    stamp: u32,
}

impl<'a> Placer<'a> {
    pub(super) fn new(dominance: &'a Dominance, frontiers: &'a mut Frontiers) -> Self {
        Self { dominance, marks: vec![Marks::default(); frontiers.blocks.len()], frontiers, stamp: 0 }
    }

    /// The blocks where different values of a slot meet. `touches` are in preorder, and leave out the alloca.
    pub(super) fn joins(&mut self, touches: &[Touch], allocation: u32) -> Vec<u32> {
        let mut joins = Vec::new();
        let (Some(first), Some(last)) = (touches.first(), touches.last()) else { return joins };
        // If one store comes before all other accesses, the slot is dead wherever that store does not dominate.
        let subtree = |place: u32| self.dominance.subtree(self.frontiers.blocks[place as usize]);
        let opens = !first.reads_first && subtree(first.place).contains(&last.place);
        let scope = subtree(if opens { first.place } else { allocation });
        let mut pending: Vec<_> =
            touches.iter().filter(|it| it.writes && it.place != scope.start).map(|it| it.place).collect();
        if pending.is_empty() || !touches.iter().any(|touch| touch.reads_first) {
            return joins;
        }
        self.stamp += 1;
        let knows_liveness = self.mark_live(touches, scope.start).is_some();
        let mut found = Vec::new();
        while let Some(place) = pending.pop() {
            self.frontiers.take(self.dominance, place, &mut found);
            for join in found.drain(..).filter(|join| (scope.start + 1..scope.end).contains(join)) {
                let marks = &mut self.marks[join as usize];
                if marks.joined != self.stamp && (marks.live == self.stamp || !knows_liveness) {
                    marks.joined = self.stamp;
                    joins.push(join);
                    pending.push(join);
                }
            }
        }
        self.frontiers.reset();
        joins
    }

    /// Marks the blocks at whose start the slot's value may still be read, unless that takes too long.
    fn mark_live(&mut self, touches: &[Touch], root: u32) -> Option<()> {
        let mut pending = Vec::new();
        for touch in touches {
            let marks = &mut self.marks[touch.place as usize];
            marks.touched = self.stamp;
            if touch.reads_first && touch.place != root {
                marks.live = self.stamp;
                pending.push(touch.place);
            }
        }
        let mut steps = LIVENESS_STEPS * touches.len();
        while let Some(place) = pending.pop() {
            for (source, _) in self.dominance.predecessors(self.frontiers.blocks[place as usize]) {
                steps = steps.checked_sub(1)?;
                let source = self.dominance.subtree(source).start;
                let marks = &mut self.marks[source as usize];
                if marks.touched != self.stamp && marks.live != self.stamp && source != root {
                    marks.live = self.stamp;
                    pending.push(source);
                }
            }
        }
        Some(())
    }
}
