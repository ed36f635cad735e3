//! The order in which the folder visits a region.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::ir::{Block, Op};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Item {
    Arguments(Block),
    Op(Op),
}

/// The items of a region, each known by its position.
#[derive(Default)]
pub(super) struct Worklist {
    items: Vec<Item>,
    is_queued: Vec<bool>,
    /// The sweep and position of the item that is being visited.
    current: Option<(u32, u32)>,
    later: BinaryHeap<Reverse<(u32, u32)>>,
}

impl Worklist {
    pub(super) fn add(&mut self, item: Item) -> u32 {
        self.items.push(item);
        self.is_queued.push(true);
        self.items.len() as u32 - 1
    }

    /// Queues `item` if it is at `position`; an item of another region is not.
    pub(super) fn queue(&mut self, position: u32, item: Item) {
        let at = position as usize;
        if self.items.get(at) == Some(&item) && !std::mem::replace(&mut self.is_queued[at], true) {
            let (sweep, current) = self.current.unwrap_or_default();
            self.later.push(Reverse((sweep + u32::from(position <= current), position)));
        }
    }

    pub(super) fn is_in_first_sweep(&self) -> bool {
        self.current.is_none_or(|(sweep, _)| sweep == 0)
    }

    pub(super) fn next(&mut self) -> Option<Item> {
        let (sweep, position) = match self.current {
            None if self.items.is_empty() => return None,
            None => (0, 0),
            Some((0, position)) if position as usize + 1 < self.items.len() => (0, position + 1),
            _ => self.later.pop()?.0,
        };
        self.current = Some((sweep, position));
        self.is_queued[position as usize] = false;
        Some(self.items[position as usize])
    }
}
