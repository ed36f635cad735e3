//! Who uses each value: a doubly linked list through the operand slots.

use std::iter::successors;

use super::op::Slots;
use super::{Body, Op, OpRef, Value};

const END: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Link {
    user: Op,
    previous: u32,
    next: u32,
}

#[derive(Clone, Default)]
pub(super) struct Uses {
    /// For each value, the first slot that holds it.
    first: Vec<u32>,
    links: Vec<Link>,
}

impl Uses {
    fn of(body: &Body) -> Box<Self> {
        let mut uses = Self { first: vec![END; body.values.len()], links: Vec::with_capacity(body.slots.len()) };
        let operands = body.ops.iter().map(|(op, data)| (op, data.operands));
        for (user, slots) in operands.chain(body.edges.values().map(|edge| (edge.owner, edge.args))) {
            slots.range().for_each(|slot| uses.link(slot, body.slots[slot], user));
        }
        Box::new(uses)
    }

    fn first(&self, value: Value) -> Option<usize> {
        self.first.get(value.0 as usize).filter(|&&slot| slot != END).map(|&slot| slot as usize)
    }

    fn link(&mut self, slot: usize, value: Value, user: Op) {
        let index = value.0 as usize;
        self.first.resize(self.first.len().max(index + 1), END);
        let next = std::mem::replace(&mut self.first[index], slot as u32);
        let link = Link { user, previous: END, next };
        self.links.resize(self.links.len().max(slot + 1), link);
        self.links[slot] = link;
        if next != END {
            self.links[next as usize].previous = slot as u32;
        }
    }

    fn unlink(&mut self, slot: usize, value: Value) {
        let Link { previous, next, .. } = self.links[slot];
        match previous {
            END => self.first[value.0 as usize] = next,
            _ => self.links[previous as usize].next = next,
        }
        if next != END {
            self.links[next as usize].previous = previous;
        }
    }
}

impl Body {
    fn uses(&self) -> &Uses {
        self.uses.get_or_init(|| Uses::of(self))
    }

    fn slots_holding(&self, value: Value) -> impl Iterator<Item = usize> {
        self.values.check(value);
        let uses = self.uses();
        successors(uses.first(value), |&slot| {
            Some(uses.links[slot].next).filter(|&next| next != END).map(|next| next as usize)
        })
    }

    /// The ops that use a value, once for each use, in no particular order.
    pub fn users(&self, value: Value) -> impl Iterator<Item = OpRef<'_>> {
        self.slots_holding(value).map(|slot| self.op(self.uses().links[slot].user))
    }

    /// Whether any op uses a value.
    pub fn is_used(&self, value: Value) -> bool {
        self.values.check(value);
        self.uses().first(value).is_some()
    }

    /// Makes every user of `old` use `new`.
    pub fn replace_uses(&mut self, old: Value, new: Value) {
        self.values.check(old);
        while let Some(slot) = self.uses().first(old).filter(|_| old != new) {
            self.set_slot(slot, new);
        }
    }

    /// Makes the users of `old` that `chosen` accepts use `new`.
    pub fn replace_uses_if(&mut self, old: Value, new: Value, mut chosen: impl FnMut(OpRef<'_>) -> bool) {
        let user = |slot: usize| self.op(self.uses().links[slot].user);
        let slots: Vec<_> = self.slots_holding(old).filter(|&slot| chosen(user(slot))).collect();
        slots.into_iter().for_each(|slot| self.set_slot(slot, new));
    }

    pub(super) fn set_slot(&mut self, slot: usize, value: Value) {
        self.values.check(value);
        let old = std::mem::replace(&mut self.slots[slot], value);
        if let Some(uses) = self.uses.get_mut() {
            let user = uses.links[slot].user;
            uses.unlink(slot, old);
            uses.link(slot, value, user);
        }
    }

    /// Gives up `old` and stores `values`, in the same place if they fit.
    #[inline]
    pub(super) fn store_slots(&mut self, user: Op, old: Slots, values: &[Value]) -> Slots {
        for &value in values {
            self.values.check(value);
        }
        if let Some(uses) = self.uses.get_mut() {
            old.range().for_each(|slot| uses.unlink(slot, self.slots[slot]));
        }
        let mut new = Slots { start: old.start, len: values.len() as u32 };
        if new.len <= old.len {
            self.slots[new.range()].copy_from_slice(values);
        } else {
            new.start = self.slots.len() as u32;
            self.slots.extend_from_slice(values);
        }
        if let Some(uses) = self.uses.get_mut() {
            new.range().zip(values).for_each(|(slot, &value)| uses.link(slot, value, user));
        }
        new
    }
}
