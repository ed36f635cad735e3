//! One walk of the dominator tree that replaces the loads and stores of many slots.

use rustc_hash::FxHashMap;

use super::Promoter;
use super::frontier::Frontiers;
use super::place::{Placer, Touch};
use crate::dialects::llvm::passes::poison_uses;
use crate::dialects::llvm::passes::slots::{Slot, debug};
use crate::ir::def::Traits;
use crate::ir::{Attr, Block, Body, Builder, Dominance, Edge, Loc, NewOp, Op, Opcode, Region, Store, Value};
use crate::pass::Leaf;
use crate::pass::regions;

/// A load or a store of the slot with this index, or the start of its lifetime, which makes it `undef`.
#[derive(Clone, Copy)]
struct Event {
    op: Op,
    slot: usize,
    place: u32,
}

/// A block argument that is made only if something turns out to need it.
struct Join {
    place: u32,
    slot: usize,
    value: Value,
    /// What each edge passes; `None` if nothing has been stored.
    inputs: Vec<(Edge, Option<Value>)>,
    is_needed: bool,
}

/// What each slot holds at the point that the walk has reached.
struct Contents {
    values: Vec<Option<Value>>,
    /// Each change that is in force: the place where its subtree ends, the slot, and what that held before.
    undo: Vec<(u32, usize, Option<Value>)>,
}

impl Contents {
    fn set(&mut self, slot: usize, value: Option<Value>, until: u32) {
        self.undo.push((until, slot, std::mem::replace(&mut self.values[slot], value)));
    }

    fn enter(&mut self, place: u32) {
        while let Some((_, slot, before)) = self.undo.pop_if(|change| change.0 <= place) {
            self.values[slot] = before;
        }
    }
}

/// The attributes and location of each record that a new value of a slot gets.
type Records = Vec<(Attr, Loc)>;

impl Promoter<'_> {
    pub(super) fn promote(&mut self, region: Region, slots: &[Slot], dominance: &Dominance, frontiers: &mut Frontiers) {
        let events = self.events(slots, &frontiers.blocks);
        let mut joins = self.propose_joins(slots, &events, dominance, frontiers);
        let mut records = Vec::new();
        for slot in slots {
            records.push(self.take_declarations(slot));
        }
        self.walk(slots, &records, &events, &mut joins, (dominance, &frontiers.blocks));
        for slot in slots {
            // What is left never runs.
            for access in &slot.accesses {
                if let Some(loaded) = self.body.op(access.op).result() {
                    poison_uses(self.body, &mut self.constants, loaded);
                }
                self.body.erase_op(access.op);
            }
        }
        self.find_needed(&mut joins);
        joins.retain(|join| join.is_needed);
        let incoming = regions::incoming_edges(self.body, &[region]);
        for joins in joins.chunk_by(|a, b| a.place == b.place) {
            let block = frontiers.blocks[joins[0].place as usize];
            self.add_arguments(block, &incoming[block], joins);
            let start = first_insertion_point(self.body, block);
            for join in joins {
                self.body.set_value_name(join.value, self.body.value_name(slots[join.slot].address));
                if let Some(start) = start {
                    self.record(start, &records[join.slot], join.value);
                }
            }
        }
        for slot in slots {
            slot.erase(self.body, &mut self.constants);
        }
    }

    /// The accesses that can run, in the order of the walk.
    fn events(&self, slots: &[Slot], blocks: &[Block]) -> Vec<Event> {
        let mut slot_of = FxHashMap::default();
        for (index, slot) in slots.iter().enumerate() {
            let starts = slot.lifetimes.iter().copied().filter(|&op| self.starts_lifetime(op));
            slot_of.extend(slot.accesses.iter().map(|access| access.op).chain(starts).map(|op| (op, index)));
        }
        let ops =
            blocks.iter().zip(0..).flat_map(|(&block, place)| self.body.ops(block).map(move |op| (op.id(), place)));
        ops.filter_map(|(op, place)| Some(Event { op, slot: *slot_of.get(&op)?, place })).collect()
    }

    fn starts_lifetime(&self, op: Op) -> bool {
        self.body.op(op).opcode() == Opcode::LifetimeStart
    }

    fn propose_joins(
        &mut self,
        slots: &[Slot],
        events: &[Event],
        dominance: &Dominance,
        frontiers: &mut Frontiers,
    ) -> Vec<Join> {
        let mut touches = vec![Vec::<Touch>::new(); slots.len()];
        for &Event { op, slot, place } in events {
            let stored = Store::of(self.body.op(op)).map(|store| store.operand_type(0));
            let stored = stored.or(self.starts_lifetime(op).then_some(slots[slot].element));
            match touches[slot].last_mut().filter(|touch| touch.place == place) {
                Some(touch) => touch.writes |= stored.is_some(),
                None => {
                    let overwrites =
                        stored.is_some_and(|ty| self.layout.bits(ty) == self.layout.bits(slots[slot].element));
                    touches[slot].push(Touch { place, reads_first: !overwrites, writes: stored.is_some() });
                }
            }
        }
        let (mut placer, mut joins) = (Placer::new(dominance, frontiers), Vec::new());
        for (slot, touches) in touches.iter().enumerate() {
            let allocation = self.body.op(slots[slot].alloca).block().map_or(0, |block| dominance.subtree(block).start);
            for place in placer.joins(touches, allocation) {
                let value = self.body.create_value(slots[slot].element);
                joins.push(Join { place, slot, value, inputs: Vec::new(), is_needed: false });
            }
        }
        joins.sort_by_key(|join| join.place);
        joins
    }

    /// Erases the declarations that records of values can stand for. The others are left with no location.
    fn take_declarations(&mut self, slot: &Slot) -> Records {
        let mut records = Records::new();
        for &declaration in slot.declarations.iter().filter(|_| slot.count == Some(1)) {
            if let Some(record) = debug::value_record(self.body.op(declaration)) {
                records.push(record);
                self.body.erase_op(declaration);
            }
        }
        records
    }

    fn record(&mut self, before: Op, records: &Records, value: Value) {
        for &(attrs, loc) in records {
            Builder::before(self.body, before)
                .insert(NewOp::new(Opcode::DebugRecord).operands(&[value]).attrs(attrs).loc(loc));
        }
    }

    fn walk(
        &mut self,
        slots: &[Slot],
        records: &[Records],
        events: &[Event],
        joins: &mut [Join],
        tree: (&Dominance, &[Block]),
    ) {
        let (dominance, blocks) = tree;
        let joins_at = |joins: &[Join], place| {
            joins.partition_point(|join| join.place < place)..joins.partition_point(|join| join.place <= place)
        };
        let mut contents = Contents { values: vec![None; slots.len()], undo: Vec::new() };
        let mut events = events.iter().peekable();
        for (&block, place) in blocks.iter().zip(0..) {
            let until = dominance.subtree(block).end;
            contents.enter(place);
            for join in &joins[joins_at(joins, place)] {
                contents.set(join.slot, Some(join.value), until);
            }
            while let Some(&Event { op, slot, .. }) = events.next_if(|event| event.place == place) {
                if self.starts_lifetime(op) {
                    contents.set(slot, None, until);
                } else if let Some(stored) = self.replace_access(op, &slots[slot], contents.values[slot]) {
                    self.record(op, &records[slot], stored);
                    contents.set(slot, Some(stored), until);
                }
                self.body.erase_op(op);
            }
            for &edge in self.body.block_edges(block) {
                let targets = joins_at(joins, dominance.subtree(self.body.edge_target(edge)).start);
                for join in &mut joins[targets] {
                    join.inputs.push((edge, contents.values[join.slot]));
                }
            }
        }
    }

    /// Gives a load's users its value, or returns what the slot holds after a store.
    fn replace_access(&mut self, op: Op, slot: &Slot, held: Option<Value>) -> Option<Value> {
        let held = |this: &mut Self| held.unwrap_or_else(|| this.constant(op, Leaf::undef(slot.element)));
        let Some(loaded) = self.body.op(op).result() else {
            return Some(self.write(op, slot.element, self.body.op(op).operands()[0], held));
        };
        if self.body.is_used(loaded) {
            let held = held(self);
            let value = self.read(op, held, self.body.value_type(loaded));
            self.body.replace_uses(loaded, value);
        }
        None
    }

    fn find_needed(&self, joins: &mut [Join]) {
        let by_value: FxHashMap<Value, usize> = joins.iter().map(|join| join.value).zip(0..).collect();
        let mut pending: Vec<_> = (0..joins.len()).filter(|&index| self.body.is_used(joins[index].value)).collect();
        while let Some(index) = pending.pop() {
            if !std::mem::replace(&mut joins[index].is_needed, true) {
                pending.extend(joins[index].inputs.iter().filter_map(|&(_, input)| by_value.get(&input?)));
            }
        }
    }

    fn add_arguments(&mut self, block: Block, edges: &[Edge], joins: &[Join]) {
        for join in joins {
            self.body.attach_block_arg(block, join.value);
        }
        // Every join of a block lists the same edges in the same order, and leaves out those that never run.
        let rows: FxHashMap<Edge, usize> = joins[0].inputs.iter().map(|input| input.0).zip(0..).collect();
        for &edge in edges {
            let mut args = self.body.edge_args(edge).to_vec();
            for join in joins {
                let undef = Leaf::undef(self.body.value_type(join.value));
                let input = rows.get(&edge).and_then(|&row| join.inputs[row].1);
                args.push(input.unwrap_or_else(|| self.constants.get(self.body, block, undef)));
            }
            self.body.set_edge_args(edge, &args);
        }
    }
}

/// The first op that others may go before. A block that only dispatches an exception has none.
fn first_insertion_point(body: &Body, block: Block) -> Option<Op> {
    use Opcode as O;
    let is_pad =
        |opcode| matches!(opcode, O::LandingPad | O::RtLandingPad | O::CatchPad | O::CleanupPad | O::CatchSwitch);
    match body.ops(block).find(|op| !op.is(Traits::DEBUG) && op.opcode() != O::BlockTag) {
        Some(pad) if is_pad(pad.opcode()) => body.next_op(pad.id()),
        _ => body.first_op(block),
    }
}
